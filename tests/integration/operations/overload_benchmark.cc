// Offers a server of its own a multiple of its capacity, and prints what it completes.
//
//   overload_benchmark [SECONDS_PER_PHASE [CONNECTIONS [QUERIES_PER_BATCH]]]

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <fstream>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/synchronization/mutex.h"
#include "absl/time/clock.h"
#include "tests/integration/operations/heavy_work.h"
#include "tests/support/server_process.h"

namespace waypost::test {
namespace {

constexpr char kGraph[] = "lattice";
constexpr int kSide = 100;
constexpr int kMostCallsUnderWay = 1500;

class Benchmark {
 public:
  Benchmark(int connections, int queries) : batch_(CrossLattice(kGraph, kSide, queries)) {
    for (int i = 0; i < connections; ++i)
      clients_.emplace_back(server_.address(), Timeouts{.query = absl::Seconds(5)});
    CreateLattice(clients_[0], kGraph, kSide).value();
    absl::PrintF("%-10s %10s %12s %8s %8s %8s %8s %9s %5s\n", "phase", "offered/s", "completed/s",
                 "shed", "failed", "p50 ms", "p99 ms", "peak MiB", "load");
  }

  // Sends `rate` batches a second, however slow the answers, or if that is 0 keeps four under way.
  // Returns how many a second were completed. Those that end after `length` are not among them.
  double Run(const char* name, double rate, absl::Duration length) {
    std::atomic<int> sent = 0;
    std::atomic<int> shed = 0;
    std::atomic<int> failed = 0;
    std::mutex mutex;
    std::vector<double> latencies_ms;
    const absl::Time start = absl::Now();
    const absl::Time end = start + length;
    const auto send = [&] {
      for (int i = sent++;; i = sent++) {
        const absl::Time due = rate > 0 ? start + absl::Seconds(i / rate) : absl::Now();
        if (due >= end) break;
        absl::SleepFor(due - absl::Now());
        const absl::Status status = clients_[i % clients_.size()].FindPaths(batch_).status();
        if (!status.ok()) ++(absl::IsResourceExhausted(status) ? shed : failed);
        const std::lock_guard lock(mutex);
        if (status.ok() && absl::Now() < end)
          latencies_ms.push_back(absl::ToDoubleMilliseconds(absl::Now() - due));
      }
      --sent;
    };
    std::vector<std::jthread> senders(rate > 0 ? kMostCallsUnderWay : 4);
    for (std::jthread& sender : senders) sender = std::jthread(send);
    double peak_mib = 0;
    for (; absl::Now() < end; absl::SleepFor(absl::Milliseconds(50)))
      peak_mib = std::max(peak_mib, ResidentMib());
    senders.clear();

    const double seconds = absl::ToDoubleSeconds(length);
    std::ranges::sort(latencies_ms);
    const auto quantile = [&](double q) {
      return latencies_ms.empty() ? 0 : latencies_ms[q * latencies_ms.size()];
    };
    double load = 0;
    getloadavg(&load, 1);
    absl::PrintF("%-10s %10.1f %12.1f %8d %8d %8.1f %8.1f %9.1f %5.1f\n", name, sent / seconds,
                 latencies_ms.size() / seconds, shed.load(), failed.load(), quantile(0.5),
                 quantile(0.99), peak_mib, load);
    return latencies_ms.size() / seconds;
  }

 private:
  double ResidentMib() const {
    double pages = 0;
    std::ifstream(absl::StrCat("/proc/", server_.pid(), "/statm")) >> pages >> pages;
    return pages * getpagesize() / (1 << 20);
  }

  ServerProcess server_{{"--threads", "1"}};
  std::vector<Client> clients_;
  const v1::FindPathsRequest batch_;
};

}  // namespace
}  // namespace waypost::test

int main(int argc, char** argv) {
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  const absl::Duration length = absl::Seconds(argc > 1 ? std::stod(argv[1]) : 10);
  waypost::test::Benchmark benchmark(argc > 2 ? std::max(1, std::stoi(argv[2])) : 8,
                                     argc > 3 ? std::stoi(argv[3]) : 30);
  const double peak = benchmark.Run("peak", 0, length);
  benchmark.Run("half", peak / 2, absl::Seconds(2));
  benchmark.Run("5 times", 5 * peak, length);
  benchmark.Run("5 times", 5 * peak, length);
  benchmark.Run("half", peak / 2, absl::Seconds(2));
  benchmark.Run("peak", 0, length);
}
