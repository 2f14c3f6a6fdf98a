// When a subtree has drifted so far from its dissection that it should be dissected again.

#ifndef WAYPOST_SERVER_INDEX_WEAR_H_
#define WAYPOST_SERVER_INDEX_WEAR_H_

#include <algorithm>
#include <cstddef>

#include "server/index/cell.h"

namespace waypost {

// Measured against the cell as it was dissected, so dissecting it again always clears the wear, and
// costs a constant for each change that caused it.
inline bool IsWorn(const Cell& cell, std::size_t own_nodes, std::size_t subtree_nodes,
                   std::size_t leaf_nodes) {
  const Cell::Baseline& baseline = cell.baseline;
  if (2 * subtree_nodes > 3 * std::max<std::size_t>(baseline.subtree_nodes, leaf_nodes))
    return true;
  if (own_nodes == subtree_nodes) return false;
  // A query's work grows with the square of its separators.
  return 2 * subtree_nodes < baseline.subtree_nodes ||
         own_nodes > baseline.own_nodes + baseline.own_nodes / 6U + 3;
}

// Worn past the point where it can wait for a background thread.
inline bool IsOvergrown(const Cell& cell, std::size_t subtree_nodes, std::size_t leaf_nodes) {
  return subtree_nodes > 4 * std::max<std::size_t>(cell.baseline.subtree_nodes, leaf_nodes);
}

}  // namespace waypost

#endif  // WAYPOST_SERVER_INDEX_WEAR_H_
