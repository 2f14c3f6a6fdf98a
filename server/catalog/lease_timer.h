// The time that a graph has left.

#ifndef WAYPOST_SERVER_CATALOG_LEASE_TIMER_H_
#define WAYPOST_SERVER_CATALOG_LEASE_TIMER_H_

#include <mutex>

namespace waypost {

// It has no clock: time passes only when Elapse says so. Thread-safe.
class LeaseTimer {
 public:
  explicit LeaseTimer(double seconds) : seconds_(seconds), remaining_(seconds) {}

  double seconds() const { return seconds_; }

  // Returns false if it is too late.
  bool Renew() {
    const std::lock_guard lock(mutex_);
    if (remaining_ > 0) remaining_ = seconds_;
    return remaining_ > 0;
  }

  // Starts it over even so, for a renewal that another server has granted.
  void Restart() {
    const std::lock_guard lock(mutex_);
    remaining_ = seconds_;
  }

  // Returns whether the lease ran out at least `grace_seconds` ago.
  bool Elapse(double seconds, double grace_seconds) {
    const std::lock_guard lock(mutex_);
    remaining_ -= seconds;
    return remaining_ <= -grace_seconds;
  }

 private:
  const double seconds_;
  std::mutex mutex_;
  double remaining_;
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_CATALOG_LEASE_TIMER_H_
