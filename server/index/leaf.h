// Leaves: cells small and sparse enough to search rather than tabulate.

#ifndef WAYPOST_SERVER_INDEX_LEAF_H_
#define WAYPOST_SERVER_INDEX_LEAF_H_

#include <cstddef>
#include <cstdint>
#include <optional>

#include "server/index/cell.h"
#include "server/index/outline.h"

namespace waypost {

inline constexpr std::size_t kMaxLeafWidth = 256;  // So that a slot fits in a byte.

// Returns nullopt if the outline has children, is too wide, or has costs too large to add up.
std::optional<Cell> MakeLeaf(const Outline& outline);

// Extends `costs`, by slot, along the leaf's edges or, going backward, against them. They must
// start out as kUnreachable or not negative. Where a cost ends up finite, `parents` has the slot
// that it came from, or the slot itself if it did not change.
void SearchLeaf(const Cell& cell, Direction direction, Ticks* costs, std::uint8_t* parents);

}  // namespace waypost

#endif  // WAYPOST_SERVER_INDEX_LEAF_H_
