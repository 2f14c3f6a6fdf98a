// Each thread's working memory for searches.

#ifndef WAYPOST_SERVER_SEARCH_WORKSPACE_H_
#define WAYPOST_SERVER_SEARCH_WORKSPACE_H_

#include <chrono>

#include "server/search/search_tree.h"

namespace waypost {

// Access to the calling thread's search trees, which are not freed while a lock exists. Locks may
// nest, and then give the same trees.
class WorkspaceLock {
 public:
  struct Workspace;

  WorkspaceLock();
  WorkspaceLock(const WorkspaceLock&) = delete;
  WorkspaceLock& operator=(const WorkspaceLock&) = delete;
  ~WorkspaceLock();

  SearchTree& forward() const;
  SearchTree& backward() const;

 private:
  Workspace& workspace_;
};

// Frees the search trees of each thread that has held no WorkspaceLock for `min_idle_time`, unless
// they take under 256 KiB. Returns whether it freed any. Thread-safe.
bool FreeIdleWorkspaces(std::chrono::steady_clock::duration min_idle_time = {});

}  // namespace waypost

#endif  // WAYPOST_SERVER_SEARCH_WORKSPACE_H_
