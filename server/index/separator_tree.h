// The index: a separator tree with dense min-plus tables. docs/architecture.md explains it.

#ifndef WAYPOST_SERVER_INDEX_SEPARATOR_TREE_H_
#define WAYPOST_SERVER_INDEX_SEPARATOR_TREE_H_

#include <cstddef>
#include <memory>

#include "absl/status/statusor.h"
#include "server/base/deadline.h"
#include "server/graph/apply.h"
#include "server/graph/graph.h"
#include "server/index/cell.h"
#include "server/index/outline.h"
#include "server/index/plan.h"

namespace waypost {

// Immutable, and so safe to read from any thread. A copy costs O(1) and shares all storage.
class SeparatorTree {
 public:
  // Builds on every free core. Declines, with the reason, a graph with no small separators
  // (FAILED_PRECONDITION) or on which a sum could pass the exact range (OUT_OF_RANGE).
  static absl::StatusOr<SeparatorTree> Build(const Graph& graph, const Deadline& deadline,
                                             const IndexOptions& options = {});

  // Returns the tree of `graph`, which differs from this tree's only where `touched` says. Shares
  // every cell that is unaffected. Dissects again each worn subtree of up to `renewal_nodes`.
  // Declines as Build does.
  absl::StatusOr<SeparatorTree> Repair(const Graph& graph, const ChangeSet& touched,
                                       std::size_t renewal_nodes, const Deadline& deadline) const;

  // Whether Repair would dissect anything again.
  bool HasWear(std::size_t renewal_nodes) const {
    return root_ && root_->smallest_worn != Cell::kNotWorn && root_->smallest_worn <= renewal_nodes;
  }

  // Missing if the graph has no nodes.
  const Cell* root() const { return root_.get(); }
  Address address(NodeIndex node) const { return addresses_[node]; }

  // Whether a cycle of the graph might cost zero, so that a cheapest walk might hold a loop.
  bool may_have_free_cycles() const { return may_have_free_cycles_; }

  std::size_t bytes() const { return root_ ? root_->subtree_bytes : 0; }
  // How much of that is not shared with the tree that this one was repaired from.
  std::size_t own_bytes() const { return own_bytes_; }

 private:
  absl::StatusOr<std::unique_ptr<Plan>> PlanAfresh(const Graph& graph, std::vector<NodeIndex> nodes,
                                                   Address address, const Deadline& deadline);
  absl::Status Renew(const Graph& graph, std::unique_ptr<Plan>& plan, Address address,
                     std::size_t renewal_nodes, const Deadline& deadline);
  absl::Status Realize(const Graph& graph, const Plan* plan, const Deadline& deadline);

  IndexOptions options_;
  std::shared_ptr<const Cell> root_;
  Addresses addresses_;
  bool may_have_free_cycles_ = false;
  std::size_t own_bytes_ = 0;
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_INDEX_SEPARATOR_TREE_H_
