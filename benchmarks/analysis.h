// Whole-graph analysis, beside Boost, LEMON and igraph.

#ifndef WAYPOST_BENCHMARKS_ANALYSIS_H_
#define WAYPOST_BENCHMARKS_ANALYSIS_H_

#include <cstdint>
#include <string>

namespace waypost::benchmark {

// Runs the jobs whose names hold `filter`.
void BenchmarkAnalysis(std::uint64_t seed, const std::string& filter);

}  // namespace waypost::benchmark

#endif  // WAYPOST_BENCHMARKS_ANALYSIS_H_
