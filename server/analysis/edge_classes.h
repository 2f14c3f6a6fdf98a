// What each arc is to a depth-first search.

#ifndef WAYPOST_SERVER_ANALYSIS_EDGE_CLASSES_H_
#define WAYPOST_SERVER_ANALYSIS_EDGE_CLASSES_H_

#include <cstdint>
#include <vector>

#include "server/analysis/digraph.h"

namespace waypost {

// Numbered as in the API.
enum class EdgeClass : std::uint8_t { kTree = 1, kBack, kForward, kCross };

struct EdgeClasses {
  // Takes the roots, and each vertex's heads, in order. O(n + m log degree), with no recursion.
  static absl::StatusOr<EdgeClasses> Of(const Digraph& graph, const Deadline& deadline);

  std::size_t bytes() const { return BytesOf(classes); }

  std::vector<EdgeClass> classes;  // In order of (tail, head).
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_ANALYSIS_EDGE_CLASSES_H_
