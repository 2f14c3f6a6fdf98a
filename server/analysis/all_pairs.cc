#include "server/analysis/all_pairs.h"

#include <algorithm>
#include <functional>
#include <queue>
#include <utility>

#include "common/status_macros.h"
#include "server/index/closure.h"
#include "server/index/multiversion.h"
#include "server/search/bellman_ford.h"
#include "server/search/potential.h"

namespace waypost {
namespace {

// A graph is dense if one in this many of its pairs has an edge.
constexpr std::size_t kPairsPerEdge = 8;
// The rows of this many pivots stay in the cache while every other row passes them.
constexpr std::size_t kPivotsPerRound = 64;

template <typename T>
absl::StatusOr<CostMatrix> FloydWarshall(const ArcLists& graph, const Deadline& deadline) {
  absl::Status too_large = absl::OutOfRangeError("a sum does not fit");
  const std::size_t size = graph.index_limit();
  // The closure's costs and vias, and the result.
  ASSIGN_OR_RETURN(const Deadline reserved,
                   deadline.Reserve(size * size * (2 * sizeof(T) + sizeof(Ticks))));
  Closure<T> closure(size);
  for (Vertex tail = 0; tail < size; ++tail) {
    for (const Arc& arc : graph.OutArcs(tail)) {
      if (!Entry<T>::Holds(arc.cost)) return too_large;
      closure.Offer(tail, arc.head, static_cast<T>(arc.cost), -1);
    }
  }
  for (std::size_t first = 0; first < size; first += kPivotsPerRound) {
    RETURN_IF_ERROR(reserved.Check());
    if (!closure.Close(first, std::min(size, first + kPivotsPerRound))) return too_large;
  }
  CostMatrix matrix{size, std::vector<Ticks>(size * size)};
  for (Vertex from = 0; from < size; ++from) {
    std::transform(closure.costs(from), closure.costs(from) + size, &matrix.costs[from * size],
                   Entry<T>::ToTicks);
  }
  return matrix;
}

WAYPOST_MULTIVERSION void LowerByRow(Ticks offset, std::span<const Ticks> other, Ticks* row) {
  for (std::size_t i = 0; i < other.size(); ++i)
    row[i] = std::min(row[i], other[i] == kUnreachable ? kUnreachable : other[i] + offset);
}

// Dijkstra's algorithm. On reaching a vertex whose own row is done, it takes that row whole and
// goes no further, so each search is shorter than the last.
void SearchRow(const ArcLists& graph, std::span<const Ticks> potential, Vertex from,
               const std::vector<bool>& done, CostMatrix& matrix) {
  Ticks* const row = &matrix.costs[from * matrix.size];
  using Entry = std::pair<Ticks, Vertex>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> heap;
  row[from] = 0;
  heap.emplace(-potential[from], from);
  while (!heap.empty()) {
    const auto [priority, tail] = heap.top();
    heap.pop();
    if (priority != row[tail] - potential[tail]) continue;
    if (done[tail]) {
      LowerByRow(row[tail], matrix.Row(tail), row);
      continue;
    }
    for (const Arc& arc : graph.OutArcs(tail)) {
      if (row[tail] + arc.cost >= row[arc.head]) continue;
      row[arc.head] = row[tail] + arc.cost;
      heap.emplace(row[arc.head] - potential[arc.head], arc.head);
    }
  }
}

}  // namespace

absl::StatusOr<CostMatrix> CostMatrix::Of(const ArcLists& graph, const Deadline& deadline) {
  std::size_t arcs = 0;
  for (const auto& list : graph.lists) arcs += list.size();
  if (arcs * kPairsPerEdge >= graph.index_limit() * graph.index_limit()) {
    absl::StatusOr<CostMatrix> matrix = ByFloydWarshall(graph, deadline);
    if (!absl::IsOutOfRange(matrix.status())) return matrix;
  }
  return BySearches(graph, deadline);
}

absl::StatusOr<CostMatrix> CostMatrix::ByFloydWarshall(const ArcLists& graph,
                                                       const Deadline& deadline) {
  absl::StatusOr<CostMatrix> narrow = FloydWarshall<std::int32_t>(graph, deadline);
  if (!absl::IsOutOfRange(narrow.status())) return narrow;
  return FloydWarshall<std::int64_t>(graph, deadline);
}

absl::StatusOr<CostMatrix> CostMatrix::BySearches(const ArcLists& graph, const Deadline& deadline) {
  const std::size_t size = graph.index_limit();
  CostMatrix matrix{.size = size};
  RETURN_IF_ERROR(ResizeVector(matrix.costs, size * size, deadline, kUnreachable));
  ASSIGN_OR_RETURN(const Potential potential, FindPotential(graph, deadline));
  std::vector<bool> done(size);
  for (Vertex from = 0; from < size; done[from++] = true) {
    RETURN_IF_ERROR(deadline.Check());
    if (potential.by_node) {
      SearchRow(graph, *potential.by_node, from, done, matrix);
      continue;
    }
    BellmanFord search(graph);
    search.AddSource(from);
    for (Vertex to = 0; to < size; ++to) {
      ASSIGN_OR_RETURN(matrix.costs[from * size + to], search.CostTo(to, deadline));
    }
  }
  return matrix;
}

}  // namespace waypost
