#include "server/store/postgres_log.h"

#include <algorithm>
#include <random>

#include "common/quote.h"
#include "common/status_macros.h"
#include "server/store/sql_tables.h"

namespace waypost {
namespace {

using Row = SqlConnection::Row;
using Value = SqlConnection::Value;

constexpr std::int64_t kMaxEntries = 1000;

absl::Status InsertEntry(SqlConnection& db, std::int64_t sequence, const std::string& graph,
                         const Write& write) {
  const Receipt receipt = write.receipt.value_or(Receipt{});
  const auto of_receipt = [&](std::uint64_t field) {
    return write.receipt ? Value(Integer(field)) : Value();
  };
  return db.Put(
      "INSERT INTO log VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) "
      "RETURNING pg_notify('waypost', '')",
      {sequence, write.nonce, graph, write.origin ? Value(Integer(*write.origin)) : Value(),
       Integer(write.version), Integer(write.step), Integer(write.parent),
       write.lease_seconds ? Value(*write.lease_seconds) : Value(), write.source,
       Integer(write.is_renewal), of_receipt(receipt.key[0]), of_receipt(receipt.key[1]),
       of_receipt(receipt.fingerprint), of_receipt(receipt.version)});
}

LogEntry ToEntry(Row row) {
  LogEntry entry{.position = {Field(row, 0), Field(row, 1)},
                 .graph = std::string(row[2]),
                 .write = {.origin = OptionalField<Origin>(row, 3),
                           .version = Field<Version>(row, 4),
                           .step = Field<StepId>(row, 5),
                           .parent = Field<StepId>(row, 6),
                           .lease_seconds = OptionalField<double>(row, 7),
                           .nonce = Field(row, 1),
                           .source = std::string(row[8]),
                           .is_renewal = Field<bool>(row, 9)}};
  if (!row[10].empty()) entry.write.receipt = ToReceipt(row.subspan(10));
  return entry;
}

}  // namespace

absl::Status StartLog(SqlConnection& db) {
  std::random_device random;
  return InsertEntry(
      db, 1, "",
      {.nonce = std::uniform_int_distribution<std::int64_t>()(random), .is_renewal = true});
}

absl::Status AppendEntries(SqlConnection& db, const std::string& graph,
                           std::span<const Write> writes, std::optional<LogPosition> seen) {
  static constexpr char kLastIfUnchanged[] = R"(
    SELECT (SELECT max(sequence) FROM log) FROM log WHERE sequence = ?1 AND nonce = ?2
      AND NOT EXISTS (SELECT FROM log WHERE sequence > ?1 AND graph = ?3 AND is_renewal <= ?4))";
  const bool deletes = std::ranges::any_of(
      writes, [](const Write& write) { return !write.origin && !write.is_renewal; });
  ASSIGN_OR_RETURN(
      std::optional<std::int64_t> last,
      seen ? db.Number(kLastIfUnchanged, {seen->sequence, seen->nonce, graph, Integer(deletes)})
           : db.Number("SELECT max(sequence) FROM log"));
  if (!last)
    return absl::AbortedError(absl::StrCat("another write to ", Quote(graph), " came first"));
  for (const Write& write : writes) RETURN_IF_ERROR(InsertEntry(db, ++*last, graph, write));
  return absl::OkStatus();
}

absl::StatusOr<std::int64_t> TrimLog(SqlConnection& db, std::int64_t kept, std::int64_t limit) {
  return db.Change(
      "DELETE FROM log WHERE sequence <= "
      "(SELECT least(max(sequence) - ?, min(sequence) - 1 + ?) FROM log)",
      {kept, limit});
}

absl::StatusOr<std::vector<LogEntry>> SelectEntriesAfter(SqlConnection& db, LogPosition seen) {
  std::vector<LogEntry> entries;
  RETURN_IF_ERROR(db.Get("SELECT * FROM log WHERE sequence >= ? ORDER BY sequence LIMIT ?",
                         {seen.sequence, kMaxEntries + 1}, [&](Row row) {
                           if (!entries.empty() &&
                               Field(row, 0) != entries.back().position.sequence + 1) {
                             return Damaged("entry ", Field(row, 0) - 1, " of the log is missing");
                           }
                           entries.push_back(ToEntry(row));
                           return absl::OkStatus();
                         }));
  if (entries.empty() || entries.front().position != seen) {
    return absl::OutOfRangeError(absl::StrCat("entry ", seen.sequence, " is no longer in the log"));
  }
  entries.erase(entries.begin());
  return entries;
}

absl::StatusOr<LogPosition> SelectLastPosition(SqlConnection& db) {
  std::optional<LogPosition> last;
  RETURN_IF_ERROR(db.Get("SELECT * FROM log ORDER BY sequence DESC LIMIT 1", {}, [&](Row row) {
    last = ToEntry(row).position;
    return absl::OkStatus();
  }));
  if (!last) return Damaged("its log is empty");
  return *last;
}

}  // namespace waypost
