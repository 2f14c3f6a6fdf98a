#include "benchmarks/paths.h"

#include <algorithm>
#include <vector>

#include "benchmarks/boost_peer.h"
#include "benchmarks/report.h"
#include "server/catalog/snapshot.h"
#include "server/query/path_plan.h"
#include "server/query/reachability_query.h"

namespace waypost::benchmark {
namespace {

// Returns the mean seconds of `search(from, to)` over the first `costs.size()` pairs, and keeps
// what it found.
template <typename Search>
double MeanSeconds(const Pairs& pairs, std::vector<Ticks>& costs, Search search) {
  return Seconds([&] {
           for (std::size_t i = 0; i < costs.size(); ++i)
             costs[i] = search(pairs[i].first, pairs[i].second);
         }) /
         costs.size();
}

}  // namespace

void BenchmarkPaths(const WorkloadOptions& workload, const PathsOptions& options) {
  const WorldPtr world = LoadWorld(workload);
  const Graph& graph = world->graph();
  const Pairs pairs = RandomPairs(graph, options.queries, workload.seed);
  if (!options.export_stem.empty()) Export(graph, pairs, options.export_stem);
  Report("nodes", graph.stats().nodes / 1e6, "million");
  Report("edges", graph.stats().edges / 1e6, "million");

  IndexedWorld indexed;
  Report("index: build", Seconds([&] { indexed = OrDie(IndexedWorld::Build(world, {})); }), "s");
  if (indexed.has_index()) Report("index: memory", indexed.SumIndexBytes() / 1e6, "MB");
  const Snapshot snapshot(1, StepId{}, std::move(indexed));

  std::vector<Ticks> costs(pairs.size());
  std::vector<std::uint64_t> ids;
  const auto time_auto = [&](bool cost_only) {
    return MeanSeconds(pairs, costs, [&](NodeIndex from, NodeIndex to) {
      const Path path =
          OrDie(FindPath(snapshot, {from, to, SelectAlgorithm(snapshot), cost_only}, {}));
      ids.resize(path.nodes.size());
      graph.CopyIds(path.nodes, ids.data());
      return path.cost;
    });
  };
  const double cost_seconds = time_auto(true);
  Report("auto: cost", cost_seconds * 1e6, "us");
  const double path_seconds = time_auto(false);
  Report("auto: path, as ids", path_seconds * 1e6, "us");
  Ticks sum = 0;
  for (const Ticks cost : costs) sum += IsFinite(cost) ? cost : 0;
  Report("checksum: finite costs", graph.scale().ToCost(sum), "");
  Report("checksum: unreachable pairs", std::ranges::count(costs, kUnreachable), "");
  if (options.boost_queries == 0) return;

  BoostPeer boost(graph);
  const auto time_boost = [&](const std::string& name, auto search) {
    std::vector<Ticks> found(std::min(options.boost_queries, pairs.size()));
    const double seconds = MeanSeconds(pairs, found, search);
    if (!std::equal(found.begin(), found.end(), costs.begin())) {
      OrDie(absl::InternalError(name + " found other costs"));
    }
    Report(name, seconds * 1e6, "us");
    Report("  against our cost", seconds / cost_seconds, "x");
    Report("  against our path", seconds / path_seconds, "x");
  };
  time_boost("Boost Dijkstra",
             [&](NodeIndex from, NodeIndex to) { return boost.Dijkstra(from, to); });
  const CostSurvey& survey = snapshot.world().GetCostSurvey();
  if (survey.ticks_per_length == 0 || !survey.teleporters.empty()) return;
  time_boost("Boost A*", [&](NodeIndex from, NodeIndex to) {
    return boost.AStar(from, to, survey.ticks_per_length);
  });
}

}  // namespace waypost::benchmark
