#include "cli/generate/city.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "cli/formats/graph_sink.h"
#include "cli/generate/band_layout.h"
#include "common/node_place.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace waypost::cli {
namespace {

using ::testing::AllOf;
using ::testing::Each;
using ::testing::Ge;
using ::testing::Le;
using ::testing::Pair;

using Point = std::pair<int, int>;

Point PointOf(std::uint64_t id) {
  const NodePlace place = NodePlace::FromId(id);
  return {place.chunk_x * 32 + place.x, place.chunk_y * 32 + place.y};
}

// Keeps a city, and checks what the generator promises about each record.
struct City : GraphSink {
  absl::Status Begin(std::optional<double> stated_tick) override {
    tick = stated_tick;
    return absl::OkStatus();
  }
  absl::Status AddNode(const NodeRecord& node) override {
    EXPECT_TRUE(ids.insert(node.id).second);
    points.emplace_back(node.position.value()[0], node.position.value()[1]);
    EXPECT_EQ(points.back(), PointOf(node.id));
    return absl::OkStatus();
  }
  absl::Status AddEdge(const EdgeRecord& edge) override {
    EXPECT_TRUE(ids.contains(edge.from) && ids.contains(edge.to));
    const std::pair ends(PointOf(edge.from), PointOf(edge.to));
    if (edge.key != 0) teleporters.push_back(edge);
    EXPECT_TRUE(edge.key != 0 || costs.emplace(ends, edge.cost).second);
    return costs.size() < edge_limit ? absl::OkStatus() : absl::ResourceExhaustedError("full");
  }

  std::uint64_t edge_limit = UINT64_MAX;
  std::optional<double> tick;
  std::set<std::uint64_t> ids;
  std::vector<EdgeRecord> teleporters;
  std::vector<Point> points;
  std::map<std::pair<Point, Point>, double> costs;
};

City Generate(const CityOptions& options) {
  City city;
  EXPECT_EQ(GenerateCity(options, city, nullptr).status(), absl::OkStatus());
  return city;
}

City Generate(std::uint64_t chunks, std::uint64_t seed) { return Generate({chunks, seed}); }

Point ChunkOf(Point point) { return {point.first >> 5, point.second >> 5}; }

std::map<Point, int> NodesByChunk(const City& city) {
  std::map<Point, int> counts;
  for (const Point& point : std::set(city.points.begin(), city.points.end())) {
    ++counts[ChunkOf(point)];
  }
  return counts;
}

TEST(CityTest, HasExactlyTheChunksAskedForWith45DistinctCellsEach) {
  for (const std::uint64_t chunks : {1, 2, 3, 9, 10, 100}) {
    const City city = Generate(chunks, /*seed=*/chunks);
    EXPECT_EQ(city.points.size(), chunks * 45);
    EXPECT_THAT(NodesByChunk(city), AllOf(testing::SizeIs(chunks), Each(Pair(testing::_, 45))));
  }
}

TEST(CityTest, FillsNineTenthsOfASquareWithAbout150EdgesAChunk) {
  const City city = Generate(900, 1);
  Point last_chunk;
  for (const auto& [chunk, nodes] : NodesByChunk(city)) {
    last_chunk.first = std::max(last_chunk.first, chunk.first);
    last_chunk.second = std::max(last_chunk.second, chunk.second);
  }
  EXPECT_EQ(last_chunk.first, 31);
  EXPECT_NEAR(last_chunk.second, 31, 1);
  EXPECT_NEAR(city.costs.size() / 900.0, 150, 1);
}

TEST(CityTest, RoadsAreTwoWayAndCostTheirLengthRoundedUpToATick) {
  const City city = Generate(100, 2);
  EXPECT_EQ(city.tick, 0.001);
  for (const auto& [ends, cost] : city.costs) {
    const auto [from, to] = ends;
    const double length = std::hypot(from.first - to.first, from.second - to.second);
    ASSERT_THAT(cost - length, AllOf(Ge(0), Le(0.001)));
    ASSERT_NEAR(cost * 1000, std::round(cost * 1000), 1e-9);
    ASSERT_EQ(city.costs.at({to, from}), cost);
    if (ChunkOf(from) == ChunkOf(to)) {
      ASSERT_LT(length, std::sqrt(230));
    }
  }
}

TEST(CityTest, NineteenBordersInTwentyHaveOneToFourRoads) {
  const City city = Generate(900, 3);
  std::map<std::pair<Point, Point>, int> roads;
  for (const auto& [ends, cost] : city.costs) ++roads[{ChunkOf(ends.first), ChunkOf(ends.second)}];
  const std::map<Point, int> chunks = NodesByChunk(city);
  std::array<double, 5> borders_with{};
  double borders = 0;
  for (const auto& [chunk, nodes] : chunks) {
    EXPECT_LE((roads[{chunk, chunk}]), 2 * (44 + 27));
    const auto [x, y] = chunk;
    for (const Point& neighbour : {Point(x + 1, y), Point(x, y + 1)}) {
      if (!chunks.contains(neighbour)) continue;
      ++borders_with.at(roads[{chunk, neighbour}]);
      ++borders;
    }
  }
  EXPECT_NEAR(borders_with[0] / borders, 0.05, 0.02);
  for (int count = 1; count <= 4; ++count) EXPECT_NEAR(borders_with[count] / borders, 0.24, 0.04);
}

TEST(CityTest, ASmallCityIsACornerOfALargerOne) {
  const City large = Generate(60, 4);
  EXPECT_TRUE(std::ranges::includes(large.costs, Generate(20, 4).costs));
  EXPECT_FALSE(std::ranges::includes(large.costs, Generate(20, 5).costs));
}

// Published figures name a seed, so the city that it stands for must never change.
TEST(CityTest, IsTheSameOnEveryPlatform) {
  const City city = Generate(100, 1);
  std::int64_t ticks = 0;
  for (const auto& [ends, cost] : city.costs) ticks += std::llround(cost * 1000);
  EXPECT_EQ(city.points.back(), Point(265, 333));
  EXPECT_EQ(city.costs.size(), 14924);
  EXPECT_EQ(ticks, 67107946);
}

std::set<Point> Reached(const City& city, Point start) {
  std::set<Point> reached = {start};
  for (std::vector<Point> open = {start}; !open.empty();) {
    const Point from = open.back();
    open.pop_back();
    for (auto edge = city.costs.lower_bound({from, {INT32_MIN, 0}});
         edge != city.costs.end() && edge->first.first == from; ++edge) {
      if (reached.insert(edge->first.second).second) open.push_back(edge->first.second);
    }
  }
  return reached;
}

TEST(CityTest, TheFullBandHasAnUnbrokenAvenueToItsEnd) {
  for (const std::uint64_t seed : {0, 1, 2}) {
    std::uint64_t chunks = 0;
    std::set<std::int64_t> avenue = {0};  // The x of each avenue chunk of the row before.
    std::int64_t rows = 0;
    for (BandLayout layout(seed, 380'075); !layout.done(); ++rows) {
      std::set<std::int64_t> next;
      for (const Site site : layout.NextRow()) {
        ++chunks;
        if (BandLayout::OnAvenue(site)) next.insert(site.x);
      }
      ASSERT_TRUE(std::ranges::any_of(next, [&](std::int64_t x) { return avenue.contains(x); }));
      ASSERT_EQ(*next.rbegin() - *next.begin() + 1, next.size());
      avenue = next;
    }
    EXPECT_EQ(chunks, 380'075);
    EXPECT_EQ(rows, 3955);
    EXPECT_TRUE(avenue.contains(1217));
  }
}

TEST(CityTest, RoadsJoinEveryChunkOfABandsAvenue) {
  for (const std::uint64_t chunks : {1, 2, 96, 97, 98, 300, 500, 700}) {
    const City city = Generate({.chunks = chunks, .seed = chunks, .shape = CityShape::kBand});
    EXPECT_THAT(NodesByChunk(city), AllOf(testing::SizeIs(chunks), Each(Pair(testing::_, 45))));
    EXPECT_TRUE(city.ids.contains(NodePlace{0, 0, 12, 10}.id()));
    const std::set<Point> reached = Reached(city, {12, 10});
    for (const auto& [chunk, nodes] : NodesByChunk(city)) {
      if (!BandLayout::OnAvenue({chunk.first, chunk.second})) continue;
      EXPECT_TRUE(reached.contains({chunk.first * 32 + 12, chunk.second * 32 + 10})) << chunks;
    }
  }
}

TEST(CityTest, APotentialShiftsTheTwoDirectionsOfARoadOppositeWays) {
  const City plain = Generate(20, 6);
  const City shifted = Generate({.chunks = 20, .seed = 6, .potential = 50});
  ASSERT_EQ(shifted.costs.size(), plain.costs.size());
  double largest_shift = 0;
  for (const auto& [ends, cost] : shifted.costs) {
    ASSERT_NEAR(cost * 1000, std::round(cost * 1000), 1e-9);
    ASSERT_NEAR(cost + shifted.costs.at({ends.second, ends.first}), 2 * plain.costs.at(ends), 1e-9);
    largest_shift = std::max(largest_shift, cost - plain.costs.at(ends));
  }
  EXPECT_THAT(largest_shift, AllOf(Ge(45), Le(50)));
}

TEST(CityTest, TeleportersAreExtraRoadsWithKeysOfTheirOwn) {
  const City city = Generate({.chunks = 2, .seed = 7, .teleporters = 500});
  EXPECT_EQ(city.costs, Generate(2, 7).costs);
  std::set<std::array<std::uint64_t, 3>> edges;
  for (const EdgeRecord& edge : city.teleporters) {
    EXPECT_EQ(edge.cost, 1);
    edges.insert({edge.from, edge.to, edge.key});
  }
  EXPECT_EQ(edges.size(), 1000);
  for (const auto& [from, to, key] : edges) EXPECT_TRUE(edges.contains({to, from, key}));
}

TEST(CityTest, ReportsProgressUpToTheLastChunk) {
  City city;
  std::vector<std::uint64_t> reports;
  ASSERT_TRUE(GenerateCity({.chunks = 50}, city, [&](std::uint64_t done) {
                reports.push_back(done);
              }).ok());
  EXPECT_GE(reports.size(), 7);
  EXPECT_TRUE(std::ranges::is_sorted(reports));
  EXPECT_EQ(reports.back(), 50);
}

TEST(CityTest, StopsAtTheSinksFirstError) {
  City city;
  city.edge_limit = 1000;
  EXPECT_EQ(GenerateCity({.chunks = kMaxCityChunks}, city, nullptr).status(),
            absl::ResourceExhaustedError("full"));
  EXPECT_EQ(city.costs.size(), 1000);
}

TEST(CityTest, RefusesAbsurdSizes) {
  City city;
  EXPECT_EQ(GenerateCity({.chunks = 0}, city, nullptr).status(),
            absl::InvalidArgumentError("chunks: got 0, must be from 1 to 10000000"));
  EXPECT_EQ(GenerateCity({.chunks = kMaxCityChunks + 1}, city, nullptr).status(),
            absl::InvalidArgumentError("chunks: got 10000001, must be from 1 to 10000000"));
  EXPECT_EQ(GenerateCity({.chunks = 1, .potential = -1}, city, nullptr).status(),
            absl::InvalidArgumentError("potential: got -1, must be from 0 to 1000000"));
  EXPECT_EQ(GenerateCity({.chunks = 1, .teleporters = 1'000'001}, city, nullptr).status(),
            absl::InvalidArgumentError("teleporters: got 1000001, must be from 0 to 1000000"));
  EXPECT_EQ(city.tick, std::nullopt);
}

}  // namespace
}  // namespace waypost::cli
