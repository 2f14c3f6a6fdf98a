#include "benchmarks/service/sweep_report.h"

#include <algorithm>
#include <cstdio>
#include <functional>
#include <map>

#include "absl/strings/str_format.h"

namespace waypost::benchmark {
namespace {

constexpr double kMaxGrowth = 15;  // For ten times the size.
constexpr double kMaxOverhead = 3;
constexpr double kNoiseSeconds = 0.001;
constexpr int kGapsShown = 25;

// Descriptions by their ratio, the worst first.
using Gaps = std::multimap<double, std::string, std::greater<>>;

std::string Milliseconds(double seconds) {
  return absl::StrFormat("%.*f", seconds < 0.01 ? 2 : seconds < 0.1 ? 1 : 0, seconds * 1e3);
}

double SecondsOf(const std::vector<Line>& lines, const std::string& kind, const std::string& call,
                 int size, int interface) {
  const auto line = std::ranges::find_if(
      lines, [&](const Line& other) { return other.kind == kind && other.call == call; });
  return line == lines.end() ? 0 : line->sizes[size][interface].value_or(Timing{}).seconds;
}

// Notes a gap if `seconds`, less `floor`, is over `limit` times `base`, and clear of the noise.
void Compare(const std::string& what, double seconds, double floor, double base, double limit,
             Gaps& gaps) {
  if (base == 0 || seconds - floor < limit * base + std::max(floor, kNoiseSeconds)) return;
  gaps.emplace(
      (seconds - floor) / base,
      absl::StrFormat("%-52s %9s ms against %s", what, Milliseconds(seconds), Milliseconds(base)));
}

void PrintWorst(const char* title, const Gaps& gaps) {
  absl::PrintF("\n%s: %d\n", title, gaps.size());
  int shown = 0;
  for (const auto& [ratio, text] : gaps) {
    if (++shown > kGapsShown) break;
    absl::PrintF("%8.1fx  %s\n", ratio, text);
  }
}

}  // namespace

void PrintTable(const std::vector<Line>& lines) {
  if (lines.empty()) return;
  absl::PrintF("\n%-34s", "milliseconds");
  for (const char* size : kSizeNames) absl::PrintF(" | %-62s", size);
  absl::PrintF("\n%-34s", "");
  for (std::size_t size = 0; size < kSizeNames.size(); ++size) {
    absl::PrintF(" |%9s", "search");
    for (const char* name : kInterfaceNames) absl::PrintF("%9s", name);
  }
  for (const Line& line : lines) {
    absl::PrintF("\n%-9s%-25s", line.kind, line.call);
    for (const Timings& timings : line.sizes) {
      const double search = timings[0].value_or(Timing{}).search_seconds;
      absl::PrintF(" |%9s", search > 0 ? Milliseconds(search) : "-");
      for (const auto& timing : timings) {
        absl::PrintF("%9s", timing ? Milliseconds(timing->seconds) : "-");
      }
    }
  }
  absl::PrintF("\n");
  std::fflush(stdout);
}

void PrintGaps(const std::vector<Line>& lines) {
  Gaps growth;
  Gaps interfaces;
  Gaps outside;
  for (const Line& line : lines) {
    for (int size = 0; size < std::ssize(kSizeNames); ++size) {
      const double raw =
          SecondsOf(lines, line.kind, line.peer.empty() ? line.call : line.peer, size, 0);
      for (int i = 0; i < std::ssize(kInterfaceNames); ++i) {
        const std::optional<Timing>& timing = line.sizes[size][i];
        if (!timing) continue;
        const std::string what = absl::StrFormat("%s, %s, %s, %s", line.kind, line.call,
                                                 kSizeNames[size], kInterfaceNames[i]);
        const double floor = SecondsOf(lines, line.kind, kFloorCall, size, i);
        Compare(what, timing->seconds, floor, i == 0 ? timing->search_seconds : raw, kMaxOverhead,
                i == 0 ? outside : interfaces);
        if (size + 1 < std::ssize(kSizeNames)) continue;
        Compare(what, timing->seconds, 0, line.sizes[size - 1][i].value_or(Timing{}).seconds,
                kMaxGrowth, growth);
      }
    }
  }
  PrintWorst("Grows over 15 times from usual to large", growth);
  PrintWorst("Takes over 3 times as long as raw gRPC, beyond its cheapest call", interfaces);
  PrintWorst("Raw gRPC takes over 3 times as long as the search, beyond its cheapest call",
             outside);
}

}  // namespace waypost::benchmark
