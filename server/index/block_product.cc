#include "server/index/block_product.h"

#include <algorithm>

#include "server/index/multiversion.h"

namespace waypost {

namespace {

template <typename T>
WAYPOST_MULTIVERSION void LowerBySums(Ticks base, const T* sums, std::span<Ticks> to) {
  using E = Entry<T>;
  const Ticks scale = base == kNoFiniteCost ? 0 : -1;  // Masks the sum out.
  for (std::size_t j = 0; j < to.size(); ++j) {
    const T sum = sums[j];
    Ticks cost = base + (std::clamp<T>(sum, -2 * E::kUnit, 2 * E::kUnit) & scale);
    cost = sum >= 2 * E::kUnit ? kUnreachable : cost;
    cost = sum <= -2 * E::kUnit ? kNoFiniteCost : cost;
    to[j] = std::min(to[j], cost);
  }
}

}  // namespace

WAYPOST_MULTIVERSION Ticks Least(std::span<const Ticks> costs, Ticks floor) {
  Ticks least = kUnreachable;
  for (const Ticks cost : costs) least = std::min(least, cost >= floor ? cost : kUnreachable);
  return least;
}

std::size_t BlockProduct::Lower(std::span<const Ticks> from, Ticks cutoff, const Block& block,
                                std::span<Ticks> to) {
  if (from.empty() || to.empty()) return 0;
  return std::visit([&](const auto* entries) { return Lower(from, cutoff, entries, to); }, block);
}

// A query's costs can be far larger than a narrow table's entries. So they go through the kernel as
// offsets from the lowest, in as many bands as that takes, which is nearly always one.
template <typename T>
std::size_t BlockProduct::Lower(std::span<const Ticks> from, Ticks cutoff, const T* block,
                                std::span<Ticks> to) {
  auto& [terms, sums] = std::get<Buffers<T>>(buffers_);
  if (terms.size() < from.size()) terms.resize(from.size());
  std::size_t rows = 0;
  for (Ticks base = Least(from); base < cutoff;) {
    const Ticks end = std::min(cutoff, base + Entry<T>::kUnit);
    const auto span = static_cast<std::uint64_t>(end - base);
    Term<T>* next = terms.data();
    for (std::size_t i = 0; i < from.size(); ++i) {
      const std::uint64_t offset = static_cast<std::uint64_t>(from[i]) - base;
      *next = {block + i * to.size(), static_cast<T>(offset)};
      next += offset < span;
    }
    sums.assign(to.size() + kKernelSlackBytes / sizeof(T), Entry<T>::kNone);
    MinPlus(std::span<const Term<T>>(terms.data(), next), to.size(), sums.data());
    LowerBySums(base, sums.data(), to);
    rows += next - terms.data();
    base = Least(from, end);
  }
  return rows;
}

}  // namespace waypost
