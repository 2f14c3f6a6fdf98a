#include "server/store/sqlite_connection.h"

#include <sqlite3.h>

#include <bit>
#include <string_view>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "common/status_macros.h"

namespace waypost {
namespace {

// How long to wait for a lock that another program holds.
constexpr int kBusyMilliseconds = 2000;

// Returns the bytes of a column. Those of a number are kept in `number`.
std::string_view ReadColumn(const SQLite::Column& column, std::int64_t& number) {
  if (column.isInteger()) return BytesOf(number = column.getInt64());
  if (column.isFloat()) return BytesOf(number = std::bit_cast<std::int64_t>(column.getDouble()));
  const auto* bytes = static_cast<const char*>(column.getBlob());
  return {bytes, static_cast<std::size_t>(column.getBytes())};
}

// Binds values in turn. They must outlive the statement's run.
struct Binder {
  void operator()(std::monostate) { statement.bind(++index); }
  void operator()(std::int64_t number) { statement.bind(++index, number); }
  void operator()(double number) { statement.bind(++index, number); }
  void operator()(const std::string& text) { statement.bindNoCopy(++index, text); }
  void operator()(SqlConnection::Blob blob) {
    statement.bindNoCopy(++index, blob.bytes->data(), blob.bytes->size());
  }

  SQLite::Statement& statement;
  int index = 0;
};

}  // namespace

absl::StatusOr<std::unique_ptr<SqliteConnection>> SqliteConnection::Open(const std::string& path) {
  try {
    return std::unique_ptr<SqliteConnection>(new SqliteConnection(
        SQLite::Database(path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, kBusyMilliseconds)));
  } catch (const SQLite::Exception& error) {
    return absl::UnavailableError(absl::StrCat("the store cannot be opened: ", error.what()));
  }
}

absl::Status SqliteConnection::RunScript(const std::string& script) {
  try {
    database_.exec(script);
    return absl::OkStatus();
  } catch (const SQLite::Exception& error) {
    return Fail(error);
  }
}

void SqliteConnection::Rollback() {
  // After some errors, SQLite has rolled back already.
  if (!sqlite3_get_autocommit(handle())) Run("ROLLBACK").IgnoreError();
}

absl::StatusOr<std::int64_t> SqliteConnection::Execute(const char* sql, Values values,
                                                       std::optional<std::int64_t> checksum,
                                                       Visitor visit) {
  try {
    SQLite::Statement& statement = statements_.try_emplace(sql, database_, sql).first->second;
    const absl::Cleanup reset = [&] { statement.tryReset(); };
    Binder bind{statement};
    for (const Value& value : values) std::visit(bind, value);
    if (checksum) bind(*checksum);
    std::vector<std::string_view> row(statement.getColumnCount());
    std::vector<std::int64_t> numbers(row.size());
    while (statement.executeStep()) {
      for (int i = 0; i < std::ssize(row); ++i)
        row[i] = ReadColumn(statement.getColumn(i), numbers[i]);
      RETURN_IF_ERROR(visit(row));
    }
    return database_.getChanges();
  } catch (const SQLite::Exception& error) {
    return Fail(error);
  }
}

absl::Status SqliteConnection::Fail(const SQLite::Exception& error) {
  // SQLite reports a quota, or a limit on the size of files, as a failed write.
  const bool refused = error.getExtendedErrorCode() == SQLITE_IOERR_WRITE;
  switch (refused ? SQLITE_FULL : error.getErrorCode()) {
    case SQLITE_CONSTRAINT:
      return absl::AbortedError(absl::StrCat("another write came first: ", error.what()));
    case SQLITE_FULL:
      return absl::ResourceExhaustedError("the store's disk is full, or takes no more writes");
    case SQLITE_ERROR:  // Our SQL is fixed, so the schema is at fault.
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
      return absl::DataLossError(absl::StrCat("the store is damaged: ", error.what()));
    case SQLITE_BUSY:
      return absl::UnavailableError("the store is held by another program");
    case SQLITE_IOERR:
      device_failed_ = true;
      [[fallthrough]];
    default:
      return absl::UnavailableError(absl::StrCat("the store failed: ", error.what()));
  }
}

}  // namespace waypost
