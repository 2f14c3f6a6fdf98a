// A graph's nodes in order of id, and its Digraph. Whatever is worked out from that order depends
// on ids alone, and not on the edits that led to the graph.

#ifndef WAYPOST_SERVER_ANALYSIS_SKELETON_H_
#define WAYPOST_SERVER_ANALYSIS_SKELETON_H_

#include <array>
#include <ranges>
#include <utility>
#include <vector>

#include "server/analysis/digraph.h"
#include "server/index/fork_join.h"
#include "server/index/prefetch.h"
#include "server/search/graph_concept.h"

namespace waypost {

struct Numbering {
  Numbering(std::vector<NodeIndex> in_order, std::size_t index_limit)
      : nodes(std::move(in_order)), vertices(index_limit, kNoVertex) {
    for (Vertex vertex = 0; vertex < nodes.size(); ++vertex) vertices[nodes[vertex]] = vertex;
  }

  std::size_t bytes() const { return BytesOf(nodes, vertices); }

  std::vector<NodeIndex> nodes;  // By vertex.
  std::vector<Vertex> vertices;  // By node.
};

// Leaves out the arcs to nodes that have no number. O(n + m), on two cores if one is free.
template <ForwardGraph G>
absl::StatusOr<Digraph> SkeletonOf(const G& graph, const Numbering& numbering,
                                   const Deadline& deadline) {
  constexpr std::size_t kParallelNodes = 100'000;
  constexpr std::size_t kAhead = 12;
  const std::size_t size = numbering.nodes.size();
  const auto arcs_of = [&](std::size_t tail) { return graph.OutArcs(numbering.nodes[tail]); };
  const auto in_halves = [&](auto visit) {
    std::array<absl::Status, 2> statuses;
    const auto visit_half = [&](int side) {
      for (std::size_t tail = size * side / 2, end = size * (side + 1) / 2; tail < end; ++tail) {
        RETURN_IF_ERROR(deadline.PollTime(tail));
        visit(tail);
      }
      return absl::OkStatus();
    };
    ForBothSides(size >= kParallelNodes, [&](int side) { statuses[side] = visit_half(side); });
    return statuses[statuses[0].ok()];
  };
  Digraph skeleton;
  RETURN_IF_ERROR(ResizeVector(skeleton.begin, size + 1, deadline));
  RETURN_IF_ERROR(
      in_halves([&](std::size_t tail) { skeleton.begin[tail + 1] = arcs_of(tail).size(); }));
  std::partial_sum(skeleton.begin.begin(), skeleton.begin.end(), skeleton.begin.begin());
  RETURN_IF_ERROR(ResizeVector(skeleton.heads, skeleton.begin.back(), deadline));
  const auto copy_heads = [&](std::size_t tail) {
    if constexpr (std::ranges::borrowed_range<decltype(arcs_of(0))>) {
      if (tail + kAhead < size) Prefetch(arcs_of(tail + kAhead).data(), 6);
    }
    const auto arcs = arcs_of(tail);
    Vertex* const heads = skeleton.heads.data() + skeleton.begin[tail];
    ForEachInGroups<8>(arcs, [&](const auto& arc, bool) { heads[&arc - arcs.data()] = arc.head; });
  };
  RETURN_IF_ERROR(in_halves(copy_heads));
  if (size == numbering.vertices.size() && std::ranges::is_sorted(numbering.nodes)) return skeleton;
  constexpr std::size_t kHeadsPerCheck = 1 << 20;
  for (const auto chunk : skeleton.heads | std::views::chunk(kHeadsPerCheck)) {
    RETURN_IF_ERROR(deadline.Check());
    for (Vertex& head : chunk) head = numbering.vertices[head];
  }
  if (std::ranges::count(skeleton.heads, kNoVertex) == 0) return skeleton;
  return Digraph::FromArcs(size, deadline, [&](auto visit) {
    return skeleton.ForEachArc(deadline, [&](Vertex tail, Vertex head) {
      if (head != kNoVertex) visit(tail, head);
    });
  });
}

}  // namespace waypost

#endif  // WAYPOST_SERVER_ANALYSIS_SKELETON_H_
