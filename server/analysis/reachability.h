// Reachability by plain search.

#ifndef WAYPOST_SERVER_ANALYSIS_REACHABILITY_H_
#define WAYPOST_SERVER_ANALYSIS_REACHABILITY_H_

#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "common/status_macros.h"
#include "server/base/deadline.h"
#include "server/search/graph_concept.h"
#include "server/search/search_tree.h"

namespace waypost {

// Returns whether a path leads from `from` to `to`. Spreads from both ends in turn, so a "no" costs
// about twice the smaller of what `from` reaches and what reaches `to`. O(n + m).
template <TwoWayGraph G>
absl::StatusOr<bool> Reaches(const G& graph, NodeIndex from, NodeIndex to, const Deadline& deadline,
                             SearchTree& forward, SearchTree& backward) {
  const auto spread = [](auto&& arcs, SearchTree& tree, const SearchTree& other) {
    for (const auto& arc : arcs) {
      if (other.cost(arc.head) != kUnreachable) return true;
      tree.Improve(arc.head, 0, kNoNode);
    }
    return false;
  };
  if (from == to) return true;
  forward.Reset(graph.index_limit(), from);
  backward.Reset(graph.index_limit(), to);
  for (std::size_t i = 0; i < forward.reached().size() && i < backward.reached().size(); ++i) {
    RETURN_IF_ERROR(deadline.Poll(i + 1));
    if (spread(graph.OutArcs(forward.reached()[i]), forward, backward) ||
        spread(graph.ReversedArcs(backward.reached()[i]), backward, forward)) {
      return true;
    }
  }
  return false;
}

// Returns `nodes` and all that they reach or, if `upstream`, all that reach them, each once. Stops
// once it has more than `limit`.
template <TwoWayGraph G>
absl::StatusOr<std::vector<NodeIndex>> Spread(const G& graph, std::span<const NodeIndex> nodes,
                                              bool upstream, const Deadline& deadline,
                                              std::size_t limit = SIZE_MAX) {
  constexpr std::size_t kNodesPerGrowthCheck = 1 << 16;
  ASSIGN_OR_RETURN(const Deadline reserved, deadline.Reserve(graph.index_limit() / 8));
  std::vector<NodeIndex> found;
  std::vector<bool> seen(graph.index_limit());
  const auto add = [&](NodeIndex node) {
    if (!seen[node]) found.push_back(node);
    seen[node] = true;
  };
  const auto add_heads = [&](auto&& arcs) {
    for (const auto& arc : arcs) add(arc.head);
  };
  for (const NodeIndex node : nodes) add(node);
  for (std::size_t next = 0; next < found.size() && found.size() <= limit; ++next) {
    RETURN_IF_ERROR(reserved.Poll(next));
    // A reallocation copies `found` at once.
    if ((next + 1) % kNodesPerGrowthCheck == 0)
      RETURN_IF_ERROR(reserved.CheckMemory(found.size() * sizeof(NodeIndex)));
    upstream ? add_heads(graph.ReversedArcs(found[next])) : add_heads(graph.OutArcs(found[next]));
  }
  return found;
}

}  // namespace waypost

#endif  // WAYPOST_SERVER_ANALYSIS_REACHABILITY_H_
