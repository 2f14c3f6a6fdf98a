// All of the store that is the same on every SQL database.

#ifndef WAYPOST_SERVER_STORE_SQL_STORE_H_
#define WAYPOST_SERVER_STORE_SQL_STORE_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "common/status_macros.h"
#include "server/store/sql_connection.h"
#include "server/store/sql_tables.h"
#include "server/store/store.h"

namespace waypost {

// A subclass brings the transactions, the ids, and the care of parts that no step holds.
class SqlStore : public Store {
 public:
  absl::StatusOr<Manifest> ReadManifest() override { return Select(SelectManifest); }
  absl::StatusOr<std::vector<Receipt>> ReadReceipts() override { return Select(SelectReceipts); }
  absl::StatusOr<WorldPtr> ReadRoot(StepId step, const Deadline& deadline) override;
  absl::StatusOr<std::shared_ptr<const GraphSchema>> ReadSchema(StepId step) override;
  absl::StatusOr<Delta> ReadDelta(StepId step) override;
  absl::StatusOr<StepId> Stage(const World& world, const Deadline& deadline) override;
  void Discard(StepId staged) override;
  absl::Status Commit(const std::string& graph, std::span<const Write> writes) override;
  absl::Status Trim(const std::map<std::string, Version>& oldest_kept, std::size_t kept_receipts,
                    const Deadline& deadline) override;
  absl::Status Squash(StepId parent, std::span<const StepId> run, const Delta& delta) override;
  absl::Status Squash(std::span<const StepId> run, StepId staged) override;

 protected:
  using ContentIds = std::vector<std::int64_t>;

  // How much a transaction of Trim deletes, in rows and pages.
  static constexpr std::int64_t kSliceCost = 128;

  // `garbage` is what the first Trim frees.
  explicit SqlStore(ContentIds garbage = {}) : garbage_(std::move(garbage)) {}

  // Returns `select(db)`, on one snapshot.
  template <typename Function>
  std::invoke_result_t<Function, SqlConnection&> Select(Function select) {
    std::invoke_result_t<Function, SqlConnection&> result;
    RETURN_IF_ERROR(Read([&](SqlConnection& db) { return (result = select(db)).status(); }));
    return result;
  }

  // As Commit, in a transaction that does `first` first.
  absl::Status CommitAfter(SqlWork first, const std::string& graph, std::span<const Write> writes);

  // Works through `count` items in small transactions. `erase(db, item)` deletes a little and
  // returns the cost of that, or zero once the item is finished.
  absl::Status Drain(
      std::size_t count, const Deadline& deadline,
      absl::FunctionRef<absl::StatusOr<std::int64_t>(SqlConnection&, std::size_t)> erase);

  // Returns what has been staged whole, and neither taken nor discarded.
  ContentIds ListStaged();

 private:
  // Does `work` on one snapshot. Writers go on meanwhile.
  virtual absl::Status Read(SqlWork work) = 0;
  // Applies all of `work` durably, or none, while nothing else is in Transact on any server. `work`
  // may run on another caller's thread, and may run again after being undone.
  virtual absl::Status Transact(SqlWork work) = 0;
  // Writes one part in a transaction of its own. `total_bytes` counts it and those before it.
  virtual absl::Status StagePart(std::int64_t content, std::int64_t number, const std::string& part,
                                 std::size_t total_bytes) = 0;
  // Called in the transaction in which a step takes staged content, or steps give up theirs.
  virtual absl::Status Adopt(SqlConnection&, const Content&) { return absl::OkStatus(); }
  virtual absl::Status Disown(SqlConnection&, const ContentIds&) { return absl::OkStatus(); }
  // Deletes the parts of what was discarded or given up, in small transactions.
  virtual absl::Status FreeParts(const ContentIds& garbage, const Deadline& deadline) = 0;

  // Writes a graph or a delta with a transaction for each part.
  template <typename T>
  absl::StatusOr<StepId> StageContent(const T& value, const Deadline& deadline);
  absl::StatusOr<Content> TakeStaged(SqlConnection& db, StepId id);
  // Inserts the step that `write` brings, if any. `parts` are those of its delta.
  absl::Status AddStep(SqlConnection& db, const Write& write,
                       const std::vector<std::string>& parts);
  absl::Status Rewrite(std::optional<StepId> parent, std::span<const StepId> run, StepId staged);
  absl::Status TrimVersions(const std::map<std::string, Version>& oldest_kept,
                            const Deadline& deadline);
  absl::Status TrimReceipts(std::size_t kept, const Deadline& deadline);
  absl::Status FreeSteps(const Deadline& deadline);

  std::mutex trim_mutex_;

  std::mutex mutex_;  // Guards what follows, and is never held during I/O.
  std::map<StepId, Content> staged_;
  ContentIds garbage_;  // Contents that this server will not refer to again.
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_STORE_SQL_STORE_H_
