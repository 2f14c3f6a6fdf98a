#include "server/index/min_plus.h"

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "server/index/min_plus.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace waypost::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <typename T>
using Tag = hn::CappedTag<T, kKernelSlackBytes / sizeof(T)>;

// A query is bound by memory, so this reads each row once from end to end, four rows at a time,
// while it prefetches the next four.
template <typename T>
void Stream(std::span<const Term<T>> terms, std::size_t width, T* sums) {
  const Tag<T> tag;
  for (std::size_t first = 0; first < terms.size(); first += 4) {
    const auto term = [&](std::size_t i) { return terms[std::min(first + i, terms.size() - 1)]; };
    const Term<T> a = term(0), b = term(1), c = term(2), d = term(3);
    const T* const next_rows[] = {term(4).row, term(5).row, term(6).row, term(7).row};
    for (std::size_t j = 0; j < width; j += hn::Lanes(tag)) {
      for (const T* row : next_rows) __builtin_prefetch(row + j);
      const auto ab = hn::Min(hn::Add(hn::LoadU(tag, a.row + j), hn::Set(tag, a.offset)),
                              hn::Add(hn::LoadU(tag, b.row + j), hn::Set(tag, b.offset)));
      const auto cd = hn::Min(hn::Add(hn::LoadU(tag, c.row + j), hn::Set(tag, c.offset)),
                              hn::Add(hn::LoadU(tag, d.row + j), hn::Set(tag, d.offset)));
      hn::StoreU(hn::Min(hn::LoadU(tag, sums + j), hn::Min(ab, cd)), tag, sums + j);
    }
  }
}

// A build is bound by arithmetic, so this keeps `kVectors` of results in registers while all the
// terms go by.
template <std::size_t kVectors, typename T>
HWY_INLINE bool Tile(std::span<const Term<T>> terms, std::size_t column, T* entries, T* pivots) {
  const Tag<T> tag;
  hn::Vec<Tag<T>> best[kVectors];
  hn::Vec<Tag<T>> pivot[kVectors];
#pragma GCC unroll 4
  for (std::size_t v = 0; v < kVectors; ++v) {
    best[v] = hn::LoadU(tag, entries + column + v * hn::Lanes(tag));
    pivot[v] = hn::LoadU(tag, pivots + column + v * hn::Lanes(tag));
  }
  for (const Term<T>& term : terms) {
#pragma GCC unroll 4
    for (std::size_t v = 0; v < kVectors; ++v) {
      const auto sum = hn::Add(hn::LoadU(tag, term.row + column + v * hn::Lanes(tag)),
                               hn::Set(tag, term.offset));
      pivot[v] = hn::IfThenElse(hn::Lt(sum, best[v]), hn::Set(tag, term.pivot), pivot[v]);
      best[v] = hn::Min(sum, best[v]);
    }
  }
  bool fits = true;
#pragma GCC unroll 4
  for (std::size_t v = 0; v < kVectors; ++v) {
    using E = Entry<T>;
    const auto none = hn::Gt(best[v], hn::Set(tag, 2 * E::kUnit - 1));
    const auto spoiled = hn::Lt(best[v], hn::Set(tag, 1 - 2 * E::kUnit));
    const auto finite = hn::IfThenZeroElse(hn::Or(none, spoiled), best[v]);
    fits &= hn::AllFalse(tag, hn::Gt(hn::Abs(finite), hn::Set(tag, E::kMax)));
    hn::StoreU(hn::IfThenElse(none, hn::Set(tag, E::kNone),
                              hn::IfThenElse(spoiled, hn::Set(tag, E::kSpoiled), finite)),
               tag, entries + column + v * hn::Lanes(tag));
    hn::StoreU(pivot[v], tag, pivots + column + v * hn::Lanes(tag));
  }
  return fits;
}

template <typename T>
bool Tiles(std::span<const Term<T>> terms, std::size_t first, std::size_t last, T* entries,
           T* pivots) {
  const std::size_t lanes = hn::Lanes(Tag<T>());
  bool fits = true;
  std::size_t j = first;
  for (; j + 4 * lanes <= last; j += 4 * lanes) fits &= Tile<4>(terms, j, entries, pivots);
  for (; j + 2 * lanes <= last; j += 2 * lanes) fits &= Tile<2>(terms, j, entries, pivots);
  for (; j < last; j += lanes) fits &= Tile<1>(terms, j, entries, pivots);
  return fits;
}

template <typename T>
void Merge(std::span<const T> row, T pivot, T* entries, T* pivots) {
  const Tag<T> tag;
  for (std::size_t j = 0; j < row.size(); j += hn::Lanes(tag)) {
    const auto offered = hn::LoadU(tag, row.data() + j);
    const auto old = hn::LoadU(tag, entries + j);
    const auto wanted = hn::FirstN(tag, std::min(row.size() - j, hn::Lanes(tag)));
    const auto lower = hn::And(wanted, hn::Lt(offered, old));
    hn::StoreU(hn::IfThenElse(lower, offered, old), tag, entries + j);
    hn::StoreU(hn::IfThenElse(lower, hn::Set(tag, pivot), hn::LoadU(tag, pivots + j)), tag,
               pivots + j);
  }
}

// Highway exports names, not template instances.
constexpr auto& Merge32 = Merge<std::int32_t>;
constexpr auto& Merge64 = Merge<std::int64_t>;
constexpr auto& Stream32 = Stream<std::int32_t>;
constexpr auto& Stream64 = Stream<std::int64_t>;
constexpr auto& Tiles32 = Tiles<std::int32_t>;
constexpr auto& Tiles64 = Tiles<std::int64_t>;

}  // namespace
}  // namespace waypost::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace waypost {

HWY_EXPORT(Merge32);
HWY_EXPORT(Merge64);
HWY_EXPORT(Stream32);
HWY_EXPORT(Stream64);
HWY_EXPORT(Tiles32);
HWY_EXPORT(Tiles64);

void MinPlus(std::span<const Term<std::int32_t>> terms, std::size_t width, std::int32_t* sums) {
  HWY_DYNAMIC_DISPATCH(Stream32)(terms, width, sums);
}

void MinPlus(std::span<const Term<std::int64_t>> terms, std::size_t width, std::int64_t* sums) {
  HWY_DYNAMIC_DISPATCH(Stream64)(terms, width, sums);
}

bool MinPlusWithPivots(std::span<const Term<std::int32_t>> terms, std::size_t first,
                       std::size_t last, std::int32_t* entries, std::int32_t* pivots) {
  return HWY_DYNAMIC_DISPATCH(Tiles32)(terms, first, last, entries, pivots);
}

bool MinPlusWithPivots(std::span<const Term<std::int64_t>> terms, std::size_t first,
                       std::size_t last, std::int64_t* entries, std::int64_t* pivots) {
  return HWY_DYNAMIC_DISPATCH(Tiles64)(terms, first, last, entries, pivots);
}

void MinWithPivot(std::span<const std::int32_t> row, std::int32_t pivot, std::int32_t* entries,
                  std::int32_t* pivots) {
  HWY_DYNAMIC_DISPATCH(Merge32)(row, pivot, entries, pivots);
}

void MinWithPivot(std::span<const std::int64_t> row, std::int64_t pivot, std::int64_t* entries,
                  std::int64_t* pivots) {
  HWY_DYNAMIC_DISPATCH(Merge64)(row, pivot, entries, pivots);
}

}  // namespace waypost
#endif  // HWY_ONCE
