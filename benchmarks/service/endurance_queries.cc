// The job that asks.

#include <httplib.h>

#include <array>
#include <memory>
#include <random>
#include <vector>

#include "absl/time/clock.h"
#include "benchmarks/service/endurance_checks.h"
#include "benchmarks/service/endurance_edits.h"
#include "benchmarks/service/endurance_jobs.h"
#include "client/game_client.h"
#include "google/protobuf/util/json_util.h"

namespace waypost::benchmark {
namespace {

constexpr int kBatchSize = 8;

class Asker {
 public:
  explicit Asker(const JobContext& context)
      : world_(context.world),
        tally_(context.tally),
        random_(context.seed),
        client_(context.Connect()),
        game_(client_, {.timeout = kPatience, .send_interval = absl::Milliseconds(20)}),
        http_("http://" + context.http_address) {
    http_.set_keep_alive(true);
    http_.set_tcp_nodelay(true);
    http_.set_read_timeout(absl::ToChronoSeconds(kPatience));
    http_.set_write_timeout(absl::ToChronoSeconds(kPatience));
    http_.set_connection_timeout(absl::ToChronoSeconds(kPatience));
  }

  absl::Status Step() {
    static constexpr std::array kShapes = {&Asker::Unary, &Asker::Batch,        &Asker::Stream,
                                           &Asker::Game,  &Asker::Http,         &Asker::Reach,
                                           &Asker::Order, &Asker::NegativeCycle};
    since_ = world_.Latest();
    tally_.Add("answers checked by the model");
    return (this->*kShapes[steps_++ % kShapes.size()])();
  }

 private:
  v1::FindPathsRequest RandomBatch(int size) {
    v1::FindPathsRequest batch;
    batch.set_graph(world_.name());
    for (int i = 0; i < size; ++i) {
      v1::PathQuery& query = *batch.add_queries() = MakeQuery(RandomNode(), RandomNode());
      query.set_every_tile(world_.sample().header.has_grid());
    }
    return batch;
  }

  v1::NodeRef RandomNode() { return ById(LastingNode(world_.sample(), random_)); }

  absl::Status Judge(const std::string& shape, const v1::FindPathsRequest& batch,
                     const auto& paths) {
    if (std::ssize(paths) != batch.queries_size())
      return absl::DataLossError("answers are missing");
    tally_.Add("paths by " + shape, paths.size());
    for (const v1::PathResult& path : paths) {
      if (path.has_error()) return ToStatus(path.error());
    }
    const int i = random_() % paths.size();
    return CheckPath(world_, since_, batch.queries(i), paths[i]);
  }

  absl::Status Unary() {
    const v1::FindPathsRequest batch = RandomBatch(1);
    const auto path = client_.FindPath(batch.graph(), batch.queries(0));
    return path.ok() ? Judge("unary call", batch, std::vector{*path}) : path.status();
  }

  absl::Status Batch() {
    const v1::FindPathsRequest batch = RandomBatch(kBatchSize);
    const auto paths = client_.FindPaths(batch);
    return paths.ok() ? Judge("batch", batch, *paths) : paths.status();
  }

  // The game client's stream lasts for the whole run, so this one comes and goes.
  absl::Status Stream() {
    if (!stream_ || random_() % 16 == 0) stream_ = client_.StreamPaths();
    const v1::FindPathsRequest batch = RandomBatch(kBatchSize);
    stream_->Send(batch);
    const auto answer = stream_->Receive();
    if (!answer.ok()) return answer.status();
    if (!*answer) return absl::DataLossError("a stream ended early");
    if ((*answer)->has_error()) return ToStatus((*answer)->error());
    return Judge("stream", batch, (*answer)->results());
  }

  absl::Status Game() {
    const v1::FindPathsRequest batch = RandomBatch(kBatchSize);
    for (int i = 0; i < kBatchSize; ++i) {
      const auto ticket = game_.Submit(batch.graph(), batch.queries(i), {.agent_id = i});
      if (!ticket.ok()) return ticket.status();
    }
    std::vector<v1::PathResult> paths(kBatchSize);
    while (game_.open_tickets() > 0) {
      absl::SleepFor(absl::Milliseconds(10));
      for (const TicketResult& result : game_.Poll()) {
        if (!result.status.ok()) return result.status;
        paths[*result.agent_id] = result.path;
      }
    }
    return Judge("game client", batch, paths);
  }

  absl::Status Http() {
    const v1::FindPathsRequest batch = RandomBatch(kBatchSize);
    std::string json;
    if (!google::protobuf::util::MessageToJsonString(batch, &json).ok()) {
      return absl::InternalError("cannot write a request as JSON");
    }
    const httplib::Result reply =
        http_.Post("/waypost.v1.NavigationService/FindPaths", json, "application/json");
    if (!reply) return absl::UnavailableError("HTTP: " + httplib::to_string(reply.error()));
    v1::FindPathsResponse answer;
    if (!google::protobuf::util::JsonStringToMessage(reply->body, &answer).ok()) {
      return absl::UnknownError("HTTP: " + reply->body);
    }
    return Judge("HTTP", batch, answer.results());
  }

  absl::Status Reach() {
    v1::CheckReachabilityRequest request;
    request.set_graph(world_.name());
    v1::NodePair& pair = *request.add_pairs();
    *pair.mutable_from() = RandomNode();
    *pair.mutable_to() = RandomNode();
    tally_.Add("reach queries");
    const auto answer = client_.CheckReachability(request);
    if (!answer.ok()) return answer.status();
    if (answer->results_size() != 1) return absl::DataLossError("an answer is missing");
    return CheckReach(world_, since_, pair, answer->results(0));
  }

  absl::Status Order() {
    v1::FindOrderRequest request;
    request.set_graph(world_.name());
    tally_.Add("order queries");
    const auto answer = client_.FindOrder(request);
    return answer.ok() ? CheckOrder(world_, since_, *answer) : answer.status();
  }

  absl::Status NegativeCycle() {
    v1::FindNegativeCycleRequest request;
    request.set_graph(world_.name());
    tally_.Add("negative cycle queries");
    const auto answer = client_.FindNegativeCycle(request);
    return answer.ok() ? CheckNegativeCycle(world_, since_, /*exists=*/false, *answer)
                       : answer.status();
  }

  const World& world_;
  Tally& tally_;
  std::mt19937_64 random_;
  const Client client_;
  GameClient game_;
  httplib::Client http_;
  std::unique_ptr<PathStream> stream_;
  std::size_t steps_ = 0;
  World::Pin since_;
};

}  // namespace

Job QueryJob(const JobContext& context) {
  return [asker = std::make_shared<Asker>(context)] { return asker->Step(); };
}

}  // namespace waypost::benchmark
