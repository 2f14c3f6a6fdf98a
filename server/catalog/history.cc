#include "server/catalog/history.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <utility>

#include "absl/strings/str_cat.h"
#include "common/status_macros.h"

namespace waypost {

Event CreateEvent(const KeptVersion& version, std::shared_ptr<const GraphSchema> schema,
                  std::shared_ptr<const Delta> delta) {
  return {.kind = delta ? Event::kEdited : Event::kReplaced,
          .version = version.version,
          .step = version.step,
          .delta = std::move(delta),
          .schema = std::move(schema)};
}

History::History(KeptVersion first, Retention retention)
    : retention_(retention),
      events_(std::make_shared<EventLog>(first.version, first.step, retention.versions)) {
  kept_.push_back({std::move(first)});
}

SnapshotPtr History::GetLatest() const {
  const std::lock_guard lock(mutex_);
  return kept_.back().snapshot;
}

KeptVersion History::GetOldest() const {
  const std::lock_guard lock(mutex_);
  return kept_.front();
}

std::size_t History::old_bytes() const {
  const std::lock_guard lock(mutex_);
  return kept_bytes_;
}

absl::StatusOr<SnapshotPtr> History::Pin(ReadAt at, const Deadline& deadline) {
  for (std::unique_lock lock(mutex_);; lock.lock()) {
    ASSIGN_OR_RETURN(const std::size_t index, FindIndex(at));
    if (kept_[index].snapshot) return kept_[index].snapshot;
    const KeptVersion unloaded = kept_[index];
    lock.unlock();
    RETURN_IF_ERROR(deadline.Check());
    const std::unique_lock load_lock(
        unloaded.loader->mutex, std::chrono::system_clock::now() + std::chrono::milliseconds(20));
    if (!load_lock) continue;
    if (auto loaded = PinIfLoaded(at); !loaded.ok() || *loaded) return loaded;

    ASSIGN_OR_RETURN(IndexedWorld contents, unloaded.loader->load(deadline));
    auto snapshot =
        std::make_shared<const Snapshot>(unloaded.version, unloaded.step, std::move(contents));
    const std::lock_guard publish_lock(mutex_);
    if (const absl::StatusOr<std::size_t> found = FindIndex(at); found.ok())
      kept_[*found].snapshot = snapshot;
    return snapshot;
  }
}

absl::StatusOr<SnapshotPtr> History::PinIfLoaded(ReadAt at) const {
  const std::lock_guard lock(mutex_);
  ASSIGN_OR_RETURN(const std::size_t index, FindIndex(at));
  return kept_[index].snapshot;
}

absl::StatusOr<StepId> History::GetStep(Version version) const {
  if (const std::optional<StepId> step = events_->FindStep(version)) return *step;
  const std::lock_guard lock(mutex_);  // A version is visible a moment before its event is.
  ASSIGN_OR_RETURN(const std::size_t index, FindIndex({ReadAt::kExactly, version}));
  return kept_[index].step;
}

std::optional<Version> History::FindVersion(StepId step) const {
  const std::lock_guard lock(mutex_);
  const auto found = std::find_if(kept_.rbegin(), kept_.rend(),
                                  [&](const Kept& kept) { return kept.step == step; });
  return found == kept_.rend() ? std::nullopt : std::optional(found->version);
}

void History::Append(KeptVersion next, Event event, std::size_t copied_bytes) {
  static std::atomic<std::uint64_t> next_sequence = 0;
  std::unique_lock lock(mutex_);
  Kept& previous = kept_.back();
  if (!event.delta) {
    // A replacement shares nothing with what it replaces, unless it only undoes edits.
    auto kept = kept_.rbegin();
    while (kept->edited && kept->step != next.step && kept + 1 != kept_.rend()) ++kept;
    copied_bytes =
        kept->step == next.step || !previous.snapshot ? 0 : previous.snapshot->EstimateBytes();
  }
  previous.bytes = copied_bytes + (event.delta ? event.delta->bytes() : 0);
  previous.sequence = next_sequence++;
  kept_bytes_ += previous.bytes;
  kept_.push_back({std::move(next), 0, event.delta != nullptr});
  events_->Append(std::move(event), Trim(lock));
}

void History::Refresh(SnapshotPtr latest, std::size_t copied_bytes) {
  std::unique_lock lock(mutex_);
  kept_.back().snapshot.swap(latest);
  if (kept_.size() > 1) {
    kept_[kept_.size() - 2].bytes += copied_bytes;
    kept_bytes_ += copied_bytes;
  }
  Trim(lock);
}

void History::Close() {
  const SnapshotPtr latest = GetLatest();
  events_->Append({.kind = Event::kDeleted, .version = latest->version(), .step = latest->step()},
                  GetOldest().version);
}

void History::UnloadVersions() {
  std::vector<SnapshotPtr> unloaded;  // Freed after the lock is.
  const std::lock_guard lock(mutex_);
  for (Kept& kept : kept_) {
    if (kept.loader && kept.snapshot) unloaded.push_back(std::move(kept.snapshot));
  }
}

std::vector<History::EvictionCandidate> History::ListEvictionCandidates() const {
  const std::lock_guard lock(mutex_);
  std::vector<EvictionCandidate> candidates;
  for (std::size_t i = 0; i + 1 < kept_.size(); ++i) {
    const Kept& kept = kept_[i];
    if (kept.snapshot || kept.bytes > 0)
      candidates.push_back({kept.sequence, kept.version, kept.bytes});
  }
  return candidates;
}

void History::EvictThrough(Version version) {
  std::unique_lock lock(mutex_);
  events_->Trim(Trim(lock, version + 1), EventLog::kMaxBacklogBytes);
}

absl::StatusOr<std::size_t> History::FindIndex(ReadAt at) const {
  const Version oldest = kept_.front().version;
  const Version latest = kept_.back().version;
  const Version version = at.kind == ReadAt::kExactly ? at.version : std::max(at.version, latest);
  if (oldest <= version && version <= latest) return version - oldest;
  return absl::OutOfRangeError(
      absl::StrCat("version ", version, version < oldest ? " is not kept" : " does not exist yet",
                   "; the oldest that is kept is ", oldest, " and the latest is ", latest));
}

Version History::Trim(std::unique_lock<std::mutex>& lock, Version min_version) {
  std::vector<Kept> dropped;  // Freed after the lock is.
  while (kept_.size() > 1 &&
         (kept_.size() > retention_.versions || kept_bytes_ > retention_.bytes ||
          kept_.front().version < min_version)) {
    kept_bytes_ -= kept_.front().bytes;
    dropped.push_back(std::move(kept_.front()));
    kept_.pop_front();
  }
  const Version oldest = kept_.front().version;
  lock.unlock();
  return oldest;
}

}  // namespace waypost
