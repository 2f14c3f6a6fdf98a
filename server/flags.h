// The server's command line and environment.

#ifndef WAYPOST_SERVER_FLAGS_H_
#define WAYPOST_SERVER_FLAGS_H_

#include <optional>
#include <string>

#include "absl/status/status.h"
#include "server/catalog/catalog.h"
#include "server/transport/grpc/server.h"
#include "server/transport/http/http_server.h"

namespace waypost {

inline constexpr int kExitError = 2;

struct Flags {
  // Returns the exit status if the program should end, having said why.
  std::optional<int> Parse(int argc, char** argv);
  // Reads the files that the flags name into the options, and refuses what is not safe.
  absl::Status Load();

  std::string store = "waypost-data";
  CatalogOptions catalog;
  ServerOptions server{.listen = "127.0.0.1:7311"};
  http::HttpOptions http;
  std::string status_listen;
  std::string peer_address;
  double max_staleness_seconds = 10;
  double drain_delay_seconds = 0;
  double drain_timeout_seconds = 10;

  std::string tls_cert_file;
  std::string tls_key_file;
  std::string tls_client_ca_file;
  std::string tokens_file;
  bool insecure_no_auth = false;
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_FLAGS_H_
