// Keeps the separators separating when nodes and edges come and go.

#ifndef WAYPOST_SERVER_INDEX_PLACEMENT_H_
#define WAYPOST_SERVER_INDEX_PLACEMENT_H_

#include <memory>

#include "server/graph/apply.h"
#include "server/index/outline.h"
#include "server/index/plan.h"

namespace waypost {

// Takes the tree of an earlier graph, as `root` and `addresses`, and moves as few nodes as it can
// so that every edge of `graph` again joins a cell to itself or an ancestor. Returns a plan in
// which the cells that must be recomputed are stale. Takes time in proportion to the edges around
// `touched`.
std::unique_ptr<Plan> PlanRepair(const Graph& graph, const ChangeSet& touched,
                                 std::shared_ptr<const Cell> root, Addresses& addresses);

}  // namespace waypost

#endif  // WAYPOST_SERVER_INDEX_PLACEMENT_H_
