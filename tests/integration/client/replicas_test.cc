// What the clients ask of a server that may lag, lose its store, or shed load.

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "client/game_client.h"
#include "client/internal/history_cache.h"
#include "client/internal/written_versions.h"
#include "grpcpp/security/server_credentials.h"
#include "grpcpp/server.h"
#include "grpcpp/server_builder.h"
#include "tests/integration/end_to_end/durable_fixture.h"
#include "waypost/v1/graph_service.grpc.pb.h"
#include "waypost/v1/navigation_service.grpc.pb.h"

namespace waypost::test {
namespace {

using testing::ElementsAre;
using enum absl::StatusCode;

TicketResult Await(GameClient& game, const absl::StatusOr<Ticket>& ticket) {
  TicketResult result;
  Eventually([&] {
    for (TicketResult& polled : game.Poll()) result = std::move(polled);
    return result.ticket == ticket.value();
  });
  return result;
}

// Notes what each read asks for. Its edits make version 7, and its forks version 3.
class Recorder : public v1::GraphService::Service, public v1::NavigationService::Service {
 public:
  Recorder() {
    server_ = grpc::ServerBuilder()
                  .AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &port_)
                  .RegisterService(static_cast<v1::GraphService::Service*>(this))
                  .RegisterService(static_cast<v1::NavigationService::Service*>(this))
                  .BuildAndStart();
  }
  ~Recorder() override { server_->Shutdown(absl::ToChronoTime(absl::Now())); }

  Client client() const { return Client(absl::StrCat("127.0.0.1:", port_)); }

  std::vector<std::string> TakeReads() {
    const std::lock_guard lock(mutex_);
    return std::exchange(reads_, {});
  }

  // The next reads fail with these.
  void Refuse(std::vector<grpc::StatusCode> codes) {
    const std::lock_guard lock(mutex_);
    refusals_ = std::move(codes);
  }

 private:
  grpc::Status Note(const v1::ReadAt& at) {
    const std::lock_guard lock(mutex_);
    reads_.push_back(at.ShortDebugString());
    if (refusals_.empty()) return grpc::Status::OK;
    const grpc::StatusCode code = refusals_.front();
    refusals_.erase(refusals_.begin());
    return {code, "refused"};
  }

  grpc::Status EditGraph(grpc::ServerContext*, const v1::EditGraphRequest*,
                         v1::EditGraphResponse* response) override {
    response->set_version(7);
    return grpc::Status::OK;
  }
  grpc::Status DeleteGraph(grpc::ServerContext*, const v1::DeleteGraphRequest*,
                           v1::DeleteGraphResponse* response) override {
    response->set_version(7);
    return grpc::Status::OK;
  }
  grpc::Status ForkGraph(grpc::ServerContext*, const v1::ForkGraphRequest* request,
                         v1::ForkGraphResponse* response) override {
    response->set_version(3);
    return Note(request->read_at());
  }
  grpc::Status DescribeGraph(grpc::ServerContext*, const v1::DescribeGraphRequest* request,
                             v1::DescribeGraphResponse*) override {
    return Note(request->read_at());
  }
  grpc::Status FindPath(grpc::ServerContext*, const v1::FindPathRequest* request,
                        v1::FindPathResponse*) override {
    return Note(request->read_at());
  }
  grpc::Status FindField(grpc::ServerContext*, const v1::FindFieldRequest* request,
                         grpc::ServerWriter<v1::FindFieldResponse>*) override {
    return Note(request->read_at());
  }
  // A refusal fails only its message, unless the graph is called "stream".
  grpc::Status StreamPaths(
      grpc::ServerContext*,
      grpc::ServerReaderWriter<v1::StreamPathsResponse, v1::StreamPathsRequest>* stream) override {
    for (v1::StreamPathsRequest request; stream->Read(&request);) {
      v1::StreamPathsResponse response;
      if (grpc::Status status = Note(request.batch().read_at()); !status.ok()) {
        if (request.batch().graph() == "stream") return status;
        response.mutable_error()->set_code(status.error_code());
      } else if (request.has_edit()) {
        response.mutable_edit()->set_version(7);
      } else {
        response.add_results();
      }
      response.set_last(true);
      stream->Write(response);
    }
    return grpc::Status::OK;
  }

  std::mutex mutex_;  // Guards the next two.
  std::vector<std::string> reads_;
  std::vector<grpc::StatusCode> refusals_;
  int port_ = 0;
  std::unique_ptr<grpc::Server> server_;
};

class RecordedTest : public testing::Test {
 protected:
  Recorder server_;
  const Client client_ = server_.client();
  GameClient game_{client_};
};

TEST_F(RecordedTest, EveryKindOfReadAsksForTheLastWrite) {
  ASSERT_THAT(client_.WithTimeout(absl::Minutes(1)).EditGraph(kGraph, {}), IsOk());
  EXPECT_THAT(client_.FindPath(kGraph, {}), IsOk());
  v1::FindFieldRequest field;
  field.set_graph(kGraph);
  EXPECT_THAT(client_.FindField(field), IsOk());
  const auto stream = client_.StreamPaths();
  stream->Send(Batch({}));
  EXPECT_THAT(stream->Receive(), IsOk());
  EXPECT_THAT(Await(game_, game_.Submit(kGraph, Query("A", "B"))).status, IsOk());
  EXPECT_EQ(server_.TakeReads(), std::vector<std::string>(4, "at_least: 7"));

  EXPECT_THAT(client_.ForkGraph(kGraph, "fork"), IsOk());
  EXPECT_THAT(client_.DescribeGraph("fork"), IsOk());
  EXPECT_THAT(client_.DescribeGraph("other"), IsOk());
  EXPECT_THAT(client_.DescribeGraph(kGraph, AtVersion(2)), IsOk());
  EXPECT_THAT(server_.TakeReads(), ElementsAre("", "at_least: 3", "", "exactly: 2"));
}

TEST_F(RecordedTest, AGameClientsEditAndADeletionCountAsWrites) {
  ASSERT_THAT(Await(game_, game_.Submit(kGraph, {Road('A', 'B', 1)})).status, IsOk());
  EXPECT_THAT(client_.DescribeGraph(kGraph), IsOk());
  ASSERT_THAT(client_.DeleteGraph(kGraph), IsOk());
  EXPECT_THAT(client_.DescribeGraph(kGraph), IsOk());
  EXPECT_THAT(server_.TakeReads(), ElementsAre("", "at_least: 7", "at_least: 8"));
}

TEST_F(RecordedTest, ATimeoutOrACostOutOfRangeKeepsAFreshVersion) {
  ASSERT_THAT(client_.EditGraph(kGraph, {}), IsOk());
  server_.Refuse({grpc::DEADLINE_EXCEEDED, grpc::OUT_OF_RANGE});
  EXPECT_EQ(client_.FindPath(kGraph, {}).status().code(), kDeadlineExceeded);
  EXPECT_THAT(client_.FindPath(kGraph, {}), FailsWith(kOutOfRange, "refused"));
  EXPECT_THAT(client_.FindPath(kGraph, {}), IsOk());
  EXPECT_THAT(server_.TakeReads(), testing::Each("at_least: 7"));
}

TEST_F(RecordedTest, OnlyAGameClientsQueriesAreSentAgainWhenShed) {
  for (const char* graph : {"message", "stream"}) {
    server_.Refuse({grpc::RESOURCE_EXHAUSTED, grpc::RESOURCE_EXHAUSTED});
    EXPECT_THAT(Await(game_, game_.Submit(graph, Query("A", "B"))).status, IsOk());
    EXPECT_THAT(server_.TakeReads(), testing::SizeIs(3));
  }
  server_.Refuse({grpc::RESOURCE_EXHAUSTED, grpc::RESOURCE_EXHAUSTED});
  EXPECT_EQ(Await(game_, game_.Submit(kGraph, {Road('A', 'B', 1)})).status.code(),
            kResourceExhausted);
  EXPECT_THAT(client_.FindPath(kGraph, {}), FailsWith(kResourceExhausted, "refused"));
}

TEST(WrittenVersionsTest, KeepsTheNewestAndForgetsTheOldest) {
  using client_internal::WrittenVersions;
  WrittenVersions written;
  constexpr std::uint64_t kCount = 2 * WrittenVersions::kGraphs + 1;
  for (std::uint64_t i = 1; i <= kCount; ++i) written.Note(absl::StrCat(i), i);
  EXPECT_EQ(written.Floor("1", {}), 0);
  for (std::uint64_t i = kCount - WrittenVersions::kGraphs + 1; i <= kCount; ++i) {
    ASSERT_EQ(written.Floor(absl::StrCat(i), {}), i);
  }
}

TEST(WrittenVersionsTest, FallsBackOnAWriteSinceTheStoreWasLost) {
  client_internal::WrittenVersions written;
  written.Note("g", 9);
  written.Note("g", 2);
  EXPECT_EQ(written.Floor("g", {}), 9);
  written.Retract("g", 9);
  written.Retract("g", 9);  // As another thread may.
  EXPECT_EQ(written.Floor("g", {}), 2);
}

TEST(HistoryCacheTest, KeepsTheNewestObservationOfRecentVersions) {
  using client_internal::HistoryCache;
  HistoryCache history;
  const auto record = [&](const std::string& graph, std::uint64_t version, std::uint64_t id) {
    v1::Event event;
    event.set_version(version);
    event.set_history_id(id);
    history.Record(graph, event);
  };
  for (std::uint64_t i = 1; i <= HistoryCache::kVersionCount + 1; ++i) record("g", i, 7);
  record("g", 3, 8);
  record("g", 3, 0);
  for (std::size_t i = 0; i < HistoryCache::kGraphCount; ++i) record(absl::StrCat(i), 1, 9);
  record("g", 4, 8);
  EXPECT_EQ(history.ResolveId("g", 1, std::nullopt), 0);
  EXPECT_EQ(history.ResolveId("g", 2, std::nullopt), 7);
  EXPECT_EQ(history.ResolveId("g", 3, std::nullopt), 8);
  EXPECT_EQ(history.ResolveId("g", 3, 0), 0);
}

// Nothing else here may use gRPC, since any waiting thread would notice the server for the client.
TEST(RestartTest, TheFirstCallFindsTheServer) {
  ServerProcess server;
  server.Kill();
  const Client client(server.address());
  ASSERT_EQ(client.ListGraphs().status().code(), kUnavailable);
  server.Start();
  EXPECT_THAT(client.ListGraphs(), IsOk());
}

// The client has written version 2, and then the server starts again with nothing.
class EmptiedTest : public ServiceTest {
 protected:
  EmptiedTest() {
    Draw("A>B 5");
    Draw("A>B 6");
    server_.Kill();
    Eventually(
        [&] { return absl::StrContains(client_.ListGraphs().status().message(), "connect to"); });
    server_.Start();
    const auto upload = Client(server_.address()).CreateGraph(kGraph);
    EXPECT_THAT(upload->AddEdge(MakeEdge(1, 2, 3)), IsOk());
    EXPECT_THAT(upload->Finish(), HasVersion(1));
  }

  const v1::PathQuery query_ = MakeQuery(ById(1), ById(2));
};

TEST_F(EmptiedTest, AClientReadsWhatTheServerHas) {
  EXPECT_THAT(client_.FindPath(kGraph, query_), HasVersion(1));
}

TEST_F(EmptiedTest, AGameClientReadsWhatTheServerHas) {
  GameClient game(client_);
  EXPECT_EQ(Await(game, game.Submit(kGraph, query_)).path.cost(), 3);
}

TEST_F(EmptiedTest, AStreamFailsOnce) {
  const auto stream = client_.StreamPaths();
  for (const absl::StatusCode code : {kOutOfRange, kOk}) {
    stream->Send(Batch({query_}));
    EXPECT_EQ(ToStatus(stream->Receive().value()->error()).code(), code);
  }
}

}  // namespace
}  // namespace waypost::test
