// One side of a query: the costs between some nodes and the cells above them.

#ifndef WAYPOST_SERVER_INDEX_CLIMB_H_
#define WAYPOST_SERVER_INDEX_CLIMB_H_

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "server/index/block_product.h"
#include "server/index/leaf.h"
#include "server/index/separator_tree.h"
#include "server/index/unpacker.h"

namespace waypost {

// A node at which a walk may begin or end, and what that adds to its cost.
struct Seed {
  NodeIndex node;
  Ticks cost = 0;
};

// Going forward, a climb finds costs from its seeds; going backward, costs to them. It rises
// through their cells and those cells' ancestors, one depth at a time. At each it knows the
// cheapest walk to each slot whose inner nodes lie below that cell. Reuse one per thread.
class Climb {
 public:
  static constexpr int kNone = -1;

  // A cell on the way.
  struct Stop {
    const Cell* cell;
    Address address;
    int parent;
    int next;  // The next stop at this depth.
    std::array<int, 2> children = {kNone, kNone};
    std::size_t offset = 0;  // Where its slots lie in the climb's arrays.
    // What a walk can gain within this cell and above it, on one side of a query: 0, less where
    // there are negative costs, or kNoFiniteCost.
    Ticks floor = 0;
    bool has_costs = false;
  };

  explicit Climb(Direction direction) : direction_(direction) {}

  // Returns the depth of the deepest seed. Requires at least one, each a different node.
  int Start(const SeparatorTree& tree, std::span<const Seed> seeds);

  // Extends the walks across each cell at `depth` to its boundary, and hands them to its parent.
  // Skips walks that already cost `cutoff` or more.
  void Rise(int depth, Ticks cutoff, BlockProduct& product);

  int first_at(int depth) const { return depth <= deepest_ ? first_at_[depth] : kNone; }
  const Stop& stop(int index) const { return stops_[index]; }
  // By slot. Complete once the climb has risen to the stop's depth.
  std::span<const Ticks> costs(const Stop& stop) const {
    return {costs_.data() + stop.offset, stop.cell->width()};
  }
  std::uint64_t expanded() const { return expanded_; }

  // The least cost, and the least floor, of the walks that have risen to `depth` or begin above it.
  std::pair<Ticks, Ticks> Lowest(int depth) const;

  // Traces the walk from a slot, whose cost must be finite, back to its seed. Appends its hops in
  // that order, each facing the way of travel. Then appends to `nodes` what is left, from the end
  // of the last hop to the seed.
  void Trace(int stop, Slot slot, std::vector<Hop>& hops, std::vector<NodeIndex>& nodes) const;

 private:
  struct Sown {
    int stop;
    Slot slot;
    Ticks cost;
  };

  int AddStop(const Cell* cell, Address address, int parent);
  Ticks* Open(Stop& stop);

  Direction direction_;
  int deepest_ = 0;
  std::uint64_t expanded_ = 0;
  std::vector<Stop> stops_;
  std::size_t slot_count_ = 0;
  std::array<int, kMaxDepth + 1> first_at_{};
  std::vector<Sown> sown_;
  std::vector<Ticks> costs_;
  std::vector<std::uint8_t> leaf_parents_;
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_INDEX_CLIMB_H_
