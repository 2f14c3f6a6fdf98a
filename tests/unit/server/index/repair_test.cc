#include "gtest/gtest.h"
#include "server/index/index_search.h"
#include "server/index/separator_tree.h"
#include "tests/unit/server/random_edit.h"

namespace waypost {
namespace {

using test::Costs;
using test::Model;

testing::AssertionResult Agrees(const Model& model, const Graph& graph, const SeparatorTree& tree,
                                test::Random& random) {
  if (model.nodes.empty()) return testing::AssertionResult(tree.root() == nullptr);
  static IndexSearch search;
  const NodeId from = random.Pick(model.nodes).first;
  for (const auto& [to, cost] : model.CostsFrom(from)) {
    const Path path = search.FindPath(tree, *graph.Find(from), *graph.Find(to));
    if (auto result = IsPath(model, graph, path, from, to, cost); !result) return result;
  }
  return testing::AssertionResult(tree.root()->subtree_nodes == model.nodes.size());
}

class RepairTest : public testing::TestWithParam<Costs> {};
INSTANTIATE_TEST_SUITE_P(AllCosts, RepairTest,
                         testing::Values(Costs::kPositive, Costs::kMostlyZero,
                                         Costs::kSomeNegativeCycles, Costs::kLarge));

TEST_P(RepairTest, AgreesWithTheModelAfterEveryEdit) {
  for (int seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    test::Random random(seed);
    Model model = seed == 0 ? Model() : test::RandomModel(seed, GetParam(), 150);
    Graph graph = model.Build();
    SeparatorTree tree = *SeparatorTree::Build(graph, {}, {.leaf_nodes = 1U + seed % 7});
    // This one catches up with many edits at once, as a renewal does.
    SeparatorTree lagging = tree;
    ChangeSet backlog;
    for (int step = 1; step <= 120; ++step) {
      GraphEditor editor(graph);
      RandomEdit(random, GetParam(), model, editor);
      const GraphUpdate applied = *Apply(graph, *std::move(editor).Finish());
      graph = applied.graph;
      tree = tree.Repair(graph, applied.changes, seed % 3 * 10, {}).value();
      ASSERT_TRUE(Agrees(model, graph, tree, random)) << "step " << step;
      backlog.Add(applied.changes);
      if (step % 30 != 0) continue;
      lagging = lagging.Repair(graph, std::exchange(backlog, {}), 0, {}).value();
      ASSERT_TRUE(Agrees(model, graph, lagging, random)) << "step " << step;
      lagging = lagging.Repair(graph, {}, kMaxNodes, {}).value();
      ASSERT_FALSE(lagging.HasWear(kMaxNodes));
      ASSERT_TRUE(Agrees(model, graph, lagging, random)) << "step " << step;
    }
  }
}

// Only tables of two-way roads are patched. Few distinct costs make many ties, and great ones make
// tables change their width of entry.
TEST(PatchTest, AgreesWithTheModelAsRoadsChangeCloseAndOpen) {
  for (int seed = 0; seed < 6; ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    test::Random random(seed);
    constexpr std::uint64_t kSide = 26;
    const Ticks dearest = std::array<Ticks, 3>{3, 1000, 1 << 25}[seed % 3];
    Model model;
    std::vector<std::pair<NodeId, NodeId>> roads;
    for (std::uint64_t i = 0; i < kSide * kSide; ++i) {
      const std::uint64_t row = i / kSide;
      model.nodes[NodeId{i}] = {NodeId{i}, "", Position{1.0 * (i % kSide), 1.0 * row, 0}};
      if (i % kSide > 0) roads.emplace_back(NodeId{i - 1}, NodeId{i});
      if (i >= kSide) roads.emplace_back(NodeId{i - kSide}, NodeId{i});
    }
    for (const auto& [a, b] : roads)
      model.edges[{a, b, 0}] = model.edges[{b, a, 0}] = random.Between(1, dearest);
    Graph graph = model.Build();
    SeparatorTree tree = *SeparatorTree::Build(graph, {}, {.leaf_nodes = 12, .patch_width = 0});
    for (int step = 1; step <= 60; ++step) {
      GraphEditor editor(graph);
      for (int count = random.Between(1, 4); count > 0; --count) {
        const auto [a, b] = random.Pick(roads);
        const Ticks cost = random.OneIn(3) ? 0 : random.Between(1, dearest);
        for (const auto& [from, to] : {std::pair(a, b), std::pair(b, a)}) {
          editor.SetEdge({from, to, 0, model.edges[{from, to, 0}] = cost});
          if (cost > 0) continue;
          model.edges.erase({from, to, 0});
          editor.RemoveEdge(from, to, 0);
        }
      }
      const GraphUpdate applied = *Apply(graph, *std::move(editor).Finish());
      graph = applied.graph;
      tree = tree.Repair(graph, applied.changes, 0, {}).value();
      ASSERT_TRUE(Agrees(model, graph, tree, random)) << "step " << step;
    }
  }
}

TEST(RepairShapesTest, CopiesLittleAndKeepsTheOldTreeRight) {
  Model model;
  for (std::uint64_t i = 0; i < 20'000; ++i) {
    model.nodes[NodeId{i}] = {.id = NodeId{i}, .position = Position{1.0 * i, 0, 0}};
    if (i > 0) model.edges[{NodeId{i - 1}, NodeId{i}, 0}] = 1;
  }
  const Graph graph = model.Build();
  const SeparatorTree before = *SeparatorTree::Build(graph, {});
  const GraphUpdate applied =
      *Apply(graph, {.edges = {{Verb::kReplace, {NodeId{7000}, NodeId{7001}, 0, 5}}}});
  const SeparatorTree after = *before.Repair(applied.graph, applied.changes, 0, {});
  EXPECT_LT(after.own_bytes(), before.bytes() / 50);
  IndexSearch search;
  const NodeIndex first = *graph.Find(NodeId{0}), last = *graph.Find(NodeId{19'999});
  EXPECT_EQ(search.FindCost(before, first, last).cost, 19'999);
  EXPECT_EQ(search.FindCost(after, first, last).cost, 20'003);
}

TEST(RepairShapesTest, ANewHubMovesUpAlone) {
  Model model = test::RandomModel(2, Costs::kPositive, 3000);
  const Graph graph = model.Build();
  const SeparatorTree before = *SeparatorTree::Build(graph, {});
  const NodeId hub = model.nodes.rbegin()->first;
  GraphEditor editor(graph);
  for (const auto& [id, node] : model.nodes)
    editor.SetEdge({id, hub, 9, model.edges[{id, hub, 9}] = 500});
  const GraphUpdate applied = *Apply(graph, *std::move(editor).Finish());
  const SeparatorTree after = *before.Repair(applied.graph, applied.changes, 0, {});
  EXPECT_EQ(std::ranges::count_if(
                graph.Nodes(), [&](NodeIndex n) { return before.address(n) != after.address(n); }),
            1);
  test::Random random(1);
  EXPECT_TRUE(Agrees(model, applied.graph, after, random));
}

TEST(RepairShapesTest, StaysShallowAsAChainGrowsAtOneEnd) {
  Graph graph;
  SeparatorTree tree = *SeparatorTree::Build(graph, {}, {.leaf_nodes = 4});
  for (std::uint64_t i = 0; i < 3000; ++i) {
    GraphDelta delta{
        .nodes = {{Verb::kAdd, {.id = NodeId{i}, .position = Position{1.0 * i, 0, 0}}}}};
    if (i > 0) delta.edges = {{Verb::kAdd, {NodeId{i - 1}, NodeId{i}, 0, 1}}};
    const GraphUpdate applied = *Apply(graph, delta);
    graph = applied.graph;
    tree = tree.Repair(graph, applied.changes, 16, {}).value();
    ASSERT_LT(DepthOf(tree.address(*graph.Find(NodeId{i}))), 45);
  }
  EXPECT_EQ(IndexSearch().FindCost(tree, *graph.Find(NodeId{0}), *graph.Find(NodeId{2999})).cost,
            2999);
}

}  // namespace
}  // namespace waypost
