#include "server/store/postgres_pool.h"

#include "absl/cleanup/cleanup.h"
#include "common/status_macros.h"

namespace waypost {
namespace {

constexpr std::size_t kMaxIdle = 4;
constexpr int kBulkPatienceFactor = 4;

}  // namespace

absl::StatusOr<std::unique_ptr<PostgresConnection>> PostgresPool::Take(SqlWork first) {
  std::unique_ptr<PostgresConnection> db;
  if (const std::lock_guard lock(mutex_); !idle_.empty()) {
    db = std::move(idle_.back());
    idle_.pop_back();
  }
  absl::Status status = db ? first(*db) : absl::OkStatus();
  if (db && db->is_lost()) Give(std::exchange(db, nullptr));
  if (!db) {
    ASSIGN_OR_RETURN(db, PostgresConnection::Open(url_, patience_));
    status = first(*db);
  }
  if (status.ok()) return db;
  Give(std::move(db));
  return status;
}

void PostgresPool::Give(std::unique_ptr<PostgresConnection> db) {
  db->set_patience(patience_);
  const bool is_usable = db->is_idle() || db->RunScript("ROLLBACK").ok();
  const std::lock_guard lock(mutex_);
  if (!is_usable) {
    ++failure_count_;
    idle_.clear();  // They lead to the same host.
  } else if (idle_.size() < kMaxIdle)
    idle_.push_back(std::move(db));
}

absl::Status PostgresPool::Transact(SqlWork work) {
  ASSIGN_OR_RETURN(auto db, Take([](SqlConnection& fresh) {
                     return fresh.RunScript("BEGIN ISOLATION LEVEL READ COMMITTED");
                   }));
  const absl::Cleanup give = [&] { Give(std::move(db)); };
  RETURN_IF_ERROR(work(*db));
  return db->Commit();
}

absl::StatusOr<std::unique_ptr<PostgresConnection>> PostgresPool::TakeSnapshot(bool bulk) {
  // It is the first query that fixes the snapshot.
  ASSIGN_OR_RETURN(auto db, Take([](SqlConnection& fresh) {
                     return fresh.RunScript(
                         "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;"
                         "SET LOCAL idle_in_transaction_session_timeout = '1h'; SET LOCAL "
                         "statement_timeout = '1h'; SELECT");
                   }));
  if (bulk) db->set_patience(kBulkPatienceFactor * patience_);
  return db;
}

}  // namespace waypost
