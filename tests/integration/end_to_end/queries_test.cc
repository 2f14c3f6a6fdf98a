// What the navigation and analysis services promise, seen through the client library.

#include <cmath>
#include <cstdint>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "tests/integration/end_to_end/service_fixture.h"

namespace waypost::test {
namespace {

using enum absl::StatusCode;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::SizeIs;

using PathTest = ServiceTest;

TEST_F(PathTest, AResultNamesItsAlgorithmWorkAndVersion) {
  Draw("A>B, B>C, C>D, A>C");
  const std::uint64_t version = client_.DescribeGraph(kGraph).value().version();
  for (const v1::Algorithm algorithm :
       {v1::ALGORITHM_UNSPECIFIED, v1::ALGORITHM_BFS, v1::ALGORITHM_DIJKSTRA, v1::ALGORITHM_ASTAR,
        v1::ALGORITHM_BELLMAN_FORD}) {
    SCOPED_TRACE(v1::Algorithm_Name(algorithm));
    EXPECT_EQ(Route("A", "D", algorithm), "2 via A C D");
    EXPECT_EQ(Route("D", "A", algorithm), "unreachable");
    const v1::PathResult path = client_.FindPath(kGraph, Query("A", "D", algorithm)).value();
    EXPECT_EQ(path.algorithm(),
              algorithm == v1::ALGORITHM_UNSPECIFIED ? v1::ALGORITHM_INDEX : algorithm);
    EXPECT_GT(path.expanded_nodes(), 0);
    EXPECT_GT(path.search_seconds(), 0);
    EXPECT_EQ(path.version(), version);
  }
}

TEST_F(PathTest, NodesAndNamesComeOnlyIfWanted) {
  Draw("A>B 2, B>C 3");
  v1::PathQuery query = MakeQuery(ById('A'), ById('C'));
  v1::PathResult path = client_.FindPath(kGraph, query).value();
  EXPECT_THAT(path.node_ids(), ElementsAre('A', 'B', 'C'));
  EXPECT_THAT(path.node_names(), IsEmpty());

  query.set_cost_only(true);
  path = client_.FindPath(kGraph, query).value();
  EXPECT_EQ(path.cost(), 5);
  EXPECT_THAT(path.node_ids(), IsEmpty());
  EXPECT_THAT(path.edge_keys(), IsEmpty());
}

TEST_F(PathTest, ANameComesBeforeAnIdAndMustBeUnique) {
  ASSERT_THAT(Create(kGraph, {MakeEdge(0, UINT64_MAX, 1), MakeEdge(7, UINT64_MAX, 2)},
                     {MakeNode(0, "7"), MakeNode(1, "twin"), MakeNode(2, "twin")}),
              IsOk());
  EXPECT_EQ(client_.FindPath(kGraph, Query("7", "18446744073709551615")).value().cost(), 1);
  EXPECT_EQ(client_.FindPath(kGraph, MakeQuery(ById(7), ById(UINT64_MAX))).value().cost(), 2);
  EXPECT_THAT(client_.FindPath(kGraph, Query("twin", "7")), FailsWith(kInvalidArgument, "twin"));
}

TEST_F(PathTest, EachAlgorithmRefusesAGraphOnWhichItWouldBeWrong) {
  const auto find = [&](v1::Algorithm algorithm) {
    return client_.FindPath(kGraph, Query("A", "B", algorithm));
  };
  Draw("A>B 1, B>C 2");
  EXPECT_THAT(find(v1::ALGORITHM_BFS), FailsWith(kFailedPrecondition, "equal"));

  Draw("A>B -1, B>C -1");
  for (const auto algorithm : {v1::ALGORITHM_BFS, v1::ALGORITHM_DIJKSTRA, v1::ALGORITHM_ASTAR}) {
    EXPECT_THAT(find(algorithm), FailsWith(kFailedPrecondition, "negative"));
  }
  EXPECT_EQ(find(v1::ALGORITHM_BELLMAN_FORD).value().cost(), -1);

  ASSERT_THAT(Create(kGraph, {MakeEdge(1, 2, 1)},
                     {MakeNode(1, "A"), MakeNode(2, "B"), MakeNodeAt(3, 0, 0)}, {.replace = true}),
              IsOk());
  EXPECT_THAT(find(v1::ALGORITHM_ASTAR), FailsWith(kFailedPrecondition, "position"));
}

TEST_F(PathTest, WeightedAStarStatesItsBound) {
  // G lies next to the goal, but the way on from it is long.
  Draw("S>G 9, G>T 5, S>D 5, D>T 5", {{'S', {0, 0}}, {'G', {9, 0}}, {'D', {5, 0}}, {'T', {10, 0}}});
  EXPECT_EQ(Route("S", "T", v1::ALGORITHM_ASTAR), "10 via S D T");
  v1::PathQuery query = Query("S", "T", v1::ALGORITHM_ASTAR);
  query.set_astar_weight(3);
  const v1::PathResult path = client_.FindPath(kGraph, query).value();
  EXPECT_EQ(path.cost(), 14);
  EXPECT_FALSE(path.optimal());
  EXPECT_EQ(path.cost_bound(), 3);
}

TEST_F(PathTest, TheWeightIsFrom1To1000AndForAStarAlone) {
  Draw("A>B");
  const auto find = [&](double weight, v1::Algorithm algorithm = v1::ALGORITHM_ASTAR) {
    v1::PathQuery query = Query("A", "B", algorithm);
    query.set_astar_weight(weight);
    return client_.FindPath(kGraph, query);
  };
  EXPECT_TRUE(find(1).value().optimal());
  EXPECT_EQ(find(1000).value().cost(), 1);
  for (const double weight : {std::nextafter(1, 0), std::nextafter(1000, 2000), std::nan("")}) {
    EXPECT_THAT(find(weight), FailsWith(kInvalidArgument, "astar_weight"));
  }
  EXPECT_THAT(find(2, v1::ALGORITHM_DIJKSTRA), FailsWith(kInvalidArgument, "astar_weight"));
}

TEST_F(PathTest, AMalformedQueryIsRefused) {
  Draw("A>B");
  EXPECT_THAT(client_.FindPath(kGraph, MakeQuery({}, ByName("B"))),
              FailsWith(kInvalidArgument, "from"));
  for (const int algorithm : {+v1::ALGORITHM_INDEX, +v1::ALGORITHM_TWO_WAY_DIJKSTRA, 99}) {
    EXPECT_THAT(client_.FindPath(kGraph, Query("A", "B", static_cast<v1::Algorithm>(algorithm))),
                FailsWith(kInvalidArgument, "algorithm"));
  }
}

TEST_F(PathTest, UnknownGraphsAndNodesAreNamed) {
  const auto no_graph = FailsWith(kNotFound, kGraph);
  EXPECT_THAT(client_.FindPath(kGraph, Query("A", "B")), no_graph);
  EXPECT_THAT(client_.FindPaths(Batch({Query("A", "B")})), no_graph);
  EXPECT_THAT(Reach({{"A", "B"}}), no_graph);
  EXPECT_THAT(Order(), no_graph);
  EXPECT_THAT(NegativeCycle(), no_graph);

  Draw("A>B");
  EXPECT_THAT(client_.FindPath(kGraph, Query("Oz", "B")), FailsWith(kNotFound, "from.*Oz"));
  EXPECT_THAT(client_.FindPath(kGraph, MakeQuery(ById('A'), ById(404))),
              FailsWith(kNotFound, "to.*404"));
  EXPECT_THAT(NegativeCycle("Oz"), FailsWith(kNotFound, "source.*Oz"));
  EXPECT_EQ(Route("A", "B"), "1 via A B");
}

TEST_F(PathTest, ATotalPastTheExactRangeIsAnError) {
  const std::vector nodes = {MakeNodeAt(1, 0, 0), MakeNodeAt(2, 1, 0), MakeNodeAt(3, 2, 0),
                             MakeNodeAt(4, 3, 0)};
  for (const double sign : {1, -1}) {
    ASSERT_THAT(
        Create(kGraph,
               {MakeEdge(1, 2, sign * (kMaxTicks - 1)), MakeEdge(2, 3, sign), MakeEdge(3, 4, sign)},
               nodes, {.tick = 1, .replace = true}),
        IsOk());
    std::vector algorithms = {v1::ALGORITHM_UNSPECIFIED, v1::ALGORITHM_BELLMAN_FORD};
    if (sign > 0)
      algorithms.insert(algorithms.end(), {v1::ALGORITHM_DIJKSTRA, v1::ALGORITHM_ASTAR});
    for (const v1::Algorithm algorithm : algorithms) {
      SCOPED_TRACE(v1::Algorithm_Name(algorithm));
      EXPECT_THAT(client_.FindPath(kGraph, Query("1", "4", algorithm)),
                  FailsWith(kOutOfRange, "exact"));
      EXPECT_EQ(client_.FindPath(kGraph, Query("1", "3", algorithm)).value().cost(),
                sign * kMaxTicks);
    }
  }
}

TEST_F(PathTest, ATotalPast64BitsDoesNotWrap) {
  std::vector<v1::Edge> edges;
  std::vector nodes = {MakeNodeAt(0, 0, 0)};
  for (int id = 1; id <= 2048; ++id) {
    edges.push_back(MakeEdge(id - 1, id, kMaxTicks));
    nodes.push_back(MakeNodeAt(id, id, 0));
  }
  ASSERT_THAT(Create(kGraph, edges, nodes, {.tick = 1}), IsOk());
  for (const v1::Algorithm algorithm :
       {v1::ALGORITHM_UNSPECIFIED, v1::ALGORITHM_BFS, v1::ALGORITHM_DIJKSTRA, v1::ALGORITHM_ASTAR,
        v1::ALGORITHM_BELLMAN_FORD}) {
    SCOPED_TRACE(v1::Algorithm_Name(algorithm));
    EXPECT_THAT(client_.FindPath(kGraph, Query("0", "2048", algorithm)),
                FailsWith(kOutOfRange, "exact"));
    EXPECT_EQ(Route("0", "1", algorithm), "9007199254740992 via 0 1");
  }
}

TEST_F(PathTest, PlainSearchAnswersWhereTheIndexDeclines) {
  constexpr int kNodes = 50'000;
  std::mt19937 random(1);
  std::vector<v1::Edge> edges;
  for (int key = 0; key < 5 * kNodes; ++key) {
    const int to = random() % kNodes;
    edges.push_back(MakeEdge(key % kNodes, to, 1 + random() % 100, key));
  }
  const v1::IndexInfo index = Create(kGraph, edges).value().index();
  EXPECT_FALSE(index.ready());
  EXPECT_NE(index.declined_reason(), "");
  const auto expect_exact = [&](v1::Algorithm algorithm) {
    for (const char* to : {"1", "22", "333", "4444"}) {
      const v1::PathResult path = client_.FindPath(kGraph, Query("0", to)).value();
      const v1::PathResult expected =
          client_.FindPath(kGraph, Query("0", to, v1::ALGORITHM_BELLMAN_FORD)).value();
      EXPECT_EQ(path.algorithm(), algorithm);
      EXPECT_EQ(path.outcome(), expected.outcome());
      EXPECT_EQ(path.cost(), expected.cost());
      double walked = 0;
      for (const std::uint32_t key : path.edge_keys()) walked += edges.at(key).cost();
      EXPECT_EQ(walked, expected.cost());
    }
  };
  expect_exact(v1::ALGORITHM_TWO_WAY_DIJKSTRA);

  // These negative costs leave every cycle's total as it was.
  for (v1::Edge& edge : edges)
    edge.set_cost(edge.cost() + static_cast<int>(edge.from() % 300) -
                  static_cast<int>(edge.to() % 300));
  ASSERT_THAT(Create(kGraph, edges, {}, {.replace = true}), IsOk());
  // The first path does not wait for the potential.
  const auto algorithm = [&] {
    return client_.FindPath(kGraph, Query("0", "1")).value().algorithm();
  };
  EXPECT_EQ(algorithm(), v1::ALGORITHM_BELLMAN_FORD);
  for (int i = 0; i < 600 && algorithm() == v1::ALGORITHM_BELLMAN_FORD; ++i)
    absl::SleepFor(absl::Milliseconds(100));
  expect_exact(v1::ALGORITHM_TWO_WAY_DIJKSTRA);

  ASSERT_THAT(client_.EditGraph(kGraph, {SetEdge(ById(7), ById(7), -1)}), IsOk());
  expect_exact(v1::ALGORITHM_BELLMAN_FORD);
}

using BatchTest = ServiceTest;

TEST_F(BatchTest, ABadQueryFailsAlone) {
  Draw("A>B 2, B>C 3");
  const std::vector<v1::PathResult> results =
      client_
          .FindPaths(Batch({Query("A", "C"), Query("A", "Oz"), Query("A", "C", v1::ALGORITHM_BFS),
                            Query("C", "A"), Query("B", "C")}))
          .value();
  ASSERT_THAT(results, SizeIs(5));
  EXPECT_EQ(results[0].cost(), 5);
  EXPECT_EQ(results[1].outcome(), v1::OUTCOME_UNSPECIFIED);
  EXPECT_THAT(results[1].error(), FailsWith(kNotFound, "Oz"));
  EXPECT_THAT(results[2].error(), FailsWith(kFailedPrecondition, "equal"));
  EXPECT_EQ(results[3].outcome(), v1::OUTCOME_UNREACHABLE);
  EXPECT_EQ(results[4].cost(), 3);
  for (const v1::PathResult& result : results) EXPECT_EQ(result.version(), 1);
}

class SharedBatchTest : public ServiceTest {
 protected:
  SharedBatchTest() : ServiceTest({"--threads", "4"}) {}
};

TEST_F(SharedBatchTest, WorkersThatShareABatchAnswerAsOneDoesAlone) {
  constexpr int kNodes = 300;
  std::vector<v1::Edge> ring;
  ring.reserve(kNodes);
  for (int i = 0; i < kNodes; ++i) ring.push_back(MakeEdge(i, (i + 1) % kNodes, i + 1));
  ASSERT_THAT(Create(kGraph, ring), IsOk());
  std::vector<v1::PathQuery> queries;
  for (int i = 0; i < 1000; ++i) {
    // A few ends do not exist, and runs of queries avoid the same node.
    queries.push_back(Query(std::to_string(i * 7 % kNodes), std::to_string(i * 13 % (kNodes + 9))));
    if (i / 20 % 2 == 1) queries.back().mutable_agent()->add_avoid_nodes()->set_id(i / 20);
  }
  const std::vector<v1::PathResult> results = client_.FindPaths(Batch(queries)).value();
  ASSERT_THAT(results, SizeIs(queries.size()));
  for (std::size_t i = 0; i < queries.size(); ++i) {
    const absl::StatusOr<v1::PathResult> alone = client_.FindPath(kGraph, queries[i]);
    ASSERT_EQ(StatusOf(results[i].error()), alone.status()) << i;
    if (!alone.ok()) continue;
    ASSERT_EQ(results[i].outcome(), alone->outcome()) << i;
    ASSERT_THAT(results[i].node_ids(), testing::ElementsAreArray(alone->node_ids())) << i;
  }
}

TEST_F(BatchTest, ABadPairFailsAlone) {
  Draw("A>B");
  const auto answers = Reach({{"A", "B"}, {"A", "Oz"}, {"B", "A"}, {"B", "B"}}).value().results();
  ASSERT_THAT(answers, SizeIs(4));
  EXPECT_TRUE(answers[0].reachable());
  EXPECT_THAT(answers[1].error(), FailsWith(kNotFound, "Oz"));
  EXPECT_FALSE(answers[2].reachable());
  EXPECT_THAT(answers[2].error(), IsOk());
  EXPECT_TRUE(answers[3].reachable());
}

TEST_F(BatchTest, IsNeverEmpty) {
  Draw("A>B");
  EXPECT_THAT(client_.FindPaths(Batch({})), FailsWith(kInvalidArgument, "queries"));
  EXPECT_THAT(Reach({}), FailsWith(kInvalidArgument, "pairs"));
}

TEST_F(BatchTest, OnAStreamABadBatchFailsAlone) {
  Draw("A>B 2, B>C 3");
  const auto stream = client_.StreamPaths();
  ASSERT_TRUE(stream->Send(Batch({Query("A", "C"), Query("Oz", "C")})));
  ASSERT_TRUE(stream->Send(Batch({Query("A", "C")}, "atlantis")));
  ASSERT_TRUE(stream->Send(Batch({})));
  ASSERT_TRUE(stream->Send(Batch({Query("B", "C")})));
  stream->CloseSend();

  const auto next = [&] { return stream->Receive().value(); };
  const v1::StreamPathsResponse first = next().value();
  ASSERT_THAT(first.results(), SizeIs(2));
  EXPECT_EQ(first.results(0).cost(), 5);
  EXPECT_THAT(first.results(1).error(), FailsWith(kNotFound, "Oz"));
  EXPECT_THAT(next().value().error(), FailsWith(kNotFound, "atlantis"));
  EXPECT_THAT(next().value().error(), FailsWith(kInvalidArgument, "queries"));
  EXPECT_EQ(next().value().results().at(0).cost(), 3);
  EXPECT_FALSE(next().has_value());
}

TEST_F(BatchTest, EachBatchOnAStreamSeesTheLatestVersion) {
  const auto stream = client_.StreamPaths();
  for (int version = 1; version <= 3; ++version) {
    Draw("A>B " + std::to_string(10 * version));
    ASSERT_TRUE(stream->Send(Batch({Query("A", "B")})));
    const v1::PathResult path = stream->Receive().value().value().results().at(0);
    EXPECT_EQ(path.version(), version);
    EXPECT_EQ(path.cost(), 10 * version);
  }
}

TEST_F(BatchTest, AnIdleStreamDoesNotKeepTheServerFromStopping) {
  Draw("A>B");
  const auto stream = client_.StreamPaths();
  ASSERT_TRUE(stream->Send(Batch({Query("A", "B")})));
  ASSERT_THAT(stream->Receive(), IsOk());
  server_.Stop();
  EXPECT_FALSE(stream->Receive().ok());
}

using AnalysisTest = ServiceTest;

TEST_F(AnalysisTest, TheOrderDependsOnIdsAndEdgesAlone) {
  Draw("D>B, B>A, C>A, D>C, E>D");
  const v1::FindOrderResponse order = Order().value();
  EXPECT_FALSE(order.has_cycle());
  EXPECT_THAT(order.node_names(), testing::AnyOf(ElementsAre("E", "D", "B", "C", "A"),
                                                 ElementsAre("E", "D", "C", "B", "A")));
  Draw("E>D 9, D>C 8, C>A 7, B>A 6, D>B 5", {{'B', {500, 0}}});
  EXPECT_THAT(Order().value().node_ids(), testing::ElementsAreArray(order.node_ids()));
}

TEST_F(AnalysisTest, ASelfLoopIsACycle) {
  Draw("A>B, B>B 2, B>B -0.5");
  EXPECT_THAT(Order().value().cycle().node_names(), ElementsAre("B"));
  const v1::Cycle cycle = NegativeCycle().value().cycle();
  EXPECT_THAT(cycle.node_names(), ElementsAre("B"));
  EXPECT_THAT(cycle.edge_keys(), ElementsAre(1));
  EXPECT_EQ(cycle.total(), -0.5);
}

TEST_F(AnalysisTest, ACycleTotalPastTheExactRangeIsAnError) {
  const auto find = [&](double way_back) {
    EXPECT_THAT(Create(kGraph, {MakeEdge(1, 2, -kMaxTicks), MakeEdge(2, 1, way_back)}, {},
                       {.tick = 1, .replace = true}),
                IsOk());
    return NegativeCycle();
  };
  EXPECT_EQ(find(0).value().cycle().total(), -kMaxTicks);
  EXPECT_THAT(find(-1), FailsWith(kOutOfRange, "exact"));
}

// A server with one worker, and a search that would hold it for many minutes.
class SlowSearchTest : public ServiceTest {
 protected:
  SlowSearchTest() : ServiceTest({"--threads", "1"}) {}

  // Each step along a chain finds a cheaper way to a hub, and Bellman-Ford then relaxes all of the
  // hub's edges again.
  void SetUp() override {
    constexpr int kSteps = 400'000;
    constexpr int kHub = kSteps + 1;
    std::vector<v1::Edge> edges;
    for (int step = 0; step < kSteps; ++step) {
      edges.push_back(MakeEdge(step, step + 1, 1));
      edges.push_back(MakeEdge(step, kHub, 2 * (kSteps - step)));
      if (step % 4 == 0) edges.push_back(MakeEdge(kHub, kHub + 1 + step, 1));
    }
    ASSERT_THAT(Create(kGraph, edges), IsOk());
    slow_query_ = Query("0", std::to_string(kHub + 1), v1::ALGORITHM_BELLMAN_FORD);
  }

  void ExpectTheWorkerIsFree() {
    const auto path = client_.WithTimeout(absl::Minutes(1))
                          .FindPath(kGraph, Query("0", "2", v1::ALGORITHM_DIJKSTRA));
    ASSERT_THAT(path, IsOk());
    EXPECT_EQ(path->cost(), 2);
  }

  v1::PathQuery slow_query_;
};

TEST_F(SlowSearchTest, ADeadlineOrACancellationStopsIt) {
  const Client hasty = client_.WithTimeout(absl::Milliseconds(200));
  EXPECT_EQ(hasty.FindPath(kGraph, slow_query_).status().code(), kDeadlineExceeded);
  ExpectTheWorkerIsFree();

  EXPECT_EQ(hasty.FindPaths(Batch({slow_query_, slow_query_})).status().code(), kDeadlineExceeded);
  ExpectTheWorkerIsFree();

  const auto stream = client_.StreamPaths();
  ASSERT_TRUE(stream->Send(Batch({slow_query_})));
  absl::SleepFor(absl::Milliseconds(200));  // Lets the search begin.
  stream->Cancel();
  EXPECT_EQ(stream->Receive().status().code(), kCancelled);
  ExpectTheWorkerIsFree();
}

}  // namespace
}  // namespace waypost::test
