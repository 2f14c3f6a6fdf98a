// A seeded mix of every call under one memory budget. WAYPOST_STRESS_SECONDS (default 15) and
// WAYPOST_STRESS_SEED (default 1) configure it. The seed fixes each thread's sequence of calls, but
// not how the threads interleave.

// Most of a sanitized server's resident memory is the sanitizer's own.
#ifndef __SANITIZE_ADDRESS__

#include <array>
#include <cstdlib>
#include <iostream>
#include <map>
#include <mutex>
#include <span>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "tests/integration/end_to_end/durable_fixture.h"
#include "tests/integration/operations/heavy_work.h"
#include "tests/integration/operations/resource_support.h"
#include "tests/integration/operations/stress_client.h"

namespace waypost::test::stress {
namespace {

struct StressOperation {
  const char* name;
  absl::Status (StressClient::*run)();
};

#define OPERATION(method) \
  StressOperation { #method, &StressClient::method }
constexpr std::array kGraphOperations = {OPERATION(CreateGraph), OPERATION(RecreateGraph),
                                         OPERATION(ForkGraph), OPERATION(AddAndRemoveProfile)};
constexpr std::array kQueryOperations = {
    OPERATION(ListGraphs),          OPERATION(FindPathAtOldestVersion),
    OPERATION(FindPathWithProfile), OPERATION(FindAndCheckPaths),
    OPERATION(StreamPaths),         OPERATION(FindMatrix),
    OPERATION(FindField),           OPERATION(PickNodes),
    OPERATION(CheckReachability),   OPERATION(FindReachable),
    OPERATION(FindCosts),           OPERATION(FindOrder),
    OPERATION(FindComponents),      OPERATION(FindNegativeCycle),
    OPERATION(FindPathOverHttp)};
constexpr std::array kSlowReadOperations = {OPERATION(ExportSlowly), OPERATION(ClassifyEdgesSlowly),
                                            OPERATION(FindAllPairsSlowly), OPERATION(WatchGraph)};
constexpr std::array kStalledReadOperations = {OPERATION(OpenStalledWatch),
                                               OPERATION(OpenStalledHttpStream)};
constexpr std::array kEditOperations = {OPERATION(EditGraph), OPERATION(EditGraph),
                                        OPERATION(EditGraph), OPERATION(AddProfile)};
constexpr std::array kLargeImportOperations = {
    OPERATION(ImportOversizedGraph), OPERATION(ImportLargestGrid), OPERATION(ImportLargeIndex)};
constexpr std::array kSmallWriteOperations = {OPERATION(WriteSmallEdit)};
#undef OPERATION

// A thread runs its operations in turn, each on a random graph.
struct StressThread {
  std::span<const StressOperation> operations;
  int pause_ms = 0;  // After each operation.
  bool must_succeed = false;
};

// CreateGraphs also runs the operations in this order, in which none lacks its graph or profile.
constexpr std::array<StressThread, 11> kStressThreads = {{
    {kGraphOperations, 100},
    {kEditOperations},
    {kEditOperations},
    {kQueryOperations},
    {kQueryOperations},
    {kQueryOperations},
    {kSlowReadOperations},
    {kSlowReadOperations},
    {kStalledReadOperations, 100},
    {kLargeImportOperations, 2000},
    {kSmallWriteOperations, 20, /*must_succeed=*/true},
}};

int GetEnvironmentInt(const char* name, int default_value) {
  const char* const text = std::getenv(name);
  return text == nullptr ? default_value : std::stoi(text);
}

class MemoryStressTest : public DurableTest {
 protected:
  static constexpr int kBudgetMib = 512;

  MemoryStressTest()
      : DurableTest(
            {"--memory-budget", absl::StrCat(kBudgetMib, "MiB"), "--http-listen", "127.0.0.1:0"}) {}

  // Creates the graphs, and checks that the operations succeed while nothing competes with them.
  void CreateGraphs() {
    StressClient client(server_.address(), http_address_, seed_);
    for (const StressThread& thread : kStressThreads) {
      if (thread.operations.data() == kLargeImportOperations.data()) continue;
      for (const StressOperation& operation : thread.operations) {
        if (!outcome_counts_.emplace(operation.name, OutcomeCounts()).second) continue;
        ASSERT_THAT((client.*operation.run)(), IsOk()) << operation.name;
      }
    }
    for (const GraphSpec& spec : kGraphSpecs) {
      client.SelectGraph(spec, /*is_fork=*/false);
      ASSERT_THAT(client.CreateGraph(), IsOk()) << spec.name;
      ASSERT_THAT(client.ForkGraph(), IsOk()) << spec.name;
    }
  }

  void RunThread(int index, absl::Time end_time) {
    const StressThread& thread = kStressThreads[index];
    StressClient client(server_.address(), http_address_, seed_ * kStressThreads.size() + index);
    for (int step = 5 * index; absl::Now() < end_time && !HasFailure(); ++step) {
      const GraphSpec& spec = kGraphSpecs[client.PickBelow(kGraphSpecs.size())];
      client.SelectGraph(spec, /*is_fork=*/client.PickBelow(3) == 0);
      const StressOperation& operation = thread.operations[step % thread.operations.size()];
      const absl::Status status = (client.*operation.run)();
      // Other threads delete graphs, chunks and profiles, and the server evicts versions.
      const bool lost_race = absl::IsNotFound(status) || absl::IsOutOfRange(status);
      const bool was_refused = absl::IsResourceExhausted(status);
      EXPECT_TRUE(status.ok() || (!thread.must_succeed && (lost_race || was_refused)))
          << operation.name << " on " << spec.name << ": " << status;
      {
        const std::scoped_lock lock(mutex_);
        OutcomeCounts& counts = outcome_counts_[operation.name];
        counts.succeeded += status.ok();
        counts.refused += was_refused;
        counts.lost_race += lost_race;
      }
      absl::SleepFor(absl::Milliseconds(thread.pause_ms));
    }
  }

  struct OutcomeCounts {
    int succeeded = 0;
    int refused = 0;
    int lost_race = 0;
  };

  const int seed_ = GetEnvironmentInt("WAYPOST_STRESS_SEED", 1);
  const std::string http_address_ = server_.http_address();
  std::mutex mutex_;                                     // Guards `outcome_counts_`.
  std::map<std::string, OutcomeCounts> outcome_counts_;  // By operation.
};

TEST_F(MemoryStressTest, StaysWithinTheBudgetAndReturnsToIdle) {
  const int duration_seconds = GetEnvironmentInt("WAYPOST_STRESS_SECONDS", 15);
  std::cout << "seed " << seed_ << ", " << duration_seconds << " s\n";
  ASSERT_THAT(CreateSmallGraph(client_), IsOk());
  const double idle_mib = GetResidentMib(server_.pid());
  ASSERT_NO_FATAL_FAILURE(CreateGraphs());

  const absl::Time end_time = absl::Now() + absl::Seconds(duration_seconds);
  RunInParallel(kStressThreads.size(), [&](int index) { RunThread(index, end_time); });

  for (const std::string& graph : GraphNames()) {  // A fork's lease may expire meanwhile.
    EXPECT_THAT(client_.DeleteGraph(graph),
                testing::AnyOf(IsOk(), FailsWith(absl::StatusCode::kNotFound, "-fork")));
  }
  EXPECT_TRUE(WaitUntil([&] {
    return GetResidentMib(server_.pid()) <= idle_mib + kMaxRetainedMib;
  })) << "resident memory stays more than "
      << kMaxRetainedMib << " MiB above idle";
  absl::SleepFor(absl::Seconds(4));  // The allocator purges within this time. Only for the report.
  const double peak_mib = GetPeakResidentMib(server_.pid());
  EXPECT_LE(peak_mib, kMaxPeakToBudgetRatio * kBudgetMib);
  EXPECT_GT(peak_mib, 0.6 * kBudgetMib) << "the workload does not approach the budget";

  for (const auto& [name, counts] : outcome_counts_) {
    std::cout << absl::StrFormat("%-24s %6d succeeded %6d refused %6d lost a race\n", name,
                                 counts.succeeded, counts.refused, counts.lost_race);
  }
  std::cout << absl::StrFormat(
      "resident MiB: idle %.0f, peak %.0f (%.2f times the budget), after deletion %.0f\n", idle_mib,
      peak_mib, peak_mib / kBudgetMib, GetResidentMib(server_.pid()));
}

}  // namespace
}  // namespace waypost::test::stress

#endif  // __SANITIZE_ADDRESS__
