#define BOOST_ALLOW_DEPRECATED_HEADERS
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/bellman_ford_shortest_paths.hpp>
#include <boost/graph/breadth_first_search.hpp>
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/dijkstra_shortest_paths.hpp>
#include <boost/graph/floyd_warshall_shortest.hpp>
#include <boost/graph/strong_components.hpp>
#include <boost/graph/topological_sort.hpp>
#include <boost/graph/transitive_closure.hpp>
#include <memory>

#include "benchmarks/analysis_peers.h"

namespace waypost::benchmark {
namespace {

using Compressed =
    boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, EdgeList::Edge,
                                       boost::no_property, std::uint32_t, std::uint32_t>;
using Costs = std::vector<std::int64_t>;

auto AsMap(auto* values) {
  return boost::make_iterator_property_map(values,
                                           boost::typed_identity_property_map<std::uint32_t>());
}

struct StopOnSight : boost::default_bfs_visitor {
  void discover_vertex(std::uint32_t node, const Compressed&) const {
    if (node == goal) throw *this;
  }
  std::uint32_t goal;
};

}  // namespace

Peer MakeBoostPeer(const EdgeList& list) {
  const int n = list.nodes;
  const auto ends = list.Ends();
  const auto graph = std::make_shared<Compressed>(boost::edges_are_sorted, ends.begin(), ends.end(),
                                                  list.edges.begin(), n);
  const auto weights = boost::weight_map(get(&EdgeList::Edge::cost, *graph));
  Peer peer;
  peer[Job::kOrder] = [=] {
    std::vector<std::uint32_t> order;
    order.reserve(n);
    boost::topological_sort(*graph, std::back_inserter(order));
    return std::ssize(order);
  };
  peer[Job::kComponents] = [=] {
    std::vector<std::uint32_t> labels(n);
    return boost::strong_components(*graph, AsMap(labels.data()));
  };
  peer[Job::kBellmanFord] = [=] {
    Costs costs(n, kPeerInfinity);
    costs[0] = 0;
    boost::bellman_ford_shortest_paths(*graph, n, weights.distance_map(costs.data()));
    return SumOfFinite(costs);
  };
  peer[Job::kNoCycle] = [=] {
    Costs costs(n);
    return !boost::bellman_ford_shortest_paths(*graph, n, weights.distance_map(costs.data()));
  };
  peer[Job::kFloydWarshall] = [=] {
    std::vector<Costs> rows(n, Costs(n));
    boost::floyd_warshall_all_pairs_shortest_paths(*graph, rows, weights);
    std::int64_t sum = 0;
    for (const Costs& row : rows) sum += SumOfFinite(row);
    return sum;
  };
  peer[Job::kSearches] = [=] {
    Costs rows(std::size_t{1} * n * n);
    for (int from = 0; from < n; ++from)
      boost::dijkstra_shortest_paths(*graph, from, weights.distance_map(AsMap(&rows[from * n])));
    return SumOfFinite(rows);
  };
  // This algorithm takes no narrower type of node.
  const auto wide = std::make_shared<boost::compressed_sparse_row_graph<>>(
      boost::edges_are_sorted, ends.begin(), ends.end(), n);
  peer[Job::kClosure] = [=] {
    boost::adjacency_list<> closure;
    boost::transitive_closure(*wide, closure);
    return static_cast<std::int64_t>(num_edges(closure));
  };
  peer[Job::kReach] = [=, &list] {
    int count = 0;
    for (const auto& [from, to] : list.pairs) {
      try {
        boost::breadth_first_search(
            *graph, from, boost::visitor(StopOnSight{{}, static_cast<std::uint32_t>(to)}));
      } catch (const StopOnSight&) {
        ++count;
      }
    }
    return count;
  };
  return peer;
}

}  // namespace waypost::benchmark
