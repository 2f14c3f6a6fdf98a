// Boost, LEMON and igraph on the jobs of analysis, each holding the graph in its fastest form.

#ifndef WAYPOST_BENCHMARKS_ANALYSIS_PEERS_H_
#define WAYPOST_BENCHMARKS_ANALYSIS_PEERS_H_

#include <cstdint>
#include <functional>
#include <map>
#include <utility>
#include <vector>

namespace waypost::benchmark {

struct EdgeList {
  struct Edge {
    int from;
    int to;
    std::int64_t cost;
  };

  std::vector<std::pair<int, int>> Ends() const {
    std::vector<std::pair<int, int>> ends;
    ends.reserve(edges.size());
    for (const Edge& edge : edges) ends.emplace_back(edge.from, edge.to);
    return ends;
  }

  int nodes = 0;
  std::vector<Edge> edges;                 // Sorted, with no (from, to) twice.
  std::vector<std::pair<int, int>> pairs;  // For kReach.
};

// Each job gives a number that all must agree on.
enum class Job {
  kOrder,          // How many nodes were ordered.
  kComponents,     // How many strong ones there are.
  kBellmanFord,    // The sum of the finite costs from node 0.
  kNoCycle,        // 1 if there is a negative cycle. This job has none.
  kNegativeCycle,  // The same. Boost and igraph take minutes to see one, and sit it out.
  kFloydWarshall,  // The sum of the finite costs.
  kSearches,       // The same, by a search from each node.
  kClosure,        // How many ordered pairs of distinct nodes have a path.
  kReach,          // How many of `pairs` have one.
};

using Peer = std::map<Job, std::function<std::int64_t()>>;

// `list` must outlive the peer.
Peer MakeBoostPeer(const EdgeList& list);
Peer MakeLemonPeer(const EdgeList& list);
Peer MakeIgraphPeer(const EdgeList& list);

inline constexpr std::int64_t kPeerInfinity = INT64_MAX;

template <typename Costs>
std::int64_t SumOfFinite(const Costs& costs) {
  std::int64_t sum = 0;
  for (const auto cost : costs)
    sum += static_cast<double>(cost) < 1e18 ? static_cast<std::int64_t>(cost) : 0;
  return sum;
}

}  // namespace waypost::benchmark

#endif  // WAYPOST_BENCHMARKS_ANALYSIS_PEERS_H_
