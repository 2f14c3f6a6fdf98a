// What the network hop costs: a map's scenario asked over streams, and a short unary query beside
// a call to a service that does nothing.

#include <grpcpp/grpcpp.h>

#include <algorithm>
#include <cstdio>
#include <future>
#include <span>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/synchronization/mutex.h"
#include "benchmarks/report.h"
#include "cli/formats/scenario_file.h"
#include "client/client.h"
#include "common/tile_place.h"
#include "tests/support/run.h"
#include "tests/support/server_process.h"
#include "waypost/v1/navigation_service.grpc.pb.h"

namespace waypost::benchmark {
namespace {

constexpr char kGraph[] = "map";
constexpr char kServeEmpty[] = "--serve-empty";
using Rows = std::span<const cli::ScenarioQuery>;

// The least that a gRPC server can do: it answers on the thread that read the call.
class EmptyService final : public v1::NavigationService::CallbackService {
  grpc::ServerUnaryReactor* FindPath(grpc::CallbackServerContext* context,
                                     const v1::FindPathRequest*, v1::FindPathResponse*) override {
    grpc::ServerUnaryReactor* const reactor = context->DefaultReactor();
    reactor->Finish(grpc::Status::OK);
    return reactor;
  }
};

void ServeEmpty() {
  EmptyService service;
  int port = 0;
  const auto server = grpc::ServerBuilder()
                          .AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &port)
                          .RegisterService(&service)
                          .BuildAndStart();
  std::printf("127.0.0.1:%d\n", port);
  std::fflush(stdout);
  server->Wait();
}

v1::PathQuery QueryFor(const cli::ScenarioQuery& row) {
  v1::PathQuery query;
  query.mutable_from()->set_id(TilePlace{row.start_x, row.start_y}.id());
  query.mutable_to()->set_id(TilePlace{row.goal_x, row.goal_y}.id());
  return query;
}

void Check(const cli::ScenarioQuery& row, const v1::PathResult& result) {
  if (row.Accepts(result.cost()) && !result.node_ids().empty()) return;
  OrDie(absl::InternalError(absl::StrCat("line ", row.line, " got a wrong answer")));
}

// Asks for `count` paths, going round the rows, and checks each. Returns the server's search time.
double Stream(const Client& client, Rows rows, std::size_t count, std::size_t batch_size) {
  const std::unique_ptr<PathStream> stream = client.StreamPaths();
  const std::jthread sender([&] {
    for (std::size_t sent = 0; sent < count;) {
      v1::FindPathsRequest batch;
      batch.set_graph(kGraph);
      for (const std::size_t end = std::min(count, sent + batch_size); sent < end; ++sent)
        *batch.add_queries() = QueryFor(rows[sent % rows.size()]);
      stream->Send(std::move(batch));
    }
    stream->CloseSend();
  });
  std::size_t received = 0;
  double search_seconds = 0;
  while (const auto answer = OrDie(stream->Receive())) {
    for (const v1::PathResult& result : answer->results()) {
      Check(rows[received++ % rows.size()], result);
      search_seconds += result.search_seconds();
    }
  }
  if (received != count) OrDie(absl::InternalError("some paths had no answer"));
  return search_seconds;
}

void TimeStreams(const std::string& address, Rows rows) {
  const Client client(address);
  Stream(client, rows, rows.size(), rows.size());
  for (const auto& [streams, batch_size, passes] :
       {std::tuple(1, 1, 10), {1, 16, 50}, {1, 256, 100}, {1, 1024, 100}, {2, 256, 100}}) {
    const std::size_t count = passes * rows.size();
    double search_seconds = 0;
    const double seconds = Seconds([&, streams = streams, batch_size = batch_size] {
      std::vector<std::future<double>> running(streams);
      for (auto& stream : running)
        stream = std::async(std::launch::async, Stream, client, rows, count, batch_size);
      for (auto& stream : running) search_seconds += stream.get();
    });
    const double paths = static_cast<double>(streams * count);
    Report(absl::StrFormat("%d stream, %d a message", streams, batch_size), paths / seconds,
           absl::StrFormat("paths a second (%.1f us each, %.1f in the search)",
                           seconds / paths * 1e6, search_seconds / paths * 1e6));
  }
}

// The three take turns, so that the machine's noise falls on all alike.
void TimeUnary(const std::string& address, const std::string& empty_address, Rows rows) {
  constexpr int kTurns = 40;
  constexpr std::size_t kCallsPerTurn = 500;
  const auto connect = [](const std::string& to) {
    grpc::ChannelArguments arguments;
    arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
    return v1::NavigationService::NewStub(
        grpc::CreateCustomChannel(to, grpc::InsecureChannelCredentials(), arguments));
  };
  const auto call = [](v1::NavigationService::Stub& stub, const v1::FindPathRequest& request) {
    grpc::ClientContext context;
    v1::FindPathResponse response;
    const grpc::Status status = stub.FindPath(&context, request, &response);
    if (!status.ok()) OrDie(absl::UnknownError(status.error_message()));
    return response;
  };
  const auto empty = connect(empty_address);
  const auto stub = connect(address);
  const Client client(address);
  using Row = const cli::ScenarioQuery&;
  const std::pair<const char*, std::function<void(Row)>> ways[] = {
      {"An empty call", [&](Row) { call(*empty, {}); }},
      {"A short path, by a stub",
       [&](Row row) {
         v1::FindPathRequest request;
         request.set_graph(kGraph);
         *request.mutable_query() = QueryFor(row);
         Check(row, call(*stub, request).result());
       }},
      {"A short path, by the library",
       [&](Row row) { Check(row, OrDie(client.FindPath(kGraph, QueryFor(row)))); }}};
  std::vector<std::vector<double>> seconds(std::size(ways));
  for (int turn = 0; turn < kTurns; ++turn) {
    for (std::size_t way = 0; way < seconds.size(); ++way) {
      for (std::size_t i = 0; i < kCallsPerTurn; ++i)
        seconds[way].push_back(Seconds([&] { ways[way].second(rows[i % rows.size()]); }));
    }
  }
  for (std::size_t way = 0; way < seconds.size(); ++way)
    ReportSpread(ways[way].first, seconds[way]);
}

void Run(const std::string& map) {
  constexpr double kShortLength = 50;
  std::vector<cli::ScenarioQuery> rows;
  std::vector<cli::ScenarioQuery> short_rows;
  const cli::Scenario scenario = OrDie(cli::ReadScenarioFile(map + ".scen"));
  for (const auto& step : scenario.steps) {
    const auto* const row = std::get_if<cli::ScenarioQuery>(&step);
    if (row == nullptr || row->length <= 0) continue;
    rows.push_back(*row);
    if (row->length <= kShortLength) short_rows.push_back(*row);
  }
  if (short_rows.empty()) OrDie(absl::InvalidArgumentError("the scenario has no short path"));

  const test::ServerProcess server;
  const test::RunResult imported =
      test::RunCli({"--server", server.address(), "import", kGraph, map});
  if (imported.exit_status != 0) OrDie(absl::UnknownError(imported.err));
  test::Process empty("waypost-wire", {kServeEmpty});
  TimeStreams(server.address(), rows);
  TimeUnary(server.address(), empty.AwaitFirstLine().value(), short_rows);
}

}  // namespace
}  // namespace waypost::benchmark

int main(int argc, char** argv) {
  if (argc != 2) {
    std::fputs("Usage: scripts/benchmark wire MAP.map, with MAP.map.scen beside it\n", stderr);
    return 2;
  }
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  const std::string argument = argv[1];
  argument == waypost::benchmark::kServeEmpty ? waypost::benchmark::ServeEmpty()
                                              : waypost::benchmark::Run(argument);
}
