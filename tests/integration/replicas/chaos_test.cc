// Writers, watchers and readers on three replicas, while those and the database crash.
// WAYPOST_CHAOS_FAULTS sets how many crashes there are, and WAYPOST_CHAOS_SEED which.

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <map>
#include <mutex>
#include <random>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "tests/integration/replicas/cluster.h"

namespace waypost::test {
namespace {

constexpr int kReplicas = 3;
constexpr int kWriters = 4;
constexpr int kNodes = 8;
constexpr std::uint64_t kKeptVersions = 150;

using Costs = std::array<std::array<double, kNodes>, kNodes>;

// Sets or removes an edge. It also adds a node of its own, by which events show whose they are.
struct Edit {
  std::vector<v1::Change> Changes() const {
    std::vector changes = {AddNode(MakeNode(marker)),
                           SetEdge(ById(from), ById(to), std::isinf(cost) ? 1 : cost)};
    if (std::isinf(cost)) changes.push_back(RemoveEdge(ById(from), ById(to)));
    return changes;
  }

  std::uint64_t marker;
  std::uint64_t from;
  std::uint64_t to;
  double cost;  // Infinite to remove it.
};

struct Answer {
  int replica;
  std::uint64_t from;
  std::uint64_t to;
  v1::PathResult path;
};

int Setting(const char* name, int otherwise) {
  const char* value = std::getenv(name);
  return value ? std::stoi(value) : otherwise;
}

bool IsPassing(const absl::Status& status) {
  return absl::IsUnavailable(status) || absl::IsDeadlineExceeded(status);
}

Costs FloydWarshall(Costs costs) {
  for (int i = 0; i < kNodes; ++i) costs[i][i] = 0;
  for (int via = 0; via < kNodes; ++via) {
    for (auto& row : costs) {
      for (int to = 0; to < kNodes; ++to) row[to] = std::min(row[to], row[via] + costs[via][to]);
    }
  }
  return costs;
}

void Pause() { std::this_thread::sleep_for(std::chrono::milliseconds(2)); }

class ChaosTest : public testing::Test, protected Cluster {
 protected:
  // Sends each edit to any replica until one answers, and now and then once more.
  void Write(const std::stop_token& stop, std::mt19937 random) {
    const std::array clients = {client(0), client(1), client(2)};
    while (!stop.stop_requested()) {
      // A watch can resume only from a version that is kept.
      if (latest > Watched() + kKeptVersions / 2) {
        Pause();
        continue;
      }
      const std::uint64_t from = random() % kNodes;
      const Edit edit{next_marker++, from, (from + 1 + random() % (kNodes - 1)) % kNodes,
                      random() % 4 == 0 ? 1.0 + random() % 99 : HUGE_VAL};
      absl::StatusOr<v1::EditGraphResponse> answer;
      const auto send = [&] {
        answer = clients[random() % kReplicas].EditGraph("g", edit.Changes(),
                                                         {.request_id = absl::StrCat(edit.marker)});
        retries += IsPassing(answer.status()) ? 1 : 0;
        return !IsPassing(answer.status());
      };
      ASSERT_TRUE(WaitUntil(send) && answer.ok()) << answer.status();
      const std::uint64_t version = answer->version();
      if (random() % 8 == 0) {
        ASSERT_TRUE(WaitUntil(send) && answer.ok()) << answer.status();
        EXPECT_EQ(answer->version(), version);
      }
      const std::lock_guard lock(mutex);
      EXPECT_TRUE(edits.emplace(version, edit).second) << "two edits made version " << version;
      latest = edits.rbegin()->first;
    }
  }

  void Watch(int replica, GraphWatch& watch) {
    absl::StatusOr<v1::Event> event;
    while ((event = watch.Next()).ok()) {
      if (event->kind() == v1::EVENT_KIND_STARTED) continue;
      ASSERT_EQ(event->version(), watched[replica] + 1);
      ASSERT_EQ(event->set_nodes_size(), 1);
      markers[replica].push_back(event->set_nodes(0).id());
      ++watched[replica];
    }
    EXPECT_TRUE(absl::IsCancelled(event.status())) << event.status();
  }

  // Asks for the latest version, or for at least the last that was acknowledged anywhere.
  void Read(const std::stop_token& stop, int replica, std::mt19937 random) {
    for (const Client reader = client(replica); !stop.stop_requested(); Pause()) {
      Ask(reader, replica, random, random() % 2 == 0 ? v1::ReadAt() : AtLeast(latest));
    }
  }

  bool Ask(const Client& reader, int replica, std::mt19937& random, const v1::ReadAt& at) {
    const std::uint64_t from = random() % kNodes;
    const std::uint64_t to = random() % kNodes;
    const auto path = reader.FindPath("g", MakeQuery(ById(from), ById(to)), at);
    EXPECT_TRUE(path.ok() || IsPassing(path.status())) << path.status();
    if (!path.ok()) return false;
    EXPECT_GE(path->version(), at.at_least());
    const std::lock_guard lock(mutex);
    answers.emplace(path->version(), Answer{replica, from, to, *path});
    return true;
  }

  std::uint64_t Watched() const {
    return std::min({watched[0].load(), watched[1].load(), watched[2].load()});
  }

  // Replays the acknowledged edits, and compares every event and answer with the result.
  void CheckHistory() {
    ASSERT_EQ(edits.size(), latest - 1) << "some version was made by no acknowledged edit";
    ASSERT_EQ(answers.rbegin()->first, latest);
    Costs edges;
    for (auto& row : edges) row.fill(HUGE_VAL);
    edges[0][1] = 1;
    for (std::uint64_t version = 1; version <= latest; ++version) {
      SCOPED_TRACE(absl::StrCat("version ", version));
      if (version > 1) {
        const Edit& edit = edits.at(version);
        edges[edit.from][edit.to] = edit.cost;
        for (const auto& seen : markers) ASSERT_EQ(seen.at(version - 2), edit.marker);
      }
      const Costs costs = FloydWarshall(edges);
      for (auto [next, end] = answers.equal_range(version); next != end; ++next) {
        const auto& [replica, from, to, path] = next->second;
        const bool reachable = !std::isinf(costs[from][to]);
        ASSERT_EQ(path.outcome(), reachable ? v1::OUTCOME_FOUND : v1::OUTCOME_UNREACHABLE)
            << replica;
        if (reachable) {
          ASSERT_NEAR(path.cost(), costs[from][to], 1e-9) << replica;
        }
      }
    }
  }

  std::atomic<std::uint64_t> next_marker = kNodes;
  std::atomic<std::uint64_t> latest = 1;
  std::atomic<int> retries = 0;
  std::array<std::atomic<std::uint64_t>, kReplicas> watched = {1, 1, 1};
  std::array<std::vector<std::uint64_t>, kReplicas> markers;

  std::mutex mutex;  // Guards these two, which are keyed by version.
  std::map<std::uint64_t, Edit> edits;
  std::multimap<std::uint64_t, Answer> answers;
};

TEST_F(ChaosTest, TheHistoryIsOneAndWhole) {
  const int seed = Setting("WAYPOST_CHAOS_SEED", 1);
  const int faults = Setting("WAYPOST_CHAOS_FAULTS", 6);
  SCOPED_TRACE(absl::StrCat("seed ", seed));
  std::mt19937 random(seed);
  Add(kReplicas, {"--keep-versions", absl::StrCat(kKeptVersions)});
  ASSERT_EQ(CreateRoad(client(0), "g", 1, kNodes).status(), absl::OkStatus());

  std::array<std::unique_ptr<GraphWatch>, kReplicas> watches;
  std::vector<std::jthread> watchers;
  std::vector<std::jthread> callers;
  for (int i = 0; i < kReplicas; ++i) {
    watches[i] = client(i).WatchGraph("g", 1);
    watchers.emplace_back([&, i] { Watch(i, *watches[i]); });
    callers.emplace_back([this, i, own = random()](const std::stop_token& stop) {
      Read(stop, i, std::mt19937(own));
    });
  }
  for (int i = 0; i < kWriters; ++i) {
    callers.emplace_back(
        [this, own = random()](const std::stop_token& stop) { Write(stop, std::mt19937(own)); });
  }
  for (int fault = 0; !HasFailure(); ++fault) {
    const std::uint64_t target = latest + kKeptVersions / 2 + 10 + random() % 50;
    EXPECT_TRUE(WaitUntil([&] { return latest >= target || HasFailure(); }))
        << "writes have stopped";
    if (fault == faults) break;
    if (fault % 6 == 3) {
      postgres.Crash();
      postgres.Start();
    } else {
      ServerProcess& victim = servers[random() % kReplicas];
      victim.Kill();
      victim.Start();
    }
  }
  callers.clear();
  EXPECT_TRUE(WaitUntil([&] { return Watched() >= latest || HasFailure(); }));
  for (const auto& watch : watches) watch->Cancel();
  watchers.clear();
  ASSERT_FALSE(HasFailure());

  Add(1);  // It knows only what the database holds.
  for (int i = 0; i <= kReplicas; ++i) {
    const Client reader = client(i);
    const v1::GraphInfo info = reader.DescribeGraph("g", AtLeast(latest)).value();
    EXPECT_EQ(info.version(), latest);
    EXPECT_EQ(info.node_count(), next_marker);
    for (int age = 0; age < 50; ++age) EXPECT_TRUE(Ask(reader, i, random, AtVersion(latest - age)));
  }
  CheckHistory();
  std::cout << faults << " faults, " << edits.size() << " edits, " << retries << " retries, "
            << answers.size() << " answers\n";
}

}  // namespace
}  // namespace waypost::test
