// One version of one graph.

#ifndef WAYPOST_SERVER_CATALOG_SNAPSHOT_H_
#define WAYPOST_SERVER_CATALOG_SNAPSHOT_H_

#include <memory>
#include <utility>

#include "server/catalog/lease_timer.h"
#include "server/query/indexed_world.h"
#include "server/store/store.h"

namespace waypost {

// Immutable and thread-safe. A request pins one, and reads it without a lock.
class Snapshot : public IndexedWorld {
 public:
  Snapshot(Version version, StepId step, IndexedWorld contents,
           std::shared_ptr<LeaseTimer> lease = nullptr)
      : IndexedWorld(std::move(contents)),
        version_(version),
        step_(step),
        lease_(std::move(lease)) {}

  Version version() const { return version_; }
  StepId step() const { return step_; }
  // Null if the graph has none. Each version passes it to the next.
  const std::shared_ptr<LeaseTimer>& lease() const { return lease_; }

 private:
  Version version_;
  StepId step_;
  std::shared_ptr<LeaseTimer> lease_;
};

using SnapshotPtr = std::shared_ptr<const Snapshot>;

}  // namespace waypost

#endif  // WAYPOST_SERVER_CATALOG_SNAPSHOT_H_
