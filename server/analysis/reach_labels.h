// Reachability on graphs with no small separators.
//
// Each strong component knows its level, and which of 64 pivots it reaches and is reached by. That
// settles nearly every pair at once, and steers a search from both ends for the rest.

#ifndef WAYPOST_SERVER_ANALYSIS_REACH_LABELS_H_
#define WAYPOST_SERVER_ANALYSIS_REACH_LABELS_H_

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "server/analysis/components.h"
#include "server/base/deadline.h"
#include "server/search/search_tree.h"

namespace waypost {

// Immutable, and so safe to read from any thread.
class ReachLabels {
 public:
  // O(n + m).
  static absl::StatusOr<ReachLabels> Build(const Digraph& condensation, const Components& strong,
                                           const Deadline& deadline);

  absl::StatusOr<bool> Reaches(Vertex from, Vertex to, const Deadline& deadline,
                               SearchTree& forward, SearchTree& backward) const;

  std::size_t bytes() const {
    return BytesOf(components_, labels_) + forward_.bytes() + backward_.bytes();
  }

 private:
  struct Label {
    std::uint64_t downstream = 0;  // A bit for each pivot.
    std::uint64_t upstream = 0;
    std::uint32_t level = 0;
  };
  struct Pruned;

  ReachLabels() = default;

  absl::Status PropagatePivots(const Deadline& deadline);
  bool MayReach(Vertex from, Vertex to) const;

  std::vector<Vertex> components_;  // By vertex. All else is by component.
  Digraph forward_;
  Digraph backward_;
  std::vector<Label> labels_;
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_ANALYSIS_REACH_LABELS_H_
