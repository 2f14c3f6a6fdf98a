// Tables: cells that hold the cost between every two of their slots.

#ifndef WAYPOST_SERVER_INDEX_TABLE_H_
#define WAYPOST_SERVER_INDEX_TABLE_H_

#include <cstddef>
#include <optional>

#include "server/index/cell.h"
#include "server/index/outline.h"

namespace waypost {

inline constexpr std::size_t kMaxTableWidth = 6000;

// Returns nullopt if an entry would pass the exact range. Requires an outline no wider than
// kMaxTableWidth. O(own * width^2).
std::optional<Cell> MakeTable(const Outline& outline, bool may_be_negative);

}  // namespace waypost

#endif  // WAYPOST_SERVER_INDEX_TABLE_H_
