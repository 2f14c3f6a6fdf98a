// Serves every method of waypost.v1 as JSON over HTTP/1.1, by calling the gRPC server.

#ifndef WAYPOST_SERVER_TRANSPORT_HTTP_HTTP_SERVER_H_
#define WAYPOST_SERVER_TRANSPORT_HTTP_HTTP_SERVER_H_

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/base/deadline.h"

namespace grpc {
class Channel;
}  // namespace grpc

namespace waypost::http {

// The reply to a GET.
struct Page {
  int status = 200;
  std::string content_type = "text/plain";
  std::string body;
};

struct HttpOptions {
  std::string listen;                      // HOST:PORT. Port 0 takes any free one.
  std::vector<std::string> allowed_hosts;  // As for CheckSite. The host of `listen` is implied.
  int max_connections = 512;               // Each has a thread. Watches may hold half of them.
  double timeout_seconds = 30;             // As for Connection.
  std::size_t max_body_bytes = 128
                               << 20;  // Of all requests at once, past the first 64 KiB of each.
  std::map<std::string, std::function<Page()>> pages;  // By path. Each must be thread-safe.
  Deadline deadline;  // Carries the memory budget for parsing bodies and merging answers.
  // PEM text, or empty for none. With `tls_client_ca`, a client needs a certificate signed by it.
  std::string tls_cert, tls_key, tls_client_ca;
};

// Serves from construction to destruction, which ends watches and idle connections at once, gives
// other calls a moment, and then cancels them.
class HttpServer {
 public:
  // `channel` is the in-process channel of a gRPC server, which must outlive this one. If it is
  // null, only `pages` are served, under any Host.
  static absl::StatusOr<std::unique_ptr<HttpServer>> Start(std::shared_ptr<grpc::Channel> channel,
                                                           HttpOptions options);
  virtual ~HttpServer() = default;

  // HOST:PORT, with the port that was taken.
  virtual std::string address() const = 0;
};

}  // namespace waypost::http

#endif  // WAYPOST_SERVER_TRANSPORT_HTTP_HTTP_SERVER_H_
