#include "server/transport/http/csrf.h"

#include <arpa/inet.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "common/quote.h"

namespace waypost::http {
namespace {

std::string WithoutPort(const std::string& host) {
  const std::size_t end = host.find_last_not_of("0123456789");
  return end != std::string::npos && host[end] == ':' ? host.substr(0, end) : host;
}

bool IsAddress(const std::string& name) {
  in6_addr address;
  return name.starts_with('[') && name.ends_with(']')
             ? inet_pton(AF_INET6, name.substr(1, name.size() - 2).c_str(), &address) == 1
             : inet_pton(AF_INET, name.c_str(), &address) == 1;
}

}  // namespace

absl::Status CheckSite(const std::string& host, const std::string& origin,
                       const std::vector<std::string>& allowed_hosts) {
  const std::string name = WithoutPort(host);
  const auto is_name = [&](const std::string& allowed) {
    return absl::EqualsIgnoreCase(WithoutPort(allowed), name);
  };
  const bool is_ours =
      IsAddress(name) || is_name("localhost") || std::ranges::any_of(allowed_hosts, is_name);
  if (!is_ours && !host.empty() && std::ranges::count(allowed_hosts, "*") == 0) {
    return absl::PermissionDeniedError(
        "Host: " + Quote(absl::CHexEscape(name)) +
        " is not a name of this server; use its address, or start it with --http-allow-host");
  }
  if (origin.empty() || (is_ours && (absl::EqualsIgnoreCase(origin, "http://" + host) ||
                                     absl::EqualsIgnoreCase(origin, "https://" + host)))) {
    return absl::OkStatus();
  }
  return absl::PermissionDeniedError("Origin: pages from " + Quote(absl::CHexEscape(origin)) +
                                     " may not call this server");
}

bool IsJson(const std::string& content_type) {
  const std::string type =
      absl::StrReplaceAll(absl::AsciiStrToLower(content_type), {{" ", ""}, {"\t", ""}, {"\"", ""}});
  return type.substr(0, type.find(';')) == "application/json";
}

}  // namespace waypost::http
