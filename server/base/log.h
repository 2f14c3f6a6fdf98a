// The server's log: a line of JSON for each event, on standard error.

#ifndef WAYPOST_SERVER_BASE_LOG_H_
#define WAYPOST_SERVER_BASE_LOG_H_

#include <string>

namespace waypost {

enum class Level { kInfo, kWarning, kError };

// Thread-safe. `event` is a fixed word to search by.
void Log(Level level, const std::string& event, const std::string& message);

}  // namespace waypost

#endif  // WAYPOST_SERVER_BASE_LOG_H_
