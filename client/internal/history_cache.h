// Private to the client library: what lets a client detect that a store was restored.

#ifndef WAYPOST_CLIENT_INTERNAL_HISTORY_CACHE_H_
#define WAYPOST_CLIENT_INTERNAL_HISTORY_CACHE_H_

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"

namespace waypost::client_internal {

// The history ids of the last kVersionCount versions observed of each graph, for at least the last
// kGraphCount graphs observed and at most twice as many. Thread-safe.
class HistoryCache {
 public:
  static constexpr std::size_t kGraphCount = 4096;
  static constexpr std::size_t kVersionCount = 64;

  // Records the `version` and `history_id` of `message`, replacing any earlier id of that version.
  // Ignores an id of 0.
  void Record(const std::string& graph, const auto& message) {
    if (message.history_id() == 0) return;
    const std::lock_guard lock(mutex_);
    if (auto node = older_.extract(graph)) newer_.insert(std::move(node));
    std::vector<Entry>& entries = newer_[graph];
    std::erase_if(entries, [&](const Entry& entry) { return entry.version == message.version(); });
    if (entries.size() == kVersionCount) entries.erase(entries.begin());
    entries.push_back({message.version(), message.history_id()});
    if (newer_.size() == kGraphCount) older_ = std::exchange(newer_, {});
  }

  // Returns the id to send with `version`: `explicit_id` if set, else the recorded one, else 0.
  std::uint64_t ResolveId(const std::string& graph, std::optional<std::uint64_t> version,
                          std::optional<std::uint64_t> explicit_id) {
    if (explicit_id || !version) return explicit_id.value_or(0);
    const std::lock_guard lock(mutex_);
    for (const auto* graphs : {&newer_, &older_}) {
      const auto found = graphs->find(graph);
      if (found == graphs->end()) continue;
      for (const Entry& entry : found->second) {
        if (entry.version == *version) return entry.history_id;
      }
    }
    return 0;
  }

 private:
  struct Entry {
    std::uint64_t version = 0;
    std::uint64_t history_id = 0;
  };

  std::mutex mutex_;
  absl::flat_hash_map<std::string, std::vector<Entry>> newer_;
  absl::flat_hash_map<std::string, std::vector<Entry>> older_;
};

}  // namespace waypost::client_internal

#endif  // WAYPOST_CLIENT_INTERNAL_HISTORY_CACHE_H_
