#include "benchmarks/service/endurance_model.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <queue>
#include <utility>

#include "absl/container/flat_hash_set.h"

namespace waypost::benchmark {
namespace {

std::uint64_t CellId(const v1::ChunkPlace& chunk, int x, int y) {
  return NodePlace{chunk.x(), chunk.y(), x, y}.id();
}

}  // namespace

Model::Model(const Sample& sample) {
  for (const v1::Terrain& terrain : sample.header.grid().terrains()) {
    terrain_costs_[terrain.symbol()[0]] = terrain.cost();
  }
  for (const auto& part : sample.parts) {
    for (const v1::Node& node : part->nodes()) edges_.try_emplace(node.id());
    for (const v1::Edge& edge : part->edges()) SetArc(edge.from(), edge.to(), edge.cost());
    for (const v1::Chunk& chunk : part->chunks()) Load(chunk);
    rows_.insert(rows_.end(), part->rows().begin(), part->rows().end());
  }
}

void Model::Apply(const v1::Change& change) {
  if (change.has_add_node()) {
    edges_.try_emplace(change.add_node().id());
  } else if (change.has_remove_node()) {
    edges_.erase(change.remove_node().id());
    for (const auto& [from, arcs] : edges_) RemoveArc(from, change.remove_node().id());
  } else if (change.has_set_edge()) {
    SetArc(change.set_edge().from().id(), change.set_edge().to().id(), change.set_edge().cost());
  } else if (change.has_remove_edge()) {
    RemoveArc(change.remove_edge().from().id(), change.remove_edge().to().id());
  } else if (change.has_put_chunk()) {
    Unload(change.put_chunk().place());
    Load(change.put_chunk());
  } else if (change.has_remove_chunk()) {
    Unload(change.remove_chunk());
  } else if (change.has_stamp_tiles()) {
    int y = change.stamp_tiles().y();
    for (const std::string& row : change.stamp_tiles().rows()) {
      rows_[y++].replace(change.stamp_tiles().x(), row.size(), row);
    }
  } else if (change.has_fill_tiles()) {
    const v1::TileFill& fill = change.fill_tiles();
    for (std::uint32_t y = fill.y(); y < fill.y() + fill.height(); ++y) {
      rows_[y].replace(fill.x(), fill.width(), fill.width(), fill.terrain()[0]);
    }
  }
}

bool Model::Has(std::uint64_t id) const {
  const TilePlace tile = TilePlace::FromId(id);
  return rows_.empty() ? edges_.contains(id) : TileCost(tile.x, tile.y) > 0;
}

Model::Arcs Model::Edges(std::uint64_t from) const {
  const auto found = edges_.find(from);
  return found == edges_.end() ? Arcs() : found->second;
}

Model::Arcs Model::Moves(std::uint64_t from) const {
  Arcs moves;
  if (!Has(from)) return moves;
  for (const Arc& arc : Edges(from)) {
    if (Has(arc.to)) moves.push_back(arc);
  }
  if (rows_.empty()) return moves;
  const int from_x = TilePlace::FromId(from).x;
  const int from_y = TilePlace::FromId(from).y;
  for (int y = from_y - 1; y <= from_y + 1; ++y) {
    for (int x = from_x - 1; x <= from_x + 1; ++x) {
      const double cost = TileCost(x, y) * std::sqrt(std::abs(x - from_x) + std::abs(y - from_y));
      if (cost == 0 || TileCost(from_x, y) == 0 || TileCost(x, from_y) == 0) continue;
      moves.push_back({TilePlace{static_cast<std::uint32_t>(x), static_cast<std::uint32_t>(y)}.id(),
                       std::llround(std::ceil(cost * kTicksPerUnit))});
    }
  }
  return moves;
}

std::optional<std::int64_t> Model::MoveTicks(std::uint64_t from, std::uint64_t to) const {
  std::optional<std::int64_t> ticks;
  for (const Arc& arc : Moves(from)) {
    if (arc.to == to) ticks = std::min(arc.ticks, ticks.value_or(arc.ticks));
  }
  return ticks;
}

std::optional<std::int64_t> Model::PathTicks(std::uint64_t from, std::uint64_t to) const {
  using Entry = std::pair<std::int64_t, std::uint64_t>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
  absl::flat_hash_set<std::uint64_t> settled;
  if (Has(from)) queue.emplace(0, from);
  while (!queue.empty()) {
    const auto [ticks, node] = queue.top();
    queue.pop();
    if (node == to) return ticks;
    if (!settled.insert(node).second) continue;
    for (const Arc& arc : Moves(node)) {
      if (!settled.contains(arc.to)) queue.emplace(ticks + arc.ticks, arc.to);
    }
  }
  return std::nullopt;
}

void Model::RemoveArc(std::uint64_t from, std::uint64_t to) {
  Arcs& arcs = edges_.at(from);
  const auto found = std::ranges::find(arcs, to, &Arc::to);
  if (found != arcs.end()) arcs.erase(found);
}

void Model::SetArc(std::uint64_t from, std::uint64_t to, double cost) {
  edges_.try_emplace(from);
  RemoveArc(from, to);
  edges_.at(from).push_back({to, std::llround(cost * kTicksPerUnit)});
}

void Model::Unload(const v1::ChunkPlace& place) {
  absl::erase_if(edges_, [&](const auto& entry) {
    const NodePlace node = NodePlace::FromId(entry.first);
    return node.chunk_x == place.x() && node.chunk_y == place.y();
  });
}

void Model::Load(const v1::Chunk& chunk) {
  for (const v1::Chunk::Cell& cell : chunk.nodes()) {
    edges_.try_emplace(CellId(chunk.place(), cell.x(), cell.y()));
  }
  for (const v1::Chunk::Road& road : chunk.roads()) {
    SetArc(CellId(chunk.place(), road.from_x(), road.from_y()),
           CellId(road.has_to_chunk() ? road.to_chunk() : chunk.place(), road.to_x(), road.to_y()),
           road.cost());
  }
}

double Model::TileCost(int x, int y) const {
  if (y < 0 || y >= std::ssize(rows_) || x < 0 || x >= std::ssize(rows_[y])) return 0;
  return terrain_costs_.at(rows_[y][x]);
}

}  // namespace waypost::benchmark
