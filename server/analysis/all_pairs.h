// The cheapest cost between every two vertices.

#ifndef WAYPOST_SERVER_ANALYSIS_ALL_PAIRS_H_
#define WAYPOST_SERVER_ANALYSIS_ALL_PAIRS_H_

#include <cstddef>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "server/analysis/digraph.h"
#include "server/base/deadline.h"

namespace waypost {

// A small graph with its costs.
struct ArcLists {
  std::size_t index_limit() const { return lists.size(); }
  std::span<const Arc> OutArcs(Vertex tail) const { return lists[tail]; }

  std::vector<std::vector<Arc>> lists;
};

// Each entry is a cost as in Path. All three ways take any costs, and agree.
struct CostMatrix {
  // By the way that suits the graph's density.
  static absl::StatusOr<CostMatrix> Of(const ArcLists& graph, const Deadline& deadline);
  // O(n^3). OUT_OF_RANGE if a sum on the way passes the exact range.
  static absl::StatusOr<CostMatrix> ByFloydWarshall(const ArcLists& graph,
                                                    const Deadline& deadline);
  // O(n m log n), or O(n^2 m) at worst if there is a negative cycle.
  static absl::StatusOr<CostMatrix> BySearches(const ArcLists& graph, const Deadline& deadline);

  std::span<const Ticks> Row(Vertex from) const { return {costs.data() + from * size, size}; }
  std::size_t bytes() const { return BytesOf(costs); }

  std::size_t size = 0;
  std::vector<Ticks> costs;
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_ANALYSIS_ALL_PAIRS_H_
