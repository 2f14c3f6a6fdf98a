#include "server/index/separator_tree.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "common/status_macros.h"
#include "server/index/cell_maker.h"
#include "server/index/dissection.h"
#include "server/index/placement.h"
#include "server/index/table.h"
#include "server/index/wear.h"

namespace waypost {
namespace {

// A query's work grows with the square of this. Beyond a few times sqrt(n), it saves nothing over
// plain search.
std::size_t SeparatorLimit(const GraphStats& stats) {
  const std::size_t size = std::max(stats.nodes, stats.edges / 4);
  return std::min(kMaxTableWidth / 2, 256 + static_cast<std::size_t>(4 * std::sqrt(size)));
}

// Calls `visit(plan, address)` for every cell of a subtree.
template <typename Visit>
void ForEachCell(Plan* top, Address top_address, Visit visit) {
  for (std::vector stack = {std::pair(top, top_address)}; !stack.empty();) {
    const auto [plan, address] = stack.back();
    stack.pop_back();
    if (plan == nullptr) continue;
    visit(*plan, address);
    for (const int side : {0, 1}) stack.emplace_back(plan->Open(side), 2 * address + side);
  }
}

// Here and below, recursion is never deeper than kMaxDepth.
std::size_t Recount(Plan& plan) {
  plan.subtree_nodes = plan.own.size();
  for (const int side : {0, 1}) {
    if (plan.children[side]) {
      plan.subtree_nodes += Recount(*plan.children[side]);
    } else if (const auto child = plan.OldChild(side)) {
      plan.subtree_nodes += child->subtree_nodes;
    }
  }
  return plan.subtree_nodes;
}

}  // namespace

absl::StatusOr<SeparatorTree> SeparatorTree::Build(const Graph& graph, const Deadline& deadline,
                                                   const IndexOptions& options) {
  SeparatorTree tree;
  tree.options_ = options;
  ASSIGN_OR_RETURN(const std::unique_ptr<Plan> plan,
                   tree.PlanAfresh(graph, graph.Nodes(), kRootAddress, deadline));
  RETURN_IF_ERROR(tree.Realize(graph, plan.get(), deadline));
  return tree;
}

absl::StatusOr<SeparatorTree> SeparatorTree::Repair(const Graph& graph, const ChangeSet& touched,
                                                    std::size_t renewal_nodes,
                                                    const Deadline& deadline) const {
  SeparatorTree tree = *this;
  std::unique_ptr<Plan> plan = PlanRepair(graph, touched, root_, tree.addresses_);
  Recount(*plan);
  RETURN_IF_ERROR(tree.Renew(graph, plan, kRootAddress, renewal_nodes, deadline));
  RETURN_IF_ERROR(tree.Realize(graph, plan.get(), deadline));
  return tree;
}

absl::StatusOr<std::unique_ptr<Plan>> SeparatorTree::PlanAfresh(const Graph& graph,
                                                                std::vector<NodeIndex> nodes,
                                                                Address address,
                                                                const Deadline& deadline) {
  const DissectionLimits limits{.leaf_nodes = options_.leaf_nodes,
                                .separator_nodes = SeparatorLimit(graph.stats()),
                                .depth = kMaxDepth - DepthOf(address)};
  // The part and its two halves, the workspace of a cut, the plan and the addresses.
  const std::size_t edge_count =
      graph.stats().edges * nodes.size() / std::max<std::size_t>(graph.index_limit(), 1);
  ASSIGN_OR_RETURN(const Deadline reserved, deadline.Reserve(80 * nodes.size() + 16 * edge_count));
  ASSIGN_OR_RETURN(Part part, Part::Of(graph, std::move(nodes), reserved));
  ASSIGN_OR_RETURN(std::unique_ptr<Plan> plan, Dissect(std::move(part), limits, reserved));
  ForEachCell(plan.get(), address, [&](const Plan& cell, Address at) {
    for (const NodeIndex node : cell.own) addresses_.Mutable(node) = at;
  });
  return plan;
}

absl::Status SeparatorTree::Renew(const Graph& graph, std::unique_ptr<Plan>& plan, Address address,
                                  std::size_t renewal_nodes, const Deadline& deadline) {
  const std::size_t size = plan->subtree_nodes;
  if (size == 0) return absl::OkStatus();
  const Cell* const old = plan->old.get();
  const bool must = old == nullptr || IsOvergrown(*old, size, options_.leaf_nodes) ||
                    plan->own.size() > SeparatorLimit(graph.stats());
  if (must ||
      (size <= renewal_nodes && IsWorn(*old, plan->own.size(), size, options_.leaf_nodes))) {
    std::vector<NodeIndex> nodes;
    ForEachCell(plan.get(), address, [&](const Plan& cell, Address) {
      nodes.insert(nodes.end(), cell.own.begin(), cell.own.end());
    });
    std::ranges::sort(nodes);
    ASSIGN_OR_RETURN(plan, PlanAfresh(graph, std::move(nodes), address, deadline));
    return absl::OkStatus();
  }
  for (const int side : {0, 1}) {
    const Cell* const child = old->children[side].get();
    if (child != nullptr && child->smallest_worn <= renewal_nodes) plan->Open(side);
    if (!plan->children[side]) continue;
    RETURN_IF_ERROR(
        Renew(graph, plan->children[side], 2 * address + side, renewal_nodes, deadline));
  }
  return absl::OkStatus();
}

absl::Status SeparatorTree::Realize(const Graph& graph, const Plan* plan,
                                    const Deadline& deadline) {
  CellMaker maker(graph, addresses_, options_, deadline);
  ASSIGN_OR_RETURN(root_, plan ? maker.Make(*plan, kRootAddress) : nullptr);
  own_bytes_ = maker.made_bytes();
  may_have_free_cycles_ = graph.stats().free_edges + graph.stats().negative_edges > 0;
  return absl::OkStatus();
}

}  // namespace waypost
