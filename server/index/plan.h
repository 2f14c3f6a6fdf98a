// The shape of a separator tree that is about to be built or repaired.

#ifndef WAYPOST_SERVER_INDEX_PLAN_H_
#define WAYPOST_SERVER_INDEX_PLAN_H_

#include <array>
#include <cstddef>
#include <memory>
#include <vector>

#include "server/index/cell.h"

namespace waypost {

struct IndexOptions {
  // Dissection stops at this many nodes. Tests lower it, to get deep trees from small graphs.
  std::size_t leaf_nodes = 96;
  // A piece with more links than this for each of its nodes gets a table, which is larger than a
  // leaf but quicker than searching so many.
  std::size_t leaf_links_per_node = 16;
  // A narrower table is quicker to make anew than to patch.
  std::size_t patch_width = 96;
};

// One cell to be. No edge joins the subtrees of its two children.
struct Plan {
  // Plans to keep a cell, and all below it, as it is. Returns null for a null cell.
  static std::unique_ptr<Plan> Keep(std::shared_ptr<const Cell> cell) {
    if (!cell) return nullptr;
    return std::make_unique<Plan>(Plan{.own = {cell->own().begin(), cell->own().end()},
                                       .subtree_nodes = cell->subtree_nodes,
                                       .old = std::move(cell),
                                       .stale = false});
  }

  std::shared_ptr<const Cell> OldChild(int side) const {
    return old ? old->children[side] : nullptr;
  }

  // Returns a child's plan, making one if it has none yet, or null if there is no such child.
  Plan* Open(int side) {
    if (!children[side]) children[side] = Keep(OldChild(side));
    return children[side].get();
  }

  std::vector<NodeIndex> own;
  std::array<std::unique_ptr<Plan>, 2> children;  // Where one is missing, the old child stays.
  std::size_t subtree_nodes = 0;
  std::shared_ptr<const Cell> old;  // The cell that this one succeeds, if any.
  bool stale = true;                // Whether its own nodes or edges differ from the old cell's.
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_INDEX_PLAN_H_
