// A graph's bare shape, in the two flat arrays that whole-graph algorithms run fastest on.

#ifndef WAYPOST_SERVER_ANALYSIS_DIGRAPH_H_
#define WAYPOST_SERVER_ANALYSIS_DIGRAPH_H_

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "common/status_macros.h"
#include "server/base/deadline.h"
#include "server/graph/types.h"

namespace waypost {

// A node of a Digraph. They are numbered from 0, with no gaps.
using Vertex = std::uint32_t;
inline constexpr Vertex kNoVertex = kNoNode;

template <typename... T>
std::size_t BytesOf(const std::vector<T>&... vectors) {
  return ((vectors.capacity() * sizeof(T)) + ...);
}

// Resizes `values` to `size`, under a reservation that ends once the new elements are resident.
template <typename T>
absl::Status ResizeVector(std::vector<T>& values, std::size_t size, const Deadline& deadline,
                          const T& value = {}) {
  ASSIGN_OR_RETURN(const Deadline reserved, deadline.Reserve(size * sizeof(T)));
  values.resize(size, value);
  return absl::OkStatus();
}

struct Digraph {
  // `for_each_arc(visit)` must call `visit(tail, head)` for each arc, and return a status. It is
  // called twice.
  static absl::StatusOr<Digraph> FromArcs(std::size_t size, const Deadline& deadline,
                                          auto for_each_arc) {
    Digraph graph;
    RETURN_IF_ERROR(ResizeVector(graph.begin, size + 2, deadline));
    RETURN_IF_ERROR(for_each_arc([&](Vertex tail, Vertex) { ++graph.begin[tail + 2]; }));
    std::partial_sum(graph.begin.begin(), graph.begin.end(), graph.begin.begin());
    RETURN_IF_ERROR(ResizeVector(graph.heads, graph.begin.back(), deadline));
    RETURN_IF_ERROR(for_each_arc(
        [&](Vertex tail, Vertex head) { graph.heads[graph.begin[tail + 1]++] = head; }));
    graph.begin.pop_back();
    return graph;
  }

  Vertex size() const { return static_cast<Vertex>(begin.size() - 1); }
  std::size_t bytes() const { return BytesOf(begin, heads); }
  std::span<const Vertex> Heads(Vertex tail) const {
    return {heads.data() + begin[tail], heads.data() + begin[tail + 1]};
  }

  absl::Status ForEachArc(const Deadline& deadline, auto visit) const {
    for (Vertex tail = 0; tail < size(); ++tail) {
      RETURN_IF_ERROR(deadline.PollTime(tail));
      for (const Vertex head : Heads(tail)) visit(tail, head);
    }
    return absl::OkStatus();
  }

  // Returns the graph with every arc reversed, and each vertex's heads in order.
  absl::StatusOr<Digraph> Reversed(const Deadline& deadline) const;

  std::vector<std::uint32_t> begin = {0};  // By vertex, and one more: where its heads begin.
  std::vector<Vertex> heads;               // One for each edge, parallel ones included.
};

inline absl::StatusOr<Digraph> Digraph::Reversed(const Deadline& deadline) const {
  return FromArcs(size(), deadline, [&](auto visit) {
    return ForEachArc(deadline, [&](Vertex tail, Vertex head) { visit(head, tail); });
  });
}

}  // namespace waypost

#endif  // WAYPOST_SERVER_ANALYSIS_DIGRAPH_H_
