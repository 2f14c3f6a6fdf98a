// Topological order.

#ifndef WAYPOST_SERVER_ANALYSIS_ORDER_H_
#define WAYPOST_SERVER_ANALYSIS_ORDER_H_

#include <cstdint>
#include <vector>

#include "server/analysis/digraph.h"

namespace waypost {

struct Levels {
  static constexpr std::uint32_t kStuck = kNoVertex;

  // O(n + m).
  static absl::StatusOr<Levels> Of(const Digraph& graph, const Deadline& deadline);

  std::size_t bytes() const { return BytesOf(levels, order, sizes); }

  // By vertex: the length of the longest path into it, or kStuck if a cycle leads to it.
  std::vector<std::uint32_t> levels;
  // Those that are not stuck, by level and then by number. So every arc among them points forward.
  std::vector<Vertex> order;
  std::vector<std::uint32_t> sizes;  // Of each level.
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_ANALYSIS_ORDER_H_
