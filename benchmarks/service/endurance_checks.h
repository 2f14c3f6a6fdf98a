// Judges answers by the model of the version that they name. A wrong one is DATA_LOSS.

#ifndef WAYPOST_BENCHMARKS_SERVICE_ENDURANCE_CHECKS_H_
#define WAYPOST_BENCHMARKS_SERVICE_ENDURANCE_CHECKS_H_

#include "absl/status/status.h"
#include "benchmarks/service/endurance_world.h"

namespace waypost::benchmark {

// In each, `since` is the world's latest version from before the question was asked.

// Requires a query by ids, for every tile.
absl::Status CheckPath(const World& world, const World::Pin& since, const v1::PathQuery& query,
                       const v1::PathResult& path);

absl::Status CheckReach(const World& world, const World::Pin& since, const v1::NodePair& pair,
                        const v1::Reachability& answer);

// Requires a graph with a cycle.
absl::Status CheckOrder(const World& world, const World::Pin& since,
                        const v1::FindOrderResponse& answer);

absl::Status CheckNegativeCycle(const World& world, const World::Pin& since, bool exists,
                                const v1::FindNegativeCycleResponse& answer);

}  // namespace waypost::benchmark

#endif  // WAYPOST_BENCHMARKS_SERVICE_ENDURANCE_CHECKS_H_
