// Breadth-first search.

#ifndef WAYPOST_SERVER_SEARCH_BFS_H_
#define WAYPOST_SERVER_SEARCH_BFS_H_

#include "absl/status/statusor.h"
#include "common/status_macros.h"
#include "server/base/deadline.h"
#include "server/search/graph_concept.h"
#include "server/search/path.h"
#include "server/search/search_tree.h"

namespace waypost {

// Returns a path with the fewest edges, counting each as `edge_cost`, which must not be negative.
// It is a cheapest path if every edge does cost that. O(n + m).
template <ForwardGraph G>
absl::StatusOr<Path> Bfs(const G& graph, NodeIndex from, NodeIndex to, Ticks edge_cost,
                         const Deadline& deadline, SearchTree& tree) {
  Path path;
  tree.Reset(graph.index_limit(), from);
  while (tree.cost(to) == kUnreachable) {
    if (path.expanded == tree.reached().size()) return path;
    const NodeIndex node = tree.reached()[path.expanded];
    RETURN_IF_ERROR(deadline.Poll(++path.expanded));
    for (const auto& arc : graph.OutArcs(node)) {
      tree.Improve(arc.head, tree.cost(node) + edge_cost, node);
    }
  }
  path.cost = tree.cost(to);
  path.nodes = tree.PathTo(to);
  return path;
}

}  // namespace waypost

#endif  // WAYPOST_SERVER_SEARCH_BFS_H_
