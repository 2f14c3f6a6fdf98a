#include "server/index/climb.h"

#include <algorithm>
#include <utility>

#include "server/index/multiversion.h"

namespace waypost {
namespace {

// Reads them all, which is quicker than guessing where a search will stop.
WAYPOST_MULTIVERSION Slot SlotOf(std::span<const NodeIndex> nodes, NodeIndex node) {
  std::uint32_t slot = 0;
  for (std::uint32_t i = 0; i < static_cast<std::uint32_t>(nodes.size()); ++i)
    slot |= nodes[i] == node ? i : 0;
  return slot;
}

}  // namespace

int Climb::Start(const SeparatorTree& tree, std::span<const Seed> seeds) {
  stops_.clear();
  sown_.clear();
  slot_count_ = expanded_ = 0;
  deepest_ = -1;
  int at = AddStop(tree.root(), kRootAddress, kNone);
  for (const Seed& seed : seeds) {
    const Address address = tree.address(seed.node);
    while (!IsAtOrAbove(stops_[at].address, address)) at = stops_[at].parent;
    while (stops_[at].address != address) {
      const Stop& stop = stops_[at];
      const int side = SideAt(address, DepthOf(stop.address));
      at = stop.children[side] != kNone
               ? stop.children[side]
               : AddStop(stop.cell->children[side].get(), 2 * stop.address + side, at);
    }
    const std::span<const NodeIndex> own = stops_[at].cell->own();
    sown_.push_back({at, SlotOf(own, seed.node), seed.cost});
  }
  if (costs_.size() < slot_count_) {
    costs_.resize(slot_count_);
    leaf_parents_.resize(slot_count_);
  }
  for (const Sown& seed : sown_) Open(stops_[seed.stop])[seed.slot] = seed.cost;
  for (const Stop& stop : stops_) {
    if (!std::holds_alternative<Leaf>(stop.cell->body)) continue;
    SearchLeaf(*stop.cell, direction_, &costs_[stop.offset], &leaf_parents_[stop.offset]);
    expanded_ += stop.cell->own_count;
  }
  return deepest_;
}

int Climb::AddStop(const Cell* cell, Address address, int parent) {
  const int depth = DepthOf(address);
  const int index = static_cast<int>(stops_.size());
  if (depth > deepest_) first_at_[deepest_ = depth] = kNone;
  const Table* const table = std::get_if<Table>(&cell->body);
  const Ticks floor = Chain(parent == kNone ? 0 : stops_[parent].floor, table ? table->floor : 0);
  if (parent != kNone) stops_[parent].children[address % 2] = index;
  stops_.push_back({.cell = cell,
                    .address = address,
                    .parent = parent,
                    .next = std::exchange(first_at_[depth], index),
                    .offset = std::exchange(slot_count_, slot_count_ + cell->width()),
                    .floor = floor});
  return index;
}

// A short query never gets to the upper cells, so they are cleared only when it does.
Ticks* Climb::Open(Stop& stop) {
  Ticks* const costs = costs_.data() + stop.offset;
  if (!std::exchange(stop.has_costs, true)) std::fill_n(costs, stop.cell->width(), kUnreachable);
  return costs;
}

void Climb::Rise(int depth, Ticks cutoff, BlockProduct& product) {
  for (int at = first_at(depth); at != kNone; at = stops_[at].next) {
    Stop& stop = stops_[at];
    const Cell& cell = *stop.cell;
    Ticks* const below = Open(stop);
    const std::span<Ticks> boundary(below + cell.own_count, cell.boundary_count);
    if (const Table* table = std::get_if<Table>(&cell.body)) {
      expanded_ +=
          product.Lower({below, cell.own_count}, cutoff, table->across[direction_], boundary);
    }
    Stop& parent = stops_[stop.parent];
    const Slot* const slots = std::get<Table>(parent.cell->body).slot_of_place[stop.address % 2];
    Ticks* const costs = Open(parent);
    for (std::size_t place = 0; place < boundary.size(); ++place) {
      costs[slots[place]] = std::min(costs[slots[place]], boundary[place]);
    }
  }
}

std::pair<Ticks, Ticks> Climb::Lowest(int depth) const {
  Ticks lowest = kUnreachable;
  Ticks floor = 0;
  for (int at = first_at(depth); at != kNone; at = stops_[at].next) {
    lowest = std::min(lowest, Least(costs(stops_[at])));
    floor = std::min(floor, stops_[at].floor);
  }
  for (const Sown& seed : sown_) {
    if (DepthOf(stops_[seed.stop].address) < depth) lowest = std::min(lowest, seed.cost);
  }
  return {lowest, floor};
}

// The climb keeps no parents, which would halve its speed. Each is found again by its cost.
void Climb::Trace(int at, Slot slot, std::vector<Hop>& hops, std::vector<NodeIndex>& nodes) const {
  // Moves to the child that `slot` has its cost from, if there is one.
  const auto descend = [&](const Stop& stop, const Table& table) {
    for (const int side : {0, 1}) {
      const Slot place = table.place_in_child[side][slot];
      if (stop.children[side] == kNone || place == kNoSlot) continue;
      const Stop& child = stops_[stop.children[side]];
      if (costs(child)[child.cell->own_count + place] != costs(stop)[slot]) continue;
      at = stop.children[side];
      slot = child.cell->own_count + place;
      return true;
    }
    return false;
  };
  while (const Table* const table = std::get_if<Table>(&stops_[at].cell->body)) {
    const Stop& stop = stops_[at];
    const Cell& cell = *stop.cell;
    if (descend(stop, *table)) continue;
    if (slot < cell.own_count) return nodes.push_back(cell.nodes[slot]);  // A seed.
    const Block& block = table->across[direction_];
    const std::size_t column = slot - cell.own_count;
    Slot row = 0;
    while (Chain(costs(stop)[row], EntryAt(block, row * cell.boundary_count + column)) !=
           costs(stop)[slot])
      ++row;
    hops.push_back(direction_ == kForward ? Hop{&cell, row, slot} : Hop{&cell, slot, row});
    slot = row;
  }
  const std::uint8_t* const parents = &leaf_parents_[stops_[at].offset];
  for (; parents[slot] != slot; slot = parents[slot]) nodes.push_back(stops_[at].cell->nodes[slot]);
  nodes.push_back(stops_[at].cell->nodes[slot]);
}

}  // namespace waypost
