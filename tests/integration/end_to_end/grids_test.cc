// Grids through the client library: their moves, their edits and their refusals.

#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "tests/integration/end_to_end/durable_fixture.h"

namespace waypost::test {
namespace {

using enum absl::StatusCode;
using ::testing::ElementsAre;
using ::testing::ElementsAreArray;

class GridTest : public DurableTest {
 protected:
  absl::StatusOr<v1::GraphInfo> Upload(const v1::Grid& grid, const std::vector<std::string>& rows,
                                       const std::vector<v1::Edge>& links = {}) {
    const auto upload = client_.CreateGraph(kGraph, {.replace = true, .grid = grid});
    for (const std::string& row : rows) upload->AddRow(row).IgnoreError();
    for (const v1::Edge& link : links) upload->AddEdge(link).IgnoreError();
    return upload->Finish();
  }

  // Creates or replaces kGraph from rows such as ".@/..", under the `rules` given.
  void Tile(const std::string& drawing, v1::Grid rules = MakeGrid(0, 0),
            const std::vector<v1::Edge>& links = {}) {
    const std::vector<std::string> rows = absl::StrSplit(drawing, '/');
    rules.set_width(rows[0].size());
    rules.set_height(rows.size() / rules.floors());
    ASSERT_THAT(Upload(rules, rows, links), IsOk());
  }

  static v1::Grid FourWays(std::uint32_t floors = 1) {
    v1::Grid grid = MakeGrid(0, 0, floors);
    grid.set_neighbours(4);
    return grid;
  }

  // The cost, "unreachable" or "blocked", on which every algorithm must agree.
  std::string Walk(const std::string& from, const std::string& to,
                   const std::string& graph = kGraph, const v1::ReadAt& at = {}) {
    std::vector<std::string> answers;
    for (const v1::Algorithm algorithm : {v1::ALGORITHM_UNSPECIFIED, v1::ALGORITHM_DIJKSTRA,
                                          v1::ALGORITHM_ASTAR, v1::ALGORITHM_BELLMAN_FORD}) {
      answers.push_back(Words(client_.FindPath(graph, Query(from, to, algorithm), at)));
      EXPECT_EQ(answers.back(), answers.front()) << v1::Algorithm_Name(algorithm);
    }
    return answers.front();
  }

  std::string WalkByBfs(const std::string& from, const std::string& to) {
    return Words(client_.FindPath(kGraph, Query(from, to, v1::ALGORITHM_BFS)));
  }

  static std::string Words(const absl::StatusOr<v1::PathResult>& path) {
    if (!path.ok()) return path.status().ToString();
    if (path->outcome() == v1::OUTCOME_UNREACHABLE) return "unreachable";
    if (path->outcome() == v1::OUTCOME_START_BLOCKED) return "blocked";
    EXPECT_EQ(path->outcome(), v1::OUTCOME_FOUND);
    return absl::StrFormat("%.10g", path->cost());
  }

  std::string Rows(const std::string& graph, const v1::ReadAt& at = {}) {
    return absl::StrJoin(Export(graph, at).value().rows(), "/");
  }
};

TEST_F(GridTest, NoPathSqueezesBetweenTwoWalls) {
  v1::Grid rules = MakeGrid(0, 0);
  for (const v1::CornerRule rule : {v1::CORNER_RULE_UNSPECIFIED, v1::CORNER_RULE_CUT}) {
    rules.set_corner_rule(rule);
    Tile(".@/@.", rules);
    EXPECT_EQ(Walk("0,0", "1,1"), "unreachable");
    EXPECT_FALSE(Reach({{"0,0", "1,1"}}).value().results(0).reachable());
    Tile(".@/..", rules);
    EXPECT_EQ(Walk("0,0", "1,1"), rule == v1::CORNER_RULE_CUT ? "1.414214" : "2");
  }
}

TEST_F(GridTest, NoDiagonalLeaksIntoFourNeighbours) {
  Tile(".../.../...", FourWays());
  EXPECT_EQ(Walk("0,0", "2,2"), "4");
  EXPECT_EQ(WalkByBfs("0,0", "2,2"), "4");
  Tile(".../.../...");
  EXPECT_EQ(Walk("0,0", "2,2"), "2.828428");
  EXPECT_THAT(client_.FindPath(kGraph, Query("0,0", "2,2", v1::ALGORITHM_BFS)),
              FailsWith(kFailedPrecondition, "equal"));
}

TEST_F(GridTest, AStartInAWallIsBlockedAtOnce) {
  for (const v1::Grid& rules : {MakeGrid(0, 0), FourWays()}) {
    Tile("@../...", rules);
    EXPECT_EQ(Walk("0,0", "2,1"), "blocked");
    EXPECT_EQ(Walk("0,0", "0,0"), "blocked");
    EXPECT_EQ(Walk("2,1", "0,0"), "unreachable");
    EXPECT_EQ(Walk("2,1", "2,1"), "0");
    const auto path = client_.FindPath(kGraph, Query("0,0", "2,1", v1::ALGORITHM_DIJKSTRA));
    EXPECT_EQ(path.value().expanded_nodes(), 0);
    const auto reach = Reach({{"0,0", "2,1"}, {"2,1", "0,0"}, {"2,1", "1,0"}}).value();
    EXPECT_TRUE(reach.results(0).start_blocked() && !reach.results(0).reachable());
    EXPECT_FALSE(reach.results(1).start_blocked() || reach.results(1).reachable());
    EXPECT_TRUE(reach.results(2).reachable());
  }
  EXPECT_EQ(WalkByBfs("0,0", "2,1"), "blocked");
}

TEST_F(GridTest, TurningPointsSpellOutEveryTile) {
  Tile("..../@@@./..../..@@/@..@/@@..", [] {
    v1::Grid rules = MakeGrid(0, 0);
    rules.set_corner_rule(v1::CORNER_RULE_CUT);
    return rules;
  }());
  for (const v1::Algorithm algorithm : {v1::ALGORITHM_UNSPECIFIED, v1::ALGORITHM_DIJKSTRA,
                                        v1::ALGORITHM_ASTAR, v1::ALGORITHM_BELLMAN_FORD}) {
    v1::PathQuery query = Query("0,0", "3,5", algorithm);
    const v1::PathResult turns = client_.FindPath(kGraph, query).value();
    EXPECT_THAT(turns.node_names(), ElementsAre("0,0", "2,0", "3,1", "1,3", "3,5"));
    EXPECT_THAT(turns.edge_keys(), ElementsAre(0, 0, 0, 0));
    query.set_every_tile(true);
    const v1::PathResult tiles = client_.FindPath(kGraph, query).value();
    EXPECT_THAT(tiles.node_names(),
                ElementsAre("0,0", "1,0", "2,0", "3,1", "2,2", "1,3", "2,4", "3,5"));
    EXPECT_EQ(TilePlace::FromId(tiles.node_ids(3)), (TilePlace{3, 1}));
    EXPECT_DOUBLE_EQ(tiles.cost(), 9.07107);
    EXPECT_EQ(turns.cost(), tiles.cost());
  }
}

TEST_F(GridTest, LinksJoinFloorsOneWayWhileTheirEndsAreOpen) {
  const TilePlace foot = {2, 0, 0};
  const TilePlace head = {0, 0, 1};
  Tile(".../...", FourWays(2), {MakeEdge(foot.id(), head.id(), 5)});
  EXPECT_EQ(Walk("0,0", "2,0,1"), "9");
  EXPECT_EQ(Walk("2,0,1", "0,0,0"), "unreachable");
  const auto path = client_.FindPath(kGraph, MakeQuery(ByTile({0, 0}), ByTile({2, 0, 1}))).value();
  EXPECT_THAT(path.node_ids(), ElementsAre(0, foot.id(), head.id(), TilePlace{2, 0, 1}.id()));
  EXPECT_THAT(path.edge_keys(), ElementsAre(0, 1, 0));

  ASSERT_THAT(Edit({FillTiles(head, '@')}), IsOk());
  EXPECT_EQ(Walk("0,0", "2,0,1"), "unreachable");
  ASSERT_THAT(Edit({FillTiles(head, '.'), SetEdge(ByName("2,0,1"), ByName("0,0"), 0.5)}), IsOk());
  EXPECT_EQ(Walk("0,0", "2,0,1"), "9");
  EXPECT_EQ(Walk("0,0,1", "1,0"), "3.5");
  ASSERT_THAT(Edit({RemoveEdge(ByTile(foot), ByTile(head))}), IsOk());
  EXPECT_EQ(Walk("0,0", "2,0,1"), "unreachable");
}

TEST_F(GridTest, ATeleporterBehindTheStartIsFound) {
  Tile(std::string(30, '.'), MakeGrid(0, 0),
       {MakeEdge(TilePlace{0, 0}.id(), TilePlace{29, 0}.id(), 1)});
  EXPECT_EQ(Walk("5,0", "28,0"), "7");
  EXPECT_EQ(Walk("28,0", "5,0"), "23");
}

TEST_F(GridTest, AStepCostsTheTerrainThatItEnters) {
  v1::Grid rules = MakeGrid(0, 0);
  AddTerrain(rules, '.', 1);
  AddTerrain(rules, '~', 5);
  AddTerrain(rules, '=', 0.25);
  AddTerrain(rules, '#', std::nullopt);
  Tile(".~./.#./===", rules);
  EXPECT_EQ(Walk("0,0", "1,0"), "5");
  EXPECT_EQ(Walk("1,0", "0,0"), "1");
  EXPECT_EQ(Walk("0,0", "2,0"), "3.75");
  Tile(".~/~=", rules);
  EXPECT_EQ(Walk("0,0", "1,1"), "0.353554");
}

TEST_F(GridTest, EditsAreVersionedForkedWatchedAndDurable) {
  Tile("...../...../.....", FourWays());
  const auto watch = client_.WatchGraph(kGraph, 1);
  ASSERT_THAT(watch->Next(), IsOk());
  EXPECT_THAT(Edit({FillTiles({2, 0}, '@', 1, 2)}), HasVersion(2));
  ASSERT_THAT(client_.ForkGraph(kGraph, "fork"), IsOk());
  EXPECT_THAT(
      Edit({StampTiles({1, 1}, {".@", "T@"})}, {.expected_version = 2, .request_id = "shut"}),
      HasVersion(3));
  ASSERT_THAT(client_.EditGraph("fork", {SetEdge(ByName("1,0"), ByName("3,0"), 0.5)}), IsOk());

  for (const auto& expected : {std::vector<std::string>{"2,0=@", "2,1=@"}, {"1,2=T", "2,2=@"}}) {
    const v1::Event event = watch->Next().value();
    std::vector<std::string> tiles;
    for (const v1::TilePatch& patch : event.set_tiles()) {
      for (std::uint32_t x = patch.x(); const char symbol : patch.rows(0)) {
        tiles.push_back(TilePlace{x++, patch.y(), patch.floor()}.ToString() + "=" + symbol);
      }
    }
    EXPECT_THAT(tiles, ElementsAreArray(expected));
  }

  for (const bool restarted : {false, true}) {
    SCOPED_TRACE(restarted ? "after a restart" : "before a restart");
    if (restarted) Restart();
    EXPECT_EQ(Walk("0,0", "4,0", kGraph, AtVersion(1)), "4");
    EXPECT_EQ(Walk("0,0", "4,0", kGraph, AtVersion(2)), "8");
    EXPECT_EQ(Walk("0,0", "4,0"), "unreachable");
    EXPECT_EQ(Walk("0,0", "4,0", "fork"), "2.5");
    EXPECT_EQ(Rows(kGraph), "..@../..@../.T@..");
    EXPECT_EQ(Rows("fork"), "..@../..@../.....");
    EXPECT_EQ(client_.DescribeGraph(kGraph).value().node_count(), 11);
    EXPECT_THAT(
        Edit({StampTiles({1, 1}, {".@", "T@"})}, {.expected_version = 2, .request_id = "shut"}),
        HasVersion(3));
  }
}

TEST_F(GridTest, RowsMayOutgrowAPart) {
  std::vector<std::string> rows(40, std::string(16384, '@'));
  rows.back().replace(16380, 4, "....");
  EXPECT_EQ(Upload(MakeGrid(16384, 40), rows).value().node_count(), 4);
  EXPECT_EQ(Walk("16380,39", "16383,39"), "3");
  EXPECT_TRUE(Rows(kGraph) == absl::StrJoin(rows, "/"));
}

TEST_F(GridTest, RefusesABadUpload) {
  const auto with = [&](auto spoil) {
    v1::Grid grid = MakeGrid(2, 2);
    spoil(grid);
    return Upload(grid, {});
  };
  EXPECT_THAT(Upload(MakeGrid(0, 2), {}), FailsWith(kInvalidArgument, "width"));
  EXPECT_THAT(with([](v1::Grid& grid) { grid.set_neighbours(6); }),
              FailsWith(kInvalidArgument, "neighbours"));
  EXPECT_THAT(with([](v1::Grid& grid) { AddTerrain(grid, ' ', 1); }),
              FailsWith(kInvalidArgument, "terrains.*printable"));
  EXPECT_THAT(with([](v1::Grid& grid) { AddTerrain(grid, '.', 0); }),
              FailsWith(kInvalidArgument, "cost"));
  EXPECT_THAT(with([](v1::Grid& grid) {
                AddTerrain(grid, '.', 1);
                AddTerrain(grid, '.', 2);
              }),
              FailsWith(kInvalidArgument, "terrains"));
  EXPECT_THAT(Upload(MakeGrid(2, 2), {"..", "."}), FailsWith(kInvalidArgument, "row"));
  EXPECT_THAT(Upload(MakeGrid(2, 2), {".."}), FailsWith(kInvalidArgument, "row"));
  EXPECT_THAT(Upload(MakeGrid(2, 2), {"..", "..", ".."}), FailsWith(kInvalidArgument, "row"));
  EXPECT_THAT(Upload(MakeGrid(2, 2), {"..", ".x"}), FailsWith(kInvalidArgument, "x"));
  EXPECT_THAT(Upload(MakeGrid(2, 2), {}, {MakeEdge(0, 1, -1)}),
              FailsWith(kInvalidArgument, "cost"));
  EXPECT_FALSE(Upload(MakeGrid(2, 2), {}, {MakeEdge(0, 2, 1)}).ok());
  EXPECT_THAT(client_.CreateGraph(kGraph, {.chunk_size = 8, .grid = MakeGrid(2, 2)})->Finish(),
              FailsWith(kInvalidArgument, "chunk_size"));
  EXPECT_THAT(GraphNames(), ElementsAre());
}

TEST_F(GridTest, ABadChangeRefusesItsWholeBatch) {
  Tile(".../...");
  for (const v1::Change& bad :
       {FillTiles({3, 0}, '@'), FillTiles({0, 0, 1}, '@'), FillTiles({1, 0}, '@', 3, 1),
        FillTiles({1, 0}, '@', UINT32_MAX, 1), FillTiles({0, 0}, '@', 0, 1), FillTiles({0, 0}, 'x'),
        StampTiles({0, 0}, {}), StampTiles({0, 0}, {"..", "."}), StampTiles({0, 1}, {".", "."}),
        StampTiles({0, 0}, {".x"}), SetEdge(ById(0), ById(1), -1), SetEdge(ById(0), ById(1), 1, 1),
        SetEdge(ById(0), ByName("0,2"), 1), RemoveEdge(ById(0), ById(1)), AddNode(MakeNode(9)),
        RemoveNode(ById(0)), RenameNode(ById(0), "gate"), RemoveChunk(0, 0)}) {
    EXPECT_THAT(std::string(Edit({FillTiles({0, 0}, '@'), bad}).status().message()),
                testing::StartsWith("changes[1]"))
        << bad.ShortDebugString();
  }
  EXPECT_THAT(client_.DescribeGraph(kGraph), HasVersion(1));
  EXPECT_EQ(Rows(kGraph), ".../...");
}

TEST_F(GridTest, RefusesWhatHasNoMeaning) {
  Tile(".../...");
  for (const char* off : {"3,0", "0,2", "0,0,1", "-1,0", "65536,0", "gate"}) {
    EXPECT_THAT(client_.FindPath(kGraph, Query("0,0", off)), FailsWith(kNotFound, off));
  }
  EXPECT_TRUE(Order().value().has_cycle());
  EXPECT_FALSE(NegativeCycle().value().has_cycle());
  EXPECT_THAT(client_.FindPath(kGraph, Query("0,0", "1,1", v1::ALGORITHM_CORRIDOR)),
              FailsWith(kFailedPrecondition, "chunk"));
  Draw("A>B");
  EXPECT_THAT(std::string(Edit({FillTiles({0, 0}, '@')}).status().message()),
              testing::HasSubstr("grid"));
}

}  // namespace
}  // namespace waypost::test
