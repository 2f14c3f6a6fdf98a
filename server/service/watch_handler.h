// GraphService.WatchGraph. proto/waypost/v1/graph_service.proto gives the contract.

#ifndef WAYPOST_SERVER_SERVICE_WATCH_HANDLER_H_
#define WAYPOST_SERVER_SERVICE_WATCH_HANDLER_H_

#include "server/service/call.h"
#include "waypost/v1/graph_service.pb.h"

namespace waypost {

// A watcher is only a position in its graph's history, which it reads as fast as its caller does.
// So it holds no thread while it waits, and neither a queue nor a writer when it is slow.
absl::StatusOr<Pager<v1::WatchGraphResponse>> WatchGraph(const Call& call,
                                                         const v1::WatchGraphRequest& request);

}  // namespace waypost

#endif  // WAYPOST_SERVER_SERVICE_WATCH_HANDLER_H_
