#include "cli/generate/chunk.h"

#include <algorithm>
#include <array>
#include <bitset>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "cli/generate/site.h"

namespace waypost::cli {
namespace {

constexpr int kSquaredReach = 230;
constexpr int kMaxLoopRoads = 27;
constexpr int kMaxBorderRoads = 4;
constexpr Cell kLandmark = {12, 10};
constexpr int kNodePairs = kChunkNodes * (kChunkNodes - 1) / 2;

using Nodes = std::array<Cell, kChunkNodes>;

// A road in three bytes, so that a chunk's worth is quick to clear and to sort.
struct Candidate {
  std::uint8_t from;
  std::uint8_t to;
  std::uint8_t squared_length;
};

int SquaredDistance(Cell a, Cell b) {
  return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y);
}

Nodes ScatterNodes(SiteRandom& random) {
  Nodes nodes;
  std::bitset<kChunkSide * kChunkSide> taken;
  for (Cell& node : nodes) {
    int cell = random.Below(taken.size());
    while (taken[cell]) cell = random.Below(taken.size());
    taken[cell] = true;
    node = {cell % kChunkSide, cell / kChunkSide};
  }
  return nodes;
}

// Returns the pairs within reach, shortest first and then in order of their ends.
std::vector<Candidate> PairsWithinReach(const Nodes& nodes) {
  std::array<Candidate, kNodePairs> pairs;
  int count = 0;
  for (std::uint8_t from = 0; from < kChunkNodes; ++from) {
    for (std::uint8_t to = from + 1; to < kChunkNodes; ++to) {
      // Half of the pairs are in reach, so a branch here would be mispredicted.
      const int squared_length = SquaredDistance(nodes[from], nodes[to]);
      pairs[count] = {from, to, static_cast<std::uint8_t>(squared_length)};
      count += squared_length < kSquaredReach;
    }
  }
  std::array<int, kSquaredReach + 1> next_slot{};
  for (const Candidate& pair : std::span(pairs).first(count)) ++next_slot[pair.squared_length + 1];
  std::partial_sum(next_slot.begin(), next_slot.end(), next_slot.begin());
  std::vector<Candidate> sorted(count);
  for (const Candidate& pair : std::span(pairs).first(count)) {
    sorted[next_slot[pair.squared_length]++] = pair;
  }
  return sorted;
}

// Returns whether `roads` join all the nodes.
bool LayRoads(const Nodes& nodes, SiteRandom& random, std::vector<Road>& roads) {
  constexpr int kMaxRoads = kChunkNodes - 1 + kMaxLoopRoads;
  roads.clear();
  roads.reserve(kMaxRoads);
  std::array<std::uint8_t, 48> piece;  // Rounded up to whole vector registers.
  static_assert(piece.size() >= kChunkNodes);
  std::iota(piece.begin(), piece.end(), 0);
  int loop_roads = 0;
  for (const auto [from, to, squared_length] : PairsWithinReach(nodes)) {
    const std::uint8_t kept = piece[from];
    const std::uint8_t absorbed = piece[to];
    if (kept != absorbed) {
      for (std::uint8_t& label : piece) label = label == absorbed ? kept : label;
    } else if (loop_roads < kMaxLoopRoads && random.OneIn(3)) {
      ++loop_roads;
    } else {
      continue;
    }
    roads.push_back({from, to, squared_length});
    if (roads.size() == kMaxRoads) break;
  }
  return roads.size() - loop_roads == kChunkNodes - 1;
}

// Returns the nodes that lie farthest towards `direction`, farthest first and then by index.
std::array<int, kMaxBorderRoads> Outermost(const Nodes& nodes, Cell direction) {
  std::array<int, kChunkNodes> keys;
  for (int i = 0; i < kChunkNodes; ++i) {
    const int depth = kChunkSide - nodes[i].x * direction.x - nodes[i].y * direction.y;
    keys[i] = depth * kChunkNodes + i;
  }
  std::array<int, kMaxBorderRoads> outermost;
  std::ranges::partial_sort_copy(keys, outermost);
  for (int& key : outermost) key %= kChunkNodes;
  return outermost;
}

}  // namespace

Chunk MakeChunk(std::uint64_t seed, Site site, bool on_avenue) {
  SiteRandom random(seed, site, SiteRandom::Topic::kChunk);
  Chunk chunk{.site = site, .on_avenue = on_avenue};
  while (true) {
    chunk.nodes = ScatterNodes(random);
    if (on_avenue && std::ranges::count(chunk.nodes, kLandmark) == 0) chunk.nodes[0] = kLandmark;
    if (LayRoads(chunk.nodes, random, chunk.roads) || !on_avenue) return chunk;
  }
}

std::vector<Road> MakeBorder(std::uint64_t seed, const Chunk& chunk, const Chunk& neighbour) {
  const bool west = neighbour.site.x < chunk.site.x;
  SiteRandom random(seed, chunk.site,
                    west ? SiteRandom::Topic::kWestBorder : SiteRandom::Topic::kSouthBorder);
  if (random.OneIn(20) && !(chunk.on_avenue && neighbour.on_avenue)) return {};
  const Cell step = west ? Cell{-1, 0} : Cell{0, -1};
  const auto starts = Outermost(chunk.nodes, step);
  const auto ends = Outermost(neighbour.nodes, {-step.x, -step.y});
  const int count = 1 + random.Below(kMaxBorderRoads);
  std::vector<Road> roads(count);
  for (int i = 0; i < count; ++i) {
    const Cell end = neighbour.nodes[ends[i]];
    const Cell seen_from_chunk = {end.x + step.x * kChunkSide, end.y + step.y * kChunkSide};
    roads[i] = {starts[i], ends[i], SquaredDistance(chunk.nodes[starts[i]], seen_from_chunk)};
  }
  return roads;
}

}  // namespace waypost::cli
