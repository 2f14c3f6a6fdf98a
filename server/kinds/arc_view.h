// Runs generic code on the arcs of a world of any kind.

#ifndef WAYPOST_SERVER_KINDS_ARC_VIEW_H_
#define WAYPOST_SERVER_KINDS_ARC_VIEW_H_

#include <cstddef>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "server/kinds/grid/grid.h"
#include "server/kinds/world.h"

namespace waypost {

// Returns `visit(arcs)`, where `arcs` is a TwoWayGraph. So a kind costs one dispatch for each
// search, and none for each arc.
auto VisitArcs(const World& world, auto visit) {
  return std::visit([&](const auto* arcs) { return visit(*arcs); }, world.GetArcView());
}

inline std::size_t GetIndexLimit(const World& world) {
  return VisitArcs(world, [](const auto& arcs) { return arcs.index_limit(); });
}

// Drops repeats and the nodes that are not passable, and sorts the rest by id.
absl::Status SortById(const World& world, std::vector<NodeIndex>& nodes, const Deadline& deadline);

// Returns the arcs from `tail` to passable nodes, in order of (id, key).
std::vector<Arc> ListSortedArcs(const World& world, NodeIndex tail);

}  // namespace waypost

#endif  // WAYPOST_SERVER_KINDS_ARC_VIEW_H_
