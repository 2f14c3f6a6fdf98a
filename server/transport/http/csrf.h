// Tells a request that a web page could have made a browser send.

#ifndef WAYPOST_SERVER_TRANSPORT_HTTP_CSRF_H_
#define WAYPOST_SERVER_TRANSPORT_HTTP_CSRF_H_

#include <string>
#include <vector>

#include "absl/status/status.h"

namespace waypost::http {

// Takes the Host and Origin headers, each empty if absent. Fails with PERMISSION_DENIED unless the
// host is an IP address, localhost or one of `allowed_hosts`, and the origin is that same host.
// Anyone can point a name at this server (DNS rebinding), on loopback or off it, but not an
// address.
// "*" allows every name, though as no origin.
absl::Status CheckSite(const std::string& host, const std::string& origin,
                       const std::vector<std::string>& allowed_hosts);

// Whether a Content-Type is JSON, which no page can send to another site without asking first.
bool IsJson(const std::string& content_type);

}  // namespace waypost::http

#endif  // WAYPOST_SERVER_TRANSPORT_HTTP_CSRF_H_
