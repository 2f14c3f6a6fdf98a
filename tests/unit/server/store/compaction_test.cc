#include <algorithm>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "server/store/compaction_plan.h"
#include "tests/support/files.h"
#include "tests/unit/server/store/faulty_disk.h"
#include "tests/unit/server/store/store_model.h"

namespace waypost::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

// A root with id 0, then the `large` deltas, then `small` deltas of one change each.
Manifest Chain(std::size_t root, std::vector<std::size_t> large, std::size_t small) {
  Manifest manifest{.steps = {{StepId{0}, std::nullopt, root}}};
  large.insert(large.end(), small, 1);
  for (const std::size_t changes : large) {
    manifest.steps.push_back({StepId(manifest.steps.size()), manifest.steps.back().id, changes});
  }
  return manifest;
}

PlannedSquash Steps(int first, int last) {
  PlannedSquash squash{.as_root = first == 0};
  for (int id = first; id <= last; ++id) squash.steps.push_back(StepId{id});
  return squash;
}

std::vector<PlannedSquash> Plan(const Manifest& manifest, bool in_memory = true) {
  return PlanCompaction(manifest, [&](StepId) { return in_memory; });
}

TEST(PlanTest, WaitsForEnoughStepsOrChanges) {
  EXPECT_THAT(Plan(Chain(1'000'000, {}, 63)), IsEmpty());
  EXPECT_THAT(Plan(Chain(1'000'000, {}, 64)), ElementsAre(Steps(1, 64)));
  EXPECT_THAT(Plan(Chain(1'000'000, {40'000, 40'000}, 0)), ElementsAre(Steps(1, 2)));
}

TEST(PlanTest, LeavesADeltaThatOutweighsTheRest) {
  EXPECT_THAT(Plan(Chain(1'000'000, {5000, 569}, 64)), ElementsAre(Steps(3, 66)));
  EXPECT_THAT(Plan(Chain(1'000'000, {5000, 568}, 64)), ElementsAre(Steps(2, 66)));
}

TEST(PlanTest, RewritesARootOnceItsDeltasWeighAQuarter) {
  EXPECT_THAT(Plan(Chain(2297, {}, 64)), ElementsAre(Steps(1, 64)));
  EXPECT_THAT(Plan(Chain(2296, {}, 64)), ElementsAre(Steps(0, 64)));
  EXPECT_THAT(Plan(Chain(2296, {}, 64), /*in_memory=*/false), ElementsAre(Steps(1, 64)));
}

TEST(PlanTest, EndsRunsAtVersionsAndBranches) {
  Manifest manifest = Chain(10, {}, 210);
  manifest.graphs["a"].versions = {{1, StepId{70}, Origin::kForked}};
  manifest.steps.push_back({StepId{500}, StepId{140}, 1});
  EXPECT_THAT(Plan(manifest), ElementsAre(Steps(0, 70), Steps(71, 140), Steps(141, 210)));
}

TEST(PlanTest, LimitsTheLengthOfASquash) {
  EXPECT_THAT(Plan(Chain(10, {}, 600)), ElementsAre(Steps(345, 600), Steps(89, 344), Steps(1, 88)));
}

TEST(PlanTest, RewritesEachChangeLogarithmicallyOften) {
  constexpr std::size_t kEdits = 1 << 16;
  Manifest manifest = Chain(1'000'000'000, {}, 0);
  std::vector<Manifest::Step>& steps = manifest.steps;
  std::size_t rewritten = 0;
  for (std::size_t edit = 1; edit <= kEdits; ++edit) {
    steps.push_back({StepId(edit), steps.back().id, 1});
    if (edit % 16 != 0) continue;
    for (const PlannedSquash& squash : Plan(manifest)) {
      ASSERT_EQ(squash.steps.back(), steps.back().id);
      std::size_t changes = 0;
      for (std::size_t i = 0; i < squash.steps.size(); ++i, steps.pop_back()) {
        changes += steps.back().changes;
      }
      steps.push_back({StepId(edit), steps.back().id, changes});
      rewritten += changes;
    }
    ASSERT_LT(steps.size(), kRipeSteps + 16);
  }
  EXPECT_GE(rewritten, kEdits - 2 * kRipeSteps);
  EXPECT_LT(rewritten, 16 * kEdits);
}

class CompactionTest : public testing::Test {
 protected:
  void SetUp() override { ASSERT_OK(world.Open()); }
  std::vector<Manifest::Step> steps() { return world.store().ReadManifest()->steps; }
  void Churn(const std::string& name, int edits) {
    ASSERT_OK(world.Edit(name, edits));
    ASSERT_OK(world.Trim(1));
    ASSERT_OK(world.Compact());
  }

  FaultyDisk disk;
  TempDir dir;
  StoreModel world{dir.Path("data")};
};

TEST_F(CompactionTest, SizesLevelOff) {
  ASSERT_OK(world.Create("a", Ring(10)));
  for (int round = 0; round < 200; ++round) {
    Churn("a", round == 100 ? 1000 : 50);
    ASSERT_LE(steps().size(), kRipeSteps);
    ASSERT_LT(world.FileBytes(), 100'000U);
    ASSERT_LE(world.FileBytes("-wal"), 4U << 20);
  }
  EXPECT_TRUE(world.Agrees());
}

}  // namespace
}  // namespace waypost::test
