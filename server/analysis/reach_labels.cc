#include "server/analysis/reach_labels.h"

#include <algorithm>
#include <ranges>

#include "server/analysis/order.h"
#include "server/analysis/reachability.h"

namespace waypost {

// The components that may lie between two others.
struct ReachLabels::Pruned {
  static auto AsArcs(std::span<const Vertex> heads, auto keep) {
    return heads | std::views::filter(keep) |
           std::views::transform([](Vertex head) { return Arc{.head = head}; });
  }

  std::size_t index_limit() const { return labels.labels_.size(); }
  auto OutArcs(Vertex tail) const {
    return AsArcs(labels.forward_.Heads(tail), [this](Vertex v) { return labels.MayReach(v, to); });
  }
  auto ReversedArcs(Vertex head) const {
    return AsArcs(labels.backward_.Heads(head),
                  [this](Vertex v) { return labels.MayReach(from, v); });
  }

  const ReachLabels& labels;
  Vertex from;
  Vertex to;
};

absl::StatusOr<ReachLabels> ReachLabels::Build(const Digraph& condensation,
                                               const Components& strong, const Deadline& deadline) {
  // Numbering the components in topological order keeps those that a search meets close together.
  ASSIGN_OR_RETURN(const Levels levels, Levels::Of(condensation, deadline));
  ASSIGN_OR_RETURN(
      const Deadline reserved,
      deadline.Reserve(strong.bytes() + strong.count * (sizeof(Label) + sizeof(Vertex)) +
                       2 * condensation.bytes()));
  ReachLabels built;
  built.components_ = strong.labels;
  built.labels_.resize(strong.count);
  std::vector<Vertex> numbers(strong.count);
  for (Vertex i = 0; i < strong.count; ++i) {
    numbers[levels.order[i]] = i;
    built.labels_[i].level = levels.levels[levels.order[i]];
  }
  for (Vertex& component : built.components_) component = numbers[component];
  const auto for_each_arc = [&](auto visit) {
    return condensation.ForEachArc(
        reserved, [&](Vertex tail, Vertex head) { visit(numbers[tail], numbers[head]); });
  };
  ASSIGN_OR_RETURN(built.forward_, Digraph::FromArcs(strong.count, reserved, for_each_arc));
  ASSIGN_OR_RETURN(built.backward_, built.forward_.Reversed(reserved));
  RETURN_IF_ERROR(built.PropagatePivots(reserved));
  return built;
}

absl::Status ReachLabels::PropagatePivots(const Deadline& deadline) {
  const Vertex count = forward_.size();
  // The busiest component of each stretch of the order is a pivot.
  constexpr std::uint64_t kPivots = 64;
  const auto traffic = [&](Vertex v) {
    return (forward_.Heads(v).size() + 1) * (backward_.Heads(v).size() + 1);
  };
  for (std::uint64_t bit = 0; bit < kPivots; ++bit) {
    const auto stretch = std::views::iota(static_cast<Vertex>(count * bit / kPivots),
                                          static_cast<Vertex>(count * (bit + 1) / kPivots));
    if (stretch.empty()) continue;
    Label& pivot = labels_[std::ranges::max(stretch, {}, traffic)];
    pivot.downstream = pivot.upstream = std::uint64_t{1} << bit;
  }
  for (Vertex v = 0, w = count - 1; v < count; ++v, --w) {
    RETURN_IF_ERROR(deadline.PollTime(v));
    for (const Vertex tail : backward_.Heads(v)) labels_[v].upstream |= labels_[tail].upstream;
    for (const Vertex head : forward_.Heads(w)) labels_[w].downstream |= labels_[head].downstream;
  }
  return absl::OkStatus();
}

bool ReachLabels::MayReach(Vertex from, Vertex to) const {
  const Label& a = labels_[from];
  const Label& b = labels_[to];
  return from == to || (a.level < b.level && (a.upstream & ~b.upstream) == 0 &&
                        (b.downstream & ~a.downstream) == 0);
}

absl::StatusOr<bool> ReachLabels::Reaches(Vertex from, Vertex to, const Deadline& deadline,
                                          SearchTree& forward, SearchTree& backward) const {
  from = components_[from];
  to = components_[to];
  if ((labels_[from].downstream & labels_[to].upstream) != 0) return true;
  if (!MayReach(from, to)) return false;
  return waypost::Reaches(Pruned{*this, from, to}, from, to, deadline, forward, backward);
}

}  // namespace waypost
