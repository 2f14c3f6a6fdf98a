// Tells which URLs of PostgreSQL are safe to hand to libpq.

#ifndef WAYPOST_SERVER_STORE_POSTGRES_URL_H_
#define WAYPOST_SERVER_STORE_POSTGRES_URL_H_

#include <string>

#include "absl/status/status.h"

namespace waypost {

bool IsPostgresUrl(const std::string& location);

// libpq quotes a URL that it cannot parse, and the host, port, user and database of one that it
// can. This refuses the first kind, and those in which some of a password would be taken for
// another field. Its own errors quote nothing.
absl::Status CheckPostgresUrl(const std::string& url);

}  // namespace waypost

#endif  // WAYPOST_SERVER_STORE_POSTGRES_URL_H_
