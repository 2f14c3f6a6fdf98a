#include "server/index/separator_tree.h"

#include <array>
#include <thread>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "server/graph/graph_builder.h"
#include "server/index/index_search.h"
#include "tests/unit/server/model.h"

namespace waypost {
namespace {

using test::Costs;
using test::Model;

void ExpectAgrees(const Model& model, const IndexOptions& options, int sources) {
  const Graph graph = model.Build();
  const absl::StatusOr<SeparatorTree> tree = SeparatorTree::Build(graph, {}, options);
  ASSERT_TRUE(tree.ok()) << tree.status();
  IndexSearch search;
  test::Random random(sources);
  for (int i = 0; i < sources; ++i) {
    const NodeId from = random.Pick(model.nodes).first;
    for (const auto& [to, cost] : model.CostsFrom(from)) {
      const Path path = search.FindPath(*tree, *graph.Find(from), *graph.Find(to));
      ASSERT_TRUE(IsPath(model, graph, path, from, to, cost));
    }
  }
}

class IndexTest : public testing::TestWithParam<Costs> {};
INSTANTIATE_TEST_SUITE_P(AllCosts, IndexTest,
                         testing::Values(Costs::kPositive, Costs::kEqual, Costs::kMostlyZero,
                                         Costs::kShifted, Costs::kSomeNegativeCycles,
                                         Costs::kLarge));

TEST_P(IndexTest, DeepTreesAgreeWithTheModel) {
  for (int seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    ExpectAgrees(test::RandomModel(seed, GetParam(), 200), {.leaf_nodes = 1U + seed % 13}, 4);
  }
}

TEST_P(IndexTest, OrdinaryTreesAgreeWithTheModel) {
  for (int seed = 0; seed < 4; ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    ExpectAgrees(test::RandomModel(seed, GetParam(), 2500), {}, 1);
  }
}

Model Numbered(std::uint64_t count) {
  Model model;
  for (std::uint64_t i = 0; i < count; ++i) model.nodes[NodeId{i}] = {.id = NodeId{i}};
  return model;
}

TEST(IndexShapesTest, TakesAGraphWithNoNodesOrNoEdges) {
  EXPECT_EQ(SeparatorTree::Build(Model().Build(), {})->root(), nullptr);
  ExpectAgrees(Numbered(3000), {}, 1);
}

TEST(IndexShapesTest, TakesAHubWhosePositionsSayNothing) {
  Model model = Numbered(20'000);
  for (auto& [id, node] : model.nodes) {
    node.position = Position{};
    model.edges[{id, NodeId{0}, 0}] = model.edges[{NodeId{0}, id, 0}] = 1 + Number(id) % 9;
  }
  ExpectAgrees(model, {}, 1);
}

TEST(IndexShapesTest, TakesACompleteGraph) {
  Model model = Numbered(270);
  test::Random random(1);
  for (const auto& [from, a] : model.nodes) {
    for (const auto& [to, b] : model.nodes) model.edges[{from, to, 0}] = random.Between(1, 1000);
  }
  ExpectAgrees(model, {}, 2);
}

TEST(IndexShapesTest, DeclinesARandomGraph) {
  for (const std::int64_t count : {5'000, 40'000}) {
    GraphBuilder builder{TickScale()};
    test::Random random(1);
    for (EdgeKey key = 0; key < 5 * count; ++key) {
      const Edge edge{NodeId(random.Between(1, count)), NodeId(random.Between(1, count)), key, 1};
      ASSERT_TRUE(builder.AddEdge(edge).ok());
    }
    const absl::Status status = SeparatorTree::Build(*std::move(builder).Build(), {}).status();
    EXPECT_TRUE(absl::IsFailedPrecondition(status));
    EXPECT_THAT(status.ToString(), testing::HasSubstr("no small separators"));
  }
}

TEST(IndexShapesTest, DeclinesSumsPastTheExactRange) {
  Model model = Numbered(1000);
  for (std::uint64_t i = 1; i < 1000; ++i)
    model.edges[{NodeId{i - 1}, NodeId{i}, 0}] = kMaxTicks / 4;
  EXPECT_THAT(SeparatorTree::Build(model.Build(), {}).status().ToString(),
              testing::HasSubstr("exact range"));
}

TEST(IndexShapesTest, ConcurrentBuildsGiveIdenticalTrees) {
  // A lattice with no positions, so that METIS makes every cut.
  constexpr std::uint64_t kSide = 100;
  Model model = Numbered(kSide * kSide);
  for (std::uint64_t i = 0; i < kSide * kSide; ++i) {
    if (i % kSide > 0) model.edges[{NodeId{i - 1}, NodeId{i}, 0}] = 1;
    if (i >= kSide) model.edges[{NodeId{i - kSide}, NodeId{i}, 0}] = 1;
  }
  const Graph graph = model.Build();
  const auto build_addresses = [&] {
    const SeparatorTree tree = SeparatorTree::Build(graph, {}).value();
    std::vector<Address> addresses;
    for (const NodeIndex node : graph.Nodes()) addresses.push_back(tree.address(node));
    return addresses;
  };
  const std::vector<Address> expected = build_addresses();
  std::array<std::jthread, 3> threads;
  for (std::jthread& thread : threads)
    thread = std::jthread([&] { EXPECT_TRUE(build_addresses() == expected); });
}

TEST(IndexShapesTest, ADeadlineStopsTheBuild) {
  const auto tree = SeparatorTree::Build(Numbered(5000).Build(), Deadline(Deadline::Clock::now()));
  EXPECT_TRUE(absl::IsDeadlineExceeded(tree.status()));
}

}  // namespace
}  // namespace waypost
