// Edits, their conditions and retries, and the versions that they leave behind.

#include <atomic>
#include <limits>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "tests/integration/end_to_end/durable_fixture.h"

namespace waypost::test {
namespace {

using enum absl::StatusCode;
using ::testing::ContainsRegex;
using ::testing::ElementsAre;

class EditTest : public DurableTest {
 protected:
  explicit EditTest(std::vector<std::string> args = {}) : DurableTest(std::move(args)) {
    Draw("A>B 1, B>C 2, A>C 9");
  }
};

TEST_F(EditTest, EveryKindOfChangeShowsAtOnceAndLasts) {
  EXPECT_THAT(Edit({RemoveEdge(ByName("B"), ByName("C"))}), HasVersion(2));
  EXPECT_EQ(Route("A", "C"), "9 via A C");
  EXPECT_THAT(Edit({AddNode(MakeNode('D', "door")), RenameNode(ByName("door"), "gate"),
                    SetEdge(ById('B'), ByName("gate"), -4), SetEdge(ById('D'), ById('C'), 5, 7),
                    MoveNode(ById('D'), MakePosition(1, 2, 3)), MoveNode(ById('A'), std::nullopt)}),
              HasVersion(3));
  EXPECT_EQ(Route("A", "C"), "2 via A B gate C");
  EXPECT_THAT(Edit({Road('C', 'A', -3)}), HasVersion(4));
  EXPECT_EQ(Route("A", "C"), "negative cycle");
  EXPECT_EQ(NegativeCycle().value().cycle().total(), -1);
  EXPECT_THAT(Edit({RemoveNode(ById('B'))}), HasVersion(5));
  EXPECT_FALSE(Reach({{"A", "gate"}}).value().results(0).reachable());
  EXPECT_THAT(Order().value().cycle().node_names(), ElementsAre("A", "C"));

  const v1::ExportGraphResponse graph = Export(kGraph).value();
  ASSERT_EQ(graph.nodes_size(), 3);
  EXPECT_FALSE(graph.nodes(0).has_position());
  EXPECT_EQ(graph.nodes(2).position().z(), 3);
  EXPECT_EQ(graph.edges_size(), 3);
  Restart();
  EXPECT_EQ(Export(kGraph).value().DebugString(), graph.DebugString());
  EXPECT_THAT((std::vector{Cost(kGraph, AtVersion(1)), Cost(kGraph, AtVersion(2)),
                           Cost(kGraph, AtVersion(3)), Cost(kGraph, AtVersion(4)), Cost(kGraph)}),
              ElementsAre("3", "9", "2", "OUTCOME_NEGATIVE_CYCLE", "9"));
}

TEST_F(EditTest, ABadChangeIsNamedAndNothingIsApplied) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  v1::Change no_cost = Road('A', 'B', 1);
  no_cost.mutable_set_edge()->clear_cost();
  const std::string before = Export(kGraph).value().DebugString();
  for (const auto& [bad, code] : std::vector<std::pair<v1::Change, absl::StatusCode>>{
           {{}, kInvalidArgument},
           {AddNode(MakeNode('A')), kAlreadyExists},
           {AddNode(MakeNode('D')), kAlreadyExists},
           {RemoveNode(ById('Z')), kNotFound},
           {RemoveNode({}), kInvalidArgument},
           {RemoveNode(ByName("A")), kInvalidArgument},  // By now, two nodes bear that name.
           {RenameNode(ByName("Z"), "Y"), kNotFound},
           {MoveNode(ById('Z'), std::nullopt), kNotFound},
           {MoveNode(ById('A'), MakePosition(0, kInfinity)), kInvalidArgument},
           {Road('A', 'Z', 1), kNotFound},
           {Road('Z', 'A', 1), kNotFound},
           {Road('A', 'B', kInfinity), kInvalidArgument},
           {Road('A', 'B', std::numeric_limits<double>::quiet_NaN()), kInvalidArgument},
           {no_cost, kInvalidArgument},
           {RemoveEdge(ById('B'), ById('A')), kNotFound},
           {RemoveEdge(ById('A'), ById('B'), 1), kNotFound}}) {
    EXPECT_THAT(Edit({Road('A', 'C', 1), AddNode(MakeNode('D', "A")), bad, Road('C', 'A', 1)}),
                FailsWith(code, R"(^changes\[2\])"))
        << bad.DebugString();
  }
  EXPECT_THAT(client_.EditGraph("atlantis", {Road('A', 'B', 1)}), FailsWith(kNotFound, "atlantis"));
  EXPECT_THAT(client_.DescribeGraph(kGraph), HasVersion(1));
  EXPECT_EQ(Export(kGraph).value().DebugString(), before);
}

TEST_F(EditTest, RefusesAnEmptyEdit) {
  EXPECT_THAT(Edit({}), FailsWith(kInvalidArgument, "changes"));
}

TEST_F(EditTest, EveryWriteCanBeConditional) {
  ASSERT_THAT(Edit({Road('A', 'B', 2)}), HasVersion(2));
  const auto names_the_latest = FailsWith(kAborted, "2");
  for (const WriteOptions& wrong : {WriteOptions{0}, WriteOptions{1}, WriteOptions{3}}) {
    EXPECT_THAT(Edit({Road('A', 'B', 3)}, wrong), names_the_latest);
    EXPECT_THAT(Create(kGraph, {}, {}, {.replace = true, .write = wrong}), names_the_latest);
    EXPECT_THAT(client_.ForkGraph(kGraph, kGraph, {.replace = true, .write = wrong}),
                names_the_latest);
    EXPECT_THAT(client_.DeleteGraph(kGraph, wrong), names_the_latest);
  }
  EXPECT_THAT(Edit({Road('A', 'B', 3)}, {.expected_version = 2}), HasVersion(3));
  EXPECT_THAT(Create(kGraph, {}, {}, {.replace = true, .write = {3}}), HasVersion(4));
  EXPECT_THAT(client_.ForkGraph(kGraph, kGraph, {.replace = true, .write = {4}}), HasVersion(5));
  EXPECT_THAT(client_.DeleteGraph(kGraph, {.expected_version = 5}), HasVersion(5));
}

TEST_F(EditTest, OfRacingWritesOneApplies) {
  for (int version = 1; version < 20; version += 2) {
    std::atomic<int> winners = 0;
    std::vector<std::jthread> writers(4);
    for (std::jthread& writer : writers) {
      writer = std::jthread([&] {
        winners += Edit({Road('A', 'B', version)}, {.expected_version = version}).ok();
        EXPECT_THAT(Edit({AddNode(MakeNode(version))}, {.request_id = absl::StrCat(version)}),
                    HasVersion(version + 2));
      });
    }
    writers.clear();
    ASSERT_EQ(winners, 1);
  }
}

TEST_F(EditTest, ARetryGetsTheFirstAnswerAcrossARestart) {
  const auto write_all = [&] {
    EXPECT_THAT(Create("g", {MakeEdge(1, 2, 3)}, {}, {.write = {.request_id = "create"}}),
                HasVersion(1));
    EXPECT_THAT(client_.EditGraph("g", {RemoveNode(ById(2))}, {1, "edit"}), HasVersion(2));
    EXPECT_THAT(client_.ForkGraph("g", "copy", {.write = {.request_id = "fork"}}), HasVersion(1));
    EXPECT_THAT(client_.DeleteGraph("g", {.request_id = "delete"}), HasVersion(2));
    EXPECT_THAT(GraphNames(), ElementsAre("copy", kGraph));
    EXPECT_EQ(client_.DescribeGraph("copy").value().node_count(), 1);
  };
  write_all();
  write_all();
  Restart();
  write_all();

  // A late retry must not touch a new graph of the same name, whose versions start higher.
  EXPECT_THAT(Create("g", {}), HasVersion(3));
  EXPECT_THAT(client_.DeleteGraph("g", {.request_id = "delete"}), HasVersion(2));
  EXPECT_THAT(client_.DescribeGraph("g"), HasVersion(3));
}

TEST_F(EditTest, AnIdNamesOneWriteToOneGraph) {
  const WriteOptions id = {.request_id = "id"};
  const auto is_taken = FailsWith(kInvalidArgument, "request_id");
  EXPECT_THAT(Edit({Road('A', 'Z', 5)}, id), FailsWith(kNotFound, ""));  // A refusal uses none up.
  EXPECT_THAT(Edit({Road('A', 'B', 5)}, id), HasVersion(2));
  EXPECT_THAT(Edit({Road('A', 'B', 6)}, id), is_taken);
  EXPECT_THAT(client_.DeleteGraph(kGraph, id), is_taken);
  EXPECT_THAT(Create("g", {MakeEdge(1, 2, 3)}, {}, {.replace = true, .write = id}), HasVersion(1));
  EXPECT_THAT(Create("g", {MakeEdge(1, 2, 4)}, {}, {.replace = true, .write = id}), is_taken);
  EXPECT_EQ(Cost(kGraph), "7");
}

class ShortHistoryTest : public EditTest {
 protected:
  ShortHistoryTest() : EditTest({"--keep-versions", "3", "--keep-request-ids", "2"}) {}
};

TEST_F(ShortHistoryTest, KeepsVersionsByCount) {
  for (int version = 2; version <= 6; ++version) {
    ASSERT_THAT(Edit({Road('A', 'B', version)}), HasVersion(version));
  }
  for (int life = 0; life < 2; ++life) {
    if (life > 0) Restart();
    EXPECT_EQ(client_.DescribeGraph(kGraph).value().oldest_version(), 4);
    EXPECT_EQ(Cost(kGraph, AtVersion(4)), "6");
    EXPECT_EQ(Cost(kGraph, AtLeast(1)), "8");
    EXPECT_EQ(Cost(kGraph, AtLeast(6)), "8");
    EXPECT_THAT(Cost(kGraph, AtLeast(7)), ContainsRegex("OUT_OF_RANGE.*6"));
    for (const int missing : {0, 3, 7}) {
      const auto names_the_kept = FailsWith(kOutOfRange, "4.*6");
      EXPECT_THAT(client_.DescribeGraph(kGraph, AtVersion(missing)), names_the_kept);
      EXPECT_THAT(Export(kGraph, AtVersion(missing)), names_the_kept);
      EXPECT_THAT(client_.ForkGraph(kGraph, "copy", {.at = AtVersion(missing)}), names_the_kept);
      EXPECT_THAT(client_.WatchGraph(kGraph, missing)->Next(), names_the_kept);
    }
  }
}

TEST_F(ShortHistoryTest, KeepsRequestIdsByCount) {
  const auto edit = [&](const char* id) { return Edit({Road('A', 'B', 1)}, {.request_id = id}); };
  for (const char* id : {"a", "b", "c"}) ASSERT_THAT(edit(id), IsOk());
  Restart();
  EXPECT_THAT(edit("b"), HasVersion(3));
  EXPECT_THAT(edit("a"), HasVersion(5));
}

class SmallHistoryTest : public EditTest {
 protected:
  SmallHistoryTest() : EditTest({"--keep-bytes", "1000000"}) {}
};

TEST_F(SmallHistoryTest, KeepsVersionsByBytes) {
  ASSERT_THAT(Edit({Road('A', 'B', 2)}), IsOk());
  EXPECT_EQ(client_.DescribeGraph(kGraph).value().oldest_version(), 1);
  for (int round = 0; round < 8; ++round) {
    std::vector<v1::Change> changes;
    for (int id = 1000; id < 1400; ++id) {
      const std::string name(1000, 'a' + round);
      changes.push_back(round == 0 ? AddNode(MakeNode(id, name)) : RenameNode(ById(id), name));
    }
    ASSERT_THAT(Edit(changes), IsOk());
  }
  EXPECT_GE(client_.DescribeGraph(kGraph).value().oldest_version(), 7);
  EXPECT_EQ(Cost(kGraph, AtVersion(10)), "4");
}

}  // namespace
}  // namespace waypost::test
