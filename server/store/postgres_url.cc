#include "server/store/postgres_url.h"

#include <libpq-fe.h>

#include <memory>
#include <string_view>

namespace waypost {

bool IsPostgresUrl(const std::string& location) {
  return location.starts_with("postgresql://") || location.starts_with("postgres://");
}

absl::Status CheckPostgresUrl(const std::string& url) {
  constexpr std::size_t kNone = std::string::npos;
  const std::size_t at = url.find('@');
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> options(
      PQconninfoParse(url.c_str(), nullptr), PQconninfoFree);
  bool sound =
      options &&
      (at == kNone || (at == url.rfind('@') && at < url.find_first_of("/?", url.find("//") + 2)));
  for (const PQconninfoOption* option = options.get(); sound && option->keyword; ++option) {
    const std::string_view name = option->keyword;
    const std::string_view value = option->val ? option->val : "";
    if (name == "port") sound = value.find_first_not_of("0123456789,") == kNone;
    if (!name.ends_with("password") && value.find("password=") != kNone) sound = false;
  }
  if (sound) return absl::OkStatus();
  return absl::InvalidArgumentError(
      "store: the URL must be postgresql://USER:PASSWORD@HOST:PORT/DATABASE?NAME=VALUE, with any "
      "@, /, ?, & or % in a field percent-encoded");
}

}  // namespace waypost
