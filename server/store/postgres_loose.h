// The table of contents that have parts but no step. Call these within a transaction.
//
// Staged content is kept until a time, by the database's clock, that its server keeps putting off.
// Content with no such time is garbage for good, and any server may free it.

#ifndef WAYPOST_SERVER_STORE_POSTGRES_LOOSE_H_
#define WAYPOST_SERVER_STORE_POSTGRES_LOOSE_H_

#include <chrono>
#include <cstdint>
#include <span>
#include <string>

#include "server/store/sql_tables.h"

namespace waypost {

// Inserts a part, and keeps its content for `lifetime`. ABORTED if that has become garbage.
absl::Status InsertLoosePart(SqlConnection& db, std::int64_t content, std::int64_t number,
                             const std::string& part, std::chrono::milliseconds lifetime);

// Keeps staged content for `lifetime` more. ABORTED if it is staged no longer.
absl::Status KeepLoose(SqlConnection& db, std::int64_t content, std::chrono::milliseconds lifetime);

// Hands staged content over to a step. ABORTED if it is garbage, or a restore has lost any of it.
absl::Status AdoptLoose(SqlConnection& db, const Content& content);

// Records the contents that steps have given up as garbage.
absl::Status InsertGarbage(SqlConnection& db, std::span<const std::int64_t> contents);

// Makes garbage of what has run out of time, and of those of `discarded` that are still staged. The
// others were taken by a commit whose answer was lost.
absl::Status ExpireLoose(SqlConnection& db, std::span<const std::int64_t> discarded);

// Deletes a little garbage, and returns whether there may be more.
absl::StatusOr<bool> FreeGarbage(SqlConnection& db);

}  // namespace waypost

#endif  // WAYPOST_SERVER_STORE_POSTGRES_LOOSE_H_
