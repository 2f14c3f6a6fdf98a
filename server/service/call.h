// The shapes that handlers take. Handlers know Protobuf but not gRPC.

#ifndef WAYPOST_SERVER_SERVICE_CALL_H_
#define WAYPOST_SERVER_SERVICE_CALL_H_

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/base/deadline.h"
#include "server/base/worker_pool.h"
#include "server/catalog/catalog.h"
#include "server/query/path_plan.h"

namespace waypost {

// A path query that has been decoded. The plan is unset until its agent's view exists.
struct PlannedPathQuery {
  PathSpec spec;
  std::optional<PathPlan> plan;
};

// What a handler may use. It outlives the handler and any pager that the handler returns.
struct Call {
  Catalog& catalog;
  WorkerPool& pool;  // The one that its queries run on.
  WorkerPool& background;
  Deadline deadline;
  std::function<bool(const std::string& graph)> may_read;
  // Takes a v1::Outcome, and whether `auto` ran a plain search for lack of an index.
  std::function<void(int outcome, bool is_plain_search)> count_path;
  Caller caller;
  std::shared_ptr<Signal> signal;  // Only where the answer is streamed.

  // The version that the request reads, pinned at admission. It is released when the handler
  // returns, so a pager keeps its own reference.
  absl::StatusOr<SnapshotPtr> snapshot = nullptr;
  // The request's first path queries, if PlanRequest has planned them.
  std::vector<PlannedPathQuery> planned_queries;
};

// A request with no more items than this may be bounded.
inline constexpr int kMaxBoundedItems = 16;

// Returns whether a request's work is bounded, so that it may run on the thread that read it.
// Requires call.snapshot. The handlers that can be bounded overload it.
template <typename Request>
bool PlanRequest(Call& /*call*/, const Request& /*request*/) {
  return false;
}

// Ends a handler that may return before its answer is ready. Called once, on any thread.
using Completion = std::function<void(const absl::Status&)>;

// What follows a pager's message.
enum class Next {
  kDone,
  kMore,
  kWait,  // There is no message. Ask again once the call's signal is notified.
};

inline Next MoreIf(bool more) { return more ? Next::kMore : Next::kDone; }

// Makes a streamed answer one message at a time, as fast as the caller reads, so that no answer is
// ever held whole as Protobuf. Fills an empty message. The request outlives it.
template <typename Response>
using Pager = std::function<absl::StatusOr<Next>(Response&)>;

// A long batch ends its message and gives up its worker this often, so that other callers get
// theirs.
class TimeSlice {
 public:
  std::chrono::nanoseconds elapsed() const { return std::chrono::steady_clock::now() - start_; }
  bool is_over() const { return elapsed() >= std::chrono::milliseconds(10); }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

// The bytes left in a message. Writers stop once they are used up, so one item may exceed them.
class ByteBudget {
 public:
  // Streamed messages stay well below the 4 MiB that gRPC's clients accept by default.
  static constexpr std::ptrdiff_t kMessageBytes = 1 << 20;

  explicit ByteBudget(std::ptrdiff_t bytes = kMessageBytes) : bytes_(bytes) {}

  bool has_room() const { return bytes_ > 0; }
  std::size_t room() const { return has_room() ? bytes_ : 0; }
  void Spend(std::size_t bytes) { bytes_ -= static_cast<std::ptrdiff_t>(bytes); }

 private:
  std::ptrdiff_t bytes_;
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_SERVICE_CALL_H_
