#include "server/service/watch_handler.h"

#include <chrono>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "common/status_macros.h"
#include "server/kinds/registry.h"
#include "server/service/item_stream.h"

namespace waypost {
namespace {

constexpr std::size_t kEventsPerMessage = 1000;
// Every watcher of a graph holds its own message at the same moment.
constexpr std::ptrdiff_t kWatchMessageBytes = 32 << 10;
// The catalog wakes watchers every 3 s.
constexpr std::chrono::seconds kMinHeartbeatGap(1);

class Watcher {
 public:
  Watcher(const Call& call, const v1::WatchGraphRequest& request, std::shared_ptr<EventLog> log,
          Version after, StepId after_step)
      : call_(call),
        request_(request),
        log_(std::move(log)),
        after_(after),
        first_step_(after_step) {
    log_->Subscribe(after_, call_.signal);
  }

  absl::StatusOr<Next> operator()(v1::WatchGraphResponse& response) {
    const auto add_event = [&](v1::EventKind kind, Version version, StepId step,
                               v1::Event message = {}) {
      message.set_kind(kind);
      message.set_version(version);
      message.set_history_id(std::to_underlying(step));
      *response.add_events() = std::move(message);
    };
    if (first_step_) {
      add_event(v1::EVENT_KIND_STARTED, after_, *std::exchange(first_step_, std::nullopt));
      return Next::kMore;
    }
    RETURN_IF_ERROR(call_.catalog.commit_log().CheckFresh(request_.graph()));
    log_->Subscribe(after_, call_.signal);
    ASSIGN_OR_RETURN(const std::vector<Event> events, log_->ReadAfter(after_, kEventsPerMessage));
    const Clock::time_point now = Clock::now();
    if (events.empty() && (!request_.heartbeats() || now - last_message_ < kMinHeartbeatGap))
      return Next::kWait;
    last_message_ = now;
    ByteBudget budget(call_.catalog.memory().IsFull(MemoryClass::kQuery) ? kWatchMessageBytes / 16
                                                                         : kWatchMessageBytes);
    for (const Event& event : events) {
      if (event.kind == Event::kDeleted) {
        add_event(v1::EVENT_KIND_DELETED, event.version, event.step);
        return Next::kDone;
      }
      add_event(event.delta ? v1::EVENT_KIND_EDITED : v1::EVENT_KIND_REPLACED, event.version,
                event.step, event.delta ? ReadChanges(event, budget) : v1::Event());
      if (changes_) break;
      after_ = event.version;
    }
    return Next::kMore;
  }

 private:
  using Clock = std::chrono::steady_clock;

  // Returns the next changes of an edit, and leaves `changes_` set if more remain.
  v1::Event ReadChanges(const Event& event, ByteBudget& budget) {
    if (!changes_) {
      event_ = event;
      remaining_count_ = event.delta->size();
      changes_ = std::make_shared<ItemStream<v1::Event>>([&](v1::Event& message) {
        return EncodeChanges(*event_.delta, *event_.schema, message);
      });
    }
    v1::Event message;
    remaining_count_ -= changes_->Read(budget, message);
    message.set_continues(remaining_count_ > 0);
    if (remaining_count_ > 0) return message;
    changes_ = nullptr;
    event_ = {};
    return message;
  }

  const Call& call_;
  const v1::WatchGraphRequest& request_;
  std::shared_ptr<EventLog> log_;
  Version after_;
  std::optional<StepId> first_step_;  // Until the first event is sent.
  Clock::time_point last_message_ = Clock::now();
  // While an edit is partly sent.
  Event event_{};
  std::shared_ptr<ItemStream<v1::Event>> changes_;
  std::size_t remaining_count_ = 0;
};

}  // namespace

absl::StatusOr<Pager<v1::WatchGraphResponse>> WatchGraph(const Call& call,
                                                         const v1::WatchGraphRequest& request) {
  ASSIGN_OR_RETURN(const std::shared_ptr<History> history, call.catalog.Find(request.graph()));
  if (request.has_after_history_id() && !request.has_after_version())
    return absl::InvalidArgumentError("after_history_id: requires after_version");
  const SnapshotPtr latest = history->GetLatest();
  const Version after = request.has_after_version() ? request.after_version() : latest->version();
  const absl::StatusOr<StepId> step =
      after == latest->version() ? latest->step() : history->GetStep(after);
  RETURN_IF_ERROR(At(step.status(), "after_version: "));
  if (request.has_after_history_id() && *step != static_cast<StepId>(request.after_history_id()))
    return absl::OutOfRangeError(DescribeHistoryBreak("after_history_id", after));
  return Watcher(call, request, history->events(), after, *step);
}

}  // namespace waypost
