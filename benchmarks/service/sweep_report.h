// The sweep's table, and the gaps that it shows.

#ifndef WAYPOST_BENCHMARKS_SERVICE_SWEEP_REPORT_H_
#define WAYPOST_BENCHMARKS_SERVICE_SWEEP_REPORT_H_

#include <array>
#include <string>
#include <vector>

#include "benchmarks/service/sweep_bench.h"

namespace waypost::benchmark {

inline constexpr std::array kSizeNames = {"small", "usual", "large"};

// The cheapest call. Its time is what an interface costs whatever it is asked.
inline constexpr char kFloorCall[] = "path short";

struct Line {
  std::string kind;
  std::string call;
  std::string peer;  // As in Row.
  std::array<Timings, kSizeNames.size()> sizes;
};

// Prints the lines of one kind, in milliseconds.
void PrintTable(const std::vector<Line>& lines);

// Prints the lines that grow faster than their graph, or spend their time outside the work.
void PrintGaps(const std::vector<Line>& lines);

}  // namespace waypost::benchmark

#endif  // WAYPOST_BENCHMARKS_SERVICE_SWEEP_REPORT_H_
