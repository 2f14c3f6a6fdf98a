// Timing, and the lines that benchmarks print.

#ifndef WAYPOST_BENCHMARKS_REPORT_H_
#define WAYPOST_BENCHMARKS_REPORT_H_

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"

namespace waypost::benchmark {

inline void OrDie(const absl::Status& status) {
  if (status.ok()) return;
  std::fprintf(stderr, "%s\n", status.ToString().c_str());
  std::exit(2);
}

template <typename T>
T OrDie(absl::StatusOr<T> result) {
  OrDie(result.status());
  return *std::move(result);
}

template <typename Work>
double Seconds(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

inline void Report(const std::string& what, double value, const std::string& unit) {
  std::printf("%-44s %12.3f %s\n", what.c_str(), value, unit.c_str());
  std::fflush(stdout);
}

inline void ReportSpread(const std::string& what, std::vector<double> seconds) {
  std::ranges::sort(seconds);
  const double mean = std::reduce(seconds.begin(), seconds.end()) / seconds.size();
  std::printf("%-44s mean %.1f  median %.1f  p99 %.1f us\n", what.c_str(), mean * 1e6,
              seconds[seconds.size() / 2] * 1e6, seconds[seconds.size() * 99 / 100] * 1e6);
  std::fflush(stdout);
}

inline double ResidentMegabytes() {
  std::size_t total_pages = 0;
  std::size_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> total_pages >> resident_pages;
  return resident_pages * getpagesize() / 1e6;
}

}  // namespace waypost::benchmark

#endif  // WAYPOST_BENCHMARKS_REPORT_H_
