// Durable transactions on SQLite, committed in groups.

#ifndef WAYPOST_SERVER_STORE_SQLITE_WRITER_H_
#define WAYPOST_SERVER_STORE_SQLITE_WRITER_H_

#include <memory>
#include <span>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "server/base/group_commit_queue.h"
#include "server/store/sqlite_connection.h"

namespace waypost {

// Thread-safe. It must be the only connection that writes or checkpoints: in SQLite before 3.51.3,
// two that do so at once can lose a transaction.
class SqliteWriter {
 public:
  // Puts the file in WAL mode, and makes all that it holds durable.
  static absl::StatusOr<std::unique_ptr<SqliteWriter>> Open(const std::string& path);

  // Applies all that `work` does and syncs it, or applies none. `work` may run on another caller's
  // thread, and may run again after being undone. Once the device has failed, always UNAVAILABLE.
  absl::Status Write(SqlWork work);

  // Moves the WAL's contents into the main file, which is when that shrinks. This also happens
  // whenever the WAL is long.
  void Checkpoint();

 private:
  struct Job {
    SqlWork work;
    bool checkpoint = false;
    absl::Status status;
  };

  explicit SqliteWriter(std::unique_ptr<SqliteConnection> db);

  absl::Status Submit(Job job);
  void Process(std::span<Job* const> jobs);
  // Sets each job's own status. An error means that the whole transaction failed.
  absl::Status Transact(std::span<Job* const> jobs);

  GroupCommitQueue<Job> combiner_;
  // Used only by the batch in progress.
  std::unique_ptr<SqliteConnection> db_;
  int wal_pages_ = 0;
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_STORE_SQLITE_WRITER_H_
