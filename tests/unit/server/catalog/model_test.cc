// The whole catalog, on a real store, against a simple model of every kept version.

#include <algorithm>
#include <map>
#include <memory>
#include <string>

#include "gtest/gtest.h"
#include "server/catalog/catalog.h"
#include "server/kinds/general/general_world.h"
#include "server/query/path_plan.h"
#include "server/query/reachability_query.h"
#include "server/store/open.h"
#include "tests/support/files.h"
#include "tests/unit/server/random_edit.h"

namespace waypost {
namespace {

using test::Costs;
using test::Model;

constexpr std::size_t kKeptVersions = 5;

class CatalogModelTest : public testing::TestWithParam<int> {
 protected:
  using Versions = std::map<Version, Model>;

  void Restart() {
    catalog_ = nullptr;
    catalog_ = Catalog::Open(OpenStore(directory_.Path("store")).value(),
                             {.retention = {.versions = kKeptVersions}})
                   .value();
  }

  std::string RandomName() {
    return {static_cast<char>('a' + std::min(random_.Between(0, 5), random_.Between(0, 5)))};
  }
  Costs RandomCosts() {
    return random_.OneIn(10) ? Costs::kSomeNegativeCycles : Costs::kMostlyZero;
  }

  void Expect(const std::string& name, Model next, const absl::StatusOr<Version>& version) {
    Versions& versions = graphs_[name];
    const Version expected = (versions.empty() ? highest_deleted_ : versions.rbegin()->first) + 1;
    ASSERT_EQ(version.value(), expected);
    versions[expected] = std::move(next);
    if (versions.size() > kKeptVersions) versions.erase(versions.begin());
  }

  void Create(const std::string& name) {
    Model model =
        test::RandomModel(random_.Between(0, 1 << 30), RandomCosts(), random_.OneIn(3) ? 250 : 20);
    const auto version = catalog_->Create({name, true}, CreateGeneralWorld(model.Build()), {}, {});
    Expect(name, std::move(model), version);
  }

  void Edit(const std::string& name) {
    const Version latest = graphs_[name].rbegin()->first;
    Model model = graphs_[name][latest];
    const bool refuse = random_.OneIn(30);
    const auto describe = [&](GraphEditor& editor) {
      RandomEdit(random_, RandomCosts(), model, editor);
      return refuse ? absl::InvalidArgumentError("a bad last item") : absl::OkStatus();
    };
    const auto version = catalog_->Edit(name, describe, {.expected_version = latest}, {});
    ASSERT_EQ(absl::IsInvalidArgument(version.status()), refuse);
    if (!refuse) Expect(name, std::move(model), version);
  }

  void Fork(const std::string& source) {
    const auto [version, model] = random_.Pick(graphs_[source]);
    const Target target{RandomName(), random_.OneIn(2)};
    const auto forked = catalog_->Fork(source, {ReadAt::kExactly, version}, target, {}, {});
    const bool taken = graphs_.contains(target.name) && !target.replace;
    ASSERT_EQ(absl::IsAlreadyExists(forked.status()), taken);
    if (!taken) Expect(target.name, model, forked);
  }

  void Delete(const std::string& name) {
    const Version last = graphs_[name].rbegin()->first;
    ASSERT_EQ(catalog_->Delete(name, {}).value(), last);
    ASSERT_TRUE(absl::IsNotFound(catalog_->Pin(name).status()));
    highest_deleted_ = std::max(highest_deleted_, last);
    graphs_.erase(name);
  }

  void CheckQueries(const Model& model, const Snapshot& snapshot) {
    const Graph& graph = snapshot.world().graph();
    ASSERT_TRUE(snapshot.index().GetInfo().status.ok());
    if (model.nodes.empty()) return;
    const NodeId from = random_.Pick(model.nodes).first;
    const std::map<NodeId, Ticks> costs = model.CostsFrom(from);
    for (int i = 0; i < 8; ++i) {
      const auto [to, cost] = random_.Pick(costs);
      const PathQuery query{*graph.Find(from), *graph.Find(to), SelectAlgorithm(snapshot)};
      ASSERT_TRUE(IsPath(model, graph, *FindPath(snapshot, query, {}), from, to, cost));
      ASSERT_EQ(*IsReachable(snapshot, query.from.node, query.to.node, {}), cost != kUnreachable);
    }
    const Deadline never;
    const GraphAnalyzer analyzer(snapshot.world(), catalog_->results(), never);
    const std::vector<NodeIndex> negative = *analyzer.FindNegativeCycle(graph.Find(from));
    ASSERT_EQ(CycleTotal(model, graph, negative) < 0,
              std::ranges::count(costs | std::views::values, kNoFiniteCost) > 0);

    // Either answer proves itself.
    const OrderOrCycles found = *analyzer.FindOrder({});
    if (found.is_cyclic) {
      CycleTotal(model, graph, found.nodes);
      return;
    }
    std::map<NodeId, std::size_t> place;
    for (const NodeIndex node : found.nodes) place.emplace(graph.id(node), place.size());
    ASSERT_EQ(place.size(), model.nodes.size());
    for (const auto& [ends, cost] : model.edges)
      ASSERT_LT(place.at(std::get<0>(ends)), place.at(std::get<1>(ends)));
  }

  void Check(const std::string& name, Version version) {
    const Versions& versions = graphs_[name];
    ASSERT_EQ(catalog_->Pin(name).value()->version(), versions.rbegin()->first);
    for (const Version outside : {versions.begin()->first - 1, versions.rbegin()->first + 1}) {
      ASSERT_TRUE(absl::IsOutOfRange(catalog_->Pin(name, {ReadAt::kExactly, outside}).status()));
    }
    const SnapshotPtr snapshot = catalog_->Pin(name, {ReadAt::kExactly, version}).value();
    ASSERT_TRUE(Matches(versions.at(version), snapshot->world().graph()));
    CheckQueries(versions.at(version), *snapshot);
  }

  test::Random random_{static_cast<std::uint64_t>(GetParam())};
  test::TempDir directory_;
  std::unique_ptr<Catalog> catalog_;
  std::map<std::string, Versions> graphs_;
  Version highest_deleted_ = 0;
};
INSTANTIATE_TEST_SUITE_P(Seeds, CatalogModelTest, testing::Values(1));

TEST_P(CatalogModelTest, NeverDiffersFromTheModel) {
  Restart();
  for (int step = 0; step < 10'000 && !HasFailure(); ++step) {
    SCOPED_TRACE(testing::Message() << "step " << step);
    const std::string name = RandomName();
    const int roll = random_.Between(0, 999);
    if (!graphs_.contains(name) || roll < 2) {
      Create(name);
    } else if (roll < 5) {
      Delete(name);
    } else if (roll < 15) {
      Fork(name);
    } else if (roll < 35) {
      ASSERT_TRUE(catalog_->CompactStore({}).ok());
    } else if (roll < 55) {
      catalog_->RebuildIndexes({});
    } else if (roll < 60) {
      Restart();
      ASSERT_EQ(catalog_->List("", 100).size(), graphs_.size());
      for (const auto& [each, versions] : graphs_) {
        for (const auto& [version, model] : versions) Check(each, version);
      }
    } else {
      Edit(name);
    }
    if (graphs_.contains(name)) Check(name, random_.Pick(graphs_[name]).first);
  }
}

}  // namespace
}  // namespace waypost
