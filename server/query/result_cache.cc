#include "server/query/result_cache.h"

#include <chrono>
#include <vector>

namespace waypost {
namespace {

constexpr std::chrono::milliseconds kDeadlinePoll(20);
// Counted for each result, which also bounds how many there are.
constexpr std::size_t kOverheadBytes = 16 << 10;

}  // namespace

absl::StatusOr<ResultCache::Value> ResultCache::GetErased(
    const World& world, const std::string& kind, const Deadline& deadline,
    absl::FunctionRef<absl::StatusOr<Result>()> compute) {
  const Key key(&world, kind);
  std::vector<Value> dropped;
  std::unique_lock lock(mutex_);
  for (auto found = slots_.find(key); found != slots_.end(); found = slots_.find(key)) {
    const std::shared_ptr<Slot> slot = found->second;
    if (!slot->computing) {
      if (Value value = Use(*slot)) return value;
      break;
    }
    while (slot->computing) {
      RETURN_IF_ERROR(deadline.Check());
      computed_.wait_for(lock, kDeadlinePoll);
    }
    if (slot->fresh) return slot->fresh;
  }

  const auto pending = slots_[key] = std::make_shared<Slot>(Slot{.world = world.weak_from_this()});
  lock.unlock();
  absl::StatusOr<Result> result = deadline.Check().ok() ? compute() : deadline.Check();
  lock.lock();
  pending->computing = false;
  computed_.notify_all();
  RETURN_IF_ERROR(result.status());
  pending->fresh = result->value;
  Slot& slot = *(slots_[key] = std::make_shared<Slot>(Slot{
                     .world = world.weak_from_this(), .held = result->value, .computing = false}));
  if (result->bytes + kOverheadBytes <= capacity_) {
    slot.kept = {result->value, result->bytes + kOverheadBytes};
    slot.use = uses_.insert(uses_.end(), key);
    for (bytes_ += slot.kept.bytes; bytes_ > capacity_;)
      dropped.push_back(Drop(*slots_.at(uses_.front())));
  }
  return result->value;
}

ResultCache::Value ResultCache::PeekErased(const World& world, const std::string& kind) {
  const std::lock_guard lock(mutex_);
  const auto found = slots_.find({&world, kind});
  return found == slots_.end() ? nullptr : Use(*found->second);
}

bool ResultCache::Evict(std::size_t bytes) {
  std::vector<Value> dropped;
  const std::lock_guard lock(mutex_);
  for (const std::size_t before = bytes_; before - bytes_ < bytes && !uses_.empty();)
    dropped.push_back(Drop(*slots_.at(uses_.front())));
  return !dropped.empty();
}

void ResultCache::Sweep() {
  std::vector<Value> dropped;
  const std::lock_guard lock(mutex_);
  std::erase_if(slots_, [&](const auto& entry) {
    Slot& slot = *entry.second;
    if (slot.kept.value && slot.world.expired()) dropped.push_back(Drop(slot));
    return !slot.computing && (slot.world.expired() || slot.held.expired());
  });
}

std::size_t ResultCache::bytes() const {
  const std::lock_guard lock(mutex_);
  return bytes_;
}

ResultCache::Value ResultCache::Use(Slot& slot) {
  if (slot.kept.value) uses_.splice(uses_.end(), uses_, slot.use);
  return slot.held.lock();
}

ResultCache::Value ResultCache::Drop(Slot& slot) {
  bytes_ -= slot.kept.bytes;
  uses_.erase(slot.use);
  return std::exchange(slot.kept, {}).value;
}

}  // namespace waypost
