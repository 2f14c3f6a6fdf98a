// More work, or more data, than the server has room for.

#include <atomic>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "tests/integration/end_to_end/durable_fixture.h"
#include "tests/integration/operations/heavy_work.h"

namespace waypost::test {
namespace {

using enum absl::StatusCode;

constexpr int kSide = 100;

// One worker, and a caller that keeps sixteen slow batches under way.
class FloodTest : public ServiceTest {
 protected:
  FloodTest(const char* max_queue, const char* max_queue_wait)
      : ServiceTest(
            {"--threads", "1", "--max-queue", max_queue, "--max-queue-wait", max_queue_wait}) {
    EXPECT_THAT(CreateLattice(client_, kGraph, kSide), IsOk());
    for (int i = 0; i < 16; ++i) {
      flood_.emplace_back([this](const std::stop_token& stop) {
        while (!stop.stop_requested()) Send();
      });
    }
  }

  void Send() {
    const absl::Status status = client_.FindPaths(CrossLattice(kGraph, kSide, 30)).status();
    if (status.ok()) {
      ++completed_;
      return;
    }
    EXPECT_EQ(status.code(), kResourceExhausted) << status;
    ++shed_;
    absl::SleepFor(absl::Milliseconds(2));
  }

  bool AwaitShedding() {
    return Eventually([&] { return shed_ > 0 && completed_ > 0; });
  }

  void StopFlood() {
    for (std::jthread& thread : flood_) thread.request_stop();
    flood_.clear();
  }
  ~FloodTest() override { StopFlood(); }

  const v1::PathQuery light_ = MakeQuery(ById(0), ById(1));
  std::atomic<int> completed_ = 0;
  std::atomic<int> shed_ = 0;
  std::vector<std::jthread> flood_;
};

struct FullQueueTest : FloodTest {
  FullQueueTest() : FloodTest("4", "600") {}
};

struct StaleQueueTest : FloodTest {
  StaleQueueTest() : FloodTest("1024", "0.01") {}
};

TEST_F(FullQueueTest, ShedsAndRecovers) {
  ASSERT_TRUE(AwaitShedding());
  StopFlood();
  EXPECT_THAT(client_.FindPath(kGraph, light_), IsOk());
}

TEST_F(StaleQueueTest, ShedsAndRecovers) {
  ASSERT_TRUE(AwaitShedding());
  StopFlood();
  EXPECT_THAT(client_.FindPath(kGraph, light_), IsOk());
}

TEST_F(FullQueueTest, ALightCallerIsNeverShed) {
  ASSERT_TRUE(AwaitShedding());
  const Client light(server_.address());
  for (int i = 0; i < 20; ++i) ASSERT_THAT(light.FindPath(kGraph, light_), IsOk());
}

TEST_F(FullQueueTest, AStreamOfTheHeavyCallerIsOnlySlowed) {
  ASSERT_TRUE(AwaitShedding());
  const auto stream = client_.StreamPaths();
  for (int i = 0; i < 5; ++i) stream->Send(Batch({light_}));
  for (int i = 0; i < 5; ++i) {
    const auto answer = stream->Receive();
    ASSERT_THAT(answer, IsOk());
    EXPECT_THAT((*answer)->error(), IsOk());
  }
}

// The budget is on resident memory, most of which would be the sanitizer's own.
#ifndef __SANITIZE_ADDRESS__

struct MemoryBudgetTest : ServiceTest {
  MemoryBudgetTest() : ServiceTest({"--memory-budget", "192MiB"}) {}
};

TEST_F(MemoryBudgetTest, RefusesACreateUntilThereIsRoom) {
  absl::Status status;
  int count = 0;
  while (status.ok() && count < 500)
    status = CreateLattice(client_, absl::StrCat(count++), kSide).status();
  ASSERT_THAT(status, FailsWith(kResourceExhausted, "memory"));
  EXPECT_THAT(GraphNames(), testing::SizeIs(count - 1));
  EXPECT_THAT(client_.FindPaths(CrossLattice("0", kSide, 1)), IsOk());
  for (const std::string& graph : GraphNames()) ASSERT_THAT(client_.DeleteGraph(graph), IsOk());
  EXPECT_TRUE(Eventually([&] { return CreateLattice(client_, kGraph, kSide).ok(); }));
}

TEST_F(MemoryBudgetTest, RefusesAnEditThatAddsButNotOneThatRemoves) {
  Draw("A>B");
  absl::Status status;
  for (int id = 1000; status.ok() && id < 300'000;) {
    std::vector<v1::Change> changes(1000);
    for (v1::Change& change : changes) {
      change = AddNode(MakeNode(id, absl::StrCat(id, std::string(1000, 'n'))));
      ++id;
    }
    status = client_.EditGraph(kGraph, changes).status();
  }
  ASSERT_THAT(status, FailsWith(kResourceExhausted, "memory"));
  EXPECT_THAT(client_.EditGraph(kGraph, {RemoveEdge(ById('A'), ById('B'))}), IsOk());
}

TEST(ForkBudgetTest, RefusesAForkOnceTheBudgetIsSpent) {
  const TempDir files;
  {
    const ServerProcess roomy({"--store", files.Path("store")});
    ASSERT_THAT(CreateLattice(Client(roomy.address()), kGraph, 2), IsOk());
  }
  const ServerProcess full({"--store", files.Path("store"), "--memory-budget", "1MiB"});
  const Client client(full.address());
  EXPECT_THAT(client.ForkGraph(kGraph, "copy"), FailsWith(kResourceExhausted, "memory budget"));
  EXPECT_THAT(client.DescribeGraph("copy"), FailsWith(kNotFound, "copy"));
  EXPECT_THAT(client.ForkGraph(kGraph, kGraph, {.replace = true}), IsOk());  // A rollback.
}

#endif  // __SANITIZE_ADDRESS__

}  // namespace
}  // namespace waypost::test
