// Random puts and removals of chunks, against a plain model of the world.

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>
#include <random>
#include <set>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "tests/integration/end_to_end/durable_fixture.h"

namespace waypost::test {
namespace {

using Place = std::pair<int, int>;
using EdgeId = std::tuple<std::uint64_t, std::uint64_t, std::uint32_t>;

Place ChunkOf(std::uint64_t id) {
  const NodePlace place = NodePlace::FromId(id);
  return {place.chunk_x, place.chunk_y};
}

struct World {
  bool operator==(const World&) const = default;

  void Remove(Place place) {
    chunks.erase(place);
    std::erase_if(nodes, [&](std::uint64_t id) { return ChunkOf(id) == place; });
    std::erase_if(edges,
                  [&](const auto& edge) { return ChunkOf(std::get<0>(edge.first)) == place; });
  }

  void Apply(const v1::Event& event) {
    for (const v1::Node& node : event.set_nodes()) nodes.insert(node.id());
    for (const v1::Edge& edge : event.set_edges())
      edges[{edge.from(), edge.to(), edge.key()}] = edge.cost();
    for (const v1::Edge& edge : event.removed_edges())
      edges.erase({edge.from(), edge.to(), edge.key()});
    for (const std::uint64_t id : event.removed_node_ids()) nodes.erase(id);
    for (const v1::ChunkPlace& chunk : event.loaded_chunks()) chunks.emplace(chunk.x(), chunk.y());
    for (const v1::ChunkPlace& chunk : event.removed_chunks()) chunks.erase({chunk.x(), chunk.y()});
  }

  // Bellman-Ford.
  std::map<std::uint64_t, double> CostsFrom(std::uint64_t start) const {
    std::map<std::uint64_t, double> costs = {{start, 0}};
    for (std::size_t round = 0; round < nodes.size(); ++round) {
      for (const auto& [id, cost] : edges) {
        const auto [from, to, key] = id;
        if (!costs.contains(from) || !nodes.contains(to)) continue;
        double& best = costs.try_emplace(to, costs[from] + cost).first->second;
        best = std::min(best, costs[from] + cost);
      }
    }
    return costs;
  }

  std::set<Place> chunks;
  std::set<std::uint64_t> nodes;
  std::map<EdgeId, double> edges;  // Those that wait too.
};

// Works on the 16 chunks from (-2, -2) to (1, 1), each 2 cells square.
class ChunkModelTest : public DurableTest, public testing::WithParamInterface<int> {
 protected:
  int Below(int bound) { return static_cast<int>(random_() % bound); }

  // Returns a change that the model has taken already.
  v1::Change RandomChange() {
    const int x = Below(4) - 2;
    const int y = Below(4) - 2;
    const bool remove = model_.chunks.contains({x, y}) && Below(4) == 0;
    model_.Remove({x, y});
    if (remove) return RemoveChunk(x, y);
    model_.chunks.emplace(x, y);
    v1::Chunk chunk = MakeChunk(x, y);
    const int cells = std::min(Below(8), 4);
    for (int cell = 0; cell < cells; ++cell) {
      AddCell(chunk, cell % 2, cell / 2);
      model_.nodes.insert(NodePlace{x, y, cell % 2, cell / 2}.id());
    }
    for (int road = 0; road < 4 * cells; ++road) {
      const NodePlace from = {x, y, road / 4 % 2, road / 8};
      const NodePlace to = {x + Below(3) - 1, y + Below(3) - 1, Below(2), Below(2)};
      if (ChunkOf(to.id()) == Place(x, y) && !model_.nodes.contains(to.id())) continue;
      // The cell's x is a potential, which makes some costs negative but no cycle.
      const double cost = Below(9) + 5 * (from.x - to.x);
      const std::uint32_t key = Below(2);
      if (model_.edges.try_emplace({from.id(), to.id(), key}, cost).second) {
        AddRoad(chunk, from.x, from.y, to, cost, key);
      }
    }
    return PutChunk(chunk);
  }

  World Exported() {
    const v1::ExportGraphResponse all = Export(kGraph).value();
    World world;
    for (const v1::ChunkPlace& chunk : all.chunks()) world.chunks.emplace(chunk.x(), chunk.y());
    for (const v1::Node& node : all.nodes()) world.nodes.insert(node.id());
    for (const bool waits : {false, true}) {
      for (const v1::Edge& edge : waits ? all.waiting_edges() : all.edges()) {
        EXPECT_NE(world.nodes.contains(edge.to()), waits);
        world.edges[{edge.from(), edge.to(), edge.key()}] = edge.cost();
      }
    }
    return world;
  }

  // Walks a path in the model, and expects it to cost what it says.
  void CheckWalk(const v1::PathResult& path, std::uint64_t from, std::uint64_t to) {
    ASSERT_EQ(path.node_ids_size(), path.edge_keys_size() + 1);
    EXPECT_EQ(path.node_ids(0), from);
    EXPECT_EQ(*path.node_ids().rbegin(), to);
    double total = 0;
    for (int i = 0; i < path.edge_keys_size(); ++i) {
      total += model_.edges.at({path.node_ids(i), path.node_ids(i + 1), path.edge_keys(i)});
    }
    EXPECT_EQ(total, path.cost());
  }

  // Asks for the way from a random node to every node, exactly and by the corridor.
  void CheckPaths() {
    if (model_.nodes.empty()) return;
    const std::uint64_t from = *std::next(model_.nodes.begin(), Below(model_.nodes.size()));
    std::vector<v1::PathQuery> queries;
    for (const std::uint64_t to : model_.nodes) {
      queries.insert(queries.end(), 2, MakeQuery(ById(from), ById(to)));
      queries.back().set_algorithm(v1::ALGORITHM_CORRIDOR);
    }
    const std::vector<v1::PathResult> results = client_.FindPaths(Batch(queries)).value();
    const std::map<std::uint64_t, double> costs = model_.CostsFrom(from);
    auto result = results.begin();
    for (const std::uint64_t to : model_.nodes) {
      const v1::PathResult& exact = *result++;
      const v1::PathResult& corridor = *result++;
      ASSERT_EQ(exact.outcome(), costs.contains(to) ? v1::OUTCOME_FOUND : v1::OUTCOME_UNREACHABLE);
      if (costs.contains(to)) {
        ASSERT_EQ(exact.cost(), costs.at(to));
        CheckWalk(exact, from, to);
      }
      ASSERT_FALSE(corridor.optimal());
      if (corridor.outcome() == v1::OUTCOME_CORRIDOR_BROKEN) continue;
      ASSERT_EQ(corridor.outcome(), v1::OUTCOME_FOUND) << corridor.ShortDebugString();
      CheckWalk(corridor, from, to);
    }
  }

  std::mt19937 random_{static_cast<std::uint32_t>(GetParam())};
  World model_;
};

TEST_P(ChunkModelTest, PathsExportsAndEventsFollowEveryEdit) {
  ASSERT_THAT(Create(kGraph, {}, {}, {.chunk_size = 2}), HasVersion(1));
  const auto watch = client_.WatchGraph(kGraph);
  ASSERT_THAT(watch->Next(), HasVersion(1));
  World mirror;
  for (int version = 2; version < 80; ++version) {
    SCOPED_TRACE(absl::StrCat("seed ", GetParam(), ", version ", version));
    std::vector<v1::Change> changes(1 + Below(4));
    for (v1::Change& change : changes) change = RandomChange();
    ASSERT_THAT(Edit(changes), HasVersion(version));
    if (version == 50) Restart();
    mirror.Apply(watch->Next().value());
    ASSERT_TRUE(mirror == model_);
    ASSERT_TRUE(Exported() == model_);
    ASSERT_NO_FATAL_FAILURE(CheckPaths());
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, ChunkModelTest, testing::Range(0, 3));

}  // namespace
}  // namespace waypost::test
