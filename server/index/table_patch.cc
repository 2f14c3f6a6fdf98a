#include "server/index/table_patch.h"

#include <algorithm>
#include <functional>
#include <queue>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "server/index/block_product.h"
#include "server/index/multiversion.h"

namespace waypost {
namespace {

// Beyond this share of the pivot rows' entries, a whole new table is quicker.
constexpr std::size_t kEntriesPerChange = 12;

// Calls `visit(i)` for each i below `size` that passes `test`, which few do.
void ForEachRare(std::size_t size, auto test, auto visit) {
  constexpr std::size_t kRun = 64;
  for (std::size_t first = 0; first < size; first += kRun) {
    const std::size_t last = std::min(size, first + kRun);
    std::uint16_t found = 0;
    for (std::size_t i = first; i < last; ++i) found += test(i);
    for (std::size_t i = first; found > 0 && i < last; ++i) {
      if (!test(i)) continue;
      --found;
      visit(i);
    }
  }
}

// The table is symmetric, vias included, so a row serves for its column too.
template <typename T>
class Patcher {
 public:
  Patcher(const Cell& old, const std::array<std::shared_ptr<const Cell>, 2>& children)
      : old_(old), cell_(old), own_(old.own_count), boundary_(old.boundary_count) {
    cell_.children = children;
  }

  WAYPOST_MULTIVERSION std::optional<Cell> Run() {
    if (!Compare(0) || !Compare(1)) return std::nullopt;
    Copy();
    for (const auto& [a, b] : dearer_) Forget(a, b);
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile.
    for (std::size_t next = 0; next < forgotten_.size(); ++next) {
      const auto [a, b] = forgotten_[next];
      if (!Spend()) return std::nullopt;
      ForgetDependents(a, b);
      ForgetDependents(b, a);
    }
    for (const Table::Link& link : table_.links)
      Lower(link.near, link.far, link.outward, Table::kViaEdge);
    for (const auto& [a, b] : cheaper_) OfferChildren(a, b);
    for (const auto& [a, b] : forgotten_) {
      OfferChildren(a, b);
      OfferPivots(a, b);
    }
    while (!lowered_.empty()) {
      const auto [cost, a, b] = lowered_.top();
      lowered_.pop();
      if (cost != At(a, b)) continue;
      if (!Spend()) return std::nullopt;
      Extend(a, b);
      Extend(b, a);
    }
    return fits_ ? std::optional(cell_) : std::nullopt;
  }

 private:
  using Sum = std::make_unsigned_t<T>;  // Holds kNone + kNone.
  using Pair = std::pair<Slot, Slot>;
  static constexpr T kNone = Entry<T>::kNone;

  bool Spend() { return ++work_ * kEntriesPerChange <= own_ * cell_.width(); }

  // Lists the pairs whose cost through one child has changed. Fails if one was negative.
  bool Compare(int side) {
    const Cell* const before = old_.children[side].get();
    const Cell* const after = cell_.children[side].get();
    if (before == nullptr || before->nodes == after->nodes) return true;
    const std::size_t size = after->boundary_count;
    const Slot* const slots = table_.slot_of_place[side];
    bool was_positive = true;
    const auto compare = [&]<typename A, typename B>(const A* was, const B* is) {
      for (std::size_t i = 0; i < size; ++i, was += size, is += size) {
        const auto note = [&](std::size_t j) {
          const Ticks old_cost = Entry<A>::ToTicks(was[j]);
          was_positive &= old_cost >= 0;
          if (Entry<B>::ToTicks(is[j]) < old_cost) {
            cheaper_.emplace_back(slots[i], slots[j]);
          } else if (Via(slots[i], slots[j]) == Table::kViaChild + side) {
            dearer_.emplace_back(slots[i], slots[j]);
          }
        };
        ForEachRare(i + 1, [=](std::size_t j) { return was[j] != is[j]; }, note);
      }
    };
    std::visit(compare, before->through, after->through);
    return was_positive;
  }

  void Copy() {
    cell_.slab = old_.slab.Clone();
    const auto move = [&](auto*& array) { array = cell_.slab.Counterpart(old_.slab, array); };
    move(cell_.nodes);
    move(table_.vias);
    move(std::get<T*>(cell_.through));
    move(std::get<T*>(table_.within));
    for (const int side : {0, 1}) {
      move(table_.place_in_child[side]);
      move(table_.slot_of_place[side]);
      move(std::get<T*>(table_.across[side]));
    }
    table_.links = {cell_.slab.Counterpart(old_.slab, table_.links.data()), table_.links.size()};
    columns_.resize(boundary_);
  }

  // The two parts of a slot's row.
  T* ToBoundary(std::size_t slot) {
    return slot < own_ ? std::get<T*>(table_.across[kForward]) + slot * boundary_
                       : std::get<T*>(cell_.through) + (slot - own_) * boundary_;
  }
  T* ToOwn(std::size_t slot) {
    if (slot < own_) return std::get<T*>(table_.within) + slot * own_;
    std::vector<T>& column = columns_[slot - own_];
    if (column.empty()) {
      column.resize(own_);
      const T* const first = ToBoundary(0) + slot - own_;
      for (std::size_t k = 0; k < own_; ++k) column[k] = first[k * boundary_];
    }
    return column.data();
  }

  T& At(std::size_t a, std::size_t b) { return b < own_ ? ToOwn(a)[b] : ToBoundary(a)[b - own_]; }
  Slot& Via(std::size_t a, std::size_t b) { return table_.vias[a * cell_.width() + b]; }

  void Forget(Slot a, Slot b) {
    if (a == b || At(a, b) == kNone) return;
    At(a, b) = At(b, a) = kNone;
    forgotten_.emplace_back(a, b);
  }

  void ForgetDependents(Slot from, Slot pivot) {
    if (pivot >= own_) return;
    ForEachRare(
        cell_.width(), [=, vias = &Via(from, 0)](std::size_t to) { return vias[to] == pivot; },
        [&](std::size_t to) { Forget(from, to); });
  }

  void Lower(Slot a, Slot b, Ticks cost, Slot via) {
    if (cost >= Entry<T>::ToTicks(At(a, b))) return;
    fits_ &= Entry<T>::Holds(cost);
    if (!fits_) return;
    At(a, b) = At(b, a) = static_cast<T>(cost);
    Via(a, b) = Via(b, a) = via;
    if (std::min(a, b) < own_) lowered_.emplace(cost, a, b);
  }

  void OfferChildren(Slot a, Slot b) {
    for (const int side : {0, 1}) {
      const Slot row = table_.place_in_child[side][a];
      const Slot column = table_.place_in_child[side][b];
      if (row == kNoSlot || column == kNoSlot) continue;
      const Cell& child = *cell_.children[side];
      Lower(a, b, EntryAt(child.through, row * child.boundary_count + column),
            Table::kViaChild + side);
    }
  }

  void OfferPivots(Slot a, Slot b) {
    const auto sum = [first = ToOwn(a), second = ToOwn(b)](std::size_t k) {
      return static_cast<Sum>(first[k]) + static_cast<Sum>(second[k]);
    };
    const Sum known = At(a, b);
    Sum least = known;
    for (std::size_t k = 0, own = own_; k < own; ++k) least = std::min(least, sum(k));
    if (least == known) return;
    ForEachRare(
        own_, [=](std::size_t k) { return sum(k) == least; },
        [&](std::size_t k) { Lower(a, b, least, k); });
  }

  // Offers every walk that begins with the one from `from` to `pivot`.
  void Extend(Slot from, Slot pivot) {
    if (pivot >= own_) return;
    const T cost = At(from, pivot);
    const auto extend = [&](const T* known, const T* onward, std::size_t size, std::size_t first) {
      ForEachRare(
          size, [=](std::size_t i) { return cost + onward[i] < known[i]; },
          [&](std::size_t i) { Lower(from, first + i, cost + onward[i], pivot); });
    };
    extend(ToOwn(from), ToOwn(pivot), own_, 0);
    extend(ToBoundary(from), ToBoundary(pivot), boundary_, own_);
  }

  const Cell& old_;
  Cell cell_;
  Table& table_ = std::get<Table>(cell_.body);
  const std::size_t own_;
  const std::size_t boundary_;
  std::vector<std::vector<T>> columns_;  // Of `across`, each copied when it is first needed.
  std::vector<Pair> cheaper_;
  std::vector<Pair> dearer_;
  std::vector<Pair> forgotten_;
  using Lowered = std::tuple<T, Slot, Slot>;
  std::priority_queue<Lowered, std::vector<Lowered>, std::greater<>> lowered_;
  std::size_t work_ = 0;
  bool fits_ = true;
};

}  // namespace

std::optional<Cell> PatchTable(const Cell& old,
                               const std::array<std::shared_ptr<const Cell>, 2>& children) {
  const auto is_two_way = [](const auto& child) { return !child || child->two_way; };
  if (!old.two_way || !std::ranges::all_of(children, is_two_way)) return std::nullopt;
  return std::visit([&]<typename T>(T*) { return Patcher<T>(old, children).Run(); }, old.through);
}

}  // namespace waypost
