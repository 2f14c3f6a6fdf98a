// Wakes a caller that waits without holding a thread.

#ifndef WAYPOST_SERVER_CATALOG_SIGNAL_H_
#define WAYPOST_SERVER_CATALOG_SIGNAL_H_

#include <functional>
#include <mutex>
#include <utility>

namespace waypost {

// Thread-safe. A Notify that comes before Await is remembered.
class Signal {
 public:
  // Calls `wake` once, on this thread or on the notifier's. One caller may wait at a time.
  void Await(std::function<void()> wake) {
    std::unique_lock lock(mutex_);
    if (!std::exchange(notified_, false)) {
      wake_ = std::move(wake);
      return;
    }
    lock.unlock();
    wake();
  }

  void Notify() {
    std::unique_lock lock(mutex_);
    const std::function<void()> wake = std::exchange(wake_, nullptr);
    notified_ = !wake;
    lock.unlock();
    if (wake) wake();
  }

 private:
  std::mutex mutex_;
  std::function<void()> wake_;
  bool notified_ = false;
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_CATALOG_SIGNAL_H_
