// Chunk worlds, on small drawn maps.

#include <cmath>
#include <cstdint>
#include <string>
#include <thread>
#include <tuple>
#include <utility>
#include <vector>

#include "tests/integration/end_to_end/durable_fixture.h"

namespace waypost::test {
namespace {

using enum absl::StatusCode;
using ::testing::ElementsAre;
using ::testing::FieldsAre;

constexpr char kWest[] = "-2,-1:1,1";
constexpr char kMiddle[] = "-1,-1:1,1";
constexpr char kEast[] = "0,-1:1,1";
constexpr char kAcross[] = "5 via -2,-1:1,1 -1,-1:1,1 0,-1:1,1";

struct Exit {
  int chunk_x;
  int chunk_y;
  double cost;
};

// A chunk with one node, at (1, 1), and roads to the same cell of other chunks.
v1::Chunk Hub(int x, int y, const std::vector<Exit>& exits = {}) {
  v1::Chunk chunk = MakeChunk(x, y);
  AddCell(chunk, 1, 1);
  for (const Exit& exit : exits)
    AddRoad(chunk, 1, 1, {exit.chunk_x, exit.chunk_y, 1, 1}, exit.cost);
  return chunk;
}

v1::Chunk Middle(double cost = 3) { return Hub(-1, -1, {{0, -1, cost}}); }

// Starts with one-way roads from kWest through kMiddle to kEast, as version 1.
class ChunkTest : public DurableTest {
 protected:
  ChunkTest() : DurableTest({"--keep-versions", "1000"}) {}

  void SetUp() override {
    ASSERT_THAT(Upload(kGraph, {Hub(-2, -1, {{-1, -1, 2}}), Middle(), Hub(0, -1)}), HasVersion(1));
  }

  absl::StatusOr<v1::GraphInfo> Upload(const std::string& graph,
                                       const std::vector<v1::Chunk>& chunks,
                                       const CreateOptions& options = {.chunk_size = 4}) {
    const auto upload = client_.CreateGraph(graph, options);
    for (const v1::Chunk& chunk : chunks) upload->AddChunk(chunk).IgnoreError();
    return upload->Finish();
  }

  // Chunks, nodes, edges and waiting edges.
  std::tuple<int, int, int, int> Census(const std::string& graph = kGraph) {
    const v1::GraphInfo info = client_.DescribeGraph(graph).value();
    return {info.chunk_count(), info.node_count(), info.edge_count(), info.waiting_edge_count()};
  }

  v1::PathResult Corridor(const std::string& from, const std::string& to) {
    return client_.FindPath(kGraph, Query(from, to, v1::ALGORITHM_CORRIDOR)).value();
  }
};

TEST_F(ChunkTest, AnswersAllFourQueries) {
  EXPECT_THAT(Census(), FieldsAre(3, 3, 2, 0));
  for (const v1::Algorithm algorithm : {v1::ALGORITHM_UNSPECIFIED, v1::ALGORITHM_DIJKSTRA,
                                        v1::ALGORITHM_ASTAR, v1::ALGORITHM_BELLMAN_FORD}) {
    EXPECT_EQ(Route(kWest, kEast, algorithm), kAcross);
    EXPECT_EQ(Route(kEast, kWest, algorithm), "unreachable");
  }
  const auto reach = Reach({{kWest, kEast}, {kEast, kWest}}).value();
  EXPECT_TRUE(reach.results(0).reachable());
  EXPECT_FALSE(reach.results(1).reachable() || reach.results(1).has_missing_chunk());
  EXPECT_THAT(Order().value().node_names(), ElementsAre(kWest, kMiddle, kEast));
  EXPECT_FALSE(NegativeCycle().value().has_cycle());

  ASSERT_THAT(Edit({PutChunk(Hub(0, -1, {{-2, -1, -5.5}}))}), HasVersion(2));
  EXPECT_EQ(Route(kWest, kEast), "negative cycle");
  EXPECT_THAT(Order().value().cycle().node_names(), ElementsAre(kWest, kMiddle, kEast));
  EXPECT_EQ(NegativeCycle().value().cycle().total(), -0.5);

  // A road that waits closes no cycle.
  ASSERT_THAT(Edit({RemoveChunk(-1, -1)}), HasVersion(3));
  EXPECT_FALSE(NegativeCycle().value().has_cycle());
  EXPECT_THAT(Order().value().node_names(), ElementsAre(kEast, kWest));
}

TEST_F(ChunkTest, AnEndInAMissingChunkNamesIt) {
  for (const auto& [from, to, x, y] :
       {std::tuple(kWest, "7,-9:0,0", 7, -9), std::tuple("-5,6:1,1", kEast, -5, 6),
        std::tuple("-5,6:1,1", "7,-9:0,0", -5, 6)}) {
    const std::string place = MakeChunkPlace(x, y).DebugString();
    const v1::PathResult path = client_.FindPath(kGraph, Query(from, to)).value();
    EXPECT_EQ(path.outcome(), v1::OUTCOME_CHUNK_NOT_LOADED);
    EXPECT_EQ(path.missing_chunk().DebugString(), place);
    const v1::Reachability reach = Reach({{from, to}}).value().results(0);
    EXPECT_FALSE(reach.reachable());
    EXPECT_EQ(reach.missing_chunk().DebugString(), place);
  }
  EXPECT_EQ(
      client_.FindPath(kGraph, MakeQuery(ByName(kWest), ByPlace({7, -9, 0, 0}))).value().outcome(),
      v1::OUTCOME_CHUNK_NOT_LOADED);
  EXPECT_THAT(client_.FindPath(kGraph, Query(kWest, "0,-1:2,2")), FailsWith(kNotFound, "0,-1:2,2"));
}

TEST_F(ChunkTest, RoadsWaitForAChunkThatIsMissingOrEmpty) {
  ASSERT_THAT(Edit({RemoveChunk(-1, -1)}), HasVersion(2));
  EXPECT_THAT(Census(), FieldsAre(2, 2, 0, 1));
  EXPECT_EQ(Route(kWest, kEast), "unreachable");
  ASSERT_THAT(Edit({PutChunk(MakeChunk(-1, -1))}), HasVersion(3));
  EXPECT_THAT(Census(), FieldsAre(3, 2, 0, 1));
  EXPECT_EQ(Route(kWest, kEast), "unreachable");
  EXPECT_THAT(client_.FindPath(kGraph, Query(kWest, kMiddle)), FailsWith(kNotFound, kMiddle));
  ASSERT_THAT(Edit({PutChunk(Hub(-1, -1))}), HasVersion(4));
  EXPECT_THAT(Census(), FieldsAre(3, 3, 1, 0));
  EXPECT_EQ(Route(kWest, kEast), "unreachable");
  ASSERT_THAT(Edit({PutChunk(Middle())}), HasVersion(5));
  EXPECT_EQ(Route(kWest, kEast), kAcross);
}

TEST_F(ChunkTest, SingleEdgesCanBeEditedAndWait) {
  ASSERT_THAT(Edit({SetEdge(ByName(kEast), ByName("9,9:1,1"), 4),
                    SetEdge(ByName(kEast), ByPlace({8, 8, 1, 1}), 4),
                    SetEdge(ByName(kMiddle), ByName(kEast), 1)}),
              IsOk());
  EXPECT_THAT(Census(), FieldsAre(3, 3, 2, 2));
  ASSERT_THAT(Edit({RemoveEdge(ByName(kEast), ByName("8,8:1,1")), PutChunk(Hub(9, 9))}), IsOk());
  EXPECT_THAT(Census(), FieldsAre(4, 4, 3, 0));
  EXPECT_EQ(Route(kMiddle, "9,9:1,1"), "5 via -1,-1:1,1 0,-1:1,1 9,9:1,1");
}

TEST_F(ChunkTest, TheFarthestCornersAndDisplayNamesWork) {
  v1::Chunk low = MakeChunk(-8'388'608, -8'388'608);
  AddCell(low, 0, 0);
  AddRoad(low, 0, 0, {8'388'607, 8'388'607, 255, 255}, 1);
  v1::Chunk high = MakeChunk(8'388'607, 8'388'607);
  AddCell(high, 255, 255, "End");
  ASSERT_THAT(Upload(kGraph, {low, high}, {.replace = true, .chunk_size = 256}), IsOk());
  EXPECT_EQ(Route("-8388608,-8388608:0,0", "End"), "1 via -8388608,-8388608:0,0 End");
  const v1::ExportGraphResponse world = Export(kGraph).value();
  ASSERT_EQ(world.nodes_size(), 2);
  EXPECT_EQ(world.nodes(0).id(), 0);
  EXPECT_EQ(world.nodes(0).position().x(), -2147483648.0);
  EXPECT_EQ(world.nodes(1).id(), UINT64_MAX);
  EXPECT_EQ(world.nodes(1).position().y(), 2147483647.0);
}

TEST_F(ChunkTest, ABadChunkIsRefusedInAnEditAndInAnUpload) {
  std::vector<v1::Chunk> bad = {Hub(8'388'608, 0), Hub(0, -8'388'609),
                                Hub(5, 5, {{8'388'608, 0, 1}}), Hub(5, 5, {{6, 6, NAN}}),
                                Hub(5, 5, {{6, 6, 1}, {6, 6, 2}})};
  AddCell(bad.emplace_back(Hub(5, 5)), 4, 0);                   // Outside the chunk.
  AddCell(bad.emplace_back(Hub(5, 5)), 1, 1);                   // Taken.
  AddRoad(bad.emplace_back(Hub(5, 5)), 2, 2, {5, 5, 1, 1}, 1);  // From no node.
  AddRoad(bad.emplace_back(Hub(5, 5)), 1, 1, {5, 5, 2, 2}, 1);  // To no node of its own chunk.
  AddRoad(bad.emplace_back(Hub(5, 5)), 1, 1, {6, 6, 0, 4}, 1);  // To outside the other chunk.
  for (const v1::Chunk& chunk : bad) {
    SCOPED_TRACE(chunk.ShortDebugString());
    EXPECT_THAT(Edit({RemoveChunk(0, -1), PutChunk(chunk)}),
                FailsWith(kInvalidArgument, R"(changes\[1\])"));
    EXPECT_THAT(Upload("bad", {chunk}, {.replace = true, .chunk_size = 4}),
                FailsWith(kInvalidArgument, "."));
  }
  EXPECT_THAT(client_.DescribeGraph(kGraph), HasVersion(1));
  EXPECT_THAT(GraphNames(), ElementsAre(kGraph));
}

TEST_F(ChunkTest, RefusesWhatAChunkWorldCannotMean) {
  EXPECT_THAT(Upload("bad", {}, {.chunk_size = 0}), FailsWith(kInvalidArgument, "chunk_size"));
  EXPECT_THAT(Upload("bad", {}, {.chunk_size = 257}), FailsWith(kInvalidArgument, "257.*256"));
  EXPECT_THAT(Edit({RemoveChunk(5, -5)}), FailsWith(kNotFound, "5,.?-5"));
  for (const v1::Change& change :
       {AddNode(MakeNode(NodePlace{5, 5, 1, 1}.id())),
        AddNode(MakeNode(NodePlace{0, -1, 4, 0}.id())), MoveNode(ByName(kWest), MakePosition(0, 0)),
        SetEdge(ByName("5,5:1,1"), ByName(kWest), 1)}) {
    EXPECT_THAT(Edit({change}).status().ToString(), testing::HasSubstr("changes[0]"))
        << change.ShortDebugString();
  }
  EXPECT_THAT(client_.DescribeGraph(kGraph), HasVersion(1));
}

TEST_F(ChunkTest, AGeneralGraphRefusesChunksAndCorridors) {
  EXPECT_THAT(Upload("bad", {Hub(0, 0)}, {}).status().ToString(), testing::HasSubstr("chunk"));
  Draw("A>B");
  EXPECT_THAT(Edit({PutChunk(Hub(0, 0))}).status().ToString(), testing::HasSubstr("chunk world"));
  EXPECT_THAT(Edit({RemoveChunk(0, 0)}).status().ToString(), testing::HasSubstr("chunk world"));
  EXPECT_THAT(client_.FindPath(kGraph, Query("A", "B", v1::ALGORITHM_CORRIDOR)),
              FailsWith(kFailedPrecondition, "chunk world"));
}

TEST_F(ChunkTest, VersionsAndForksKeepTheirChunksAcrossARestart) {
  ASSERT_THAT(Edit({RemoveChunk(-1, -1), PutChunk(MakeChunk(-7, 7))}), HasVersion(2));
  ASSERT_THAT(client_.ForkGraph(kGraph, "fork"), IsOk());
  ASSERT_THAT(client_.EditGraph("fork", {PutChunk(Middle(10))}), IsOk());
  for (int run = 0; run < 2; ++run) {
    if (run > 0) Restart();
    EXPECT_THAT(Census(), FieldsAre(3, 2, 0, 1));
    EXPECT_THAT(Census("fork"), FieldsAre(4, 3, 2, 0));
    EXPECT_EQ(client_.FindPath(kGraph, Query(kWest, kEast), AtVersion(1)).value().cost(), 5);
    EXPECT_EQ(client_.FindPath("fork", Query(kWest, kEast)).value().cost(), 12);
    EXPECT_EQ(Route(kWest, kEast), "unreachable");
  }
  ASSERT_THAT(Edit({PutChunk(Middle())}), HasVersion(3));
  EXPECT_EQ(Route(kWest, kEast), kAcross);
}

TEST_F(ChunkTest, AWatchJoinsAnEditOfManyChunks) {
  const auto watch = client_.WatchGraph(kGraph, 1);
  std::vector<v1::Change> changes = {RemoveChunk(0, -1)};
  for (int x = 0; x < 2000; ++x) {
    v1::Chunk chunk = MakeChunk(x, 5);
    AddCell(chunk, 0, 0, std::string(1000, 'n'));
    changes.push_back(PutChunk(chunk));
  }
  ASSERT_THAT(Edit(changes), HasVersion(2));
  ASSERT_THAT(watch->Next(), HasVersion(1));
  const v1::Event event = watch->Next().value();
  EXPECT_EQ(event.loaded_chunks_size(), 2000);
  EXPECT_EQ(event.set_nodes_size(), 2000);
  ASSERT_EQ(event.removed_chunks_size(), 1);
  EXPECT_EQ(event.removed_chunks(0).y(), -1);
}

TEST_F(ChunkTest, TheCorridorNeverClaimsTheCheapestPathOrThatThereIsNone) {
  ASSERT_THAT(
      Edit({PutChunk(Hub(-2, -1, {{-1, -1, 2}, {-2, 0, 1}})), PutChunk(Hub(-2, 0, {{-1, 0, 1}})),
            PutChunk(Hub(-1, 0, {{0, 0, 1}})), PutChunk(Hub(0, 0, {{0, -1, 1}}))}),
      IsOk());
  const std::string detour = "4 via -2,-1:1,1 -2,0:1,1 -1,0:1,1 0,0:1,1 0,-1:1,1";
  EXPECT_EQ(Route(kWest, kEast), detour);
  const v1::PathResult path = Corridor(kWest, kEast);
  EXPECT_EQ(path.outcome(), v1::OUTCOME_FOUND);
  EXPECT_EQ(path.algorithm(), v1::ALGORITHM_CORRIDOR);
  EXPECT_EQ(path.cost(), 5);
  EXPECT_THAT(path.node_names(), ElementsAre(kWest, kMiddle, kEast));
  EXPECT_FALSE(path.optimal());
  EXPECT_EQ(path.cost_bound(), 0);
  EXPECT_EQ(Corridor(kEast, kWest).outcome(), v1::OUTCOME_CORRIDOR_BROKEN);
  EXPECT_EQ(Corridor(kEast, "9,9:0,0").outcome(), v1::OUTCOME_CHUNK_NOT_LOADED);

  // The middle chunk has a way in and a way out, but nothing between them.
  v1::Chunk split = Hub(-1, -1);
  AddCell(split, 2, 2);
  AddRoad(split, 2, 2, {0, -1, 1, 1}, 3);
  ASSERT_THAT(Edit({PutChunk(split)}), IsOk());
  EXPECT_EQ(Corridor(kWest, kEast).outcome(), v1::OUTCOME_CORRIDOR_BROKEN);
  EXPECT_EQ(Route(kWest, kEast), detour);
}

TEST_F(ChunkTest, AChunkUnloadsUnderRunningQueries) {
  // An even version lacks the middle chunk. In an odd one, its road costs the version plus 2.
  constexpr int kLast = 201;
  const std::jthread editor([this] {
    for (int version = 2; version <= kLast; ++version) {
      EXPECT_THAT(Edit({version % 2 == 0 ? RemoveChunk(-1, -1) : PutChunk(Middle(version + 2))}),
                  HasVersion(version));
    }
  });
  const v1::FindPathsRequest batch = Batch(
      {Query(kWest, kEast), Query(kWest, kEast, v1::ALGORITHM_DIJKSTRA), Query(kWest, kMiddle)});
  std::uint64_t version = 0;
  for (int round = 0; round < 20'000 && version < kLast; ++round) {
    const std::vector<v1::PathResult> results = client_.FindPaths(batch).value();
    version = results[0].version();
    const bool loaded = version % 2 == 1;
    for (const v1::PathResult& across : {results[0], results[1]}) {
      ASSERT_EQ(across.outcome(), loaded ? v1::OUTCOME_FOUND : v1::OUTCOME_UNREACHABLE) << version;
      ASSERT_EQ(across.cost(), loaded ? version + 4 : 0);
    }
    ASSERT_EQ(results[2].outcome(), loaded ? v1::OUTCOME_FOUND : v1::OUTCOME_CHUNK_NOT_LOADED);
  }
}

}  // namespace
}  // namespace waypost::test
