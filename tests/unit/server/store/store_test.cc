#include <algorithm>
#include <atomic>
#include <thread>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "server/store/compaction.h"
#include "server/store/open.h"
#include "tests/support/files.h"
#include "tests/unit/server/store/faulty_disk.h"
#include "tests/unit/server/store/postgres.h"
#include "tests/unit/server/store/store_model.h"

namespace waypost::test {
namespace {

using Fault = FaultyDisk::Fault;

class StoreTest : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override { ASSERT_OK(world.Open()); }
  Store& store() { return world.store(); }
  absl::Status Commit(const std::string& name, std::vector<Write> writes) {
    return store().Commit(name, writes);
  }

  FaultyDisk disk;
  TempDir dir;
  StoreModel world{GetParam() == "Postgres" ? Postgres::Get().NewDatabase() : dir.Path("data")};
};
INSTANTIATE_TEST_SUITE_P(, StoreTest, testing::Values("Sqlite", "Postgres"),
                         [](const auto& test) { return test.param; });

// What needs the faulty disk, or the size of a file.
using DiskTest = StoreTest;
INSTANTIATE_TEST_SUITE_P(, DiskTest, testing::Values("Sqlite"),
                         [](const auto& test) { return test.param; });

TEST_P(StoreTest, AgreesWithTheModel) {
  for (int step = 0; step < (GetParam() == "Sqlite" ? 600 : 100); ++step) {
    SCOPED_TRACE(step);
    ASSERT_OK(world.DoSomething());
    if (step % 50 == 0) {
      ASSERT_OK(world.Open());
    }
    ASSERT_TRUE(world.Agrees());
  }
}

TEST_P(StoreTest, TakesNoNameForSql) {
  for (const char* name : {"'); DROP TABLE versions; --", "a", "A", "_", "%", "\\x61", "$1 ?1 \"",
                           "1", "1.0", "NULL", "東京"}) {
    ASSERT_OK(world.Create(name, Ring(3)));
    ASSERT_OK(world.Edit(name));
  }
  ASSERT_OK(world.Open());
  EXPECT_TRUE(world.Agrees());
}

TEST_P(StoreTest, AbortsAllOfAWriteThatLostARace) {
  ASSERT_OK(world.Create("a", Ring(3)));
  const StepId root = world.Head("a");
  const StepId discarded = store().Stage(*Ring(3).Build(), Deadline()).value();
  store().Discard(discarded);
  const Delta delta;
  const Write sound{Origin::kEdited, 2, store().NewStep(), root, &delta, 1.5, Receipt{}};
  for (const Write& bad : {Write{Origin::kForked, 2, root}, Write{Origin::kForked, 4, root},
                           Write{Origin::kForked, 3, store().NewStep()},
                           Write{Origin::kEdited, 3, store().NewStep(), discarded, &delta},
                           Write{Origin::kCreated, 3, discarded}}) {
    EXPECT_TRUE(absl::IsAborted(Commit("a", {sound, bad})));
    EXPECT_TRUE(world.Agrees());
  }
  ASSERT_OK(Commit("a", {sound}));
}

TEST_P(StoreTest, SquashesOnlyWhatNothingElseNeeds) {
  ASSERT_OK(world.Create("a", Ring(3)));
  std::vector<StepId> run = {world.Head("a")};
  for (int i = 0; i < 2; ++i) {
    ASSERT_OK(world.Edit("a"));
    run.push_back(world.Head("a"));
  }
  const Delta delta = Compose(*store().ReadDelta(run[1]), *store().ReadDelta(run[2]));
  const std::span deltas = std::span(run).subspan(1);
  EXPECT_TRUE(
      absl::IsAborted(store().Squash(run[0], deltas, delta)));  // A version refers to the first.
  ASSERT_OK(world.Trim(1));
  const Delta none;
  ASSERT_OK(Commit("b", {{Origin::kEdited, 0, store().NewStep(), run[1], &none}}));
  EXPECT_TRUE(absl::IsAborted(store().Squash(run[0], deltas, delta)));  // A step does.
  ASSERT_OK(Commit("b", {Write{}}));
  ASSERT_OK(world.Trim(1));
  EXPECT_TRUE(absl::IsAborted(store().Squash(run[0], run, delta)));  // A root has no parent.
  ASSERT_OK(store().Squash(run[0], deltas, delta));
  EXPECT_TRUE(absl::IsAborted(store().ReadDelta(run[1]).status()));
  EXPECT_TRUE(world.Agrees());
}

TEST_P(StoreTest, AbortsASquashWhoseFirstStepWasRewritten) {
  ASSERT_OK(world.Create("a", Ring(3)));
  std::vector<StepId> run = {world.Head("a")};
  for (int i = 0; i < 3; ++i) {
    ASSERT_OK(world.Edit("a"));
    run.push_back(world.Head("a"));
  }
  ASSERT_OK(world.Trim(1));
  const Delta early = Compose(*store().ReadDelta(run[1]), *store().ReadDelta(run[2]));
  const Delta late = Compose(*store().ReadDelta(run[2]), *store().ReadDelta(run[3]));
  ASSERT_OK(store().Squash(run[0], std::span(run).subspan(1, 2), early));
  EXPECT_TRUE(absl::IsAborted(store().Squash(run[1], std::span(run).subspan(2), late)));
  EXPECT_TRUE(world.Agrees());
}

TEST_P(StoreTest, ForksKeepSharingAfterTheirParentIsGone) {
  const auto steps = [&] { return store().ReadManifest()->steps; };
  const auto churn = [&](const std::string& name) {
    ASSERT_OK(world.Edit(name, 100));
    ASSERT_OK(world.Trim(1));
    ASSERT_OK(world.Compact());
  };
  ASSERT_OK(world.Create("parent", Ring(50)));
  const StepId root = world.Head("parent");
  for (int i = 0; i < 5; ++i) ASSERT_OK(world.Fork("parent", absl::StrCat(i)));
  ASSERT_OK(world.Delete("parent"));
  for (int i = 0; i < 5; ++i) churn(absl::StrCat(i));
  ASSERT_OK(world.Open());
  EXPECT_TRUE(world.Agrees());
  EXPECT_EQ(steps().size(), 6U);
  EXPECT_EQ(std::ranges::count(steps(), root, &Manifest::Step::parent), 5);

  // The last one left has nobody to share with.
  for (int i = 1; i < 5; ++i) ASSERT_OK(world.Delete(absl::StrCat(i)));
  churn("0");
  EXPECT_EQ(steps().size(), 1U);
  EXPECT_TRUE(world.Agrees());
}

TEST_P(StoreTest, TrimKeepsTheLatestVersion) {
  ASSERT_OK(world.Create("a", Ring(3)));
  ASSERT_OK(world.Edit("a", 300));
  ASSERT_OK(store().Trim({{"a", UINT64_MAX}, {"unknown", 5}}, 0, Deadline()));
  const Manifest manifest = store().ReadManifest().value();
  EXPECT_THAT(manifest.graphs.at("a").versions,
              testing::ElementsAre(testing::FieldsAre(301U, world.Head("a"), Origin::kEdited)));
  EXPECT_THAT(store().ReadReceipts().value(), testing::IsEmpty());
}

TEST_P(DiskTest, GivesBackTheSpaceOfWhatIsDeletedOrNeverCommitted) {
  const std::uintmax_t empty = world.FileBytes();
  const Items items = Ring(100'000);
  const WorldPtr graph = items.Build();
  ASSERT_OK(store().Stage(*graph, Deadline()).status());
  ASSERT_OK(world.Open());
  EXPECT_GT(world.FileBytes(), empty + 500'000);
  EXPECT_THAT(store().ReadManifest()->steps, testing::IsEmpty());

  int checks = 0;
  const Deadline midway(Deadline::Clock::time_point::max(), [&] { return ++checks > 2; });
  EXPECT_TRUE(absl::IsCancelled(store().Stage(*graph, midway).status()));
  store().Discard(store().Stage(*graph, Deadline()).value());
  const StepId kept = store().Stage(*graph, Deadline()).value();
  ASSERT_OK(world.Trim(1));
  ASSERT_OK(Commit("a", {{Origin::kCreated, 1, kept}}));
  EXPECT_EQ(Items::Of(store().ReadRoot(kept, {}).value()), items);

  ASSERT_OK(Commit("a", {{.version = 1}}));
  ASSERT_OK(world.Trim(1));
  EXPECT_EQ(world.FileBytes(), empty);
}

TEST_P(StoreTest, TakesConcurrentCommitsWhileItCompacts) {
  constexpr int kWriters = 4;
  const Version last = GetParam() == "Sqlite" ? 300 : 150;
  ASSERT_OK(world.Create("base", Ring(3)));
  std::vector<Items> expected(kWriters, Ring(3));
  std::map<std::string, Version> oldest;
  std::atomic<int> running = kWriters;
  std::vector<std::jthread> writers;
  for (int i = 0; i < kWriters; ++i) {
    oldest[absl::StrCat(i)] = last;
    writers.emplace_back([&, i] {
      Random random(i);
      Write write{Origin::kForked, 1, world.Head("base")};
      Delta delta;
      while (true) {
        EXPECT_EQ(Commit(absl::StrCat(i), {write}), absl::OkStatus());
        // A failure must not spoil the rest of its group.
        EXPECT_TRUE(absl::IsAborted(Commit(absl::StrCat(i), {write})));
        if (write.version == last) break;
        expected[i].Apply(delta = RandomDelta(expected[i], random));
        write = {Origin::kEdited, write.version + 1, store().NewStep(), write.step, &delta};
      }
      --running;
    });
  }
  while (running > 0) {
    ASSERT_OK(store().Trim(oldest, 0, Deadline()));
    ASSERT_OK(Compact(store(), [](StepId) { return nullptr; }, Deadline()));
  }
  const Holdings stored = Holdings::Read(store()).value();
  for (int i = 0; i < kWriters; ++i) {
    EXPECT_EQ(stored.graphs.at(absl::StrCat(i)).versions.at(last).items, expected[i]);
  }
}

TEST_P(DiskTest, SyncsOnceForACommit) {
  ASSERT_OK(world.Create("a", Ring(3)));
  const std::int64_t before = disk.sync_count();
  ASSERT_OK(world.Edit("a", 10));
  EXPECT_EQ(disk.sync_count(), before + 1);
}

TEST_P(DiskTest, RefusesWritesWhileTheDiskIsFull) {
  for (int operations = 0; operations < 100; ++operations) {
    SCOPED_TRACE(operations);
    disk.Inject(Fault::kFull, operations);
    absl::Status status;
    while (status.ok()) status = world.DoSomething();
    ASSERT_TRUE(absl::IsResourceExhausted(status)) << status;
    ASSERT_OK(Holdings::Read(store()).status());
    disk.Revive();
    ASSERT_TRUE(world.Agrees());
    ASSERT_OK(world.DoSomething());
  }
}

TEST_P(DiskTest, RefusesWritesAfterAFailedSyncUntilReopened) {
  for (int operations = 0; operations < 300; operations += 5) {
    SCOPED_TRACE(operations);
    disk.Inject(Fault::kFailedSync, operations);
    while (!disk.struck()) world.DoSomething().IgnoreError();
    EXPECT_TRUE(absl::IsUnavailable(Commit("other", {Write{}})));
    ASSERT_OK(Holdings::Read(store()).status());
    ASSERT_OK(world.Open());
    ASSERT_TRUE(world.Agrees());
  }
}

TEST_P(DiskTest, LosesNothingAcknowledgedWhenThePowerFails) {
  Random random(1);
  for (int round = 0; round < 200; ++round) {
    SCOPED_TRACE(round);
    disk.Inject(Fault::kPowerLoss, random.Between(0, round % 4 == 0 ? 20 : 600));
    absl::Status status = world.Open();
    while (status.ok()) status = world.DoSomething();
    ASSERT_TRUE(absl::IsUnavailable(status)) << status;
    world.Close();
    disk.Revive(round % 3 == 0 ? 0 : round);
    ASSERT_OK(world.Open());
    ASSERT_TRUE(world.Agrees());
  }
}

TEST_P(DiskTest, SurvivesLosingPowerAtAnyMomentOfItsFirstUse) {
  for (int operations = 1, finished = false; !finished; ++operations) {
    SCOPED_TRACE(operations);
    StoreModel fresh(dir.Path(absl::StrCat(operations)));
    disk.Inject(Fault::kPowerLoss, operations);
    finished = fresh.Open().ok() && fresh.Create("a", Ring(3)).ok();
    fresh.Close();
    disk.Revive(operations);
    ASSERT_OK(fresh.Open());
    ASSERT_TRUE(fresh.Agrees());
  }
}

TEST(MemoryStoreTest, OnlyHandsOutIds) {
  const std::unique_ptr<Store> store = OpenStore(":memory:").value();
  ASSERT_OK(store->Accept());
  const Write write{Origin::kCreated, 1, store->Stage(*Ring(3).Build(), Deadline()).value()};
  EXPECT_GT(store->NewStep(), write.step);
  ASSERT_OK(store->Commit("a", {&write, 1}));
  EXPECT_EQ(Holdings::Read(*store).value(), Holdings());
}

}  // namespace
}  // namespace waypost::test
