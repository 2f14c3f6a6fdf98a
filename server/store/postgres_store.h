// The store as a schema in a PostgreSQL database, which any number of servers may share.

#ifndef WAYPOST_SERVER_STORE_POSTGRES_STORE_H_
#define WAYPOST_SERVER_STORE_POSTGRES_STORE_H_

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "server/store/store.h"

namespace waypost {

struct PostgresOptions {
  // How many entries of the log Trim keeps. At least one.
  std::int64_t kept_entries = 100'000;
  // How long staged parts outlast their server's last sign of life.
  std::chrono::milliseconds staged_lifetime = std::chrono::minutes(10);
  // How long the database may be silent before a call fails.
  std::chrono::milliseconds patience = std::chrono::seconds(5);
};

// As OpenStore, for a URL. The store has a SharedLog, and must outlive its frozen readers. No error
// holds the password.
absl::StatusOr<std::unique_ptr<Store>> OpenPostgresStore(const std::string& url,
                                                         const PostgresOptions& options = {});

}  // namespace waypost

#endif  // WAYPOST_SERVER_STORE_POSTGRES_STORE_H_
