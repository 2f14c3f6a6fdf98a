// What a graph's recent versions changed, for watchers to read at their own pace.

#ifndef WAYPOST_SERVER_CATALOG_EVENT_LOG_H_
#define WAYPOST_SERVER_CATALOG_EVENT_LOG_H_

#include <cstddef>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "server/catalog/signal.h"
#include "server/kinds/world.h"
#include "server/store/store.h"

namespace waypost {

struct Event {
  enum Kind { kEdited, kReplaced, kDeleted };

  Kind kind;
  Version version;
  StepId step{};  // That of `version`.
  // For kEdited.
  std::shared_ptr<const Delta> delta;
  std::shared_ptr<const GraphSchema> schema;
};

// Thread-safe. It holds no graph, so a stalled watcher keeps none alive.
class EventLog {
 public:
  // The margin of events that it keeps for a watcher that is behind.
  static constexpr std::size_t kMaxBacklogBytes = 16 << 20;

  // Small events of the last `resumable_versions` are kept even once those versions are evicted, so
  // that a watcher can resume.
  explicit EventLog(Version first, StepId first_step = {}, std::size_t resumable_versions = 0)
      : resumable_versions_(resumable_versions), begins_after_(first), first_step_(first_step) {}

  // Returns the step of a version after which a watch can start.
  std::optional<StepId> FindStep(Version version);

  // Notes that a watcher has the events up to `version`, which must not be in the future. For as
  // long as it lives, `watcher` is notified of each new one.
  void Subscribe(Version version, const std::shared_ptr<Signal>& watcher);

  // Returns up to `limit` events that follow `version`. OUT_OF_RANGE if the next has been dropped.
  absl::StatusOr<std::vector<Event>> ReadAfter(Version version, std::size_t limit);

  // Keeps every event after `oldest_kept`, and a bounded margin of those that a watcher has yet to
  // read, so that a burst of edits does not shake off a healthy one.
  void Append(Event event, Version oldest_kept);

  // Drops events as Append does, with a margin of `max_backlog_bytes`.
  void Trim(Version oldest_kept, std::size_t max_backlog_bytes);

  // Notifies every watcher, though there is no event.
  void NotifyWatchers();

  // Ends every watch with OUT_OF_RANGE.
  void Abandon();

 private:
  void Wake(std::unique_lock<std::mutex>& lock);
  // These require the lock.
  void ForgetGoneWatchers();
  void DropEvents(Version oldest_kept, std::size_t max_backlog_bytes);

  const std::size_t resumable_versions_;
  std::mutex mutex_;
  std::deque<Event> events_;
  Version begins_after_;
  StepId first_step_;  // That of `begins_after_`.
  std::size_t bytes_ = 0;
  std::map<std::weak_ptr<Signal>, Version, std::owner_less<>> watchers_;
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_CATALOG_EVENT_LOG_H_
