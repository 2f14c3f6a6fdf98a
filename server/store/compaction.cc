#include "server/store/compaction.h"

#include <algorithm>
#include <limits>
#include <span>
#include <utility>

#include "common/status_macros.h"
#include "server/store/compaction_plan.h"
#include "server/store/shared_log.h"

namespace waypost {
namespace {

// By halves, so that each change is merged O(log steps) times.
absl::StatusOr<Delta> ComposeAll(Store& store, StepId parent, std::span<const StepId> steps,
                                 const Deadline& deadline) {
  RETURN_IF_ERROR(deadline.CheckMemory());
  if (steps.size() == 1) {
    // Another server may have squashed the step, and its delta would then not fit the others.
    SharedLog* log = store.shared_log();
    return log ? log->ReadEdit(steps.front(), parent) : store.ReadDelta(steps.front());
  }
  const std::size_t half = steps.size() / 2;
  ASSIGN_OR_RETURN(Delta first, ComposeAll(store, parent, steps.first(half), deadline));
  ASSIGN_OR_RETURN(Delta second, ComposeAll(store, steps[half - 1], steps.subspan(half), deadline));
  return Compose(std::move(first), std::move(second));
}

absl::Status SquashToDelta(Store& store, const Manifest& manifest, std::span<const StepId> steps,
                           const Deadline& deadline) {
  const StepId parent =
      *std::ranges::lower_bound(manifest.steps, steps.front(), {}, &Manifest::Step::id)->parent;
  ASSIGN_OR_RETURN(const Delta delta, ComposeAll(store, parent, steps, deadline));
  return store.Squash(parent, steps, delta);
}

absl::Status SquashToRoot(Store& store, std::span<const StepId> steps, const WorldPtr& graph,
                          const Deadline& deadline) {
  if (!graph) return absl::AbortedError("the graph has left memory");
  ASSIGN_OR_RETURN(const StepId staged, store.Stage(*graph, deadline));
  absl::Status status = store.Squash(steps, staged);
  if (!status.ok()) store.Discard(staged);
  return status;
}

}  // namespace

absl::Status Compact(Store& store, absl::FunctionRef<WorldPtr(StepId)> graph_at,
                     const Deadline& deadline) {
  const auto in_memory = [&](StepId step) { return graph_at(step) != nullptr; };
  while (true) {
    ASSIGN_OR_RETURN(const Manifest manifest, store.ReadManifest());
    bool progressed = false;
    for (const auto& [steps, as_root] : PlanCompaction(manifest, in_memory)) {
      const absl::Status status = as_root
                                      ? SquashToRoot(store, steps, graph_at(steps.back()), deadline)
                                      : SquashToDelta(store, manifest, steps, deadline);
      if (!status.ok() && !absl::IsAborted(status)) return status;
      progressed |= status.ok();
    }
    if (!progressed) return absl::OkStatus();
    // Gives back the space of what was replaced.
    RETURN_IF_ERROR(store.Trim({}, std::numeric_limits<std::size_t>::max(), deadline));
  }
}

}  // namespace waypost
