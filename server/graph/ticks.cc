#include "server/graph/ticks.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "absl/strings/str_cat.h"

namespace waypost {
namespace {

constexpr double kMinTick = 1e-15;
constexpr double kMaxTick = 1e15;

// Whether `value` is the whole number `whole` but for the error of a few operations on doubles.
bool IsNoise(long double value, long double whole) {
  constexpr long double kRelative = 4 * std::numeric_limits<double>::epsilon();
  const long double allowed = std::clamp(kRelative * std::abs(whole), 1e-7L, 1e-3L);
  return whole != 0 && std::abs(value - whole) <= allowed;
}

}  // namespace

absl::StatusOr<TickScale> TickScale::Create(double tick) {
  if (std::isnan(tick) || tick < kMinTick || tick > kMaxTick) {
    return absl::InvalidArgumentError(
        absl::StrCat("tick: got ", tick, ", must be from ", kMinTick, " to ", kMaxTick));
  }
  const double inverse = std::round(1 / tick);
  const bool divides_one = inverse >= 1 && 1 / inverse == tick;
  TickScale scale;
  scale.tick_ = tick;
  scale.numerator_ = divides_one ? 1 : tick;
  scale.denominator_ = divides_one ? inverse : 1;
  return scale;
}

absl::StatusOr<Ticks> TickScale::ToTicks(double cost) const {
  if (!std::isfinite(cost)) {
    return absl::InvalidArgumentError(absl::StrCat("cost: got ", cost, ", must be finite"));
  }
  const long double exact = static_cast<long double>(cost) * denominator_ / numerator_;
  if (std::abs(exact) > kMaxTicks) {
    return absl::InvalidArgumentError(absl::StrCat("cost: got ", cost, ", past the exact range of ",
                                                   ToCost(kMaxTicks), " at a tick of ", tick_,
                                                   "; use a larger tick"));
  }
  const Ticks nearest = std::llrint(exact);
  const bool is_whole = ToCost(nearest) == cost || IsNoise(exact, nearest);
  return is_whole || exact <= nearest ? nearest : nearest + 1;
}

double TickScale::ToCost(Ticks ticks) const {
  return static_cast<double>(ticks) * numerator_ / denominator_;
}

absl::StatusOr<double> TickScale::ToTotal(Ticks ticks) const {
  if (std::abs(ticks) > kMaxTicks) {
    return absl::OutOfRangeError(absl::StrCat("the total is past the exact range of ",
                                              ToCost(kMaxTicks), " at a tick of ", tick_,
                                              "; create the graph with a larger tick"));
  }
  return ToCost(ticks);
}

}  // namespace waypost
