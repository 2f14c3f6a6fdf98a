// Strong and weak components, and the cycles within them.

#ifndef WAYPOST_SERVER_ANALYSIS_COMPONENTS_H_
#define WAYPOST_SERVER_ANALYSIS_COMPONENTS_H_

#include <cstdint>
#include <vector>

#include "server/analysis/digraph.h"

namespace waypost {

// They are numbered from 0, in order of their lowest vertex.
struct Components {
  // O(n + m), with no recursion.
  static absl::StatusOr<Components> Strong(const Digraph& graph, const Deadline& deadline);
  static absl::StatusOr<Components> Weak(const Digraph& graph, const Deadline& deadline);

  std::size_t bytes() const { return BytesOf(labels); }

  std::vector<std::uint32_t> labels;  // By vertex.
  std::uint32_t count = 0;
};

// Returns the graph of the components, with no loop or parallel arc, and heads in order. O(n + m).
absl::StatusOr<Digraph> Condense(const Digraph& graph, const Components& strong,
                                 const Deadline& deadline);

// Cycles, one after another. Each vertex has an arc to the next, and a cycle's last to its first.
struct Cycles {
  std::size_t bytes() const { return BytesOf(vertices, lengths); }

  std::vector<Vertex> vertices;
  std::vector<std::uint32_t> lengths;
};

// Returns, for each strong component that has a cycle, in order, a shortest one through the vertex
// with the most arcs into it, since that is the loop that most is caught in. Each starts with its
// lowest vertex. O(n + m).
absl::StatusOr<Cycles> FindTangles(const Digraph& graph, const Components& strong,
                                   const Deadline& deadline);

}  // namespace waypost

#endif  // WAYPOST_SERVER_ANALYSIS_COMPONENTS_H_
