#include "server/index/cell_maker.h"

#include <algorithm>
#include <type_traits>
#include <utility>

#include "common/status_macros.h"
#include "server/index/fork_join.h"
#include "server/index/leaf.h"
#include "server/index/table.h"
#include "server/index/table_patch.h"
#include "server/index/wear.h"

namespace waypost {
namespace {

constexpr std::size_t kParallelCellNodes = 2048;
// Memory is checked once for this many bytes of cells, so that a small repair never measures it.
constexpr std::size_t kBytesPerMemoryCheck = 1 << 20;
// A narrower table takes under 4 MiB to make, which is left to that check.
constexpr std::size_t kMinReservedWidth = 384;
// At worst, with 64-bit entries: the closure's cost and via, and the cell's.
constexpr std::size_t kPeakBytesPerEntry = 3 * sizeof(std::int64_t) + sizeof(Slot);

// A full lattice, the hardest graph worth indexing, needs about two thirds of this.
std::size_t EntryLimit(const GraphStats& stats) {
  return (std::size_t{16} << 20) + 100 * (stats.nodes + stats.edges);
}

bool HaveSameBoundary(const Cell* a, const Cell* b) {
  return a == nullptr || b == nullptr ? a == b : std::ranges::equal(a->boundary(), b->boundary());
}

// Requires the same boundary.
bool HaveSameCosts(const Cell* a, const Cell* b) {
  if (a == nullptr || a->nodes == b->nodes) return true;
  const std::size_t size = a->boundary_count * a->boundary_count;
  return a->two_way == b->two_way &&
         std::visit(
             [size]<typename A, typename B>(const A* first, const B* second) {
               return std::is_same_v<A, B> && std::equal(first, first + size, second);
             },
             a->through, b->through);
}

}  // namespace

absl::StatusOr<std::shared_ptr<const Cell>> CellMaker::Make(const Plan& plan, Address address) {
  if (plan.subtree_nodes == 0) return nullptr;
  const bool large = !plan.old && plan.subtree_nodes >= kParallelCellNodes;
  if (large) RETURN_IF_ERROR(deadline_.Check());
  std::array<absl::StatusOr<std::shared_ptr<const Cell>>, 2> made;
  ForBothSides(large, [&](int side) {
    const Plan* child = plan.children[side].get();
    made[side] = child ? Make(*child, 2 * address + side) : plan.OldChild(side);
  });
  std::array<std::shared_ptr<const Cell>, 2> children;
  bool same_shape = !plan.stale;
  bool same_costs = true;
  for (const int side : {0, 1}) {
    ASSIGN_OR_RETURN(children[side], std::move(made[side]));
    same_shape =
        same_shape && HaveSameBoundary(children[side].get(), plan.old->children[side].get());
    same_costs = same_shape && same_costs &&
                 HaveSameCosts(children[side].get(), plan.old->children[side].get());
  }
  if (same_costs && children == plan.old->children) return plan.old;

  std::optional<Cell> reused = same_costs ? std::optional(*plan.old) : std::nullopt;
  const GraphStats& stats = graph_.stats();
  if (!reused && same_shape && plan.old->width() >= options_.patch_width &&
      stats.free_edges + stats.negative_edges == 0) {
    if (plan.old->width() >= kMinReservedWidth)
      RETURN_IF_ERROR(deadline_.CheckMemory(plan.old->slab.bytes()));
    reused = PatchTable(*plan.old, children);
  }
  ASSIGN_OR_RETURN(
      Cell cell, reused       ? *std::move(reused)
                 : same_shape ? Fill(Outline::Like(*plan.old, children))
                              : Fill(Outline::Of(graph_, addresses_, address, plan.own, children)));
  cell.children = std::move(children);
  Summarize(plan, cell);
  const std::size_t bytes = sizeof(Cell) + (same_costs ? 0 : cell.slab.bytes());
  if (made_bytes_.fetch_add(bytes) % kBytesPerMemoryCheck + bytes >= kBytesPerMemoryCheck)
    RETURN_IF_ERROR(deadline_.CheckMemory());
  return std::make_shared<const Cell>(std::move(cell));
}

absl::StatusOr<Cell> CellMaker::Fill(const Outline& outline) {
  const bool is_sparse = outline.links.size() <= options_.leaf_links_per_node * outline.own_count;
  if (std::optional<Cell> leaf = is_sparse ? MakeLeaf(outline) : std::nullopt)
    return *std::move(leaf);
  const std::size_t width = outline.nodes.size();
  made_entries_ += width * width;
  if (width > kMaxTableWidth || made_entries_ > EntryLimit(graph_.stats())) {
    return absl::FailedPreconditionError(
        "its separators are so large that the tables would take too much memory");
  }
  Deadline reserved;
  if (width >= kMinReservedWidth) {
    ASSIGN_OR_RETURN(reserved, deadline_.Reserve(width * width * kPeakBytesPerEntry));
  }
  if (std::optional<Cell> table = MakeTable(outline, graph_.stats().negative_edges > 0))
    return *std::move(table);
  return absl::OutOfRangeError("some of its paths cost more than the exact range");
}

void CellMaker::Summarize(const Plan& plan, Cell& cell) const {
  cell.subtree_nodes = plan.subtree_nodes;
  cell.baseline =
      plan.old ? plan.old->baseline : Cell::Baseline{cell.subtree_nodes, cell.own_count};
  cell.subtree_bytes = sizeof(Cell) + cell.slab.bytes() + cell.own_count * sizeof(Address);
  const bool worn = IsWorn(cell, cell.own_count, cell.subtree_nodes, options_.leaf_nodes);
  cell.smallest_worn = worn ? cell.subtree_nodes : Cell::kNotWorn;
  for (const auto& child : cell.children) {
    if (!child) continue;
    cell.subtree_bytes += child->subtree_bytes;
    cell.smallest_worn = std::min(cell.smallest_worn, child->smallest_worn);
  }
}

}  // namespace waypost
