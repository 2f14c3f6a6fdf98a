#include "server/query/graph_analyzer.h"

#include <algorithm>
#include <utility>

#include "server/analysis/negative_cycle.h"
#include "server/analysis/order.h"
#include "server/analysis/reachability.h"
#include "server/kinds/arc_view.h"
#include "server/kinds/cost_field.h"

namespace waypost {
namespace {

constexpr char kLabels[] = "labels";
constexpr char kPotential[] = "potential";

struct NodeList {
  std::size_t bytes() const { return BytesOf(nodes); }

  std::vector<NodeIndex> nodes;
};

}  // namespace

GraphAnalyzer::Shared<Numbering> GraphAnalyzer::GetNumbering() const {
  return cache_.Get<Numbering>(world_, "numbering", deadline_, [&]() -> absl::StatusOr<Numbering> {
    const std::size_t index_limit = GetIndexLimit(world_);
    ASSIGN_OR_RETURN(const Deadline reserved,
                     deadline_.Reserve((world_.CountNodes() + index_limit) * sizeof(Vertex)));
    return Numbering(world_.ListNodes(), index_limit);
  });
}

GraphAnalyzer::Shared<Digraph> GraphAnalyzer::GetSkeleton() const {
  return cache_.Get<Digraph>(world_, "skeleton", deadline_, [&]() -> absl::StatusOr<Digraph> {
    ASSIGN_OR_RETURN(const auto numbers, GetNumbering());
    return VisitArcs(world_,
                     [&](const auto& view) { return SkeletonOf(view, *numbers, deadline_); });
  });
}

GraphAnalyzer::Shared<Components> GraphAnalyzer::GetComponents(bool weak) const {
  return cache_.Get<Components>(
      world_, weak ? "weak" : "strong", deadline_, [&]() -> absl::StatusOr<Components> {
        ASSIGN_OR_RETURN(const auto arcs, GetSkeleton());
        return weak ? Components::Weak(*arcs, deadline_) : Components::Strong(*arcs, deadline_);
      });
}

GraphAnalyzer::Shared<Digraph> GraphAnalyzer::GetCondensation() const {
  return cache_.Get<Digraph>(world_, "condensation", deadline_, [&]() -> absl::StatusOr<Digraph> {
    ASSIGN_OR_RETURN(const auto arcs, GetSkeleton());
    ASSIGN_OR_RETURN(const auto strong, GetComponents());
    return Condense(*arcs, *strong, deadline_);
  });
}

GraphAnalyzer::Shared<EdgeClasses> GraphAnalyzer::GetEdgeClasses() const {
  return cache_.Get<EdgeClasses>(world_, "classes", deadline_,
                                 [&]() -> absl::StatusOr<EdgeClasses> {
                                   ASSIGN_OR_RETURN(const auto arcs, GetSkeleton());
                                   return EdgeClasses::Of(*arcs, deadline_);
                                 });
}

GraphAnalyzer::Shared<Potential> GraphAnalyzer::GetPotential() const {
  return cache_.Get<Potential>(world_, kPotential, deadline_, [&] {
    return VisitArcs(world_, [&](const auto& arcs) { return FindPotential(arcs, deadline_); });
  });
}

std::shared_ptr<const Potential> GraphAnalyzer::PeekPotential() const {
  return cache_.Peek<Potential>(world_, kPotential);
}

bool GraphAnalyzer::HasRoomForPotential() const {
  return sizeof(Ticks) * GetIndexLimit(world_) + (1 << 20) < cache_.capacity();
}

GraphAnalyzer::Shared<CostMatrix> GraphAnalyzer::GetAllPairs() const {
  RETURN_IF_ERROR(CheckSize("the costs of all pairs", kMaxAllPairsNodes));
  return cache_.Get<CostMatrix>(world_, "pairs", deadline_, [&]() -> absl::StatusOr<CostMatrix> {
    ASSIGN_OR_RETURN(const auto numbers, GetNumbering());
    ASSIGN_OR_RETURN(const ArcLists arcs, BuildArcLists(*numbers));
    return CostMatrix::Of(arcs, deadline_);
  });
}

GraphAnalyzer::Shared<TransitiveClosure> GraphAnalyzer::GetClosure() const {
  RETURN_IF_ERROR(CheckSize("a transitive closure", kMaxClosureNodes));
  return cache_.Get<TransitiveClosure>(
      world_, "closure", deadline_, [&]() -> absl::StatusOr<TransitiveClosure> {
        ASSIGN_OR_RETURN(const auto condensed, GetCondensation());
        ASSIGN_OR_RETURN(const auto strong, GetComponents());
        return TransitiveClosure::Build(*condensed, *strong, deadline_);
      });
}

GraphAnalyzer::Shared<GraphAnalyzer::Labels> GraphAnalyzer::GetLabels() const {
  return cache_.Get<Labels>(world_, kLabels, deadline_, [&]() -> absl::StatusOr<Labels> {
    ASSIGN_OR_RETURN(auto numbers, GetNumbering());
    ASSIGN_OR_RETURN(const auto condensed, GetCondensation());
    ASSIGN_OR_RETURN(const auto strong, GetComponents());
    ASSIGN_OR_RETURN(ReachLabels built, ReachLabels::Build(*condensed, *strong, deadline_));
    return Labels{std::move(numbers), std::move(built)};
  });
}

std::shared_ptr<const GraphAnalyzer::Labels> GraphAnalyzer::PeekLabels() const {
  return cache_.Peek<Labels>(world_, kLabels);
}

bool GraphAnalyzer::HasRoomForLabels() const {
  return 48 * GetIndexLimit(world_) + 8 * world_.stats().edges + (1 << 20) < cache_.capacity();
}

absl::StatusOr<OrderOrCycles> GraphAnalyzer::FindOrder(const OrderQuery& query) const {
  ASSIGN_OR_RETURN(const auto numbers, GetNumbering());
  const auto compute = [&]() -> absl::StatusOr<Levels> {
    ASSIGN_OR_RETURN(const auto arcs, GetSkeleton());
    if (!query.reversed) return Levels::Of(*arcs, deadline_);
    ASSIGN_OR_RETURN(const Digraph reversed, arcs->Reversed(deadline_));
    return Levels::Of(reversed, deadline_);
  };
  ASSIGN_OR_RETURN(const auto levels,
                   cache_.Get<Levels>(world_, query.reversed ? "reversed levels" : "levels",
                                      deadline_, compute));
  // What targets need includes all that it needs in turn, so its levels are those of the whole.
  std::vector<bool> is_selected(numbers->nodes.size(), query.targets.empty());
  std::size_t count = is_selected.size();
  if (!query.targets.empty()) {
    ASSIGN_OR_RETURN(const std::vector<NodeIndex> needed,
                     FindReachable(query.targets, !query.reversed));
    for (const NodeIndex node : needed) is_selected[numbers->vertices[node]] = true;
    count = needed.size();
  }
  {
    ASSIGN_OR_RETURN(const Deadline reserved,
                     deadline_.Reserve(count * sizeof(NodeIndex) + BytesOf(levels->sizes)));
    OrderOrCycles found;
    found.nodes.reserve(count);
    found.sizes.reserve(levels->sizes.size());
    std::span<const Vertex> rest = levels->order;
    for (const std::uint32_t size : levels->sizes) {
      const std::size_t before = found.nodes.size();
      for (const Vertex vertex : std::exchange(rest, rest.subspan(size)).first(size)) {
        if (query.targets.empty() || is_selected[vertex])
          found.nodes.push_back(numbers->nodes[vertex]);
      }
      if (found.nodes.size() > before) found.sizes.push_back(found.nodes.size() - before);
    }
    if (found.nodes.size() == count) return found;
  }
  return ListCycles(is_selected, query.every_cycle);
}

absl::StatusOr<OrderOrCycles> GraphAnalyzer::ListCycles(const std::vector<bool>& is_selected,
                                                        bool every) const {
  ASSIGN_OR_RETURN(const auto numbers, GetNumbering());
  const auto compute = [&]() -> absl::StatusOr<Cycles> {
    ASSIGN_OR_RETURN(const auto arcs, GetSkeleton());
    ASSIGN_OR_RETURN(const auto strong, GetComponents());
    return FindTangles(*arcs, *strong, deadline_);
  };
  ASSIGN_OR_RETURN(const auto cycles, cache_.Get<Cycles>(world_, "cycles", deadline_, compute));
  ASSIGN_OR_RETURN(const Deadline reserved, deadline_.Reserve(cycles->bytes()));
  OrderOrCycles found{.is_cyclic = true};
  std::span<const Vertex> rest = cycles->vertices;
  for (const std::uint32_t length : cycles->lengths) {
    const std::span<const Vertex> cycle = std::exchange(rest, rest.subspan(length)).first(length);
    if (!is_selected[cycle.front()]) continue;
    for (const Vertex vertex : cycle) found.nodes.push_back(numbers->nodes[vertex]);
    found.sizes.push_back(length);
    if (!every) break;
  }
  return found;
}

absl::StatusOr<std::vector<NodeIndex>> GraphAnalyzer::FindReachable(
    std::span<const NodeIndex> nodes, bool upstream) const {
  ASSIGN_OR_RETURN(std::vector<NodeIndex> found, VisitArcs(world_, [&](const auto& view) {
                     return Spread(view, nodes, upstream, deadline_);
                   }));
  RETURN_IF_ERROR(SortById(world_, found, deadline_));
  return found;
}

absl::StatusOr<std::vector<NodeIndex>> GraphAnalyzer::FindNegativeCycle(
    std::optional<NodeIndex> source) const {
  if (world_.stats().negative_edges == 0) return std::vector<NodeIndex>();
  const auto find = [&](std::optional<NodeIndex> from) -> absl::StatusOr<NodeList> {
    ASSIGN_OR_RETURN(std::vector<NodeIndex> nodes, VisitArcs(world_, [&](const auto& arcs) {
                       return waypost::FindNegativeCycle(arcs, from, deadline_);
                     }));
    const auto id = [&](NodeIndex node) { return world_.GetNodeId(node); };
    std::ranges::rotate(nodes, std::ranges::min_element(nodes, {}, id));
    return NodeList{std::move(nodes)};
  };
  ASSIGN_OR_RETURN(const auto anywhere, cache_.Get<NodeList>(world_, "negative cycle", deadline_,
                                                             [&] { return find(std::nullopt); }));
  if (!source || anywhere->nodes.empty()) return anywhere->nodes;
  ASSIGN_OR_RETURN(NodeList reached, find(source));
  return std::move(reached.nodes);
}

absl::StatusOr<std::vector<Ticks>> GraphAnalyzer::FindCostsFrom(NodeIndex source) const {
  ASSIGN_OR_RETURN(const auto numbers, GetNumbering());
  CostField field;
  if (world_.IsPassable(source)) {
    SearchTree tree;
    ASSIGN_OR_RETURN(field, world_.ComputeCostField({.origins = {source}}, deadline_, tree));
  }
  std::vector<Ticks> costs;
  RETURN_IF_ERROR(ResizeVector(costs, numbers->nodes.size(), deadline_, kUnreachable));
  for (std::size_t i = 0; i < field.nodes.size(); ++i)
    costs[numbers->vertices[field.nodes[i]]] = field.costs[i];
  return costs;
}

absl::StatusOr<ArcLists> GraphAnalyzer::BuildArcLists(const Numbering& numbers) const {
  ASSIGN_OR_RETURN(const Deadline reserved, deadline_.Reserve(world_.stats().edges * sizeof(Arc)));
  ArcLists arcs{std::vector<std::vector<Arc>>(numbers.nodes.size())};
  for (Vertex tail = 0; tail < arcs.index_limit(); ++tail) {
    RETURN_IF_ERROR(reserved.PollTime(tail));
    arcs.lists[tail] = ListSortedArcs(world_, numbers.nodes[tail]);
    for (Arc& arc : arcs.lists[tail]) arc.head = numbers.vertices[arc.head];
  }
  return arcs;
}

absl::Status GraphAnalyzer::CheckSize(const char* what, std::size_t limit) const {
  if (world_.CountNodes() <= limit) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat(
      "graph: it has ", world_.CountNodes(), " nodes, and the limit for ", what, " is ", limit));
}

}  // namespace waypost
