// waypost verify, against the real server and against one that lies.

#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "client/client.h"
#include "grpcpp/security/server_credentials.h"
#include "grpcpp/server.h"
#include "grpcpp/server_builder.h"
#include "tests/integration/end_to_end/cli_fixture.h"
#include "waypost/v1/graph_service.grpc.pb.h"
#include "waypost/v1/navigation_service.grpc.pb.h"

namespace waypost::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;

using Lie = std::function<void(v1::Algorithm asked, v1::PathResult&)>;

// Passes calls on to a real server, and alters each path that is more than one node.
class Liar : public v1::GraphService::Service, public v1::NavigationService::Service {
 public:
  Liar(const std::string& real_server, Lie lie) : client_(real_server), lie_(std::move(lie)) {}

  grpc::Status DescribeGraph(grpc::ServerContext*, const v1::DescribeGraphRequest* request,
                             v1::DescribeGraphResponse* response) override {
    *response->mutable_info() = client_.DescribeGraph(request->graph()).value();
    return {};
  }

  grpc::Status ExportGraph(grpc::ServerContext*, const v1::ExportGraphRequest* request,
                           grpc::ServerWriter<v1::ExportGraphResponse>* writer) override {
    const auto pass_on = [&](const v1::ExportGraphResponse& part) {
      writer->Write(part);
      return absl::OkStatus();
    };
    EXPECT_TRUE(client_.ExportGraph(request->graph(), pass_on).ok());
    return {};
  }

  grpc::Status FindPaths(grpc::ServerContext*, const v1::FindPathsRequest* request,
                         grpc::ServerWriter<v1::FindPathsResponse>* writer) override {
    auto results = client_.FindPaths(*request);
    if (!results.ok()) return {static_cast<grpc::StatusCode>(results.status().code()), "refused"};
    v1::FindPathsResponse response;
    v1::PathResult& result = *response.add_results() = results->at(0);
    if (result.node_ids_size() > 1) lie_(request->queries(0).algorithm(), result);
    writer->Write(response);
    return {};
  }

 private:
  const Client client_;
  const Lie lie_;
};

class VerifyTest : public CliTest {
 protected:
  void ExpectCaught(const std::string& graph, const std::string& note, const Lie& lie) {
    Liar liar(server_.address(), lie);
    int port = 0;
    const auto server =
        grpc::ServerBuilder()
            .AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &port)
            .RegisterService(static_cast<v1::GraphService::Service*>(&liar))
            .RegisterService(static_cast<v1::NavigationService::Service*>(&liar))
            .BuildAndStart();
    ASSERT_NE(server, nullptr);
    const RunResult result = RunCli(
        {"--server", "127.0.0.1:" + std::to_string(port), "verify", graph, "--samples", "10"});
    EXPECT_EQ(result.exit_status, 1);
    EXPECT_THAT(result.err, ContainsRegex(note));
  }
};

TEST_F(VerifyTest, PassesOnEveryKindOfGraph) {
  ImportSample("market.csv");
  EXPECT_THAT(Cli({"verify", "market", "--samples", "20"}),
              Exits(0, AllOf(ContainsRegex("dijkstra +skipped: [^\n]*negative"),
                             ContainsRegex("bellman-ford +20 +0 "))));
  ASSERT_THAT(Cli({"generate", "city", "city", "--chunks", "16"}), Exits(0));
  EXPECT_THAT(Cli({"verify", "city", "--samples", "20"}),
              Exits(0, ContainsRegex("corridor +20 +0 ")));
  ASSERT_THAT(Cli({"import", "keep", SourcePath("tests/data/keep.map"), "--cut-corners",
                   "--terrain", "W=2.7"}),
              Exits(0));
  ASSERT_THAT(Cli({"set-edge", "keep", "2,9", "52,16", "0.5", "--two-way"}), Exits(0));
  EXPECT_THAT(Reply(0, {"verify", "keep", "--samples", "20"}),
              Has({{"samples", "20"}, {"wrong", "0"}}));
}

TEST_F(VerifyTest, StopsANamedAlgorithmAtItsTimeLimit) {
  ImportSample("valley.json");
  EXPECT_THAT(Cli({"verify", "valley", "--time-limit", "1ns"}),
              Exits(0, AllOf(ContainsRegex("auto +100 "), HasSubstr("reached the --time-limit"))));
}

TEST_F(VerifyTest, CatchesWrongAnswers) {
  ASSERT_THAT(Cli({"generate", "city", "city", "--chunks", "4"}), Exits(0));
  ExpectCaught("city", "astar, .*: unreachable, but auto says cost", [](auto asked, auto& path) {
    if (asked == v1::ALGORITHM_ASTAR) path.set_outcome(v1::OUTCOME_UNREACHABLE);
  });
  ExpectCaught("city", "corridor, .*: cost 0.*, but auto says", [](auto asked, auto& path) {
    if (asked == v1::ALGORITHM_CORRIDOR) path.set_cost(0);
  });
  ExpectCaught("city", "auto, .*adds up to",
               [](auto, auto& path) { path.set_cost(path.cost() + 0.001); });
  ExpectCaught("city", "which is no edge", [](auto, auto& path) { path.set_edge_keys(0, 7); });
  ExpectCaught("city", "does not join", [](auto, auto& path) { path.set_node_ids(0, 0); });
}

TEST_F(VerifyTest, CatchesAPathThroughAWall) {
  const std::string map = files_.Write("g.map", "type octile\nheight 2\nwidth 3\nmap\n.@.\n...\n");
  ASSERT_THAT(Cli({"import", "g", map}), Exits(0));
  ExpectCaught("g", "which is no edge", [](auto, auto& path) {
    path.set_node_ids(1, *path.node_ids().rbegin());
    path.mutable_node_ids()->Truncate(2);
    path.mutable_edge_keys()->Truncate(1);
  });
}

}  // namespace
}  // namespace waypost::test
