// The gRPC server.

#ifndef WAYPOST_SERVER_TRANSPORT_GRPC_SERVER_H_
#define WAYPOST_SERVER_TRANSPORT_GRPC_SERVER_H_

#include <chrono>
#include <cstddef>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "server/base/worker_pool.h"
#include "server/catalog/catalog.h"
#include "server/transport/access.h"
#include "server/transport/metrics.h"

namespace grpc {
class Channel;
}  // namespace grpc

namespace waypost {

struct ServerOptions {
  std::string listen;       // HOST:PORT. Port 0 takes any free one.
  std::size_t threads = 1;  // For one connection's queries of one graph.
  QueueLimits queue;
  Tokens tokens;
  // PEM text, or empty for no TLS. With a `tls_client_ca`, callers need a certificate from it.
  std::string tls_cert;
  std::string tls_key;
  std::string tls_client_ca;
};

// Serves from construction to destruction, which cancels whatever calls are open.
class Server {
 public:
  // `catalog` and `metrics` must outlive the server, which adds to the metrics what it counts.
  static absl::StatusOr<std::unique_ptr<Server>> Start(Catalog& catalog, Metrics& metrics,
                                                       const ServerOptions& options);
  virtual ~Server() = default;

  // HOST:PORT, with the port that was taken.
  virtual std::string address() const = 0;

  // Sets what its health service says: whether it is ready, and to other replicas whether it
  // reaches the store.
  virtual void SetHealth(bool is_ready, bool is_store_up) = 0;

  // Fails health checks, and goes on serving for `delay`. Then refuses new requests, and waits up
  // to `timeout` for those that it has begun. Watches and idle streams are not waited for.
  virtual void Drain(std::chrono::duration<double> delay,
                     std::chrono::duration<double> timeout) = 0;

  // Opens a channel to this server that needs no socket.
  virtual std::shared_ptr<grpc::Channel> InProcessChannel() = 0;
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_TRANSPORT_GRPC_SERVER_H_
