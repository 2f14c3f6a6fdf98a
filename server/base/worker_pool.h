// Threads that do the work of calls, so that gRPC's own threads never block.

#ifndef WAYPOST_SERVER_BASE_WORKER_POOL_H_
#define WAYPOST_SERVER_BASE_WORKER_POOL_H_

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <thread>
#include <unordered_map>
#include <vector>

#include "absl/functional/function_ref.h"

namespace waypost {

// On whose behalf a task runs. Both are hashes.
struct Caller {
  auto operator<=>(const Caller&) const = default;

  std::size_t connection = 0;
  std::size_t graph = 0;
};

struct QueueLimits {
  std::size_t tasks = 1024;
  double wait_seconds = 1;
};

// Serves each caller's tasks in order, and callers in rotation, starting with those whose graph has
// the fewest tasks running. A caller gets at most a quarter of the threads, and a connection or a
// graph at most half, so even their longest tasks leave some for the others. Thread-safe.
// Destroying it finishes the tasks that are queued.
class WorkerPool {
 public:
  // Threads start as they are needed. Those with a higher `niceness` get the processor only as
  // others leave it.
  WorkerPool(std::size_t threads_per_caller, QueueLimits limits, int niceness = 0);
  ~WorkerPool();

  // Refuses `task` if it `may_shed`, and the caller's share of the queue is full or has waited too
  // long.
  bool Submit(Caller caller, std::function<void()> task, bool may_shed = false);
  // For the next part of a request that has begun. A caller with a few of these waiting begins no
  // more, or else under overload all its requests would expire half done.
  void Resume(Caller caller, std::function<void()> task);
  // Whether a request that was submitted at `since` has waited too long, while others are refused.
  bool IsStale(std::chrono::steady_clock::time_point since) const;
  // Runs `task` on this thread, unless tasks are queued or another thread is doing the same. So
  // gRPC, which has at least two threads, always keeps one for the network.
  bool RunHereIfIdle(absl::FunctionRef<void()> task);
  // Runs `work(0)` on this thread and, meanwhile, `work(n)` on up to `helpers` idle ones, each with
  // its own n below threads_per_caller(). Returns when all that began are done; no other will. A
  // thread that is not a worker must not wait, so it gets no help.
  void Share(Caller caller, std::size_t helpers, absl::FunctionRef<void(std::size_t)> work);
  // Submits `task` unless the last one given here is still to finish.
  void SubmitIfIdle(std::function<void()> task);

  std::size_t threads_per_caller() const { return threads_per_caller_; }
  std::size_t queued() const;

 private:
  using Clock = std::chrono::steady_clock;
  struct Task {
    std::function<void()> run;
    Clock::time_point since;
  };
  struct Usage {
    std::size_t queued = 0;
    std::size_t running = 0;
  };
  struct CallerQueue {
    bool empty() const { return tasks.empty() && resumed.empty(); }

    Caller caller;
    Usage* connection = nullptr;
    Usage* graph = nullptr;
    std::deque<Task> tasks;
    std::deque<Task> resumed;
    std::size_t running = 0;
  };

  // These require the lock.
  bool IsOverloaded(Caller caller, Clock::time_point now) const;
  // Returns the position in `waiting_` of the queue to serve next, or its end.
  std::deque<CallerQueue*>::iterator FindRunnable();
  // These two release it.
  void Push(Caller caller, std::deque<Task> CallerQueue::* list, Task task,
            std::unique_lock<std::mutex>& lock);
  void WakeWorker(std::unique_lock<std::mutex>& lock);

  void Work();

  const std::size_t threads_per_caller_;
  const QueueLimits limits_;
  const int niceness_;
  mutable std::mutex mutex_;
  std::condition_variable wake_;
  std::map<Caller, CallerQueue> queues_;
  std::unordered_map<std::size_t, Usage> connections_;
  std::unordered_map<std::size_t, Usage> graphs_;
  std::deque<CallerQueue*> waiting_;  // Those that are not empty, the least recently served first.
  std::size_t queued_ = 0;
  std::size_t running_ = 0;
  std::atomic<Clock::time_point> last_refusal_;
  bool stopping_ = false;
  std::atomic_flag has_optional_task_;
  std::atomic_flag has_guest_;
  std::vector<std::jthread> threads_;
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_BASE_WORKER_POOL_H_
