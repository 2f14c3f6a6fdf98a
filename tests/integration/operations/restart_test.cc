// What a restart loads before it serves a graph.

#include <cstdint>
#include <map>

#include "tests/integration/end_to_end/durable_fixture.h"
#include "tests/integration/http/raw_client.h"
#include "tests/integration/operations/resource_support.h"

namespace waypost::test {
namespace {

class RestartTest : public DurableTest {
 protected:
  RestartTest() : DurableTest({"--status-listen", "127.0.0.1:0"}) {}

  int GetReadinessCode() {
    return RawClient(server_.status_address()).Ask("GET /readyz HTTP/1.1\r\n\r\n").status;
  }

  double MeasureRestartCpuSeconds() {
    Restart();
    EXPECT_TRUE(WaitUntil([&] { return GetReadinessCode() == 200; }));
    return GetCpuSecondsOnceIdle(server_.pid());
  }
};

TEST_F(RestartTest, ReplacedVersionsAreLoadedOnDemand) {
  constexpr int kGridSide = 96;
  const v1::PathQuery query = MakeQuery(ByTile({0, 0}), Near(MakePosition(90, 90), 5));
  std::map<std::uint64_t, double> cost_by_version;
  const auto replace_graph = [&](int seed) {
    ASSERT_THAT(CreateRandomGrid(client_, kGraph, kGridSide, GridCosts::kWeighted, seed), IsOk());
    const auto path = client_.FindPath(kGraph, query);
    ASSERT_THAT(path, IsOk());
    ASSERT_EQ(path->outcome(), v1::OUTCOME_FOUND);
    cost_by_version[path->version()] = path->cost();
  };
  replace_graph(0);
  const double one_version_cpu_seconds = MeasureRestartCpuSeconds();
  for (int seed = 1; seed < 8; ++seed) replace_graph(seed);
  // The constant allows for noise in so short a measurement.
  EXPECT_LT(MeasureRestartCpuSeconds(), 1.5 * one_version_cpu_seconds + 0.1);

  for (const auto& [version, cost] : cost_by_version) {
    const auto path = client_.FindPath(kGraph, query, AtVersion(version));
    ASSERT_THAT(path, HasVersion(version));
    EXPECT_EQ(path->cost(), cost) << "version " << version;
  }
}

TEST_F(RestartTest, ASmallGraphAnswersWhileALargeOneLoads) {
  // The large graph is first both by name and by age.
  ASSERT_THAT(CreateRandomGrid(client_, "large", 256, GridCosts::kWeighted), IsOk());
  ASSERT_THAT(CreateSmallGraph(client_), IsOk());
  server_.Stop();
  server_.Start();

  const Client client(server_.address());  // `client_` would wait before it reconnects.
  EXPECT_THAT(QuerySmallGraph(client), IsOk());
  EXPECT_EQ(GetReadinessCode(), 503);
  EXPECT_THAT(client.FindPath("large", MakeQuery(ByTile({0, 0}), ByTile({255, 0}))), IsOk());
  EXPECT_TRUE(WaitUntil([&] { return GetReadinessCode() == 200; }));
}

}  // namespace
}  // namespace waypost::test
