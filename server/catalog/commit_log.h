// Where a catalog's writes become durable: a store of its own, or one that replicas share.

#ifndef WAYPOST_SERVER_CATALOG_COMMIT_LOG_H_
#define WAYPOST_SERVER_CATALOG_COMMIT_LOG_H_

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "server/catalog/history.h"
#include "server/store/store.h"

namespace waypost {

class Catalog;
class NamedGraph;

// What a replica needs to know of the others.
struct PeerOptions {
  // Where they reach this one. For a wildcard host, that from which the database is reached is
  // used.
  std::string address;
  std::function<bool(const std::string& address)> is_store_up_at;
  std::chrono::duration<double> max_staleness{};
};

struct PeriodicTask {
  const char* name;
  std::chrono::milliseconds period;  // The pause between two runs.
  std::function<absl::Status(const Deadline&)> run;
  int pause_per_run_time = 0;  // The pause is also at least this many times as long as the run.
};

// Thread-safe. The defaults are those of a store that no other server writes to.
class CommitLog {
 public:
  struct Batch {
    std::vector<Write> writes;
    bool has_retry = false;  // Whether a receipt answers one of its callers.
    std::size_t caller_count = 0;
  };

  virtual ~CommitLog() = default;

  // Makes the batch that `prepare` returns durable. Calls it again if another server's write came
  // first, once that is applied. Requires the graph's write lock.
  virtual absl::Status Commit(NamedGraph& graph, absl::FunctionRef<Batch&()> prepare) = 0;
  // Returns the lease's length in seconds. Fails as Catalog::FindLease does.
  virtual absl::StatusOr<double> RenewLease(const std::string& name) = 0;
  virtual bool IsStoreUp() const = 0;

  // Returns a reader whose steps no other server changes.
  virtual absl::StatusOr<std::shared_ptr<StoreReader>> OpenReader() = 0;
  // Takes the position of the manifest that the catalog is loaded from.
  virtual void StartAt(LogPosition /*position*/) {}
  // Whether a stored graph that exceeds the memory budget can be left to DeferLoading.
  virtual bool CanDeferLoading() const { return false; }
  virtual void DeferLoading(const std::string& /*name*/) {}

  // Whether another server may have the graph, or the version, and this one not yet.
  virtual bool IsBehind(const std::string& /*name*/, ReadAt /*at*/) const { return false; }
  // Returns once the graph has every write that was acknowledged, anywhere, before the call.
  virtual absl::Status CatchUp(const std::string& /*name*/) { return absl::OkStatus(); }
  // UNAVAILABLE if this server's copy of a graph may be stale without bound.
  virtual absl::Status CheckFresh(const std::string& /*name*/) { return absl::OkStatus(); }
  // Whether it keeps up with the other servers, or else the database is down for all.
  virtual bool IsHealthy() const { return true; }
  // How long the oldest write of another server has waited.
  virtual double GetLagSeconds() const { return 0; }

  // Returns how much of the last `elapsed_seconds` counts against leases.
  virtual double TakeLeaseSeconds(double elapsed_seconds) { return elapsed_seconds; }
  // How long a graph outlives its lease.
  virtual double GetLeaseGraceSeconds() const { return 0; }
  virtual std::vector<PeriodicTask> ListPeriodicTasks(const PeerOptions& /*peers*/) { return {}; }
};

// Both arguments must outlive the log.
std::unique_ptr<CommitLog> CreateLocalCommitLog(Catalog& catalog, Store& store);

}  // namespace waypost

#endif  // WAYPOST_SERVER_CATALOG_COMMIT_LOG_H_
