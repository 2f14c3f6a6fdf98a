// The cells of the separator tree.
//
// A cell owns some nodes: a separator or, in a leaf, all that remain. Its boundary is the nodes of
// its ancestors that have an edge to or from its subtree. An edge belongs to the deeper of the
// cells that own its ends. Within a cell, a node goes by its slot: own nodes first, then the
// boundary.

#ifndef WAYPOST_SERVER_INDEX_CELL_H_
#define WAYPOST_SERVER_INDEX_CELL_H_

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <variant>

#include "server/graph/types.h"
#include "server/index/slab.h"

namespace waypost {

// A cell's place: the root is 1, and the children of a are 2a and 2a + 1. Of the two cells at the
// ends of an edge, one is always the other or its ancestor, and so has the lower address.
using Address = std::uint64_t;
inline constexpr Address kNowhere = 0;
inline constexpr Address kRootAddress = 1;
inline constexpr int kMaxDepth = 62;

constexpr int DepthOf(Address address) { return std::bit_width(address) - 1; }

constexpr bool IsAtOrAbove(Address upper, Address lower) {
  return upper <= lower && lower >> (DepthOf(lower) - DepthOf(upper)) == upper;
}

// Which child of its ancestor at `depth` lies on the way down to `address`.
constexpr int SideAt(Address address, int depth) {
  return static_cast<int>(address >> (DepthOf(address) - depth - 1) & 1);
}

using Slot = std::uint16_t;
inline constexpr Slot kNoSlot = 0xFFFF;

enum Direction { kForward, kBackward };

// A row-major matrix of entries, in either width.
using Block = std::variant<std::int32_t*, std::int64_t*>;

// What a leaf holds: its edges, to be searched.
struct Leaf {
  // The slots of two nodes with an edge between them. Sorted by `low`, which is not above `high`.
  struct Link {
    std::uint8_t low;
    std::uint8_t high;
  };

  // [b * width + slot]: the next slot on the way from `slot` to boundary node b.
  std::uint8_t* next_slots;
  Link* links;
  // By link: the cheapest edge from low to high, and from high to low. One array if they agree.
  Ticks* rising_costs;
  Ticks* falling_costs;
  std::uint32_t link_count;
  Ticks floor;  // The sum of the negative costs: only a negative cycle leads below it.
};

// What every other cell holds: the cheapest walk between any two slots whose inner nodes are all in
// the cell's subtree.
struct Table {
  // The cheapest edge each way between two slots, or kUnreachable.
  struct Link {
    std::uint32_t near;
    std::uint32_t far;
    Ticks outward;
    Ticks inward;
  };

  // How a walk is attained, if not through one of the cell's own slots.
  static constexpr Slot kViaEdge = 0xFFFD;
  static constexpr Slot kViaChild = 0xFFFE;  // Plus the child's side.

  Slot* vias;  // [from * width + to].
  // By side: for each slot, its place in that child's boundary or kNoSlot; and the inverse.
  std::array<Slot*, 2> place_in_child;
  std::array<Slot*, 2> slot_of_place;
  Block within;  // [own * own_count + own].
  // By Direction, [own * boundary_count + b]: to b, and from b. One block if they agree.
  std::array<Block, 2> across;
  Ticks floor;  // Not above 0, nor above any entry.
  std::span<Link>
      links;  // The cell's own edges, so that a repair from below need not read the graph.
};

// Immutable once built. Copies share the arrays.
struct Cell {
  // The cell as it was when it was dissected.
  struct Baseline {
    std::uint32_t subtree_nodes;
    Slot own_nodes;
  };
  static constexpr std::uint32_t kNotWorn = 0xFFFFFFFF;

  std::size_t width() const { return own_count + boundary_count; }
  std::span<const NodeIndex> own() const { return {nodes, own_count}; }
  std::span<const NodeIndex> boundary() const { return {nodes + own_count, boundary_count}; }

  // By slot. The boundary is grouped by owner, nearest first, so that a child's boundary falls into
  // a few runs of its parent's slots.
  NodeIndex* nodes = nullptr;
  Slot own_count = 0;
  Slot boundary_count = 0;
  std::array<std::shared_ptr<const Cell>, 2> children;  // Either may be missing.
  std::variant<Leaf, Table> body;
  Block through;  // [b * boundary_count + b]: all that the parent needs to know.
  Slab slab;
  std::size_t subtree_bytes = 0;
  std::uint32_t subtree_nodes = 0;
  std::uint32_t smallest_worn = kNotWorn;  // The nodes in the smallest worn subtree, here or below.
  Baseline baseline{};
  bool two_way = false;  // Whether every edge, here and below, costs the same both ways.
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_INDEX_CELL_H_
