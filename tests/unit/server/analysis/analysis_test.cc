#include <algorithm>

#include "gtest/gtest.h"
#include "server/analysis/all_pairs.h"
#include "server/analysis/negative_cycle.h"
#include "server/analysis/reach_labels.h"
#include "server/analysis/reachability.h"
#include "server/search/astar.h"
#include "tests/unit/server/model.h"

namespace waypost {
namespace {

using test::Costs;
using test::Model;

bool IsSpoiled(const Model& model, NodeId source) {
  return std::ranges::count(model.CostsFrom(source) | std::views::values, kNoFiniteCost) > 0;
}

class AnalysisTest : public testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(Seeds, AnalysisTest, testing::Range(0, 60));

TEST_P(AnalysisTest, ReachabilityAgreesWithTheModel) {
  const Model model = test::RandomModel(GetParam(), Costs::kPositive, 100);
  const Graph graph = model.Build();
  const NodeId from = model.nodes.begin()->first;
  SearchTree forward, backward;
  for (const auto& [to, cost] : model.CostsFrom(from)) {
    ASSERT_EQ(*Reaches(graph, *graph.Find(from), *graph.Find(to), {}, forward, backward),
              cost != kUnreachable);
  }
}

TEST_P(AnalysisTest, FindsANegativeCycleExactlyWhereThereIsOne) {
  const Costs costs = GetParam() % 4 == 0 ? Costs::kShifted : Costs::kSomeNegativeCycles;
  const Model model = test::RandomModel(GetParam(), costs, 60);
  const Graph graph = model.Build();
  const auto check = [&](std::optional<NodeIndex> source, bool expected) {
    const std::vector<NodeIndex> cycle = *FindNegativeCycle(graph, source, {});
    ASSERT_EQ(!cycle.empty(), expected);
    if (!expected) return;
    EXPECT_LT(CycleTotal(model, graph, cycle), 0);
    EXPECT_EQ(model.CostsFrom(graph.id(source.value_or(cycle[0]))).at(graph.id(cycle[0])),
              kNoFiniteCost);
  };
  bool anywhere = false;
  for (const auto& [id, node] : model.nodes) {
    check(graph.Find(id), IsSpoiled(model, id));
    anywhere |= IsSpoiled(model, id);
  }
  check(std::nullopt, anywhere);
}

// Large enough for several rounds of pivots.
TEST_P(AnalysisTest, BothWaysToAllPairsAgreeWithTheModel) {
  const Costs costs = std::array{Costs::kPositive, Costs::kMostlyZero, Costs::kShifted,
                                 Costs::kSomeNegativeCycles, Costs::kLarge}[GetParam() % 5];
  const Model model = test::RandomModel(GetParam(), costs, 200);
  const Graph graph = model.Build();
  ArcLists arcs;
  for (const NodeIndex node : graph.Nodes())
    arcs.lists.emplace_back(graph.OutArcs(node).begin(), graph.OutArcs(node).end());
  const CostMatrix matrix = CostMatrix::BySearches(arcs, {}).value();
  ASSERT_EQ(CostMatrix::ByFloydWarshall(arcs, {}).value().costs, matrix.costs);
  const NodeId from = test::Random(GetParam()).Pick(model.nodes).first;
  for (const auto& [to, cost] : model.CostsFrom(from))
    ASSERT_EQ(matrix.Row(*graph.Find(from))[*graph.Find(to)], cost);
}

TEST_P(AnalysisTest, LabelsAgreeWithPlainSearchOnLargerGraphs) {
  test::Random random(GetParam());
  const int size = random.Between(200, 2000);
  std::vector<std::pair<Vertex, Vertex>> ends;
  ArcLists arcs{std::vector<std::vector<Arc>>(size)};
  for (int i = 0; i < 2 * size; ++i) {
    const int tail = random.Between(0, size - 1);
    const int head = std::clamp<int>(tail + random.Between(-1, 40), 0, size - 1);
    ends.emplace_back(tail, head);
    arcs.lists[tail].push_back({1, static_cast<Vertex>(head), 0});
  }
  const Digraph graph = *Digraph::FromArcs(size, {}, [&](auto visit) {
    for (const auto& [tail, head] : ends) visit(tail, head);
    return absl::OkStatus();
  });
  const Components strong = *Components::Strong(graph, {});
  const ReachLabels labels = *ReachLabels::Build(*Condense(graph, strong, {}), strong, {});
  SearchTree plain, forward, backward;
  for (int i = 0; i < 5; ++i) {
    const Vertex from = random.Between(0, size - 1);
    ASSERT_TRUE(Dijkstra(arcs, from, kNoNode, {}, plain).ok());
    for (int to = 0; to < size; ++to)
      ASSERT_EQ(*labels.Reaches(from, to, {}, forward, backward), IsFinite(plain.cost(to)));
  }
}

}  // namespace
}  // namespace waypost
