// Health, readiness, metrics and the drain.

#include <csignal>
#include <string>
#include <utility>
#include <vector>

#include "tests/integration/end_to_end/durable_fixture.h"
#include "tests/integration/http/raw_client.h"

namespace waypost::test {
namespace {

using testing::HasSubstr;
using enum absl::StatusCode;

class StatusTest : public ServiceTest {
 protected:
  explicit StatusTest(const char* drain_delay = "0", const char* drain_timeout = "600")
      : ServiceTest({"--status-listen", "127.0.0.1:0", "--http-listen", "127.0.0.1:0",
                     "--drain-delay", drain_delay, "--drain-timeout", drain_timeout}) {
    Draw("A>B 2, C");
  }

  static Reply Get(const std::string& address, const std::string& path) {
    return RawClient(address).Ask("GET " + path + " HTTP/1.1\r\n\r\n");
  }
  Reply Get(const std::string& path) { return Get(server_.status_address(), path); }

  // Returns an upload that the server has begun to take: it has sent more than any buffer holds.
  std::unique_ptr<GraphUpload> BeginUpload() {
    auto upload = client_.CreateGraph("late");
    for (int id = 0; id < 20'000; ++id) {
      upload->AddNode(MakeNode(id, std::to_string(id) + std::string(1000, 'n'))).IgnoreError();
    }
    return upload;
  }
};

TEST_F(StatusTest, BothPortsServeThePagesAndOnlyOneServesCalls) {
  for (const std::string& address : {server_.status_address(), server_.http_address()}) {
    EXPECT_EQ(Get(address, "/healthz").status, 200);
    EXPECT_EQ(Get(address, "/readyz").status, 200);
    EXPECT_THAT(Get(address, "/metrics"), Replies(200, "\nwaypost_ready 1\n"));
  }
  EXPECT_EQ(RawClient(server_.status_address()).Ask(Post("GraphService/ListGraphs", "{}")).status,
            404);
}

TEST_F(StatusTest, MetricsCountCallsOnBothProtocols) {
  EXPECT_EQ(Route("A", "B"), "2 via A B");
  EXPECT_EQ(Route("A", "C"), "unreachable");
  EXPECT_THAT(client_.FindPath("absent", Query("A", "B")), FailsWith(kNotFound, "absent"));
  EXPECT_EQ(RawClient(server_.http_address())
                .Ask(Post("NavigationService/FindPath", R"({"graph": "gone"})"))
                .status,
            404);
  const std::string metrics = Get("/metrics").body;
  for (const std::string line : {R"(waypost_calls_total{code="OK",method="FindPath"} 2)",
                                 R"(waypost_calls_total{code="NOT_FOUND",method="FindPath"} 2)",
                                 R"(waypost_call_seconds_count{method="FindPath"} 4)",
                                 R"(waypost_paths_total{outcome="found"} 1)",
                                 R"(waypost_paths_total{outcome="unreachable"} 1)",
                                 R"(waypost_queued_tasks{pool="queries"} 0)", "waypost_graphs 1"}) {
    EXPECT_THAT(metrics, HasSubstr("\n" + line + "\n"));
  }
  // No label holds a caller's text.
  EXPECT_THAT(metrics, testing::Not(testing::ContainsRegex("absent|gone")));
}

TEST_F(StatusTest, ADrainFinishesWhatHasBegunAndWaitsForNoWatchOrIdleStream) {
  const auto watch = client_.WatchGraph(kGraph);
  ASSERT_THAT(watch->Next(), IsOk());
  const auto stream = client_.StreamPaths();
  stream->Send(Batch({Query("A", "B")}));
  ASSERT_THAT(stream->Receive(), IsOk());
  const auto upload = BeginUpload();
  server_.Signal(SIGTERM);
  EXPECT_TRUE(Eventually([&] { return absl::IsUnavailable(client_.ListGraphs().status()); }));
  EXPECT_THAT(upload->Finish(), IsOk());
  server_.Stop();
}

struct ShortDrainTest : StatusTest {
  ShortDrainTest() : StatusTest("0", "0.05") {}
};

TEST_F(ShortDrainTest, GivesUpOnACallThatNeverEnds) {
  const auto upload = BeginUpload();
  server_.Stop();
  EXPECT_THAT(upload->Finish(), testing::Not(IsOk()));
}

struct DelayedDrainTest : StatusTest {
  DelayedDrainTest() : StatusTest("600") {}
};

TEST_F(DelayedDrainTest, TurnsUnreadyButGoesOnServing) {
  server_.Signal(SIGTERM);
  EXPECT_TRUE(Eventually([&] { return Get("/readyz").status == 503; }));
  EXPECT_EQ(Get("/healthz").status, 200);
  EXPECT_EQ(Route("A", "B"), "2 via A B");
  server_.Kill();
}

}  // namespace
}  // namespace waypost::test
