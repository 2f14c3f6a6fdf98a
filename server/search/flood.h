// Dijkstra's algorithm from several origins, with no one goal.

#ifndef WAYPOST_SERVER_SEARCH_FLOOD_H_
#define WAYPOST_SERVER_SEARCH_FLOOD_H_

#include <span>

#include "absl/status/status.h"
#include "common/status_macros.h"
#include "server/base/deadline.h"
#include "server/search/frontier.h"
#include "server/search/graph_concept.h"

namespace waypost {

// A graph with every edge turned round.
template <TwoWayGraph G>
struct Turned {
  std::size_t index_limit() const { return graph.index_limit(); }
  auto OutArcs(NodeIndex node) const { return graph.ReversedArcs(node); }

  const G& graph;
};

// Calls `visit(node)` for each node in order of its cost in `tree`, until that returns false.
// Requires at least one origin, and costs that are not negative.
template <ForwardGraph G>
absl::Status Flood(const G& graph, std::span<const NodeIndex> origins, const Deadline& deadline,
                   SearchTree& tree, auto visit) {
  tree.Reset(graph.index_limit(), origins.front());
  for (const NodeIndex origin : origins) tree.Improve(origin, 0, kNoNode);
  Frontier frontier(tree);
  for (const NodeIndex origin : tree.reached()) frontier.Push(origin, 0);
  for (std::uint64_t step = 1; frontier.Lowest() != kUnreachable; ++step) {
    const NodeIndex node = frontier.Pop();
    if (!visit(node)) break;
    RETURN_IF_ERROR(deadline.Poll(step));
    for (const auto& arc : graph.OutArcs(node)) {
      if (tree.Improve(arc.head, tree.cost(node) + arc.cost, node))
        frontier.Push(arc.head, tree.cost(arc.head));
    }
  }
  return absl::OkStatus();
}

}  // namespace waypost

#endif  // WAYPOST_SERVER_SEARCH_FLOOD_H_
