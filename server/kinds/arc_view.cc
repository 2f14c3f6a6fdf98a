#include "server/kinds/arc_view.h"

#include <algorithm>
#include <cstddef>
#include <ranges>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "common/status_macros.h"

namespace waypost {

absl::Status SortById(const World& world, std::vector<NodeIndex>& nodes, const Deadline& deadline) {
  // Beyond this share of the nodes, filtering the list of all is faster than sorting.
  constexpr std::size_t kNodesPerSortedNode = 32;
  if (nodes.size() * kNodesPerSortedNode > world.CountNodes()) {
    const std::size_t index_limit = GetIndexLimit(world);
    ASSIGN_OR_RETURN(const Deadline reserved,
                     deadline.Reserve(index_limit / 8 + world.CountNodes() * sizeof(NodeIndex)));
    std::vector<bool> is_listed(index_limit);
    for (const NodeIndex node : nodes) is_listed[node] = true;
    nodes = world.ListNodes();
    std::erase_if(nodes, [&](NodeIndex node) { return !is_listed[node]; });
    return absl::OkStatus();
  }
  std::vector<std::pair<NodeId, NodeIndex>> keyed;
  ASSIGN_OR_RETURN(const Deadline reserved, deadline.Reserve(nodes.size() * sizeof(keyed[0])));
  keyed.reserve(nodes.size());
  for (const NodeIndex node : nodes) {
    if (world.IsPassable(node)) keyed.emplace_back(world.GetNodeId(node), node);
  }
  std::ranges::sort(keyed);
  keyed.erase(std::unique(keyed.begin(), keyed.end()), keyed.end());
  nodes.assign_range(keyed | std::views::values);
  return absl::OkStatus();
}

std::vector<Arc> ListSortedArcs(const World& world, NodeIndex tail) {
  std::vector<Arc> arcs = VisitArcs(world, [&](const auto& view) {
    return std::vector<Arc>(std::from_range, view.OutArcs(tail));
  });
  std::erase_if(arcs, [&](const Arc& arc) { return !world.IsPassable(arc.head); });
  std::ranges::sort(arcs, {},
                    [&](const Arc& arc) { return std::pair(world.GetNodeId(arc.head), arc.key); });
  return arcs;
}

}  // namespace waypost
