// Matrices, flow fields and avoid lists, beside Boost.

#ifndef WAYPOST_BENCHMARKS_CROWDS_H_
#define WAYPOST_BENCHMARKS_CROWDS_H_

#include <string>

#include "benchmarks/workload.h"

namespace waypost::benchmark {

// Times flow fields on `maps` or, if there are none, the rest on the workload.
void BenchmarkCrowds(const WorkloadOptions& workload, const std::vector<std::string>& maps);

}  // namespace waypost::benchmark

#endif  // WAYPOST_BENCHMARKS_CROWDS_H_
