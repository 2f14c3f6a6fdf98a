#include "server/index/outline.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"

namespace waypost {
namespace {

// Returns the least cost among the first of `arcs` that lead to `head`, and moves past them.
Ticks TakeCheapest(std::span<const Arc>& arcs, NodeIndex head) {
  while (!arcs.empty() && arcs.front().head < head) arcs = arcs.subspan(1);
  Ticks cost = kUnreachable;
  for (; !arcs.empty() && arcs.front().head == head; arcs = arcs.subspan(1))
    cost = std::min(cost, arcs.front().cost);
  return cost;
}

}  // namespace

Outline Outline::Like(const Cell& old, std::array<std::shared_ptr<const Cell>, 2> children) {
  const Table& table = std::get<Table>(old.body);
  Outline outline{.nodes = {old.nodes, old.nodes + old.width()},
                  .own_count = old.own_count,
                  .links = {table.links.begin(), table.links.end()},
                  .children = std::move(children)};
  for (const int side : {0, 1}) {
    if (!outline.children[side]) continue;
    const Slot* const slots = table.slot_of_place[side];
    outline.child_slots[side].assign(slots, slots + outline.children[side]->boundary_count);
  }
  return outline;
}

bool Outline::IsTwoWay() const {
  return std::ranges::all_of(links, [](const Link& link) { return link.outward == link.inward; }) &&
         std::ranges::all_of(children, [](const auto& child) { return !child || child->two_way; });
}

Outline Outline::Of(const Graph& graph, const Addresses& addresses, Address address,
                    std::span<const NodeIndex> own,
                    std::array<std::shared_ptr<const Cell>, 2> children) {
  Outline outline{.nodes = {own.begin(), own.end()}, .own_count = own.size()};
  std::vector<NodeIndex>& nodes = outline.nodes;

  // Links hold node indices until the slots are known.
  outline.links.reserve(3 * own.size());
  for (const NodeIndex node : own) {
    std::span<const Arc> outward = graph.OutArcs(node);
    graph.ForEachNeighbour(node, [&](NodeIndex other) {
      const Address there = addresses[other];
      if (there > address || (there == address && other < node)) return;
      std::span<const Arc> inward = graph.ArcsBetween(other, node);
      // No path takes an edge that waits. Leaving it out keeps a world of two-way roads symmetric.
      const bool waits =
          graph.stats().awaited_ids > 0 && (graph.IsAwaited(node) || graph.IsAwaited(other));
      outline.links.push_back({node, other, waits ? kUnreachable : TakeCheapest(outward, other),
                               waits ? kUnreachable : TakeCheapest(inward, node)});
      if (there < address) nodes.push_back(other);
    });
  }
  for (const auto& child : children) {
    if (!child) continue;
    for (const NodeIndex node : child->boundary()) {
      if (addresses[node] < address) nodes.push_back(node);
    }
  }
  const auto boundary = nodes.begin() + own.size();
  std::vector<std::pair<Address, NodeIndex>> order;
  order.reserve(nodes.end() - boundary);
  for (const NodeIndex node : std::span(boundary, nodes.end()))
    order.emplace_back(~addresses[node], node);
  std::ranges::sort(order);
  order.erase(std::unique(order.begin(), order.end()), order.end());
  nodes.resize(own.size());
  for (const auto& entry : order) nodes.push_back(entry.second);

  absl::flat_hash_map<NodeIndex, std::uint32_t> slots(nodes.size());
  for (const NodeIndex node : nodes) slots.emplace(node, slots.size());
  for (Link& link : outline.links) {
    link.near = slots.at(link.near);
    link.far = slots.at(link.far);
  }
  for (const int side : {0, 1}) {
    if (!children[side]) continue;
    for (const NodeIndex node : children[side]->boundary()) {
      outline.child_slots[side].push_back(slots.at(node));
    }
  }
  outline.children = std::move(children);
  return outline;
}

}  // namespace waypost
