#include "server/analysis/order.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <ranges>

#include "server/search/graph_concept.h"

namespace waypost {
namespace {

// Kahn's algorithm, a batch of vertices at a time: their heads are gathered, with the cache misses
// overlapping, and then counted off with no branch. Returns false if an in-degree overflows Count.
template <typename Count>
absl::StatusOr<bool> Kahn(const Digraph& graph, const Deadline& deadline, Levels& found) {
  constexpr std::size_t kBatch = 128;
  std::vector<Count> counts(graph.size());
  Count* const waiting = counts.data();
  constexpr std::size_t kHeadsPerCheck = 1 << 20;
  for (const auto chunk : graph.heads | std::views::chunk(kHeadsPerCheck)) {
    RETURN_IF_ERROR(deadline.Check());
    for (const Vertex head : chunk) ++waiting[head];
  }
  if (std::reduce(counts.begin(), counts.end(), std::size_t{0}, std::plus<std::size_t>()) !=
      graph.heads.size()) {
    return false;
  }
  found.order.resize(graph.size() + 1);
  Vertex* const queue = found.order.data();
  std::size_t size = 0;
  for (Vertex vertex = 0, last = graph.size(); vertex < last; ++vertex) {
    queue[size] = vertex;
    size += waiting[vertex] == 0;
  }
  std::vector<Vertex> heads;
  std::uint64_t batch_count = 0;
  for (std::size_t next = 0; next < size;) {
    found.sizes.push_back(size - next);
    for (const std::size_t end = size; next < end;) {
      const std::span<const Vertex> batch(queue + next, std::min(kBatch, end - next));
      next += batch.size();
      RETURN_IF_ERROR(deadline.PollTime(++batch_count));
      std::size_t count = 0;
      for (const Vertex tail : batch) {
        count += graph.Heads(tail).size();
        __builtin_prefetch(graph.Heads(tail).data());
        __builtin_prefetch(graph.Heads(tail).data() + graph.Heads(tail).size());
      }
      if (heads.size() <= count) heads.resize(count + 1);
      Vertex* out = heads.data();
      for (const Vertex tail : batch) {
        ForEachInGroups<8>(graph.Heads(tail), [&](Vertex head, bool is_new) {
          *out = head;
          out += is_new;
        });
      }
      const std::size_t before = size;
      for (const Vertex head : std::span(heads).first(count)) {
        queue[size] = head;
        size += --waiting[head] == 0;
      }
      for (const Vertex ready : std::span(queue + before, queue + size))
        __builtin_prefetch(&graph.begin[ready]);
    }
  }
  found.order.resize(size);
  return true;
}

}  // namespace

absl::StatusOr<Levels> Levels::Of(const Digraph& graph, const Deadline& deadline) {
  // The three vectors of the result, and the in-degrees or `next`.
  ASSIGN_OR_RETURN(const Deadline reserved, deadline.Reserve(4 * sizeof(Vertex) * graph.size()));
  Levels found{.levels = std::vector<std::uint32_t>(graph.size(), kStuck)};
  // A million bytes stay in the cache, where words would not.
  ASSIGN_OR_RETURN(const bool fits, Kahn<std::uint8_t>(graph, reserved, found));
  if (!fits) RETURN_IF_ERROR(Kahn<std::uint32_t>(graph, reserved, found).status());
  std::vector<std::uint32_t> next(found.sizes.size());
  std::exclusive_scan(found.sizes.begin(), found.sizes.end(), next.begin(), 0U);
  for (std::uint32_t level = 0; level < next.size(); ++level) {
    for (const Vertex vertex : std::span(found.order).subspan(next[level], found.sizes[level]))
      found.levels[vertex] = level;
  }
  for (Vertex vertex = 0; vertex < graph.size(); ++vertex) {
    RETURN_IF_ERROR(reserved.PollTime(vertex));
    if (found.levels[vertex] != kStuck) found.order[next[found.levels[vertex]]++] = vertex;
  }
  return found;
}

}  // namespace waypost
