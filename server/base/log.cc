#include "server/base/log.h"

#include <array>
#include <cstdio>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "common/json_writer.h"

namespace waypost {

void Log(Level level, const std::string& event, const std::string& message) {
  constexpr std::array kLevels = {"info", "warning", "error"};
  const std::string line = absl::StrCat(
      R"({"time":")", absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", absl::Now(), absl::UTCTimeZone()),
      R"(","level":")", kLevels[static_cast<int>(level)], R"(","event":")", event,
      R"(","message":)", ToJson(message), "}\n");
  std::fputs(line.c_str(), stderr);
}

}  // namespace waypost
