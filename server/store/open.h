// Opens the store that a --store flag names.

#ifndef WAYPOST_SERVER_STORE_OPEN_H_
#define WAYPOST_SERVER_STORE_OPEN_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "server/store/store.h"

namespace waypost {

// `location` is a data directory, which is made if it is missing; a postgresql:// or postgres://
// URL, which may hold a password and so must never be printed; or ":memory:", which stores nothing.
// Refuses a store that is damaged or is of a newer format, or a directory that another server
// holds, and leaves it untouched.
absl::StatusOr<std::unique_ptr<Store>> OpenStore(const std::string& location);

}  // namespace waypost

#endif  // WAYPOST_SERVER_STORE_OPEN_H_
