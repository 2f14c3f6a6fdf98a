// Requests within every limit that ask for minutes of work, or for more memory than there is.

#include <vector>

#include "gmock/gmock.h"
#include "tests/integration/limits/bench.h"

namespace waypost::test {
namespace {

class ProportionTest : public testing::Test, protected Bench {
 protected:
  // These share a connection, and so the one worker that the server gives it.
  const Client hasty_ = client.WithTimeout(absl::Seconds(kSanitized ? 2 : 0.5));
  const Client patient_ = client.WithTimeout(absl::Seconds(20));
};

TEST_F(ProportionTest, ALongHeldPathStopsAtItsDeadline) {
  ASSERT_EQ(Blank(MakeGrid(16'384, 1)), absl::OkStatus());
  auto request = About<v1::CheckPathsRequest>();
  v1::HeldPath& path = *request.add_paths();
  for (int i = 0; i < 2'000'000; ++i) path.add_node_ids(i % 2 * 16'383);
  EXPECT_EQ(hasty_.CheckPaths(request).status().code(), absl::StatusCode::kDeadlineExceeded);
  EXPECT_EQ(patient_.DescribeGraph(kSubject).status(), absl::OkStatus());
}

// Each look-up of the name passes all the nodes that have just lost it.
TEST_F(ProportionTest, ASlowEditStopsAtItsDeadline) {
  constexpr int kNodes = 40'000;
  const auto upload = client.CreateGraph(kSubject);
  for (int id = 0; id < kNodes; ++id) upload->AddNode(MakeNode(id, "twin")).IgnoreError();
  ASSERT_EQ(upload->Finish().status(), absl::OkStatus());
  std::vector<v1::Change> changes;
  for (int id = 1; id < kNodes; ++id) changes.push_back(RenameNode(ById(id), ""));
  changes.resize(100'000, MoveNode(ByName("twin"), std::nullopt));
  EXPECT_EQ(hasty_.EditGraph(kSubject, changes).status().code(),
            absl::StatusCode::kDeadlineExceeded);
  EXPECT_EQ(patient_.EditGraph(kSubject, {RemoveNode(ById(0))}).status(), absl::OkStatus());
}

TEST_F(ProportionTest, APartialPathTakesNoMoreMemoryForManyGoals) {
  if (kSanitized) GTEST_SKIP() << "most memory would be the sanitizer's";
  ASSERT_EQ(Blank(MakeGrid(768, 768)), absl::OkStatus());
  v1::PathQuery query;
  *query.mutable_from() = ByTile({700, 700});
  query.set_partial(true);
  Repeat(Near(MakePosition(-513, 300), 0), 100, query.mutable_more_goals());
  EXPECT_EQ(client.FindPath(kSubject, query).value().end_id(), ByTile({0, 300}).id());
  ExpectPeakWithin(160);
}

TEST(TableMemoryTest, AllPairsKeepsWithinTheMemoryBudget) {
  if (kSanitized) GTEST_SKIP() << "most memory would be the sanitizer's";
  const Bench bench({"--memory-budget", "256MiB"});
  for (const bool closure : {false, true}) {
    ASSERT_EQ(bench.Line(closure ? 65'536 : 8192), absl::OkStatus());
    auto request = About<v1::FindAllPairsRequest>();
    request.set_closure(closure);
    EXPECT_THAT(bench.client.FindAllPairs(request).status().ToString(),
                testing::ContainsRegex("RESOURCE_EXHAUSTED.*memory budget"));
  }
  bench.ExpectPeakWithin(256);
}

}  // namespace
}  // namespace waypost::test
