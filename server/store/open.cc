#include "server/store/open.h"

#include "absl/strings/match.h"
#include "common/status_macros.h"
#include "server/store/postgres_store.h"
#include "server/store/postgres_url.h"
#include "server/store/sqlite_store.h"
#include "server/store/step_clock.h"

namespace waypost {
namespace {

// Takes every write and keeps none.
class NullStore final : public Store {
 public:
  absl::StatusOr<Manifest> ReadManifest() override { return Manifest(); }
  absl::StatusOr<std::vector<Receipt>> ReadReceipts() override { return std::vector<Receipt>(); }
  absl::StatusOr<WorldPtr> ReadRoot(StepId, const Deadline&) override { return Gone(); }
  absl::StatusOr<std::shared_ptr<const GraphSchema>> ReadSchema(StepId) override { return Gone(); }
  absl::StatusOr<Delta> ReadDelta(StepId) override { return Gone(); }
  absl::Status Accept() override { return absl::OkStatus(); }
  StepId NewStep() override { return clock_.Next(); }
  absl::StatusOr<StepId> Stage(const World&, const Deadline&) override { return NewStep(); }
  void Discard(StepId) override {}
  absl::Status Commit(const std::string&, std::span<const Write>) override {
    return absl::OkStatus();
  }
  absl::Status Trim(const std::map<std::string, Version>&, std::size_t, const Deadline&) override {
    return absl::OkStatus();
  }
  absl::Status Squash(StepId, std::span<const StepId>, const Delta&) override { return Gone(); }
  absl::Status Squash(std::span<const StepId>, StepId) override { return Gone(); }

 private:
  static absl::Status Gone() { return absl::AbortedError("this store keeps no steps"); }

  StepClock clock_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Store>> OpenStore(const std::string& location) {
  if (location == ":memory:") return std::make_unique<NullStore>();
  if (IsPostgresUrl(location)) return OpenPostgresStore(location);
  // A URL is not repeated in the message, because it may hold a password.
  if (location.empty() || absl::StrContains(location, "://")) {
    return absl::InvalidArgumentError(
        absl::StrCat("store: got ", location.empty() ? "nothing" : "an unknown kind of URL",
                     ", must be a directory, a postgresql:// URL or :memory:"));
  }
  absl::StatusOr<std::unique_ptr<Store>> store = OpenSqliteStore(location);
  RETURN_IF_ERROR(At(store.status(), location, ": "));
  return store;
}

}  // namespace waypost
