#include "benchmarks/edits.h"

#include <filesystem>
#include <optional>
#include <thread>

#include "absl/strings/str_cat.h"
#include "benchmarks/live_graph.h"
#include "benchmarks/report.h"
#include "server/query/path_plan.h"
#include "server/query/reachability_query.h"

namespace waypost::benchmark {
namespace {

constexpr int kForks = 1000;
constexpr int kEditsPerFork = 10;
constexpr auto kCompactionPause = std::chrono::seconds(2);

double DiskMegabytes(const std::string& directory) {
  std::uintmax_t bytes = 0;
  for (const auto& file : std::filesystem::directory_iterator(directory)) bytes += file.file_size();
  return bytes / 1e6;
}

void RequireNew(const std::string& directory) {
  if (std::filesystem::exists(directory)) OrDie(absl::AlreadyExistsError(directory));
}

void TimeRouteEdits(const LiveCatalog& live, const Pairs& pairs, RandomEdits& edits) {
  std::vector<double> seconds;
  for (auto pair = pairs.begin(); pair != pairs.end() && seconds.size() < 1000; ++pair) {
    const Path route =
        OrDie(FindPath(*OrDie(live.catalog->Pin("g")), {pair->first, pair->second}, {}));
    if (route.nodes.size() < 2) continue;
    seconds.push_back(
        live.Edit("g", [&](WorldEditor& editor) { edits.Obstruct(editor, route.nodes); }));
  }
  ReportSpread("cost change on a route", seconds);
}

}  // namespace

void BenchmarkEdits(const WorkloadOptions& workload, std::size_t churn) {
  const LiveCatalog live(":memory:");
  OrDie(live.catalog->Create({"g"}, LoadWorld(workload), {}, {}));
  const auto latest = [&] { return OrDie(live.catalog->Pin("g"))->world().shared_from_this(); };
  const Pairs pairs = RandomPairs(latest()->graph(), 100'000, workload.seed);
  RandomEdits edits(workload.seed);
  const auto change_cost = [&] {
    return live.Edit("g", [&](WorldEditor& editor) { edits.ChangeCost(editor); });
  };

  TimeRouteEdits(live, pairs, edits);
  std::vector<double> seconds(5000);
  std::ranges::generate(seconds, change_cost);
  ReportSpread("random edge edit", seconds);

  ReportSpread("path, quiet", TimePaths(*live.catalog, "g", pairs));
  std::jthread editor([&](const std::stop_token& stop) {
    for (auto due = std::chrono::steady_clock::now(); !stop.stop_requested(); change_cost()) {
      std::this_thread::sleep_until(due += std::chrono::milliseconds(10));
    }
  });
  ReportSpread("path, under 100 edits a second", TimePaths(*live.catalog, "g", pairs));
  editor = {};
  if (churn == 0) return;

  seconds.resize(churn);
  for (double& each : seconds)
    each = live.Edit("g", [&](WorldEditor& e) { edits.ChangeTopology(e); });
  ReportSpread("change of topology", seconds);
  const Pairs later_pairs = RandomPairs(latest()->graph(), 20'000, workload.seed);
  ReportSpread("path, straight after those", TimePaths(*live.catalog, "g", later_pairs));
  OrDie(live.catalog->Create({"fresh"}, latest(), {}, {}));
  ReportSpread("path, on a fresh build", TimePaths(*live.catalog, "fresh", later_pairs));
}

void BenchmarkForks(const WorkloadOptions& workload, const std::string& directory) {
  RequireNew(directory);
  std::optional<LiveCatalog> live(directory);
  const auto report = [&](const std::string& when) {
    std::this_thread::sleep_for(kCompactionPause);
    Report("memory, " + when, ResidentMegabytes(), "MB");
    Report("disk, " + when, DiskMegabytes(directory), "MB");
  };
  OrDie(live->catalog->Create({"g"}, LoadWorld(workload), {}, {}));
  report("the parent");

  RandomEdits edits(workload.seed);
  std::vector<double> seconds;
  std::size_t most_bytes = 0;
  for (int fork = 0; fork < kForks; ++fork) {
    const std::string name = absl::StrCat("fork", fork);
    seconds.push_back(Seconds([&] { OrDie(live->catalog->Fork("g", {}, {name}, {}, {})); }));
    for (int i = 0; i < kEditsPerFork; ++i)
      live->Edit(name, [&](WorldEditor& e) { edits.ChangeCost(e); });
    most_bytes = std::max(most_bytes, OrDie(live->catalog->Find(name))->old_bytes());
  }
  ReportSpread("fork, with its sync", seconds);
  Report("the dearest fork, by the catalog's count", most_bytes / 1e6, "MB");
  report("with 1,000 forks");
  OrDie(live->catalog->Delete("g", {}));
  report("without the parent");
  live.reset();
  Report("restart", Seconds([&] { live.emplace(directory); }), "s");
  report("after the restart");
  live.reset();
  std::filesystem::remove_all(directory);
}

void BenchmarkSoak(const WorkloadOptions& workload, const std::string& directory,
                   std::size_t edits) {
  constexpr int kRounds = 5;
  RequireNew(directory);
  std::optional<LiveCatalog> live(directory);
  OrDie(live->catalog->Create({"g"}, LoadWorld(workload), {}, {}));
  RandomEdits random(workload.seed);
  for (int round = 1; round <= kRounds; ++round) {
    const auto write = [&] {
      for (std::size_t i = 0; i < edits / kRounds / 8; ++i) {
        live->Edit("g", [&](WorldEditor& e) {
          i % 10 == 0 ? random.ChangeTopology(e) : random.ChangeCost(e);
        });
      }
    };
    const double seconds = Seconds([&] {
      std::array<std::jthread, 8> writers;
      for (std::jthread& writer : writers) writer = std::jthread(write);
    });
    Report(absl::StrCat("after ", round * edits / kRounds, " edits, from 8 writers"),
           edits / seconds / kRounds, "a second");
    const GraphStats stats = OrDie(live->catalog->Pin("g"))->world().graph().stats();
    Report("  nodes and edges", (stats.nodes + stats.edges) / 1e3, "thousand");
    Report("  memory", ResidentMegabytes(), "MB");
    Report("  disk", DiskMegabytes(directory), "MB");
    live.reset();
    Report("  restart", Seconds([&] { live.emplace(directory); }), "s");
  }
  live.reset();
  std::filesystem::remove_all(directory);
}

}  // namespace waypost::benchmark
