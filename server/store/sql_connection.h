// One connection to an SQL database, with checksummed rows and no exceptions.

#ifndef WAYPOST_SERVER_STORE_SQL_CONNECTION_H_
#define WAYPOST_SERVER_STORE_SQL_CONNECTION_H_

#include <bit>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace waypost {

static_assert(std::endian::native == std::endian::little);

// Not thread-safe. Every `sql` must be a literal, because its address finds its statement. Its
// parameters are all ?, or all numbered from ?1.
//
// A broken constraint is ABORTED, a full disk RESOURCE_EXHAUSTED and damage DATA_LOSS. Any other
// failure is UNAVAILABLE. After a statement fails, its transaction can only be rolled back, whole
// or to a savepoint.
class SqlConnection {
 public:
  struct Blob {
    const std::string* bytes;
  };
  // The default is NULL.
  using Value = std::variant<std::monostate, std::int64_t, double, std::string, Blob>;
  using Values = std::initializer_list<Value>;
  // The bytes of each column: 8 for a number, which Field reads, and none for NULL.
  using Row = std::span<const std::string_view>;
  using Visitor = absl::FunctionRef<absl::Status(Row)>;

  virtual ~SqlConnection() = default;

  // Runs any number of statements, and caches none.
  virtual absl::Status RunScript(const std::string& script) = 0;

  // Runs one statement, and visits its rows until `visit` fails.
  absl::Status Run(const char* sql, Values values, Visitor visit);
  absl::Status Run(const char* sql, Values values = {});

  // Runs one statement, and returns how many rows it changed.
  absl::StatusOr<std::int64_t> Change(const char* sql, Values values = {});

  // Returns the first column of the last row, or nullopt if that is NULL or there is none.
  absl::StatusOr<std::optional<std::int64_t>> Number(const char* sql, Values values = {});

  // As Run, with the checksum of `row` as one more value.
  absl::Status Put(const char* sql, Values row);

  // As Run, for whole rows that Put wrote. Each is verified before it is visited.
  absl::Status Get(const char* sql, Values values, Visitor visit);

 private:
  // As Change, with `checksum` as one more value if there is one.
  virtual absl::StatusOr<std::int64_t> Execute(const char* sql, Values values,
                                               std::optional<std::int64_t> checksum,
                                               Visitor visit) = 0;
};

// What a transaction does.
using SqlWork = absl::FunctionRef<absl::Status(SqlConnection&)>;

// Returns a column that holds a number. NULL gives zero.
template <typename T = std::int64_t>
T Field(SqlConnection::Row row, int column) {
  std::int64_t bits = 0;
  row[column].copy(reinterpret_cast<char*>(&bits), sizeof bits);
  if constexpr (std::is_floating_point_v<T>) {
    return std::bit_cast<T>(bits);
  } else {
    return static_cast<T>(bits);
  }
}

// The same, but NULL gives nullopt.
template <typename T = std::int64_t>
std::optional<T> OptionalField(SqlConnection::Row row, int column) {
  return row[column].empty() ? std::nullopt : std::optional(Field<T>(row, column));
}

// Returns `number` as a column of a Row.
inline std::string_view BytesOf(const std::int64_t& number) {
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

}  // namespace waypost

#endif  // WAYPOST_SERVER_STORE_SQL_CONNECTION_H_
