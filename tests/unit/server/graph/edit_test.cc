#include "gtest/gtest.h"
#include "server/graph/apply.h"
#include "server/graph/graph_builder.h"
#include "tests/unit/server/random_edit.h"

namespace waypost {
namespace {

using test::Costs;
using test::Model;

TEST(EditTest, FollowsTheModelAndLeavesOldVersionsAlone) {
  for (int seed = 0; seed < 10; ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    test::Random random(seed);
    Model model = test::RandomModel(seed, Costs::kSomeNegativeCycles, 150);
    const Model first_model = model;
    const Graph first = model.Build();
    Graph graph = first;
    GraphDelta total;
    for (int step = 0; step < 150; ++step) {
      GraphEditor editor(graph);
      RandomEdit(random, Costs::kSomeNegativeCycles, model, editor);
      const GraphDelta delta = *std::move(editor).Finish();
      graph = Apply(graph, delta).value().graph;
      ASSERT_TRUE(Matches(model, graph)) << "step " << step;
      total = Compose(std::move(total), delta);
    }
    EXPECT_TRUE(Matches(first_model, first));
    EXPECT_TRUE(Matches(model, Apply(first, total).value().graph));
  }
}

TEST(EditTest, GrowsFromNothingAndShrinksBack) {
  Model model;
  Graph graph;
  for (const bool grows : {true, false}) {
    for (std::uint64_t round = 0; round < 10; ++round) {
      GraphEditor editor(graph);
      for (std::uint64_t i = 0; i < 1000; ++i) {
        const NodeId id{(round * 1000 + i) * 7919 % 10'000};
        if (grows) {
          ASSERT_TRUE(editor.SetNode(model.nodes[id] = {.id = id}).ok());
        } else {
          model.nodes.erase(id);
          editor.RemoveNode(id);
        }
      }
      graph = Apply(graph, *std::move(editor).Finish()).value().graph;
      ASSERT_TRUE(Matches(model, graph));
    }
    EXPECT_EQ(graph.stats().nodes, grows ? 10'000U : 0U);
  }
}

TEST(EditTest, FindsNamesAsTheBatchHasLeftThem) {
  Model model = Model::Parse("A>B 1");
  model.nodes[NodeId('A')].name = "gate";
  const Graph graph = model.Build();
  GraphEditor editor(graph);
  ASSERT_TRUE(editor.SetNode({.id = NodeId('B'), .name = "gate"}).ok());
  EXPECT_EQ(editor.FindByName("gate", 5).size(), 2U);
  editor.RemoveNode(NodeId('A'));
  EXPECT_EQ(editor.FindByName("gate", 5), std::vector{NodeId('B')});
  ASSERT_TRUE(editor.SetNode({.id = NodeId('B'), .name = "keep"}).ok());
  EXPECT_TRUE(editor.FindByName("gate", 5).empty());
}

TEST(EditTest, RefusesADeltaMadeForAnotherGraph) {
  const Graph graph = Model::Parse("A>B 1").Build();
  const auto a = NodeId('A'), b = NodeId('B'), c = NodeId('C');
  for (const GraphDelta& delta :
       {GraphDelta{.nodes = {{Verb::kAdd, {a}}}}, GraphDelta{.nodes = {{Verb::kRemove, {a}}}},
        GraphDelta{.nodes = {{Verb::kReplace, {c}}}}, GraphDelta{.edges = {{Verb::kAdd, {a, b}}}},
        GraphDelta{.edges = {{Verb::kAdd, {a, c}}}},
        GraphDelta{.edges = {{Verb::kRemove, {b, a}}}}}) {
    EXPECT_TRUE(absl::IsDataLoss(Apply(graph, delta).status()));
  }
}

}  // namespace
}  // namespace waypost
