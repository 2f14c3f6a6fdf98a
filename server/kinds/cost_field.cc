#include "server/kinds/cost_field.h"

#include "server/kinds/arc_view.h"
#include "server/search/bellman_ford.h"
#include "server/search/flood.h"

namespace waypost {
namespace {

template <ForwardGraph G>
absl::StatusOr<CostField> RunDijkstra(const World& world, const G& view,
                                      const CostFieldQuery& query, const Deadline& deadline,
                                      SearchTree& tree) {
  std::vector<NodeIndex> nodes;
  RETURN_IF_ERROR(Flood(view, query.origins, deadline, tree, [&](NodeIndex node) {
    if (tree.cost(node) <= query.max_cost) nodes.push_back(node);
    return tree.cost(node) <= query.max_cost;
  }));
  RETURN_IF_ERROR(SortById(world, nodes, deadline));
  ASSIGN_OR_RETURN(const Deadline reserved,
                   deadline.Reserve(nodes.size() * CostField::kBytesPerNode));
  CostField field;
  field.ReserveNodes(nodes.size());
  for (const NodeIndex node : nodes) field.Add(node, tree.cost(node), tree.parent(node));
  return field;
}

template <ForwardGraph G>
absl::StatusOr<CostField> RunBellmanFord(const World& world, const G& view,
                                         const CostFieldQuery& query, const Deadline& deadline) {
  ASSIGN_OR_RETURN(
      const Deadline reserved,
      deadline.Reserve(BellmanFord<G>::EstimateBytes(view) +
                       world.CountNodes() * (CostField::kBytesPerNode + sizeof(NodeIndex))));
  BellmanFord search(view);
  for (const NodeIndex origin : std::set(query.origins.begin(), query.origins.end()))
    search.AddSource(origin);
  CostField field;
  field.ReserveNodes(world.CountNodes());
  for (const NodeIndex node : world.ListNodes()) {
    ASSIGN_OR_RETURN(const Ticks cost, search.CostTo(node, reserved));
    if (cost <= query.max_cost)
      field.Add(node, cost, IsFinite(cost) ? search.parent(node) : kNoNode);
  }
  return field;
}

}  // namespace

absl::StatusOr<CostField> SearchCostField(const World& world, const CostFieldQuery& query,
                                          const Deadline& deadline, SearchTree& tree) {
  if (query.origins.empty()) return CostField();
  const auto search = [&](const auto& arcs) {
    return world.stats().negative_edges > 0 ? RunBellmanFord(world, arcs, query, deadline)
                                            : RunDijkstra(world, arcs, query, deadline, tree);
  };
  return VisitArcs(world, [&]<typename G>(const G& arcs) {
    return query.toward ? search(Turned<G>{arcs}) : search(arcs);
  });
}

}  // namespace waypost
