// Asks another replica whether it reaches the store.

#ifndef WAYPOST_SERVER_TRANSPORT_GRPC_PEER_PROBE_H_
#define WAYPOST_SERVER_TRANSPORT_GRPC_PEER_PROBE_H_

#include <string>

#include "server/transport/grpc/server.h"

namespace waypost {

// The name under which a server's health service answers that.
inline constexpr char kStoreHealthService[] = "waypost.Store";

// False too if the replica does not answer within a second. It is assumed to use TLS if this
// server, whose `options` these are, does.
bool IsStoreUpAt(const ServerOptions& options, const std::string& address);

}  // namespace waypost

#endif  // WAYPOST_SERVER_TRANSPORT_GRPC_PEER_PROBE_H_
