// What a process holds, and whether that has stopped growing.

#ifndef WAYPOST_BENCHMARKS_SERVICE_ENDURANCE_MEMORY_H_
#define WAYPOST_BENCHMARKS_SERVICE_ENDURANCE_MEMORY_H_

#include <sys/types.h>

#include <span>

#include "absl/status/status.h"

namespace waypost::benchmark {

struct Usage {
  double megabytes = 0;  // Resident.
  double threads = 0;
  double files = 0;
};

// All zero if the process is gone.
Usage UsageOf(pid_t pid);

Usage MeanUsage(std::span<const Usage> readings);

// Prints the means of the middle and the last third of a run. Fails if the last has 3% more memory,
// or 4 more threads or files. Requires at least three readings.
absl::Status CheckLevel(std::span<const Usage> readings);

}  // namespace waypost::benchmark

#endif  // WAYPOST_BENCHMARKS_SERVICE_ENDURANCE_MEMORY_H_
