#include "server/store/postgres_loose.h"

#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "common/status_macros.h"

namespace waypost {
namespace {

constexpr std::int64_t kPartsPerTransaction = 64;

absl::Status Lost(std::int64_t content) {
  return absl::AbortedError(absl::StrCat("the database no longer has staged step ", content));
}

}  // namespace

absl::Status InsertLoosePart(SqlConnection& db, std::int64_t content, std::int64_t number,
                             const std::string& part, std::chrono::milliseconds lifetime) {
  if (number == 0) RETURN_IF_ERROR(db.Run("INSERT INTO loose VALUES (?, now())", {content}));
  RETURN_IF_ERROR(KeepLoose(db, content, lifetime));
  return InsertPart(db, content, number, part);
}

absl::Status KeepLoose(SqlConnection& db, std::int64_t content,
                       std::chrono::milliseconds lifetime) {
  static constexpr char kSql[] = R"(
    UPDATE loose SET kept_until = now() + ? * interval '1 millisecond'
    WHERE content = ? AND kept_until IS NOT NULL)";
  ASSIGN_OR_RETURN(const std::int64_t kept, db.Change(kSql, {Integer(lifetime.count()), content}));
  return kept == 1 ? absl::OkStatus() : Lost(content);
}

absl::Status AdoptLoose(SqlConnection& db, const Content& content) {
  static constexpr char kSql[] = R"(
    DELETE FROM loose WHERE content = ?1 AND kept_until IS NOT NULL
      AND (SELECT count(*) FROM parts WHERE content = ?1) = ?2)";
  ASSIGN_OR_RETURN(const std::int64_t adopted, db.Change(kSql, {content.id, content.parts}));
  return adopted == 1 ? absl::OkStatus() : Lost(content.id);
}

absl::Status InsertGarbage(SqlConnection& db, std::span<const std::int64_t> contents) {
  return db.Run("INSERT INTO loose SELECT unnest(string_to_array(?, ',')::bigint[])",
                {absl::StrJoin(contents, ",")});
}

// From here on, rows that another server is working on are skipped, so that none can deadlock.
absl::Status ExpireLoose(SqlConnection& db, std::span<const std::int64_t> discarded) {
  static constexpr char kSql[] = R"(
    UPDATE loose SET kept_until = NULL WHERE content IN (
      SELECT content FROM loose WHERE kept_until < now()
        OR kept_until IS NOT NULL AND content = ANY (string_to_array(?, ',')::bigint[])
      FOR UPDATE SKIP LOCKED))";
  return db.Run(kSql, {absl::StrJoin(discarded, ",")});
}

absl::StatusOr<bool> FreeGarbage(SqlConnection& db) {
  std::vector<std::int64_t> contents;
  RETURN_IF_ERROR(
      db.Run("SELECT content FROM loose WHERE kept_until IS NULL LIMIT ? FOR UPDATE SKIP LOCKED",
             {kPartsPerTransaction}, [&](SqlConnection::Row row) {
               contents.push_back(Field(row, 0));
               return absl::OkStatus();
             }));
  if (contents.empty()) return false;
  static constexpr char kFreeParts[] = R"(
    DELETE FROM parts WHERE ctid = ANY (ARRAY(
      SELECT ctid FROM parts WHERE content = ANY (string_to_array(?, ',')::bigint[]) LIMIT ?)))";
  static constexpr char kForgetEmpty[] = R"(
    DELETE FROM loose WHERE content = ANY (string_to_array(?, ',')::bigint[])
      AND NOT EXISTS (SELECT FROM parts WHERE parts.content = loose.content))";
  const std::string list = absl::StrJoin(contents, ",");
  RETURN_IF_ERROR(db.Run(kFreeParts, {list, kPartsPerTransaction}));
  RETURN_IF_ERROR(db.Run(kForgetEmpty, {list}));
  return true;
}

}  // namespace waypost
