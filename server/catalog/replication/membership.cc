#include "server/catalog/replication/membership.h"

#include <algorithm>
#include <ranges>
#include <utility>
#include <vector>

namespace waypost {
namespace {

// Time for a silent replica to be taken out of service, and for its clients to move.
constexpr int kMaxMissedHeartbeats = 20;
constexpr auto kHeartbeatTimeout = 4 * kHeartbeatPeriod;

}  // namespace

void Membership::RecordLoggedHeartbeat(const std::string& address, bool are_leases_paused) {
  const std::lock_guard lock(mutex_);
  members_[address] = {.was_heard = !are_leases_paused};
}

void Membership::RecordOwnHeartbeat(bool succeeded) {
  const std::lock_guard lock(mutex_);
  last_success_ = succeeded ? std::optional(Clock::now()) : std::nullopt;
  if (!succeeded) return;
  behind_since_.reset();
  for (Member& member : members_ | std::views::values) ++member.missed_heartbeats;
  std::erase_if(members_, [](const auto& entry) {
    return entry.second.missed_heartbeats > kMaxMissedHeartbeats;
  });
  if (!std::ranges::all_of(members_ | std::views::values, &Member::was_heard)) return;
  for (Member& member : members_ | std::views::values) member.was_heard = false;
  lease_time_ += kHeartbeatPeriod;
}

bool Membership::IsStoreUp() const {
  const std::lock_guard lock(mutex_);
  return last_success_ && Clock::now() - *last_success_ < kHeartbeatTimeout;
}

void Membership::RecordCaughtUp() {
  if (is_isolated_ && IsStoreUp()) is_isolated_ = false;
}

double Membership::TakeLeaseSeconds() {
  const std::lock_guard lock(mutex_);
  return std::exchange(lease_time_, {}).count();
}

void Membership::CheckIsolation(absl::FunctionRef<bool(const std::string& address)> is_store_up_at,
                                std::chrono::duration<double> max_staleness) {
  if (IsStoreUp()) return;
  std::unique_lock lock(mutex_);
  const auto addresses = members_ | std::views::keys | std::ranges::to<std::vector>();
  lock.unlock();
  const bool is_behind = std::ranges::any_of(addresses, is_store_up_at) && !IsStoreUp();
  lock.lock();
  behind_since_ = is_behind ? std::optional(behind_since_.value_or(Clock::now())) : std::nullopt;
  is_isolated_ = is_behind && Clock::now() - *behind_since_ >= max_staleness;
}

}  // namespace waypost
