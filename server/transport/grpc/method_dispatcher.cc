#include "server/transport/grpc/method_dispatcher.h"

#include <chrono>
#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <thread>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "common/quote.h"
#include "common/status_macros.h"

namespace waypost {
namespace {

constexpr std::chrono::seconds kMaxVersionWait(10);

absl::Status OverloadedError() {
  return absl::ResourceExhaustedError("the server is overloaded; try again after a pause");
}

absl::Status CheckPermission(const AuthenticatedCall& call, Scope scope, const std::string& graph) {
  if (!(*call.grant)->Allows(scope, graph)) {
    return absl::PermissionDeniedError(absl::StrCat("the token may not ",
                                                    scope == Scope::kRead ? "read" : "write",
                                                    " the graph ", Quote(graph)));
  }
  if (call.catalog.Serves(graph)) return absl::OkStatus();
  return absl::FailedPreconditionError(
      absl::StrCat("graph: ", Quote(graph), " is not under a prefix that this server serves"));
}

bool IsLoading(const Catalog& catalog, const RequestTarget& target) {
  return target.needs_all_graphs ? catalog.IsLoading()
                                 : (target.graph && catalog.IsLoading(*target.graph)) ||
                                       (target.source && catalog.IsLoading(*target.source));
}

}  // namespace

AuthenticatedCall MethodDispatcher::BeginCall(grpc::CallbackServerContext* context) const {
  const auto get_metadata = [&](const char* key) {
    const auto found = context->client_metadata().find(key);
    return found == context->client_metadata().end()
               ? std::string_view()
               : std::string_view(found->second.data(), found->second.size());
  };
  const absl::StatusOr<const Grant*> grant =
      state_.tokens.Authenticate(get_metadata("authorization"));
  // Only the HTTP gateway, which has no socket, may name the peer that it acts for.
  const std::string peer = context->peer();
  const bool has_socket = peer.starts_with("ipv") || peer.starts_with("unix");
  return {
      {.catalog = state_.catalog,
       .pool = pool_,
       .background = state_.analysis,
       .deadline = Deadline(context->deadline(), [context] { return context->IsCancelled(); })
                       .WithMemory(state_.catalog.memory(), MemoryClass::kQuery),
       .may_read = [rules = grant.value_or(nullptr)](
                       const std::string& graph) { return rules->Allows(Scope::kRead, graph); },
       .count_path =
           [this](int outcome, bool is_plain_search) {
             state_.metrics.CountPath(outcome, is_plain_search);
           },
       .caller = {std::hash<std::string_view>()(has_socket ? peer : get_metadata("waypost-peer"))}},
      grant};
}

MethodDispatcher::Clock::time_point MethodDispatcher::OpenRequest() const {
  state_.open_request_count += is_endless_ ? 0 : 1;
  return Clock::now();
}

void MethodDispatcher::CloseRequest(Clock::time_point opened_at, absl::StatusCode code) const {
  metrics_.Record(code, std::chrono::duration<double>(Clock::now() - opened_at).count());
  state_.open_request_count -= is_endless_ ? 0 : 1;
}

absl::Status MethodDispatcher::CheckNotDraining() const {
  return state_.is_draining ? absl::UnavailableError("the server is shutting down")
                            : absl::OkStatus();
}

bool MethodDispatcher::ExceedsMemory(const Call& call, const google::protobuf::Message& message) {
  constexpr std::size_t kMaxSmallMessageBytes = 32 << 10;
  MemoryBudget& memory = call.catalog.memory();
  return memory.IsFull(MemoryClass::kQuery) && message.ByteSizeLong() > kMaxSmallMessageBytes &&
         !memory.Evict(MemoryClass::kQuery);
}

absl::Status MethodDispatcher::MemoryFullError() {
  return absl::ResourceExhaustedError(
      "the server's memory budget has no room for a large message; retry later, delete a graph, or "
      "raise --memory-budget");
}

absl::Status MethodDispatcher::Authorize(const AuthenticatedCall& call,
                                         const RequestTarget& target) {
  if (target.graph) RETURN_IF_ERROR(CheckPermission(call, target.scope, *target.graph));
  return target.source ? CheckPermission(call, Scope::kRead, *target.source) : absl::OkStatus();
}

void MethodDispatcher::Dispatch(Call& call, const RequestTarget& target, bool may_shed,
                                const Work& work, const std::function<bool()>& plan) const {
  if (target.graph) call.caller.graph = std::hash<std::string>()(*target.graph);
  if (IsLoading(call.catalog, target)) {
    const auto retry = [=, this, &call] {
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
      absl::Status status = call.deadline.Check();
      status.Update(CheckNotDraining());
      status.ok() ? Dispatch(call, target, /*may_shed=*/false, work, plan) : work(status);
    };
    if (!state_.waiting.Submit(call.caller, retry, may_shed)) work(OverloadedError());
    return;
  }
  // A write on a method that otherwise reads must not take that method's workers.
  if (target.scope == Scope::kWrite || !target.graph)
    return Enqueue(call, target.scope == scope_ ? pool_ : state_.writes, may_shed, work);

  CommitLog& commit_log = call.catalog.commit_log();
  if (const absl::Status stale = commit_log.CheckFresh(*target.graph); !stale.ok())
    return work(stale);
  call.snapshot = call.catalog.PinIfLoaded(*target.graph, target.read_at);
  if (call.snapshot.ok() && *call.snapshot) {
    if (!plan() || !pool_.RunHereIfIdle([&] { work(call.deadline.Check()); }))
      Enqueue(call, pool_, may_shed, work);
    return;
  }
  if (!commit_log.IsBehind(*target.graph, target.read_at))
    return EnqueueUnpinned(call, target, may_shed, work);
  const auto catch_up = [=, this, &call, &commit_log, wait_until = Clock::now() + kMaxVersionWait] {
    const absl::Status status = commit_log.CatchUp(*target.graph);
    AwaitVersion(call, target, wait_until, [=, this, &call, &commit_log] {
      if (!status.ok() && commit_log.IsBehind(*target.graph, target.read_at)) return work(status);
      EnqueueUnpinned(call, target, /*may_shed=*/false, work);
    });
  };
  if (!state_.waiting.Submit(call.caller, catch_up, may_shed)) work(OverloadedError());
}

void MethodDispatcher::Enqueue(const Call& call, WorkerPool& pool, bool may_shed,
                               const Work& work) {
  const auto run = [&call, &pool, may_shed, work, since = Clock::now()] {
    work(may_shed && pool.IsStale(since) ? OverloadedError() : call.deadline.Check());
  };
  if (!pool.Submit(call.caller, run, may_shed)) work(OverloadedError());
}

void MethodDispatcher::EnqueueUnpinned(Call& call, const RequestTarget& target, bool may_shed,
                                       const Work& work) const {
  Enqueue(call, pool_, may_shed, [=, &call](const absl::Status& status) {
    if (status.ok()) call.snapshot = call.catalog.Pin(*target.graph, target.read_at, call.deadline);
    work(status);
  });
}

void MethodDispatcher::AwaitVersion(const Call& call, const RequestTarget& target,
                                    Clock::time_point wait_until,
                                    const std::function<void()>& then) const {
  if (!call.catalog.commit_log().IsBehind(*target.graph, target.read_at) ||
      !call.catalog.Find(*target.graph).ok() || Clock::now() >= wait_until ||
      !call.deadline.Check().ok()) {
    return then();
  }
  std::this_thread::sleep_for(std::chrono::milliseconds(2));
  state_.waiting.Submit(call.caller,
                        [=, this, &call] { AwaitVersion(call, target, wait_until, then); });
}

}  // namespace waypost
