#include "server/catalog/replication/replication_log.h"

#include <algorithm>
#include <functional>
#include <random>
#include <thread>
#include <utility>

#include "common/quote.h"
#include "server/catalog/catalog.h"
#include "server/catalog/prepared_write.h"
#include "server/catalog/recovery.h"

namespace waypost {
namespace {

// How often the log is read when no hint comes.
constexpr std::chrono::milliseconds kPollPeriod(200);
// Bounds on the pause before a graph that did not fit in memory is tried again.
constexpr std::chrono::seconds kMinStallRetry(1);
constexpr std::chrono::seconds kMaxStallRetry(15);

std::int64_t CreateNonce() {
  thread_local std::random_device random;
  return std::uniform_int_distribution<std::int64_t>()(random);
}

// A step's id is never used twice, so the same step means the same graph.
bool IsUnchanged(const NamedGraph& graph, const Manifest& manifest) {
  const SnapshotPtr latest = graph.GetLatest();
  const auto stored = manifest.graphs.find(graph.name());
  if (!latest || stored == manifest.graphs.end()) return !latest && stored == manifest.graphs.end();
  const Manifest::VersionRow& row = stored->second.versions.back();
  return row.version == latest->version() && row.step == latest->step();
}

}  // namespace

ReplicationLog::ReplicationLog(Catalog& catalog, SharedLog& log)
    : catalog_(catalog),
      log_(log),
      queue_(log, std::bind_front(&ReplicationLog::ObserveEntry, this)) {}

bool ReplicationLog::ObserveEntry(const LogEntry& entry) {
  catalog_.receipts_.Record(entry.write);
  if (!entry.write.is_renewal) return catalog_.Serves(entry.graph);
  if (!entry.write.source.empty())
    membership_.RecordLoggedHeartbeat(entry.write.source,
                                      /*are_leases_paused=*/entry.write.version != 0);
  if (const SnapshotPtr latest = catalog_.Pin(entry.graph).value_or(nullptr);
      latest && latest->lease())
    latest->lease()->Restart();
  return false;
}

absl::StatusOr<LogPosition> ReplicationLog::CatchUp(NamedGraph& graph) {
  RETURN_IF_ERROR(queue_.Pull());
  for (;;) {
    const std::variant<LogEntry, LogPosition> front = queue_.Front(graph.name());
    if (const LogPosition* position = std::get_if<LogPosition>(&front)) return *position;
    const absl::Status applied = ApplyEntry(graph, std::get<LogEntry>(front));
    const bool needs_reload =
        absl::IsAborted(applied) || (absl::IsResourceExhausted(applied) &&
                                     queue_.HasReplacement(graph.name(), /*skipped_count=*/1));
    RETURN_IF_ERROR(needs_reload ? Reload(graph) : applied);
  }
}

absl::Status ReplicationLog::Commit(NamedGraph& graph, absl::FunctionRef<Batch&()> prepare) {
  constexpr int kMaxAttempts = 200;
  constexpr int kMaxPauseMicroseconds = 4000;
  constexpr int kMaxUnopposedAttempts = 12;
  thread_local std::minstd_rand random(std::random_device{}());
  std::size_t caller_count = 0;
  const auto prepare_and_count = [&]() -> Batch& {
    Batch& batch = prepare();
    caller_count = batch.caller_count;
    return batch;
  };
  for (int attempt = 1, unopposed_count = 0; attempt <= kMaxAttempts; ++attempt) {
    const SnapshotPtr before = graph.GetLatest();
    if (absl::Status status = TryCommit(graph, prepare_and_count); !absl::IsAborted(status))
      return status;
    unopposed_count = graph.GetLatest() == before ? unopposed_count + 1 : 0;
    if (unopposed_count > kMaxUnopposedAttempts) {
      // No one else is writing, so one of the batch starts from something that is gone.
      return {caller_count == 1 ? absl::StatusCode::kOutOfRange : absl::StatusCode::kUnavailable,
              "the store no longer keeps what this write starts from"};
    }
    std::this_thread::sleep_for(
        std::chrono::microseconds(random() % std::min(100 * attempt, kMaxPauseMicroseconds)));
  }
  return absl::UnavailableError(absl::StrCat("graph: ", kMaxAttempts, " attempts to write to ",
                                             Quote(graph.name()),
                                             " conflicted with other replicas' writes"));
}

absl::Status ReplicationLog::TryCommit(NamedGraph& graph, absl::FunctionRef<Batch&()> prepare) {
  ASSIGN_OR_RETURN(const LogPosition position, CatchUp(graph));
  Batch& batch = prepare();
  // A receipt can be visible before a standby has it, if the primary restarted during its commit.
  // Once a later entry is durable, so is the receipt.
  if (batch.writes.empty()) return batch.has_retry ? AppendRenewal("", "") : absl::OkStatus();
  for (Write& write : batch.writes) write.nonce = CreateNonce();
  RETURN_IF_ERROR(log_.Append(graph.name(), batch.writes, position));
  for (const Write& write : batch.writes) queue_.RecordOwnWrite(write.nonce);
  return absl::OkStatus();
}

bool ReplicationLog::IsBehind(const std::string& graph, ReadAt at) const {
  const absl::StatusOr<SnapshotPtr> latest = catalog_.Pin(graph);
  return !latest.ok() || (*latest)->version() < at.version;
}

std::vector<PeriodicTask> ReplicationLog::ListPeriodicTasks(const PeerOptions& peers) {
  using std::chrono_literals::operator""ms;
  constexpr int kSlowEntryThreads = 4;
  const auto check_isolation = [=, this](const Deadline&) {
    membership_.CheckIsolation(peers.is_store_up_at, peers.max_staleness);
    return absl::OkStatus();
  };
  // Heartbeats grow the log of an idle store.
  const auto trim_log = [this](const Deadline&) {
    catalog_.RequestCompaction();
    return absl::OkStatus();
  };
  std::vector<PeriodicTask> tasks(
      kSlowEntryThreads, {"load", 10ms, [this](const Deadline&) { return ApplySlowEntries(); }});
  tasks.push_back({"follow", 0ms, [this](const Deadline&) { return ApplyLogEntries(); }});
  tasks.push_back({"heartbeat", kHeartbeatPeriod,
                   [=, this](const Deadline&) { return SendHeartbeat(peers.address); }});
  tasks.push_back({"isolation", 500ms, check_isolation});
  tasks.push_back({"trim", 60'000ms, trim_log});
  return tasks;
}

absl::Status ReplicationLog::CatchUp(const std::string& graph) {
  RETURN_IF_ERROR(queue_.Pull());
  if (!queue_.HasForeignEntry(graph)) return absl::OkStatus();
  return WithLock(graph, [&](NamedGraph& named) { return CatchUp(named).status(); });
}

// The order of the log decides between the renewal and any expiry.
absl::StatusOr<double> ReplicationLog::RenewLease(const std::string& graph) {
  RETURN_IF_ERROR(AppendRenewal(graph, ""));
  if (queue_.HasReplacement(graph)) RETURN_IF_ERROR(CatchUp(graph));
  ASSIGN_OR_RETURN(const std::shared_ptr<LeaseTimer> lease, catalog_.FindLease(graph));
  return lease->seconds();
}

absl::Status ReplicationLog::SendHeartbeat(const std::string& address) {
  const bool is_wildcard = address.starts_with("0.0.0.0:") || address.starts_with("[::]:");
  const std::size_t colon = address.rfind(':');
  const absl::StatusOr<std::string> host =
      is_wildcard ? log_.GetLocalHost() : address.substr(0, colon);
  absl::Status status = host.ok() ? AppendRenewal("", *host + address.substr(colon),
                                                  catalog_.AreLeasesPaused() ? 1 : 0)
                                  : host.status();
  membership_.RecordOwnHeartbeat(status.ok());
  return status;
}

absl::Status ReplicationLog::AppendRenewal(const std::string& graph, const std::string& source,
                                           Version version) {
  const Write write{
      .version = version, .nonce = CreateNonce(), .source = source, .is_renewal = true};
  RETURN_IF_ERROR(catalog_.store_->Commit(graph, {&write, 1}));
  return queue_.Pull();
}

void ReplicationLog::DeferLoading(const std::string& graph) {
  queue_.RequestReload(graph);
  const std::lock_guard lock(mutex_);
  if (!std::ranges::contains(slow_, graph)) slow_.push_back(graph);
  stalled_[graph] = Clock::now() + kMinStallRetry;
  stalled_count_ = stalled_.size();
}

absl::Status ReplicationLog::CheckFresh(const std::string& graph) {
  if (IsHealthy()) return absl::OkStatus();
  if (membership_.is_isolated())
    return absl::UnavailableError(
        "this replica is stale: it has lost the database, which other replicas reach");
  const std::lock_guard lock(mutex_);
  if (!stalled_.contains(graph)) return absl::OkStatus();
  return absl::UnavailableError(absl::StrCat("graph: the latest version of ", Quote(graph),
                                             " exceeds this replica's memory budget"));
}

absl::Status ReplicationLog::ApplyLogEntries() {
  log_.Await(kPollPeriod);
  const absl::Status pulled = queue_.Pull();
  if (queue_.is_lost() && !catalog_.IsLoading()) return ReloadAll();
  RETURN_IF_ERROR(pulled);
  for (;;) {
    std::set<std::string> skipped = catalog_.ListLoadingNames();
    std::unique_lock lock(mutex_);
    skipped.insert(slow_.begin(), slow_.end());
    lock.unlock();
    const std::optional<LogEntry> entry = queue_.Oldest(skipped);
    if (!entry && skipped.empty()) membership_.RecordCaughtUp();
    if (!entry) return absl::OkStatus();
    const auto apply = [&](NamedGraph& graph) {
      const auto front = queue_.Front(graph.name());
      const LogEntry* const next = std::get_if<LogEntry>(&front);
      return next && next->position == entry->position ? ApplyEntry(graph, *next)
                                                       : absl::OkStatus();
    };
    if (IsFast(*entry) && WithLock(entry->graph, apply, /*may_wait=*/false).ok()) continue;
    lock.lock();
    slow_.push_back(entry->graph);
  }
}

absl::Status ReplicationLog::ApplySlowEntries() {
  std::unique_lock lock(mutex_);
  // A fork waits for its source, so as to share its memory.
  auto next = slow_.begin();
  for (; next != slow_.end(); ++next) {
    const auto front = queue_.Front(*next);
    const LogEntry* const entry = std::get_if<LogEntry>(&front);
    const bool is_due = !stalled_.contains(*next) || stalled_[*next] <= Clock::now();
    if (is_due && !loading_.contains(*next) &&
        (!entry || stalled_.contains(entry->write.source) ||
         std::find(slow_.begin(), next, entry->write.source) == next))
      break;
  }
  if (next == slow_.end()) return absl::OkStatus();
  std::string graph = *loading_.insert(*next).first;
  lock.unlock();
  const Clock::time_point start = Clock::now();
  const absl::Status status =
      WithLock(graph, [&](NamedGraph& named) { return CatchUp(named).status(); });
  lock.lock();
  loading_.erase(graph);
  if (absl::IsResourceExhausted(status)) {
    stalled_[graph] = Clock::now() + std::clamp<Clock::duration>(4 * (Clock::now() - start),
                                                                 kMinStallRetry, kMaxStallRetry);
  } else {
    stalled_.erase(graph);
    std::erase(slow_, graph);  // If it failed, ApplyLogEntries puts it back.
  }
  stalled_count_ = stalled_.size();
  return At(status, "graph ", Quote(graph), ": ");
}

absl::Status ReplicationLog::WithLock(const std::string& name,
                                      absl::FunctionRef<absl::Status(NamedGraph&)> work,
                                      bool may_wait) {
  NamedGraph& graph = catalog_.Acquire(name);
  std::unique_lock lock = may_wait ? graph.LockForWrite() : graph.TryLockForWrite();
  absl::Status status = lock ? work(graph) : absl::UnavailableError("a write is in progress");
  lock = {};
  catalog_.Release(name);
  return status;
}

absl::Status ReplicationLog::ApplyEntry(NamedGraph& graph, const LogEntry& entry) {
  const Write& write = entry.write;
  if (!queue_.IsOwn(entry)) {
    PreparedWrite prepared;
    if (write.origin) {
      const SnapshotPtr latest = graph.GetLatest();
      const Deadline deadline = catalog_.GetBackgroundDeadline();
      ASSIGN_OR_RETURN(WritePayload payload, ReadPayload(latest, write, deadline));
      ASSIGN_OR_RETURN(
          prepared, ApplyWrite(latest.get(), std::move(payload), IndexPolicy::kOptional, deadline));
    }
    prepared.origin = write.origin;  // A fork whose base is not kept here is built as a new world.
    prepared.step = write.step;
    prepared.lease_seconds = write.lease_seconds;
    graph.PublishCommitted(write.version, std::move(prepared));
  }
  queue_.DropThrough(graph.name(), entry.position);
  return absl::OkStatus();
}

// ABORTED if what the write needs is no longer in the store.
absl::StatusOr<WritePayload> ReplicationLog::ReadPayload(const SnapshotPtr& latest,
                                                         const Write& write,
                                                         const Deadline& deadline) {
  if (latest ? latest->version() + 1 != write.version : write.origin == Origin::kEdited)
    return absl::AbortedError("the entry does not follow the latest version");
  if (write.origin == Origin::kEdited) return log_.ReadEdit(write.step, latest->step());
  if (write.origin == Origin::kCreated) return catalog_.store_->ReadRoot(write.step, deadline);
  const std::optional<ReadAt> at = FindBase(write);
  if (const SnapshotPtr base =
          at ? catalog_.Pin(write.source, *at, deadline).value_or(nullptr) : nullptr;
      base && base->step() == write.step)
    return WritePayload(*base);
  absl::StatusOr<WorldPtr> world = catalog_.GetRecoveryOptions().read_step(write.step, deadline);
  if (absl::IsOutOfRange(world.status())) return absl::AbortedError(world.status().message());
  return world;
}

absl::Status ReplicationLog::Reload(NamedGraph& graph) {
  ASSIGN_OR_RETURN(const std::unique_ptr<StoreReader> reader, log_.Freeze());
  ASSIGN_OR_RETURN(const Manifest manifest, reader->ReadManifest());
  const std::span names(&graph.name(), manifest.graphs.count(graph.name()));
  ASSIGN_OR_RETURN(auto histories,
                   Recover(*reader, manifest, names, catalog_.GetRecoveryOptions()));
  RETURN_IF_ERROR(queue_.Pull());
  queue_.DropThrough(graph.name(), manifest.position);
  graph.Reset(histories[graph.name()]);
  return absl::OkStatus();
}

// Nothing is applied or written meanwhile, since the queue is lost. Queries go on.
absl::Status ReplicationLog::ReloadAll() {
  ASSIGN_OR_RETURN(const std::unique_ptr<StoreReader> reader, log_.Freeze());
  ASSIGN_OR_RETURN(Manifest manifest, reader->ReadManifest());
  ASSIGN_OR_RETURN(const std::vector<Receipt> receipts, reader->ReadReceipts());
  std::erase_if(manifest.graphs,
                [&](const auto& stored) { return !catalog_.Serves(stored.first); });
  std::set<std::string> changed = catalog_.ListNames();
  for (const auto& [name, stored] : manifest.graphs) changed.insert(name);
  std::erase_if(changed, [&](const std::string& name) {
    bool unchanged = false;
    WithLock(name, [&](NamedGraph& graph) {
      unchanged = IsUnchanged(graph, manifest);
      if (unchanged && graph.GetLatest() && graph.GetLatest()->lease())
        graph.GetLatest()->lease()->Restart();
      return absl::OkStatus();
    }).IgnoreError();
    return unchanged;
  });
  std::erase_if(manifest.graphs,
                [&](const auto& stored) { return !changed.contains(stored.first); });
  const auto reset = [&](const std::string& name, std::shared_ptr<History> history) {
    return WithLock(name, [&](NamedGraph& graph) {
      graph.Reset(std::move(history));
      return absl::OkStatus();
    });
  };
  for (const std::string& name : changed) {
    if (!manifest.graphs.contains(name)) RETURN_IF_ERROR(reset(name, nullptr));
  }
  std::vector<std::string> deferred;
  for (const std::vector<std::string>& names : GroupGraphsByRoot(manifest)) {
    const auto histories = Recover(*reader, manifest, names, catalog_.GetRecoveryOptions());
    if (!absl::IsResourceExhausted(histories.status())) RETURN_IF_ERROR(histories.status());
    // Without the copy that is out of date, the next attempt may fit.
    for (const std::string& name : names)
      RETURN_IF_ERROR(reset(name, histories.ok() ? histories->at(name) : nullptr));
    if (!histories.ok()) deferred.append_range(names);
  }
  catalog_.receipts_.Restore(receipts, manifest.highest_deleted);
  queue_.Restart(manifest.position);
  for (const std::string& name : deferred) DeferLoading(name);
  return absl::OkStatus();
}

bool ReplicationLog::IsFast(const LogEntry& entry) const {
  const Write& write = entry.write;
  if (queue_.IsOwn(entry)) return true;
  if (write.origin != Origin::kForked) return write.origin != Origin::kCreated;
  const std::optional<ReadAt> base = FindBase(write);
  return base && catalog_.PinIfLoaded(write.source, *base).value_or(nullptr);
}

std::optional<ReadAt> ReplicationLog::FindBase(const Write& fork) const {
  const absl::StatusOr<std::shared_ptr<History>> source = catalog_.Find(fork.source);
  const std::optional<Version> version =
      source.ok() ? (*source)->FindVersion(fork.step) : std::nullopt;
  return version.transform([](Version found) { return ReadAt{ReadAt::kExactly, found}; });
}

}  // namespace waypost
