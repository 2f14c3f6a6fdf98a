#include "benchmarks/analysis.h"

#include <bit>
#include <random>

#include "benchmarks/analysis_peers.h"
#include "benchmarks/report.h"
#include "benchmarks/workload.h"
#include "server/graph/graph_builder.h"
#include "server/kinds/general/general_world.h"
#include "server/query/reachability_query.h"

namespace waypost::benchmark {
namespace {

using Random = std::mt19937_64;

void Tidy(EdgeList& list) {
  const auto ends = [](const EdgeList::Edge& edge) { return std::pair(edge.from, edge.to); };
  std::ranges::sort(list.edges, {}, ends);
  list.edges.erase(std::ranges::unique(list.edges, {}, ends).begin(), list.edges.end());
}

// Each edge leads up to 10,000 places forward or, for 1,000 more, up to `back` places back. The
// nodes' numbers are shuffled.
EdgeList MakeDag(Random& random, int nodes, int back) {
  std::vector<int> numbers(nodes);
  std::iota(numbers.begin(), numbers.end(), 0);
  std::ranges::shuffle(numbers, random);
  EdgeList list{nodes};
  while (std::ssize(list.edges) < 5 * nodes + (back > 0 ? 1000 : 0)) {
    const int from = random() % nodes;
    const int to = std::ssize(list.edges) < 5 * nodes ? from + 1 + random() % 10'000
                                                      : from - 1 - random() % back;
    if (to >= 0 && to < nodes) list.edges.push_back({numbers[from], numbers[to], 1});
  }
  while (list.pairs.size() < 40) list.pairs.emplace_back(random() % nodes, random() % nodes);
  Tidy(list);
  return list;
}

EdgeList MakeRandom(Random& random, int nodes, int degree) {
  EdgeList list{nodes};
  for (int i = 0; i < nodes * degree; ++i) {
    const int to = (i % nodes + 1 + random() % (nodes - 1)) % nodes;
    list.edges.push_back({i % nodes, to, static_cast<Ticks>(1 + random() % 1'000'000)});
  }
  Tidy(list);
  return list;
}

EdgeList MakeCity(std::uint64_t seed, bool negative_cycle) {
  const Graph city =
      LoadWorld({.chunks = 4096, .seed = seed, .potential = 50, .negative_cycle = negative_cycle})
          ->graph();
  EdgeList list{static_cast<int>(city.index_limit())};
  for (int tail = 0; tail < list.nodes; ++tail) {
    for (const Arc& arc : city.OutArcs(tail)) {
      list.edges.push_back(
          {tail, static_cast<int>(arc.head), city.CheapestArc(tail, arc.head).cost});
    }
  }
  Tidy(list);
  return list;
}

Graph ToGraph(const EdgeList& list) {
  GraphBuilder builder{TickScale()};
  const auto id = [](int node) { return static_cast<NodeId>(node); };
  for (int node = 0; node < list.nodes; ++node) OrDie(builder.AddNode({id(node)}));
  for (const auto& [from, to, cost] : list.edges)
    OrDie(builder.AddEdge({id(from), id(to), 0, cost}));
  return OrDie(std::move(builder).Build());
}

// Starts from the graph as the server stores it, with no index and nothing kept.
std::int64_t RunOurs(Job job, const Graph& graph) {
  ResultCache cache(std::size_t{1} << 30);
  const Deadline never;
  const auto world = std::make_shared<GeneralWorld>(graph);
  const GraphAnalyzer analyzer(*world, cache, never);
  switch (job) {
    case Job::kOrder:
      return std::ssize(OrDie(analyzer.FindOrder({})).nodes);
    case Job::kComponents:
      return OrDie(analyzer.GetComponents())->count;
    case Job::kBellmanFord:
      return SumOfFinite(OrDie(analyzer.FindCostsFrom(0)));
    case Job::kFloydWarshall: {
      ArcLists arcs;
      for (NodeIndex node = 0; node < graph.index_limit(); ++node)
        arcs.lists.emplace_back(graph.OutArcs(node).begin(), graph.OutArcs(node).end());
      return SumOfFinite(OrDie(CostMatrix::ByFloydWarshall(arcs, never)).costs);
    }
    case Job::kSearches:
      return SumOfFinite(OrDie(analyzer.GetAllPairs())->costs);
    case Job::kClosure: {
      const auto closure = OrDie(analyzer.GetClosure());
      std::int64_t count = 0;
      for (Vertex from = 0; from < closure->size(); ++from) {
        const auto row = closure->Row(from);
        for (std::size_t i = 0; i < row.size(); i += 8) {
          std::uint64_t word = 0;
          std::memcpy(&word, &row[i], std::min<std::size_t>(8, row.size() - i));
          count += word == 0 ? 0 : std::popcount(word);
        }
      }
      return count - std::ssize(*closure);
    }
    default:
      return !OrDie(analyzer.FindNegativeCycle(std::nullopt)).empty();
  }
}

// Returns the best of three runs, or of as many as start within two seconds.
double Time(const std::function<std::int64_t()>& run, std::int64_t& answer) {
  double best = HUGE_VAL;
  double total = 0;
  for (int i = 0; i < 3 && total < 2; ++i) {
    const double seconds = Seconds([&] { answer = run(); });
    best = std::min(best, seconds);
    total += seconds;
  }
  return best;
}

// Returns the seconds of as many queries as the peers answer, from a mean over far more.
double TimeReach(const Graph& graph, const EdgeList& list, std::int64_t& answer) {
  ResultCache cache(std::size_t{1} << 30);
  const IndexedWorld unindexed(std::make_shared<GeneralWorld>(graph));
  std::shared_ptr<const GraphAnalyzer::Labels> labels;
  Report("  building labels", 1e3 * Seconds([&] {
                                labels =
                                    OrDie(GraphAnalyzer(unindexed.world(), cache, {}).GetLabels());
                              }),
         "ms");
  const auto count = [&](const auto& pairs) {
    return std::ranges::count_if(pairs, [&](const auto& pair) {
      return OrDie(IsReachable(unindexed, pair.first, pair.second, {}, labels.get()));
    });
  };
  answer = count(list.pairs);
  const Pairs pairs = RandomPairs(graph, 1'000'000, 1);
  return Seconds([&] { count(pairs); }) / pairs.size() * list.pairs.size();
}

void Compare(const char* name, Job job, const EdgeList& list) {
  const Graph graph = ToGraph(list);
  std::int64_t answer = 0;
  const double ours = job == Job::kReach ? TimeReach(graph, list, answer)
                                         : Time([&] { return RunOurs(job, graph); }, answer);
  const double scale = job == Job::kReach ? 1e3 / list.pairs.size() : 1e3;
  std::printf("%-32s Waypost %9.4g ms", name, ours * scale);
  double fastest = HUGE_VAL;
  for (const auto& [peer_name, make] : {std::pair("Boost", &MakeBoostPeer),
                                        {"LEMON", &MakeLemonPeer},
                                        {"igraph", &MakeIgraphPeer}}) {
    const Peer peer = make(list);
    if (!peer.contains(job)) continue;
    std::int64_t theirs = 0;
    const double seconds = Time(peer.at(job), theirs);
    if (theirs != answer) OrDie(absl::InternalError(absl::StrCat(peer_name, " disagrees")));
    std::printf("  %s %.1f", peer_name, seconds * scale);
    fastest = std::min(fastest, seconds);
  }
  std::printf("  ratio %.1f\n", fastest / ours);
  std::fflush(stdout);
}

}  // namespace

void BenchmarkAnalysis(std::uint64_t seed, const std::string& filter) {
  constexpr int kMillion = 1'000'000;
  Random random;
  const auto run = [&](const char* name, Job job, auto make) {
    random.seed(seed);
    if (std::string_view(name).find(filter) != std::string_view::npos) Compare(name, job, make());
  };
  run("order", Job::kOrder, [&] { return MakeDag(random, kMillion, 0); });
  run("components, long back edges", Job::kComponents,
      [&] { return MakeDag(random, kMillion, kMillion); });
  run("components, short back edges", Job::kComponents,
      [&] { return MakeDag(random, kMillion, 10'000); });
  run("negative costs: Bellman-Ford", Job::kBellmanFord, [&] { return MakeCity(seed, false); });
  run("negative costs: no cycle", Job::kNoCycle, [&] { return MakeCity(seed, false); });
  run("negative costs: a cycle", Job::kNegativeCycle, [&] { return MakeCity(seed, true); });
  run("Floyd-Warshall, 8 edges each", Job::kFloydWarshall,
      [&] { return MakeRandom(random, 2048, 8); });
  run("Floyd-Warshall, dense", Job::kFloydWarshall, [&] { return MakeRandom(random, 2048, 1024); });
  run("all pairs, sparse", Job::kSearches, [&] { return MakeRandom(random, 2048, 8); });
  run("closure", Job::kClosure, [&] { return MakeDag(random, 10'000, 0); });
  run("reachability, a query", Job::kReach, [&] { return MakeDag(random, kMillion, 0); });
}

}  // namespace waypost::benchmark
