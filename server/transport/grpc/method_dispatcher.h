// How the requests of one method get from gRPC's threads to a worker, or are refused. Every message
// of every call, by gRPC or HTTP, passes here.

#ifndef WAYPOST_SERVER_TRANSPORT_GRPC_METHOD_DISPATCHER_H_
#define WAYPOST_SERVER_TRANSPORT_GRPC_METHOD_DISPATCHER_H_

#include <grpcpp/server_context.h>

#include <atomic>
#include <chrono>
#include <functional>
#include <string>

#include "absl/status/statusor.h"
#include "server/service/analysis_handlers.h"
#include "server/service/navigation_handlers.h"
#include "server/transport/metrics.h"
#include "server/transport/request_target.h"

namespace waypost {

// What all calls share.
struct ServerState {
  Catalog& catalog;
  const Tokens& tokens;
  Metrics& metrics;
  // Writes and analysis have threads of their own, so that neither takes a worker from queries.
  WorkerPool queries;
  WorkerPool writes;
  WorkerPool analysis;
  // Nor do these wait behind any of those.
  WorkerPool renewals;
  WorkerPool watches;
  WorkerPool waiting;  // For requests ahead of a replica that lags, or of a graph that is loading.
  std::atomic<bool> is_draining = false;
  std::atomic<int> open_request_count = 0;  // Those that a drain waits for.
};

struct AuthenticatedCall : Call {
  absl::StatusOr<const Grant*> grant;
};

class MethodDispatcher {
 public:
  using Clock = std::chrono::steady_clock;
  // Takes OK once a request may run, or else why it cannot.
  using Work = std::function<void(const absl::Status&)>;

  // A caller needs `scope` on the request's graph. A drain does not wait for an endless method.
  MethodDispatcher(ServerState& state, WorkerPool& pool, const std::string& method, Scope scope,
                   bool is_endless = false)
      : state_(state),
        pool_(pool),
        metrics_(state.metrics, method),
        scope_(scope),
        is_endless_(is_endless) {}

  AuthenticatedCall BeginCall(grpc::CallbackServerContext* context) const;

  // These two enclose each request.
  Clock::time_point OpenRequest() const;
  void CloseRequest(Clock::time_point opened_at, absl::StatusCode code) const;

  absl::Status CheckNotDraining() const;
  bool is_endless() const { return is_endless_; }

  // Authorizes a request, pins what it reads, plans it, and calls `work` once: on a worker, or
  // before returning if the request is bounded or refused. The call and the request must last until
  // then.
  template <typename Request>
  void Admit(AuthenticatedCall& call, const Request& request, bool may_shed,
             const Work& work) const {
    const RequestTarget target = GetTarget(request, scope_);
    if (const absl::Status refusal = Authorize(call, target); !refusal.ok()) return work(refusal);
    if (may_shed && ExceedsMemory(call, request)) return work(MemoryFullError());
    Dispatch(call, target, may_shed, work,
             [&call, &request] { return PlanRequest(call, request); });
  }

  // Whether a message is too large to hold while it waits, for a worker or for a slow reader.
  static bool ExceedsMemory(const Call& call, const google::protobuf::Message& message);
  static absl::Status MemoryFullError();

 private:
  static absl::Status Authorize(const AuthenticatedCall& call, const RequestTarget& target);
  void Dispatch(Call& call, const RequestTarget& target, bool may_shed, const Work& work,
                const std::function<bool()>& plan) const;
  static void Enqueue(const Call& call, WorkerPool& pool, bool may_shed, const Work& work);
  // The same for a read whose version could not be pinned at once. The worker pins it.
  void EnqueueUnpinned(Call& call, const RequestTarget& target, bool may_shed,
                       const Work& work) const;
  // Calls `then` once this replica has the version, or it is clear that it will not. Gives up its
  // thread every moment, so that any number may wait.
  void AwaitVersion(const Call& call, const RequestTarget& target, Clock::time_point wait_until,
                    const std::function<void()>& then) const;

  ServerState& state_;
  WorkerPool& pool_;
  Metrics::Method metrics_;
  Scope scope_;
  bool is_endless_;
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_TRANSPORT_GRPC_METHOD_DISPATCHER_H_
