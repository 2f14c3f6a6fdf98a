// A key for each position, such that those in a box lie in few runs of keys.

#ifndef WAYPOST_SERVER_GRAPH_Z_ORDER_H_
#define WAYPOST_SERVER_GRAPH_Z_ORDER_H_

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "server/graph/node_lookup.h"
#include "server/graph/types.h"

namespace waypost {

// Interleaves the bits of x and y, as floats. Ignores z.
std::uint64_t ZOrder(const Position& position);

// Takes a lookup by ZOrder. Visits every node from `low` to `high` in x and y, and perhaps some
// that lie just outside, until `visit` returns false.
void ScanBox(const NodeLookup& lookup, const Position& low, const Position& high,
             absl::FunctionRef<bool(NodeIndex)> visit);

}  // namespace waypost

#endif  // WAYPOST_SERVER_GRAPH_Z_ORDER_H_
