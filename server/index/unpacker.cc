#include "server/index/unpacker.h"

#include <algorithm>

#include "server/index/prefetch.h"

namespace waypost {

// Nearly every read here misses the cache, and depends on the one before. So rather than finish
// each hop in turn, we take one step on every piece of the walk, prefetching what its next step
// will read, and the misses overlap. A linked list keeps the pieces in order.
void Unpacker::Append(std::span<const Hop> hops, std::vector<NodeIndex>& nodes) {
  pieces_.assign(1, {});  // The head of the list, and its end.
  queue_.clear();
  for (const Hop& hop : hops) {
    if (hop.from == hop.to) continue;
    pieces_.back().next = pieces_.size();
    pieces_.push_back({.cell = hop.cell, .from = hop.from, .to = hop.to, .entered = true});
    Await(pieces_.size() - 1);
  }
  // NOLINTNEXTLINE(modernize-loop-convert): the queue grows meanwhile.
  for (std::size_t i = 0; i < queue_.size(); ++i) Advance(queue_[i]);

  for (std::uint32_t i = pieces_[0].next; i != 0; i = pieces_[i].next) {
    const Piece& piece = pieces_[i];
    const Cell& cell = *piece.cell;
    const Leaf* leaf = std::get_if<Leaf>(&cell.body);
    if (leaf == nullptr) {
      nodes.push_back(cell.nodes[piece.to]);
      continue;
    }
    const std::uint8_t* next = leaf->next_slots + (piece.to - cell.own_count) * cell.width();
    for (Slot slot = piece.from; slot != piece.to;) nodes.push_back(cell.nodes[slot = next[slot]]);
  }
}

// Leaves the piece a single edge or a walk within a leaf, or else queues its next step.
void Unpacker::Advance(std::uint32_t index) {
  Piece& piece = pieces_[index];
  const Cell& cell = *piece.cell;
  if (!piece.entered) {
    piece.from += cell.own_count;
    piece.to += cell.own_count;
    piece.entered = true;
    if (const Leaf* leaf = std::get_if<Leaf>(&cell.body)) {
      Prefetch(leaf->next_slots + (piece.to - cell.own_count) * cell.width(), cell.width());
      Prefetch(cell.nodes, cell.width());
    } else {
      Await(index);
    }
    return;
  }

  const Table& table = *std::get_if<Table>(&cell.body);
  const Slot via = table.vias[piece.from * cell.width() + piece.to];
  if (via >= Table::kViaChild) {
    const int side = via - Table::kViaChild;
    piece.cell = cell.children[side].get();
    piece.from = table.place_in_child[side][piece.from];
    piece.to = table.place_in_child[side][piece.to];
    piece.entered = false;
    Prefetch(piece.cell, 1);
    queue_.push_back(index);
  } else if (via == Table::kViaEdge) {
    Prefetch(cell.nodes + piece.to, 1);
  } else {
    Piece second = piece;
    second.from = piece.to = via;
    piece.next = pieces_.size();
    pieces_.push_back(second);
    Await(index);
    Await(pieces_.size() - 1);
  }
}

// Queues a piece that has entered a table.
void Unpacker::Await(std::uint32_t index) {
  const Piece& piece = pieces_[index];
  const Table& table = *std::get_if<Table>(&piece.cell->body);
  Prefetch(table.vias + piece.from * piece.cell->width() + piece.to, 1);
  for (const Slot* places : table.place_in_child) {
    Prefetch(places + piece.from, 1);
    Prefetch(places + piece.to, 1);
  }
  queue_.push_back(index);
}

void Unpacker::CutLoops(std::vector<NodeIndex>& nodes) {
  places_.clear();
  places_.reserve(nodes.size());
  for (std::uint32_t i = 0; i < nodes.size(); ++i) places_[nodes[i]] = i;
  if (places_.size() == nodes.size()) return;
  std::size_t kept = 0;
  for (std::size_t i = 0; i < nodes.size(); i = places_[nodes[i]] + 1) nodes[kept++] = nodes[i];
  nodes.resize(kept);
}

}  // namespace waypost
