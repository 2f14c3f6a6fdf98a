// Forks, rollbacks and leases.

#include <csignal>
#include <filesystem>
#include <iterator>
#include <limits>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "tests/integration/end_to_end/durable_fixture.h"

namespace waypost::test {
namespace {

using enum absl::StatusCode;
using ::testing::ElementsAre;

constexpr absl::Duration kLease = absl::Seconds(2);

int ThreadCount() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

class ForkTest : public DurableTest {
 protected:
  ForkTest() { Draw("A>B 1, B>C 2, A>C 9"); }

  absl::StatusOr<v1::ForkGraphResponse> Lend(const std::string& graph, absl::Duration lease) {
    return client_.ForkGraph(kGraph, graph, {.lease = lease});
  }

  bool IsGone(const std::string& graph) {
    return absl::IsNotFound(client_.DescribeGraph(graph).status());
  }
};

TEST_F(ForkTest, GoesItsOwnWayAndOutlivesItsParent) {
  ASSERT_THAT(Edit({Road('A', 'B', 2)}), IsOk());
  ASSERT_THAT(client_.ForkGraph(kGraph, "old", {.at = AtVersion(1)}), HasVersion(1));
  ASSERT_THAT(client_.ForkGraph(kGraph, "child"), HasVersion(1));
  ASSERT_THAT(client_.EditGraph("child", {Road('B', 'C', 3)}), HasVersion(2));
  ASSERT_THAT(client_.ForkGraph("child", "grandchild"), IsOk());
  ASSERT_THAT(Edit({RemoveNode(ById('B'))}), IsOk());
  EXPECT_THAT((std::vector{Cost(kGraph), Cost("old"), Cost("child")}), ElementsAre("9", "3", "5"));

  ASSERT_THAT(client_.DeleteGraph(kGraph), IsOk());
  Restart();
  EXPECT_EQ(Cost("child", AtVersion(1)), "4");
  ASSERT_THAT(client_.DeleteGraph("child"), IsOk());
  ASSERT_THAT(client_.EditGraph("grandchild", {Road('A', 'B', 4)}), HasVersion(2));
  Restart();
  EXPECT_THAT(GraphNames(), ElementsAre("grandchild", "old"));
  EXPECT_EQ(Cost("old"), "3");
  EXPECT_EQ(Cost("grandchild"), "7");
  EXPECT_THAT(client_.ForkGraph("old", kGraph), HasVersion(4));  // Above every deleted version.
}

TEST_F(ForkTest, RollsAGraphBack) {
  ASSERT_THAT(Edit({RemoveNode(ById('B'))}), IsOk());
  EXPECT_THAT(client_.ForkGraph(kGraph, kGraph, {.at = AtVersion(1)}),
              FailsWith(kAlreadyExists, kGraph));
  EXPECT_THAT(client_.ForkGraph(kGraph, kGraph, {.at = AtVersion(1), .replace = true}),
              HasVersion(3));
  EXPECT_EQ(Route("A", "C"), "3 via A B C");
  Restart();
  EXPECT_EQ(Route("A", "C"), "3 via A B C");
  EXPECT_EQ(Cost(kGraph, AtVersion(2)), "9");
}

TEST_F(ForkTest, RefusesABadNameOrLease) {
  EXPECT_THAT(client_.ForkGraph("atlantis", "copy"), FailsWith(kNotFound, "atlantis"));
  EXPECT_THAT(client_.ForkGraph(kGraph, ""), FailsWith(kInvalidArgument, "graph"));
  for (const double seconds : {-1.0, std::numeric_limits<double>::infinity()}) {
    EXPECT_THAT(Lend("bad", absl::Seconds(seconds)), FailsWith(kInvalidArgument, "lease_seconds"));
  }
  EXPECT_THAT(Lend("long", absl::Seconds(31'536'000)), IsOk());
  EXPECT_EQ(client_.DescribeGraph("long").value().lease_seconds(), 31'536'000);
  EXPECT_THAT(client_.HoldLease("long"), IsOk());
  EXPECT_THAT(client_.HoldLease(kGraph), FailsWith(kFailedPrecondition, "lease"));
  EXPECT_THAT(client_.HoldLease("bad"), FailsWith(kNotFound, "bad"));
}

TEST_F(ForkTest, ALeaseLastsWhileItIsHeld) {
  const int threads = ThreadCount();
  std::vector<std::unique_ptr<Lease>> leases;
  for (int i = 0; i < 200; ++i) {
    ASSERT_THAT(Lend(absl::StrCat(i), kLease), IsOk());
    leases.push_back(client_.HoldLease(absl::StrCat(i)).value());
  }
  EXPECT_LT(ThreadCount(), threads + 20);

  leases[0] = nullptr;
  const auto watch = client_.WatchGraph("0");
  ASSERT_THAT(watch->Next(), IsOk());
  ASSERT_THAT(Lend("never held", kLease), IsOk());
  ASSERT_THAT(client_.DeleteGraph("1"), IsOk());
  EXPECT_EQ(watch->Next().value().kind(), v1::EVENT_KIND_DELETED);
  ASSERT_TRUE(Eventually([&] { return IsGone("never held") && !leases[1]->status().ok(); }));
  EXPECT_THAT(leases[1]->status(), FailsWith(kNotFound, "1"));
  EXPECT_THAT(leases[2]->status(), IsOk());
  EXPECT_EQ(GraphNames().size(), 199);
  Restart();
  EXPECT_TRUE(IsGone("0"));
}

TEST_F(ForkTest, AnOutageDoesNotCountAgainstALease) {
  ASSERT_THAT(Lend("held", kLease), IsOk());
  const std::unique_ptr<Lease> lease = client_.HoldLease("held").value();
  for (const bool restart : {true, false}) {
    SCOPED_TRACE(restart ? "restart" : "pause");
    ASSERT_THAT(Lend("loose", kLease), IsOk());
    restart ? server_.Kill() : server_.Signal(SIGSTOP);
    absl::SleepFor(kLease * 1.1);
    EXPECT_THAT(lease->status(), FailsWith(kUnavailable, "no renewal"));
    restart ? server_.Start() : server_.Signal(SIGCONT);
    AwaitServer();
    absl::SleepFor(kLease / 10);  // Time for a wrong expiry to happen.
    EXPECT_EQ(Cost("loose"), "3");
    // Unless it was renewed since the outage, "held" ends no later than "loose".
    ASSERT_TRUE(Eventually([&] { return IsGone("loose"); }));
    absl::SleepFor(kLease / 10);
    EXPECT_EQ(Cost("held"), "3");
    EXPECT_THAT(lease->status(), IsOk());
  }
}

TEST_F(ForkTest, ACreateDoesNotInheritALease) {
  ASSERT_THAT(Lend("replaced", absl::Minutes(10)), IsOk());
  ASSERT_THAT(Create("replaced", {MakeEdge(1, 2, 3)}, {}, {.replace = true}), HasVersion(2));
  EXPECT_EQ(client_.DescribeGraph("replaced").value().lease_seconds(), 0);
  Restart();
  EXPECT_THAT(client_.HoldLease("replaced"), FailsWith(kFailedPrecondition, "lease"));
}

TEST_F(ForkTest, ALeaseCanBeDroppedDuringAnOutage) {
  ASSERT_THAT(Lend("held", kLease), IsOk());
  const std::unique_ptr<Lease> lease = Client(server_.address()).HoldLease("held").value();
  server_.Kill();
  absl::SleepFor(kLease * 0.4);  // A renewal is now waiting for the server.
  EXPECT_THAT(lease->status(), IsOk());
}

}  // namespace
}  // namespace waypost::test
