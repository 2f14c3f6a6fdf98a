#include "server/store/sqlite_writer.h"

#include <sqlite3.h>

#include <algorithm>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "common/status_macros.h"

namespace waypost {
namespace {

// Commits wait during a checkpoint, so it is kept to 2 MB.
constexpr int kCheckpointPages = 500;

// The WAL keeps its usual size, because overwriting a file syncs faster than extending it. Debian
// turns secure_delete on, which would write every freed page again.
constexpr char kSettings[] = R"(
  PRAGMA synchronous = FULL;
  PRAGMA journal_mode = WAL;
  PRAGMA journal_size_limit = 4194304;
  PRAGMA foreign_keys = ON;
  PRAGMA secure_delete = OFF;
  PRAGMA temp_store = MEMORY;
)";

}  // namespace

absl::StatusOr<std::unique_ptr<SqliteWriter>> SqliteWriter::Open(const std::string& path) {
  ASSIGN_OR_RETURN(auto db, SqliteConnection::Open(path));
  RETURN_IF_ERROR(db->RunScript(kSettings));
  std::unique_ptr<SqliteWriter> writer(new SqliteWriter(std::move(db)));
  // A killed server may have left a commit that can be read but was never synced.
  writer->Checkpoint();
  return writer;
}

SqliteWriter::SqliteWriter(std::unique_ptr<SqliteConnection> db) : db_(std::move(db)) {
  // This replaces the automatic checkpoint, which would hide a failed sync.
  const auto note_size = [](void* wal_pages, sqlite3*, const char*, int pages) {
    *static_cast<int*>(wal_pages) = pages;
    return SQLITE_OK;
  };
  sqlite3_wal_hook(db_->handle(), note_size, &wal_pages_);
}

absl::Status SqliteWriter::Write(SqlWork work) { return Submit({.work = work}); }

void SqliteWriter::Checkpoint() {
  const auto nothing = [](SqlConnection&) { return absl::OkStatus(); };
  Submit({.work = nothing, .checkpoint = true}).IgnoreError();
}

absl::Status SqliteWriter::Submit(Job job) {
  combiner_.Run(job, [this](std::span<Job* const> jobs) { Process(jobs); });
  return job.status;
}

void SqliteWriter::Process(std::span<Job* const> jobs) {
  const absl::Status status = Transact(jobs);
  const bool full = absl::IsResourceExhausted(status);
  // After a checkpoint the WAL is reused from its start, which takes no new space.
  if (!db_->device_failed() &&
      (full || wal_pages_ >= kCheckpointPages || std::ranges::any_of(jobs, &Job::checkpoint))) {
    wal_pages_ = 0;
    db_->Run("PRAGMA wal_checkpoint(PASSIVE)").IgnoreError();
  }
  if (status.ok()) return;
  for (Job* const& job : jobs) {
    job->status = status;
    // There may be room for it alone.
    if (full && jobs.size() > 1) Process({&job, 1});
  }
}

absl::Status SqliteWriter::Transact(std::span<Job* const> jobs) {
  if (db_->device_failed()) {
    return absl::UnavailableError(
        "the store takes no writes since its disk failed; mend that and restart the server");
  }
  const absl::Cleanup rollback = [&] { db_->Rollback(); };
  RETURN_IF_ERROR(db_->Run("BEGIN IMMEDIATE"));
  for (Job* job : jobs) {
    RETURN_IF_ERROR(db_->Run("SAVEPOINT job"));
    job->status = job->work(*db_);
    if (db_->device_failed() || sqlite3_get_autocommit(db_->handle())) return job->status;
    if (!job->status.ok()) RETURN_IF_ERROR(db_->Run("ROLLBACK TO job"));
    RETURN_IF_ERROR(db_->Run("RELEASE job"));
  }
  return db_->Run("COMMIT");
}

}  // namespace waypost
