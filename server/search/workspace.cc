#include "server/search/workspace.h"

#include <atomic>
#include <cstddef>
#include <mutex>
#include <set>
#include <thread>
#include <utility>
#include <vector>

namespace waypost {
namespace {

// Short searches would allocate smaller trees again at once, so freeing those reclaims nothing.
constexpr std::size_t kMinFreedWorkspaceBytes = 256 << 10;

struct WorkspaceRegistry {
  std::mutex mutex;
  std::set<WorkspaceLock::Workspace*> workspaces;
};

// Never destroyed, since a thread may exit after main returns.
WorkspaceRegistry& GetWorkspaceRegistry() {
  static auto* const registry = new WorkspaceRegistry();
  return *registry;
}

}  // namespace

struct WorkspaceLock::Workspace {
  Workspace() {
    const std::lock_guard lock(GetWorkspaceRegistry().mutex);
    GetWorkspaceRegistry().workspaces.insert(this);
  }
  ~Workspace() {
    const std::lock_guard lock(GetWorkspaceRegistry().mutex);
    GetWorkspaceRegistry().workspaces.erase(this);
  }

  static Workspace& GetForThread() {
    thread_local Workspace workspace;
    return workspace;
  }

  int lock_count = 0;  // Only the owning thread accesses it.
  // Guards what follows. Not a mutex, because a search may call FreeIdleWorkspaces while holding
  // it.
  std::atomic_flag is_locked;
  std::chrono::steady_clock::time_point last_used_at;
  SearchTree forward;
  SearchTree backward;
};

WorkspaceLock::WorkspaceLock() : workspace_(Workspace::GetForThread()) {
  if (workspace_.lock_count++ > 0) return;
  while (workspace_.is_locked.test_and_set(std::memory_order_acquire)) std::this_thread::yield();
}

WorkspaceLock::~WorkspaceLock() {
  if (--workspace_.lock_count > 0) return;
  workspace_.last_used_at = std::chrono::steady_clock::now();
  workspace_.is_locked.clear(std::memory_order_release);
}

SearchTree& WorkspaceLock::forward() const { return workspace_.forward; }
SearchTree& WorkspaceLock::backward() const { return workspace_.backward; }

bool FreeIdleWorkspaces(std::chrono::steady_clock::duration min_idle_time) {
  std::vector<SearchTree> freed;  // Destroyed after every lock is released.
  WorkspaceRegistry& registry = GetWorkspaceRegistry();
  const std::lock_guard lock(registry.mutex);
  for (WorkspaceLock::Workspace* const workspace : registry.workspaces) {
    if (workspace->is_locked.test_and_set(std::memory_order_acquire)) continue;
    if (workspace->forward.bytes() + workspace->backward.bytes() >= kMinFreedWorkspaceBytes &&
        std::chrono::steady_clock::now() - workspace->last_used_at >= min_idle_time) {
      freed.push_back(std::exchange(workspace->forward, {}));
      freed.push_back(std::exchange(workspace->backward, {}));
    }
    workspace->is_locked.clear(std::memory_order_release);
  }
  return !freed.empty();
}

}  // namespace waypost
