// Group commit: callers that arrive while one batch is being processed form the next.

#ifndef WAYPOST_SERVER_BASE_GROUP_COMMIT_QUEUE_H_
#define WAYPOST_SERVER_BASE_GROUP_COMMIT_QUEUE_H_

#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <utility>
#include <vector>

namespace waypost {

// Thread-safe. It has no thread of its own, so a lone caller pays for no hand-off.
template <typename Job>
class GroupCommitQueue {
 public:
  // Returns once `job` has been processed. One caller of each batch calls its own
  // `process(std::vector<Job*>)`, with the jobs in order of arrival. Batches never overlap.
  template <typename Process>
  void Run(Job& job, const Process& process) {
    std::unique_lock lock(mutex_);
    waiting_.push_back(&job);
    const std::uint64_t batch = started_;
    finished_changed_.wait(lock, [&] { return finished_ > batch || finished_ == started_; });
    if (finished_ > batch) return;
    ++started_;
    const std::vector<Job*> jobs = std::exchange(waiting_, {});
    lock.unlock();
    process(jobs);
    lock.lock();
    ++finished_;
    finished_changed_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable finished_changed_;
  std::vector<Job*> waiting_;
  std::uint64_t started_ = 0;
  std::uint64_t finished_ = 0;
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_BASE_GROUP_COMMIT_QUEUE_H_
