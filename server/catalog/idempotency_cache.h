// The receipts of recent writes, and the floor of version numbers, for all names.

#ifndef WAYPOST_SERVER_CATALOG_IDEMPOTENCY_CACHE_H_
#define WAYPOST_SERVER_CATALOG_IDEMPOTENCY_CACHE_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "server/store/store.h"

namespace waypost {

// Thread-safe.
class IdempotencyCache {
 public:
  using Key = decltype(Receipt::key);

  static Key ComputeKey(const std::string& graph, const std::string& request_id);

  explicit IdempotencyCache(std::size_t capacity) : capacity_(capacity) {}

  // Takes up what the store holds, in place of all that it knew.
  void Restore(std::span<const Receipt> receipts, Version highest_deleted);

  // Remembers the receipt, or the deletion, of a write that is durable. Twice does no harm.
  void Record(const Write& write);

  std::optional<Receipt> Find(const Key& key) const;
  Version highest_deleted() const;

 private:
  void AddReceipt(const Receipt& receipt);

  const std::size_t capacity_;
  mutable std::mutex mutex_;
  absl::flat_hash_map<Key, Receipt> receipts_;
  std::deque<Key> oldest_first_;
  Version highest_deleted_ = 0;
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_CATALOG_IDEMPOTENCY_CACHE_H_
