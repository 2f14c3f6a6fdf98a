#include <lemon/bellman_ford.h>
#include <lemon/bfs.h>
#include <lemon/connectivity.h>
#include <lemon/dijkstra.h>
#include <lemon/static_graph.h>

#include <memory>

#include "benchmarks/analysis_peers.h"

namespace waypost::benchmark {
namespace {

using Digraph = lemon::StaticDigraph;
using Weights = Digraph::ArcMap<std::int64_t>;

struct State {
  explicit State(const EdgeList& list) {
    const auto ends = list.Ends();
    graph.build(list.nodes, ends.begin(), ends.end());
    for (int i = 0; i < graph.arcNum(); ++i) weights[Digraph::arc(i)] = list.edges[i].cost;
  }

  template <typename Search>
  std::int64_t SumOf(const Search& search) const {
    std::int64_t sum = 0;
    for (Digraph::NodeIt node(graph); node != lemon::INVALID; ++node)
      sum += search.reached(node) ? search.dist(node) : 0;
    return sum;
  }

  // Looking for a cycle between rounds is the quickest way where there is one.
  bool HasNegativeCycle(bool poll) const {
    lemon::BellmanFord<Digraph, Weights> search(graph, weights);
    search.init(0);
    for (int round = 1; !search.processNextWeakRound(); ++round) {
      if (poll && round % 4 == 0 && !search.negativeCycle().empty()) return true;
    }
    return false;
  }

  Digraph graph;
  Weights weights{graph};
};

}  // namespace

Peer MakeLemonPeer(const EdgeList& list) {
  const auto state = std::make_shared<const State>(list);
  Peer peer;
  peer[Job::kOrder] = [=] {
    Digraph::NodeMap<int> places(state->graph);
    return lemon::checkedTopologicalSort(state->graph, places) ? state->graph.nodeNum() : 0;
  };
  peer[Job::kComponents] = [=] {
    Digraph::NodeMap<int> labels(state->graph);
    return lemon::stronglyConnectedComponents(state->graph, labels);
  };
  peer[Job::kBellmanFord] = [=] {
    lemon::BellmanFord<Digraph, Weights> search(state->graph, state->weights);
    search.run(Digraph::node(0));
    return state->SumOf(search);
  };
  peer[Job::kNoCycle] = [=] { return state->HasNegativeCycle(/*poll=*/false); };
  peer[Job::kNegativeCycle] = [=] { return state->HasNegativeCycle(/*poll=*/true); };
  peer[Job::kSearches] = [=] {
    lemon::Dijkstra<Digraph, Weights> search(state->graph, state->weights);
    std::int64_t sum = 0;
    for (Digraph::NodeIt from(state->graph); from != lemon::INVALID; ++from) {
      search.run(from);
      sum += state->SumOf(search);
    }
    return sum;
  };
  peer[Job::kReach] = [=, &list] {
    lemon::Bfs<Digraph> search(state->graph);
    int count = 0;
    for (const auto& [from, to] : list.pairs)
      count += search.run(Digraph::node(from), Digraph::node(to));
    return count;
  };
  return peer;
}

}  // namespace waypost::benchmark
