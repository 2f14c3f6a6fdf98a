// Kinds of fault that other pathfinders have had, each cut down to a small graph.

#include <algorithm>
#include <cstdint>
#include <ranges>
#include <string>
#include <vector>

#include "tests/integration/end_to_end/service_fixture.h"

namespace waypost::test {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

constexpr v1::Algorithm kAuto = v1::ALGORITHM_UNSPECIFIED;

// For every algorithm that takes unequal costs.
class WeightedTest : public ServiceTest, public testing::WithParamInterface<v1::Algorithm> {};

INSTANTIATE_TEST_SUITE_P(, WeightedTest,
                         testing::Values(kAuto, v1::ALGORITHM_DIJKSTRA, v1::ALGORITHM_ASTAR,
                                         v1::ALGORITHM_BELLMAN_FORD),
                         [](const auto& test) { return v1::Algorithm_Name(test.param); });

// The API takes positions, not estimates, so P is put 7 away from all the others.
TEST_P(WeightedTest, ACheaperWayToAVisitedNodeIsTaken) {
  Draw("S>P 2, S>Q 7, P>Q 2, Q>T 6", {{'S', {0, 0}}, {'P', {7, 0}}, {'Q', {0, 0}}, {'T', {0, 0}}});
  EXPECT_EQ(Route("S", "T", GetParam()), "10 via S P Q T");
}

TEST_P(WeightedTest, AStaleHeapEntryIsNotTrusted) {
  Draw("A>B 10, A>C 1, C>B 1, B>D 20");
  EXPECT_EQ(Route("A", "B", GetParam()), "2 via A C B");
  EXPECT_EQ(Route("A", "D", GetParam()), "22 via A C B D");
}

TEST_F(ServiceTest, AStaleHeapEntryIsNotExpanded) {
  for (const v1::Algorithm algorithm : {v1::ALGORITHM_DIJKSTRA, v1::ALGORITHM_ASTAR}) {
    Draw("A>B 10, A>C 1, C>B 1, B>D 20");
    EXPECT_EQ(client_.FindPath(kGraph, Query("A", "D", algorithm)).value().expanded_nodes(), 3);
  }
}

TEST_P(WeightedTest, ATeleporterIsNotOverlooked) {
  Draw("S>T 20, S>P 5, P>T 1", {{'S', {0, 0}}, {'P', {-5, 0}}, {'T', {20, 0}}});
  EXPECT_EQ(Route("S", "T", GetParam()), "6 via S P T");
}

TEST_P(WeightedTest, TheFirstMeetingOfTwoSearchesIsNotTheAnswer) {
  Draw("S>M 5, M>T 5, S>A 3, A>B 3, B>T 3");
  EXPECT_EQ(Route("S", "T", GetParam()), "9 via S A B T");
}

TEST_P(WeightedTest, ThePathNamesTheParallelEdgeItTook) {
  Draw("A>B 8, A>B 3, A>B 6, B>C 1");
  const v1::PathResult path = client_.FindPath(kGraph, Query("A", "C", GetParam())).value();
  EXPECT_EQ(path.cost(), 4);
  EXPECT_THAT(path.node_ids(), ElementsAre('A', 'B', 'C'));
  EXPECT_THAT(path.edge_keys(), ElementsAre(1, 0));
}

TEST_P(WeightedTest, FreeCyclesAndSelfLoopsRepeatNoNode) {
  Draw("S>A 0, A>S 0, A>A 0, A>B 0, B>A 0, B>T 2, T>T 0, H");
  EXPECT_EQ(Route("S", "T", GetParam()), "2 via S A B T");
  EXPECT_EQ(Route("T", "T", GetParam()), "0 via T");
  EXPECT_EQ(Route("T", "S", GetParam()), "unreachable");
  EXPECT_EQ(Route("S", "H", GetParam()), "unreachable");
}

TEST_F(ServiceTest, RoundingInventsNoNegativeCycle) {
  Draw("A>B 0.3, B>C 1.9, C>A -2.2");
  EXPECT_FALSE(NegativeCycle().value().has_cycle());
  EXPECT_FALSE(NegativeCycle("A").value().has_cycle());
  for (const v1::Algorithm algorithm : {kAuto, v1::ALGORITHM_BELLMAN_FORD}) {
    EXPECT_EQ(Route("A", "C", algorithm), "2.2 via A B C");
    EXPECT_EQ(Route("B", "A", algorithm), "-0.3 via B C A");
  }
}

constexpr char kTwoCycles[] = "S>A 1, A>B 2, B>C -6, C>A 3, C>D 1, E>D -1, D>E 1, E>F 1";

TEST_F(ServiceTest, TheReportedCycleIsTheNegativeOne) {
  Draw(kTwoCycles);
  for (const char* source : {"", "S"}) {
    const v1::Cycle cycle = NegativeCycle(source).value().cycle();
    EXPECT_THAT(cycle.node_names(), ElementsAre("A", "B", "C"));
    EXPECT_THAT(cycle.edge_costs(), ElementsAre(2, -6, 3));
    EXPECT_THAT(cycle.edge_keys(), ElementsAre(0, 0, 0));
    EXPECT_EQ(cycle.total(), -1);
  }
  EXPECT_FALSE(NegativeCycle("D").value().has_cycle());
}

TEST_F(ServiceTest, ANegativeCycleSpoilsOnlyThePathsThroughIt) {
  Draw(std::string(kTwoCycles) + ", S>G 4, H");
  for (const v1::Algorithm algorithm : {kAuto, v1::ALGORITHM_BELLMAN_FORD}) {
    EXPECT_EQ(Route("S", "F", algorithm), "negative cycle");
    EXPECT_EQ(Route("S", "G", algorithm), "4 via S G");
    EXPECT_EQ(Route("S", "H", algorithm), "unreachable");
    EXPECT_EQ(Route("D", "F", algorithm), "2 via D E F");
  }
  const auto answers = Reach({{"S", "F"}, {"S", "H"}}).value();
  EXPECT_TRUE(answers.results(0).reachable());
  EXPECT_FALSE(answers.results(1).reachable());
}

TEST_F(ServiceTest, NodesDownstreamOfACycleAreNotBlamed) {
  Draw("S>X, X>Y, Y>X, Y>A, A>Z");
  const v1::FindOrderResponse order = Order().value();
  EXPECT_THAT(order.cycle().node_names(), ElementsAre("X", "Y"));
  EXPECT_THAT(order.node_ids(), IsEmpty());

  Draw("S>X, X>Y, Y>X -2, Y>A, A>Z");
  EXPECT_THAT(NegativeCycle().value().cycle().node_names(), ElementsAre("X", "Y"));
}

// A million nodes in a row, which would overflow the stack of any recursion. The ids are so large
// that no answer fits in one message of the 4 MiB that the client accepts.
class LongChainTest : public ServiceTest {
 protected:
#ifdef __SANITIZE_ADDRESS__
  static constexpr int kNodes = 100'000;
#else
  static constexpr int kNodes = 1'000'000;
#endif
  static constexpr std::uint64_t kFirst = std::uint64_t{1} << 40;
  static constexpr std::uint64_t kLast = kFirst + kNodes - 1;

  // Each edge of the chain costs 1.
  void CreateChain(std::vector<v1::Edge> edges) {
    std::vector<v1::Node> nodes;
    for (std::uint64_t id = kFirst; id <= kLast; ++id) {
      nodes.push_back(MakeNodeAt(id, id - kFirst, 0));
      if (id < kLast) edges.push_back(MakeEdge(id, id + 1, 1));
    }
    ASSERT_THAT(Create(kGraph, edges, nodes), IsOk());
  }

  static bool IsWholeChain(const google::protobuf::RepeatedField<std::uint64_t>& ids) {
    return std::ranges::equal(ids, std::views::iota(kFirst, kLast + 1));
  }

  void ExpectEveryAlgorithmWalksTheChain() {
    for (const v1::Algorithm algorithm : {kAuto, v1::ALGORITHM_BFS, v1::ALGORITHM_DIJKSTRA,
                                          v1::ALGORITHM_ASTAR, v1::ALGORITHM_BELLMAN_FORD}) {
      SCOPED_TRACE(v1::Algorithm_Name(algorithm));
      const v1::PathResult path = client_.FindPath(kGraph, Query(first_, last_, algorithm)).value();
      EXPECT_EQ(path.cost(), kNodes - 1);
      EXPECT_TRUE(IsWholeChain(path.node_ids()));
      EXPECT_EQ(path.edge_keys_size(), kNodes - 1);
    }
  }

  const std::string first_ = std::to_string(kFirst);
  const std::string last_ = std::to_string(kLast);
};

TEST_F(LongChainTest, Open) {
  CreateChain({});
  ExpectEveryAlgorithmWalksTheChain();
  const auto answers = Reach({{first_, last_}, {last_, first_}}).value();
  EXPECT_TRUE(answers.results(0).reachable());
  EXPECT_FALSE(answers.results(1).reachable());
  EXPECT_TRUE(IsWholeChain(Order().value().node_ids()));
  EXPECT_FALSE(NegativeCycle().value().has_cycle());
}

TEST_F(LongChainTest, ClosedIntoARing) {
  CreateChain({MakeEdge(kLast, kFirst, 1)});
  ExpectEveryAlgorithmWalksTheChain();
  EXPECT_TRUE(Reach({{last_, std::to_string(kLast - 1)}}).value().results(0).reachable());
  EXPECT_TRUE(IsWholeChain(Order().value().cycle().node_ids()));
  EXPECT_FALSE(NegativeCycle().value().has_cycle());
}

TEST_F(LongChainTest, ClosedIntoANegativeRing) {
  CreateChain({MakeEdge(kLast, kFirst, -kNodes)});
  EXPECT_EQ(Route(first_, last_), "negative cycle");
  EXPECT_EQ(Route(first_, last_, v1::ALGORITHM_BELLMAN_FORD), "negative cycle");
  const v1::Cycle cycle = NegativeCycle().value().cycle();
  EXPECT_TRUE(IsWholeChain(cycle.node_ids()));
  EXPECT_EQ(cycle.edge_costs_size(), kNodes);
  EXPECT_EQ(cycle.total(), -1);
}

}  // namespace
}  // namespace waypost::test
