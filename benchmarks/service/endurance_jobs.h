// What the soak's callers do, over and over. Each job has its own thread and connection.

#ifndef WAYPOST_BENCHMARKS_SERVICE_ENDURANCE_JOBS_H_
#define WAYPOST_BENCHMARKS_SERVICE_ENDURANCE_JOBS_H_

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <string>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "benchmarks/service/endurance_world.h"

namespace waypost::benchmark {

// No call is too slow: the machine may be busy, or paused.
inline constexpr absl::Duration kPatience = absl::Minutes(10);

// How often each thing has happened. Thread-safe.
class Tally {
 public:
  void Add(const std::string& what, int count = 1) {
    const std::lock_guard lock(mutex_);
    counts_[what] += count;
  }

  std::map<std::string, std::int64_t> counts() const {
    const std::lock_guard lock(mutex_);
    return counts_;
  }

 private:
  mutable std::mutex mutex_;
  std::map<std::string, std::int64_t> counts_;
};

struct JobContext {
  Client Connect() const { return Client(address).WithTimeout(kPatience); }

  std::string address;
  std::string http_address;
  World& world;
  Tally& tally;
  std::uint64_t seed = 0;
};

// Does one step. Fails on any error or wrong answer.
using Job = std::function<absl::Status()>;

// Each step makes one call, of each shape in turn, and checks one of its answers by the model.
Job QueryJob(const JobContext& context);

// Each step makes a version.
Job EditJob(const JobContext& context);

// Each step makes a fork, edits it and asks about it, and then deletes it or lets its lease run
// out.
Job ForkJob(const JobContext& context);

// Each step opens a watch where the last one ended, reads some events, and closes it. It ends only
// while edits go on.
Job WatchJob(const JobContext& context);

}  // namespace waypost::benchmark

#endif  // WAYPOST_BENCHMARKS_SERVICE_ENDURANCE_JOBS_H_
