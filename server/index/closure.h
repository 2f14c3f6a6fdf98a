// Floyd-Warshall on the min-plus kernel.

#ifndef WAYPOST_SERVER_INDEX_CLOSURE_H_
#define WAYPOST_SERVER_INDEX_CLOSURE_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "hwy/aligned_allocator.h"
#include "server/index/min_plus.h"

namespace waypost {

// A square matrix of costs, each with a note of how it is attained. T is int32_t or int64_t.
template <typename T>
class Closure {
 public:
  // Starts with 0 on the diagonal and Entry::kNone elsewhere.
  explicit Closure(std::size_t size);

  const T* costs(std::size_t from) const { return &costs_[from * stride_]; }
  const T* vias(std::size_t from) const { return &vias_[from * stride_]; }

  // Lowers one entry to `cost`, noting `via`, which must not be a node of the matrix.
  void Offer(std::size_t from, std::size_t to, T cost, T via) {
    const std::size_t at = from * stride_ + to;
    vias_[at] = cost < costs_[at] ? via : vias_[at];
    costs_[at] = std::min(cost, costs_[at]);
  }

  // As Offer, for the entries from `to` onwards. `costs` needs kKernelSlackBytes after it.
  void OfferRun(std::size_t from, std::size_t to, std::span<const T> costs, T via) {
    const std::size_t at = from * stride_ + to;
    MinWithPivot(costs, via, &costs_[at], &vias_[at]);
  }

  // Lowers each entry to the cheapest walk whose inner nodes are all below `pivot_count`, and notes
  // the highest of those nodes. Following the notes of a finite entry repeats no node, even where
  // there are cycles that cost zero. Returns false if a cost passes Entry::kMax.
  // Requires that it be closed already below `first`, which must be a multiple of 16. Say if the
  // matrix is `symmetric`, which saves work. O((pivot_count - first) * size^2).
  bool Close(std::size_t first, std::size_t pivot_count, bool symmetric = false);

 private:
  bool Apply(std::span<const Term<T>> terms, std::size_t row, std::size_t first, std::size_t last);

  std::size_t size_;
  std::size_t stride_;
  hwy::AlignedFreeUniquePtr<T[]> costs_;
  hwy::AlignedFreeUniquePtr<T[]> vias_;
};

extern template class Closure<std::int32_t>;
extern template class Closure<std::int64_t>;

}  // namespace waypost

#endif  // WAYPOST_SERVER_INDEX_CLOSURE_H_
