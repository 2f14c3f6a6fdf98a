// Decides which steps to squash.

#ifndef WAYPOST_SERVER_STORE_COMPACTION_PLAN_H_
#define WAYPOST_SERVER_STORE_COMPACTION_PLAN_H_

#include <cstddef>
#include <vector>

#include "absl/functional/function_ref.h"
#include "server/store/store.h"

namespace waypost {

// Deltas are left alone until there are this many, or they hold this many changes.
inline constexpr std::size_t kRipeSteps = 64;
inline constexpr std::size_t kRipeChanges = 1 << 16;

// A squash is one transaction, so its length is limited.
inline constexpr std::size_t kMaxSquashSteps = 256;

struct PlannedSquash {
  bool operator==(const PlannedSquash&) const = default;

  std::vector<StepId> steps;  // At least two, each the parent of the next.
  bool as_root = false;       // Otherwise they are all deltas, and become one.
};

// Returns squashes that share no step. Carrying them out may make others worthwhile. A step becomes
// a root only if it is `in_memory`. O(n log n) in the steps and versions.
//
// A run is a maximal chain whose steps, but for the last, have no version and exactly one child. A
// delta is squashed only with later ones that weigh as much, so each change is rewritten O(log n)
// times and a run stays short. A root is rewritten once its deltas weigh a quarter of it.
std::vector<PlannedSquash> PlanCompaction(const Manifest& manifest,
                                          absl::FunctionRef<bool(StepId)> in_memory);

}  // namespace waypost

#endif  // WAYPOST_SERVER_STORE_COMPACTION_PLAN_H_
