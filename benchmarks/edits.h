// Times edits and forks through the catalog, and shows what they cost over time.

#ifndef WAYPOST_BENCHMARKS_EDITS_H_
#define WAYPOST_BENCHMARKS_EDITS_H_

#include <cstddef>
#include <string>

#include "benchmarks/workload.h"

namespace waypost::benchmark {

// With no store: single edits, queries beside edits, and queries after `churn` changes of topology.
void BenchmarkEdits(const WorkloadOptions& workload, std::size_t churn);

// These use a new store in `directory`, and remove it afterwards.
void BenchmarkForks(const WorkloadOptions& workload, const std::string& directory);
void BenchmarkSoak(const WorkloadOptions& workload, const std::string& directory,
                   std::size_t edits);

}  // namespace waypost::benchmark

#endif  // WAYPOST_BENCHMARKS_EDITS_H_
