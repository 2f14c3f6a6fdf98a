#include "server/index/placement.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"

namespace waypost {
namespace {

constexpr std::size_t kHubDegree = 64;

// Whether an edge between the two cells would cross a separator.
bool Clash(Address a, Address b) {
  return a != kNowhere && b != kNowhere && !IsAtOrAbove(std::min(a, b), std::max(a, b));
}

Address CommonAncestor(Address a, Address b) {
  while (a != b) (a > b ? a : b) /= 2;
  return a;
}

class Placer {
 public:
  Placer(const Graph& graph, std::shared_ptr<const Cell> root, Addresses& addresses)
      : graph_(graph),
        before_(addresses),
        addresses_(addresses),
        root_(root ? Plan::Keep(std::move(root)) : std::make_unique<Plan>()) {}

  std::unique_ptr<Plan> Run(const ChangeSet& touched) && {
    for (const NodeIndex node : touched.nodes) Lift(node);
    for (const auto& [tail, head] : touched.links) {
      if (Clash(addresses_[tail], addresses_[head]) && AreLinked(tail, head)) Reconcile(tail, head);
    }
    PlaceLifted();
    // An edge belongs to the deeper of its ends' cells, which has the higher address.
    for (const auto& [tail, head] : touched.links) {
      MarkStale(std::max(before_[tail], before_[head]));
      MarkStale(std::max(addresses_[tail], addresses_[head]));
    }
    for (auto& [address, plan] : stale_) {
      std::ranges::sort(plan->own);
      plan->own.erase(std::ranges::unique(plan->own).begin(), plan->own.end());
      std::erase_if(plan->own,
                    [&, at = address](NodeIndex node) { return addresses_[node] != at; });
    }
    return std::move(root_);
  }

 private:
  bool AreLinked(NodeIndex tail, NodeIndex head) const {
    return !graph_.ArcsBetween(tail, head).empty();
  }

  template <typename Visit>
  void ForEachNeighbour(NodeIndex node, Visit visit) const {
    graph_.ForEachNeighbour(node, [&](NodeIndex other) {
      if (other != node) visit(other);
    });
  }

  Plan& Open(Address address) {
    Plan* plan = root_.get();
    for (int depth = 0; depth < DepthOf(address); ++depth)
      plan = plan->Open(SideAt(address, depth));
    return *plan;
  }

  bool IsBottom(Address address) {
    const Plan& plan = Open(address);
    return !plan.OldChild(0) && !plan.OldChild(1);
  }

  void MarkStale(Address address) {
    if (address == kNowhere) return;
    Plan*& plan = stale_[address];
    if (plan == nullptr) plan = &Open(address);
    plan->stale = true;
  }

  // Moves a node, and its edges with it, to another cell or to kNowhere.
  void Move(NodeIndex node, Address to) {
    const Address from = std::exchange(addresses_.Mutable(node), to);
    for (const Address address : {from, to}) {
      if (address == kNowhere) continue;
      MarkStale(address);
      ForEachNeighbour(node,
                       [&](NodeIndex other) { MarkStale(std::max(address, addresses_[other])); });
    }
    if (to != kNowhere) stale_.at(to)->own.push_back(node);
  }

  // Takes a node out of the tree. PlaceLifted puts it back, if the graph has it.
  void Lift(NodeIndex node) {
    if (addresses_[node] != kNowhere) Move(node, kNowhere);
    if (graph_.Contains(node)) lifted_.push_back(node);
  }

  // Returns the deepest cell that could own `node`, given where its neighbours are.
  Address BestCell(NodeIndex node) {
    Address best = kRootAddress;
    NodeIndex anchor = kNoNode;
    bool forked = false;  // Whether it has neighbours on both sides of `best`.
    ForEachNeighbour(node, [&](NodeIndex other) {
      const Address address = addresses_[other];
      if (address == kNowhere) return;
      if (!forked && IsAtOrAbove(best, address)) {
        best = address;
        anchor = other;
      } else if (Clash(best, address)) {
        best = CommonAncestor(best, address);
        forked = true;
      }
    });
    // Go down to a leaf that the deepest neighbour touches or, failing that, to a small one.
    const auto appeal = [&](const std::shared_ptr<const Cell>& child) {
      if (!child) return std::pair(-1, std::int64_t{0});
      return std::pair<int, std::int64_t>(std::ranges::count(child->boundary(), anchor),
                                          -std::int64_t{child->subtree_nodes});
    };
    for (const Cell* cell = Open(best).old.get(); !forked && cell != nullptr;) {
      const int side = appeal(cell->children[1]) > appeal(cell->children[0]);
      cell = cell->children[side].get();
      if (cell != nullptr) best = 2 * best + side;
    }
    return best;
  }

  // If nothing holds `first` and its neighbours in their cell but edges that clash, lifts them all.
  // That is how a piece that was added unconnected finds its place once it is connected.
  bool LiftIsland(NodeIndex first) {
    const Address home = addresses_[first];
    std::vector<NodeIndex> island = {first};
    absl::flat_hash_set<NodeIndex> seen = {first};
    bool held = false;
    for (std::size_t next = 0; next < island.size() && !held; ++next) {
      ForEachNeighbour(island[next], [&](NodeIndex other) {
        const Address address = addresses_[other];
        if (address == home && seen.insert(other).second) island.push_back(other);
        held |= address != home && address != kNowhere && !Clash(home, address);
      });
    }
    if (held) return false;
    for (const NodeIndex node : island) Lift(node);
    return true;
  }

  void Reconcile(NodeIndex tail, NodeIndex head) {
    // Moving a hub settles all its edges at once, where moving each neighbour would take as long
    // again.
    const auto degree = [&](NodeIndex node) {
      return graph_.OutArcs(node).size() + graph_.Tails(node).size();
    };
    if (const NodeIndex busier = std::ranges::max(tail, head, {}, degree);
        degree(busier) > kHubDegree) {
      return Move(busier, BestCell(busier));
    }
    if (LiftIsland(tail) || LiftIsland(head)) return;
    const Address for_tail = BestCell(tail);
    const Address for_head = BestCell(head);
    DepthOf(for_tail) >= DepthOf(for_head) ? Move(tail, for_tail) : Move(head, for_head);
  }

  // Leaves grow into the lifted nodes breadth first, and separators form where they meet.
  void PlaceLifted() {
    std::vector<NodeIndex> queue;
    const auto flood = [&] {
      for (std::size_t next = 0; next < queue.size(); ++next) {
        const NodeIndex node = queue[next];
        if (addresses_[node] != kNowhere) continue;
        Move(node, BestCell(node));
        if (!IsBottom(addresses_[node])) continue;
        ForEachNeighbour(node, [&](NodeIndex other) {
          if (addresses_[other] == kNowhere) queue.push_back(other);
        });
      }
      queue.clear();
    };
    for (const NodeIndex node : lifted_) {
      ForEachNeighbour(node, [&](NodeIndex other) {
        if (addresses_[other] != kNowhere && IsBottom(addresses_[other])) queue.push_back(node);
      });
    }
    flood();
    // What is left touches only separators, or nothing. Those that touch something go first.
    std::ranges::partition(lifted_, [&](NodeIndex node) {
      bool touches = false;
      ForEachNeighbour(node, [&](NodeIndex other) { touches |= addresses_[other] != kNowhere; });
      return touches;
    });
    for (const NodeIndex node : lifted_) {
      queue.push_back(node);
      flood();
    }
  }

  const Graph& graph_;
  const Addresses before_;
  Addresses& addresses_;
  std::unique_ptr<Plan> root_;
  absl::flat_hash_map<Address, Plan*> stale_;
  std::vector<NodeIndex> lifted_;
};

}  // namespace

std::unique_ptr<Plan> PlanRepair(const Graph& graph, const ChangeSet& touched,
                                 std::shared_ptr<const Cell> root, Addresses& addresses) {
  return Placer(graph, std::move(root), addresses).Run(touched);
}

}  // namespace waypost
