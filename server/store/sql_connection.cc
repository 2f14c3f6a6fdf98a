#include "server/store/sql_connection.h"

#include <xxhash.h>

#include "absl/strings/str_cat.h"
#include "common/status_macros.h"

namespace waypost {
namespace {

// Hashes each value with the hash of those before as its seed.
class Checksum {
 public:
  void operator()(std::string_view bytes) {
    hash_ = XXH3_64bits_withSeed(bytes.data(), bytes.size(), hash_);
  }
  void operator()(std::int64_t number) { (*this)(BytesOf(number)); }
  // SQLite does not keep the sign of a zero.
  void operator()(double number) { (*this)(std::bit_cast<std::int64_t>(number + 0.0)); }
  void operator()(std::monostate) { (*this)(std::string_view()); }
  void operator()(SqlConnection::Blob blob) { (*this)(*blob.bytes); }

  std::int64_t value() const { return static_cast<std::int64_t>(hash_); }

 private:
  std::uint64_t hash_ = 0;
};

absl::Status Ignore(SqlConnection::Row) { return absl::OkStatus(); }

}  // namespace

absl::Status SqlConnection::Run(const char* sql, Values values, Visitor visit) {
  return Execute(sql, values, std::nullopt, visit).status();
}

absl::Status SqlConnection::Run(const char* sql, Values values) { return Run(sql, values, Ignore); }

absl::StatusOr<std::int64_t> SqlConnection::Change(const char* sql, Values values) {
  return Execute(sql, values, std::nullopt, Ignore);
}

absl::StatusOr<std::optional<std::int64_t>> SqlConnection::Number(const char* sql, Values values) {
  std::optional<std::int64_t> number;
  RETURN_IF_ERROR(Run(sql, values, [&](Row row) {
    number = OptionalField(row, 0);
    return absl::OkStatus();
  }));
  return number;
}

absl::Status SqlConnection::Put(const char* sql, Values row) {
  Checksum checksum;
  for (const Value& value : row) std::visit(checksum, value);
  return Execute(sql, row, checksum.value(), Ignore).status();
}

absl::Status SqlConnection::Get(const char* sql, Values values, Visitor visit) {
  return Run(sql, values, [&](Row row) {
    Checksum checksum;
    for (const std::string_view column : row.first(row.size() - 1)) checksum(column);
    if (checksum.value() == Field(row, row.size() - 1)) return visit(row);
    return absl::DataLossError(absl::StrCat("the store is damaged: wrong checksum in ", sql));
  });
}

}  // namespace waypost
