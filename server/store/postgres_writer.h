// Transactions on PostgreSQL that take turns with those of every server, committed in groups.

#ifndef WAYPOST_SERVER_STORE_POSTGRES_WRITER_H_
#define WAYPOST_SERVER_STORE_POSTGRES_WRITER_H_

#include <span>

#include "server/base/group_commit_queue.h"
#include "server/store/postgres_pool.h"

namespace waypost {

// Thread-safe. A group holds the store's lock from its first statement until its commit can be
// seen, so it sees all of those before it, and readers see the groups in order.
class PostgresWriter {
 public:
  explicit PostgresWriter(PostgresPool& pool) : pool_(pool) {}

  // Applies all that `work` does, or none. `work` may run on another caller's thread.
  absl::Status Write(SqlWork work);

 private:
  struct Job {
    SqlWork work;
    absl::Status status;
  };

  // Sets each job's own status. An error means that the whole transaction failed.
  static absl::Status RunJobs(SqlConnection& db, std::span<Job* const> jobs);

  PostgresPool& pool_;
  GroupCommitQueue<Job> combiner_;
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_STORE_POSTGRES_WRITER_H_
