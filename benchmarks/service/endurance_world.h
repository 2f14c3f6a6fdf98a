// A graph on the server, and the models of its recent versions.

#ifndef WAYPOST_BENCHMARKS_SERVICE_ENDURANCE_WORLD_H_
#define WAYPOST_BENCHMARKS_SERVICE_ENDURANCE_WORLD_H_

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "benchmarks/service/endurance_model.h"

namespace waypost::benchmark {

// Thread-safe, but only one thread may edit.
class World {
 public:
  // Holding a version keeps every later one, however long its holder is delayed.
  struct Version {
    std::uint64_t number = 0;
    Model model;
    std::shared_ptr<Version> next;  // Under the world's lock.
  };
  using Pin = std::shared_ptr<const Version>;

  // `sample` must outlive this.
  World(std::string name, const Sample& sample, std::uint64_t version, Model model)
      : name_(std::move(name)),
        sample_(sample),
        latest_(std::make_shared<Version>(version, std::move(model))) {}

  const std::string& name() const { return name_; }
  const Sample& sample() const { return sample_; }

  // The last version that the server has acknowledged. No later answer may name an older one.
  Pin Latest() const {
    const std::lock_guard lock(mutex_);
    return latest_;
  }

  // Returns null if `number` is older than `since`, or has not been sent to the server.
  const Model* Find(const Pin& since, std::uint64_t number) const {
    const std::lock_guard lock(mutex_);
    const Version* version = since.get();
    while (version && version->number != number) version = version->next.get();
    return version ? &version->model : nullptr;
  }

  // Whether `status` says that a version is gone, and edits have indeed pushed it out.
  bool WasDropped(std::uint64_t number, const absl::Status& status) const {
    constexpr std::uint64_t kKeptVersions = 64;
    return absl::IsOutOfRange(status) && Latest()->number + 1 >= number + kKeptVersions;
  }

  // The new version is known before it is sent, since a query may see it before its reply is here.
  absl::Status Edit(const Client& client, const std::vector<v1::Change>& changes) {
    const Pin before = Latest();
    const auto after = std::make_shared<Version>(before->number + 1, before->model);
    for (const v1::Change& change : changes) after->model.Apply(change);
    {
      const std::lock_guard lock(mutex_);
      latest_->next = after;
    }
    const absl::StatusOr<v1::EditGraphResponse> reply =
        client.EditGraph(name_, changes, {before->number, absl::StrCat("edit-", after->number)});
    if (!reply.ok()) return reply.status();
    if (reply->version() != after->number) return absl::DataLossError("an edit skipped a version");
    const std::lock_guard lock(mutex_);
    latest_ = after;
    return absl::OkStatus();
  }

 private:
  const std::string name_;
  const Sample& sample_;
  mutable std::mutex mutex_;
  std::shared_ptr<Version> latest_;
};

}  // namespace waypost::benchmark

#endif  // WAYPOST_BENCHMARKS_SERVICE_ENDURANCE_WORLD_H_
