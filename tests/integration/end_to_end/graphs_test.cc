// What the graph service promises, seen through the client library.

#include <cmath>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "tests/integration/end_to_end/service_fixture.h"

namespace waypost::test {
namespace {

using enum absl::StatusCode;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

class GraphTest : public ServiceTest {
 protected:
  // Returns each node and edge of kGraph as a line of text.
  absl::StatusOr<std::vector<std::string>> Export() {
    std::vector<std::string> lines;
    absl::Status status = client_.ExportGraph(kGraph, [&](v1::ExportGraphResponse& part) {
      for (const v1::Node& node : part.nodes()) lines.push_back(node.ShortDebugString());
      for (const v1::Edge& edge : part.edges()) lines.push_back(edge.ShortDebugString());
      return absl::OkStatus();
    });
    if (!status.ok()) return status;
    return lines;
  }
};

TEST_F(GraphTest, DescribesAndExportsWhatWasCreated) {
  const auto created = Create(
      kGraph, {MakeEdge(9, 5, 2, 7), MakeEdge(9, 5, -1.5), MakeEdge(5, 5, 0), MakeEdge(5, 3, 1)},
      {MakeNode(9, "Café"), MakeNodeAt(5, 1.5, -2), MakeNode(4, "lone")}, {.tick = 0.5});
  ASSERT_THAT(created, IsOk());
  v1::GraphInfo info = client_.DescribeGraph(kGraph).value();
  EXPECT_EQ(info.DebugString(), created->DebugString());
  EXPECT_TRUE(info.index().ready());
  info.clear_index();
  info.clear_history_id();
  EXPECT_EQ(
      info.ShortDebugString(),
      R"(graph: "world" version: 1 node_count: 4 edge_count: 4 tick: 0.5 )"
      "named_node_count: 2 positioned_node_count: 1 negative_edge_count: 1 oldest_version: 1");
  EXPECT_THAT(Export().value(),
              ElementsAre("id: 3", R"(id: 4 name: "lone")", "id: 5 position { x: 1.5 y: -2 }",
                          R"(id: 9 name: "Caf\303\251")", "from: 5 to: 3 cost: 1", "from: 5 to: 5",
                          "from: 9 to: 5 cost: -1.5", "from: 9 to: 5 cost: 2 key: 7"));
}

TEST_F(GraphTest, CostsRoundUpToTicksButForNoise) {
  ASSERT_THAT(Create(kGraph,
                     {MakeEdge(1, 2, 0.1 + 0.2), MakeEdge(2, 3, 1e-300), MakeEdge(3, 4, 0.31),
                      MakeEdge(4, 5, -0.39)},
                     {}, {.tick = 0.1}),
              IsOk());
  EXPECT_EQ(Route("1", "2"), "0.3 via 1 2");
  EXPECT_EQ(Route("2", "3"), "0.1 via 2 3");
  EXPECT_EQ(Route("3", "4"), "0.4 via 3 4");
  EXPECT_EQ(Route("4", "5"), "-0.3 via 4 5");
}

TEST_F(GraphTest, AnEmptyGraphAnswers) {
  EXPECT_EQ(Create(kGraph, {}).value().tick(), 0.000001);
  EXPECT_THAT(Export().value(), IsEmpty());
  EXPECT_THAT(Order().value().node_ids(), IsEmpty());
  EXPECT_EQ(NegativeCycle().value().version(), 1);
  EXPECT_THAT(client_.FindPath(kGraph, Query("0", "0")), FailsWith(kNotFound, "from"));
}

TEST_F(GraphTest, AnUnknownGraphIsNamed) {
  EXPECT_THAT(client_.DescribeGraph(kGraph), FailsWith(kNotFound, kGraph));
  EXPECT_THAT(client_.DeleteGraph(kGraph), FailsWith(kNotFound, kGraph));
  EXPECT_THAT(Export(), FailsWith(kNotFound, kGraph));
}

TEST_F(GraphTest, ReplacingMustBeAskedForAndMakesTheNextVersion) {
  Draw("A>B 1");
  EXPECT_THAT(Create(kGraph, {MakeEdge('A', 'B', 2)}), FailsWith(kAlreadyExists, kGraph));
  EXPECT_EQ(Route("A", "B"), "1 via A B");

  Draw("A>B 3");
  EXPECT_EQ(Route("A", "B"), "3 via A B");
  EXPECT_EQ(client_.DescribeGraph(kGraph).value().version(), 2);
  EXPECT_EQ(Reach({{"A", "B"}}).value().results(0).version(), 2);
  EXPECT_EQ(Order().value().version(), 2);
  EXPECT_EQ(NegativeCycle().value().version(), 2);
}

TEST_F(GraphTest, AVersionNumberNeverReturns) {
  for (int i = 0; i < 3; ++i) Draw("A>B");
  EXPECT_EQ(client_.DeleteGraph(kGraph).value().version(), 3);
  EXPECT_THAT(GraphNames(), IsEmpty());
  EXPECT_GT(Create(kGraph, {}).value().version(), 3);
  EXPECT_GT(Create("another", {}).value().version(), 3);
}

TEST_F(GraphTest, OfTwoUploadsToOneNameTheSecondToFinishIsRefused) {
  const auto slower = client_.CreateGraph(kGraph);
  for (int id = 0; id < 200'000; ++id) ASSERT_THAT(slower->AddNode(MakeNode(id)), IsOk());
  EXPECT_THAT(GraphNames(), IsEmpty());
  ASSERT_THAT(Create(kGraph, {MakeEdge(1, 2, 5)}), IsOk());
  EXPECT_THAT(slower->Finish(), FailsWith(kAlreadyExists, kGraph));
  EXPECT_EQ(Route("1", "2"), "5 via 1 2");
}

TEST_F(GraphTest, NumbersThatAreNotFiniteCreateNothing) {
  for (const double number : {kNan, kInfinity, -kInfinity}) {
    SCOPED_TRACE(number);
    EXPECT_THAT(Create(kGraph, {MakeEdge(1, 2, 1), MakeEdge(2, 3, number)}),
                FailsWith(kInvalidArgument, "cost.*(nan|inf)"));
    EXPECT_THAT(Create(kGraph, {}, {MakeNodeAt(1, 0, number)}),
                FailsWith(kInvalidArgument, "position"));
    EXPECT_THAT(Create(kGraph, {}, {}, {.tick = number}), FailsWith(kInvalidArgument, "tick"));
  }
  EXPECT_THAT(GraphNames(), IsEmpty());
  EXPECT_EQ(Create(kGraph, {MakeEdge(1, 2, 1)}).value().version(), 1);
}

TEST_F(GraphTest, RepeatsCreateNothing) {
  EXPECT_THAT(Create(kGraph, {}, {MakeNode(77), MakeNode(1), MakeNode(77)}),
              FailsWith(kInvalidArgument, "77"));
  EXPECT_THAT(Create(kGraph, {MakeEdge(77, 88, 1), MakeEdge(1, 2, 1), MakeEdge(77, 88, 2)}),
              FailsWith(kInvalidArgument, "77.*88"));
  EXPECT_THAT(GraphNames(), IsEmpty());
}

TEST_F(GraphTest, AFailedReplacementLeavesTheOldGraph) {
  Draw("A>B");
  std::vector<v1::Edge> edges;
  edges.reserve(200'000);
  for (int id = 0; id < 200'000; ++id) edges.push_back(MakeEdge(id, id + 1, 1));
  {
    const auto abandoned = client_.CreateGraph(kGraph, {.replace = true});
    for (const v1::Edge& edge : edges) ASSERT_THAT(abandoned->AddEdge(edge), IsOk());
  }
  edges.back().set_cost(kNan);
  EXPECT_THAT(Create(kGraph, edges, {}, {.replace = true}), FailsWith(kInvalidArgument, "cost"));
  EXPECT_EQ(client_.DescribeGraph(kGraph).value().version(), 1);
  EXPECT_EQ(Route("A", "B"), "1 via A B");
}

TEST_F(GraphTest, AGraphsNameIsNotEmptyAndHasNoControlCharacters) {
  EXPECT_THAT(Create("x", {}), IsOk());
  EXPECT_THAT(Create("", {}), FailsWith(kInvalidArgument, "graph"));
  EXPECT_THAT(Create("two\nlines", {}), FailsWith(kInvalidArgument, "graph.*control"));
}

TEST_F(GraphTest, ATickIsFrom1eMinus15To1e15) {
  for (const double tick : {-1.0, 0.0, std::nextafter(1e-15, 0), std::nextafter(1e15, kInfinity)}) {
    EXPECT_THAT(Create(kGraph, {}, {}, {.tick = tick}), FailsWith(kInvalidArgument, "tick"));
  }
  for (const double tick : {1e-15, 1e15}) {
    ASSERT_THAT(Create(kGraph, {MakeEdge(1, 2, tick)}, {}, {.tick = tick, .replace = true}),
                IsOk());
    EXPECT_EQ(client_.FindPath(kGraph, Query("1", "2")).value().cost(), tick);
  }
}

TEST_F(GraphTest, ACostIsAtMost2To53Ticks) {
  const auto create = [&](double cost) {
    return Create(kGraph, {MakeEdge(1, 2, cost)}, {}, {.tick = 1, .replace = true});
  };
  for (const double limit : {kMaxTicks, -kMaxTicks}) {
    EXPECT_THAT(create(std::nextafter(limit, 2 * limit)), FailsWith(kInvalidArgument, "cost"));
    ASSERT_THAT(create(limit), IsOk());
    EXPECT_EQ(client_.FindPath(kGraph, Query("1", "2")).value().cost(), limit);
  }
}

TEST_F(GraphTest, ListsMoreThanAPageInOrderOfName) {
  std::vector<std::string> names(1001);
  for (int i = 1000; i >= 0; --i) {
    names[i] = absl::StrFormat("dungeon-%04d", i);
    ASSERT_THAT(Create(names[i], {}), IsOk());
  }
  EXPECT_EQ(GraphNames(), names);
}

}  // namespace
}  // namespace waypost::test
