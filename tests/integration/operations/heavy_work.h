// Work that costs the server far more than its caller.

#ifndef WAYPOST_TESTS_INTEGRATION_OPERATIONS_HEAVY_WORK_H_
#define WAYPOST_TESTS_INTEGRATION_OPERATIONS_HEAVY_WORK_H_

#include <string>

#include "client/client.h"

namespace waypost::test {

// Creates a general graph of `side` by `side` nodes, with ids from 0.
absl::StatusOr<v1::GraphInfo> CreateLattice(const Client& client, const std::string& graph,
                                            int side, const CreateOptions& options = {});

// Returns `queries` plain searches from one corner of such a graph to the other.
v1::FindPathsRequest CrossLattice(const std::string& graph, int side, int queries);

}  // namespace waypost::test

#endif  // WAYPOST_TESTS_INTEGRATION_OPERATIONS_HEAVY_WORK_H_
