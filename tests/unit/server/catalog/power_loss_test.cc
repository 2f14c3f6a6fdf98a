// Killing a process loses nothing that the kernel holds. Here the unsynced bytes go too.

#include <atomic>
#include <cstdlib>
#include <thread>
#include <vector>

#include "gtest/gtest.h"
#include "server/catalog/catalog.h"
#include "server/kinds/general/general_world.h"
#include "server/store/open.h"
#include "tests/support/files.h"
#include "tests/unit/server/model.h"
#include "tests/unit/server/store/faulty_disk.h"

namespace waypost {
namespace {

constexpr int kWriters = 3;
constexpr int kEditsPerRound = 60;

// Each writer counts its edits twice over, in the costs of two edges. A repeat would count too far,
// and half a batch would leave the two apart.
Ticks Count(const Graph& graph, int writer, EdgeKey key) {
  const auto arcs = graph.OutArcs(*graph.Find(NodeId('A' + writer)));
  return arcs[key].cost;
}

absl::StatusOr<Version> Increment(Catalog& catalog, int writer, Ticks count) {
  const auto describe = [&](GraphEditor& editor) {
    for (const EdgeKey key : {0, 1}) {
      editor.SetEdge(
          {NodeId('A' + writer), NodeId('Z'), key, Count(editor.graph(), writer, key) + 1});
    }
    return absl::OkStatus();
  };
  return catalog.Edit("g", describe, {.request_id = std::to_string(count * kWriters + writer)}, {});
}

TEST(PowerLossTest, LosesNothingAcknowledgedAndAppliesARetryOnce) {
  const char* const setting = std::getenv("WAYPOST_CRASH_ROUNDS");
  const int rounds = setting != nullptr ? std::stoi(setting) : 20;
  test::FaultyDisk disk;
  const test::TempDir directory;
  const auto open = [&] {
    return Catalog::Open(OpenStore(directory.Path("store")).value(), {.retention = {.versions = 4}})
        .value();
  };
  std::unique_ptr<Catalog> catalog = open();
  const Graph start = test::Model::Parse("A>Z 0, A>Z 0, B>Z 0, B>Z 0, C>Z 0, C>Z 0").Build();
  ASSERT_TRUE(catalog->Create({"g"}, CreateGeneralWorld(start), {}, {}).ok());

  std::array<Ticks, kWriters> acknowledged{};
  int struck_rounds = 0;
  for (int round = 0; round < rounds; ++round) {
    SCOPED_TRACE(testing::Message() << "round " << round);
    disk.Inject(test::FaultyDisk::Fault::kPowerLoss, test::Random(round).Between(0, 1200));
    std::vector<std::jthread> threads;
    threads.reserve(kWriters + 1);
    for (int writer = 0; writer < kWriters; ++writer) {
      threads.emplace_back([&, writer] {
        Ticks& count = acknowledged[writer];
        for (int i = 0; i < kEditsPerRound && Increment(*catalog, writer, count + 1).ok(); ++i)
          ++count;
      });
    }
    threads.emplace_back([&] {
      for (int i = 0; i < 5; ++i) catalog->CompactStore({}).IgnoreError();
    });
    threads.clear();
    struck_rounds += disk.struck();
    catalog = nullptr;
    disk.Revive(round % 2 * round);

    catalog = open();
    Version edits = 0;
    for (int writer = 0; writer < kWriters; ++writer) {
      ASSERT_GE(Count(catalog->Pin("g").value()->world().graph(), writer, 0), acknowledged[writer]);
      ASSERT_TRUE(Increment(*catalog, writer, ++acknowledged[writer]).ok());
      ASSERT_TRUE(Increment(*catalog, writer, acknowledged[writer]).ok());
      for (const EdgeKey key : {0, 1}) {
        ASSERT_EQ(Count(catalog->Pin("g").value()->world().graph(), writer, key),
                  acknowledged[writer]);
      }
      edits += acknowledged[writer];
    }
    ASSERT_EQ(catalog->Pin("g").value()->version(), 1 + edits);
  }
  EXPECT_GT(struck_rounds, rounds / 2);
  RecordProperty("struck_rounds", struck_rounds);
}

}  // namespace
}  // namespace waypost
