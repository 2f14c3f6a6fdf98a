// AnalysisService. proto/waypost/v1/analysis_service.proto gives the contracts.

#ifndef WAYPOST_SERVER_SERVICE_ANALYSIS_HANDLERS_H_
#define WAYPOST_SERVER_SERVICE_ANALYSIS_HANDLERS_H_

#include "server/service/call.h"
#include "waypost/v1/analysis_service.pb.h"

namespace waypost {

bool PlanRequest(Call& call, const v1::CheckReachabilityRequest& request);
absl::StatusOr<Pager<v1::CheckReachabilityResponse>> CheckReachability(
    const Call& call, const v1::CheckReachabilityRequest& request);

absl::StatusOr<Pager<v1::FindOrderResponse>> FindOrder(const Call& call,
                                                       const v1::FindOrderRequest& request);

absl::StatusOr<Pager<v1::FindNegativeCycleResponse>> FindNegativeCycle(
    const Call& call, const v1::FindNegativeCycleRequest& request);

absl::StatusOr<Pager<v1::FindReachableResponse>> FindReachable(
    const Call& call, const v1::FindReachableRequest& request);

absl::StatusOr<Pager<v1::FindComponentsResponse>> FindComponents(
    const Call& call, const v1::FindComponentsRequest& request);

absl::StatusOr<Pager<v1::ClassifyEdgesResponse>> ClassifyEdges(
    const Call& call, const v1::ClassifyEdgesRequest& request);

absl::StatusOr<Pager<v1::FindCostsResponse>> FindCosts(const Call& call,
                                                       const v1::FindCostsRequest& request);

absl::StatusOr<Pager<v1::FindAllPairsResponse>> FindAllPairs(
    const Call& call, const v1::FindAllPairsRequest& request);

}  // namespace waypost

#endif  // WAYPOST_SERVER_SERVICE_ANALYSIS_HANDLERS_H_
