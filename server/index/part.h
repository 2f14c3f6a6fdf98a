// A piece of the graph on its way to being dissected.

#ifndef WAYPOST_SERVER_INDEX_PART_H_
#define WAYPOST_SERVER_INDEX_PART_H_

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "server/base/deadline.h"
#include "server/graph/graph.h"

namespace waypost {

// Where a cut puts a node.
enum class Side : std::uint8_t { kLeft, kRight, kSeparator };

// Some of a graph's nodes and the edges among them, with no directions, costs, loops or repeats.
// The part numbers its members from 0.
struct Part {
  using Member = std::int32_t;  // As METIS wants it.
  using Point = std::array<float, 3>;

  // Takes time in proportion to the edges of `nodes`, which must be sorted.
  static absl::StatusOr<Part> Of(const Graph& graph, std::vector<NodeIndex> nodes,
                                 const Deadline& deadline);

  // Returns the members on one side of a cut.
  Part Select(std::span<const Side> sides, Side side) const;

  Member size() const { return static_cast<Member>(nodes.size()); }
  std::span<const Member> Neighbours(Member member) const {
    return {neighbours.data() + first[member], neighbours.data() + first[member + 1]};
  }

  std::vector<NodeIndex> nodes;
  std::vector<Member> first = {0};
  std::vector<Member> neighbours;
  std::vector<Point> points;  // Empty unless every node has a position.
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_INDEX_PART_H_
