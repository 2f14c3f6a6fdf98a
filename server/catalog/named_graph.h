// One name in the catalog, and the writes to it.

#ifndef WAYPOST_SERVER_CATALOG_NAMED_GRAPH_H_
#define WAYPOST_SERVER_CATALOG_NAMED_GRAPH_H_

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/catalog/commit_log.h"
#include "server/catalog/history.h"
#include "server/catalog/idempotency_cache.h"
#include "server/catalog/prepared_write.h"

namespace waypost {

struct CommitOptions {
  std::optional<Version> expected_version;
  std::optional<StepId> expected_step;  // That of `expected_version`, which it requires.
  std::string request_id;               // Empty for none.
  std::uint64_t fingerprint = 0;        // Tells a retry from another write with the same id.
  bool may_shed = false;                // Whether to refuse it if the graph's queue is full.
};

// Receives a write's version once that is durable and visible.
using WriteCallback = std::move_only_function<void(const absl::StatusOr<Version>&)>;

absl::Status GraphNotFoundError(const std::string& name);
// Returns the message for a history id that is not that of `version`.
std::string DescribeHistoryBreak(const char* field, Version version);

// Thread-safe. It may have no graph: before the first create, and after a delete.
class NamedGraph {
 public:
  // Takes the name's latest version, or null if it has none. May run on another caller's thread.
  using PrepareFunction =
      std::move_only_function<absl::StatusOr<PreparedWrite>(const SnapshotPtr& latest)>;

  struct Job {
    CommitOptions options;
    PrepareFunction prepare;
    WriteCallback done;
    absl::StatusOr<Version> result = 0;
  };

  NamedGraph(std::string name, IdempotencyCache& receipts, CommitLog& commit_log,
             Retention retention)
      : name_(std::move(name)),
        receipts_(receipts),
        commit_log_(commit_log),
        retention_(retention) {}

  const std::string& name() const { return name_; }
  // These are null if there is no graph.
  std::shared_ptr<History> history() const;
  SnapshotPtr GetLatest() const;

  // For versions that come from the store. The two calls below require this lock.
  std::unique_lock<std::mutex> LockForWrite() { return std::unique_lock(write_mutex_); }
  std::unique_lock<std::mutex> TryLockForWrite() { return {write_mutex_, std::try_to_lock}; }
  // Publishes a write that is already durable.
  void PublishCommitted(Version version, PreparedWrite prepared);
  // Replaces all its versions, perhaps with none, and ends its watches.
  void Reset(std::shared_ptr<History> history);

  // Prepares, makes durable, publishes, and calls `done`. If another thread is writing, it takes
  // the job and this returns at once. Writes that arrive together are prepared one on top of the
  // other, and share a sync. A retry gets the first answer, and is not prepared. One that loses a
  // race with another server is prepared again. The queue is full at `max_queued_jobs`.
  void Submit(Job job, std::size_t max_queued_jobs);

  // If the latest version's index needs it, rebuilds that while writes go on, catches up with them,
  // and swaps it in. Call it from one thread at a time.
  void RebuildIndex(const Deadline& deadline);

 private:
  struct Batch;

  void CommitJobs(std::span<Job> jobs);
  absl::StatusOr<Version> AddToBatch(Job& job, Batch& batch);
  void Publish(const SnapshotPtr& snapshot, PreparedWrite& prepared);

  const std::string name_;
  IdempotencyCache& receipts_;
  CommitLog& commit_log_;
  const Retention retention_;

  std::mutex queue_mutex_;  // Guards these two.
  std::deque<Job> queue_;
  bool has_writer_ = false;

  mutable std::mutex history_mutex_;
  std::shared_ptr<History> history_;

  std::mutex write_mutex_;  // Held while the latest version is being succeeded.
  // While a rebuild runs: what edits have touched since it last caught up.
  std::optional<ChangeSet> pending_changes_;
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_CATALOG_NAMED_GRAPH_H_
