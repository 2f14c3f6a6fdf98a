// Parallelism over the two halves of a tree.

#ifndef WAYPOST_SERVER_INDEX_FORK_JOIN_H_
#define WAYPOST_SERVER_INDEX_FORK_JOIN_H_

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <thread>

namespace waypost {

// Runs `work(0)` and `work(1)`: at once if `worthwhile` and a core is free, and otherwise in turn.
// SetIndexThreadCount limits the threads that it starts.
template <typename Work>
void ForBothSides(bool worthwhile, const Work& work);

namespace internal {

inline std::atomic<int> spare_cores = static_cast<int>(std::thread::hardware_concurrency()) - 1;

inline bool TakeSpareCore() {
  int spare = spare_cores.load();
  while (spare > 0 && !spare_cores.compare_exchange_weak(spare, spare - 1)) {
  }
  return spare > 0;
}

}  // namespace internal

// Limits the threads that ForBothSides starts, across the process, to `thread_count` - 1. The
// default count is that of the cores. Call before any index is built.
inline void SetIndexThreadCount(std::size_t thread_count) {
  internal::spare_cores = static_cast<int>(std::max<std::size_t>(thread_count, 1)) - 1;
}

template <typename Work>
void ForBothSides(bool worthwhile, const Work& work) {
  if (!worthwhile || !internal::TakeSpareCore()) {
    work(0);
    work(1);
    return;
  }
  // Whichever side finishes first frees a core, for the other side's halves to take.
  std::atomic_flag one_is_done;
  const auto run = [&](int side) {
    work(side);
    if (!one_is_done.test_and_set()) ++internal::spare_cores;
  };
  const std::jthread other(run, 1);
  run(0);
}

}  // namespace waypost

#endif  // WAYPOST_SERVER_INDEX_FORK_JOIN_H_
