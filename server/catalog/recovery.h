// Rebuilds graphs from the store.

#ifndef WAYPOST_SERVER_CATALOG_RECOVERY_H_
#define WAYPOST_SERVER_CATALOG_RECOVERY_H_

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/catalog/history.h"
#include "server/store/store.h"

namespace waypost {

struct RecoveryOptions {
  Retention retention;
  Deadline graph_deadline;  // For reading graphs.
  Deadline index_deadline;  // For building their indexes.
  // Reads an old version that does not lead to a latest one, when that is first pinned.
  std::function<absl::StatusOr<WorldPtr>(StepId, const Deadline&)> read_step;
};

// Groups the manifest's graphs by the root of their latest version, the smallest root first. Groups
// share no memory, and so can be recovered in parallel.
std::vector<std::vector<std::string>> GroupGraphsByRoot(const Manifest& manifest);

// Returns the histories of `names`, which must be in the manifest. Replays each step once, so
// graphs that share steps on disk share memory and index again. Old versions are indexed on demand.
absl::StatusOr<std::map<std::string, std::shared_ptr<History>>> Recover(
    StoreReader& store, const Manifest& manifest, std::span<const std::string> names,
    const RecoveryOptions& options);

// Returns the world at one step. OUT_OF_RANGE if the store no longer has it.
absl::StatusOr<WorldPtr> ReplayStep(StoreReader& store, StepId step, const Deadline& deadline);

}  // namespace waypost

#endif  // WAYPOST_SERVER_CATALOG_RECOVERY_H_
