// A cell's nodes and edges, as read from the graph.

#ifndef WAYPOST_SERVER_INDEX_OUTLINE_H_
#define WAYPOST_SERVER_INDEX_OUTLINE_H_

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "server/graph/graph.h"
#include "server/graph/persistent_array.h"
#include "server/index/cell.h"

namespace waypost {

// By node: the cell that owns it.
using Addresses = PersistentArray<Address>;

struct Outline {
  using Link = Table::Link;

  // Outlines the cell at `address`, which owns `own`. Takes time in proportion to the edges of
  // those nodes and the boundaries of the children.
  static Outline Of(const Graph& graph, const Addresses& addresses, Address address,
                    std::span<const NodeIndex> own,
                    std::array<std::shared_ptr<const Cell>, 2> children);

  // The same, at less cost, for a table in which only the costs in its children have changed.
  static Outline Like(const Cell& old, std::array<std::shared_ptr<const Cell>, 2> children);

  std::size_t boundary_count() const { return nodes.size() - own_count; }
  bool IsTwoWay() const;

  std::vector<NodeIndex> nodes;  // By slot.
  std::size_t own_count = 0;
  std::vector<Link> links;  // The cell's own edges.
  std::array<std::shared_ptr<const Cell>, 2> children;
  std::array<std::vector<std::uint32_t>, 2> child_slots;  // The slots of each child's boundary.
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_INDEX_OUTLINE_H_
