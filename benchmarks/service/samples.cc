#include "benchmarks/service/samples.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <random>

#include "absl/strings/str_cat.h"

namespace waypost::benchmark {
namespace {

using Random = std::mt19937_64;

constexpr int kPitch = 4;       // The side of a lattice cell, in which one node stands anywhere.
constexpr int kChunkSide = 8;   // In lattice cells.
constexpr double kReach = 5.2;  // Nodes this close are joined, which gives each about four edges.

// Returns the part to which `weight` more nodes or edges should be added.
v1::CreateGraphRequest& PartFor(Sample& sample, int weight, int& filled) {
  filled += weight;
  if (sample.parts.empty() || filled > 20'000) {
    sample.parts.push_back(std::make_shared<v1::CreateGraphRequest>());
    filled = weight;
  }
  return *sample.parts.back();
}

// Calls `visit` with each of the up to nine cells at and around `cell`.
void ForEachAround(int cell, int side, const auto& visit) {
  for (int y = std::max(cell / side - 1, 0); y <= std::min(cell / side + 1, side - 1); ++y) {
    for (int x = std::max(cell % side - 1, 0); x <= std::min(cell % side + 1, side - 1); ++x) {
      visit(y * side + x);
    }
  }
}

// A site in every cell, with ids in no order.
std::vector<Site> Scatter(int side, Random& random) {
  std::vector<std::uint64_t> ids(side * side);
  std::iota(ids.begin(), ids.end(), 1);
  std::ranges::shuffle(ids, random);
  std::vector<Site> sites;
  sites.reserve(ids.size());
  for (int cell = 0; cell < side * side; ++cell) {
    const int x = cell % side * kPitch + random() % kPitch;
    const int y = cell / side * kPitch + random() % kPitch;
    sites.push_back({.cell = cell, .id = ids[cell], .x = 1.0 * x, .y = 1.0 * y});
  }
  return sites;
}

// Calls `add(to, cost)` for each road that leaves `from`. One road in twenty is one-way.
void ForEachRoad(const Sample& sample, Site& from, Random& random, const auto& add) {
  ForEachAround(from.cell, sample.side, [&](int cell) {
    const Site& to = sample.sites[cell];
    const double length = std::hypot(to.x - from.x, to.y - from.y);
    if (cell == from.cell || length > kReach || random() % 40 == 0) return;
    add(to, std::ceil(length * (100 + random() % 100)) / 100);
    from.next_id = to.id;
  });
}

void MakeRoads(Sample& sample, Random& random) {
  int filled = 0;
  for (Site& site : sample.sites) {
    v1::CreateGraphRequest& part = PartFor(sample, 5, filled);
    v1::Node& node = *part.add_nodes() = MakeNode(site.id);
    if (sample.kind == kNamed) {
      node.set_name(sample.Spell(site.id));
    } else {
      *node.mutable_position() = MakePosition(site.x, site.y);
    }
    ForEachRoad(sample, site, random, [&](const Site& to, double cost) {
      v1::Edge& edge = *part.add_edges() = MakeEdge(site.id, to.id, cost);
      if (random() % 50 == 0) edge.add_tags("S");
    });
  }
}

void MakeLayers(Sample& sample, Random& random) {
  const int side = sample.side;
  int filled = 0;
  for (Site& site : sample.sites) {
    v1::CreateGraphRequest& part = PartFor(sample, 4, filled);
    *part.add_nodes() = MakeNode(site.id);
    for (const int shift : {-2, 0, 2}) {
      const int x = site.cell % side + shift + random() % 2;
      const int y = site.cell / side + (random() % 8 == 0 ? 2 : 1);
      if (x < 0 || x >= side || y >= side) continue;
      site.next_id = sample.sites[y * side + x].id;
      *part.add_edges() = MakeEdge(site.id, site.next_id, static_cast<int>(random() % 100) - 10);
    }
  }
}

void MakeChunks(Sample& sample, Random& random) {
  constexpr int kCells = kChunkSide * kPitch;
  const int across = (sample.side + kChunkSide - 1) / kChunkSide;
  const int shift = across / 2;  // So that half of the coordinates are negative.
  sample.header.set_chunk_size(kCells);
  for (Site& site : sample.sites) {
    const int x = site.x;
    const int y = site.y;
    site.id = NodePlace{x / kCells - shift, y / kCells - shift, x % kCells, y % kCells}.id();
    site.x -= shift * kCells;
    site.y -= shift * kCells;
  }
  int filled = 0;
  for (int index = 0; index < across * across; ++index) {
    if (random() % 12 == 0) continue;
    v1::Chunk& chunk = *PartFor(sample, 5 * kChunkSide * kChunkSide, filled).add_chunks() =
        MakeChunk(index % across - shift, index / across - shift);
    for (int i = 0; i < kChunkSide * kChunkSide; ++i) {
      const int x = index % across * kChunkSide + i % kChunkSide;
      const int y = index / across * kChunkSide + i / kChunkSide;
      if (x >= sample.side || y >= sample.side) continue;
      Site& site = sample.sites[y * sample.side + x];
      const NodePlace from = NodePlace::FromId(site.id);
      AddCell(chunk, from.x, from.y);
      std::uint64_t inner_id = 0;  // An edge into another chunk may be waiting.
      ForEachRoad(sample, site, random, [&](const Site& to, double cost) {
        AddRoad(chunk, from.x, from.y, NodePlace::FromId(to.id), cost);
        if (random() % 50 == 0) chunk.mutable_roads()->rbegin()->add_tags("S");
        if (to.id >> 16 == site.id >> 16) inner_id = to.id;
      });
      site.next_id = inner_id;
    }
  }
}

// Noise, smoothed by letting each cell follow the majority around it.
std::vector<bool> GrowBlobs(int side, unsigned percent, Random& random) {
  std::vector<bool> cells(side * side);
  std::generate(cells.begin(), cells.end(), [&] { return random() % 100 < percent; });
  for (int round = 0; round < 4; ++round) {
    const std::vector<bool> before = cells;
    for (int cell = 0; cell < side * side; ++cell) {
      int count = 0;
      ForEachAround(cell, side, [&](int other) { count += before[other]; });
      cells[cell] = count >= 5;
    }
  }
  return cells;
}

void MakeCaves(Sample& sample, Random& random) {
  const std::uint32_t side = sample.side;
  const std::vector<bool> walls = GrowBlobs(side, 44, random);
  const std::vector<bool> swamps = GrowBlobs(side, sample.kind == kWeighted ? 47 : 0, random);
  v1::Grid& grid = *sample.header.mutable_grid() = MakeGrid(side, side);
  AddTerrain(grid, '.', 1);
  AddTerrain(grid, 'S', sample.kind == kWeighted ? 3 : 1);
  AddTerrain(grid, '@', std::nullopt);
  int filled = 0;
  for (std::uint32_t y = 0; y < side; ++y) {
    std::string& row = *PartFor(sample, side / 16, filled).add_rows();
    for (std::uint32_t x = 0; x < side; ++x) {
      const int cell = y * side + x;
      row += walls[cell] ? '@' : swamps[cell] ? 'S' : '.';
      if (!walls[cell]) sample.sites.push_back({cell, TilePlace{x, y}.id(), 0, 1.0 * x, 1.0 * y});
    }
  }
}

}  // namespace

const Site& Sample::SiteAt(double x, double y) const {
  const int cell = static_cast<int>(y * side) * side + static_cast<int>(x * side);
  return *std::ranges::lower_bound(sites.begin(), sites.end() - 1, cell, {}, &Site::cell);
}

const v1::Chunk& Sample::ChunkOf(const Site& site) const {
  const NodePlace place = NodePlace::FromId(site.id);
  for (const auto& part : parts) {
    for (const v1::Chunk& chunk : part->chunks()) {
      if (chunk.place().x() == place.chunk_x && chunk.place().y() == place.chunk_y) return chunk;
    }
  }
  return v1::Chunk::default_instance();
}

std::string Sample::Spell(std::uint64_t id) const {
  static constexpr std::array kWords = {"Harbor", "Mühle", "Old-Market", "Keep", "城門"};
  if (kind == kNamed) return absl::StrCat(kWords[id % kWords.size()], "-", id);
  if (kind == kChunks) return NodePlace::FromId(id).ToString();
  return header.has_grid() ? TilePlace::FromId(id).ToString() : absl::StrCat(id);
}

Sample MakeSample(Kind kind, int size, std::uint64_t seed) {
  Random random(seed);
  Sample sample{.kind = kind, .side = static_cast<int>(std::lround(std::sqrt(size)))};
  if (kind == kGrid || kind == kWeighted) {
    MakeCaves(sample, random);
  } else {
    sample.sites = Scatter(sample.side, random);
    (kind == kDag ? MakeLayers : kind == kChunks ? MakeChunks : MakeRoads)(sample, random);
    std::erase_if(sample.sites, [](const Site& site) { return site.next_id == 0; });
  }
  sample.parts.back()->set_last(true);
  return sample;
}

absl::Status Upload(const Client& client, const v1::GraphHeader& header,
                    const std::vector<std::shared_ptr<v1::CreateGraphRequest>>& parts) {
  CreateOptions options{.replace = header.replace()};
  if (header.has_chunk_size()) options.chunk_size = header.chunk_size();
  if (header.has_grid()) options.grid = header.grid();
  const std::unique_ptr<GraphUpload> upload = client.CreateGraph(header.graph(), options);
  for (const auto& part : parts) {  // Finish() repeats any error.
    for (const v1::Node& node : part->nodes()) upload->AddNode(node).IgnoreError();
    for (const v1::Edge& edge : part->edges()) upload->AddEdge(edge).IgnoreError();
    for (const v1::Chunk& chunk : part->chunks()) upload->AddChunk(chunk).IgnoreError();
    for (const std::string& row : part->rows()) upload->AddRow(row).IgnoreError();
  }
  return upload->Finish().status();
}

}  // namespace waypost::benchmark
