// Bearer tokens: every method, on both protocols.

#include <memory>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "client/game_client.h"
#include "google/protobuf/util/json_util.h"
#include "grpcpp/create_channel.h"
#include "grpcpp/generic/generic_stub.h"
#include "tests/integration/end_to_end/durable_fixture.h"
#include "tests/integration/http/raw_client.h"
#include "tests/support/run.h"

namespace waypost::test {
namespace {

using google::protobuf::Message;
using google::protobuf::MethodDescriptor;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using enum absl::StatusCode;

constexpr char kAdmin[] = "secret-of-the-admin";
constexpr char kRedWriter[] = "secret-of-red-writer";
constexpr char kRedReader[] = "secret-of-red-reader";
constexpr char kBlueWriter[] = "secret-of-blue-writer";
constexpr char kCopier[] = "secret-of-the-copier";
constexpr char kWrong[] = "secret-of-red-write";

std::vector<const MethodDescriptor*> AllMethods() {
  std::vector<const MethodDescriptor*> methods;
  for (const auto* message : {v1::GraphInfo::descriptor(), v1::PathQuery::descriptor(),
                              v1::FindOrderRequest::descriptor()}) {
    const auto* const service = message->file()->service(0);
    for (int i = 0; i < service->method_count(); ++i) methods.push_back(service->method(i));
  }
  return methods;
}

// A method that is not named here must be open to a reader, so a new write fails the test.
bool Writes(const MethodDescriptor& method) {
  return std::set<std::string>{"CreateGraph", "DeleteGraph", "EditGraph", "ForkGraph", "RenewLease"}
      .contains(method.name());
}

std::string RequestJson(const MethodDescriptor& method, const std::string& graph) {
  std::string json = R"({"graph": "$"})";
  if (method.name() == "CreateGraph") json = R"({"header": {"graph": "$"}, "last": true})";
  if (method.name() == "ForkGraph") json = R"({"source": "$", "graph": "$-fork"})";
  if (method.name() == "StreamPaths") json = R"({"batch": {"graph": "$"}})";
  if (method.name() == "ListGraphs") json = "{}";
  return absl::StrReplaceAll(json, {{"$", graph}});
}

// Sends one message, and returns the first that comes back.
absl::StatusOr<std::string> CallOnce(const std::string& address, const std::string& path,
                                     const std::string& request, const std::string& authorization) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  grpc::GenericStub stub(
      grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments));
  grpc::CompletionQueue queue;
  grpc::ClientContext context;
  if (!authorization.empty()) context.AddMetadata("authorization", authorization);
  const auto call = stub.PrepareCall(&context, path, &queue);
  const auto await = [&] {
    void* tag = nullptr;
    bool ok = false;
    return queue.Next(&tag, &ok) && ok;
  };
  call->StartCall(&queue);
  await();
  grpc::Slice slice(request);
  call->WriteLast(grpc::ByteBuffer(&slice, 1), {}, &queue);
  await();
  grpc::ByteBuffer reply;
  call->Read(&reply, &queue);
  const bool answered = await() && reply.DumpToSingleSlice(&slice).ok();
  if (answered) context.TryCancel();
  grpc::Status status;
  call->Finish(&status, &queue);
  await();
  if (answered) return std::string(slice.begin(), slice.end());
  return absl::Status(static_cast<absl::StatusCode>(status.error_code()), status.error_message());
}

class AccessTest : public testing::Test {
 protected:
  AccessTest() {
    for (const char* graph : {"blue/town", "red/town"}) {
      const auto upload = As(kAdmin).CreateGraph(graph);
      upload->AddEdge(MakeEdge(1, 2, 3)).IgnoreError();
      EXPECT_THAT(upload->Finish(), IsOk());
    }
  }

  ~AccessTest() override {
    server_.Stop();
    EXPECT_THAT(server_.log(), Not(HasSubstr("secret-of")));
  }

  Client As(const std::string& token) {
    return Client::Create(server_.address(), {.token = token}).value();
  }

  absl::Status ByGrpc(const MethodDescriptor& method, const std::string& json,
                      const std::string& authorization) {
    const std::unique_ptr<Message> request(google::protobuf::MessageFactory::generated_factory()
                                               ->GetPrototype(method.input_type())
                                               ->New());
    EXPECT_TRUE(google::protobuf::util::JsonStringToMessage(json, request.get()).ok()) << json;
    const auto reply = CallOnce(
        server_.address(), absl::StrCat("/", method.service()->full_name(), "/", method.name()),
        request->SerializeAsString(), authorization);
    if (!reply.ok() || method.name() != "StreamPaths") return reply.status();
    v1::StreamPathsResponse response;
    EXPECT_TRUE(response.ParseFromString(*reply));
    return ToStatus(response.error());
  }

  // Failures other than those of access are UNKNOWN.
  absl::Status ByHttp(const MethodDescriptor& method, const std::string& json,
                      const std::string& authorization) {
    const Reply reply =
        RawClient(server_.http_address())
            .Ask(Post(method.service()->name() + "/" + method.name(), json,
                      absl::StrCat(kJsonHeader, authorization.empty()
                                                    ? ""
                                                    : "Authorization: " + authorization + "\r\n")));
    EXPECT_EQ(absl::StrContains(reply.head, "WWW-Authenticate: Bearer"), reply.status == 401);
    if (reply.status == 401) return absl::UnauthenticatedError(reply.body);
    if (reply.status == 403) return absl::PermissionDeniedError(reply.body);
    if (reply.status != 200) return absl::UnknownError(reply.body);
    if (method.name() != "StreamPaths") return absl::OkStatus();
    v1::StreamPathsResponse response;
    EXPECT_TRUE(google::protobuf::util::JsonStringToMessage(reply.body, &response).ok());
    return ToStatus(response.error());
  }

  std::vector<std::string> List(const std::string& token) {
    std::vector<std::string> names;
    const std::vector<v1::GraphInfo> graphs = As(token).ListGraphs().value();
    names.reserve(graphs.size());
    for (const v1::GraphInfo& info : graphs) names.push_back(info.graph());
    return names;
  }

  TempDir files_;
  ServerProcess server_{
      {"--http-listen", "127.0.0.1:0", "--status-listen", "127.0.0.1:0", "--tokens-file",
       files_.Write(
           "tokens",
           absl::StrCat("# Who may do what.\n\n", kAdmin, " write *\n", kRedWriter, " write red/\n",
                        kRedReader, " read red/  # Only looks.\n", kBlueWriter, " write blue/\n",
                        kCopier, " read red/\n", kCopier, " write copy/\n"))}};
};

class MethodTest : public AccessTest,
                   public testing::WithParamInterface<std::tuple<const MethodDescriptor*, bool>> {
 protected:
  absl::Status Try(const std::string& authorization, const std::string& graph = "red/town") {
    const auto [method, by_http] = GetParam();
    const std::string json = RequestJson(*method, graph);
    absl::Status status =
        by_http ? ByHttp(*method, json, authorization) : ByGrpc(*method, json, authorization);
    EXPECT_THAT(status.ToString(), Not(HasSubstr("secret-of")));
    return status;
  }
};

TEST_P(MethodTest, LetsInOnlyTheRightToken) {
  const MethodDescriptor& method = *std::get<0>(GetParam());
  const auto bearer = [](const char* token) { return absl::StrCat("Bearer ", token); };
  const auto is_let_in = Not(testing::AnyOf(kUnauthenticated, kPermissionDenied, kUnavailable));
  for (const std::string& bad : std::vector<std::string>{"", "Bearer", kRedWriter, bearer(kWrong),
                                                         bearer(kRedWriter) + "x"}) {
    EXPECT_EQ(Try(bad).code(), kUnauthenticated) << bad;
  }
  if (method.name() != "ListGraphs") {
    const absl::Status denied = Try(bearer(kBlueWriter));
    EXPECT_EQ(denied.code(), kPermissionDenied);
    // It does not tell whether the graph exists.
    EXPECT_EQ(
        absl::StrReplaceAll(Try(bearer(kBlueWriter), "red/none").ToString(), {{"none", "town"}}),
        denied.ToString());
  }
  if (Writes(method)) {
    EXPECT_EQ(Try(bearer(kRedReader)).code(), kPermissionDenied);
  } else {
    EXPECT_THAT(Try(bearer(kRedReader)).code(), is_let_in);
  }
  EXPECT_THAT(List(kAdmin), ElementsAre("blue/town", "red/town"));
  EXPECT_THAT(Try(bearer(kRedWriter)).code(), is_let_in);
}

INSTANTIATE_TEST_SUITE_P(, MethodTest,
                         testing::Combine(testing::ValuesIn(AllMethods()), testing::Bool()),
                         [](const auto& test) {
                           return std::get<0>(test.param)->name() +
                                  (std::get<1>(test.param) ? "ByHttp" : "ByGrpc");
                         });

TEST_F(AccessTest, AListShowsOnlyWhatCanBeRead) {
  EXPECT_THAT(List(kRedReader), ElementsAre("red/town"));
  EXPECT_THAT(List(kBlueWriter), ElementsAre("blue/town"));
  const Reply reply =
      RawClient(server_.http_address())
          .Ask(Post("GraphService/ListGraphs", "{}",
                    absl::StrCat(kJsonHeader, "Authorization: Bearer ", kRedReader, "\r\n")));
  EXPECT_THAT(reply, Replies(200, "red/town"));
  EXPECT_THAT(reply.body, Not(HasSubstr("blue")));
}

TEST_F(AccessTest, APageTokenNamesNoHiddenGraph) {
  const Client admin = As(kAdmin);
  for (int i = 0; i < 1001; ++i)
    ASSERT_THAT(admin.ForkGraph("blue/town", absl::StrCat("blue/", i)), IsOk());
  const auto page = CallOnce(server_.address(), "/waypost.v1.GraphService/ListGraphs", "",
                             absl::StrCat("Bearer ", kRedReader));
  EXPECT_THAT(page.value(), Not(HasSubstr("blue")));
  EXPECT_THAT(List(kRedReader), ElementsAre("red/town"));
  EXPECT_THAT(List(kBlueWriter), testing::SizeIs(1002));
}

TEST_F(AccessTest, AForkNeedsToReadItsSourceAndWriteItsTarget) {
  EXPECT_EQ(As(kBlueWriter).ForkGraph("red/town", "blue/loot").status().code(), kPermissionDenied);
  EXPECT_EQ(As(kBlueWriter).ForkGraph("red/none", "blue/loot").status().code(), kPermissionDenied);
  EXPECT_EQ(As(kBlueWriter).ForkGraph("blue/town", "red/town").status().code(), kPermissionDenied);
  EXPECT_EQ(As(kCopier).ForkGraph("red/town", "red/copy").status().code(), kPermissionDenied);
  EXPECT_THAT(As(kCopier).ForkGraph("red/town", "copy/town"), IsOk());
  EXPECT_THAT(List(kAdmin), ElementsAre("blue/town", "copy/town", "red/town"));
}

TEST_F(AccessTest, AWatchOfAForkSeesNothingOfItsSource) {
  const Client admin = As(kAdmin);
  const std::uint64_t version = admin.ForkGraph("red/town", "blue/copy").value().version();
  const auto watch = As(kBlueWriter).WatchGraph("blue/copy", version);
  ASSERT_THAT(watch->Next(), IsOk());
  ASSERT_THAT(admin.EditGraph("red/town", {AddNode(MakeNode(8))}), IsOk());
  ASSERT_THAT(admin.EditGraph("blue/copy", {AddNode(MakeNode(9))}), IsOk());
  EXPECT_EQ(watch->Next().value().set_nodes(0).id(), 9);
  EXPECT_EQ(As(kBlueWriter).WatchGraph("red/town", 999)->Next().status().code(), kPermissionDenied);
}

TEST_F(AccessTest, ADeniedMessageOfAStreamFailsAlone) {
  GameClient game(As(kRedReader));
  const v1::PathQuery query = MakeQuery(ById(1), ById(2));
  ASSERT_THAT(game.Submit("red/town", {SetEdge(ById(1), ById(2), 9)}), IsOk());
  ASSERT_THAT(game.Submit("blue/town", query), IsOk());
  ASSERT_THAT(game.Submit("red/town", query), IsOk());
  std::vector<std::pair<absl::StatusCode, double>> results;
  Eventually([&] {
    for (const TicketResult& result : game.Poll())
      results.emplace_back(result.status.code(), result.path.cost());
    return game.open_tickets() == 0;
  });
  using testing::Pair;
  EXPECT_THAT(results,
              ElementsAre(Pair(kPermissionDenied, 0), Pair(kPermissionDenied, 0), Pair(kOk, 3)));
}

TEST_F(AccessTest, ALeaseIsRenewedWithTheToken) {
  const Client client = As(kRedWriter);
  ASSERT_THAT(client.ForkGraph("red/town", "red/party", {.lease = absl::Seconds(1)}), IsOk());
  const auto lease = client.HoldLease("red/party").value();
  ASSERT_THAT(client.DeleteGraph("red/party"), IsOk());
  EXPECT_TRUE(Eventually([&] { return absl::IsNotFound(lease->status()); }));
}

TEST_F(AccessTest, HealthAndReflectionNeedNoToken) {
  EXPECT_EQ(CallOnce(server_.address(), "/grpc.health.v1.Health/Check", "", "").value(),
            "\x08\x01");
  const std::string list_services = {0x3a, 0};
  const std::string services =
      CallOnce(server_.address(), "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo",
               list_services, "")
          .value();
  // This is also the check that AllMethods() misses no service.
  std::set<std::string> known;
  for (const MethodDescriptor* method : AllMethods()) known.insert(method->service()->full_name());
  std::size_t served = 0;
  for (std::size_t at = 0; (at = services.find("waypost.", at)) != std::string::npos; ++at)
    ++served;
  EXPECT_EQ(served, known.size());
}

TEST_F(AccessTest, MetricsNameNoGraphAndNoToken) {
  EXPECT_THAT(As(kRedReader).DescribeGraph("red/town"), IsOk());
  EXPECT_EQ(RawClient(server_.http_address()).Ask("GET /metrics HTTP/1.1\r\n\r\n").status, 404);
  const Reply reply = RawClient(server_.status_address()).Ask("GET /metrics HTTP/1.1\r\n\r\n");
  EXPECT_EQ(reply.status, 200);
  EXPECT_THAT(reply.body, Not(testing::ContainsRegex("town|secret-of")));
}

TEST_F(AccessTest, TheCliTakesATokenFromAFileOrTheEnvironmentAndNeverPrintsIt) {
  const auto run = [&](const std::string& token, const std::vector<std::string>& more) {
    std::vector<std::string> args = {"WAYPOST_TOKEN=" + token, ProgramPath("waypost"), "--server",
                                     server_.address(), "list"};
    args.insert(args.end(), more.begin(), more.end());
    const RunResult result = RunProgram("/usr/bin/env", args);
    EXPECT_THAT(result.out + result.err, Not(HasSubstr("secret-of")));
    return absl::StrCat(result.exit_status, ": ", result.out, result.err);
  };
  using testing::ContainsRegex;
  EXPECT_THAT(run(kRedReader, {}), ContainsRegex("^0: .*red/town"));
  const std::string file = files_.Write("token", absl::StrCat(kBlueWriter, "\r\n"));
  EXPECT_THAT(run(kRedReader, {"--token-file", file}), ContainsRegex("^0: .*blue/town"));
  EXPECT_THAT(run(kWrong, {}), ContainsRegex("^2: .*token"));
  EXPECT_THAT(run("secret-of-é", {}), ContainsRegex("^2: .*printable ASCII"));
  EXPECT_THAT(run("", {"--token-file", files_.Path("tokens")}), ContainsRegex("^2: .*one word"));
  EXPECT_THAT(run("", {"--token-file", kAdmin}), ContainsRegex("^2: .*cannot read"));
  EXPECT_THAT(run("", {"--token", kAdmin}), ContainsRegex("^2: .*use --token-file"));
}

}  // namespace
}  // namespace waypost::test
