// Cuts the items that the kinds encode into messages.

#ifndef WAYPOST_SERVER_SERVICE_ITEM_STREAM_H_
#define WAYPOST_SERVER_SERVICE_ITEM_STREAM_H_

#include <cstddef>
#include <optional>

#include "server/kinds/kind_adapter.h"
#include "server/service/call.h"

namespace waypost {

template <typename Message>
class ItemStream {
 public:
  // `create_encoder(message)` returns the ItemEncoder that writes to `message`.
  explicit ItemStream(auto create_encoder) : encoder_(create_encoder(buffer_)) {}

  // Moves the next items, as many as `budget` allows, into an empty message. Returns their number.
  std::size_t Read(ByteBudget& budget, Message& message) {
    std::size_t count = 0;
    for (; budget.has_room() && !is_done_; ++count) {
      if (position_) {
        ++*position_;
      } else {
        position_ = encoder_.begin();
      }
      is_done_ = *position_ == encoder_.end();
      if (is_done_) break;
      budget.Spend(**position_);
    }
    message.Swap(&buffer_);
    return count;
  }
  bool is_done() const { return is_done_; }

 private:
  Message buffer_;
  ItemEncoder encoder_;
  std::optional<std::ranges::iterator_t<ItemEncoder>> position_;
  bool is_done_ = false;
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_SERVICE_ITEM_STREAM_H_
