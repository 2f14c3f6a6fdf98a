#include "server/index/table.h"

#include <algorithm>
#include <span>
#include <type_traits>
#include <vector>

#include "server/index/block_product.h"
#include "server/index/closure.h"
#include "server/index/min_plus.h"
#include "server/index/multiversion.h"

namespace waypost {
namespace {

// Splits slots into runs that count up by one.
std::vector<std::span<const std::uint32_t>> Runs(std::span<const std::uint32_t> slots) {
  std::vector<std::span<const std::uint32_t>> runs;
  for (std::size_t first = 0, i = 1; i <= slots.size(); ++i) {
    if (i < slots.size() && slots[i] == slots[i - 1] + 1) continue;
    runs.push_back(slots.subspan(first, i - first));
    first = i;
  }
  return runs;
}

// Offers every step that a walk can take between two slots. Returns false if one does not fit in T.
template <typename T>
bool OfferSteps(const Outline& outline, Closure<T>& closure) {
  bool fits = true;
  const auto convert = [&](Ticks cost) {
    fits &= Entry<T>::Holds(cost);
    return Entry<T>::From(cost);
  };
  for (const Outline::Link& link : outline.links) {
    closure.Offer(link.near, link.far, convert(link.outward), Table::kViaEdge);
    closure.Offer(link.far, link.near, convert(link.inward), Table::kViaEdge);
  }
  for (const int side : {0, 1}) {
    if (!outline.children[side]) continue;
    const std::vector<std::uint32_t>& slots = outline.child_slots[side];
    const Block& through = outline.children[side]->through;
    std::vector<T> converted;
    const T* entry =
        std::is_same_v<T, std::int32_t> && through.index() == 0 ? std::get<T*>(through) : nullptr;
    if (entry == nullptr) {
      const std::size_t size = slots.size() * slots.size();
      converted.resize(size + kKernelSlackBytes / sizeof(T));
      for (std::size_t i = 0; i < size; ++i) converted[i] = convert(EntryAt(through, i));
      entry = converted.data();
    }
    const auto runs = Runs(slots);
    for (const std::size_t from : slots) {
      for (const auto run : runs) {
        closure.OfferRun(from, run.front(), {entry, run.size()}, Table::kViaChild + side);
        entry += run.size();
      }
    }
  }
  return fits;
}

template <typename T>
WAYPOST_MULTIVERSION Cell Pack(const Outline& outline, const Closure<T>& closure,
                               bool may_be_negative) {
  const std::size_t width = outline.nodes.size();
  const std::size_t own = outline.own_count;
  const std::size_t boundary = outline.boundary_count();
  const bool two_way = outline.IsTwoWay();
  Cell cell{.own_count = static_cast<Slot>(own), .boundary_count = static_cast<Slot>(boundary)};
  Table table{};
  T *through, *within, *outward, *inward;
  Table::Link* links;
  std::byte* slack;
  cell.slab = Slab(Carve{links, outline.links.size()}, Carve{through, boundary * boundary},
                   Carve{within, own * own}, Carve{outward, own * boundary},
                   Carve{inward, two_way ? 0 : own * boundary}, Carve{cell.nodes, width},
                   Carve{table.slot_of_place[0], outline.child_slots[0].size()},
                   Carve{table.slot_of_place[1], outline.child_slots[1].size()},
                   Carve{table.place_in_child[0], width}, Carve{table.place_in_child[1], width},
                   Carve{table.vias, width * width}, Carve{slack, kKernelSlackBytes});

  std::ranges::copy(outline.nodes, cell.nodes);
  table.links = {links, std::ranges::copy(outline.links, links).out};
  T floor = 0;
  for (std::size_t from = 0; from < width; ++from) {
    const T* const row = closure.costs(from);
    std::copy_n(closure.vias(from), width, table.vias + from * width);
    if (from < own) {
      std::copy_n(row, own, within + from * own);
      std::copy_n(row + own, boundary, outward + from * boundary);
    } else {
      std::copy_n(row + own, boundary, through + (from - own) * boundary);
      for (std::size_t s = 0; !two_way && s < own; ++s) inward[s * boundary + from - own] = row[s];
    }
    if (!may_be_negative) continue;
    for (std::size_t to = 0; to < (from < own ? width : own); ++to)
      floor = std::min(floor, row[to]);
  }
  for (const int side : {0, 1}) {
    const auto& slots = outline.child_slots[side];
    std::ranges::copy(slots, table.slot_of_place[side]);
    std::fill_n(table.place_in_child[side], width, kNoSlot);
    for (std::size_t i = 0; i < slots.size(); ++i) table.place_in_child[side][slots[i]] = i;
  }
  cell.two_way = two_way;
  table.within = within;
  table.across = {outward, two_way ? outward : inward};
  table.floor = Entry<T>::ToTicks(floor);
  cell.through = through;
  cell.body = table;
  return cell;
}

template <typename T>
std::optional<Cell> Tabulate(const Outline& outline, bool may_be_negative) {
  Closure<T> closure(outline.nodes.size());
  if (!OfferSteps(outline, closure) || !closure.Close(0, outline.own_count, outline.IsTwoWay()))
    return std::nullopt;
  return Pack(outline, closure, may_be_negative);
}

}  // namespace

std::optional<Cell> MakeTable(const Outline& outline, bool may_be_negative) {
  std::optional<Cell> narrow = Tabulate<std::int32_t>(outline, may_be_negative);
  return narrow ? narrow : Tabulate<std::int64_t>(outline, may_be_negative);
}

}  // namespace waypost
