// Keeps the log from growing without bound.

#ifndef WAYPOST_SERVER_STORE_COMPACTION_H_
#define WAYPOST_SERVER_STORE_COMPACTION_H_

#include <optional>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "server/base/deadline.h"
#include "server/kinds/world.h"
#include "server/store/store.h"

namespace waypost {

// Squashes chains of steps that no version and no fork needs on their own. It never writes a second
// copy of anything that forks share. `graph_at` returns a step's graph if that is in memory. Call
// it after Store::Trim, from one thread at a time.
absl::Status Compact(Store& store, absl::FunctionRef<WorldPtr(StepId)> graph_at,
                     const Deadline& deadline);

}  // namespace waypost

#endif  // WAYPOST_SERVER_STORE_COMPACTION_H_
