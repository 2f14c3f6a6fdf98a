#include "server/catalog/idempotency_cache.h"

#include <xxhash.h>

#include <algorithm>

namespace waypost {

IdempotencyCache::Key IdempotencyCache::ComputeKey(const std::string& graph,
                                                   const std::string& request_id) {
  const std::string text = graph + '\0' + request_id;  // A graph's name holds no zero byte.
  const XXH128_hash_t hash = XXH3_128bits(text.data(), text.size());
  return {hash.low64, hash.high64};
}

void IdempotencyCache::Restore(std::span<const Receipt> receipts, Version highest_deleted) {
  const std::lock_guard lock(mutex_);
  receipts_.clear();
  oldest_first_.clear();
  for (const Receipt& receipt : receipts.last(std::min(receipts.size(), capacity_)))
    AddReceipt(receipt);
  highest_deleted_ = highest_deleted;
}

void IdempotencyCache::Record(const Write& write) {
  const std::lock_guard lock(mutex_);
  if (write.receipt) AddReceipt(*write.receipt);
  if (!write.origin && !write.is_renewal)
    highest_deleted_ = std::max(highest_deleted_, write.version);
}

std::optional<Receipt> IdempotencyCache::Find(const Key& key) const {
  const std::lock_guard lock(mutex_);
  const auto found = receipts_.find(key);
  return found == receipts_.end() ? std::nullopt : std::optional(found->second);
}

Version IdempotencyCache::highest_deleted() const {
  const std::lock_guard lock(mutex_);
  return highest_deleted_;
}

void IdempotencyCache::AddReceipt(const Receipt& receipt) {
  if (!receipts_.insert_or_assign(receipt.key, receipt).second) return;
  oldest_first_.push_back(receipt.key);
  if (oldest_first_.size() <= capacity_) return;
  receipts_.erase(oldest_first_.front());
  oldest_first_.pop_front();
}

}  // namespace waypost
