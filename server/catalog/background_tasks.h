// The threads that maintain a catalog.

#ifndef WAYPOST_SERVER_CATALOG_BACKGROUND_TASKS_H_
#define WAYPOST_SERVER_CATALOG_BACKGROUND_TASKS_H_

#include <functional>
#include <thread>
#include <vector>

#include "absl/status/status.h"
#include "server/catalog/catalog.h"

namespace waypost {

// Expires leases, evicts, rebuilds indexes, compacts the store and runs the commit log's tasks,
// from construction to destruction, which stops the catalog's background work. Each has a thread of
// its own, so that a long one delays none of the others.
class BackgroundTasks {
 public:
  // Receives a task's failure when it first occurs, and OK when it is over.
  using Reporter = std::function<void(const char* task, const absl::Status&)>;

  // `catalog` must outlive this.
  BackgroundTasks(Catalog& catalog, const Reporter& report, const PeerOptions& peers = {});
  ~BackgroundTasks() { catalog_.Stop(); }

 private:
  Catalog& catalog_;
  std::vector<std::jthread> threads_;
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_CATALOG_BACKGROUND_TASKS_H_
