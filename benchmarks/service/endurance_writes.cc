// The jobs that make versions, and the one that watches them.

#include <memory>
#include <optional>
#include <random>

#include "benchmarks/service/endurance_checks.h"
#include "benchmarks/service/endurance_edits.h"
#include "benchmarks/service/endurance_jobs.h"
#include "common/status_macros.h"

namespace waypost::benchmark {
namespace {

constexpr absl::Duration kLease = absl::Seconds(20);

absl::Status ExpectEvent(GraphWatch& watch, v1::EventKind kind, std::uint64_t version) {
  const absl::StatusOr<v1::Event> event = watch.Next();
  if (!event.ok() || (event->kind() == kind && event->version() == version)) return event.status();
  return absl::DataLossError(absl::StrCat("a watch gave ", v1::EventKind_Name(event->kind()), " ",
                                          event->version(), ", expected ", v1::EventKind_Name(kind),
                                          " ", version));
}

// Makes a few versions of a fork, and checks a path in each.
absl::Status UseFork(const Client& client, World& fork, std::mt19937_64& random) {
  const Sample& sample = fork.sample();
  RandomEdits edits(sample, random());
  for (int i = 0; i < 3; ++i) {
    RETURN_IF_ERROR(fork.Edit(client, edits.Next(fork.Latest()->model)));
    v1::PathQuery query =
        MakeQuery(ById(LastingNode(sample, random)), ById(LastingNode(sample, random)));
    query.set_every_tile(sample.header.has_grid());
    const absl::StatusOr<v1::PathResult> path = client.FindPath(fork.name(), query);
    RETURN_IF_ERROR(path.status());
    RETURN_IF_ERROR(CheckPath(fork, fork.Latest(), query, *path));
  }
  return absl::OkStatus();
}

// Plants a negative cycle, where one can be, and asks for it.
absl::Status SpoilFork(const Client& client, World& fork, std::mt19937_64& random) {
  const World::Pin before = fork.Latest();
  const std::uint64_t node = LastingNode(fork.sample(), random);
  const Model::Arcs moves = before->model.Moves(node);
  if (fork.sample().header.has_grid() || moves.empty()) return absl::OkStatus();
  RETURN_IF_ERROR(fork.Edit(client, {SetEdge(ById(moves[0].to), ById(node), -100)}));
  v1::FindNegativeCycleRequest request;
  request.set_graph(fork.name());
  const absl::StatusOr<v1::FindNegativeCycleResponse> answer = client.FindNegativeCycle(request);
  RETURN_IF_ERROR(answer.status());
  return CheckNegativeCycle(fork, fork.Latest(), /*exists=*/true, *answer);
}

absl::Status VisitFork(const JobContext& context, const Client& client, int number,
                       std::mt19937_64& random) {
  const bool leased = number % 3 != 0;
  const bool abandoned = number % 3 == 1;
  const World::Pin source = context.world.Latest();
  const std::string name = absl::StrCat(context.world.name(), "-fork-", number);
  const absl::StatusOr<v1::ForkGraphResponse> made = client.ForkGraph(
      context.world.name(), name,
      {.at = AtVersion(source->number), .lease = leased ? std::optional(kLease) : std::nullopt});
  if (context.world.WasDropped(source->number, made.status())) return absl::OkStatus();
  RETURN_IF_ERROR(made.status());
  const auto lease = leased ? client.HoldLease(name) : std::unique_ptr<Lease>();
  RETURN_IF_ERROR(lease.status());
  const std::unique_ptr<GraphWatch> watch = client.WatchGraph(name);
  RETURN_IF_ERROR(ExpectEvent(*watch, v1::EVENT_KIND_STARTED, made->version()));

  World fork(name, context.world.sample(), made->version(), source->model);
  RETURN_IF_ERROR(UseFork(client, fork, random));
  RETURN_IF_ERROR(SpoilFork(client, fork, random));
  const std::uint64_t last = fork.Latest()->number;
  for (std::uint64_t version = made->version() + 1; version <= last; ++version) {
    RETURN_IF_ERROR(ExpectEvent(*watch, v1::EVENT_KIND_EDITED, version));
  }
  context.tally.Add(abandoned ? "forks left to expire" : "forks deleted");
  if (abandoned) return absl::OkStatus();
  RETURN_IF_ERROR(client.DeleteGraph(name).status());
  return ExpectEvent(*watch, v1::EVENT_KIND_DELETED, last);
}

}  // namespace

Job EditJob(const JobContext& context) {
  return [context, client = context.Connect(),
          edits = RandomEdits(context.world.sample(), context.seed)]() mutable {
    context.tally.Add("edits");
    return context.world.Edit(client, edits.Next(context.world.Latest()->model));
  };
}

Job ForkJob(const JobContext& context) {
  return [context, client = context.Connect(), random = std::mt19937_64(context.seed),
          number = 0]() mutable { return VisitFork(context, client, ++number, random); };
}

Job WatchJob(const JobContext& context) {
  return [context, random = std::mt19937_64(context.seed),
          seen = context.world.Latest()->number]() mutable {
    // A client of its own, so that connections come and go too.
    const std::unique_ptr<GraphWatch> watch =
        context.Connect().WatchGraph(context.world.name(), seen);
    const absl::Status started = ExpectEvent(*watch, v1::EVENT_KIND_STARTED, seen);
    if (context.world.WasDropped(seen, started)) {
      context.tally.Add("watches that came too late to resume");
      seen = context.world.Latest()->number;
      return absl::OkStatus();
    }
    RETURN_IF_ERROR(started);
    const int count = 5 + random() % 20;
    for (int i = 0; i < count; ++i) {
      RETURN_IF_ERROR(ExpectEvent(*watch, v1::EVENT_KIND_EDITED, ++seen));
    }
    context.tally.Add("watches");
    context.tally.Add("watch events", count);
    return absl::OkStatus();
  };
}

}  // namespace waypost::benchmark
