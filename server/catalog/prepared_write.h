// The one function that applies a write, whether it is a caller's, a replica's or the store's.

#ifndef WAYPOST_SERVER_CATALOG_PREPARED_WRITE_H_
#define WAYPOST_SERVER_CATALOG_PREPARED_WRITE_H_

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <variant>

#include "absl/status/statusor.h"
#include "server/query/indexed_world.h"
#include "server/store/store.h"

namespace waypost {

// A new world, an edit, or the version that a fork starts from.
using WritePayload = std::variant<WorldPtr, Delta, IndexedWorld>;

enum class IndexPolicy {
  kRequired,  // An edit fails if the repair of its index exceeds the memory budget.
  kOptional,  // The index is declined instead.
  kNoTree,    // A new world is built without `with_tree`.
  kDeferred,  // The result has no index. The caller repairs one later, from `changes`.
};

// What a write makes of a name. A default one deletes the graph.
struct PreparedWrite {
  std::optional<Origin> origin;
  IndexedWorld contents;
  // For an edit.
  std::shared_ptr<const Delta> delta;
  ChangeSet changes;
  std::size_t copied_bytes = 0;
  // The caller sets these.
  StepId step{};
  std::optional<double> lease_seconds;  // Empty keeps the name's lease, unless it is a create.
  std::string source;                   // For a fork.
};

// An edit requires `latest`. RESOURCE_EXHAUSTED if the result exceeds the deadline's memory budget.
absl::StatusOr<PreparedWrite> ApplyWrite(const IndexedWorld* latest, WritePayload payload,
                                         IndexPolicy policy, const Deadline& deadline);

}  // namespace waypost

#endif  // WAYPOST_SERVER_CATALOG_PREPARED_WRITE_H_
