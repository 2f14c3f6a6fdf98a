#include "benchmarks/chunks.h"

#include <random>

#include "benchmarks/live_graph.h"
#include "benchmarks/report.h"
#include "server/graph/graph_builder.h"
#include "server/kinds/chunk_world/chunk_editor.h"
#include "server/query/path_plan.h"
#include "server/query/reachability_query.h"

namespace waypost::benchmark {
namespace {

Chunk CopyChunk(const Graph& graph, ChunkId id) {
  Chunk chunk{id};
  ForEachInChunk(graph, id, [&](NodeIndex node) {
    chunk.nodes.push_back(graph.node(node));
    for (const Arc& arc : graph.OutArcs(node)) {
      chunk.edges.push_back({graph.id(node), graph.id(arc.head), arc.key, arc.cost});
    }
    return true;
  });
  return chunk;
}

double Put(const LiveCatalog& live, const std::string& name, const Chunk& chunk) {
  return live.Edit(name, [&](WorldEditor& editor) {
    OrDie(dynamic_cast<ChunkEditor&>(editor).PutChunk(chunk));
  });
}

Pairs NeighbouringPairs(const Graph& graph, std::uint64_t seed) {
  Pairs pairs;
  for (const auto& [from, other] : RandomPairs(graph, 20'000, seed)) {
    const ChunkId home = ChunkOf(graph.id(from));
    const Chunk next =
        CopyChunk(graph, ChunkAt(ChunkX(home) + other % 2, ChunkY(home) + 1 - other % 2));
    if (!next.nodes.empty())
      pairs.emplace_back(from, *graph.Find(next.nodes[other / 2 % next.nodes.size()].id));
  }
  return pairs;
}

void CompareMethods(const Snapshot& snapshot, const Pairs& pairs) {
  const auto find = [&](std::size_t i, Algorithm algorithm) {
    return OrDie(FindPath(snapshot, {pairs[i].first, pairs[i].second, algorithm}, {})).cost;
  };
  std::vector<double> seconds;
  double excess = 0;
  int found = 0;
  int missed = 0;
  for (std::size_t i = 0; i < 300; ++i) {
    Ticks cost = 0;
    seconds.push_back(Seconds([&] { cost = find(i, Algorithm::kCorridor); }));
    const Ticks best = find(i, Algorithm::kIndex);
    if (!IsFinite(best) || best <= 0) continue;
    ++(IsFinite(cost) ? found : missed);
    if (IsFinite(cost)) excess += 1.0 * (cost - best) / best;
  }
  ReportSpread("corridor", seconds);
  Report("  mean excess cost", 100 * excess / found, "%");
  Report("  paths that it misses", 100.0 * missed / (found + missed), "%");
  if (snapshot.world().graph().stats().negative_edges > 0) return;
  snapshot.world().GetCostSurvey();
  seconds.resize(10);
  for (const auto& [name, algorithm] :
       {std::pair("A*", Algorithm::kAStar), std::pair("Dijkstra", Algorithm::kDijkstra)}) {
    for (std::size_t i = 0; i < seconds.size(); ++i)
      seconds[i] = Seconds([&, a = algorithm] { find(i, a); });
    ReportSpread(name, seconds);
  }
}

}  // namespace

void BenchmarkChunks(const WorkloadOptions& workload, bool grow) {
  const LiveCatalog live(":memory:");
  const auto world = std::dynamic_pointer_cast<const ChunkWorld>(LoadWorld(workload));
  if (!world) OrDie(absl::InvalidArgumentError("--file: this benchmark needs a chunk world"));
  const Graph& city = world->graph();
  OrDie(live.catalog->Create({"g"}, world, {}, {}));
  const Pairs pairs = RandomPairs(city, 5000, workload.seed);
  ReportSpread("path", TimePaths(*live.catalog, "g", pairs));
  ReportSpread("path between neighbouring chunks",
               TimePaths(*live.catalog, "g", NeighbouringPairs(city, workload.seed)));
  CompareMethods(*OrDie(live.catalog->Pin("g")), pairs);

  const std::vector<ChunkId> chunks = world->ListChunks();
  std::mt19937_64 random(workload.seed);
  std::vector<double> removals, puts;
  while (puts.size() < 1000) {
    const Chunk chunk = CopyChunk(city, chunks[random() % chunks.size()]);
    removals.push_back(live.Edit("g", [&](WorldEditor& editor) {
      OrDie(dynamic_cast<ChunkEditor&>(editor).RemoveChunk(chunk.id));
    }));
    puts.push_back(Put(live, "g", chunk));
  }
  ReportSpread("removing a chunk", removals);
  ReportSpread("putting a chunk", puts);
  ReportSpread("path, after those", TimePaths(*live.catalog, "g", pairs));
  if (!grow) return;

  OrDie(live.catalog->Create(
      {"grown"}, OrDie(ChunkWorldBuilder(city.scale(), world->chunk_size()).BuildWorld()), {}, {}));
  puts.clear();
  for (const ChunkId chunk : chunks) puts.push_back(Put(live, "grown", CopyChunk(city, chunk)));
  ReportSpread("putting a chunk at the growing edge", puts);
  const Graph grown = OrDie(live.catalog->Pin("grown"))->world().graph();
  Pairs same = pairs;
  for (auto& [from, to] : same) {
    from = *grown.Find(city.id(from));
    to = *grown.Find(city.id(to));
  }
  ReportSpread("path, straight after growing", TimePaths(*live.catalog, "grown", same));
  Report("renewal settles after", Seconds([&] { live.AwaitRenewal("grown"); }), "s");
  ReportSpread("path, once it has", TimePaths(*live.catalog, "grown", same));
  ReportSpread("path, in the city built at once", TimePaths(*live.catalog, "g", pairs));
}

}  // namespace waypost::benchmark
