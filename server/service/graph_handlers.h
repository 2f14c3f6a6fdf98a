// The calls of GraphService that read. proto/waypost/v1/graph_service.proto gives the contracts.

#ifndef WAYPOST_SERVER_SERVICE_GRAPH_HANDLERS_H_
#define WAYPOST_SERVER_SERVICE_GRAPH_HANDLERS_H_

#include <string>

#include "server/service/call.h"
#include "waypost/v1/graph_service.pb.h"

namespace waypost {

// Describes a version of a graph, with its profiles.
absl::Status DescribeSnapshot(const Call& call, const std::string& name, const Snapshot& snapshot,
                              v1::GraphInfo& info);

absl::Status DescribeGraph(const Call& call, const v1::DescribeGraphRequest& request,
                           v1::DescribeGraphResponse& response);

absl::Status ListGraphs(const Call& call, const v1::ListGraphsRequest& request,
                        v1::ListGraphsResponse& response);

absl::StatusOr<Pager<v1::ExportGraphResponse>> ExportGraph(const Call& call,
                                                           const v1::ExportGraphRequest& request);

}  // namespace waypost

#endif  // WAYPOST_SERVER_SERVICE_GRAPH_HANDLERS_H_
