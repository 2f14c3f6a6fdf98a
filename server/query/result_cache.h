// Whole-graph results, each computed once for as long as it is kept.

#ifndef WAYPOST_SERVER_QUERY_RESULT_CACHE_H_
#define WAYPOST_SERVER_QUERY_RESULT_CACHE_H_

#include <condition_variable>
#include <cstddef>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "common/status_macros.h"
#include "server/base/deadline.h"
#include "server/kinds/world.h"

namespace waypost {

// Keeps the most recently used results that fit its capacity, and finds any other for as long as a
// caller holds it. A result goes by its graph and its
// `kind`, which must always stand for the same type. Thread-safe.
class ResultCache {
 public:
  explicit ResultCache(std::size_t capacity) : capacity_(capacity) {}

  // Returns the result, from `compute()` unless it is kept or another caller is computing it. A
  // failure goes only to the caller that met it, and the next one tries again.
  template <typename T>
  absl::StatusOr<std::shared_ptr<const T>> Get(const World& world, const std::string& kind,
                                               const Deadline& deadline,
                                               absl::FunctionRef<absl::StatusOr<T>()> compute) {
    const auto erased = [&]() -> absl::StatusOr<Result> {
      ASSIGN_OR_RETURN(T value, compute());
      const std::size_t bytes = value.bytes();
      return Result{std::make_shared<const T>(std::move(value)), bytes};
    };
    ASSIGN_OR_RETURN(const Value value, GetErased(world, kind, deadline, erased));
    return std::static_pointer_cast<const T>(value);
  }

  // Returns null unless the result is ready.
  template <typename T>
  std::shared_ptr<const T> Peek(const World& world, const std::string& kind) {
    return std::static_pointer_cast<const T>(PeekErased(world, kind));
  }

  // Drops the least recently used results until they total `bytes`. Returns whether it dropped any.
  bool Evict(std::size_t bytes);

  // Drops the results of graphs that are gone.
  void Sweep();

  std::size_t capacity() const { return capacity_; }
  std::size_t bytes() const;

 private:
  using Value = std::shared_ptr<const void>;
  using Key = std::pair<const void*, std::string>;
  struct Result {
    Value value;
    std::size_t bytes = 0;
  };
  struct Slot {
    std::weak_ptr<const void> world;  // Also keeps the key's address from being used again.
    std::weak_ptr<const void> held;
    Result kept;
    std::list<Key>::iterator use;  // While it is kept.
    bool computing = true;
    Value fresh;  // For those that waited for it, who share the slot.
  };

  absl::StatusOr<Value> GetErased(const World& world, const std::string& kind,
                                  const Deadline& deadline,
                                  absl::FunctionRef<absl::StatusOr<Result>()> compute);
  Value PeekErased(const World& world, const std::string& kind);
  // These require the lock. Drop returns the result, to be freed after the lock is.
  Value Use(Slot& slot);
  Value Drop(Slot& slot);

  const std::size_t capacity_;
  mutable std::mutex mutex_;
  std::condition_variable computed_;
  std::map<Key, std::shared_ptr<Slot>> slots_;
  std::list<Key> uses_;  // The least recent first.
  std::size_t bytes_ = 0;
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_QUERY_RESULT_CACHE_H_
