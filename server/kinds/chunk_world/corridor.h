// The usual approximate method for chunk worlds, for comparison with the index.

#ifndef WAYPOST_SERVER_KINDS_CHUNK_WORLD_CORRIDOR_H_
#define WAYPOST_SERVER_KINDS_CHUNK_WORLD_CORRIDOR_H_

#include "absl/status/statusor.h"
#include "server/base/deadline.h"
#include "server/graph/graph.h"
#include "server/search/path.h"
#include "server/search/search_tree.h"

namespace waypost {

// Finds a corridor with the fewest chunks, each joined to the next by a road across their shared
// side, and returns the cheapest path that passes through those chunks once each, in order. A cost
// of kUnreachable means only that this found no path. FAILED_PRECONDITION if it meets a negative
// cycle. Requires a chunk world.
absl::StatusOr<Path> FindCorridorPath(const Graph& graph, NodeIndex from, NodeIndex to,
                                      const Deadline& deadline, SearchTree& tree);

}  // namespace waypost

#endif  // WAYPOST_SERVER_KINDS_CHUNK_WORLD_CORRIDOR_H_
