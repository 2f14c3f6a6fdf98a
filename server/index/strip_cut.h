// Separators from positions.

#ifndef WAYPOST_SERVER_INDEX_STRIP_CUT_H_
#define WAYPOST_SERVER_INDEX_STRIP_CUT_H_

#include <cstddef>
#include <optional>
#include <vector>

#include "server/index/part.h"

namespace waypost {

// Returns the smallest separator within a strip across the middle of the part's longest axis, found
// by maximum flow. Returns nullopt if it has more than `limit` nodes. Requires points. Reorders
// lists of neighbours.
std::optional<std::vector<Side>> CutAcrossStrip(Part& part, std::size_t limit);

}  // namespace waypost

#endif  // WAYPOST_SERVER_INDEX_STRIP_CUT_H_
