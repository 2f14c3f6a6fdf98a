// The CommitLog of a store that no other server writes to.

#include <atomic>
#include <memory>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "common/quote.h"
#include "common/status_macros.h"
#include "server/catalog/catalog.h"
#include "server/catalog/commit_log.h"

namespace waypost {
namespace {

class LocalCommitLog final : public CommitLog {
 public:
  LocalCommitLog(Catalog& catalog, Store& store) : catalog_(catalog), store_(store) {}

  absl::Status Commit(NamedGraph& graph, absl::FunctionRef<Batch&()> prepare) override {
    const Batch& batch = prepare();
    if (batch.writes.empty()) return absl::OkStatus();
    absl::Status status = store_.Commit(graph.name(), batch.writes);
    is_store_up_ = status.ok() || absl::IsAborted(status);
    return status;
  }

  absl::StatusOr<double> RenewLease(const std::string& name) override {
    ASSIGN_OR_RETURN(const std::shared_ptr<LeaseTimer> lease, catalog_.FindLease(name));
    if (lease->Renew()) return lease->seconds();
    return absl::NotFoundError(absl::StrCat("graph: the lease of ", Quote(name), " has run out"));
  }

  bool IsStoreUp() const override { return is_store_up_; }
  absl::StatusOr<std::shared_ptr<StoreReader>> OpenReader() override {
    return std::shared_ptr<StoreReader>(&store_, [](StoreReader*) {});
  }

 private:
  Catalog& catalog_;
  Store& store_;
  std::atomic<bool> is_store_up_ = true;
};

}  // namespace

std::unique_ptr<CommitLog> CreateLocalCommitLog(Catalog& catalog, Store& store) {
  return std::make_unique<LocalCommitLog>(catalog, store);
}

}  // namespace waypost
