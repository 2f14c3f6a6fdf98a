#include "server/catalog/replication/replication_queue.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace waypost {
namespace {

absl::Status ReloadingError() {
  return absl::UnavailableError(
      "this replica lost its position in the log, and is reloading its graphs");
}

}  // namespace

absl::Status ReplicationQueue::Pull() {
  absl::Status status;
  pulls_.Run(status, [this](const std::vector<absl::Status*>& callers) {
    const absl::Status read = ReadToEnd();
    for (absl::Status* caller : callers) *caller = read;
    const std::lock_guard lock(mutex_);
    failing_since_ =
        read.ok() ? std::nullopt : std::optional(failing_since_.value_or(Clock::now()));
  });
  return status;
}

absl::Status ReplicationQueue::ReadToEnd() {
  constexpr std::size_t kFullPage = 1000;
  for (std::unique_lock lock(mutex_); !lost_;) {
    const LogPosition seen = position_;
    lock.unlock();
    absl::StatusOr<std::vector<LogEntry>> entries = log_.ReadAfter(seen);
    lock.lock();
    lost_ = absl::IsOutOfRange(entries.status());
    if (lost_) break;
    if (!entries.ok()) return entries.status();
    for (LogEntry& entry : *entries) {
      position_ = entry.position;
      if (filter_(entry)) queues_[entry.graph].push_back({entry, Clock::now()});
    }
    if (entries->size() < kFullPage) return absl::OkStatus();
  }
  const std::lock_guard lock(mutex_);
  queues_.clear();
  return ReloadingError();
}

bool ReplicationQueue::is_lost() const {
  const std::lock_guard lock(mutex_);
  return lost_;
}

void ReplicationQueue::Restart(LogPosition position) {
  const std::lock_guard lock(mutex_);
  position_ = position;
  own_.clear();
  lost_ = false;
}

std::variant<LogEntry, LogPosition> ReplicationQueue::Front(const std::string& graph) const {
  const std::lock_guard lock(mutex_);
  const auto queue = queues_.find(graph);
  if (queue == queues_.end()) return position_;
  return queue->second.front().entry;
}

std::optional<LogEntry> ReplicationQueue::Oldest(const std::set<std::string>& skipped) const {
  const std::lock_guard lock(mutex_);
  const LogEntry* oldest = nullptr;
  for (const auto& [graph, queue] : queues_) {
    const LogEntry& entry = queue.front().entry;
    if (!skipped.contains(graph) &&
        (!oldest || entry.position.sequence < oldest->position.sequence))
      oldest = &entry;
  }
  return oldest ? std::optional(*oldest) : std::nullopt;
}

void ReplicationQueue::RequestReload(const std::string& graph) {
  const std::lock_guard lock(mutex_);
  queues_[graph].push_front({{.graph = graph, .write = {.origin = Origin::kEdited}}, Clock::now()});
}

void ReplicationQueue::DropThrough(const std::string& graph, LogPosition last) {
  const std::lock_guard lock(mutex_);
  std::deque<Waiting>& queue = queues_[graph];
  for (; !queue.empty() && queue.front().entry.position.sequence <= last.sequence;
       queue.pop_front())
    own_.erase(queue.front().entry.position.nonce);
  if (queue.empty()) queues_.erase(graph);
}

void ReplicationQueue::RecordOwnWrite(std::int64_t nonce) {
  const std::lock_guard lock(mutex_);
  own_.insert(nonce);
}

bool ReplicationQueue::IsOwn(const LogEntry& entry) const {
  const std::lock_guard lock(mutex_);
  return own_.contains(entry.position.nonce);
}

bool ReplicationQueue::HasForeignEntry(const std::string& graph) const {
  const std::lock_guard lock(mutex_);
  const auto queue = queues_.find(graph);
  return queue != queues_.end() && std::ranges::any_of(queue->second, [&](const Waiting& waiting) {
           return !own_.contains(waiting.entry.position.nonce);
         });
}

bool ReplicationQueue::HasReplacement(const std::string& graph, std::size_t skipped_count) const {
  const std::lock_guard lock(mutex_);
  const auto queue = queues_.find(graph);
  return queue != queues_.end() &&
         std::ranges::any_of(
             queue->second | std::views::drop(skipped_count),
             [](const Waiting& waiting) { return waiting.entry.write.origin != Origin::kEdited; });
}

std::chrono::duration<double> ReplicationQueue::lag() const {
  const std::lock_guard lock(mutex_);
  const Clock::time_point now = Clock::now();
  Clock::time_point oldest = failing_since_.value_or(now);
  for (const auto& [graph, queue] : queues_) oldest = std::min(oldest, queue.front().since);
  return now - oldest;
}

}  // namespace waypost
