// Watches: their order, their resumption, and the watcher who stops reading.

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "absl/time/clock.h"
#include "google/protobuf/text_format.h"
#include "tests/integration/end_to_end/durable_fixture.h"

namespace waypost::test {
namespace {

using enum absl::StatusCode;

// Matches a StatusOr<v1::Event>, given in Protobuf's text form without its `history_id`.
MATCHER_P(IsEvent, text, "") {
  v1::Event expected;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &expected));
  *result_listener << (arg.ok() ? arg->ShortDebugString() : arg.status().ToString());
  if (arg.ok()) expected.set_history_id(arg->history_id());
  return arg.ok() && arg->DebugString() == expected.DebugString();
}

class WatchTest : public DurableTest {
 protected:
  static constexpr int kFirstId = 1000;

  explicit WatchTest(const char* kept_versions = "1000")
      : DurableTest({"--keep-versions", kept_versions}) {
    Draw("A>B 1, B>C 2, A>C 9");
  }

  // Returns a watch from the latest version, past its first event.
  std::unique_ptr<GraphWatch> StartWatch(const Client& client) {
    auto watch = client.WatchGraph(kGraph);
    EXPECT_EQ(watch->Next().value().kind(), v1::EVENT_KIND_STARTED);
    return watch;
  }

  // Adds or renames `count` nodes, with a kilobyte of `letter` for each name.
  void Name(int count, char letter, bool add) {
    const std::string name(1024, letter);
    std::vector<v1::Change> changes;
    for (int id = kFirstId; id < kFirstId + count; ++id) {
      changes.push_back(add ? AddNode(MakeNode(id, name)) : RenameNode(ById(id), name));
    }
    ASSERT_THAT(Edit(changes), IsOk());
  }
};

TEST_F(WatchTest, TellsTheNetEffectOfEachVersionUntilTheGraphIsDeleted) {
  ASSERT_THAT(Edit({Road('A', 'C', 7), Road('A', 'C', 0.1234567), AddNode(MakeNode(1)),
                    RemoveNode(ById(1)), AddNode(MakeNode(2, "well"))}),
              IsOk());
  const auto watch = client_.WatchGraph(kGraph, 1);
  EXPECT_THAT(watch->Next(), IsEvent("kind: EVENT_KIND_STARTED version: 1"));
  ASSERT_THAT(Edit({RemoveNode(ById('B'))}), IsOk());
  ASSERT_THAT(client_.ForkGraph(kGraph, kGraph, {.at = AtVersion(1), .replace = true}), IsOk());
  Draw("X>Y");
  ASSERT_THAT(client_.DeleteGraph(kGraph), IsOk());
  EXPECT_THAT(watch->Next(), IsEvent(R"(kind: EVENT_KIND_EDITED version: 2
      set_nodes { id: 2 name: "well" } set_edges { from: 65 to: 67 cost: 0.123457 })"));
  EXPECT_THAT(watch->Next(), IsEvent(R"(kind: EVENT_KIND_EDITED version: 3 removed_node_ids: 66
      removed_edges { from: 65 to: 66 } removed_edges { from: 66 to: 67 })"));
  EXPECT_THAT(watch->Next(), IsEvent("kind: EVENT_KIND_REPLACED version: 4"));
  EXPECT_THAT(watch->Next(), IsEvent("kind: EVENT_KIND_REPLACED version: 5"));
  EXPECT_THAT(watch->Next(), IsEvent("kind: EVENT_KIND_DELETED version: 5"));
  EXPECT_THAT(watch->Next(), FailsWith(kNotFound, "deleted"));
  EXPECT_THAT(client_.WatchGraph(kGraph)->Next(), FailsWith(kNotFound, kGraph));
}

TEST_F(WatchTest, HasNoGapOrRepeatWheneverItJoinsConcurrentWriters) {
  constexpr int kWriters = 4;
  constexpr int kEdits = 50;
  std::vector<std::map<std::uint64_t, int>> added(kWriters);  // Each writer's node, by version.
  std::vector<std::jthread> writers(kWriters);
  for (int i = 0; i < kWriters; ++i) {
    writers[i] = std::jthread([&, i] {
      for (int id = kFirstId + i * kEdits; id < kFirstId + (i + 1) * kEdits; ++id) {
        added[i][Edit({AddNode(MakeNode(id))}).value().version()] = id;
      }
    });
  }
  std::vector<std::unique_ptr<GraphWatch>> watches(10);
  for (auto& watch : watches) {
    watch = client_.WatchGraph(kGraph, 1);
    EXPECT_THAT(watch->Next(), HasVersion(1));
  }
  writers.clear();
  for (auto& part : added) added[0].insert(part.begin(), part.end());
  ASSERT_EQ(added[0].size(), kWriters * kEdits);
  for (const auto& watch : watches) {
    for (const auto& [version, id] : added[0]) {
      const absl::StatusOr<v1::Event> event = watch->Next();
      ASSERT_THAT(event, HasVersion(version));
      ASSERT_EQ(event->set_nodes(0).id(), id);
    }
  }
}

TEST_F(WatchTest, ResumesAfterAShutdownAndAfterACrash) {
  const auto watch = StartWatch(client_);
  const std::jthread watcher([&] {
    for (int version = 2; version <= 7; ++version) {
      const absl::StatusOr<v1::Event> event = watch->Next();
      ASSERT_THAT(event, HasVersion(version));
      EXPECT_EQ(event->set_edges(0).cost(), version);
    }
  });
  for (int version = 2; version <= 7; ++version) {
    EXPECT_THAT(Edit({Road('A', 'B', version)}), HasVersion(version));
    if (version != 3 && version != 5) continue;
    version == 3 ? server_.Stop() : server_.Kill();
    server_.Start();
    AwaitServer();
  }
}

TEST_F(WatchTest, NeverResumesIntoAnotherGraphOfTheSameName) {
  const auto watch = StartWatch(client_);
  Restart();
  ASSERT_THAT(client_.DeleteGraph(kGraph), IsOk());
  Draw("X>Y");
  EXPECT_THAT(watch->Next(), FailsWith(kOutOfRange, ""));
}

TEST_F(WatchTest, JoinsALargeEditEvenIfACrashCutsIt) {
  constexpr int kNodes = 9000;
  std::vector<v1::Node> nodes;
  std::vector<v1::Change> moves;
  for (int id = 0; id < kNodes; ++id) {
    nodes.push_back(MakeNode(id, std::string(1024, 'x')));
    moves.push_back(MoveNode(ById(id), MakePosition(id, 0)));
  }
  ASSERT_THAT(Create(kGraph, {}, nodes, {.replace = true}), HasVersion(2));
  const auto whole = StartWatch(client_);
  const auto cut = StartWatch(Client(server_.address()));
  ASSERT_THAT(Edit(moves), HasVersion(3));  // A small request, and an event of 9 MB.
  const auto expect_moves = [&](GraphWatch& watch) {
    const v1::Event event = watch.Next().value();
    EXPECT_EQ(event.version(), 3);
    EXPECT_FALSE(event.continues());
    ASSERT_EQ(event.set_nodes_size(), kNodes);
    for (int id = 0; id < kNodes; ++id) ASSERT_EQ(event.set_nodes(id).position().x(), id);
  };
  expect_moves(*whole);
  Restart();
  expect_moves(*cut);
}

// A watcher is never behind while its version is kept.
class ShortWatchTest : public WatchTest {
 protected:
  ShortWatchTest() : WatchTest("2") {}
};

TEST_F(ShortWatchTest, AStalledWatcherIsToldAndHoldsUpNobody) {
  constexpr int kLastVersion = 25;  // 48 MB of events: three times the allowance.
  const auto stalled = StartWatch(Client(server_.address()));
  const auto prompt = StartWatch(client_);
  for (int version = 2; version <= kLastVersion; ++version) {
    Name(2000, 'a' + version, /*add=*/version == 2);
    ASSERT_THAT(prompt->Next(), HasVersion(version));
  }
  absl::StatusOr<v1::Event> event = stalled->Next();
  int version = 2;
  for (; event.ok() && version < kLastVersion; event = stalled->Next()) {
    ASSERT_THAT(event, HasVersion(version++));
  }
  EXPECT_THAT(event, FailsWith(kOutOfRange, "behind"));
}

TEST_F(WatchTest, CancelWakesAWatcherWhetherOrNotTheServerIsUp) {
  for (const bool up : {true, false}) {
    const auto watch = StartWatch(client_);
    if (!up) server_.Kill();
    const std::jthread canceller([&] {
      absl::SleepFor(absl::Milliseconds(200));
      watch->Cancel();
    });
    EXPECT_THAT(watch->Next(), FailsWith(kCancelled, ""));
    EXPECT_THAT(watch->Next(), FailsWith(kCancelled, ""));
  }
  EXPECT_THAT(client_.WatchGraph(kGraph)->Next(), FailsWith(kUnavailable, server_.address()));
}

}  // namespace
}  // namespace waypost::test
