// Turns an HTTP request into a gRPC call, and its answer into a reply, by the descriptors alone.

#ifndef WAYPOST_SERVER_TRANSPORT_HTTP_GATEWAY_H_
#define WAYPOST_SERVER_TRANSPORT_HTTP_GATEWAY_H_

#include <atomic>
#include <cstddef>
#include <memory>
#include <string>

#include "absl/status/status.h"
#include "google/protobuf/descriptor.h"
#include "server/transport/http/connection.h"
#include "server/transport/http/http_server.h"

namespace httplib {
struct Request;
struct Response;
}  // namespace httplib

namespace waypost::http {

// What all connections share.
struct Site {
  const std::shared_ptr<grpc::Channel> channel;
  const HttpOptions options;
  std::atomic<int> watches = 0;
  std::atomic<std::size_t> body_bytes = 0;  // What counts toward `max_body_bytes`.
  std::atomic<bool> stopping = false;
};

// Returns the method at "/waypost.v1.Service/Method", or null.
const google::protobuf::MethodDescriptor* FindMethod(const std::string& path);

// Makes the call. A streamed one goes on while `response` is written, and ends with it.
void Forward(const google::protobuf::MethodDescriptor& method, const httplib::Request& request,
             httplib::Response& response, Connection& connection, Site& site);

// Returns a failure as the Connect protocol spells it, {"code":...,"message":...}, and a newline.
std::string ErrorJson(const absl::Status& status);

// Replies with an error. Its HTTP status is by default the one that Connect gives its code.
void Fail(const absl::Status& status, httplib::Response& response, int http_status = 0);

}  // namespace waypost::http

#endif  // WAYPOST_SERVER_TRANSPORT_HTTP_GATEWAY_H_
