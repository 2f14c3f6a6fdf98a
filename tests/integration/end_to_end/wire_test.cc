// What a client in any language sees: plain gRPC stubs with gRPC's default limits.

#include <chrono>
#include <future>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "google/protobuf/empty.pb.h"
#include "google/protobuf/unknown_field_set.h"
#include "grpcpp/generic/generic_stub.h"
#include "grpcpp/grpcpp.h"
#include "tests/integration/end_to_end/service_fixture.h"
#include "waypost/v1/analysis_service.grpc.pb.h"
#include "waypost/v1/graph_service.grpc.pb.h"
#include "waypost/v1/navigation_service.grpc.pb.h"

namespace waypost::test {
namespace {

using enum absl::StatusCode;
using ::google::protobuf::Empty;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

struct Context : grpc::ClientContext {
  Context() { set_deadline(std::chrono::system_clock::now() + std::chrono::minutes(4)); }
};

absl::Status ToAbsl(const grpc::Status& status) {
  return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
}

// Reads a streamed answer to its end, and merges the parts.
template <typename Response>
Response ReadAll(std::unique_ptr<grpc::ClientReader<Response>> reader) {
  Response whole;
  for (Response part; reader->Read(&part);) whole.MergeFrom(part);
  EXPECT_THAT(ToAbsl(reader->Finish()), IsOk());
  return whole;
}

// A part of an upload to kGraph, with one edge.
v1::CreateGraphRequest Part(int from, bool header, bool last) {
  v1::CreateGraphRequest part;
  if (header) part.mutable_header()->set_graph(kGraph);
  *part.add_edges() = MakeEdge(from, from + 1, 1);
  part.set_last(last);
  return part;
}

std::shared_ptr<grpc::Channel> Connect(const std::string& address) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  return grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments);
}

class WireTest : public ServiceTest {
 protected:
  absl::Status Upload(const std::vector<v1::CreateGraphRequest>& parts) {
    Context context;
    v1::CreateGraphResponse response;
    const auto writer = graphs_.CreateGraph(&context, &response);
    for (const v1::CreateGraphRequest& part : parts) writer->Write(part);
    writer->WritesDone();
    return ToAbsl(writer->Finish());
  }

  // Sends one message with one string field, and returns the bytes of the one reply. Debian has no
  // generated code for the standard services.
  absl::StatusOr<std::string> Call(const std::string& method, int field, const std::string& value) {
    Empty request;
    Empty::GetReflection()->MutableUnknownFields(&request)->AddLengthDelimited(field, value);
    Empty response;
    Context context;
    std::promise<grpc::Status> done;
    grpc::TemplatedGenericStub<Empty, Empty> stub(channel_);
    stub.UnaryCall(&context, method, {}, &request, &response,
                   [&](const grpc::Status& status) { done.set_value(status); });
    if (const grpc::Status status = done.get_future().get(); !status.ok()) return ToAbsl(status);
    return response.SerializeAsString();
  }

  const std::shared_ptr<grpc::Channel> channel_ = Connect(server_.address());
  v1::GraphService::Stub graphs_{channel_};
  v1::NavigationService::Stub navigation_{channel_};
  v1::AnalysisService::Stub analysis_{channel_};
};

TEST_F(WireTest, ReportsItsHealth) {
  constexpr char kCheck[] = "/grpc.health.v1.Health/Check";
  constexpr int kService = 1;
  EXPECT_EQ(Call(kCheck, kService, "").value(), "\x08\x01");  // status: SERVING
  EXPECT_EQ(Call(kCheck, kService, "no.such.Service").status().code(), kNotFound);
}

TEST_F(WireTest, DescribesItselfByReflection) {
  constexpr char kReflect[] = "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo";
  constexpr int kFileContainingSymbol = 4;
  constexpr int kListServices = 7;
  EXPECT_THAT(Call(kReflect, kListServices, "").value(),
              testing::AllOf(HasSubstr("waypost.v1.GraphService"),
                             HasSubstr("waypost.v1.NavigationService"),
                             HasSubstr("waypost.v1.AnalysisService")));
  EXPECT_THAT(Call(kReflect, kFileContainingSymbol, "waypost.v1.NavigationService").value(),
              HasSubstr("StreamPathsRequest"));
}

TEST_F(WireTest, AnUploadCutOffHalfWayCreatesNothing) {
  EXPECT_THAT(Upload({Part(1, true, false), Part(2, false, false)}), FailsWith(kAborted, "last"));
  EXPECT_THAT(Upload({}), FailsWith(kAborted, "last"));

  Context context;
  v1::CreateGraphResponse response;
  const auto writer = graphs_.CreateGraph(&context, &response);
  ASSERT_TRUE(writer->Write(Part(1, true, false)));
  context.TryCancel();
  EXPECT_EQ(ToAbsl(writer->Finish()).code(), kCancelled);

  EXPECT_THAT(GraphNames(), IsEmpty());
  EXPECT_THAT(Upload({Part(1, true, false), Part(2, false, true)}), IsOk());
  EXPECT_EQ(Route("1", "3"), "2 via 1 2 3");
}

TEST_F(WireTest, TheHeaderIsInTheFirstPartAlone) {
  EXPECT_THAT(Upload({Part(1, false, true)}), FailsWith(kInvalidArgument, "header"));
  EXPECT_THAT(Upload({Part(1, true, false), Part(2, true, true)}),
              FailsWith(kInvalidArgument, "header"));
  EXPECT_THAT(GraphNames(), IsEmpty());
}

TEST_F(WireTest, APartOver4MiBCreatesNothing) {
  v1::CreateGraphRequest part = Part(1, true, true);
  for (int id = 0; id < 4096; ++id) *part.add_nodes() = MakeNode(id, std::string(1024, 'x'));
  EXPECT_FALSE(Upload({part}).ok());
  EXPECT_THAT(GraphNames(), IsEmpty());

  while (part.ByteSizeLong() >= 4 << 20) part.mutable_nodes()->RemoveLast();
  EXPECT_THAT(Upload({part}), IsOk());
}

TEST_F(WireTest, AListingHasPagesOf1000) {
  const auto list = [&](const std::string& page_token) {
    Context context;
    v1::ListGraphsRequest request;
    request.set_page_token(page_token);
    v1::ListGraphsResponse page;
    EXPECT_THAT(ToAbsl(graphs_.ListGraphs(&context, request, &page)), IsOk());
    return page;
  };
  for (int i = 0; i < 1000; ++i) ASSERT_THAT(Create(std::to_string(i), {}), IsOk());
  EXPECT_EQ(list("").graphs_size(), 1000);
  EXPECT_EQ(list("").next_page_token(), "");

  ASSERT_THAT(Create("zenith", {}), IsOk());
  EXPECT_EQ(list("").graphs_size(), 1000);
  const v1::ListGraphsResponse second = list(list("").next_page_token());
  ASSERT_EQ(second.graphs_size(), 1);
  EXPECT_EQ(second.graphs(0).graph(), "zenith");
  EXPECT_EQ(second.next_page_token(), "");
}

// A chain whose names alone take 6 MB, and "ring", which closes it at a total of -1.
class LargeAnswerTest : public WireTest {
 protected:
  static constexpr int kNodes = 6000;

  void SetUp() override {
    std::vector<v1::Node> nodes;
    std::vector<v1::Edge> edges;
    for (int id = 0; id < kNodes; ++id) {
      nodes.push_back(MakeNode(id, std::string(1024, 'x')));
      if (id > 0) edges.push_back(MakeEdge(id - 1, id, 1));
    }
    ASSERT_THAT(Create(kGraph, edges, nodes), IsOk());
    edges.push_back(MakeEdge(kNodes - 1, 0, -kNodes));
    ASSERT_THAT(Create("ring", edges, nodes), IsOk());
  }

  // Checks the answers to `batch_`.
  static void ExpectLongPathThenShort(
      const google::protobuf::RepeatedPtrField<v1::PathResult>& results) {
    ASSERT_GE(results.size(), 3);
    v1::PathResult whole;
    for (int i = 0; i + 1 < results.size(); ++i) {
      EXPECT_EQ(results[i].continues(), i + 2 < results.size());
      whole.MergeFrom(results[i]);
    }
    EXPECT_EQ(results[0].cost(), kNodes - 1);
    EXPECT_EQ(whole.node_ids_size(), kNodes);
    EXPECT_EQ(whole.node_names_size(), kNodes);
    EXPECT_EQ(whole.edge_keys_size(), kNodes - 1);
    EXPECT_THAT(results.rbegin()->node_ids(), testing::ElementsAre(4, 5));
  }

  const v1::FindPathsRequest batch_ = Batch({Query("0", "5999"), Query("4", "5")});
};

TEST_F(LargeAnswerTest, FindPathPointsToFindPaths) {
  Context context;
  v1::FindPathRequest request;
  request.set_graph(kGraph);
  *request.mutable_query() = batch_.queries(0);
  v1::FindPathResponse response;
  EXPECT_THAT(ToAbsl(navigation_.FindPath(&context, request, &response)),
              FailsWith(kFailedPrecondition, "FindPaths"));
}

TEST_F(LargeAnswerTest, APathContinuesInABatch) {
  Context context;
  ExpectLongPathThenShort(ReadAll(navigation_.FindPaths(&context, batch_)).results());
}

TEST_F(LargeAnswerTest, APathContinuesOnAStream) {
  Context context;
  const auto stream = navigation_.StreamPaths(&context);
  v1::StreamPathsRequest request;
  *request.mutable_batch() = batch_;
  ASSERT_TRUE(stream->Write(request));
  v1::StreamPathsResponse whole;
  for (v1::StreamPathsResponse part; !whole.last() && stream->Read(&part);) whole.MergeFrom(part);
  ExpectLongPathThenShort(whole.results());
  stream->WritesDone();
  EXPECT_THAT(ToAbsl(stream->Finish()), IsOk());
}

TEST_F(LargeAnswerTest, AnExportComesInParts) {
  Context context;
  v1::ExportGraphRequest request;
  request.set_graph(kGraph);
  const v1::ExportGraphResponse whole = ReadAll(graphs_.ExportGraph(&context, request));
  EXPECT_EQ(whole.nodes_size(), kNodes);
  EXPECT_EQ(whole.edges_size(), kNodes - 1);
}

TEST_F(LargeAnswerTest, AnOrderAndItsCycleComeInParts) {
  const auto find = [&](const std::string& graph) {
    Context context;
    v1::FindOrderRequest request;
    request.set_graph(graph);
    request.set_with_names(true);
    return ReadAll(analysis_.FindOrder(&context, request));
  };
  EXPECT_EQ(find(kGraph).node_names_size(), kNodes);
  EXPECT_EQ(find("ring").cycle().node_names_size(), kNodes);
}

TEST_F(LargeAnswerTest, ANegativeCycleComesInParts) {
  Context context;
  v1::FindNegativeCycleRequest request;
  request.set_graph("ring");
  request.set_with_names(true);
  const v1::Cycle cycle = ReadAll(analysis_.FindNegativeCycle(&context, request)).cycle();
  EXPECT_EQ(cycle.node_names_size(), kNodes);
  EXPECT_EQ(cycle.edge_costs_size(), kNodes);
  EXPECT_EQ(cycle.total(), -1);
}

TEST_F(WireTest, AStreamEndsWithAnErrorAtAMessageThatDoesNotParse) {
  Draw("A>B");
  for (const auto& [start, code] : {std::pair("A", kOk), {"\xff", kInvalidArgument}}) {
    Context context;
    const auto stream = navigation_.StreamPaths(&context);
    v1::StreamPathsRequest request;
    *request.mutable_batch() = Batch({Query(start, "B")});
    stream->WriteLast(request, {});
    for (v1::StreamPathsResponse part; stream->Read(&part);) EXPECT_EQ(code, kOk);
    EXPECT_EQ(ToAbsl(stream->Finish()).code(), code);
  }
}

TEST_F(WireTest, ACompressedRequestIsRefusedUnread) {
  Draw("A>B");
  Context context;
  context.set_compression_algorithm(GRPC_COMPRESS_GZIP);
  const auto reader = navigation_.FindPaths(&context, Batch(std::vector(1000, Query("A", "B"))));
  v1::FindPathsResponse part;
  EXPECT_FALSE(reader->Read(&part));
  EXPECT_THAT(ToAbsl(reader->Finish()), FailsWith(kUnimplemented, "gzip"));
  EXPECT_EQ(Route("A", "B"), "1 via A B");
}

// Each error repeats the name that it could not find.
TEST_F(WireTest, TheErrorsOfAFullBatchFitInAMessage) {
  Draw("A>B");
  const std::string unknown(395, 'x');
  EXPECT_THAT(Reach(std::vector<std::pair<std::string, std::string>>(10'000, {unknown, "A"})),
              IsOk());
  Context context;
  const v1::FindPathsRequest batch = Batch(std::vector(10'000, Query(unknown, "A")));
  EXPECT_EQ(ReadAll(navigation_.FindPaths(&context, batch)).results_size(), 10'000);
}

}  // namespace
}  // namespace waypost::test
