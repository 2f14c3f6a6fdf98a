// Connections to PostgreSQL, made when they are needed and kept for the next call.

#ifndef WAYPOST_SERVER_STORE_POSTGRES_POOL_H_
#define WAYPOST_SERVER_STORE_POSTGRES_POOL_H_

#include <atomic>
#include <chrono>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "server/store/postgres_connection.h"

namespace waypost {

// Thread-safe. No call waits for another: if no connection is free, it makes one.
class PostgresPool {
 public:
  // The arguments are those of PostgresConnection::Open.
  PostgresPool(std::string url, std::chrono::milliseconds patience)
      : url_(std::move(url)), patience_(patience) {}

  // Returns a connection on which `first` has succeeded. One that was kept may have died since, so
  // `first` must be safe to run again on another.
  absl::StatusOr<std::unique_ptr<PostgresConnection>> Take(SqlWork first);
  // Rolls back what `db` has not committed, and may keep it.
  void Give(std::unique_ptr<PostgresConnection> db);

  // Commits all that `work` does, or none. Each statement sees what was committed before it.
  absl::Status Transact(SqlWork work);

  // Returns a connection in a read-only transaction, which sees the database as it is now and may
  // be left idle for an hour. If `bulk`, it is patient enough to read whole tables.
  absl::StatusOr<std::unique_ptr<PostgresConnection>> TakeSnapshot(bool bulk);

  // How many connections have been lost. One that was taken earlier may lead to the wrong host.
  int failure_count() const { return failure_count_; }

 private:
  const std::string url_;
  const std::chrono::milliseconds patience_;
  std::atomic<int> failure_count_ = 0;
  std::mutex mutex_;
  std::vector<std::unique_ptr<PostgresConnection>> idle_;
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_STORE_POSTGRES_POOL_H_
