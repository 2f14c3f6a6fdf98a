// waypost-sweep: times every call through every interface, on each kind of graph at three sizes.
// docs/performance.md has the method.

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <string>
#include <utility>
#include <vector>

#include "CLI/App.hpp"
#include "CLI/Config.hpp"
#include "CLI/Formatter.hpp"
#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/synchronization/mutex.h"
#include "benchmarks/service/sweep_report.h"
#include "gtest/gtest.h"

namespace waypost::benchmark {
namespace {

constexpr std::array<std::pair<const char*, Kind>, 6> kKinds = {{{"general", kGeneral},
                                                                 {"named", kNamed},
                                                                 {"dag", kDag},
                                                                 {"chunks", kChunks},
                                                                 {"grid", kGrid},
                                                                 {"weighted", kWeighted}}};

struct SweepOptions {
  std::vector<std::string> kinds;
  std::vector<std::string> calls;
  std::vector<std::string> sizes;
  int usual = 50'000;
  double budget = 0.005;
  std::uint64_t seed = 1;
};

// An empty filter allows everything.
bool Allows(const std::vector<std::string>& filter, const std::string& name) {
  return filter.empty() || std::ranges::any_of(filter, [&](const std::string& wanted) {
           return absl::StrContains(name, wanted);
         });
}

// An import reads what the export before it wrote.
std::vector<Row> RowsFor(Kind kind, const SweepOptions& options) {
  std::vector<Row> rows = SweepRows();
  std::erase_if(rows, [&](const Row& row) {
    const bool needed = row.name == kFloorCall ||
                        (row.peer == "export" && Allows(options.calls, "im" + row.name.substr(2)));
    return (row.kinds & kind) == 0 || !(needed || Allows(options.calls, row.name));
  });
  return rows;
}

// Counts the rows that fail in `errors`.
std::vector<Line> SweepKind(const char* name, Kind kind, const SweepOptions& options, int& errors) {
  const std::vector<Row> rows = RowsFor(kind, options);
  const bool restart = Allows(options.calls, "path after restart");
  std::vector<Line> lines;
  lines.reserve(rows.size() + 2);
  for (const Row& row : rows) lines.push_back({name, row.name, row.peer});
  if (restart) lines.insert(lines.end(), {{name, "restart"}, {name, "path after restart"}});

  const std::array sizes = {options.usual / 25, options.usual, options.usual * 10};
  for (std::size_t size = 0; size < sizes.size(); ++size) {
    if (!Allows(options.sizes, kSizeNames[size])) continue;
    const auto record = [&](Line& line, const absl::StatusOr<Timings>& timings) {
      line.sizes[size] = timings.value_or(Timings{});
      if (timings.ok()) return;
      ++errors;
      absl::FPrintF(stderr, "%s, %s, %s: %s\n", name, line.call, kSizeNames[size],
                    timings.status().message());
    };
    const Sample sample = MakeSample(kind, sizes[size], options.seed);
    Bench bench(sample);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (sizes[size] <= rows[i].max_size) record(lines[i], bench.Time(rows[i], options.budget));
    }
    if (!restart) continue;
    record(lines[rows.size()], Timings{Timing{bench.Restart()}});
    const std::vector<Row> all = SweepRows();
    record(lines.back(), bench.TimeOnce(*std::ranges::find(all, "path", &Row::name)));
  }
  return lines;
}

int Sweep(const SweepOptions& options) {
  int errors = 0;
  std::vector<Line> all;
  for (const auto& [name, kind] : kKinds) {
    if (!Allows(options.kinds, name)) continue;
    const std::vector<Line> lines = SweepKind(name, kind, options, errors);
    PrintTable(lines);
    all.insert(all.end(), lines.begin(), lines.end());
  }
  PrintGaps(all);
  absl::PrintF("\nErrors: %d\n", errors);
  return errors > 0 || all.empty() || testing::Test::HasFailure() ? 1 : 0;
}

}  // namespace
}  // namespace waypost::benchmark

int main(int argc, char** argv) {
  CLI::App app("Times every call through every interface, against a real server.");
  app.option_defaults()->always_capture_default()->delimiter(',');
  waypost::benchmark::SweepOptions options;
  app.add_option("--kind", options.kinds, "Only general, named, dag, chunks, grid or weighted");
  app.add_option("--call", options.calls, "Only the calls whose names hold this");
  app.add_option("--size", options.sizes, "Only these sizes")
      ->check(CLI::IsMember({"small", "usual", "large"}));
  app.add_option("--usual", options.usual, "Nodes or tiles. Small is a 25th, and large ten times")
      ->check(CLI::Range(50'000, 1'000'000));
  app.add_option("--budget", options.budget, "Seconds for which to repeat each cell of the table");
  app.add_option("--seed", options.seed, "Seeds the graphs");
  CLI11_PARSE(app, argc, argv);
  std::signal(SIGPIPE, SIG_IGN);
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  return Sweep(options);
}
