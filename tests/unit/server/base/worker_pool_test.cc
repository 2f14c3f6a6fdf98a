// The worker pool under concurrent callers. ThreadSanitizer runs these too.

#include "server/base/worker_pool.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <functional>
#include <latch>
#include <ranges>
#include <thread>
#include <vector>

#include "gtest/gtest.h"

namespace waypost {
namespace {

TEST(WorkerPoolTest, RunsEveryTaskOnceAndEachCallersInOrder) {
  constexpr std::size_t kCallerCount = 4;
  constexpr int kTaskCount = 500;
  std::array<std::vector<int>, kCallerCount> completed;
  {
    WorkerPool pool(/*threads_per_caller=*/1, {});
    std::vector<std::jthread> callers(kCallerCount);
    for (std::size_t caller = 0; caller < kCallerCount; ++caller) {
      callers[caller] = std::jthread([&, caller] {
        for (int i = 0; i < kTaskCount; ++i)
          pool.Submit({caller, caller}, [&, caller, i] { completed[caller].push_back(i); });
      });
    }
  }
  const std::vector<int> expected(std::from_range, std::views::iota(0, kTaskCount));
  for (const std::vector<int>& tasks : completed) EXPECT_EQ(tasks, expected);
}

TEST(WorkerPoolTest, ShareReturnsOnlyOnceItsHelpersHaveFinished) {
  constexpr int kRoundCount = 200;
  constexpr int kItemCount = 100;
  std::latch finished(1);
  WorkerPool pool(/*threads_per_caller=*/4, {});
  pool.Submit({}, [&] {
    for (int round = 0; round < kRoundCount; ++round) {
      std::atomic<int> next_item = 0;
      std::array<int, 4> counts{};  // By worker.
      pool.Share({}, /*helpers=*/3, [&](std::size_t worker) {
        for (; next_item++ < kItemCount; std::this_thread::yield()) ++counts.at(worker);
      });
      EXPECT_EQ(std::ranges::fold_left(counts, 0, std::plus()), kItemCount);
    }
    finished.count_down();
  });
  finished.wait();
}

TEST(WorkerPoolTest, ShedsOnlyTheCallerWhoseQueueIsFull) {
  std::latch started(1);
  std::latch released(1);
  WorkerPool pool(/*threads_per_caller=*/1, {.tasks = 4, .wait_seconds = 3600});
  pool.Submit({1, 1}, [&] {
    started.count_down();
    released.wait();
  });
  started.wait();
  for (int i = 0; i < 5; ++i) EXPECT_EQ(pool.Submit({1, 1}, [] {}, /*may_shed=*/true), i < 4) << i;
  EXPECT_FALSE(pool.RunHereIfIdle([] {}));
  EXPECT_TRUE(pool.Submit({2, 2}, [] {}, /*may_shed=*/true));
  released.count_down();
}

}  // namespace

}  // namespace waypost
