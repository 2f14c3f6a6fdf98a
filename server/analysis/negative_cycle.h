// Negative cycles.

#ifndef WAYPOST_SERVER_ANALYSIS_NEGATIVE_CYCLE_H_
#define WAYPOST_SERVER_ANALYSIS_NEGATIVE_CYCLE_H_

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "server/search/bellman_ford.h"

namespace waypost {
namespace internal {

// Passes on the cost of each node that is `dirty`, in order, and returns how many were. Costs stay
// just above -2 kMaxSum.
template <ForwardGraph G>
absl::StatusOr<std::size_t> Sweep(const G& graph, std::vector<Ticks>& costs,
                                  std::vector<std::uint16_t>& dirty, const Deadline& deadline) {
  constexpr std::size_t kBatch = 64;
  std::size_t total = 0;
  std::array<NodeIndex, kBatch> tails;
  for (std::size_t first = 0; first < costs.size(); first += kBatch) {
    RETURN_IF_ERROR(deadline.PollTime(first));
    // Nodes are dirty, and arcs improve, at random, so a branch would cost more than it saves.
    std::size_t count = 0;
    for (std::size_t node = first; node < std::min(costs.size(), first + kBatch); ++node) {
      tails[count] = node;
      count += dirty[node];
    }
    for (const NodeIndex tail : std::span(tails).first(count)) {
      const Ticks here = costs[tail];
      if (here < -kMaxSum) continue;
      dirty[tail] = 0;
      ForEachInGroups<4>(graph.OutArcs(tail), [&](const auto& arc, bool) {
        const Ticks gain = here + arc.cost - costs[arc.head];
        costs[arc.head] += gain & gain >> 63;
        dirty[arc.head] |= gain < 0;
      });
    }
    total += count;
  }
  return total;
}

}  // namespace internal

// Returns the nodes of a negative cycle, each once, or no nodes if there is none. Each step takes
// the cheapest edge. With a `source`, looks only at what that node reaches. O(nm) at worst.
template <ForwardGraph G>
absl::StatusOr<std::vector<NodeIndex>> FindNegativeCycle(const G& graph,
                                                         std::optional<NodeIndex> source,
                                                         const Deadline& deadline) {
  const std::size_t sweep_bytes =
      source ? 0 : graph.index_limit() * (sizeof(Ticks) + sizeof(std::uint16_t));
  ASSIGN_OR_RETURN(const Deadline reserved,
                   deadline.Reserve(BellmanFord<G>::EstimateBytes(graph) + sweep_bytes));
  if (source) {
    BellmanFord search(graph);
    search.AddSource(*source);
    return search.NextCycle(reserved);
  }
  // Any costs will do to start from. Plain sweeps settle most of them far sooner than a search that
  // watches for cycles, which takes over once they stop making progress.
  constexpr int kMostSweeps = 16;
  constexpr std::size_t kNoise = 64;
  std::vector<Ticks> costs(graph.index_limit());
  std::vector<std::uint16_t> dirty(graph.index_limit(), 1);
  std::size_t before = costs.size();
  for (int sweep = 0; sweep < kMostSweeps; ++sweep) {
    ASSIGN_OR_RETURN(const std::size_t count, internal::Sweep(graph, costs, dirty, reserved));
    if (count == 0) return std::vector<NodeIndex>();
    if (sweep > 0 && count > before - before / 8 + kNoise) break;
    before = count;
  }
  BellmanFord search(graph);
  for (NodeIndex node = 0; node < costs.size(); ++node)
    dirty[node] != 0 ? search.AddSource(node, costs[node]) : search.Assume(node, costs[node]);
  return search.NextCycle(reserved);
}

}  // namespace waypost

#endif  // WAYPOST_SERVER_ANALYSIS_NEGATIVE_CYCLE_H_
