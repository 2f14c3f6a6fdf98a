#include "server/index/dissection.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "common/status_macros.h"
#include "server/index/fork_join.h"
#include "server/index/metis_cut.h"
#include "server/index/strip_cut.h"

namespace waypost {
namespace {

constexpr Part::Member kParallelNodes = 4096;
constexpr double kMaxSideShare = 0.85;

bool IsUseful(const std::vector<Side>& sides, std::size_t separator_limit) {
  std::array<std::size_t, 3> counts{};
  for (const Side side : sides) ++counts[static_cast<int>(side)];
  return std::max(counts[0], counts[1]) <= kMaxSideShare * sides.size() &&
         counts[2] <= separator_limit;
}

// Positions give the better cut, and far sooner, unless they say little about the edges. A full
// lattice is cut by sqrt(n) nodes, so a much larger cut is a sign of that.
absl::StatusOr<std::optional<std::vector<Side>>> Cut(Part& part, std::size_t limit,
                                                     const Deadline& deadline) {
  if (!part.points.empty()) {
    const auto plausible = std::min(limit, static_cast<std::size_t>(2 * std::sqrt(part.size())));
    auto sides = CutAcrossStrip(part, plausible);
    if (sides && IsUseful(*sides, plausible)) return sides;
  }
  // METIS keeps each coarsened graph, with weights.
  ASSIGN_OR_RETURN(const Deadline reserved,
                   deadline.Reserve(120 * part.nodes.size() + 32 * part.neighbours.size()));
  auto sides = CutWithMetis(part);
  return sides && IsUseful(*sides, limit) ? std::move(sides) : std::nullopt;
}

}  // namespace

// Recurses, but never deeper than kMaxDepth.
absl::StatusOr<std::unique_ptr<Plan>> Dissect(Part part, DissectionLimits limits,
                                              const Deadline& deadline) {
  if (part.size() == 0) return nullptr;
  const bool large = part.size() >= kParallelNodes;
  if (large) RETURN_IF_ERROR(deadline.CheckMemory());
  auto plan = std::make_unique<Plan>(Plan{.subtree_nodes = part.nodes.size()});

  std::optional<std::vector<Side>> sides;
  const bool fits_leaf = part.nodes.size() <= limits.leaf_nodes;
  if (!fits_leaf && limits.depth-- > 0) {
    ASSIGN_OR_RETURN(sides, Cut(part, limits.separator_nodes, deadline));
  }
  if (!sides) {
    if (!fits_leaf && part.nodes.size() > limits.separator_nodes) {
      return absl::FailedPreconditionError(
          absl::StrCat("it has no small separators: a part of ", part.size(),
                       " nodes cannot be split by removing ", limits.separator_nodes, " or fewer"));
    }
    plan->own = std::move(part.nodes);
    return plan;
  }

  for (Part::Member member = 0; member < part.size(); ++member) {
    if ((*sides)[member] == Side::kSeparator) plan->own.push_back(part.nodes[member]);
  }
  std::array<Part, 2> halves;
  ForBothSides(large,
               [&](int side) { halves[side] = part.Select(*sides, static_cast<Side>(side)); });
  part = Part();
  std::array<absl::StatusOr<std::unique_ptr<Plan>>, 2> children;
  ForBothSides(large, [&](int side) {
    children[side] = Dissect(std::move(halves[side]), limits, deadline);
  });
  for (const int side : {0, 1}) {
    ASSIGN_OR_RETURN(plan->children[side], std::move(children[side]));
  }
  return plan;
}

}  // namespace waypost
