// The store as one SQLite file in a data directory.

#ifndef WAYPOST_SERVER_STORE_SQLITE_STORE_H_
#define WAYPOST_SERVER_STORE_SQLITE_STORE_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "server/store/store.h"

namespace waypost {

// As OpenStore, for a directory.
absl::StatusOr<std::unique_ptr<Store>> OpenSqliteStore(const std::string& directory);

}  // namespace waypost

#endif  // WAYPOST_SERVER_STORE_SQLITE_STORE_H_
