// The CommitLog of a store that replicas share. It keeps a catalog in step with them.

#ifndef WAYPOST_SERVER_CATALOG_REPLICATION_REPLICATION_LOG_H_
#define WAYPOST_SERVER_CATALOG_REPLICATION_REPLICATION_LOG_H_

#include <atomic>
#include <chrono>
#include <deque>
#include <map>
#include <mutex>
#include <set>
#include <string>

#include "server/catalog/named_graph.h"
#include "server/catalog/replication/membership.h"
#include "server/catalog/replication/replication_queue.h"

namespace waypost {

// Thread-safe. A graph's entries are applied under its write lock, by whichever thread needs them
// first.
class ReplicationLog final : public CommitLog {
 public:
  ReplicationLog(Catalog& catalog, SharedLog& log);

  absl::Status Commit(NamedGraph& graph, absl::FunctionRef<Batch&()> prepare) override;
  // Restarts the lease on every replica, without waiting for the graph's writes.
  absl::StatusOr<double> RenewLease(const std::string& graph) override;
  bool IsStoreUp() const override { return membership_.IsStoreUp(); }

  absl::StatusOr<std::shared_ptr<StoreReader>> OpenReader() override { return log_.Freeze(); }
  void StartAt(LogPosition position) override { queue_.Restart(position); }
  bool CanDeferLoading() const override { return true; }
  void DeferLoading(const std::string& graph) override;

  bool IsBehind(const std::string& graph, ReadAt at) const override;
  absl::Status CatchUp(const std::string& graph) override;
  absl::Status CheckFresh(const std::string& graph) override;
  bool IsHealthy() const override { return !membership_.is_isolated() && stalled_count_ == 0; }
  double GetLagSeconds() const override { return queue_.lag().count(); }

  double TakeLeaseSeconds(double /*elapsed_seconds*/) override {
    return membership_.TakeLeaseSeconds();
  }
  // Whole heartbeat periods are counted. Of the last two, one was free of any outage.
  double GetLeaseGraceSeconds() const override { return 2.0 * kHeartbeatPeriod.count(); }
  std::vector<PeriodicTask> ListPeriodicTasks(const PeerOptions& peers) override;

 private:
  using Clock = std::chrono::steady_clock;

  // The periodic tasks. The first waits a moment for entries, and applies in order those that are
  // fast. The second applies the rest, for one graph, and runs on several threads.
  absl::Status ApplyLogEntries();
  absl::Status ApplySlowEntries();
  absl::Status SendHeartbeat(const std::string& address);

  // Appends an entry that changes no version, and reads the log up to it. A heartbeat is such an
  // entry with no graph, an address as its source, and the version 1 if leases are paused.
  absl::Status AppendRenewal(const std::string& graph, const std::string& source,
                             Version version = 0);
  // Sees each entry as it is read, and returns whether it has to be applied in order.
  bool ObserveEntry(const LogEntry& entry);

  // Runs `work(graph)` with its write lock held. Unless `may_wait`, UNAVAILABLE if that is taken.
  absl::Status WithLock(const std::string& name, absl::FunctionRef<absl::Status(NamedGraph&)> work,
                        bool may_wait = true);
  // These require that lock.
  absl::Status TryCommit(NamedGraph& graph, absl::FunctionRef<Batch&()> prepare);
  // Applies the other replicas' writes, and returns how much of the log that covers.
  absl::StatusOr<LogPosition> CatchUp(NamedGraph& graph);
  // ABORTED if only Reload will do.
  absl::Status ApplyEntry(NamedGraph& graph, const LogEntry& entry);
  absl::StatusOr<WritePayload> ReadPayload(const SnapshotPtr& latest, const Write& write,
                                           const Deadline& deadline);
  absl::Status Reload(NamedGraph& graph);

  absl::Status ReloadAll();
  bool IsFast(const LogEntry& entry) const;
  // Returns the version of a fork's source that it starts from, if that is kept here.
  std::optional<ReadAt> FindBase(const Write& fork) const;

  Catalog& catalog_;
  SharedLog& log_;
  Membership membership_;
  ReplicationQueue queue_;

  std::mutex mutex_;
  std::deque<std::string>
      slow_;  // Graphs that ApplySlowEntries has yet to finish with, oldest first.
  std::set<std::string> loading_;  // Those of them that a thread has taken.
  // Those that did not fit in memory, and when to try each again.
  std::map<std::string, Clock::time_point> stalled_;
  std::atomic<std::size_t> stalled_count_ = 0;
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_CATALOG_REPLICATION_REPLICATION_LOG_H_
