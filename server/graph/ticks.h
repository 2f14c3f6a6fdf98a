// Exact costs. A cost becomes a whole number of ticks on entry, and stays one until it leaves.

#ifndef WAYPOST_SERVER_GRAPH_TICKS_H_
#define WAYPOST_SERVER_GRAPH_TICKS_H_

#include <cstdint>

#include "absl/status/statusor.h"

namespace waypost {

using Ticks = std::int64_t;

// The exact range: no edge, and no total that we report, passes this in magnitude.
inline constexpr Ticks kMaxTicks = Ticks{1} << 53;

// Searches may pass the exact range on their way, but keep their sums below this in magnitude.
inline constexpr Ticks kMaxSum = Ticks{1} << 60;

// The two costs that are not numbers. They order as +infinity and -infinity.
inline constexpr Ticks kUnreachable = 6 * kMaxSum;
inline constexpr Ticks kNoFiniteCost = -3 * kMaxSum;

constexpr bool IsFinite(Ticks cost) { return cost != kUnreachable && cost != kNoFiniteCost; }

// Returns the cost of two walks end to end.
constexpr Ticks Chain(Ticks first, Ticks second) {
  if (first == kUnreachable || second == kUnreachable) return kUnreachable;
  if (first == kNoFiniteCost || second == kNoFiniteCost) return kNoFiniteCost;
  return first + second;
}

// Converts between one graph's ticks and the costs that its users see.
class TickScale {
 public:
  // A tick of 0.000001.
  TickScale() = default;
  static absl::StatusOr<TickScale> Create(double tick);

  double tick() const { return tick_; }

  // Takes a cost that is a whole number of ticks but for floating-point noise as such, and rounds
  // any other up. Refuses NaN and anything past the exact range.
  absl::StatusOr<Ticks> ToTicks(double cost) const;

  // Returns the nearest double to a cost within the exact range.
  double ToCost(Ticks ticks) const;

  // As ToCost, for a sum: one past the exact range is OUT_OF_RANGE.
  absl::StatusOr<double> ToTotal(Ticks ticks) const;

 private:
  double tick_ = 1e-6;
  // A tick is numerator_ / denominator_. 0.001 has no exact double but 1000 has, so dividing by it
  // turns 2200 ticks into 2.2 where multiplying by the tick may miss by one place.
  double numerator_ = 1;
  double denominator_ = 1e6;
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_GRAPH_TICKS_H_
