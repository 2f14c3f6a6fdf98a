// NavigationService. proto/waypost/v1/navigation_service.proto gives the contracts.

#ifndef WAYPOST_SERVER_SERVICE_NAVIGATION_HANDLERS_H_
#define WAYPOST_SERVER_SERVICE_NAVIGATION_HANDLERS_H_

#include "server/service/call.h"
#include "waypost/v1/navigation_service.pb.h"

namespace waypost {

bool PlanRequest(Call& call, const v1::FindPathRequest& request);
bool PlanRequest(Call& call, const v1::FindPathsRequest& request);
inline bool PlanRequest(Call& call, const v1::StreamPathsRequest& request) {
  return PlanRequest(call, request.batch());
}

absl::Status FindPath(const Call& call, const v1::FindPathRequest& request,
                      v1::FindPathResponse& response);

absl::StatusOr<Pager<v1::FindPathsResponse>> FindPaths(const Call& call,
                                                       const v1::FindPathsRequest& request);

// Answers one message of a stream, unless that is an edit, which goes to SubmitEdit.
absl::StatusOr<Pager<v1::StreamPathsResponse>> StreamPaths(const Call& call,
                                                           const v1::StreamPathsRequest& request);

}  // namespace waypost

#endif  // WAYPOST_SERVER_SERVICE_NAVIGATION_HANDLERS_H_
