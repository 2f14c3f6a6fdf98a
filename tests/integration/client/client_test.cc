#include "client/client.h"

#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/support/server_process.h"

namespace waypost {
namespace {

using ::absl::StatusCode;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

// A name of the greatest length, so that a few thousand nodes fill several messages.
std::string LongName(std::uint64_t id) {
  std::string name = absl::StrCat("node ", id);
  name.resize(1024, '.');
  return name;
}

v1::FindPathsRequest Batch(const std::string& graph, const std::vector<v1::PathQuery>& queries) {
  v1::FindPathsRequest batch;
  batch.set_graph(graph);
  batch.mutable_queries()->Add(queries.begin(), queries.end());
  return batch;
}

class ClientTest : public testing::Test {
 protected:
  static constexpr int kChainNodes = 6000;

  absl::StatusOr<v1::GraphInfo> Create(const std::string& graph, const std::vector<v1::Edge>& edges,
                                       const CreateOptions& options = {}) {
    const auto upload = client_.CreateGraph(graph, options);
    for (const v1::Edge& edge : edges) upload->AddEdge(edge).IgnoreError();
    return upload->Finish();
  }

  void CreateTriangle() {
    ASSERT_TRUE(Create("g", {MakeEdge(1, 2, 1.5), MakeEdge(2, 3, 2, 7), MakeEdge(1, 3, 5)}).ok());
  }

  // 0 -> 1 -> 2 and so on, with 6 MB of names. If `closed`, the last node leads back to the first.
  void CreateChain(double cost = 1, bool closed = false) {
    const auto upload = client_.CreateGraph("chain");
    for (int id = 0; id < kChainNodes; ++id) {
      ASSERT_EQ(upload->AddNode(MakeNode(id, LongName(id))), absl::OkStatus());
      if (id + 1 == kChainNodes && !closed) break;
      ASSERT_EQ(upload->AddEdge(MakeEdge(id, (id + 1) % kChainNodes, cost)), absl::OkStatus());
    }
    ASSERT_EQ(upload->Finish().status(), absl::OkStatus());
  }

  static v1::PathQuery WholeChainQuery() {
    v1::PathQuery query = MakeQuery(ById(0), ById(kChainNodes - 1));
    query.set_with_names(true);
    return query;
  }

  template <typename Nodes>
  static void ExpectChainNodes(const Nodes& nodes) {
    ASSERT_EQ(nodes.node_ids_size(), kChainNodes);
    ASSERT_EQ(nodes.node_names_size(), kChainNodes);
    for (int i = 0; i < kChainNodes; ++i) {
      ASSERT_EQ(nodes.node_ids(i), i);
      ASSERT_EQ(nodes.node_names(i), LongName(i));
    }
  }

  static void ExpectWholeChain(const v1::PathResult& path) {
    EXPECT_EQ(path.outcome(), v1::OUTCOME_FOUND);
    EXPECT_EQ(path.cost(), kChainNodes - 1);
    EXPECT_EQ(path.edge_keys_size(), kChainNodes - 1);
    EXPECT_FALSE(path.continues());
    ExpectChainNodes(path);
  }

  test::ServerProcess server_;
  const Client client_{server_.address()};
};

TEST_F(ClientTest, CreatesDescribesReplacesAndDeletes) {
  CreateTriangle();
  const v1::GraphInfo first = client_.DescribeGraph("g").value();
  EXPECT_EQ(first.node_count(), 3);
  EXPECT_EQ(first.edge_count(), 3);
  EXPECT_EQ(Create("g", {}).status().code(), StatusCode::kAlreadyExists);

  const v1::GraphInfo second = Create("g", {}, {.tick = 0.5, .replace = true}).value();
  EXPECT_GT(second.version(), first.version());
  EXPECT_EQ(second.tick(), 0.5);
  EXPECT_EQ(second.node_count(), 0);

  EXPECT_EQ(client_.DeleteGraph("g").value().version(), second.version());
  EXPECT_EQ(client_.DescribeGraph("g").status().code(), StatusCode::kNotFound);
}

TEST_F(ClientTest, ListsEveryPage) {
  constexpr int kGraphs = 1001;
  for (int i = 0; i < kGraphs; ++i) ASSERT_TRUE(Create(absl::StrCat(10000 + i), {}).ok());
  const std::vector<v1::GraphInfo> graphs = client_.ListGraphs().value();
  ASSERT_EQ(graphs.size(), kGraphs);
  for (int i = 0; i < kGraphs; ++i) ASSERT_EQ(graphs[i].graph(), absl::StrCat(10000 + i));
}

TEST_F(ClientTest, DroppedUploadCreatesNothing) {
  {
    const auto upload = client_.CreateGraph("g");
    for (int id = 0; id < 2000; ++id) ASSERT_TRUE(upload->AddNode(MakeNode(id, LongName(id))).ok());
  }
  EXPECT_EQ(client_.DescribeGraph("g").status().code(), StatusCode::kNotFound);
  CreateTriangle();
}

TEST_F(ClientTest, RefusalEndsAnUploadEarlyAndSticks) {
  const auto upload = client_.CreateGraph("g");
  absl::Status status = upload->AddEdge(MakeEdge(1, 2, std::numeric_limits<double>::quiet_NaN()));
  for (int id = 0; status.ok() && id < 200'000; ++id) {
    status = upload->AddNode(MakeNode(id, LongName(id)));
  }
  EXPECT_EQ(status.code(), StatusCode::kInvalidArgument);
  EXPECT_THAT(std::string(status.message()), HasSubstr("cost"));
  EXPECT_EQ(upload->AddEdge(MakeEdge(1, 2, 3)), status);
  EXPECT_EQ(upload->Finish().status(), status);
}

TEST_F(ClientTest, FinishedUploadRefusesMore) {
  const auto upload = Client(server_.address()).CreateGraph("g");  // It outlives its client.
  ASSERT_TRUE(upload->Finish().ok());
  EXPECT_EQ(upload->AddEdge(MakeEdge(1, 2, 3)).code(), StatusCode::kFailedPrecondition);
  EXPECT_EQ(upload->Finish().status().code(), StatusCode::kFailedPrecondition);
}

TEST_F(ClientTest, ExportsWhatWasUploaded) {
  CreateChain(2.5);
  v1::ExportGraphResponse whole;
  ASSERT_TRUE(client_
                  .ExportGraph("chain",
                               [&](const v1::ExportGraphResponse& part) {
                                 whole.MergeFrom(part);
                                 return absl::OkStatus();
                               })
                  .ok());
  ASSERT_EQ(whole.nodes_size(), kChainNodes);
  ASSERT_EQ(whole.edges_size(), kChainNodes - 1);
  EXPECT_EQ(whole.nodes(5000).name(), LongName(5000));
  EXPECT_EQ(whole.edges(5000).DebugString(), MakeEdge(5000, 5001, 2.5).DebugString());
}

TEST_F(ClientTest, ConsumerErrorEndsAnExport) {
  CreateChain();
  int parts = 0;
  const absl::Status status = client_.ExportGraph("chain", [&](const v1::ExportGraphResponse&) {
    ++parts;
    return absl::DataLossError("disk full");
  });
  EXPECT_EQ(status, absl::DataLossError("disk full"));
  EXPECT_EQ(parts, 1);
}

TEST_F(ClientTest, FindsAPath) {
  CreateTriangle();
  const v1::PathResult path = client_.FindPath("g", MakeQuery(ById(1), ByName("3"))).value();
  EXPECT_EQ(path.cost(), 3.5);
  EXPECT_THAT(path.node_ids(), ElementsAre(1, 2, 3));
  EXPECT_THAT(path.edge_keys(), ElementsAre(0, 7));
  EXPECT_EQ(client_.FindPath("g", MakeQuery(ById(3), ById(1))).value().outcome(),
            v1::OUTCOME_UNREACHABLE);
  EXPECT_EQ(client_.FindPath("g", MakeQuery(ById(1), ById(9))).status().code(),
            StatusCode::kNotFound);
}

TEST_F(ClientTest, EveryCallJoinsAPathTooLongForOneMessage) {
  CreateChain();
  ExpectWholeChain(client_.FindPath("chain", WholeChainQuery()).value());

  const v1::FindPathsRequest batch =
      Batch("chain",
            {MakeQuery(ById(0), ByName("none")), WholeChainQuery(), MakeQuery(ById(4), ById(6))});
  const auto expect_answers = [](const auto& results) {
    ASSERT_EQ(results.size(), 3);
    EXPECT_EQ(ToStatus(results[0].error()).code(), StatusCode::kNotFound);
    ExpectWholeChain(results[1]);
    EXPECT_THAT(results[2].node_ids(), ElementsAre(4, 5, 6));
  };
  expect_answers(client_.FindPaths(batch).value());
  const auto stream = client_.StreamPaths();
  ASSERT_TRUE(stream->Send(batch));
  expect_answers(stream->Receive().value().value().results());
}

TEST_F(ClientTest, StreamSendsAndReceivesOnTwoThreads) {
  CreateChain();
  constexpr int kBatches = 2000;
  const auto is_bad = [](int i) { return i % 100 == 7; };
  const auto stream = client_.WithTimeout(absl::Minutes(2)).StreamPaths();
  const std::jthread sender([&] {
    for (int i = 0; i < kBatches; ++i) {
      stream->Send(Batch(is_bad(i) ? "none" : "chain", {MakeQuery(ById(0), ById(i))}));
    }
    stream->CloseSend();
    EXPECT_FALSE(stream->Send({}));
  });
  for (int i = 0; i < kBatches; ++i) {
    const v1::StreamPathsResponse answer = stream->Receive().value().value();
    ASSERT_EQ(ToStatus(answer.error()).code(), is_bad(i) ? StatusCode::kNotFound : StatusCode::kOk);
    ASSERT_EQ(answer.results_size(), is_bad(i) ? 0 : 1);
    for (const v1::PathResult& result : answer.results()) ASSERT_EQ(result.cost(), i);
  }
  EXPECT_FALSE(stream->Receive().value().has_value());
  EXPECT_FALSE(stream->Receive().value().has_value());
}

TEST_F(ClientTest, CancelWakesAReceiver) {
  const auto stream = client_.WithTimeout(absl::Minutes(2)).StreamPaths();
  const std::jthread canceller([&] { stream->Cancel(); });
  EXPECT_EQ(stream->Receive().status().code(), StatusCode::kCancelled);
  EXPECT_FALSE(stream->Send({}));
}

TEST_F(ClientTest, IsSharedBetweenThreads) {
  CreateChain();
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int i = 0; i < 100; ++i) {
        EXPECT_EQ(client_.FindPath("chain", MakeQuery(ById(0), ById(i))).value().cost(), i);
      }
    });
  }
}

TEST_F(ClientTest, ChecksReachability) {
  CreateTriangle();
  v1::CheckReachabilityRequest request;
  request.set_graph("g");
  for (const int goal : {3, 1, 9}) {
    v1::NodePair& pair = *request.add_pairs();
    *pair.mutable_from() = ById(2);
    *pair.mutable_to() = ById(goal);
  }
  const auto results = client_.CheckReachability(request).value().results();
  ASSERT_EQ(results.size(), 3);
  EXPECT_TRUE(results[0].reachable());
  EXPECT_FALSE(results[1].reachable());
  EXPECT_EQ(ToStatus(results[2].error()).code(), StatusCode::kNotFound);
}

TEST_F(ClientTest, MergesALongOrder) {
  CreateChain();
  v1::FindOrderRequest request;
  request.set_graph("chain");
  request.set_with_names(true);
  const v1::FindOrderResponse order = client_.FindOrder(request).value();
  EXPECT_FALSE(order.has_cycle());
  ExpectChainNodes(order);
}

TEST_F(ClientTest, MergesALongNegativeCycle) {
  CreateChain(-1, /*closed=*/true);
  v1::FindNegativeCycleRequest request;
  request.set_graph("chain");
  request.set_with_names(true);
  const v1::Cycle cycle = client_.FindNegativeCycle(request).value().cycle();
  EXPECT_EQ(cycle.total(), -kChainNodes);
  ExpectChainNodes(cycle);
}

TEST_F(ClientTest, ErrorsNameAServerThatIsGone) {
  server_.Stop();
  for (const absl::Status& status :
       {client_.ListGraphs().status(), Create("g", {MakeEdge(1, 2, 3)}).status(),
        client_.FindOrder({}).status(), client_.StreamPaths()->Receive().status()}) {
    EXPECT_EQ(status.code(), StatusCode::kUnavailable);
    EXPECT_THAT(std::string(status.message()), HasSubstr("server at " + server_.address()));
  }
}

TEST_F(ClientTest, GivesUpOnAStalledServer) {
  server_.Signal(SIGSTOP);
  // A signal takes a moment to reach every thread.
  absl::Status status;
  for (int i = 0; i < 1000 && status.ok(); ++i) {
    status = client_.WithTimeout(absl::Milliseconds(50)).ListGraphs().status();
  }
  server_.Signal(SIGCONT);
  EXPECT_EQ(status.code(), StatusCode::kDeadlineExceeded);
  EXPECT_THAT(std::string(status.message()), HasSubstr("50ms"));
  EXPECT_EQ(client_.ListGraphs().status(), absl::OkStatus());
}

TEST_F(ClientTest, IgnoresAProxyInTheEnvironment) {
  test::ServerProcess proxy;
  proxy.Stop();
  setenv("http_proxy", ("http://" + proxy.address()).c_str(), /*overwrite=*/1);
  unsetenv("no_proxy");
  EXPECT_EQ(Client(server_.address()).ListGraphs().status(), absl::OkStatus());
}

}  // namespace
}  // namespace waypost
