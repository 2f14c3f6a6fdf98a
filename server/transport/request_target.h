// What a request is about, for its authorization and its admission.

#ifndef WAYPOST_SERVER_TRANSPORT_REQUEST_TARGET_H_
#define WAYPOST_SERVER_TRANSPORT_REQUEST_TARGET_H_

#include <string>

#include "server/service/messages.h"
#include "server/transport/access.h"
#include "waypost/v1/navigation_service.pb.h"

namespace waypost {

struct RequestTarget {
  const std::string* graph = nullptr;   // Null if it names none.
  Scope scope = Scope::kWrite;          // What it needs on `graph`.
  const std::string* source = nullptr;  // A second graph, which it reads.
  ReadAt read_at;                       // For kRead: the version to pin.
  bool needs_all_graphs = false;
};

// `scope` is the one that the request's method declares.
template <typename Request>
RequestTarget GetTarget(const Request& request, Scope scope) {
  RequestTarget target{&request.graph(), scope};
  if constexpr (requires { request.read_at(); }) target.read_at = ReadReadAt(request.read_at());
  return target;
}
inline RequestTarget GetTarget(const v1::WatchGraphRequest& request, Scope scope) {
  return {&request.graph(), scope, nullptr, {ReadAt::kAtLeast, request.after_version()}};
}
inline RequestTarget GetTarget(const v1::ForkGraphRequest& request, Scope scope) {
  return {&request.graph(), scope, &request.source()};
}
// Its handler leaves out what the caller may not read.
inline RequestTarget GetTarget(const v1::ListGraphsRequest& /*request*/, Scope scope) {
  return {.scope = scope, .needs_all_graphs = true};
}
// Its handler refuses any part that does not follow a header.
inline RequestTarget GetTarget(const v1::CreateGraphRequest& part, Scope scope) {
  return {part.has_header() ? &part.header().graph() : nullptr, scope};
}
inline RequestTarget GetTarget(const v1::StreamPathsRequest& request, Scope scope) {
  return request.has_edit() ? GetTarget(request.edit(), Scope::kWrite)
                            : GetTarget(request.batch(), scope);
}

}  // namespace waypost

#endif  // WAYPOST_SERVER_TRANSPORT_REQUEST_TARGET_H_
