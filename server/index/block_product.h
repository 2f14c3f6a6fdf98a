// Carries a query's costs across one block of a table.

#ifndef WAYPOST_SERVER_INDEX_BLOCK_PRODUCT_H_
#define WAYPOST_SERVER_INDEX_BLOCK_PRODUCT_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

#include "server/index/cell.h"
#include "server/index/min_plus.h"

namespace waypost {

inline Ticks EntryAt(const Block& block, std::size_t index) {
  return std::visit([&]<typename T>(const T* entries) { return Entry<T>::ToTicks(entries[index]); },
                    block);
}

// Returns the least of the costs that are `floor` or more, or kUnreachable if there is none.
Ticks Least(std::span<const Ticks> costs, Ticks floor = kNoFiniteCost);

// Holds only working memory. Reuse one per thread.
class BlockProduct {
 public:
  // Lowers each `to[j]` to the least `from[i] + block[i][j]`, leaving out the rows whose cost in
  // `from` is not below `cutoff`. Returns how many rows it read.
  std::size_t Lower(std::span<const Ticks> from, Ticks cutoff, const Block& block,
                    std::span<Ticks> to);

 private:
  template <typename T>
  struct Buffers {
    std::vector<Term<T>> terms;
    std::vector<T> sums;
  };

  template <typename T>
  std::size_t Lower(std::span<const Ticks> from, Ticks cutoff, const T* block, std::span<Ticks> to);

  std::tuple<Buffers<std::int32_t>, Buffers<std::int64_t>> buffers_;
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_INDEX_BLOCK_PRODUCT_H_
