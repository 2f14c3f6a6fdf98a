#include <cmath>
#include <functional>

#include "gtest/gtest.h"
#include "server/search/astar.h"
#include "server/search/bellman_ford.h"
#include "server/search/bfs.h"
#include "server/search/cost_survey.h"
#include "server/search/potential.h"
#include "server/search/two_way_dijkstra.h"
#include "tests/unit/server/model.h"

namespace waypost {
namespace {

using test::Costs;
using test::Model;

class SearchTest : public testing::Test {
 protected:
  using Search = std::function<absl::StatusOr<Path>(const Graph&, NodeIndex, NodeIndex)>;

  static void ExpectAgreesWithModel(std::initializer_list<Costs> kinds, const Search& search) {
    for (const Costs costs : kinds) {
      for (int seed = 0; seed < 30; ++seed) {
        SCOPED_TRACE(testing::Message()
                     << "seed " << seed << ", costs " << static_cast<int>(costs));
        const Model model = test::RandomModel(seed, costs, 100, /*positioned=*/true);
        const Graph graph = model.Build();
        const NodeId from = test::Random(seed).Pick(model.nodes).first;
        for (const auto& [to, cost] : model.CostsFrom(from)) {
          const Path path = search(graph, *graph.Find(from), *graph.Find(to)).value();
          ASSERT_TRUE(IsPath(model, graph, path, from, to, cost));
        }
      }
    }
  }

  absl::StatusOr<Path> RunAStar(const Graph& graph, NodeIndex from, NodeIndex to, double weight) {
    const DistanceEstimate estimate(graph, CostSurvey::Of(graph), to);
    return AStar(graph, from, to, estimate, weight, never_, tree_);
  }

  const Deadline never_;
  SearchTree tree_;
  SearchTree other_tree_;
};

TEST_F(SearchTest, BfsAgreesWithTheModel) {
  ExpectAgreesWithModel({Costs::kEqual}, [&](const Graph& graph, NodeIndex from, NodeIndex to) {
    return Bfs(graph, from, to, 7, never_, tree_);
  });
}

TEST_F(SearchTest, DijkstraAgreesWithTheModel) {
  ExpectAgreesWithModel({Costs::kPositive, Costs::kMostlyZero, Costs::kLarge},
                        [&](const Graph& graph, NodeIndex from, NodeIndex to) {
                          return Dijkstra(graph, from, to, never_, tree_);
                        });
}

TEST_F(SearchTest, TwoWayDijkstraAgreesWithTheModel) {
  ExpectAgreesWithModel({Costs::kPositive, Costs::kMostlyZero, Costs::kLarge},
                        [&](const Graph& graph, NodeIndex from, NodeIndex to) {
                          return TwoWayDijkstra(graph, from, to, never_, tree_, other_tree_);
                        });
}

TEST_F(SearchTest, JohnsonAgreesWithTheModel) {
  ExpectAgreesWithModel({Costs::kMostlyZero, Costs::kShifted}, [&](const Graph& graph,
                                                                   NodeIndex from, NodeIndex to) {
    const Potential potential = FindPotential(graph, never_).value();
    return TwoWayJohnson(graph, potential.by_node.value(), from, to, never_, tree_, other_tree_);
  });
}

TEST_F(SearchTest, AStarAgreesWithTheModel) {
  ExpectAgreesWithModel({Costs::kPositive, Costs::kEqual, Costs::kMostlyZero, Costs::kLarge},
                        [&](const Graph& graph, NodeIndex from, NodeIndex to) {
                          return RunAStar(graph, from, to, 1);
                        });
}

TEST_F(SearchTest, BellmanFordAgreesWithTheModel) {
  ExpectAgreesWithModel({Costs::kMostlyZero, Costs::kShifted, Costs::kSomeNegativeCycles},
                        [&](const Graph& graph, NodeIndex from, NodeIndex to) {
                          BellmanFord search(graph);
                          search.AddSource(from);
                          return search.PathTo(to, never_);
                        });
}

TEST_F(SearchTest, WeightedAStarKeepsItsBound) {
  for (int seed = 0; seed < 30; ++seed) {
    const Model model = test::RandomModel(seed, Costs::kEqual, 200, /*positioned=*/true);
    const Graph graph = model.Build();
    const NodeId from = model.nodes.begin()->first;
    for (const auto& [to, cost] : model.CostsFrom(from)) {
      const Path path = *RunAStar(graph, *graph.Find(from), *graph.Find(to), 3);
      ASSERT_TRUE(IsPath(model, graph, path, from, to, path.cost)) << "seed " << seed;
      ASSERT_LE(path.cost, IsFinite(cost) ? 3 * cost : cost) << "seed " << seed;
    }
  }
}

TEST_F(SearchTest, WeightedAStarReopensSparingly) {
  constexpr std::uint64_t kSide = 100;
  constexpr NodeId kIsland{kSide * kSide};
  test::Random random(1);
  Model model;
  for (std::uint64_t i = 0; i <= Number(kIsland); ++i) {
    const std::uint64_t row = i / kSide;
    model.nodes[NodeId{i}] = {.id = NodeId{i},
                              .position = Position{1.0 * (i % kSide), 1.0 * row, 0}};
    for (const std::uint64_t j : {i % kSide == 0 ? i : i - 1, row == 0 ? i : i - kSide}) {
      if (NodeId{i} == kIsland) continue;
      model.edges[{NodeId{i}, NodeId{j}, 0}] = model.edges[{NodeId{j}, NodeId{i}, 0}] =
          random.Between(100, 900);
    }
  }
  const Graph graph = model.Build();
  EXPECT_LT(RunAStar(graph, *graph.Find(NodeId{0}), *graph.Find(kIsland), 10)->expanded,
            3 * kSide * kSide);
}

TEST_F(SearchTest, AStarReopensANode) {
  const Graph graph = Model::Parse("S>P 2, S>Q 7, P>Q 2, Q>T 6").Build();
  const auto estimate = [&](NodeIndex node) { return graph.id(node) == NodeId('P') ? 7 : 0; };
  const auto path =
      AStar(graph, *graph.Find(NodeId('S')), *graph.Find(NodeId('T')), estimate, 1, never_, tree_);
  EXPECT_EQ(path->cost, 10);
}

TEST_F(SearchTest, DijkstraSkipsAStaleEntry) {
  const Graph graph = Model::Parse("A>B 10, A>C 1, C>B 1, B>D 20").Build();
  const auto path =
      Dijkstra(graph, *graph.Find(NodeId('A')), *graph.Find(NodeId('D')), never_, tree_);
  EXPECT_EQ(path->cost, 22);
  EXPECT_EQ(path->expanded, 3U);  // A, C and B, once each.
}

TEST_F(SearchTest, TwoWayDijkstraGoesPastTheFirstMeeting) {
  const Graph graph = Model::Parse("S>M 5, M>T 5, S>A 3, A>B 3, B>T 3").Build();
  const NodeIndex from = *graph.Find(NodeId('S'));
  EXPECT_EQ(TwoWayDijkstra(graph, from, *graph.Find(NodeId('T')), never_, tree_, other_tree_)->cost,
            9);
}

Model Line(std::uint64_t length, Ticks cost) {
  Model model;
  for (std::uint64_t i = 0; i <= length; ++i) {
    model.nodes[NodeId{i}] = {.id = NodeId{i}, .position = Position{1.0 * i, 0, 0}};
    if (i == 0) continue;
    model.edges[{NodeId{i - 1}, NodeId{i}, 0}] = model.edges[{NodeId{i}, NodeId{i - 1}, 0}] = cost;
  }
  return model;
}

TEST_F(SearchTest, OneTeleporterDoesNotBlindAStar) {
  Model model = Line(1000, 10);
  model.edges[{NodeId{0}, NodeId{1000}, 0}] = 1;
  const Graph graph = model.Build();
  const NodeIndex from = *graph.Find(NodeId{400});
  EXPECT_EQ(RunAStar(graph, from, *graph.Find(NodeId{500}), 1)->expanded, 100U);
  EXPECT_EQ(RunAStar(graph, from, *graph.Find(NodeId{990}), 1)->cost, 4101);
}

TEST_F(SearchTest, SumsNeverWrap) {
  const Graph graph = Line(3000, kMaxTicks).Build();
  const NodeIndex from = *graph.Find(NodeId{0});
  const NodeIndex to = *graph.Find(NodeId{3000});
  for (const auto& path :
       {Dijkstra(graph, from, to, never_, tree_), RunAStar(graph, from, to, 1000),
        Bfs(graph, from, to, kMaxTicks, never_, tree_),
        TwoWayDijkstra(graph, from, to, never_, tree_, other_tree_)}) {
    EXPECT_TRUE(IsFinite(path->cost));
    EXPECT_GT(path->cost, kMaxTicks);
  }
}

TEST_F(SearchTest, BellmanFordComesBackFromFarPastTheExactRange) {
  Model model = Line(6001, kMaxTicks);
  for (std::uint64_t i = 3001; i < 6001; ++i)
    model.edges[{NodeId{i}, NodeId{i + 1}, 0}] = -kMaxTicks;
  const Graph graph = model.Build();
  BellmanFord search(graph);
  search.AddSource(*graph.Find(NodeId{0}));
  EXPECT_GT(search.PathTo(*graph.Find(NodeId{3000}), never_)->cost, kMaxTicks);
  EXPECT_EQ(search.PathTo(*graph.Find(NodeId{6001}), never_)->cost, kMaxTicks);
}

TEST_F(SearchTest, ADeadlineOrCancellationStopsEverySearch) {
  const Graph graph = Line(3000, 1).Build();
  const NodeIndex from = *graph.Find(NodeId{0});
  const NodeIndex to = *graph.Find(NodeId{3000});
  for (const Deadline& stop : {Deadline(Deadline::Clock::now()),
                               Deadline(Deadline::Clock::time_point::max(), [] { return true; })}) {
    BellmanFord search(graph);
    search.AddSource(from);
    for (const auto& path :
         {Dijkstra(graph, from, to, stop, tree_), Bfs(graph, from, to, 1, stop, tree_),
          TwoWayDijkstra(graph, from, to, stop, tree_, other_tree_), search.PathTo(to, stop)}) {
      EXPECT_FALSE(path.ok());
      EXPECT_EQ(path.status(), stop.Check());
    }
  }
}

}  // namespace
}  // namespace waypost
