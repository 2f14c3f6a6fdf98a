#include "server/graph/graph.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "server/graph/graph_builder.h"
#include "tests/unit/server/random_edit.h"

namespace waypost {
namespace {

using ::testing::HasSubstr;

TEST(GraphTest, HoldsWhatItWasBuiltFrom) {
  for (int seed = 0; seed < 10; ++seed) {
    SCOPED_TRACE(seed);
    const test::Model model = test::RandomModel(seed, test::Costs::kShifted, 6000);
    const Graph graph = model.Build();
    EXPECT_TRUE(Matches(model, graph));
    EXPECT_EQ(graph.Find(NodeId{UINT64_MAX}), std::nullopt);
  }
}

TEST(GraphTest, FindsEveryBearerOfAName) {
  GraphBuilder builder{TickScale()};
  for (std::uint64_t id = 0; id < 5000; ++id) {
    ASSERT_TRUE(builder.AddNode({.id = NodeId{id}, .name = id == 7 ? "gate" : "door"}).ok());
  }
  const Graph graph = *std::move(builder).Build();
  const auto bearers = [&](const char* name) {
    std::vector<NodeIndex> nodes;
    graph.ForEachNamed(name, [&](NodeIndex node) {
      nodes.push_back(node);
      return true;
    });
    return nodes;
  };
  EXPECT_THAT(bearers("gate"), testing::ElementsAre(*graph.Find(NodeId{7})));
  EXPECT_EQ(bearers("door").size(), 4999U);
  EXPECT_THAT(bearers("Gate"), testing::IsEmpty());
}

TEST(GraphBuilderTest, RefusesRepeats) {
  GraphBuilder nodes{TickScale()};
  ASSERT_TRUE(nodes.AddNode({.id = NodeId{1}}).ok());
  EXPECT_THAT(nodes.AddNode({.id = NodeId{1}}).ToString(), HasSubstr("1 is listed twice"));
  GraphBuilder edges{TickScale()};
  for (const Ticks cost : {1, 2}) ASSERT_TRUE(edges.AddEdge({NodeId{1}, NodeId{2}, 5, cost}).ok());
  EXPECT_THAT(std::move(edges).Build().status().ToString(), HasSubstr("from 1 to 2 with key 5"));
}

TEST(PersistentArrayTest, CopiesNeverSeeEachOthersWrites) {
  test::Random random(1);
  std::vector<PersistentArray<int, 4>> arrays(1);
  std::vector<std::vector<int>> models(1, std::vector<int>(2000));
  for (int step = 1; step <= 3000; ++step) {
    const std::size_t which = random.Between(0, arrays.size() - 1);
    const std::size_t index = random.Between(0, 1999);
    arrays[which].Mutable(index) = models[which][index] = step;
    if (random.OneIn(100)) {
      arrays.push_back(arrays[which]);
      models.push_back(models[which]);
    }
  }
  for (std::size_t which = 0; which < arrays.size(); ++which) {
    for (std::size_t i = 0; i < 2000; ++i) ASSERT_EQ(arrays[which][i], models[which][i]);
  }
}

}  // namespace
}  // namespace waypost
