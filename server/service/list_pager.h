// Streams an answer that is made of long lists.

#ifndef WAYPOST_SERVER_SERVICE_LIST_PAGER_H_
#define WAYPOST_SERVER_SERVICE_LIST_PAGER_H_

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "common/status_macros.h"
#include "server/service/call.h"
#include "server/service/messages.h"

namespace waypost {

using NodeList = std::shared_ptr<const std::vector<NodeIndex>>;

// A pager is copied on its way to the stream, so its writers hold their lists by this pointer.
template <typename T>
std::shared_ptr<const std::vector<T>> MakeShared(std::vector<T> items) {
  return std::make_shared<const std::vector<T>>(std::move(items));
}

// A Pager that writes its lists one after another, and the version in every message.
template <typename Response>
class ListPager {
 public:
  explicit ListPager(SnapshotPtr snapshot) : snapshot_(std::move(snapshot)) {}

  // Adds `count` items. `write(response, i)` appends one, of at most `item_bytes`.
  template <typename Write>
  ListPager& Add(std::size_t count, std::size_t item_bytes, Write write) {
    return AddRuns(count, [=, write = std::move(write)](Response& response, std::size_t first,
                                                        ByteBudget& budget) mutable {
      const std::size_t size = std::min(count - first, budget.room() / item_bytes + 1);
      for (std::size_t i = first; i < first + size; ++i) write(response, i);
      budget.Spend(size * item_bytes);
      return size;
    });
  }

  // Adds nodes, to the `node_ids` and `node_names` of `holder(response)`.
  template <typename Holder = std::identity>
  ListPager& AddNodes(const NodeList& nodes, bool with_names, Holder holder = {}) {
    const World* const world = &snapshot_->world();
    return AddRuns(nodes->size(), [=](Response& response, std::size_t first, ByteBudget& budget) {
      return WriteNodes(*world, std::span(*nodes).subspan(first), with_names, 0, budget,
                        holder(response))
          .size();
    });
  }

  // Adds `count` items. `write(response, first, budget)` appends some, and returns how many.
  ListPager& AddRuns(std::size_t count,
                     std::function<std::size_t(Response&, std::size_t, ByteBudget&)> write) {
    if (count > 0) lists_.push_back({count, std::move(write)});
    return *this;
  }

  absl::StatusOr<Next> operator()(Response& response) {
    response.set_version(snapshot_->version());
    for (ByteBudget budget; list_ < lists_.size() && budget.has_room();) {
      written_ += lists_[list_].write(response, written_, budget);
      if (written_ < lists_[list_].count) continue;
      written_ = 0;
      ++list_;
    }
    return MoreIf(list_ < lists_.size());
  }

 private:
  struct List {
    std::size_t count;
    std::function<std::size_t(Response&, std::size_t, ByteBudget&)> write;
  };

  SnapshotPtr snapshot_;
  std::vector<List> lists_;
  std::size_t list_ = 0;
  std::size_t written_ = 0;
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_SERVICE_LIST_PAGER_H_
