// A list for each node, stored so that copies share memory.

#ifndef WAYPOST_SERVER_GRAPH_NODE_LISTS_H_
#define WAYPOST_SERVER_GRAPH_NODE_LISTS_H_

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "server/graph/persistent_array.h"
#include "server/graph/types.h"

namespace waypost {

// The lists of neighbouring indices lie end to end in a page, which is the unit of sharing.
template <typename T>
class NodeLists {
 public:
  NodeLists() = default;

  // Makes lists of the given sizes, for the caller to fill through Mutable.
  explicit NodeLists(std::span<const std::uint32_t> sizes) {
    for (std::size_t first = 0; first < sizes.size(); first += kPageSize) {
      Page& page = Unshare(pages_.Mutable(first / kPageSize));
      for (std::size_t i = 0; i < kPageSize; ++i) {
        page.begin[i + 1] = page.begin[i] + (first + i < sizes.size() ? sizes[first + i] : 0);
      }
      page.items.resize(page.begin.back());
    }
  }

  std::span<const T> operator[](NodeIndex node) const {
    Page* page = pages_[node / kPageSize].get();
    return page ? page->List(node % kPageSize) : std::span<T>();
  }

  std::span<T> Mutable(NodeIndex node) {
    return Unshare(pages_.Mutable(node / kPageSize)).List(node % kPageSize);
  }

  // Returns how many bytes it had to copy to stop sharing them. O(the size of the page).
  std::size_t Replace(NodeIndex node, std::span<const T> list) {
    std::shared_ptr<Page>& shared = pages_.Mutable(node / kPageSize);
    const bool was_shared = shared.use_count() != 1;
    Page& page = Unshare(shared);
    const std::size_t i = node % kPageSize;
    const std::size_t old_size = page.List(i).size();
    const auto begin = page.items.begin() + page.begin[i];
    page.items.insert(page.items.erase(begin, begin + old_size), list.begin(), list.end());
    page.items.shrink_to_fit();
    for (std::size_t j = i + 1; j <= kPageSize; ++j) page.begin[j] += list.size() - old_size;
    return was_shared ? sizeof(Page) + page.items.size() * sizeof(T) : 0;
  }

 private:
  static constexpr std::size_t kPageSize = 64;

  struct Page {
    std::span<T> List(std::size_t i) { return {items.data() + begin[i], begin[i + 1] - begin[i]}; }

    std::vector<T> items;
    std::array<std::uint32_t, kPageSize + 1> begin{};
  };

  PersistentArray<std::shared_ptr<Page>, 32> pages_;
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_GRAPH_NODE_LISTS_H_
