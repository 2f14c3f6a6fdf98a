#include "server/catalog/event_log.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "absl/strings/str_cat.h"

namespace waypost {
namespace {

constexpr std::size_t kMaxEvents = 10'000;
constexpr std::size_t kMaxResumableBytes = 64 << 10;

std::size_t Bytes(const Event& event) { return event.delta ? event.delta->bytes() : 0; }

}  // namespace

std::optional<StepId> EventLog::FindStep(Version version) {
  const std::lock_guard lock(mutex_);
  if (version < begins_after_ || version - begins_after_ > events_.size()) return std::nullopt;
  return version == begins_after_ ? first_step_ : events_[version - begins_after_ - 1].step;
}

void EventLog::Subscribe(Version version, const std::shared_ptr<Signal>& watcher) {
  const std::lock_guard lock(mutex_);
  // A quiet graph has no Append to drop those who have left.
  if (watchers_.insert_or_assign(watcher, version).second && std::has_single_bit(watchers_.size()))
    ForgetGoneWatchers();
}

absl::StatusOr<std::vector<Event>> EventLog::ReadAfter(Version version, std::size_t limit) {
  const std::lock_guard lock(mutex_);
  if (version < begins_after_) {
    return absl::OutOfRangeError(absl::StrCat("the watcher fell too far behind, at version ",
                                              version,
                                              "; export the graph, and watch from that version"));
  }
  // A version is visible a moment before its event is.
  const std::size_t first = std::min<std::size_t>(version - begins_after_, events_.size());
  const std::size_t count = std::min(limit, events_.size() - first);
  return std::vector(events_.begin() + first, events_.begin() + first + count);
}

void EventLog::Append(Event event, Version oldest_kept) {
  std::unique_lock lock(mutex_);
  bytes_ += Bytes(event);
  events_.push_back(std::move(event));
  DropEvents(oldest_kept, kMaxBacklogBytes);
  Wake(lock);
}

void EventLog::Trim(Version oldest_kept, std::size_t max_backlog_bytes) {
  const std::lock_guard lock(mutex_);
  DropEvents(oldest_kept, max_backlog_bytes);
}

void EventLog::NotifyWatchers() {
  std::unique_lock lock(mutex_);
  Wake(lock);
}

void EventLog::DropEvents(Version oldest_kept, std::size_t max_backlog_bytes) {
  ForgetGoneWatchers();
  Version read_by_all = UINT64_MAX;
  for (const auto& [watcher, version] : watchers_) read_by_all = std::min(read_by_all, version);
  while (
      begins_after_ < oldest_kept && events_.size() > 1 &&
      (events_.size() >= resumable_versions_ || bytes_ > kMaxResumableBytes) &&
      (begins_after_ < read_by_all || events_.size() > kMaxEvents || bytes_ > max_backlog_bytes)) {
    bytes_ -= Bytes(events_.front());
    first_step_ = events_.front().step;
    events_.pop_front();
    ++begins_after_;
  }
}

void EventLog::Abandon() {
  std::unique_lock lock(mutex_);
  begins_after_ = UINT64_MAX;
  Wake(lock);
}

void EventLog::Wake(std::unique_lock<std::mutex>& lock) {
  std::vector<std::shared_ptr<Signal>> signals;
  for (const auto& [watcher, version] : watchers_) {
    if (auto signal = watcher.lock()) signals.push_back(std::move(signal));
  }
  lock.unlock();
  for (const std::shared_ptr<Signal>& signal : signals) signal->Notify();
}

void EventLog::ForgetGoneWatchers() {
  std::erase_if(watchers_, [](const auto& entry) { return entry.first.expired(); });
}

}  // namespace waypost
