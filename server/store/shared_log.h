// What a store adds when several servers use it at once: one order of all their writes.

#ifndef WAYPOST_SERVER_STORE_SHARED_LOG_H_
#define WAYPOST_SERVER_STORE_SHARED_LOG_H_

#include <chrono>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/store/store.h"

namespace waypost {

struct LogEntry {
  LogPosition position;
  std::string graph;
  Write write;  // As it was committed, but with no `delta`.
};

// Thread-safe. While the database cannot be reached, calls are UNAVAILABLE within a few seconds,
// and they work again once it can. A commit that is UNAVAILABLE may have been applied.
//
// The ids of steps are never used twice, by any server, even after a restore. One from NewStep or
// Stage is above every id that this store has returned in a manifest or a log entry.
class SharedLog {
 public:
  virtual ~SharedLog() = default;

  // As Store::Commit, and appends an entry for each write, whose position's nonce is the write's.
  // It is a compare-and-set: ABORTED if the graph has an entry after `seen`, or if `seen` is no
  // longer in the log. A renewal conflicts only with a deletion. Store::Commit appends with no
  // comparison.
  virtual absl::Status Append(const std::string& graph, std::span<const Write> writes,
                              LogPosition seen) = 0;

  // Returns the entries after `seen`, in order, or the first thousand of them. OUT_OF_RANGE if
  // `seen` is no longer in the log, because that was trimmed or the database was restored.
  virtual absl::StatusOr<std::vector<LogEntry>> ReadAfter(LogPosition seen) = 0;

  // Returns once the log may have grown, or after `timeout`. One thread at a time.
  virtual void Await(std::chrono::milliseconds timeout) = 0;

  // Returns a step's delta. ABORTED if the step is gone, or compaction has given it another parent.
  virtual absl::StatusOr<Delta> ReadEdit(StepId step, StepId parent) = 0;

  // Returns a reader of the store as it is now, which no later write or compaction changes. It
  // must not outlive the store.
  virtual absl::StatusOr<std::unique_ptr<StoreReader>> Freeze() = 0;

  // Returns the IP address from which this server reaches the database, in brackets if IPv6.
  virtual absl::StatusOr<std::string> GetLocalHost() = 0;
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_STORE_SHARED_LOG_H_
