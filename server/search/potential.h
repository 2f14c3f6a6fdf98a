// Johnson's trick. With a number for each node whose differences make every arc's cost zero or
// more, Dijkstra's algorithm works on a graph with negative costs.

#ifndef WAYPOST_SERVER_SEARCH_POTENTIAL_H_
#define WAYPOST_SERVER_SEARCH_POTENTIAL_H_

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <ranges>
#include <span>
#include <vector>

#include "server/search/bellman_ford.h"
#include "server/search/two_way_dijkstra.h"

namespace waypost {

struct Potential {
  std::size_t bytes() const { return by_node ? sizeof(Ticks) * by_node->size() : 0; }

  // Unset if there is a negative cycle, or if a path's cost might come near kMaxSum.
  std::optional<std::vector<Ticks>> by_node;
};

// The result also holds for the graph less any of its arcs. O(nm) at worst.
template <ForwardGraph G>
absl::StatusOr<Potential> FindPotential(const G& graph, const Deadline& deadline) {
  ASSIGN_OR_RETURN(const Deadline reserved, deadline.Reserve(BellmanFord<G>::EstimateBytes(graph) +
                                                             graph.index_limit() * sizeof(Ticks)));
  BellmanFord search(graph);
  Ticks total = 0;
  for (NodeIndex tail = 0; tail < graph.index_limit(); ++tail) {
    RETURN_IF_ERROR(reserved.PollTime(tail));
    search.AddSource(tail);
    Ticks most = 0;
    for (const auto& arc : graph.OutArcs(tail)) most = std::max(most, std::abs(arc.cost));
    total += most;
    if (total >= kMaxSum / 2) return Potential();
  }
  ASSIGN_OR_RETURN(const std::vector<NodeIndex> cycle, search.NextCycle(reserved));
  if (!cycle.empty()) return Potential();
  std::vector<Ticks> costs(graph.index_limit());
  for (NodeIndex node = 0; node < costs.size(); ++node)
    costs[node] = *search.CostTo(node, reserved);
  return Potential{std::move(costs)};
}

// A graph as its potential makes it.
template <TwoWayGraph G>
struct Reweighted {
  std::size_t index_limit() const { return graph.index_limit(); }
  auto OutArcs(NodeIndex node) const { return graph.OutArcs(node) | Shift(node, 1); }
  auto ReversedArcs(NodeIndex node) const { return graph.ReversedArcs(node) | Shift(node, -1); }

  auto Shift(NodeIndex node, Ticks sign) const {
    return std::views::transform([this, node, sign](auto arc) {
      arc.cost += sign * (potential[node] - potential[arc.head]);
      return arc;
    });
  }

  const G& graph;
  std::span<const Ticks> potential;
};

// As TwoWayDijkstra, but for any costs.
template <TwoWayGraph G>
absl::StatusOr<Path> TwoWayJohnson(const G& graph, std::span<const Ticks> potential, NodeIndex from,
                                   NodeIndex to, const Deadline& deadline, SearchTree& forward,
                                   SearchTree& backward) {
  ASSIGN_OR_RETURN(Path path, TwoWayDijkstra(Reweighted<G>{graph, potential}, from, to, deadline,
                                             forward, backward));
  if (IsFinite(path.cost)) path.cost += potential[to] - potential[from];
  return path;
}

}  // namespace waypost

#endif  // WAYPOST_SERVER_SEARCH_POTENTIAL_H_
