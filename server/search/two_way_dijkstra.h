// Dijkstra's algorithm from both ends. On graphs with no small separators, which the index
// declines, the two searches meet after seeing about the square root of what one would.

#ifndef WAYPOST_SERVER_SEARCH_TWO_WAY_DIJKSTRA_H_
#define WAYPOST_SERVER_SEARCH_TWO_WAY_DIJKSTRA_H_

#include "absl/status/statusor.h"
#include "common/status_macros.h"
#include "server/base/deadline.h"
#include "server/search/frontier.h"
#include "server/search/graph_concept.h"
#include "server/search/path.h"
#include "server/search/search_tree.h"

namespace waypost {

// Returns a cheapest path. Requires costs that are not negative. O(m log n).
template <TwoWayGraph G>
absl::StatusOr<Path> TwoWayDijkstra(const G& graph, NodeIndex from, NodeIndex to,
                                    const Deadline& deadline, SearchTree& forward,
                                    SearchTree& backward) {
  Path path;
  NodeIndex meeting = kNoNode;
  const auto meet = [&](NodeIndex node) {
    const Ticks cost = Chain(forward.cost(node), backward.cost(node));
    if (cost >= path.cost) return;
    path.cost = cost;
    meeting = node;
  };
  const auto expand = [&](SearchTree& tree, Frontier& frontier, auto arcs_of) {
    const NodeIndex node = frontier.Pop();
    for (const auto& arc : arcs_of(node)) {
      if (!tree.Improve(arc.head, tree.cost(node) + arc.cost, node)) continue;
      frontier.Push(arc.head, tree.cost(arc.head));
      meet(arc.head);
    }
  };

  forward.Reset(graph.index_limit(), from);
  backward.Reset(graph.index_limit(), to);
  Frontier ahead(forward);
  Frontier behind(backward);
  ahead.Push(from, 0);
  behind.Push(to, 0);
  meet(from);
  // The first meeting need not be the best: go on until no unseen path can be cheaper.
  while (Chain(ahead.Lowest(), behind.Lowest()) < path.cost) {
    RETURN_IF_ERROR(deadline.Poll(++path.expanded));
    if (ahead.size() <= behind.size()) {
      expand(forward, ahead, [&](NodeIndex node) { return graph.OutArcs(node); });
    } else {
      expand(backward, behind, [&](NodeIndex node) { return graph.ReversedArcs(node); });
    }
  }
  if (meeting != kNoNode) {
    path.nodes = forward.PathTo(meeting);
    const std::vector<NodeIndex> rest = backward.PathTo(meeting);
    path.nodes.insert(path.nodes.end(), rest.rbegin() + 1, rest.rend());
  }
  return path;
}

}  // namespace waypost

#endif  // WAYPOST_SERVER_SEARCH_TWO_WAY_DIJKSTRA_H_
