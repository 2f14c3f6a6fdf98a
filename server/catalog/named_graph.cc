#include "server/catalog/named_graph.h"

#include <algorithm>
#include <random>
#include <thread>
#include <utility>

#include "absl/strings/str_cat.h"
#include "common/quote.h"
#include "common/status_macros.h"

namespace waypost {
namespace {

// A rebuild catches up without the lock until little is left, or until it has tried often enough.
constexpr std::size_t kMaxLockedChanges = 16;
constexpr int kMaxCatchUps = 8;

// A batch holds all its versions in memory until it commits.
constexpr std::size_t kMaxBatchJobs = 32;

// Returns the version that follows `latest`, or null for a delete.
SnapshotPtr CreateNextSnapshot(const SnapshotPtr& latest, Version version,
                               PreparedWrite& prepared) {
  if (!prepared.origin) return nullptr;
  std::shared_ptr<LeaseTimer> lease =
      latest && prepared.origin != Origin::kCreated ? latest->lease() : nullptr;
  if (prepared.lease_seconds || (lease && prepared.origin != Origin::kEdited))
    lease = std::make_shared<LeaseTimer>(prepared.lease_seconds ? *prepared.lease_seconds
                                                                : lease->seconds());
  return std::make_shared<const Snapshot>(version, prepared.step, std::move(prepared.contents),
                                          std::move(lease));
}

}  // namespace

std::string DescribeHistoryBreak(const char* field, Version version) {
  return absl::StrCat(field, ": version ", version,
                      " now belongs to another history, because the store was restored or "
                      "replaced; read the graph again");
}

absl::Status GraphNotFoundError(const std::string& name) {
  return absl::NotFoundError(absl::StrCat("graph: there is no graph named ", Quote(name)));
}

// Writes that are prepared but not yet durable.
struct NamedGraph::Batch : CommitLog::Batch {
  std::optional<Receipt> FindReceipt(const IdempotencyCache::Key& key) const {
    for (const Write& write : writes) {
      if (write.receipt && write.receipt->key == key) return write.receipt;
    }
    return std::nullopt;
  }

  SnapshotPtr latest;
  Version floor = 0;  // A new graph starts above this.
  std::vector<std::pair<SnapshotPtr, PreparedWrite>> prepared_writes;
};

std::shared_ptr<History> NamedGraph::history() const {
  const std::lock_guard lock(history_mutex_);
  return history_;
}

SnapshotPtr NamedGraph::GetLatest() const {
  const std::shared_ptr<History> versions = history();
  return versions ? versions->GetLatest() : nullptr;
}

void NamedGraph::PublishCommitted(Version version, PreparedWrite prepared) {
  Publish(CreateNextSnapshot(GetLatest(), version, prepared), prepared);
}

void NamedGraph::Reset(std::shared_ptr<History> history) {
  pending_changes_.reset();
  {
    const std::lock_guard lock(history_mutex_);
    history_.swap(history);
  }
  if (history) history->events()->Abandon();
}

void NamedGraph::Submit(Job job, std::size_t max_queued_jobs) {
  std::unique_lock lock(queue_mutex_);
  if (job.options.may_shed && queue_.size() >= max_queued_jobs) {
    lock.unlock();
    return job.done(absl::ResourceExhaustedError(
        absl::StrCat("the server is overloaded: ", max_queued_jobs, " writes to ", Quote(name_),
                     " are waiting; try again after a pause")));
  }
  queue_.push_back(std::move(job));
  if (std::exchange(has_writer_, true)) return;
  for (; !queue_.empty(); lock.lock()) {
    const auto end = queue_.begin() + std::min(queue_.size(), kMaxBatchJobs);
    std::vector<Job> jobs(std::make_move_iterator(queue_.begin()), std::make_move_iterator(end));
    queue_.erase(queue_.begin(), end);
    lock.unlock();
    CommitJobs(jobs);
    for (Job& processed : jobs) {
      processed.prepare = nullptr;  // What it holds is freed before the caller hears.
      processed.done(processed.result);
    }
  }
  has_writer_ = false;
}

void NamedGraph::CommitJobs(std::span<Job> jobs) {
  const std::lock_guard lock(write_mutex_);
  Batch batch;
  const absl::Status status = commit_log_.Commit(*this, [&]() -> CommitLog::Batch& {
    batch = {{.caller_count = jobs.size()}, GetLatest(), receipts_.highest_deleted()};
    for (Job& job : jobs) job.result = AddToBatch(job, batch);
    return batch;
  });
  if (!status.ok()) {
    for (Job& job : jobs)
      job.result = status;  // A refusal too may depend on a write that was lost.
    return;
  }
  for (const Write& write : batch.writes) receipts_.Record(write);
  for (auto& [snapshot, prepared] : batch.prepared_writes) Publish(snapshot, prepared);
}

absl::StatusOr<Version> NamedGraph::AddToBatch(Job& job, Batch& batch) {
  const CommitOptions& options = job.options;
  std::optional<IdempotencyCache::Key> key;
  if (!options.request_id.empty()) {
    key = IdempotencyCache::ComputeKey(name_, options.request_id);
    std::optional<Receipt> receipt = receipts_.Find(*key);
    if (!receipt) receipt = batch.FindReceipt(*key);
    batch.has_retry |= receipt.has_value();
    if (receipt && receipt->fingerprint == options.fingerprint) return receipt->version;
    if (receipt) {
      return absl::InvalidArgumentError(absl::StrCat("request_id: ", Quote(options.request_id),
                                                     " already names another write to this graph"));
    }
  }
  const Snapshot* const latest = batch.latest.get();
  if (options.expected_version && (!latest || latest->version() != *options.expected_version)) {
    if (!latest) return GraphNotFoundError(name_);
    return absl::AbortedError(absl::StrCat("expected_version: got ", *options.expected_version,
                                           ", but the latest is ", latest->version()));
  }
  if (options.expected_step && latest->step() != *options.expected_step)
    return absl::AbortedError(DescribeHistoryBreak("expected_history_id", latest->version()));

  ASSIGN_OR_RETURN(PreparedWrite prepared, job.prepare(batch.latest));
  const Version version = (latest ? latest->version() : batch.floor) + (prepared.origin ? 1 : 0);
  batch.writes.push_back(
      {.origin = prepared.origin,
       .version = version,
       .step = prepared.step,
       .parent = latest ? latest->step() : StepId{},
       .delta = prepared.delta.get(),
       .lease_seconds = prepared.lease_seconds,
       .receipt = key ? std::optional(Receipt{*key, options.fingerprint, version}) : std::nullopt,
       .source = prepared.source});
  batch.latest = CreateNextSnapshot(batch.latest, version, prepared);
  if (!prepared.origin) batch.floor = std::max(batch.floor, version);
  batch.prepared_writes.emplace_back(batch.latest, std::move(prepared));
  return version;
}

void NamedGraph::Publish(const SnapshotPtr& snapshot, PreparedWrite& prepared) {
  if (pending_changes_)
    prepared.delta ? pending_changes_->Add(prepared.changes) : pending_changes_.reset();
  const std::shared_ptr<History> before = history();
  if (before && snapshot) {
    const KeptVersion next = KeptVersion::Of(snapshot);
    return before->Append(
        next, CreateEvent(next, snapshot->world().graph().schema(), std::move(prepared.delta)),
        prepared.copied_bytes);
  }
  {
    const std::lock_guard lock(history_mutex_);
    history_ =
        snapshot ? std::make_shared<History>(KeptVersion::Of(snapshot), retention_) : nullptr;
  }
  if (before) before->Close();
}

void NamedGraph::RebuildIndex(const Deadline& deadline) {
  const std::shared_ptr<History> versions = history();
  if (!versions || !versions->GetLatest()->NeedsRebuild(deadline.GetAvailableBytes())) return;
  std::unique_lock lock(write_mutex_);
  if (versions != history()) return;
  SnapshotPtr latest = versions->GetLatest();
  pending_changes_.emplace();
  lock.unlock();

  absl::StatusOr<IndexedWorld> rebuilt = latest->RebuildIndex(deadline);
  const std::size_t copied_bytes = rebuilt.ok() ? rebuilt->SumIndexBytes(&IndexInfo::new_bytes) : 0;
  for (int round = 1;; ++round) {
    lock.lock();
    if (!pending_changes_ || !rebuilt.ok())
      break;  // The graph was replaced, or the server is stopping.
    const ChangeSet changes = std::exchange(*pending_changes_, {});
    latest = versions->GetLatest();
    const bool is_last = changes.size() <= kMaxLockedChanges || round == kMaxCatchUps;
    if (!is_last) lock.unlock();
    rebuilt = rebuilt->RepairIndex({latest->world().shared_from_this(), changes}, deadline);
    if (!is_last) continue;
    if (rebuilt.ok() && (rebuilt->index().GetInfo().status.ok() ||
                         !latest->index().GetInfo().status.ok() || latest->WaitsForMemory())) {
      versions->Refresh(std::make_shared<const Snapshot>(latest->version(), latest->step(),
                                                         *std::move(rebuilt), latest->lease()),
                        copied_bytes);
    }
    break;
  }
  pending_changes_.reset();
}

}  // namespace waypost
