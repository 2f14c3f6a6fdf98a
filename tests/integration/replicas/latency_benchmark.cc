// Measures how long an edit that one replica has acknowledged takes to reach a watch on another.
// Unlike a query for the version, a watch does nothing to hurry the replica.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>
#include <vector>

#include "tests/integration/replicas/cluster.h"

namespace waypost::test {
namespace {

using Clock = std::chrono::steady_clock;
using Times = std::vector<Clock::time_point>;

constexpr int kEdits = 2000;
constexpr std::chrono::milliseconds kPause(5);

void Report(const char* what, const Times& from, const Times& to) {
  std::vector<double> ms(kEdits);
  for (int i = 0; i < kEdits; ++i)
    ms[i] = std::max(0.0, std::chrono::duration<double, std::milli>(to[i] - from[i]).count());
  std::ranges::sort(ms);
  std::printf("%-24s p50 %6.2f ms  p99 %6.2f ms  max %6.2f ms\n", what, ms[kEdits / 2],
              ms[kEdits * 99 / 100], ms.back());
}

void Measure() {
  Cluster cluster;
  cluster.Add(3);
  const Client writer = cluster.client(0);
  const auto watch = cluster.client(1).WatchGraph(CreateRoad(writer, "g", 1).value().graph());
  if (watch->Next().value().kind() != v1::EVENT_KIND_STARTED) std::abort();
  Times sent(kEdits);
  Times acknowledged(kEdits);
  Times seen(kEdits);
  std::jthread watcher([&] {
    for (int i = 0; i < kEdits; ++i) {
      const std::uint64_t version = watch->Next().value().version();
      seen.at(version - 2) = Clock::now();
    }
  });
  for (int i = 0; i < kEdits; ++i) {
    sent[i] = Clock::now();
    const auto answer = writer.EditGraph("g", {SetEdge(ById(0), ById(1), 2 + i)});
    acknowledged.at(answer.value().version() - 2) = Clock::now();
    std::this_thread::sleep_for(kPause);
  }
  watcher.join();
  Report("sent to acknowledged", sent, acknowledged);
  Report("acknowledged to visible", acknowledged, seen);
  Report("sent to visible", sent, seen);
  if (double load = 0; getloadavg(&load, 1) == 1) std::printf("load average %.2f\n", load);
}

}  // namespace
}  // namespace waypost::test

int main() { waypost::test::Measure(); }
