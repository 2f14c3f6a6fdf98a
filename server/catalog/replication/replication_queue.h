// The entries of a shared log that this server has read but not yet applied, by graph.

#ifndef WAYPOST_SERVER_CATALOG_REPLICATION_REPLICATION_QUEUE_H_
#define WAYPOST_SERVER_CATALOG_REPLICATION_REPLICATION_QUEUE_H_

#include <chrono>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <variant>

#include "absl/container/flat_hash_set.h"
#include "server/base/group_commit_queue.h"
#include "server/store/shared_log.h"

namespace waypost {

// Thread-safe.
class ReplicationQueue {
 public:
  // Sees each entry as it is read, and says whether to keep it.
  using Filter = std::function<bool(const LogEntry&)>;

  ReplicationQueue(SharedLog& log, Filter filter) : log_(log), filter_(std::move(filter)) {}

  // Reads the log to its end. Callers that arrive together share one read.
  absl::Status Pull();

  // Whether the log has lost this queue's position. It is then empty, and every Pull is
  // UNAVAILABLE.
  bool is_lost() const;
  void Restart(LogPosition position);

  // Returns a graph's oldest entry or, if it has none, how far the log has been read.
  std::variant<LogEntry, LogPosition> Front(const std::string& graph) const;
  // Returns the oldest entry of any graph that is not in `skipped`.
  std::optional<LogEntry> Oldest(const std::set<std::string>& skipped) const;
  // Puts an entry that follows no version before a graph's others, so that the graph is reloaded.
  void RequestReload(const std::string& graph);
  // Drops a graph's entries up to this one.
  void DropThrough(const std::string& graph, LogPosition last);

  // Says that this server has made, and published, the write with this nonce.
  void RecordOwnWrite(std::int64_t nonce);
  bool IsOwn(const LogEntry& entry) const;

  // Whether a graph has an entry of another server's.
  bool HasForeignEntry(const std::string& graph) const;
  // Whether it has one that deletes or replaces the graph, past the first `skipped_count`.
  bool HasReplacement(const std::string& graph, std::size_t skipped_count = 0) const;

  // How long the oldest entry has waited or, if that is longer, the log has been out of reach.
  std::chrono::duration<double> lag() const;

 private:
  using Clock = std::chrono::steady_clock;
  struct Waiting {
    LogEntry entry;
    Clock::time_point since;
  };

  absl::Status ReadToEnd();

  SharedLog& log_;
  const Filter filter_;
  GroupCommitQueue<absl::Status> pulls_;

  mutable std::mutex mutex_;
  LogPosition position_;
  bool lost_ = false;
  std::optional<Clock::time_point> failing_since_;
  std::map<std::string, std::deque<Waiting>> queues_;  // None is empty.
  absl::flat_hash_set<std::int64_t> own_;
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_CATALOG_REPLICATION_REPLICATION_QUEUE_H_
