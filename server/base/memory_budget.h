// One budget for the resident memory of the process. docs/operations.md gives the policy.

#ifndef WAYPOST_SERVER_BASE_MEMORY_BUDGET_H_
#define WAYPOST_SERVER_BASE_MEMORY_BUDGET_H_

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

namespace waypost {

// Returns the memory that the kernel counts against the process.
std::size_t GetResidentBytes();
// Returns the allocator's free pages to the kernel.
void PurgeFreePages();

// Returns the lowest limit of the process's control groups, or else the machine's memory.
std::size_t GetMemoryLimit();

// The percentage of the budget up to which a kind of work may allocate. So graphs leave room for
// queries, and queries for small writes.
enum class MemoryClass { kGraph = 85, kQuery = 95, kSmallWrite = 100, kRemoval = 110 };

// Usage is measured, not estimated: it is resident memory plus the reservations in force. Work
// normally reaches the budget through its Deadline. Thread-safe.
class MemoryBudget {
 public:
  // Frees about `bytes` of what can be recomputed or dropped. Returns whether a second call
  // could free more.
  using Evictor = std::function<bool(std::size_t bytes)>;
  // Counts against the budget until its last copy is destroyed, which must precede the budget's.
  using Reservation = std::shared_ptr<void>;

  struct Request {
    std::size_t bytes = 0;
    MemoryClass memory_class = MemoryClass::kQuery;
    // A caller that holds a reservation never waits, since others may be waiting for that one.
    bool holds_reservation = false;
  };

  // Each of `evictors` is exhausted before the next is called.
  explicit MemoryBudget(std::size_t bytes = SIZE_MAX, std::vector<Evictor> evictors = {})
      : bytes_(bytes), evictors_(std::move(evictors)) {}

  std::size_t bytes() const { return bytes_; }

  // Returns how much more `memory_class` may allocate without eviction, as of up to 1 ms ago.
  std::size_t GetAvailableBytes(MemoryClass memory_class) const;
  // The same for whether resident memory alone has reached the limit of `memory_class`.
  bool IsFull(MemoryClass memory_class) const {
    return GetRecentResidentBytes() >= GetLimit(memory_class);
  }

  // If the request does not fit: evicts, then waits for other reservations to end, and then fails
  // with RESOURCE_EXHAUSTED. An error from `check_deadline` ends the wait. The caller must hold no
  // lock that the evictor takes.
  absl::StatusOr<Reservation> Reserve(const Request& request,
                                      absl::FunctionRef<absl::Status()> check_deadline);

  // As Reserve, but only checks that usage is within the limit, which is cheap while it is.
  absl::Status Check(const Request& request, absl::FunctionRef<absl::Status()> check_deadline);

  // Returns a reservation of no bytes. It tells others that resident memory will be freed, as that
  // of a result which is being streamed, and so is worth waiting for.
  Reservation MarkTransient();

  // Evicts until `bytes` more would fit in `memory_class`, and returns whether they do.
  bool Evict(MemoryClass memory_class, std::size_t bytes = 0);

 private:
  using Clock = std::chrono::steady_clock;

  std::size_t GetLimit(MemoryClass memory_class) const;
  std::size_t MeasureResidentBytes() const;
  std::size_t GetRecentResidentBytes() const;
  Reservation AddReservation(std::size_t bytes);  // Requires `mutex_`.

  const std::size_t bytes_;
  const std::vector<Evictor> evictors_;
  mutable std::atomic<std::size_t> resident_bytes_ = 0;
  mutable std::atomic<Clock::time_point> measured_at_;
  std::mutex eviction_mutex_;

  std::mutex mutex_;  // Guards changes to what follows.
  std::condition_variable released_;
  std::atomic<std::size_t> reserved_bytes_ = 0;
  std::size_t reservation_count_ = 0;
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_BASE_MEMORY_BUDGET_H_
