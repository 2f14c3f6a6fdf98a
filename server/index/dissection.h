// Nested dissection: which nodes each cell will own.

#ifndef WAYPOST_SERVER_INDEX_DISSECTION_H_
#define WAYPOST_SERVER_INDEX_DISSECTION_H_

#include <cstddef>
#include <memory>

#include "absl/status/statusor.h"
#include "server/base/deadline.h"
#include "server/index/part.h"
#include "server/index/plan.h"

namespace waypost {

struct DissectionLimits {
  std::size_t leaf_nodes;
  std::size_t separator_nodes;
  int depth;
};

// Splits `part` until the pieces fit in leaves, in parallel. FAILED_PRECONDITION if some piece has
// no separator within the limits.
absl::StatusOr<std::unique_ptr<Plan>> Dissect(Part part, DissectionLimits limits,
                                              const Deadline& deadline);

}  // namespace waypost

#endif  // WAYPOST_SERVER_INDEX_DISSECTION_H_
