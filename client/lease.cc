// Renews leases in the background.

#include <algorithm>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <utility>

#include "client/client.h"
#include "client/internal/call.h"
#include "grpcpp/alarm.h"
#include "grpcpp/completion_queue.h"

namespace waypost {

// The thread that steps all of a connection's leases. Their calls overlap, so a slow one delays no
// other.
class RenewalLoop {
 public:
  RenewalLoop() : thread_(&RenewalLoop::Run, this) {}
  ~RenewalLoop() { queue_.Shutdown(); }

  grpc::CompletionQueue* queue() { return &queue_; }

 private:
  void Run();

  grpc::CompletionQueue queue_;
  std::jthread thread_;
};

namespace {

using client_internal::Call;
using client_internal::GetMonotonicTime;
using client_internal::GraphStub;

constexpr absl::Duration kMaxRenewalRetryDelay = absl::Milliseconds(250);

// Until it ends, it has exactly one thing on the loop's queue: an alarm, then a call, and so on.
class GrpcLease final : public Lease {
 public:
  // `length` is what a renewal has just granted.
  GrpcLease(std::shared_ptr<Client::Connection> connection, std::shared_ptr<RenewalLoop> loop,
            v1::RenewLeaseRequest request, absl::Duration length)
      : connection_(std::move(connection)),
        loop_(std::move(loop)),
        request_(std::move(request)),
        length_(length) {
    const std::lock_guard lock(mutex_);
    RenewAfter(Period());
  }

  ~GrpcLease() override {
    std::unique_lock lock(mutex_);
    dropped_ = true;
    if (call_) call_->context()->TryCancel();
    alarm_->Cancel();
    ended_.wait(lock, [this] { return !status_.ok(); });
  }

  absl::Status status() const override {
    const std::lock_guard lock(mutex_);
    if (!status_.ok() || GetMonotonicTime() - confirmation_time_ < length_) return status_;
    return absl::UnavailableError(absl::StrCat(
        "no renewal of graph \"", request_.graph(), "\" was confirmed within its lease of ",
        absl::FormatDuration(length_), last_error_.ok() ? "" : ": ", last_error_.message()));
  }

  // The alarm rang, or the call finished.
  void Step() {
    const std::lock_guard lock(mutex_);
    if (dropped_) return End(absl::CancelledError());
    if (!call_) return Renew();
    last_error_ = call_->Explain(result_);
    if (absl::IsNotFound(last_error_) || absl::IsFailedPrecondition(last_error_)) {
      return End(last_error_);
    }
    if (last_error_.ok()) {
      length_ = absl::Seconds(response_.lease_seconds());
      confirmation_time_ = GetMonotonicTime();
    } else if (was_connected_) {
      call_->channel().Retire();  // A new connection may reach another replica.
    }
    call_.reset();
    RenewAfter(last_error_.ok() ? Period() : std::min(length_ / 10, kMaxRenewalRetryDelay));
  }

 private:
  // Two renewals in a row may be late or lost.
  absl::Duration Period() const { return length_ / 3; }

  void RenewAfter(absl::Duration delay) {
    alarm_.emplace().Set(loop_->queue(), client_internal::GetMonotonicDeadline(delay), this);
  }

  void Renew() {
    auto channel = connection_->renewal_channels.GetChannel();
    was_connected_ = channel->IsConnected();
    const absl::Duration timeout =
        was_connected_ ? client_internal::kSilenceTimeout : client_internal::kParallelConnectDelay;
    call_.emplace(connection_, std::move(channel), std::min(Period(), timeout));
    call_->channel()
        .GetStub<GraphStub>()
        .AsyncRenewLease(call_->context(), request_, loop_->queue())
        ->Finish(&response_, &result_, this);
  }

  void End(absl::Status cause) {
    call_.reset();
    status_ = std::move(cause);
    ended_.notify_all();
  }

  const std::shared_ptr<Client::Connection> connection_;
  const std::shared_ptr<RenewalLoop> loop_;
  const v1::RenewLeaseRequest request_;

  mutable std::mutex mutex_;  // Guards the rest.
  absl::Duration length_;
  absl::Duration confirmation_time_ = GetMonotonicTime();  // Of the last successful renewal.
  absl::Status last_error_;                                // OK if the last renewal succeeded.
  std::optional<grpc::Alarm> alarm_;
  std::optional<Call> call_;
  bool was_connected_ = false;  // Whether the channel of `call_` was, when it began.
  v1::RenewLeaseResponse response_;
  grpc::Status result_;
  bool dropped_ = false;
  absl::Status status_;  // OK exactly while something is on the queue.
  std::condition_variable ended_;
};

std::shared_ptr<RenewalLoop> ShareLoop(Client::Connection& connection) {
  const std::lock_guard lock(connection.mutex);
  std::shared_ptr<RenewalLoop> loop = connection.renewal_loop.lock();
  if (loop == nullptr) connection.renewal_loop = loop = std::make_shared<RenewalLoop>();
  return loop;
}

}  // namespace

void RenewalLoop::Run() {
  void* lease = nullptr;
  for (bool ok = false; queue_.Next(&lease, &ok);) static_cast<GrpcLease*>(lease)->Step();
}

absl::StatusOr<std::unique_ptr<Lease>> Client::HoldLease(const std::string& graph) const {
  v1::RenewLeaseRequest request;
  request.set_graph(graph);
  const auto renewed =
      Call(connection_, connection_->renewal_channels.WaitForChannel(timeouts_.query),
           timeouts_.query)
          .Unary(&GraphStub::RenewLease, request);
  if (!renewed.ok()) return renewed.status();
  return std::make_unique<GrpcLease>(connection_, ShareLoop(*connection_), std::move(request),
                                     absl::Seconds(renewed->lease_seconds()));
}

}  // namespace waypost
