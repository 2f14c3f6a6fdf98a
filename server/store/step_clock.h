// Ids of steps that other servers do not use, nor this one again after a restore.

#ifndef WAYPOST_SERVER_STORE_STEP_CLOCK_H_
#define WAYPOST_SERVER_STORE_STEP_CLOCK_H_

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <mutex>
#include <random>

#include "server/store/store.h"

namespace waypost {

// Thread-safe. An id is a tick of 128 microseconds, and then 18 random bits that stand for this
// object. Two servers can make the same id only if they drew the same bits, and the store's keys
// then abort the second write.
class StepClock {
 public:
  // Returns an id above all that were returned or seen.
  StepId Next() {
    const auto now = std::chrono::floor<Tick>(std::chrono::system_clock::now().time_since_epoch());
    const std::lock_guard lock(mutex_);
    tick_ = std::max(tick_ + 1, now.count());
    return StepId{tick_ << kTagBits | tag_};
  }

  void See(StepId id) {
    const std::lock_guard lock(mutex_);
    tick_ = std::max(tick_, static_cast<std::int64_t>(id) >> kTagBits);
  }

 private:
  using Tick = std::chrono::duration<std::int64_t, std::ratio<128, 1'000'000>>;
  static constexpr int kTagBits = 18;

  const std::int64_t tag_ = std::random_device()() % (1 << kTagBits);
  std::mutex mutex_;
  std::int64_t tick_ = 0;
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_STORE_STEP_CLOCK_H_
