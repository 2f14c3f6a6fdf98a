#include <igraph.h>

#include <memory>
#include <span>

#include "benchmarks/analysis_peers.h"

namespace waypost::benchmark {
namespace {

// By default igraph ends the program on any error.
struct State {
  // With `root`, one more node has a free edge to every other.
  State(const EdgeList& list, bool root) {
    std::vector<igraph_integer_t> ends;
    for (const EdgeList::Edge& edge : list.edges) {
      ends.insert(ends.end(), {edge.from, edge.to});
      costs.push_back(edge.cost);
    }
    for (int node = 0; root && node < list.nodes; ++node) {
      ends.insert(ends.end(), {list.nodes, node});
      costs.push_back(0);
    }
    igraph_vector_int_t view;
    igraph_create(&graph, igraph_vector_int_view(&view, ends.data(), ends.size()), list.nodes,
                  true);
    igraph_vector_view(&weights, costs.data(), costs.size());
    igraph_vector_int_init(&nodes, 0);
    igraph_matrix_init(&matrix, 0, 0);
  }
  State(const State&) = delete;
  ~State() {
    igraph_matrix_destroy(&matrix);
    igraph_vector_int_destroy(&nodes);
    igraph_destroy(&graph);
  }

  std::int64_t Sum() const {
    return SumOfFinite(std::span(matrix.data.stor_begin, matrix.data.end));
  }
  std::int64_t BellmanFord(int from) {
    igraph_distances_bellman_ford(&graph, &matrix, igraph_vss_1(from), igraph_vss_all(), &weights,
                                  IGRAPH_OUT);
    return Sum();
  }

  igraph_t graph;
  std::vector<double> costs;
  igraph_vector_t weights;
  igraph_vector_int_t nodes;
  igraph_matrix_t matrix;
};

}  // namespace

Peer MakeIgraphPeer(const EdgeList& list) {
  const auto state = std::make_shared<State>(list, /*root=*/false);
  const auto rooted = std::make_shared<State>(list, /*root=*/true);
  Peer peer;
  peer[Job::kOrder] = [=] {
    igraph_invalidate_cache(&state->graph);
    igraph_topological_sorting(&state->graph, &state->nodes, IGRAPH_OUT);
    return igraph_vector_int_size(&state->nodes);
  };
  peer[Job::kComponents] = [=] {
    igraph_integer_t count = 0;
    igraph_connected_components(&state->graph, &state->nodes, nullptr, &count, IGRAPH_STRONG);
    return count;
  };
  peer[Job::kBellmanFord] = [=] { return state->BellmanFord(0); };
  peer[Job::kNoCycle] = [=, &list] {
    rooted->BellmanFord(list.nodes);
    return 0;  // A cycle is an error to igraph.
  };
  peer[Job::kFloydWarshall] = [=] {
    igraph_distances_floyd_warshall(&state->graph, &state->matrix, &state->weights, IGRAPH_OUT);
    return state->Sum();
  };
  peer[Job::kSearches] = [=] {
    igraph_distances_dijkstra(&state->graph, &state->matrix, igraph_vss_all(), igraph_vss_all(),
                              &state->weights, IGRAPH_OUT);
    return state->Sum();
  };
  peer[Job::kReach] = [=, &list] {
    int count = 0;
    for (const auto& [from, to] : list.pairs) {
      igraph_subcomponent(&state->graph, &state->nodes, from, IGRAPH_OUT);
      count += igraph_vector_int_contains(&state->nodes, to);
    }
    return count;
  };
  return peer;
}

}  // namespace waypost::benchmark
