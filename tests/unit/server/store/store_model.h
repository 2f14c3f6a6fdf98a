// A store beside a simple model of what it should hold.

#ifndef WAYPOST_TESTS_UNIT_SERVER_STORE_STORE_MODEL_H_
#define WAYPOST_TESTS_UNIT_SERVER_STORE_STORE_MODEL_H_

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "gtest/gtest.h"
#include "server/store/store.h"
#include "tests/unit/server/model.h"

#define ASSERT_OK(expression) ASSERT_EQ((expression), absl::OkStatus())

namespace waypost::test {

// A graph in a form that can be compared.
struct Items {
  bool operator==(const Items&) const = default;

  static Items Of(const WorldPtr& world);
  WorldPtr Build() const;
  // Fails the test if a verb does not fit.
  void Apply(const Delta& delta);

  std::map<NodeId, Node> nodes;
  std::map<std::tuple<NodeId, NodeId, EdgeKey>, Ticks> edges;
};

// A ring of nodes numbered from zero, with costs that do not compress.
Items Ring(std::uint64_t size);

// Changes one edge between the first few nodes of `items`, and at times one node.
Delta RandomDelta(const Items& items, Random& random);

// All that a store holds, as its user sees it.
struct Holdings {
  struct Entry {
    bool operator==(const Entry&) const = default;
    StepId step;
    Origin origin;
    Items items;
  };
  struct Named {
    bool operator==(const Named&) const = default;
    std::map<Version, Entry> versions;
    std::optional<double> lease_seconds;
  };

  bool operator==(const Holdings&) const = default;
  static absl::StatusOr<Holdings> Read(Store& store);

  std::map<std::string, Named> graphs;
  std::vector<Receipt> receipts;
  Version highest_deleted = 0;
};

// Each write goes to the store and, if it succeeds, to the model.
class StoreModel {
 public:
  explicit StoreModel(std::string location, std::uint64_t seed = 1)
      : location_(std::move(location)), random_(seed) {}

  // Closes the store, and opens and accepts it again.
  absl::Status Open();
  void Close() { store_.reset(); }
  Store& store() { return *store_; }

  absl::Status Create(const std::string& name, const Items& items);
  absl::Status Fork(const std::string& source, const std::string& name);
  // Makes `count` versions in one commit.
  absl::Status Edit(const std::string& name, int count = 1);
  absl::Status Delete(const std::string& name);
  // Keeps so many versions of each graph, and as many receipts.
  absl::Status Trim(std::size_t kept);
  absl::Status Compact();
  // One of the above.
  absl::Status DoSomething();

  // Checks that the store holds what the model does, with or without a last write that was
  // UNAVAILABLE.
  testing::AssertionResult Agrees();

  StepId Head(const std::string& name) const { return Latest(name).step; }
  std::uintmax_t FileBytes(const std::string& suffix = "") const;

 private:
  const Holdings::Entry& Latest(const std::string& name) const {
    return model_.graphs.at(name).versions.rbegin()->second;
  }
  // Adds a version to `next`, and returns the write that does so.
  Write Append(Holdings& next, const std::string& name, Holdings::Entry entry);
  absl::Status Settle(absl::Status status, Holdings next);
  absl::Status FinishTrim();

  std::string location_;
  Random random_;
  std::unique_ptr<Store> store_;
  Holdings model_;
  std::optional<Holdings> unsettled_;  // What the last write may have left, though it failed.
  std::optional<std::pair<std::map<std::string, Version>, std::size_t>> unfinished_trim_;
};

}  // namespace waypost::test

#endif  // WAYPOST_TESTS_UNIT_SERVER_STORE_STORE_MODEL_H_
