// One connection to PostgreSQL, with cached statements and a bound on every wait.

#ifndef WAYPOST_SERVER_STORE_POSTGRES_CONNECTION_H_
#define WAYPOST_SERVER_STORE_POSTGRES_CONNECTION_H_

#include <libpq-fe.h>

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>

#include "server/store/sql_connection.h"

namespace waypost {

// Once it is lost, every call is UNAVAILABLE. It never reconnects, so a transaction cannot go on in
// another session.
class PostgresConnection final : public SqlConnection {
 public:
  // `url` must have passed CheckPostgresUrl. The connection is given up once the database has been
  // silent for `patience`. The database gives up sooner on a lock, and sooner still on a
  // transaction in which we are silent, so waiters outlast a holder that has stopped.
  static absl::StatusOr<std::unique_ptr<PostgresConnection>> Open(
      const std::string& url, std::chrono::milliseconds patience);

  absl::Status RunScript(const std::string& script) override;

  // UNAVAILABLE if the database warns, as it does when the wait for a synchronous standby is
  // cancelled. The transaction is then applied, but a failover may lose it.
  absl::Status Commit();

  // As SharedLog::GetLocalHost.
  std::string GetLocalHost() const;

  // Returns once a notification has come since the last call, the connection is lost, or `timeout`
  // has passed.
  void AwaitNotification(std::chrono::milliseconds timeout);

  // Changes our own wait, and not the database's.
  void set_patience(std::chrono::milliseconds patience) { patience_ = patience; }
  bool is_lost() const { return PQstatus(connection_.get()) != CONNECTION_OK; }
  bool is_idle() const { return PQtransactionStatus(connection_.get()) == PQTRANS_IDLE; }

 private:
  using Result = std::unique_ptr<PGresult, decltype(&PQclear)>;

  PostgresConnection(PGconn* connection, std::chrono::milliseconds patience)
      : connection_(connection, PQfinish), patience_(patience) {}

  absl::StatusOr<std::int64_t> Execute(const char* sql, Values values,
                                       std::optional<std::int64_t> checksum,
                                       Visitor visit) override;
  // Returns the name of the prepared statement.
  absl::StatusOr<const char*> Prepare(const char* sql);
  // Takes what a PQsend function returned, and waits for the last result.
  absl::StatusOr<Result> Finish(int sent);
  // Waits for any of poll's `events`, and reads what has come. False if `timeout` passes first.
  bool Poll(int events, std::chrono::milliseconds timeout);
  // Closes the connection.
  absl::Status Lose(const std::string& reason);

  std::unique_ptr<PGconn, decltype(&PQfinish)> connection_;  // Null once it is closed.
  std::chrono::milliseconds patience_;
  std::optional<std::string> warning_;  // The last that the database sent.
  std::unordered_map<const char*, std::string> statements_;
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_STORE_POSTGRES_CONNECTION_H_
