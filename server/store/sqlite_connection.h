// One connection to SQLite, with cached statements.

#ifndef WAYPOST_SERVER_STORE_SQLITE_CONNECTION_H_
#define WAYPOST_SERVER_STORE_SQLITE_CONNECTION_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>

#include "SQLiteCpp/Database.h"
#include "SQLiteCpp/Statement.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "server/store/sql_connection.h"

namespace waypost {

class SqliteConnection final : public SqlConnection {
 public:
  // Opens an existing file, and reads none of it yet.
  static absl::StatusOr<std::unique_ptr<SqliteConnection>> Open(const std::string& path);

  absl::Status RunScript(const std::string& script) override;

  // Ends the transaction, if there is one, and undoes its changes.
  void Rollback();

  // Whether the device has ever failed other than by refusing a write.
  bool device_failed() const { return device_failed_; }
  sqlite3* handle() const { return database_.getHandle(); }

 private:
  explicit SqliteConnection(SQLite::Database database) : database_(std::move(database)) {}

  absl::StatusOr<std::int64_t> Execute(const char* sql, Values values,
                                       std::optional<std::int64_t> checksum,
                                       Visitor visit) override;
  absl::Status Fail(const SQLite::Exception& error);

  SQLite::Database database_;
  std::unordered_map<const char*, SQLite::Statement> statements_;
  bool device_failed_ = false;
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_STORE_SQLITE_CONNECTION_H_
