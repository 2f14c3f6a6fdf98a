// Private to the client library: what lets a client read its own writes on any replica.

#ifndef WAYPOST_CLIENT_INTERNAL_WRITTEN_VERSIONS_H_
#define WAYPOST_CLIENT_INTERNAL_WRITTEN_VERSIONS_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <mutex>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/time/clock.h"
#include "client/internal/history_cache.h"
#include "client/messages.h"
#include "waypost/v1/navigation_service.pb.h"

namespace waypost::client_internal {

// For each graph, a floor: the least version that shows all of a client's writes. Keeps those of at
// least the last kGraphs graphs written, and at most twice as many. Thread-safe.
class WrittenVersions {
 public:
  static constexpr std::size_t kGraphs = 4096;

  void Note(const std::string& graph, std::uint64_t version) {
    const std::lock_guard lock(mutex_);
    Entry entry = {.floor = version, .last = version, .noted = absl::Now()};
    // Answers cross between threads, and a retry gets an old one.
    if (const Entry* known = Find(graph)) entry.floor = std::max(version, known->floor);
    older_.erase(graph);
    newer_[graph] = entry;
    if (newer_.size() == kGraphs) older_ = std::exchange(newer_, {});
  }

  // Returns 0 if there is none, or if `chosen` names a version.
  std::uint64_t Floor(const std::string& graph, const v1::ReadAt& chosen) {
    if (chosen.choice_case() != v1::ReadAt::CHOICE_NOT_SET) return 0;
    const std::lock_guard lock(mutex_);
    const Entry* const entry = Find(graph);
    return entry ? entry->floor : 0;
  }

  // Gives up a floor that the store does not have, since it was restored or emptied. A lower
  // version that was written since then takes its place.
  void Retract(const std::string& graph, std::uint64_t floor,
               absl::Time unless_noted_after = absl::InfiniteFuture()) {
    const std::lock_guard lock(mutex_);
    Entry* const entry = Find(graph);
    if (!entry || entry->floor != floor || entry->noted > unless_noted_after) return;
    entry->floor = entry->last < floor ? entry->last : 0;
  }

 private:
  struct Entry {
    std::uint64_t floor = 0;
    std::uint64_t last = 0;
    absl::Time noted;
  };

  Entry* Find(const std::string& graph) {
    for (auto* entries : {&newer_, &older_}) {
      if (const auto found = entries->find(graph); found != entries->end()) return &found->second;
    }
    return nullptr;
  }

  std::mutex mutex_;
  absl::flat_hash_map<std::string, Entry> newer_;
  absl::flat_hash_map<std::string, Entry> older_;
};

// Applies and updates the floors along one StreamPaths call, and records its edits' history ids.
// Thread-safe.
class StreamVersions {
 public:
  StreamVersions(WrittenVersions& written, HistoryCache& history)
      : written_(written), history_(history) {}

  // Takes each message just before it is sent.
  void Stamp(v1::StreamPathsRequest& request) {
    const v1::FindPathsRequest& batch = request.batch();
    const std::uint64_t floor =
        request.has_batch() ? written_.Floor(batch.graph(), batch.read_at()) : 0;
    if (floor > 0) *request.mutable_batch()->mutable_read_at() = AtLeast(floor);
    const std::lock_guard lock(mutex_);
    unanswered_.emplace_back(request.has_edit() ? request.edit().graph() : batch.graph(), floor);
  }

  // Takes each message received. Returns false if it refuses a batch for its floor, which is then
  // retracted.
  bool Observe(const v1::StreamPathsResponse& response) {
    const std::lock_guard lock(mutex_);
    if (!response.last() || unanswered_.empty()) return true;
    const auto [graph, floor] = std::move(unanswered_.front());
    unanswered_.pop_front();
    if (response.has_edit()) {
      written_.Note(graph, response.edit().version());
      history_.Record(graph, response.edit());
    }
    if (floor == 0 || !absl::IsOutOfRange(ToStatus(response.error()))) return true;
    written_.Retract(graph, floor);
    return false;
  }

 private:
  WrittenVersions& written_;
  HistoryCache& history_;
  std::mutex mutex_;
  std::deque<std::pair<std::string, std::uint64_t>> unanswered_;  // Graph and floor.
};

}  // namespace waypost::client_internal

#endif  // WAYPOST_CLIENT_INTERNAL_WRITTEN_VERSIONS_H_
