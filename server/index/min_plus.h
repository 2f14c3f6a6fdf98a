// The kernel of the index: a vector times a matrix, with (min, +) in place of (+, *).
//
// Entries are 32 bits wide where they fit and 64 otherwise. Either way they are whole numbers, so
// results are exact and the same on every processor. The best instruction set is chosen at run
// time.

#ifndef WAYPOST_SERVER_INDEX_MIN_PLUS_H_
#define WAYPOST_SERVER_INDEX_MIN_PLUS_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "server/graph/ticks.h"

namespace waypost {

// How entries of type T say "infinite". The values are spaced so that plain addition keeps the
// three classes of sum apart and in order: anything + kNone lands above 2 kUnit, and otherwise
// anything + kSpoiled lands below -2 kUnit. The one sum that would overflow, kNone + kNone, is
// never formed.
template <typename T>
struct Entry {
  static constexpr T kUnit = T{1} << (8 * sizeof(T) - 4);
  static constexpr T kNone = 6 * kUnit;      // No walk exists.
  static constexpr T kSpoiled = -3 * kUnit;  // A walk can pass round a negative cycle.
  static constexpr T kMax = std::min<Ticks>(kUnit - 1, kMaxTicks);  // Bounds every other entry.

  static constexpr bool Holds(Ticks cost) {
    return !IsFinite(cost) || (-kMax <= cost && cost <= kMax);
  }
  static constexpr T From(Ticks cost) {
    return cost == kUnreachable ? kNone : cost == kNoFiniteCost ? kSpoiled : static_cast<T>(cost);
  }
  // Takes an entry, or the sum of two.
  static constexpr Ticks ToTicks(T sum) {
    return sum >= 2 * kUnit ? kUnreachable : sum <= -2 * kUnit ? kNoFiniteCost : sum;
  }
};

// The kernel works on whole vectors, so every row that it reads or writes must be followed by
// this much memory. What it writes there is meaningless.
inline constexpr std::size_t kKernelSlackBytes = 64;

// One row of the matrix, and the vector's element for it, which must not be kNone.
template <typename T>
struct Term {
  const T* row;
  T offset;
  T pivot;
};

// Lowers each `sums[j]`, j < width, to the least `offset + row[j]` of the terms.
void MinPlus(std::span<const Term<std::int32_t>> terms, std::size_t width, std::int32_t* sums);
void MinPlus(std::span<const Term<std::int64_t>> terms, std::size_t width, std::int64_t* sums);

// As MinPlus, but leaves proper entries rather than sums, and sets `pivots[j]` to the pivot of the
// first term that gives each strictly lower value. Returns false if a value passes Entry::kMax.
// Works on j in [first, last), which must both be whole numbers of kKernelSlackBytes.
bool MinPlusWithPivots(std::span<const Term<std::int32_t>> terms, std::size_t first,
                       std::size_t last, std::int32_t* entries, std::int32_t* pivots);
bool MinPlusWithPivots(std::span<const Term<std::int64_t>> terms, std::size_t first,
                       std::size_t last, std::int64_t* entries, std::int64_t* pivots);

// Lowers each `entries[j]` to `row[j]`, and sets `pivots[j]` where it does. Leaves the slack as it
// is.
void MinWithPivot(std::span<const std::int32_t> row, std::int32_t pivot, std::int32_t* entries,
                  std::int32_t* pivots);
void MinWithPivot(std::span<const std::int64_t> row, std::int64_t pivot, std::int64_t* entries,
                  std::int64_t* pivots);

}  // namespace waypost

#endif  // WAYPOST_SERVER_INDEX_MIN_PLUS_H_
