// HTTP/1.1 on one connection: which requests are let in, and how far they are read.

#ifndef WAYPOST_SERVER_TRANSPORT_HTTP_SESSION_H_
#define WAYPOST_SERVER_TRANSPORT_HTTP_SESSION_H_

#include "server/transport/http/connection.h"
#include "server/transport/http/gateway.h"

namespace waypost::http {

// Answers request after request, until the connection is of no more use.
void Converse(Connection& connection, Site& site);

}  // namespace waypost::http

#endif  // WAYPOST_SERVER_TRANSPORT_HTTP_SESSION_H_
