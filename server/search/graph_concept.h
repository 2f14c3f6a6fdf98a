// What a search needs to know about a graph.

#ifndef WAYPOST_SERVER_SEARCH_GRAPH_CONCEPT_H_
#define WAYPOST_SERVER_SEARCH_GRAPH_CONCEPT_H_

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <ranges>

#include "server/graph/types.h"

namespace waypost {

template <typename R>
concept ArcRange = std::ranges::input_range<R> && requires(std::ranges::range_value_t<R> arc) {
  { arc.head } -> std::convertible_to<NodeIndex>;
  { arc.cost } -> std::convertible_to<Ticks>;
};

// Nodes are indices below index_limit(). Costs lie within the exact range.
template <typename G>
concept ForwardGraph = requires(const G& graph, NodeIndex node) {
  { graph.index_limit() } -> std::convertible_to<std::size_t>;
  { graph.OutArcs(node) } -> ArcRange;
};

// ReversedArcs(node) are the arcs into `node`, each with its tail as `head`.
template <typename G>
concept TwoWayGraph = ForwardGraph<G> && requires(const G& graph, NodeIndex node) {
  { graph.ReversedArcs(node) } -> ArcRange;
};

// Calls `visit(item, is_new)` for each of a short list, in whole groups of kGroup, so the last item
// may come again. Lists vary in length at random, and a mispredicted end costs more than the
// repeats.
template <std::size_t kGroup>
void ForEachInGroups(const auto& items, auto visit) {
  const std::size_t size = items.size();
  for (std::size_t first = 0; first < size; first += kGroup) {
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kGroup; ++i)
      visit(items[std::min(first + i, size - 1)], first + i < size);
  }
}

}  // namespace waypost

#endif  // WAYPOST_SERVER_SEARCH_GRAPH_CONCEPT_H_
