// The table that holds the shared log. Whatever changes it must hold the store's lock.

#ifndef WAYPOST_SERVER_STORE_POSTGRES_LOG_H_
#define WAYPOST_SERVER_STORE_POSTGRES_LOG_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "server/store/shared_log.h"
#include "server/store/sql_connection.h"

namespace waypost {

// A session that runs this is notified of each commit that appends.
inline constexpr char kListenToLog[] = "LISTEN waypost";

// Writes the first entry, whose nonce tells this store from any other.
absl::Status StartLog(SqlConnection& db);

// Appends an entry for each write. With `seen`, it is ABORTED as SharedLog::Append is.
absl::Status AppendEntries(SqlConnection& db, const std::string& graph,
                           std::span<const Write> writes, std::optional<LogPosition> seen);

// Deletes up to `limit` of the oldest entries but never the last `kept`, and returns how many.
absl::StatusOr<std::int64_t> TrimLog(SqlConnection& db, std::int64_t kept, std::int64_t limit);

// As SharedLog::ReadAfter. It is one statement, and so needs no transaction.
absl::StatusOr<std::vector<LogEntry>> SelectEntriesAfter(SqlConnection& db, LogPosition seen);

absl::StatusOr<LogPosition> SelectLastPosition(SqlConnection& db);

}  // namespace waypost

#endif  // WAYPOST_SERVER_STORE_POSTGRES_LOG_H_
