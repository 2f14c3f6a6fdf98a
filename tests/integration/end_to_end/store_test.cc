// What the server does when its disk, its files or its process fail.

#include <sys/resource.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <random>
#include <string>
#include <thread>
#include <tuple>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "tests/integration/end_to_end/durable_fixture.h"
#include "tests/support/process.h"

namespace waypost::test {
namespace {

using enum absl::StatusCode;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

// 0 -> 1 -> 2 and so on.
std::vector<v1::Edge> Chain(int edge_count, double cost) {
  std::vector<v1::Edge> edges(edge_count);
  for (int i = 0; i < edge_count; ++i) edges[i] = MakeEdge(i, i + 1, cost);
  return edges;
}

class StoreTest : public DurableTest {
 protected:
  StoreTest() { Draw("A>B 1, B>C 2, A>C 9"); }

  // The contents of the store's files, by path.
  std::map<std::string, std::string> Files() const {
    std::map<std::string, std::string> files;
    for (const auto& file : std::filesystem::directory_iterator(StorePath())) {
      files[file.path()] = ReadFile(file.path());
    }
    return files;
  }

  void ExpectRefusal(const std::string& cause) const {
    Process server("waypost-server", {"--listen", "127.0.0.1:0", "--store", StorePath()});
    ASSERT_EQ(server.AwaitFirstLine(), std::nullopt);
    EXPECT_EQ(server.Wait(), 2);
    EXPECT_THAT(server.err(), HasSubstr(StorePath()));
    EXPECT_THAT(server.err(), HasSubstr(cause));
  }
};

TEST_F(StoreTest, ASecondServerIsRefused) {
  ExpectRefusal("another");
  EXPECT_THAT(Edit({Road('A', 'B', 2)}), HasVersion(2));
  Restart();
  EXPECT_EQ(Cost(kGraph), "4");
}

TEST_F(StoreTest, ADamagedStoreIsRefusedAndLeftUntouched) {
  // Random ids do not compress, so the file is mostly data, and little of it is unused space.
  std::mt19937_64 random(1);
  std::vector<v1::Edge> edges(20'000);
  for (v1::Edge& edge : edges) edge = MakeEdge(random(), random(), 1);
  ASSERT_THAT(Create("noise", edges), IsOk());
  server_.Stop();
  std::string path;
  std::string sound;
  for (const auto& [file, contents] : Files()) {
    if (contents.size() > sound.size()) std::tie(path, sound) = std::tie(file, contents);
  }
  std::string flipped = sound;
  flipped[sound.size() / 2 + 100] ^= 1;
  for (const std::string& damaged :
       {flipped, sound.substr(0, sound.size() / 2), std::string(sound.size(), 'x')}) {
    std::ofstream(path, std::ios::binary) << damaged;
    const auto before = Files();
    ExpectRefusal("damaged");
    EXPECT_TRUE(Files() == before);
  }
  std::ofstream(path, std::ios::binary) << sound;
  server_.Start();
  AwaitServer();
  EXPECT_EQ(Cost(kGraph), "3");
}

TEST_F(StoreTest, AFullDiskRefusesWritesWhileQueriesGoOn) {
  const auto is_full = FailsWith(kResourceExhausted, "");
  const auto add = [&](int id) {
    return Edit({AddNode(MakeNode(1000 + id, std::string(1000, 'x'))), Road('A', 'C', -id)},
                {.request_id = absl::StrCat(id)});
  };
  server_.LimitFileSize(512 << 10);
  int version = 1;
  absl::Status status;
  while (version < 10'000 && (status = add(version + 1).status()).ok()) ++version;
  ASSERT_GT(version, 1);
  EXPECT_THAT(status, is_full);
  server_.LimitFileSize(0);  // Otherwise the server makes room, by reusing its log.
  EXPECT_THAT(add(version + 1), is_full);
  EXPECT_THAT(Create("chain", Chain(20'000, 1)), is_full);
  EXPECT_THAT(client_.ForkGraph(kGraph, "copy"), is_full);
  EXPECT_THAT(client_.DeleteGraph(kGraph), is_full);
  EXPECT_THAT(GraphNames(), ElementsAre(kGraph));
  EXPECT_THAT(client_.DescribeGraph(kGraph), HasVersion(version));
  EXPECT_EQ(Cost(kGraph), absl::StrCat(-version));

  server_.LimitFileSize(RLIM_INFINITY);
  ++version;
  EXPECT_THAT(add(version), HasVersion(version));
  Restart();
  EXPECT_EQ(client_.DescribeGraph(kGraph).value().node_count(), 2 + version);
  EXPECT_EQ(Cost(kGraph), absl::StrCat(-version));
}

// Makes writes 1, 2, 3 and so on to graphs of its own, or to its own part of a shared one.
struct Writer {
  // Makes write `n`, with a request id.
  std::function<absl::Status(int n)> write;
  // Returns the last write that the server shows, and checks that it shows it whole.
  std::function<int()> read;
  int acknowledged = 0;
};

class CrashTest : public DurableTest {
 protected:
  static constexpr int kEditors = 3;
  static constexpr int kRing = 20;

  static WriteOptions Id(const auto&... parts) { return {.request_id = absl::StrCat(parts...)}; }

  // Write n gives every edge of the editor's ring the cost n. All editors share kGraph.
  Writer Editor(int editor) {
    const auto write = [this, editor](int n) {
      std::vector<v1::Change> changes(kRing);
      for (int i = 0; i < kRing; ++i)
        changes[i] = SetEdge(ById(i), ById((i + 1) % kRing), n, editor);
      return Edit(changes, Id(editor, "/", n)).status();
    };
    const auto read = [this, editor] {
      std::vector<double> costs;
      for (const auto graph = Export(kGraph).value(); const v1::Edge& edge : graph.edges()) {
        if (edge.key() == static_cast<std::uint32_t>(editor)) costs.push_back(edge.cost());
      }
      if (costs.empty()) return 0;
      EXPECT_EQ(costs, std::vector(kRing, costs[0]));
      return static_cast<int>(costs[0]);
    };
    return {write, read};
  }

  // Write n replaces a large graph with one whose edges all cost n.
  Writer Creator() {
    static constexpr int kEdges = 30'000;
    const auto write = [this](int n) {
      return Create("large", Chain(kEdges, n), {}, {.replace = true, .write = Id(n)}).status();
    };
    const auto read = [this] {
      const int n = client_.DescribeGraph("large").value().version() - 1;
      if (n == 0) return n;
      EXPECT_EQ(client_.FindPath("large", MakeQuery(ById(0), ById(kEdges))).value().cost(),
                1.0 * n * kEdges);
      return n;
    };
    return {write, read};
  }

  // Odd writes fork kGraph under a new name, and even ones delete the fork before.
  Writer Forker() {
    const auto write = [this](int n) {
      if (n % 2 == 1)
        return client_.ForkGraph(kGraph, absl::StrCat("fork", n), {.write = Id(n)}).status();
      return client_.DeleteGraph(absl::StrCat("fork", n - 3), Id(n)).status();
    };
    const auto read = [this] {
      std::vector<int> forks;
      for (const std::string& name : GraphNames()) {
        if (!name.starts_with("fork")) continue;
        forks.push_back(std::stoi(name.substr(4)));
        EXPECT_EQ(Export(name).value().nodes_size(), kRing);
      }
      if (forks.size() == 1) return forks[0] + 1;
      EXPECT_EQ(forks.size(), 2);
      EXPECT_EQ(std::abs(forks.at(0) - forks.at(1)), 2);
      return std::max(forks[0], forks[1]);
    };
    return {write, read};
  }
};

TEST_F(CrashTest, LosesNothingAcknowledgedAndAppliesARetryOnce) {
  const char* const rounds_asked = std::getenv("WAYPOST_CRASH_ROUNDS");
  const int rounds = rounds_asked == nullptr ? 10 : std::stoi(rounds_asked);
  std::vector<v1::Node> ring(kRing);
  for (int id = 0; id < kRing; ++id) ring[id] = MakeNode(id);
  ASSERT_THAT(Create(kGraph, {}, ring), HasVersion(1));
  ASSERT_THAT(Create("large", {}), HasVersion(1));
  ASSERT_THAT(client_.ForkGraph(kGraph, "fork-1"), IsOk());
  std::vector<Writer> writers = {Editor(0), Editor(1), Editor(2), Creator(), Forker()};

  std::mt19937 random(1);
  int applied_unacknowledged = 0;
  for (int round = 0; round < rounds && !HasFailure(); ++round) {
    SCOPED_TRACE(absl::StrCat("round ", round));
    std::vector<std::jthread> threads;
    threads.reserve(writers.size());
    for (Writer& writer : writers) {
      threads.emplace_back([&writer] {
        absl::Status status;
        for (int i = 0; i < 1'000'000 && (status = writer.write(writer.acknowledged + 1)).ok();
             ++i) {
          ++writer.acknowledged;
        }
        EXPECT_THAT(status, FailsWith(kUnavailable, ""));
      });
    }
    absl::SleepFor(absl::Microseconds(random() % 250'000));
    server_.Kill();
    threads.clear();
    server_.Start();
    AwaitServer();

    for (Writer& writer : writers) {
      const int last = writer.acknowledged++;
      const int found = writer.read();
      ASSERT_THAT(found, testing::AnyOf(last, last + 1)) << "writer " << &writer - writers.data();
      applied_unacknowledged += found - last;
      ASSERT_THAT(writer.write(last + 1), IsOk());
      if (last > 0) {
        ASSERT_THAT(writer.write(last), IsOk());
      }
      ASSERT_EQ(writer.read(), last + 1);
    }
    // An edit that was applied twice would show as one version too many.
    int edits = 0;
    for (int editor = 0; editor < kEditors; ++editor) edits += writers[editor].acknowledged;
    ASSERT_THAT(client_.DescribeGraph(kGraph), HasVersion(1 + edits));
  }
  int writes = 0;
  for (const Writer& writer : writers) writes += writer.acknowledged;
  RecordProperty("writes", writes);
  RecordProperty("applied_unacknowledged", applied_unacknowledged);
}

}  // namespace
}  // namespace waypost::test
