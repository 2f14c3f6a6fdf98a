// The part of Catalog that reads it from the store.

#include <algorithm>
#include <chrono>
#include <thread>

#include "common/status_macros.h"
#include "server/catalog/catalog.h"

namespace waypost {

absl::StatusOr<std::unique_ptr<Catalog>> Catalog::OpenWithoutLoading(
    std::unique_ptr<Store> store, const CatalogOptions& options) {
  std::unique_ptr<Catalog> catalog(new Catalog(std::move(store), options));
  ASSIGN_OR_RETURN(catalog->reader_, catalog->commit_log_->OpenReader());
  StoreReader& reader = *catalog->reader_;
  Manifest& manifest = catalog->manifest_;
  ASSIGN_OR_RETURN(manifest, reader.ReadManifest());
  ASSIGN_OR_RETURN(const std::vector<Receipt> receipts, reader.ReadReceipts());
  std::erase_if(manifest.graphs, [&](const auto& graph) { return !catalog->Serves(graph.first); });
  RETURN_IF_ERROR(catalog->store_->Accept());
  catalog->receipts_.Restore(receipts, manifest.highest_deleted);
  catalog->commit_log_->StartAt(manifest.position);
  for (const auto& [name, graph] : manifest.graphs) catalog->loading_.insert(name);
  catalog->is_loading_ = !manifest.graphs.empty();
  return catalog;
}

absl::Status Catalog::Load(std::size_t thread_count) {
  const std::vector<std::vector<std::string>> groups = GroupGraphsByRoot(manifest_);
  RecoveryOptions options = GetRecoveryOptions();
  // Unless another server has it, a graph that did not load could not even be deleted.
  if (!commit_log_->CanDeferLoading())
    options.graph_deadline =
        Deadline(Deadline::Clock::time_point::max(), [this] { return is_stopped_.load(); });
  const auto load_group = [&](const std::vector<std::string>& names) -> absl::Status {
    ASSIGN_OR_RETURN(const auto histories, Recover(*reader_, manifest_, names, options));
    for (const auto& [name, history] : histories) {
      NamedGraph& graph = Acquire(name);
      {
        const std::unique_lock lock = graph.LockForWrite();
        graph.Reset(history);
      }
      Release(name);
      const std::lock_guard lock(mutex_);
      loading_.erase(name);
    }
    return absl::OkStatus();
  };
  std::vector<absl::Status> statuses(groups.size());
  std::atomic<std::size_t> next_group = 0;
  std::vector<std::jthread> threads(std::min(thread_count, groups.size()));
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (std::size_t i = 0; (i = next_group++) < groups.size();)
        statuses[i] = load_group(groups[i]);
    });
  }
  threads.clear();
  for (std::size_t i = 0; i < groups.size(); ++i) {
    if (!commit_log_->CanDeferLoading() || !absl::IsResourceExhausted(statuses[i])) {
      RETURN_IF_ERROR(statuses[i]);
      continue;
    }
    for (const std::string& name : groups[i]) commit_log_->DeferLoading(name);
  }
  reader_ = nullptr;
  manifest_ = {};
  const std::lock_guard lock(mutex_);
  loading_.clear();
  is_loading_ = false;
  return absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<Catalog>> Catalog::Open(std::unique_ptr<Store> store,
                                                       const CatalogOptions& options) {
  ASSIGN_OR_RETURN(std::unique_ptr<Catalog> catalog, OpenWithoutLoading(std::move(store), options));
  RETURN_IF_ERROR(catalog->Load(/*thread_count=*/1));
  return catalog;
}

bool Catalog::IsLoading(const std::string& name) const {
  if (!is_loading_) return false;
  const std::lock_guard lock(mutex_);
  return loading_.contains(name);
}

std::set<std::string> Catalog::ListLoadingNames() const {
  const std::lock_guard lock(mutex_);
  return loading_;
}

RecoveryOptions Catalog::GetRecoveryOptions() {
  const auto read_step = [this](StepId step, const Deadline& deadline) -> absl::StatusOr<WorldPtr> {
    std::unique_lock lock(steps_mutex_, std::defer_lock);
    while (!lock.try_lock_until(Deadline::Clock::now() + std::chrono::milliseconds(20)))
      RETURN_IF_ERROR(deadline.Check());
    ASSIGN_OR_RETURN(const std::shared_ptr<StoreReader> reader, commit_log_->OpenReader());
    return ReplayStep(*reader, step, deadline);
  };
  return {options_.retention, GetBackgroundDeadline(), GetBackgroundDeadline(), read_step};
}

}  // namespace waypost
