#include "server/catalog/catalog.h"

#include <atomic>
#include <thread>
#include <vector>

#include "gtest/gtest.h"
#include "server/kinds/general/general_world.h"
#include "server/kinds/tree_index.h"
#include "server/query/path_plan.h"
#include "server/query/reachability_query.h"
#include "server/store/open.h"
#include "tests/support/files.h"
#include "tests/unit/server/model.h"

namespace waypost {
namespace {

// A chain from 0, whose edges each cost 1.
Graph Chain(std::uint64_t edges) {
  test::Model model;
  for (std::uint64_t i = 0; i <= edges; ++i) {
    model.nodes[NodeId{i}] = {.id = NodeId{i}, .position = Position{1.0 * i, 0, 0}};
    if (i > 0) model.edges[{NodeId{i - 1}, NodeId{i}, 0}] = 1;
  }
  return model.Build();
}

Ticks CostToEnd(const Snapshot& snapshot) {
  const Graph& graph = snapshot.world().graph();
  const NodeIndex end = *graph.Find(NodeId{graph.stats().nodes - 1});
  return FindPath(snapshot, {*graph.Find(NodeId{0}), end, SelectAlgorithm(snapshot)}, {})->cost;
}

const SeparatorTree& GetTree(const SnapshotPtr& snapshot) {
  return dynamic_cast<const TreeIndex&>(snapshot->index()).tree().value();
}

class CatalogTest : public testing::Test {
 protected:
  void Open(const CatalogOptions& options = {}) {
    catalog_ = nullptr;
    catalog_ = Catalog::Open(OpenStore(directory_.Path("store")).value(), options).value();
  }

  absl::StatusOr<Version> SetCost(const std::string& name, std::uint64_t from, Ticks cost,
                                  const CommitOptions& options = {}) {
    const auto describe = [&](GraphEditor& editor) {
      editor.SetEdge({NodeId{from}, NodeId{from + 1}, 0, cost});
      return absl::OkStatus();
    };
    return catalog_->Edit(name, describe, options, {});
  }

  // Adds one node to the end of a chain.
  absl::StatusOr<Version> Extend(const std::string& name) {
    const auto describe = [&](GraphEditor& editor) {
      const std::uint64_t end = editor.graph().stats().nodes;
      const absl::Status status =
          editor.SetNode({.id = NodeId{end}, .position = Position{1.0 * end, 0, 0}});
      editor.SetEdge({NodeId{end - 1}, NodeId{end}, 0, 1});
      return status;
    };
    return catalog_->Edit(name, describe, {}, {});
  }

  test::TempDir directory_;
  std::unique_ptr<Catalog> catalog_;
};

TEST(EventLogTest, KeepsOldEventsOnlyWhileAWatcherNeedsThem) {
  EventLog log(0);
  const auto append = [&](Version version) {
    log.Append({.kind = Event::kReplaced, .version = version}, /*oldest_kept=*/version - 1);
  };
  auto watcher = std::make_shared<Signal>();
  log.Subscribe(0, watcher);
  for (Version version = 1; version <= 10; ++version) append(version);
  EXPECT_EQ(log.ReadAfter(0, 100).value().size(), 10U);

  log.Subscribe(4, watcher);
  append(11);
  EXPECT_TRUE(absl::IsOutOfRange(log.ReadAfter(3, 100).status()));
  EXPECT_EQ(log.ReadAfter(4, 100).value().size(), 7U);

  watcher = nullptr;
  append(12);
  EXPECT_TRUE(absl::IsOutOfRange(log.ReadAfter(10, 100).status()));
  EXPECT_EQ(log.ReadAfter(11, 100).value().size(), 1U);
}

TEST_F(CatalogTest, ReadersAreRightWhileEveryKindOfWriterRuns) {
  constexpr int kWriters = 3;
  constexpr int kEditsEach = 600;
  Open({.retention = {.versions = 8}});
  ASSERT_EQ(*catalog_->Create({"g"}, CreateGeneralWorld(Chain(1)), {}, {}), 1U);
  const std::shared_ptr<EventLog> events = catalog_->Find("g").value()->events();

  std::atomic<int> writing = kWriters;
  std::vector<std::jthread> threads;
  const auto meanwhile = [&](auto work) {
    threads.emplace_back([&, work]() mutable {
      for (int round = 0; writing > 0 && round < 100'000; ++round) {
        work();
        std::this_thread::sleep_for(std::chrono::microseconds(200));
      }
    });
  };
  // Each edit adds a node, so a version's number is the cost of its chain.
  meanwhile([&] {
    const SnapshotPtr snapshot = *catalog_->Pin("g");
    ASSERT_EQ(CostToEnd(*snapshot), snapshot->version());
  });
  const auto watcher = std::make_shared<Signal>();
  events->Subscribe(1, watcher);
  meanwhile([&, seen = Version{1}]() mutable {
    events->Subscribe(seen, watcher);
    const std::vector<Event> batch = events->ReadAfter(seen, 50).value();
    for (const Event& event : batch) ASSERT_EQ(event.version, ++seen);
  });
  meanwhile([&] {
    if (!catalog_->Fork("g", {}, {"fork", true}, 1, {}).ok() || !Extend("fork").ok()) return;
    if (const auto fork = catalog_->Pin("fork"); fork.ok()) {
      ASSERT_EQ(CostToEnd(**fork), (*fork)->world().graph().stats().edges);
    }
  });
  meanwhile([&] { catalog_->RebuildIndexes({}); });
  meanwhile([&] { catalog_->ExpireLeases(0.6); });
  meanwhile([&] { ASSERT_TRUE(catalog_->CompactStore({}).ok()); });
  for (int i = 0; i < kWriters; ++i) {
    threads.emplace_back([&] {
      for (int edit = 0; edit < kEditsEach; ++edit) {
        const Version version = Extend("g").value();
        EXPECT_GE(catalog_->Pin("g").value()->version(), version);
      }
      --writing;
    });
  }
  threads.clear();
  Open();
  EXPECT_EQ(CostToEnd(**catalog_->Pin("g")), 1 + kWriters * kEditsEach);
}

TEST_F(CatalogTest, AForkOntoItselfLosesNoEditOfItsBatch) {
  Open();
  ASSERT_TRUE(catalog_->Create({"g"}, CreateGeneralWorld(Chain(1)), {}, {}).ok());
  std::vector<std::jthread> threads(6);
  for (std::size_t i = 0; i < threads.size(); ++i) {
    threads[i] = std::jthread([&, i] {
      for (int round = 0; round < 100; ++round) {
        EXPECT_TRUE((i % 2 == 0 ? Extend("g") : catalog_->Fork("g", {}, {"g", true}, {}, {})).ok());
      }
    });
  }
  threads.clear();
  Open();
  EXPECT_EQ(CostToEnd(**catalog_->Pin("g")), 301);
}

TEST_F(CatalogTest, RenewalSwapsInAFreshIndexAtTheSameVersion) {
  Open();
  ASSERT_TRUE(catalog_->Create({"g"}, CreateGeneralWorld(Chain(600)), {}, {}).ok());
  for (int i = 0; i < 400; ++i) ASSERT_TRUE(Extend("g").ok());
  const SnapshotPtr worn = *catalog_->Pin("g");
  ASSERT_TRUE(GetTree(worn).HasWear(kMaxNodes));
  ASSERT_TRUE(catalog_->Fork("g", {}, {"fork"}, {}, {}).ok());
  catalog_->RebuildIndexes({});

  const SnapshotPtr fresh = *catalog_->Pin("g");
  EXPECT_EQ(fresh->version(), worn->version());
  EXPECT_FALSE(GetTree(fresh).HasWear(kMaxNodes));
  EXPECT_EQ(CostToEnd(*fresh), 1000);
  // The fork has made no changes of its own, so it goes on sharing.
  EXPECT_EQ(GetTree(catalog_->Pin("fork").value()).root(), GetTree(worn).root());
}

TEST_F(CatalogTest, TheIndexComesBackOnceSumsAreInRangeAgain) {
  Open();
  ASSERT_TRUE(catalog_->Create({"g"}, CreateGeneralWorld(Chain(2000)), {}, {}).ok());
  ASSERT_TRUE(SetCost("g", 1000, kMaxTicks).ok());
  EXPECT_FALSE(catalog_->Pin("g").value()->index().GetInfo().status.ok());
  EXPECT_EQ(CostToEnd(**catalog_->Pin("g")), kMaxTicks + 1999);
  ASSERT_TRUE(SetCost("g", 1000, 2).ok());
  catalog_->RebuildIndexes({});
  EXPECT_TRUE(catalog_->Pin("g").value()->index().GetInfo().status.ok());
  EXPECT_EQ(CostToEnd(**catalog_->Pin("g")), 2001);
}

TEST_F(CatalogTest, ForksShareTheirIndexAfterTheParentGoesAndARestart) {
  Open({.retention = {.versions = 2}});
  ASSERT_TRUE(catalog_->Create({"g"}, CreateGeneralWorld(Chain(2000)), {}, {}).ok());
  for (int i = 0; i < 100; ++i) ASSERT_TRUE(SetCost("g", i, 2).ok());
  for (const std::string name : {"a", "b"}) {
    ASSERT_TRUE(catalog_->Fork("g", {}, {name}, {}, {}).ok());
    for (int i = 0; i < 100; ++i) ASSERT_TRUE(SetCost(name, 0, name[0] + i).ok());
  }
  ASSERT_TRUE(catalog_->Delete("g", {}).ok());
  ASSERT_TRUE(catalog_->CompactStore({}).ok());
  Open({.retention = {.versions = 2}});

  const SnapshotPtr a = *catalog_->Pin("a"), b = *catalog_->Pin("b");
  EXPECT_EQ(CostToEnd(*a), 2098 + 'a' + 99);
  EXPECT_EQ(CostToEnd(*b), 2098 + 'b' + 99);
  const NodeIndex end = *a->world().graph().Find(NodeId{1999});
  EXPECT_EQ(a->world().graph().OutArcs(end).data(), b->world().graph().OutArcs(end).data());
  const int side = SideAt(GetTree(a).address(end), 0);
  EXPECT_EQ(GetTree(a).root()->children[side], GetTree(b).root()->children[side]);
}

TEST_F(CatalogTest, KeepsOldVersionsOnlyWithinItsBytes) {
  Open({.retention = {.bytes = 40'000}});
  ASSERT_TRUE(catalog_->Create({"g"}, CreateGeneralWorld(Chain(2000)), {}, {}).ok());
  for (int i = 0; i < 50; ++i) ASSERT_TRUE(SetCost("g", 40 * i, 2).ok());
  const Version oldest = catalog_->Find("g").value()->GetOldest().version;
  EXPECT_GT(oldest, 30U);
  EXPECT_LT(oldest, 50U);
}

TEST_F(CatalogTest, ReadingOldVersionsAfterARestartDropsNone) {
  const CatalogOptions options{.retention = {.bytes = 4 << 20}};
  Open(options);
  ASSERT_TRUE(catalog_->Create({"g"}, CreateGeneralWorld(Chain(20'000)), {}, {}).ok());
  for (int i = 0; i < 50; ++i) ASSERT_TRUE(SetCost("g", 400 * i, 2).ok());
  Open(options);
  for (Version version = 1; version <= 51; ++version)
    EXPECT_EQ(CostToEnd(**catalog_->Pin("g", {ReadAt::kExactly, version})), 19'999 + version);
  ASSERT_TRUE(SetCost("g", 1, 2).ok());
  EXPECT_EQ(catalog_->Find("g").value()->GetOldest().version, 1U);
}

TEST_F(CatalogTest, ARequestThatCannotFitDropsNoVersion) {
  Open({.memory_bytes = 2 * GetResidentBytes() + (256 << 20)});
  ASSERT_TRUE(catalog_->Create({"g"}, CreateGeneralWorld(Chain(1)), {}, {}).ok());
  ASSERT_TRUE(SetCost("g", 0, 2).ok());
  const Deadline deadline = catalog_->GetBackgroundDeadline();
  EXPECT_TRUE(
      absl::IsResourceExhausted(deadline.Reserve(catalog_->memory().bytes() / 100 * 85).status()));
  EXPECT_EQ(catalog_->Find("g").value()->GetOldest().version, 1U);
}

TEST_F(CatalogTest, ForgetsOnlyTheOldestRequestIds) {
  Open({.kept_request_ids = 2});
  ASSERT_TRUE(catalog_->Create({"g"}, CreateGeneralWorld(Chain(1)), {}, {}).ok());
  for (const char* id : {"a", "b", "c"}) ASSERT_TRUE(SetCost("g", 0, 5, {.request_id = id}).ok());
  ASSERT_TRUE(catalog_->CompactStore({}).ok());
  Open({.kept_request_ids = 2});
  EXPECT_EQ(*SetCost("g", 0, 5, {.request_id = "b"}), 3U);
  EXPECT_EQ(*SetCost("g", 0, 5, {.request_id = "a"}), 5U);
}

}  // namespace
}  // namespace waypost
