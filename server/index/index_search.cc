#include "server/index/index_search.h"

#include <algorithm>

#include "server/index/multiversion.h"

namespace waypost {
namespace {

WAYPOST_MULTIVERSION Ticks LeastChain(std::span<const Ticks> first, std::span<const Ticks> second) {
  Ticks least = kUnreachable;
  for (std::size_t i = 0; i < first.size(); ++i) {
    const Ticks low = std::min(first[i], second[i]);
    const Ticks high = std::max(first[i], second[i]);
    const auto sum = static_cast<Ticks>(static_cast<std::uint64_t>(low) + high);
    const Ticks unless_none = low == kNoFiniteCost ? low : sum;
    least = std::min(least, high == kUnreachable ? high : unless_none);
  }
  return least;
}

// Returns the cost at which a walk's first part can no longer beat `best`, if its remainder costs
// at least `rest`.
Ticks Cutoff(Ticks best, Ticks rest) {
  if (best == kNoFiniteCost || rest == kUnreachable) return kNoFiniteCost;
  return best == kUnreachable || rest == kNoFiniteCost ? kUnreachable : best - rest;
}

}  // namespace

// The highest cell that a walk visits is a common ancestor of its two ends. So climb from both, and
// join the two sides at each cell that they share, until nothing higher can be cheaper.
Path IndexSearch::FindCost(const SeparatorTree& tree, std::span<const Seed> starts,
                           std::span<const Seed> goals) {
  best_ = {};
  joined_rows_ = 0;
  for (int depth = std::max(forward_.Start(tree, starts), backward_.Start(tree, goals));; --depth) {
    for (int f = forward_.first_at(depth); f != Climb::kNone; f = forward_.stop(f).next) {
      for (int b = backward_.first_at(depth); b != Climb::kNone; b = backward_.stop(b).next) {
        if (forward_.stop(f).address == backward_.stop(b).address) Join(f, b);
      }
    }
    if (depth == 0) break;
    Ticks forward_cutoff = kUnreachable;
    Ticks backward_cutoff = kUnreachable;
    if (best_.cost != kUnreachable) {
      const auto [from_start, forward_floor] = forward_.Lowest(depth);
      const auto [to_goal, backward_floor] = backward_.Lowest(depth);
      const Ticks floor = Chain(forward_floor, backward_floor);
      forward_cutoff = Cutoff(best_.cost, Chain(to_goal, floor));
      backward_cutoff = Cutoff(best_.cost, Chain(from_start, floor));
      if (from_start >= forward_cutoff) break;
    }
    forward_.Rise(depth, forward_cutoff, product_);
    backward_.Rise(depth, backward_cutoff, product_);
  }
  return {.cost = best_.cost,
          .expanded = forward_.expanded() + backward_.expanded() + joined_rows_};
}

HubLabel IndexSearch::Label(const SeparatorTree& tree, std::span<const Seed> seeds,
                            Direction direction) {
  HubLabel label;
  if (seeds.empty()) return label;
  Climb& climb = direction == kForward ? forward_ : backward_;
  for (int depth = climb.Start(tree, seeds); depth >= 0; --depth) {
    for (int at = climb.first_at(depth); at != Climb::kNone; at = climb.stop(at).next) {
      const Climb::Stop& stop = climb.stop(at);
      const auto own = climb.costs(stop).first(stop.cell->own_count);
      label.parts.push_back({stop.address, label.costs.size(), own.size()});
      label.costs.insert(label.costs.end(), own.begin(), own.end());
      // One side must take the walks that wander within the cell.
      const Table* const table = std::get_if<Table>(&stop.cell->body);
      if (table != nullptr && direction == kForward)
        product_.Lower(own, kUnreachable, table->within, std::span(label.costs).last(own.size()));
    }
    if (depth > 0) climb.Rise(depth, kUnreachable, product_);
  }
  std::ranges::sort(label.parts, {}, &HubLabel::Part::address);
  label.expanded = climb.expanded();
  return label;
}

Ticks HubLabel::CostTo(const HubLabel& goal) const {
  Ticks least = kUnreachable;
  for (auto a = parts.begin(), b = goal.parts.begin(); a != parts.end() && b != goal.parts.end();) {
    if (a->address == b->address) {
      least = std::min(least, LeastChain({costs.data() + a->first, a->size},
                                         {goal.costs.data() + b->first, b->size}));
    }
    a->address < b->address ? ++a : ++b;
  }
  return least;
}

void IndexSearch::Join(int forward_stop, int backward_stop) {
  const Cell& cell = *forward_.stop(forward_stop).cell;
  const auto entering = forward_.costs(forward_.stop(forward_stop)).first(cell.own_count);
  const auto leaving = backward_.costs(backward_.stop(backward_stop)).first(cell.own_count);
  const auto meet = [&](std::span<const Ticks> arriving) {
    const Ticks cost = LeastChain(arriving, leaving);
    if (cost >= best_.cost) return;
    best_ = {cost, forward_stop, backward_stop, 0};
    while (Chain(arriving[best_.exit], leaving[best_.exit]) != cost) ++best_.exit;
  };
  // In a leaf that is all. In a table it tries the walks that cross the separator just once, which
  // then rule out many rows.
  meet(entering);
  const Table* const table = std::get_if<Table>(&cell.body);
  if (table == nullptr) return;
  const Ticks cutoff = Cutoff(best_.cost, Chain(Least(leaving), table->floor));
  joined_.assign(cell.own_count, kUnreachable);
  const std::size_t rows = product_.Lower(entering, cutoff, table->within, joined_);
  if (rows > 0) meet(joined_);
  joined_rows_ += rows;
}

Path IndexSearch::FindPath(const SeparatorTree& tree, std::span<const Seed> starts,
                           std::span<const Seed> goals) {
  Path path = FindCost(tree, starts, goals);
  if (!IsFinite(path.cost)) return path;

  hops_.clear();
  tail_.clear();
  nodes_.clear();
  Slot entry = best_.exit;
  const Cell& top = *forward_.stop(best_.forward_stop).cell;
  const auto entering = forward_.costs(forward_.stop(best_.forward_stop));
  const Ticks cost = best_.cost - backward_.costs(backward_.stop(best_.backward_stop))[best_.exit];
  if (entering[entry] != cost) {
    const Block& within = std::get<Table>(top.body).within;
    entry = 0;
    while (Chain(entering[entry], EntryAt(within, entry * top.own_count + best_.exit)) != cost)
      ++entry;
    hops_.push_back({&top, entry, best_.exit});
  }
  forward_.Trace(best_.forward_stop, entry, hops_, nodes_);
  std::ranges::reverse(hops_);
  std::ranges::reverse(nodes_);
  backward_.Trace(best_.backward_stop, best_.exit, hops_, tail_);
  unpacker_.Append(hops_, nodes_);
  nodes_.insert(nodes_.end(), tail_.begin() + 1, tail_.end());
  if (tree.may_have_free_cycles()) unpacker_.CutLoops(nodes_);
  path.nodes = nodes_;
  return path;
}

}  // namespace waypost
