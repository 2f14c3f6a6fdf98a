// Times the index beside Boost, and checks that they agree.

#ifndef WAYPOST_BENCHMARKS_PATHS_H_
#define WAYPOST_BENCHMARKS_PATHS_H_

#include <cstddef>
#include <string>

#include "benchmarks/workload.h"

namespace waypost::benchmark {

struct PathsOptions {
  std::size_t queries = 10'000;
  std::size_t boost_queries = 50;
  std::string export_stem;
};

void BenchmarkPaths(const WorkloadOptions& workload, const PathsOptions& options);

}  // namespace waypost::benchmark

#endif  // WAYPOST_BENCHMARKS_PATHS_H_
