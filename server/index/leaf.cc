#include "server/index/leaf.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <numeric>
#include <utility>
#include <vector>

#include "server/index/min_plus.h"

namespace waypost {
namespace {

// A leaf's costs add up to less than kMaxTotal, which keeps these three apart under any addition.
constexpr Ticks kMaxTotal = Ticks{1} << 58;
constexpr Ticks kSpoiled = -2 * kMaxTotal;
constexpr Ticks kOutOfReach = 4 * kMaxTotal;
constexpr Ticks kMissing = 8 * kMaxTotal;

using Permutation = std::array<std::uint8_t, kMaxLeafWidth>;

// Returns new slots that put the own nodes in breadth-first order. Cheapest paths then mostly fall
// towards slot 0 and rise away from it, so few sweeps settle a search.
Permutation BreadthFirstSlots(const Outline& outline) {
  constexpr std::size_t kWords = kMaxLeafWidth / 64;
  using Set = std::array<std::uint64_t, kWords>;
  const auto add = [](Set& set, std::size_t slot) { set[slot / 64] |= 1ULL << slot % 64; };
  std::vector<Set> neighbours(outline.nodes.size());
  for (const Outline::Link& link : outline.links) {
    add(neighbours[link.near], link.far);
    add(neighbours[link.far], link.near);
  }
  Set unseen{};
  for (std::size_t slot = 0; slot < outline.own_count; ++slot) add(unseen, slot);

  Permutation queue;
  Permutation slots;
  std::iota(slots.begin(), slots.end(), 0);
  std::size_t count = 0;
  const auto visit = [&](const Set& set, std::size_t limit) {
    for (std::size_t word = 0; word < kWords; ++word) {
      while ((set[word] & unseen[word]) != 0 && count < limit) {
        const int bit = std::countr_zero(set[word] & unseen[word]);
        unseen[word] ^= 1ULL << bit;
        slots[queue[count] = word * 64 + bit] = count;
        ++count;
      }
    }
  };
  for (std::size_t next = 0; next < outline.own_count; ++next) {
    if (next == count) visit(unseen, count + 1);
    visit(neighbours[queue[next]], kMaxLeafWidth);
  }
  return slots;
}

// Fills a leaf's links and costs, in order of their lower slot.
void FillLinks(const Outline& outline, const Permutation& slots, const Leaf& leaf) {
  std::array<std::uint32_t, kMaxLeafWidth + 1> next{};
  for (const Outline::Link& link : outline.links)
    ++next[std::min(slots[link.near], slots[link.far]) + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  for (const Outline::Link& link : outline.links) {
    const bool rises = slots[link.near] <= slots[link.far];
    const auto [low, high] = std::minmax(slots[link.near], slots[link.far]);
    const std::uint32_t i = next[low]++;
    leaf.links[i] = {low, high};
    leaf.rising_costs[i] = std::min(rises ? link.outward : link.inward, kMissing);
    leaf.falling_costs[i] = std::min(rises ? link.inward : link.outward, kMissing);
  }
}

}  // namespace

std::optional<Cell> MakeLeaf(const Outline& outline) {
  const std::size_t width = outline.nodes.size();
  const std::size_t boundary_count = outline.boundary_count();
  if (outline.children[0] || outline.children[1] || width > kMaxLeafWidth) return std::nullopt;
  Leaf leaf{.link_count = static_cast<std::uint32_t>(outline.links.size())};
  Ticks total = 0;
  for (const Outline::Link& link : outline.links) {
    for (const Ticks cost : {link.outward, link.inward}) {
      total += cost == kUnreachable ? 0 : std::abs(cost);
      leaf.floor += std::min<Ticks>(cost, 0);
    }
    if (total >= kMaxTotal) return std::nullopt;
  }

  const Permutation slots = BreadthFirstSlots(outline);
  const bool two_way = outline.IsTwoWay();
  Cell cell{.own_count = static_cast<Slot>(outline.own_count),
            .boundary_count = static_cast<Slot>(boundary_count)};
  Ticks* through = nullptr;
  cell.slab = Slab(
      Carve{through, boundary_count * boundary_count}, Carve{leaf.rising_costs, leaf.link_count},
      Carve{leaf.falling_costs, two_way ? 0 : leaf.link_count}, Carve{cell.nodes, width},
      Carve{leaf.next_slots, boundary_count * width}, Carve{leaf.links, leaf.link_count});
  if (two_way) leaf.falling_costs = leaf.rising_costs;
  for (std::size_t slot = 0; slot < width; ++slot) cell.nodes[slots[slot]] = outline.nodes[slot];
  FillLinks(outline, slots, leaf);
  cell.two_way = two_way;
  cell.body = leaf;
  cell.through = through;

  std::array<Ticks, kMaxLeafWidth> costs;
  for (std::size_t to = 0; to < boundary_count; ++to) {
    std::fill_n(costs.begin(), width, kUnreachable);
    costs[cell.own_count + to] = 0;
    SearchLeaf(cell, kBackward, costs.data(), leaf.next_slots + to * width);
    for (std::size_t from = 0; from < boundary_count; ++from) {
      through[from * boundary_count + to] = costs[cell.own_count + from];
    }
  }
  return cell;
}

// Bellman-Ford in Yen's order. On a hundred nodes it beats a heap, and it takes negative costs.
void SearchLeaf(const Cell& cell, Direction direction, Ticks* costs, std::uint8_t* parents) {
  const Leaf leaf = std::get<Leaf>(cell.body);
  const std::size_t width = cell.width();
  const Ticks* const rising = direction == kForward ? leaf.rising_costs : leaf.falling_costs;
  const Ticks* const falling = direction == kForward ? leaf.falling_costs : leaf.rising_costs;
  const auto sweep = [&](bool rises, auto relax) {
    if (rises) {
      for (std::size_t i = 0; i < leaf.link_count; ++i) {
        relax(leaf.links[i].low, leaf.links[i].high, rising[i]);
      }
    } else {
      for (std::size_t i = leaf.link_count; i-- > 0;) {
        relax(leaf.links[i].high, leaf.links[i].low, falling[i]);
      }
    }
  };
  for (std::size_t slot = 0; slot < width; ++slot) {
    costs[slot] = std::min(costs[slot], kMissing);
    parents[slot] = slot;
  }

  bool changed = true;
  // With no negative cost, a step needs no branch, and mispredictions are most of the time.
  const auto relax_plainly = [&](std::uint8_t from, std::uint8_t to, Ticks step) {
    const Ticks cost = costs[from] + step;
    const Ticks better = (cost - costs[to]) >> 63;
    costs[to] = std::min(cost, costs[to]);
    parents[to] ^= (parents[to] ^ from) & better;
    changed |= better != 0;
  };
  Ticks floor = leaf.floor;
  const auto relax = [&](std::uint8_t from, std::uint8_t to, Ticks step) {
    const Ticks cost = costs[from] + step;
    if (cost >= std::min(costs[to], kOutOfReach) || costs[to] == kSpoiled) return;
    costs[to] = cost < floor ? kSpoiled : cost;
    parents[to] = from;
    changed = true;
  };
  // A sweep settles all the edges that point its way, so one that changes nothing is the last.
  for (std::size_t count = 0; std::exchange(changed, false) || count == 1; ++count) {
    // Whatever still improves after this many lies beyond a negative cycle.
    if (count == 2 * width) floor = kOutOfReach;
    leaf.floor == 0 ? sweep(count % 2, relax_plainly) : sweep(count % 2, relax);
  }
  for (Ticks& cost : std::span(costs, width)) {
    cost = cost == kMissing ? kUnreachable : cost == kSpoiled ? kNoFiniteCost : cost;
  }
}

}  // namespace waypost
