#include "server/index/part.h"

#include <algorithm>
#include <utility>

#include "common/status_macros.h"

namespace waypost {
namespace {

// Measured from a node of the graph, so that a world far from the origin keeps its detail in
// floats.
Part::Point ToPoint(const Position& position, const Position& origin) {
  constexpr double kFar = 1e30;
  Part::Point point;
  for (std::size_t axis = 0; axis < point.size(); ++axis) {
    point[axis] = static_cast<float>(std::clamp(position[axis] - origin[axis], -kFar, kFar));
  }
  return point;
}

}  // namespace

absl::StatusOr<Part> Part::Of(const Graph& graph, std::vector<NodeIndex> nodes,
                              const Deadline& deadline) {
  Part part{.nodes = std::move(nodes)};
  PersistentArray<Member> member_after;  // Sparse. 0 for a node outside the part.
  for (Member member = 0; member < part.size(); ++member) {
    member_after.Mutable(part.nodes[member]) = member + 1;
  }
  if (std::ranges::all_of(part.nodes,
                          [&](NodeIndex node) { return graph.position(node).has_value(); })) {
    part.points.reserve(part.nodes.size());
    for (const NodeIndex node : part.nodes) {
      part.points.push_back(ToPoint(*graph.position(node), *graph.position(part.nodes[0])));
    }
  }
  for (const NodeIndex node : part.nodes) {
    RETURN_IF_ERROR(deadline.PollTime(part.first.size()));
    graph.ForEachNeighbour(node, [&](NodeIndex other) {
      const Member after = member_after[other];
      if (after != 0 && other != node) part.neighbours.push_back(after - 1);
    });
    part.first.push_back(static_cast<Member>(part.neighbours.size()));
  }
  return part;
}

Part Part::Select(std::span<const Side> sides, Side side) const {
  std::vector<Member> renumbered(size());
  Member count = 0;
  std::size_t degrees = 0;
  for (Member member = 0; member < size(); ++member) {
    const bool kept = sides[member] == side;
    renumbered[member] = kept ? count : -1;
    count += kept;
    degrees += kept ? Neighbours(member).size() : 0;
  }
  Part part;
  part.nodes.reserve(count);
  part.first.reserve(count + 1);
  part.points.reserve(points.empty() ? 0 : count);
  part.neighbours.resize(degrees);
  Member end = 0;
  for (Member member = 0; member < size(); ++member) {
    if (sides[member] != side) continue;
    part.nodes.push_back(nodes[member]);
    if (!points.empty()) part.points.push_back(points[member]);
    for (const Member neighbour : Neighbours(member)) {
      part.neighbours[end] = renumbered[neighbour];
      end += renumbered[neighbour] >= 0;
    }
    part.first.push_back(end);
  }
  part.neighbours.resize(end);
  return part;
}

}  // namespace waypost
