// Repairs a table by redoing only the entries that a change below it can reach.

#ifndef WAYPOST_SERVER_INDEX_TABLE_PATCH_H_
#define WAYPOST_SERVER_INDEX_TABLE_PATCH_H_

#include <array>
#include <memory>
#include <optional>

#include "server/index/cell.h"

namespace waypost {

// Returns `old` as it is above `children`, which differ from its own only in their costs. Requires
// that every cost is now above zero. Returns nullopt where MakeTable is the better way: an edge is
// one-way, an entry no longer fits, or too much has changed. Takes the time of a copy, plus
// O(width) for each entry that changes.
std::optional<Cell> PatchTable(const Cell& old,
                               const std::array<std::shared_ptr<const Cell>, 2>& children);

}  // namespace waypost

#endif  // WAYPOST_SERVER_INDEX_TABLE_PATCH_H_
