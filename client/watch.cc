// Follows a graph's events across connections.

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "client/client.h"
#include "client/internal/call.h"
#include "grpcpp/completion_queue.h"

namespace waypost {
namespace {

using client_internal::Call;
using client_internal::GraphStub;
using client_internal::kSilenceTimeout;

// Spares a server that takes calls only to end them, as one that is shutting down does.
constexpr std::chrono::milliseconds kPauseBeforeResuming(100);

class GrpcGraphWatch final : public GraphWatch {
 public:
  GrpcGraphWatch(std::shared_ptr<Client::Connection> connection, absl::Duration timeout,
                 v1::WatchGraphRequest request)
      : connection_(std::move(connection)), timeout_(timeout), request_(std::move(request)) {}

  ~GrpcGraphWatch() override {
    Cancel();
    // Finish() waits for the messages that are already buffered to be read.
    while (reader_) Read();
    queue_.Shutdown();
  }

  absl::StatusOr<v1::Event> Next() override {
    v1::Event event;
    while (true) {
      if (absl::Status status = Status(); !status.ok()) return status;
      if (taken_ == message_.events_size()) {
        // A new call starts the version over.
        if (!Read()) event.Clear();
        continue;
      }
      const v1::Event& piece = message_.events(taken_++);
      if (piece.kind() == v1::EVENT_KIND_STARTED && std::exchange(started_, true)) continue;
      event.MergeFrom(piece);
      if (!piece.continues()) break;
    }
    event.clear_continues();
    request_.set_after_version(event.version());
    request_.clear_after_history_id();
    if (event.history_id() != 0) request_.set_after_history_id(event.history_id());
    connection_->history.Record(request_.graph(), event);
    if (event.kind() == v1::EVENT_KIND_DELETED) {
      End(absl::NotFoundError(absl::StrCat("graph \"", request_.graph(), "\" was deleted")));
    }
    return event;
  }

  void Cancel() override { End(absl::CancelledError("the watch was cancelled")); }

 private:
  absl::Status Status() {
    const std::lock_guard lock(mutex_);
    return status_;
  }

  // The first cause stands.
  void End(const absl::Status& cause) {
    const std::lock_guard lock(mutex_);
    status_.Update(cause);
    if (call_) call_->context()->TryCancel();
    ended_.notify_all();
  }

  // Reads the next message, over a new call if there is none. Returns false if the call ended.
  bool Read() {
    if (!reader_ && !Open()) return false;
    taken_ = 0;
    reader_->Read(&message_, this);
    if (WaitForOperation(kSilenceTimeout)) return true;
    message_.Clear();
    grpc::Status finish_status;
    reader_->Finish(&finish_status, this);
    WaitForOperation(kSilenceTimeout);
    reader_ = nullptr;
    absl::Status status = call_->Explain(finish_status);
    status.Update(absl::UnavailableError("the server ended the watch"));
    if (!(started_ || timed_out_) || !client_internal::IsRetryable(status)) End(status);
    const std::lock_guard lock(mutex_);
    call_.reset();
    return false;
  }

  // Returns false if the watch has ended.
  bool Open() {
    {
      std::unique_lock lock(mutex_);
      if (started_) ended_.wait_for(lock, kPauseBeforeResuming, [this] { return !status_.ok(); });
    }
    auto channel = connection_->stream_channels.WaitForChannel(timeout_);
    {
      const std::lock_guard lock(mutex_);
      if (!status_.ok()) return false;
      call_.emplace(connection_, std::move(channel), timeout_, start_);
    }
    timed_out_ = false;
    reader_ = call_->channel().GetStub<GraphStub>().AsyncWatchGraph(call_->context(), request_,
                                                                    &queue_, this);
    // The start completes once the channel connects. If it fails, so does the first read.
    WaitForOperation(started_ ? client_internal::kParallelConnectDelay : kSilenceTimeout);
    return true;
  }

  // Returns whether the one pending operation succeeded. Cancels the call after `timeout`.
  bool WaitForOperation(absl::Duration timeout) {
    void* tag = nullptr;
    bool ok = false;
    while (queue_.AsyncNext(&tag, &ok, client_internal::GetMonotonicDeadline(timeout)) ==
           grpc::CompletionQueue::TIMEOUT) {
      // A first connection attempt ends by itself, with an error for the caller.
      if (!started_ && !call_->channel().IsConnected()) continue;
      timed_out_ = true;
      call_->channel().Retire();
      call_->context()->TryCancel();
    }
    return ok;
  }

  const std::shared_ptr<Client::Connection> connection_;
  const absl::Duration timeout_;
  const absl::Time start_ = absl::Now();

  grpc::CompletionQueue queue_;

  std::mutex mutex_;  // Guards `status_`, and the replacement of `call_`.
  absl::Status status_;
  std::condition_variable ended_;
  std::optional<Call> call_;

  // Only the caller of Next() touches these.
  v1::WatchGraphRequest request_;  // Names the last whole version.
  bool started_ = false;
  bool timed_out_ = false;  // Whether the last call was cancelled for its silence.
  std::unique_ptr<grpc::ClientAsyncReader<v1::WatchGraphResponse>> reader_;
  v1::WatchGraphResponse message_;
  int taken_ = 0;  // Events of `message_`.
};

}  // namespace

std::unique_ptr<GraphWatch> Client::WatchGraph(
    const std::string& graph, std::optional<std::uint64_t> after_version,
    std::optional<std::uint64_t> after_history_id) const {
  v1::WatchGraphRequest request;
  request.set_graph(graph);
  if (after_version) request.set_after_version(*after_version);
  if (const auto id = connection_->history.ResolveId(graph, after_version, after_history_id)) {
    request.set_after_history_id(id);
  }
  request.set_heartbeats(true);
  return std::make_unique<GrpcGraphWatch>(connection_, timeouts_.stream, std::move(request));
}

}  // namespace waypost
