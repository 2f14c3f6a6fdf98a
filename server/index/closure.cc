#include "server/index/closure.h"

#include <algorithm>
#include <vector>

#include "hwy/base.h"

namespace waypost {
namespace {

template <typename T>
hwy::AlignedFreeUniquePtr<T[]> Allocate(std::size_t count) {
  return hwy::AllocateAligned<T>(count + kKernelSlackBytes / sizeof(T));
}

}  // namespace

template <typename T>
Closure<T>::Closure(std::size_t size)
    : size_(size),
      stride_(hwy::RoundUpTo(size, kKernelSlackBytes / sizeof(T))),
      costs_(Allocate<T>(size * stride_)),
      vias_(Allocate<T>(size * stride_)) {
  std::fill_n(costs_.get(), size * stride_, Entry<T>::kNone);
  std::fill_n(vias_.get(), size * stride_, 0);
  for (std::size_t i = 0; i < size; ++i) costs_[i * stride_ + i] = 0;
}

// Step k of the textbook algorithm reads only row k and column k, as they stand at that step. So we
// find those first, and then give each row all its steps in one pass through the kernel. Unlike the
// usual blocking, this notes exactly the textbook's pivots, which never unpack into loops.
template <typename T>
bool Closure<T>::Close(std::size_t first, std::size_t pivot_count, bool symmetric) {
  using E = Entry<T>;
  const auto row_panel = Allocate<T>((pivot_count - first) * stride_);
  const auto column_panel = Allocate<T>(symmetric ? 0 : (pivot_count - first) * stride_);
  T* const rows = row_panel.get();
  T* const columns = symmetric ? rows : column_panel.get();
  std::vector<T> unused_vias(stride_);
  std::vector<Term<T>> terms(pivot_count - first + 1);

  // Returns steps [begin, end) for row or column `i`, leaving out those that lead nowhere.
  const auto steps = [&](std::size_t begin, std::size_t end, std::size_t i, const T* parallel,
                         const T* crossing) {
    std::size_t count = 0;
    for (std::size_t k = begin; k < end; ++k) {
      const std::size_t at = (k - first) * stride_;
      terms[count] = {parallel + at, crossing[at + i], static_cast<T>(k)};
      count += terms[count].offset != E::kNone;
    }
    return std::span(terms).first(count);
  };

  // A cache line holds several columns, so they are all copied before any has its steps.
  for (std::size_t i = 0; !symmetric && i < stride_; ++i) {
    for (std::size_t k = first; k < pivot_count; ++k)
      columns[(k - first) * stride_ + i] = i < size_ ? costs(i)[k] : E::kNone;
  }
  for (std::size_t k = first; k < pivot_count; ++k) {
    const std::size_t at = (k - first) * stride_;
    if (!symmetric && !MinPlusWithPivots(steps(first, k, k, columns, rows), 0, stride_,
                                         columns + at, unused_vias.data())) {
      return false;
    }
    if (!Apply(steps(first, k, k, rows, columns), k, 0, stride_)) return false;
    T* const row = std::copy_n(costs(k), stride_, rows + at) - stride_;
    if (row[k] < 0) {  // A negative cycle: every walk through k can go round it.
      std::replace_if(row, row + size_, [](T cost) { return cost != E::kNone; }, E::kSpoiled);
    }
  }

  const std::size_t split = hwy::RoundUpTo(pivot_count, kKernelSlackBytes / sizeof(T));
  for (std::size_t i = 0; i < size_; ++i) {
    const std::span<Term<T>> all =
        steps(first <= i && i < pivot_count ? i : first, pivot_count, i, rows, columns);
    if (!Apply(all, i, first, split)) return false;
    if (split - first == stride_) continue;
    // A step is of no use if a later one has since found a cheaper way to its pivot. Most are not.
    std::size_t useful = 0;
    for (const Term<T> term : all) {
      terms[useful] = term;
      useful += costs(i)[term.pivot] == term.offset || costs(i)[term.pivot] == E::kSpoiled;
    }
    if (!Apply(all.first(useful), i, 0, first) || !Apply(all.first(useful), i, split, stride_))
      return false;
  }
  return true;
}

template <typename T>
bool Closure<T>::Apply(std::span<const Term<T>> terms, std::size_t row, std::size_t first,
                       std::size_t last) {
  return terms.empty() || first == last ||
         MinPlusWithPivots(terms, first, last, &costs_[row * stride_], &vias_[row * stride_]);
}

template class Closure<std::int32_t>;
template class Closure<std::int64_t>;

}  // namespace waypost
