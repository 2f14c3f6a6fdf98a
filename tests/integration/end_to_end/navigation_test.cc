// Agents, goals, crowds and held paths, through the client library.

#include <cmath>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "tests/integration/end_to_end/durable_fixture.h"

namespace waypost::test {
namespace {

using enum absl::StatusCode;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::StartsWith;

template <typename Request>
Request RequestFor() {
  Request request;
  request.set_graph(kGraph);
  return request;
}

class NavigationTest : public DurableTest {
 protected:
  // Makes kGraph from rows such as ".@/.D". `D` is a door and `~` is water, at the floor's cost.
  void Tile(const std::string& drawing, std::uint32_t floors = 1) {
    const std::vector<std::string> rows = absl::StrSplit(drawing, '/');
    v1::Grid grid = MakeGrid(rows[0].size(), rows.size() / floors, floors);
    for (const char symbol : {'.', 'D', '~'}) AddTerrain(grid, symbol, 1);
    AddTerrain(grid, '@', std::nullopt);
    const auto upload = client_.CreateGraph(
        kGraph, {.replace = true,
                 .grid = grid,
                 .profiles = {MakeProfile("walker", {"D", "~"}), MakeProfile("ogre", {}, {}, 2)}});
    for (const std::string& row : rows) upload->AddRow(row).IgnoreError();
    ASSERT_THAT(upload->Finish(), IsOk());
  }

  // A ford from A to C that walkers may not use, and a way round.
  void DrawFord() {
    Draw("A>B 4, B>C 4");
    ASSERT_THAT(Edit({SetEdge(ById('A'), ById('C'), 3, 0, {"ford"}),
                      SetProfile(MakeProfile("walker", {"ford"})),
                      SetProfile(MakeProfile("boat", {}, {{"ford", 0.5}}))}),
                IsOk());
  }

  // The outcome, and for a path its cost and nodes, such as "FOUND 3 A C". Or else the error.
  std::string Ask(v1::PathQuery query, const v1::Agent& agent = {},
                  const std::string& graph = kGraph) {
    query.mutable_agent()->MergeFrom(agent);
    query.set_with_names(true);
    const auto path = client_.FindPath(graph, query);
    if (!path.ok()) return path.status().ToString();
    std::string outcome = v1::Outcome_Name(path->outcome()).substr(sizeof("OUTCOME"));
    if (path->node_ids().empty()) return outcome;
    EXPECT_EQ(path->end_id(), *path->node_ids().rbegin());
    return absl::StrCat(outcome, " ", path->cost(), " ", absl::StrJoin(path->node_names(), " "));
  }

  absl::Status Try(const v1::PathQuery& query) { return client_.FindPath(kGraph, query).status(); }
};

// For every algorithm that takes unequal costs.
class EveryAlgorithmTest : public NavigationTest,
                           public testing::WithParamInterface<v1::Algorithm> {};

INSTANTIATE_TEST_SUITE_P(, EveryAlgorithmTest,
                         testing::Values(v1::ALGORITHM_UNSPECIFIED, v1::ALGORITHM_DIJKSTRA,
                                         v1::ALGORITHM_ASTAR, v1::ALGORITHM_BELLMAN_FORD),
                         [](const auto& test) { return v1::Algorithm_Name(test.param); });

TEST_P(EveryAlgorithmTest, EquallyNearPartialPathsHaveOneEnd) {
  Tile(".../.@./...");
  const auto toward_wall = [&](const std::string& from) {
    v1::PathQuery query = Query(from, "1,1", GetParam());
    query.set_partial(true);
    return Ask(query);
  };
  EXPECT_EQ(toward_wall("0,0"), "PARTIAL 1 0,0 1,0");
  EXPECT_EQ(toward_wall("2,2"), "PARTIAL 1 2,2 2,1");
  EXPECT_EQ(toward_wall("1,2"), "PARTIAL 0 1,2");
  EXPECT_EQ(Ask(Query("0,0", "1,1", GetParam())), "UNREACHABLE");
}

TEST_P(EveryAlgorithmTest, OneAgentsRouteNeverServesAnother) {
  DrawFord();
  const v1::PathQuery query = Query("A", "C", GetParam());
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(Ask(query, MakeAgent("boat")), "FOUND 1.5 A C");
    EXPECT_EQ(Ask(query, MakeAgent("walker")), "FOUND 8 A B C");
    EXPECT_EQ(Ask(query, MakeAgent("walker", {"ford"})), "FOUND 3 A C");
    EXPECT_EQ(Ask(query), "FOUND 3 A C");
  }
}

TEST_P(EveryAlgorithmTest, ABudgetThatRunsOutIsNeverUnreachable) {
  std::vector<v1::Node> nodes;
  std::vector<v1::Edge> edges;
  for (int i = 0; i <= 2000; ++i) {
    nodes.push_back(MakeNodeAt(i, i, 0));
    if (i > 0) edges.push_back(MakeEdge(i - 1, i, 1));
  }
  ASSERT_THAT(Create(kGraph, edges, nodes), IsOk());
  v1::PathQuery query = Query("0", "2000", GetParam());
  query.set_max_cost(2000);
  EXPECT_THAT(Ask(query), StartsWith("FOUND 2000 "));
  query.set_max_cost(1999.5);
  EXPECT_EQ(Ask(query), "BUDGET_EXHAUSTED");
  query.clear_max_cost();
  query.set_max_expanded_nodes(1);
  EXPECT_EQ(Ask(query), "BUDGET_EXHAUSTED");
}

TEST_F(NavigationTest, AGridKnowsDoorsAndSizes) {
  Tile("..@../..D../..@..");
  EXPECT_EQ(Ask(Query("0,1", "3,1"), MakeAgent("walker")), "UNREACHABLE");
  EXPECT_EQ(Ask(Query("2,1", "3,1"), MakeAgent("walker")), "START_BLOCKED");
  EXPECT_EQ(Ask(Query("0,1", "3,1"), MakeAgent("walker", {"D"})), "FOUND 3 0,1 3,1");
  EXPECT_EQ(Ask(Query("0,1", "3,1"), MakeAgent("ogre")), "UNREACHABLE");
  ASSERT_THAT(Edit({FillTiles({2, 2}, '.')}), IsOk());
  EXPECT_EQ(Ask(Query("0,1", "3,1"), MakeAgent("ogre")), "FOUND 3 0,1 3,1");
}

TEST_F(NavigationTest, APositionSnapsToAUsableNodeOnItsFloor) {
  Tile("@~../....", 2);
  const auto from = [](double z, double distance) {
    return MakeQuery(Near(MakePosition(0.2, 0, z), distance), ByTile({3, 0}));
  };
  EXPECT_EQ(Ask(from(0.4, 2)), "FOUND 2 1,0 3,0");
  EXPECT_EQ(Ask(from(0.4, 2), MakeAgent("walker")), "FOUND 1 2,0 3,0");
  EXPECT_THAT(Ask(from(0.4, 0.5)), StartsWith("NOT_FOUND"));
  EXPECT_EQ(Ask(from(0.6, 2)), "UNREACHABLE");
}

TEST_F(NavigationTest, TiedGoalsGoToTheLowestId) {
  Draw("S>C 2, S>B 2, S>A 3");
  v1::PathQuery query = Query("S", "C");
  query.clear_to();
  for (const char goal : {'C', 'A', 'B'}) *query.add_more_goals() = ById(goal);
  EXPECT_EQ(Ask(query), "FOUND 2 S B");
}

TEST_F(NavigationTest, APartialPathLeadsTowardAChunkThatIsNotLoaded) {
  v1::Chunk chunk = MakeChunk(0, 0);
  AddCell(chunk, 0, 0);
  AddCell(chunk, 7, 0);
  AddRoad(chunk, 0, 0, {0, 0, 7, 0}, 7, 0, {"mud"});
  ASSERT_THAT(Create(kGraph, {}, {},
                     {.chunk_size = 8, .profiles = {MakeProfile("cart", {}, {{"mud", 2}})}}),
              IsOk());
  ASSERT_THAT(Edit({PutChunk(chunk)}), IsOk());
  v1::PathQuery query = Query("0,0:0,0", "3,0:0,0");
  EXPECT_EQ(Ask(query), "CHUNK_NOT_LOADED");
  query.set_partial(true);
  EXPECT_EQ(Ask(query, MakeAgent("cart")), "PARTIAL 14 0,0:0,0 0,0:7,0");
}

TEST_F(NavigationTest, ASmoothPathBreaksWhenAWallCrossesItsLine) {
  Tile("....../....../......");
  v1::PathQuery query = Query("0,0", "5,2");
  query.set_smooth(true);
  EXPECT_THAT(Ask(query), EndsWith(" 0,0 5,2"));
  auto request = RequestFor<v1::CheckPathsRequest>();
  *request.add_paths() = MakeHeldPath(client_.FindPath(kGraph, query).value());
  request.add_paths();
  const v1::CheckPathsResponse before = client_.CheckPaths(request).value();
  EXPECT_TRUE(before.results().at(0).intact());
  EXPECT_FALSE(before.results().at(0).has_cost());
  EXPECT_THAT(before.results().at(1).error(), FailsWith(kInvalidArgument, "node_ids"));
  ASSERT_THAT(Edit({FillTiles({2, 1}, '@')}), IsOk());
  EXPECT_EQ(client_.CheckPaths(request).value().results().at(0).broken_at(), 1);
}

TEST_F(NavigationTest, CrowdsFollowTheDirectionOfEdges) {
  Draw("A>B 2, B>C 3, C>D 1, D>E -2, E>D 1");
  auto matrix = RequestFor<v1::FindMatrixRequest>();
  *matrix.add_sources() = ById('B');
  for (const char target : {'A', 'C', 'D'}) *matrix.add_targets() = ById(target);
  EXPECT_THAT(client_.FindMatrix(matrix).value().costs(), ElementsAre(HUGE_VAL, 3, -HUGE_VAL));
  auto field = RequestFor<v1::FindFieldRequest>();
  *field.add_origins() = ById('C');
  field.set_toward(true);
  const v1::FindFieldResponse flow = client_.FindField(field).value();
  EXPECT_THAT(flow.costs(), ElementsAre(5, 3, 0));
  EXPECT_THAT(flow.next_ids(), ElementsAre('B', 'C', 'C'));
}

TEST_F(NavigationTest, TagsProfilesAndPicksSurviveAForkAndARestart) {
  DrawFord();
  ASSERT_THAT(client_.ForkGraph(kGraph, "fork"), IsOk());
  ASSERT_THAT(Edit({RemoveProfile("boat"), SetProfile(MakeProfile("walker"))}), IsOk());
  auto pick = RequestFor<v1::PickNodesRequest>();
  *pick.mutable_from() = ById('B');
  pick.set_count(50);
  const v1::PickNodesResponse picks = client_.PickNodes(pick).value();
  EXPECT_THAT(picks.node_ids(),
              testing::AllOf(Contains('B'), Contains('C'), testing::Not(Contains('A'))));
  for (int round = 0; round < 2; ++round) {
    if (round > 0) Restart();
    EXPECT_EQ(Ask(Query("A", "C"), MakeAgent("walker"), "fork"), "FOUND 8 A B C");
    EXPECT_EQ(Ask(Query("A", "C"), MakeAgent("boat"), "fork"), "FOUND 1.5 A C");
    EXPECT_EQ(Ask(Query("A", "C"), MakeAgent("walker")), "FOUND 3 A C");
    EXPECT_THAT(Ask(Query("A", "C"), MakeAgent("boat")), StartsWith("NOT_FOUND"));
    EXPECT_THAT(Export("fork").value().edges().at(1).tags(), ElementsAre("ford"));
    EXPECT_EQ(client_.PickNodes(pick).value().DebugString(), picks.DebugString());
  }
}

TEST_F(NavigationTest, RefusesWhatMakesNoSense) {
  Tile("../..");
  const v1::NodeRef near = Near(MakePosition(0, 0), 1);
  const std::map<std::string, std::function<void(v1::PathQuery&)>> faults = {
      {"max_distance", [](auto& q) { q.mutable_to()->mutable_near()->mutable_position(); }},
      {"position", [](auto& q) { *q.mutable_to() = Near(MakePosition(NAN, 0), 1); }},
      {"goal_radius", [](auto& q) { q.set_goal_radius(-1); }},
      {"max_cost", [](auto& q) { q.set_max_cost(NAN); }},
      {"avoid_nodes", [&](auto& q) { *q.mutable_agent()->add_avoid_nodes() = near; }},
      {"avoid_balls", [](auto& q) { q.mutable_agent()->add_avoid_balls()->set_radius(-1); }},
      {"smooth", [](auto& q) {
         q.set_smooth(true);
         q.set_every_tile(true);
       }}};
  for (const auto& [field, spoil] : faults) {
    v1::PathQuery query = Query("0,0", "1,1");
    spoil(query);
    EXPECT_THAT(Try(query), FailsWith(kInvalidArgument, field));
  }
  EXPECT_THAT(Edit({SetEdge(near, ByTile({1, 1}), 1)}), FailsWith(kInvalidArgument, "from"));
  for (const char* tag : {"", "a b", "a,b", "a\n"}) {
    EXPECT_THAT(Edit({SetEdge(ById(0), ById(1), 1, 0, {tag})}), FailsWith(kInvalidArgument, "tag"));
  }
  for (const double factor : {0.0000009, -1.0, std::nan("")}) {
    EXPECT_THAT(Edit({SetProfile(MakeProfile("p", {}, {{"D", factor}}))}),
                FailsWith(kInvalidArgument, "factor"));
  }
  EXPECT_THAT(Create("twice", {}, {}, {.profiles = {MakeProfile("p"), MakeProfile("p")}}),
              FailsWith(kInvalidArgument, "profile"));
}

TEST_F(NavigationTest, AFieldMayOutgrowAMessage) {
  ASSERT_THAT(Create(kGraph, {}, {}, {.grid = MakeGrid(600, 600)}), IsOk());
  auto field = RequestFor<v1::FindFieldRequest>();
  *field.add_origins() = ByTile({0, 0});
  EXPECT_EQ(client_.FindField(field).value().next_ids_size(), 600 * 600);
}

}  // namespace
}  // namespace waypost::test
