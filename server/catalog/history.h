// The kept versions of one graph, from its creation to its deletion, and what each changed.

#ifndef WAYPOST_SERVER_CATALOG_HISTORY_H_
#define WAYPOST_SERVER_CATALOG_HISTORY_H_

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "server/catalog/event_log.h"
#include "server/catalog/snapshot.h"

namespace waypost {

struct ReadAt {
  enum Kind { kAtLeast, kExactly };

  Kind kind = kAtLeast;
  Version version = 0;
};

// Limits on one graph's old versions. The latest is always kept.
struct Retention {
  std::size_t versions = 64;
  std::size_t bytes = std::size_t{512} << 20;
};

// A version that is in memory, or that a restart left to be loaded when it is first read.
struct KeptVersion {
  struct Loader {
    std::function<absl::StatusOr<IndexedWorld>(const Deadline&)> load;
    std::timed_mutex mutex;  // Held while `load` runs.
  };

  static KeptVersion Of(SnapshotPtr snapshot) {
    return {snapshot->version(), snapshot->step(), std::move(snapshot)};
  }

  Version version = 0;
  StepId step{};
  SnapshotPtr snapshot;  // If there is a loader, this is only a cache of its result.
  std::shared_ptr<Loader> loader;
};

// Returns the event of a version: an edit if there is a `delta`, or else a replacement.
Event CreateEvent(const KeptVersion& version, std::shared_ptr<const GraphSchema> schema,
                  std::shared_ptr<const Delta> delta);

// Thread-safe, with one writer at a time. Its lock is held only to copy pointers, so readers never
// wait for the work of a write. The latest version must be in memory before any is read.
class History {
 public:
  struct EvictionCandidate {
    std::uint64_t sequence;  // Orders the versions of all graphs by when they were superseded.
    Version version;
    std::size_t bytes;
  };

  History(KeptVersion first, Retention retention);

  SnapshotPtr GetLatest() const;
  KeptVersion GetOldest() const;
  // About how much memory the old versions hold beyond the latest's.
  std::size_t old_bytes() const;
  // OUT_OF_RANGE, naming the kept versions, if there is none such. Loads the version if necessary.
  absl::StatusOr<SnapshotPtr> Pin(ReadAt at, const Deadline& deadline = {});
  // The same, but returns null for a version that would have to be loaded.
  absl::StatusOr<SnapshotPtr> PinIfLoaded(ReadAt at) const;

  // Returns the step of a version after which a watch can start. Fails as Pin does.
  absl::StatusOr<StepId> GetStep(Version version) const;
  // Returns the newest kept version that is this step.
  std::optional<Version> FindVersion(StepId step) const;

  const std::shared_ptr<EventLog>& events() const { return events_; }

  // Publishes the next version. If it is an edit, that copied about `copied_bytes`.
  void Append(KeptVersion next, Event event, std::size_t copied_bytes);
  // Swaps in the latest version with a better index, which took `copied_bytes`.
  void Refresh(SnapshotPtr latest, std::size_t copied_bytes);
  // Tells watchers that the graph is deleted.
  void Close();

  // Frees the versions that can be loaded again.
  void UnloadVersions();
  // Returns the old versions that hold memory.
  std::vector<EvictionCandidate> ListEvictionCandidates() const;
  // Drops an old version and those before it. A call that has pinned one keeps it until it ends.
  void EvictThrough(Version version);

 private:
  struct Kept : KeptVersion {
    std::size_t bytes = 0;  // About how much dropping it would free.
    bool edited = false;    // Whether an edit made it.
    std::uint64_t sequence = 0;
  };

  // Requires the lock. Returns an index into `kept_`.
  absl::StatusOr<std::size_t> FindIndex(ReadAt at) const;
  // Drops the versions below `min_version` and those that retention no longer allows, releases the
  // lock, and returns the oldest version left.
  Version Trim(std::unique_lock<std::mutex>& lock, Version min_version = 0);

  const Retention retention_;
  mutable std::mutex mutex_;
  std::deque<Kept> kept_;
  std::size_t kept_bytes_ = 0;
  const std::shared_ptr<EventLog> events_;
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_CATALOG_HISTORY_H_
