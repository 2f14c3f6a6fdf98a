#include "server/base/worker_pool.h"

#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <memory>
#include <shared_mutex>
#include <utility>

namespace waypost {

namespace {

constexpr std::size_t kMostResumed = 3;

thread_local bool is_worker = false;

}  // namespace

WorkerPool::WorkerPool(std::size_t threads_per_caller, QueueLimits limits, int niceness)
    : threads_per_caller_(threads_per_caller), limits_(limits), niceness_(niceness) {}

WorkerPool::~WorkerPool() {
  const std::lock_guard lock(mutex_);
  stopping_ = true;
  wake_.notify_all();
}

bool WorkerPool::Submit(Caller caller, std::function<void()> task, bool may_shed) {
  const Clock::time_point now = Clock::now();
  std::unique_lock lock(mutex_);
  if (may_shed && IsOverloaded(caller, now)) {
    last_refusal_ = now;
    return false;
  }
  Push(caller, &CallerQueue::tasks, {std::move(task), now}, lock);
  return true;
}

void WorkerPool::Resume(Caller caller, std::function<void()> task) {
  std::unique_lock lock(mutex_);
  Push(caller, &CallerQueue::resumed, {std::move(task), Clock::now()}, lock);
}

void WorkerPool::Push(Caller caller, std::deque<Task> CallerQueue::* list, Task task,
                      std::unique_lock<std::mutex>& lock) {
  CallerQueue& queue = queues_[caller];
  queue.caller = caller;
  queue.connection = &connections_[caller.connection];
  queue.graph = &graphs_[caller.graph];
  if (queue.empty()) waiting_.push_back(&queue);
  (queue.*list).push_back(std::move(task));
  ++queue.connection->queued;
  ++queue.graph->queued;
  ++queued_;
  WakeWorker(lock);
}

// The worker that takes a task wakes the next.
void WorkerPool::WakeWorker(std::unique_lock<std::mutex>& lock) {
  const bool has_work = FindRunnable() != waiting_.end();
  if (has_work && !stopping_ && running_ == threads_.size() && running_ < 4 * threads_per_caller_)
    threads_.emplace_back(&WorkerPool::Work, this);
  lock.unlock();
  if (has_work) wake_.notify_one();
}

bool WorkerPool::IsStale(Clock::time_point since) const {
  return last_refusal_.load() > since &&
         std::chrono::duration<double>(Clock::now() - since).count() > limits_.wait_seconds;
}

bool WorkerPool::RunHereIfIdle(absl::FunctionRef<void()> task) {
  if (queued() > 0 || has_guest_.test_and_set()) return false;
  task();
  has_guest_.clear();
  return true;
}

void WorkerPool::Share(Caller caller, std::size_t helpers,
                       absl::FunctionRef<void(std::size_t)> work) {
  if (!is_worker) return work(0);
  struct Door {
    std::shared_mutex inside;
    std::atomic<bool> is_open = true;
  };
  const auto door = std::make_shared<Door>();
  std::unique_lock lock(mutex_);
  const std::size_t busy = std::max<std::size_t>(1, queued_ + running_);
  lock.unlock();
  for (std::size_t worker = 1; worker <= helpers && busy + worker <= threads_per_caller_;
       ++worker) {
    Submit(caller, [=] {
      const std::shared_lock entered(door->inside);
      if (door->is_open) work(worker);
    });
  }
  work(0);
  door->is_open = false;
  const std::lock_guard emptied(door->inside);
}

void WorkerPool::SubmitIfIdle(std::function<void()> task) {
  if (has_optional_task_.test_and_set()) return;
  Submit(Caller(), [this, task = std::move(task)] {
    task();
    has_optional_task_.clear();
  });
}

std::size_t WorkerPool::queued() const {
  const std::lock_guard lock(mutex_);
  return queued_;
}

bool WorkerPool::IsOverloaded(Caller caller, Clock::time_point now) const {
  if (queued_ >= 2 * limits_.tasks) return true;
  const auto queue = queues_.find(caller);
  // The second half of the capacity is for callers that have nothing waiting, and one connection
  // cannot take it all by naming many graphs.
  if (queue == queues_.end() || queue->second.tasks.empty()) {
    const auto connection = connections_.find(caller.connection);
    return connection != connections_.end() && 2 * connection->second.queued > 3 * limits_.tasks;
  }
  const std::deque<Task>& tasks = queue->second.tasks;
  return tasks.size() * queues_.size() >= limits_.tasks ||
         std::chrono::duration<double>(now - tasks.front().since).count() > limits_.wait_seconds;
}

std::deque<WorkerPool::CallerQueue*>::iterator WorkerPool::FindRunnable() {
  auto best = waiting_.end();
  std::size_t best_running = 2 * threads_per_caller_;
  for (auto next = waiting_.begin(); next != waiting_.end(); ++next) {
    const CallerQueue& queue = **next;
    if (queue.running < threads_per_caller_ &&
        queue.connection->running < 2 * threads_per_caller_ &&
        queue.graph->running < best_running) {
      best = next;
      best_running = queue.graph->running;
    }
    if (best_running == 0 || (graphs_.size() == 1 && queue.graph->running == best_running)) break;
  }
  return best;
}

void WorkerPool::Work() {
  is_worker = true;
  pthread_setname_np(pthread_self(), "worker");  // It would keep that of whichever started it.
  if (niceness_ > 0) setpriority(PRIO_PROCESS, gettid(), niceness_);  // On Linux, one thread's.
  for (std::unique_lock lock(mutex_);;) {
    const auto next = FindRunnable();
    if (next == waiting_.end()) {
      if (stopping_) return;
      wake_.wait(lock);
      continue;
    }
    CallerQueue& queue = **next;
    waiting_.erase(next);
    const bool begins =
        queue.resumed.empty() || (!queue.tasks.empty() && queue.resumed.size() < kMostResumed &&
                                  queue.tasks.front().since < queue.resumed.front().since);
    std::deque<Task>& list = begins ? queue.tasks : queue.resumed;
    std::function<void()> run = std::move(list.front().run);
    list.pop_front();
    if (!queue.empty()) waiting_.push_back(&queue);
    for (Usage* usage : {queue.connection, queue.graph}) {
      --usage->queued;
      ++usage->running;
    }
    ++queue.running;
    ++running_;
    --queued_;
    WakeWorker(lock);
    std::exchange(run, nullptr)();
    lock.lock();
    --running_;
    const Caller caller = queue.caller;
    if (--queue.connection->running + queue.connection->queued == 0)
      connections_.erase(caller.connection);
    if (--queue.graph->running + queue.graph->queued == 0) graphs_.erase(caller.graph);
    if (--queue.running == 0 && queue.empty()) queues_.erase(caller);
  }
}

}  // namespace waypost
