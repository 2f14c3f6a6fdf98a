// Chunk worlds through the catalog and a real store, against a model in which waiting roads are
// simply left out.

#include <set>

#include "gtest/gtest.h"
#include "server/catalog/catalog.h"
#include "server/graph/graph_builder.h"
#include "server/kinds/chunk_world/chunk_editor.h"
#include "server/kinds/chunk_world/chunk_id.h"
#include "server/query/path_plan.h"
#include "server/query/reachability_query.h"
#include "server/store/open.h"
#include "tests/support/files.h"
#include "tests/unit/server/model.h"

namespace waypost {
namespace {

using test::Costs;
using test::Model;

constexpr int kChunkSize = 4;
constexpr int kRadius = 3;

class ChunkWorldTest : public testing::TestWithParam<Costs> {
 protected:
  ChunkId AnyChunk() {
    return ChunkAt(random_.Between(-kRadius, kRadius), random_.Between(-kRadius, kRadius));
  }
  NodeId AnyCell(ChunkId chunk) {
    return NodeAt(chunk, random_.Between(0, kChunkSize - 1), random_.Between(0, kChunkSize - 1));
  }

  void Forget(ChunkId chunk) {
    std::erase_if(all_.nodes, [&](const auto& node) { return ChunkOf(node.first) == chunk; });
    std::erase_if(all_.edges,
                  [&](const auto& edge) { return ChunkOf(std::get<0>(edge.first)) == chunk; });
  }

  // Returns a new chunk, having put it in the model.
  Chunk RandomChunk(ChunkId id) {
    Forget(id);
    loaded_.insert(id);
    Chunk chunk{id};
    for (int i = random_.OneIn(10) ? 0 : 24; i > 0; --i) {
      const NodeId cell = AnyCell(id);
      if (all_.nodes.try_emplace(cell, Node{cell}).second) chunk.nodes.push_back({cell});
    }
    for (std::size_t i = 0; i < 4 * chunk.nodes.size(); ++i) {
      const int step = random_.OneIn(2) ? 1 : -1;
      const bool across = random_.OneIn(2);
      const NodeId to =
          random_.OneIn(300) ? AnyCell(AnyChunk())
          : random_.OneIn(5)
              ? AnyCell(ChunkAt(ChunkX(id) + step * across, ChunkY(id) + step * !across))
              : random_.Pick(chunk.nodes).id;
      const Edge edge{random_.Pick(chunk.nodes).id, to, random_.OneIn(9),
                      RandomCost(random_, GetParam())};
      if (all_.edges.try_emplace(Identity(edge), edge.cost).second) chunk.edges.push_back(edge);
    }
    return chunk;
  }

  absl::Status RandomChange(ChunkEditor& editor) {
    const ChunkId chunk = AnyChunk();
    const int kind = all_.edges.empty() ? 0 : random_.Between(0, 7);
    if (kind <= 3) return editor.PutChunk(RandomChunk(chunk));
    if (kind == 4) {
      Forget(chunk);
      EXPECT_EQ(editor.RemoveChunk(chunk).ok(), loaded_.erase(chunk) == 1);
      return absl::OkStatus();
    }
    const auto [from, to, key] = random_.Pick(all_.edges).first;
    if (kind == 5) {
      const NodeId end = AnyCell(chunk);
      editor.SetEdge({from, end, 0, all_.edges[{from, end, 0}] = 50});
    } else if (kind == 6) {
      EXPECT_TRUE(editor.RemoveEdge(from, to, key));
      all_.edges.erase({from, to, key});
    } else {
      editor.RemoveNode(from);
      all_.nodes.erase(from);
      std::erase_if(all_.edges, [node = from](const auto& edge) {
        return std::get<0>(edge.first) == node || std::get<1>(edge.first) == node;
      });
    }
    return absl::OkStatus();
  }

  void Check(const Snapshot& snapshot) {
    Model model = all_;
    const std::size_t waiting = std::erase_if(model.edges, [&](const auto& edge) {
      return !all_.nodes.contains(std::get<1>(edge.first));
    });
    const Graph& graph = snapshot.world().graph();
    const auto& world = dynamic_cast<const ChunkWorld&>(snapshot.world());
    ASSERT_EQ(world.ListChunks(), std::vector(loaded_.begin(), loaded_.end()));
    ASSERT_EQ(world.chunk_count(), loaded_.size());
    ASSERT_EQ(graph.stats().nodes, model.nodes.size());
    ASSERT_EQ(graph.NodesById().size(), model.nodes.size());
    ASSERT_EQ(graph.stats().edges, all_.edges.size());
    ASSERT_EQ(graph.stats().waiting_edges, waiting);
    ASSERT_LE(graph.stats().awaited_ids, waiting);
    ASSERT_TRUE(snapshot.index().GetInfo().status.ok());
    if (model.nodes.empty()) return;

    const NodeId from = random_.Pick(model.nodes).first;
    const auto costs = model.CostsFrom(from);
    for (int i = 0; i < 10; ++i) {
      const auto [to, cost] = random_.Pick(costs);
      PathQuery query{*graph.Find(from), *graph.Find(to), Algorithm::kIndex};
      ASSERT_TRUE(IsPath(model, graph, *FindPath(snapshot, query, {}), from, to, cost));
      query.algorithm = Algorithm::kCorridor;
      const absl::StatusOr<Path> rough = FindPath(snapshot, query, {});
      if (!rough.ok()) {
        ASSERT_GT(graph.stats().negative_edges, 0U);
        continue;
      }
      ASSERT_TRUE(IsPath(model, graph, *rough, from, to, rough->cost));
      ASSERT_GE(rough->cost, cost);
      corridor_paths_ += IsFinite(rough->cost);
    }
  }

  test::Random random_{static_cast<std::uint64_t>(GetParam())};
  Model all_;  // With the roads that wait.
  std::set<ChunkId> loaded_;
  int corridor_paths_ = 0;
};
INSTANTIATE_TEST_SUITE_P(AllCosts, ChunkWorldTest,
                         testing::Values(Costs::kPositive, Costs::kMostlyZero,
                                         Costs::kSomeNegativeCycles));

TEST_P(ChunkWorldTest, FollowsTheModelThroughPutsRemovalsAndRestarts) {
  const test::TempDir directory;
  const auto open = [&] {
    return Catalog::Open(OpenStore(directory.Path("store")).value(), {.retention = {.versions = 3}})
        .value();
  };
  std::unique_ptr<Catalog> catalog = open();
  ChunkWorldBuilder builder(TickScale(), kChunkSize);
  for (int x = -kRadius; x <= kRadius; ++x) {
    const Chunk chunk = RandomChunk(ChunkAt(x, -1));
    builder.AddChunk(chunk.id);
    for (const Edge& edge : chunk.edges) ASSERT_TRUE(builder.AddEdge(edge).ok());
    for (const Node& node : chunk.nodes) ASSERT_TRUE(builder.AddNode(node).ok());
  }
  ASSERT_TRUE(catalog->Create({"w"}, std::move(builder).BuildWorld().value(), {}, {}).ok());

  for (int step = 1; step <= 400 && !HasFailure(); ++step) {
    SCOPED_TRACE(testing::Message() << "step " << step);
    Check(**catalog->Pin("w"));
    const auto describe = [&](WorldEditor& editor) {
      absl::Status status;
      for (int i = random_.OneIn(10) ? 40 : 1; i > 0; --i)
        status.Update(RandomChange(dynamic_cast<ChunkEditor&>(editor)));
      return status;
    };
    ASSERT_EQ(catalog->Edit("w", describe, {}, {}).status(), absl::OkStatus());
    if (step % 20 == 0) catalog->RebuildIndexes({});
    if (step % 90 != 0) continue;
    ASSERT_TRUE(catalog->CompactStore({}).ok());
    catalog = nullptr;
    catalog = open();
  }
  EXPECT_GT(corridor_paths_, 500);
}

// A row of chunks has one corridor, so with no road back the method must be exact.
TEST_P(ChunkWorldTest, TheCorridorIsExactWithinItself) {
  ChunkWorldBuilder builder(TickScale(), kChunkSize);
  for (int x = -20; x <= 20; ++x) {
    for (const Node& node : RandomChunk(ChunkAt(x, 0)).nodes)
      ASSERT_TRUE(builder.AddNode(node).ok());
  }
  std::erase_if(all_.edges, [&](const auto& edge) {
    const auto [from, to, key] = edge.first;
    return !all_.nodes.contains(to) || edge.second < 0 ||
           Number(ChunkOf(to)) - Number(ChunkOf(from)) > 1;
  });
  for (const auto& [ends, cost] : all_.edges) {
    ASSERT_TRUE(
        builder.AddEdge({std::get<0>(ends), std::get<1>(ends), std::get<2>(ends), cost}).ok());
  }
  const Snapshot snapshot(1, {}, *IndexedWorld::Build(*std::move(builder).BuildWorld(), {}));
  const Graph& graph = snapshot.world().graph();
  for (int i = 0; i < 10; ++i) {
    const NodeId from = random_.Pick(all_.nodes).first;
    for (const auto& [to, cost] : all_.CostsFrom(from)) {
      const Path path =
          *FindPath(snapshot, {*graph.Find(from), *graph.Find(to), Algorithm::kCorridor}, {});
      ASSERT_TRUE(IsPath(all_, graph, path, from, to, cost));
    }
  }
}

TEST(PlaceTest, ReadsWhatItWritesAndNothingOutOfRange) {
  for (const char* text : {"0,0:12,10", "-8388608,8388607:255,0", "8388607,-8388608:0,255"}) {
    EXPECT_EQ(FormatChunkNode(ParseChunkNode(text).value()), text);
  }
  for (const char* text : {"", "1,2", "1,2:3", "1,2:3,4,", "8388608,0:0,0", "0,-8388609:0,0",
                           "0,0:256,0", "0,0:0,-1"}) {
    EXPECT_EQ(ParseChunkNode(text), std::nullopt) << text;
  }
  EXPECT_EQ(PositionOf(*ParseChunkNode("-1,2:3,4"), 32), (Position{-29, 68, 0}));
}

}  // namespace
}  // namespace waypost
