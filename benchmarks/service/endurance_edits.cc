#include "benchmarks/service/endurance_edits.h"

#include <algorithm>
#include <string>

namespace waypost::benchmark {
namespace {

constexpr std::size_t kDamagedSites = 16;
constexpr int kPatchSide = 3;

TilePlace PatchCorner(const Sample& sample, const Site& site) {
  const std::uint32_t last = sample.side - kPatchSide;
  const TilePlace tile = TilePlace::FromId(site.id);
  return {std::min(tile.x, last), std::min(tile.y, last)};
}

}  // namespace

// Only sites of odd index are ever removed.
std::uint64_t LastingNode(const Sample& sample, std::mt19937_64& random) {
  return sample.sites[random() % sample.sites.size() / 2 * 2].id;
}

std::vector<v1::Change> RandomEdits::Next(const Model& model) {
  std::vector<v1::Change> changes;
  while (changes.empty()) {
    if (damaged_.size() < kDamagedSites) {
      changes = Damage(damaged_.emplace_back(random_() % sample_.sites.size()), model);
    } else {
      changes = Mend(sample_.sites[damaged_.front()], model);
      damaged_.pop_front();
    }
  }
  return changes;
}

std::vector<v1::Change> RandomEdits::Damage(std::size_t index, const Model& model) {
  const Site& site = sample_.sites[index];
  const double cost = (1 + random_() % 2000) / 100.0;
  const int choice = random_() % 8;
  if (!model.Has(site.id)) return {};
  if (choice == 0) {
    const std::uint64_t far = LastingNode(sample_, random_);
    if (far == site.id) return {};
    return {SetEdge(ById(site.id), ById(far), cost)};
  }
  if (sample_.header.has_grid()) {
    return {FillTiles(PatchCorner(sample_, site), ".S@@"[random_() % 4], 1 + random_() % kPatchSide,
                      1 + random_() % kPatchSide)};
  }
  if (sample_.kind == kChunks && choice <= 3) {
    v1::Chunk chunk = sample_.ChunkOf(site);
    if (choice == 1) return {RemoveChunk(chunk.place().x(), chunk.place().y())};
    for (v1::Chunk::Road& road : *chunk.mutable_roads()) road.set_cost(1 + random_() % 9);
    return {PutChunk(chunk)};
  }
  if (choice <= 3 && index % 2 == 1) return {RemoveNode(ById(site.id))};
  std::vector<v1::Change> changes;
  for (const Model::Arc& arc : model.Moves(site.id)) {
    changes.push_back(choice == 4 ? RemoveEdge(ById(site.id), ById(arc.to))
                                  : SetEdge(ById(site.id), ById(arc.to), cost));
  }
  return changes;
}

std::vector<v1::Change> RandomEdits::Mend(const Site& site, const Model& model) const {
  if (sample_.kind == kChunks) return {PutChunk(sample_.ChunkOf(site))};
  std::vector<v1::Change> changes;
  for (const Model::Arc& arc : model.Edges(site.id)) {
    changes.push_back(RemoveEdge(ById(site.id), ById(arc.to)));
  }
  if (sample_.header.has_grid()) {
    const TilePlace corner = PatchCorner(sample_, site);
    std::vector<std::string> rows(kPatchSide);
    for (int y = 0; y < kPatchSide; ++y) {
      rows[y] = original_.rows()[corner.y + y].substr(corner.x, kPatchSide);
    }
    changes.push_back(StampTiles(corner, rows));
    return changes;
  }
  if (!model.Has(site.id)) {
    v1::Node node = MakeNode(site.id);
    *node.mutable_position() = MakePosition(site.x, site.y);
    changes.push_back(AddNode(node));
  }
  for (const Site& from : sample_.sites) {
    for (const Model::Arc& arc : original_.Edges(from.id)) {
      if ((from.id == site.id && model.Has(arc.to)) || (arc.to == site.id && model.Has(from.id))) {
        changes.push_back(SetEdge(ById(from.id), ById(arc.to), arc.ticks / kTicksPerUnit));
      }
    }
  }
  return changes;
}

}  // namespace waypost::benchmark
