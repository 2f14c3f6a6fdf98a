#include "tests/integration/operations/heavy_work.h"

namespace waypost::test {

absl::StatusOr<v1::GraphInfo> CreateLattice(const Client& client, const std::string& graph,
                                            int side, const CreateOptions& options) {
  const auto upload = client.CreateGraph(graph, options);
  for (int id = 0; id < side * side; ++id) {
    if (id % side > 0) upload->AddEdge(MakeEdge(id - 1, id, 1 + id % 7)).IgnoreError();
    if (id >= side) upload->AddEdge(MakeEdge(id - side, id, 1 + id % 5)).IgnoreError();
  }
  return upload->Finish();
}

v1::FindPathsRequest CrossLattice(const std::string& graph, int side, int queries) {
  v1::PathQuery query = MakeQuery(ById(0), ById(side * side - 1));
  query.set_algorithm(v1::ALGORITHM_DIJKSTRA);
  query.set_cost_only(true);
  v1::FindPathsRequest batch;
  batch.set_graph(graph);
  for (int i = 0; i < queries; ++i) *batch.add_queries() = query;
  return batch;
}

}  // namespace waypost::test
