// The interfaces that we ship: the two client libraries, and the CLI.

#include <chrono>
#include <map>
#include <memory>
#include <thread>

#include "benchmarks/report.h"
#include "benchmarks/service/sweep_interfaces.h"
#include "client/game_client.h"
#include "tests/support/process.h"

namespace waypost::benchmark {
namespace {

using ClientCall = std::function<absl::Status(const Client&, const Call&)>;

template <typename Request>
const Request& RequestOf(const Call& call, int index = 0) {
  return dynamic_cast<const Request&>(*call.requests[index]);
}

// For a method of the client that takes the request as it is.
template <typename Request, typename Reply>
ClientCall Direct(absl::StatusOr<Reply> (Client::*method)(const Request&) const) {
  return [method](const Client& client, const Call& call) {
    return (client.*method)(RequestOf<Request>(call)).status();
  };
}

// For any other, by way of a function of the client and the request.
template <typename Request>
ClientCall Adapted(auto function) {
  return [function](const Client& client, const Call& call) -> absl::Status {
    return function(client, RequestOf<Request>(call));
  };
}

std::vector<v1::Change> ChangesOf(const v1::EditGraphRequest& request) {
  return {request.changes().begin(), request.changes().end()};
}

absl::Status CreateByClient(const Client& client, const Call& call) {
  std::vector<std::shared_ptr<v1::CreateGraphRequest>> parts;
  parts.reserve(call.requests.size());
  for (const auto& request : call.requests) {
    parts.push_back(std::dynamic_pointer_cast<v1::CreateGraphRequest>(request));
  }
  return Upload(client, parts[0]->header(), parts);
}

absl::Status StreamByClient(const Client& client, const Call& call) {
  const std::unique_ptr<PathStream> stream = client.StreamPaths();
  for (int i = 0; i < std::ssize(call.requests); ++i) {
    stream->Send(RequestOf<v1::StreamPathsRequest>(call, i).batch());
  }
  stream->CloseSend();
  while (true) {
    const auto answer = stream->Receive();
    if (!answer.ok() || !*answer) return answer.status();
    if ((*answer)->has_error()) return ToStatus((*answer)->error());
  }
}

absl::Status WatchByClient(const Client& client, const v1::WatchGraphRequest& request) {
  const std::unique_ptr<GraphWatch> watch =
      client.WatchGraph(request.graph(), request.after_version());
  const absl::Status started = watch->Next().status();
  return started.ok() ? watch->Next().status() : started;
}

std::map<std::string, ClientCall> ClientCalls() {
  return {
      {"CreateGraph", CreateByClient},
      {"EditGraph", Adapted<v1::EditGraphRequest>([](auto& client, auto& request) {
         return client.EditGraph(request.graph(), ChangesOf(request)).status();
       })},
      {"ForkGraph", Adapted<v1::ForkGraphRequest>([](auto& client, auto& request) {
         return client.ForkGraph(request.source(), request.graph()).status();
       })},
      {"RenewLease", Adapted<v1::RenewLeaseRequest>([](auto& client, auto& request) {
         return client.HoldLease(request.graph()).status();
       })},
      {"WatchGraph", Adapted<v1::WatchGraphRequest>(WatchByClient)},
      {"DescribeGraph", Adapted<v1::DescribeGraphRequest>([](auto& client, auto& request) {
         return client.DescribeGraph(request.graph()).status();
       })},
      {"ListGraphs", [](auto& client, auto&) { return client.ListGraphs().status(); }},
      {"DeleteGraph", Adapted<v1::DeleteGraphRequest>([](auto& client, auto& request) {
         return client.DeleteGraph(request.graph()).status();
       })},
      {"ExportGraph", Adapted<v1::ExportGraphRequest>([](auto& client, auto& request) {
         return client.ExportGraph(request.graph(), [](auto&) { return absl::OkStatus(); });
       })},
      {"FindPath", Adapted<v1::FindPathRequest>([](auto& client, auto& request) {
         return client.FindPath(request.graph(), request.query()).status();
       })},
      {"FindPaths", Adapted<v1::FindPathsRequest>([](auto& client, auto& request) {
         return client.FindPaths(request, [](auto& path) { return ToStatus(path.error()); });
       })},
      {"StreamPaths", StreamByClient},
      {"FindMatrix", Direct(&Client::FindMatrix)},
      {"FindField", Direct(&Client::FindField)},
      {"PickNodes", Direct(&Client::PickNodes)},
      {"CheckPaths", Direct(&Client::CheckPaths)},
      {"CheckReachability", Direct(&Client::CheckReachability)},
      {"FindReachable", Direct(&Client::FindReachable)},
      {"FindOrder", Direct(&Client::FindOrder)},
      {"FindComponents", Direct(&Client::FindComponents)},
      {"ClassifyEdges", Direct(&Client::ClassifyEdges)},
      {"FindNegativeCycle", Direct(&Client::FindNegativeCycle)},
      {"FindCosts", Direct(&Client::FindCosts)},
      {"FindAllPairs", Direct(&Client::FindAllPairs)},
  };
}

// Submits nothing unless `request` is for paths or an edit.
void SubmitAll(GameClient& game, const google::protobuf::Message& request) {
  if (const auto* const one = dynamic_cast<const v1::FindPathRequest*>(&request)) {
    OrDie(game.Submit(one->graph(), one->query()));
  } else if (const auto* const batch = dynamic_cast<const v1::FindPathsRequest*>(&request)) {
    for (const v1::PathQuery& query : batch->queries()) OrDie(game.Submit(batch->graph(), query));
  } else if (const auto* const part = dynamic_cast<const v1::StreamPathsRequest*>(&request)) {
    SubmitAll(game, part->batch());
  } else if (const auto* const edit = dynamic_cast<const v1::EditGraphRequest*>(&request)) {
    OrDie(game.Submit(edit->graph(), ChangesOf(*edit)));
  }
}

}  // namespace

Interface ClientInterface(const std::string& address) {
  return [client = Client(address).WithTimeout(absl::Minutes(10)), calls = ClientCalls()](
             const Call& call, const Timing&) -> absl::StatusOr<std::optional<Timing>> {
    if (!call.method) return std::nullopt;
    const ClientCall& make = calls.at(call.method->name());
    absl::Status status;
    const Timing timing{Seconds([&] { status = make(client, call); })};
    if (!status.ok()) return status;
    return timing;
  };
}

Interface GameClientInterface(const std::string& address) {
  const GameClientOptions options{.timeout = absl::Minutes(10)};
  return [game = std::make_shared<GameClient>(Client(address), options)](
             const Call& call, const Timing&) -> absl::StatusOr<std::optional<Timing>> {
    absl::Status status;
    bool offered = false;
    const Timing timing{Seconds([&] {
      for (const auto& request : call.requests) SubmitAll(*game, *request);
      offered = game->open_tickets() > 0;
      while (game->open_tickets() > 0) {
        std::this_thread::sleep_for(std::chrono::microseconds(100));
        for (const TicketResult& result : game->Poll()) status.Update(result.status);
      }
    })};
    if (!status.ok()) return status;
    return offered ? std::optional(timing) : std::nullopt;
  };
}

Interface CliInterface(const std::string& address, bool json) {
  return [address, json](const Call& call, const Timing&) -> absl::StatusOr<std::optional<Timing>> {
    const bool is_query = call.method && call.method->service()->name() != "GraphService";
    if (call.arguments.empty() || (json && !is_query)) return std::nullopt;
    std::vector<std::string> arguments = {"--server", address, "--timeout", "10m"};
    if (json) arguments.emplace_back("--json");
    arguments.insert(arguments.end(), call.arguments.begin(), call.arguments.end());
    std::optional<test::Process> process;
    int exit_status = 0;
    const Timing timing{
        Seconds([&] { exit_status = process.emplace("waypost", arguments, call.input).Wait(); })};
    if (exit_status > 1) return absl::UnknownError(process->err());  // 1 is a negative answer.
    return timing;
  };
}

}  // namespace waypost::benchmark
