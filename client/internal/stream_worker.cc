#include "client/internal/stream_worker.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <random>
#include <utility>

#include "client/internal/call.h"
#include "grpcpp/completion_queue.h"

namespace waypost::client_internal {
namespace {

constexpr absl::Duration kFirstBackoff = absl::Milliseconds(20);
constexpr absl::Duration kMaxBackoff = absl::Milliseconds(500);

// One StreamPaths call, which carries the pending requests until it breaks.
class Stream {
 public:
  Stream(const std::shared_ptr<Client::Connection>& connection, PendingRequestQueue& pending)
      : pending_(pending),
        versions_(connection->written, connection->history),
        call_(connection, connection->stream_channels.GetChannel(), absl::InfiniteDuration()) {
    rpc_ = call_.channel().GetStub<NavigationStub>().AsyncStreamPaths(call_.context(), &queue_,
                                                                      Await(started_));
  }

  ~Stream() {
    Break(absl::CancelledError());
    while (!ended()) Step(absl::Seconds(1));
    queue_.Shutdown();
    pending_.Rewind();
  }

  bool ended() const { return awaited_ == 0; }
  // Whether an answer has arrived since the last call.
  bool TakeAnswered() { return std::exchange(was_answered_, false); }
  // Why it ended. Never OK by then.
  const absl::Status& status() const { return status_; }

  // Writes if it can, and waits up to `timeout` for one thing to happen. Requires !ended().
  void Step(absl::Duration timeout) {
    if (can_write_ && is_reading_ && status_.ok()) {
      if (auto message = pending_.NextMessage()) {
        versions_.Stamp(*message);
        can_write_ = false;
        rpc_->Write(*message, Await(written_));
      }
    }
    const gpr_timespec until = GetMonotonicDeadline(timeout);
    void* handler = nullptr;
    bool ok = false;
    if (queue_.AsyncNext(&handler, &ok, until) != grpc::CompletionQueue::GOT_EVENT) return;
    --awaited_;
    (this->**static_cast<Handler*>(handler))(ok);
  }

  // Cancels the call and returns true, once, if an answer has been due for `timeout`. Also cancels
  // one that is slow to connect.
  bool CancelIfSilent(absl::Duration timeout) {
    if (!status_.ok()) return false;
    const absl::Duration now = GetMonotonicTime();
    if (!pending_.IsAwaitingAnswer()) silence_start_time_ = now;
    if (!has_started_ && now - silence_start_time_ >= kParallelConnectDelay) {
      Break(call_.Explain({grpc::StatusCode::UNAVAILABLE, "the connection is not yet open"}));
      return false;
    }
    if (now - silence_start_time_ < timeout) return false;
    call_.channel().Retire();
    Break(absl::UnavailableError(
        absl::StrCat("the server sent nothing for ", absl::FormatDuration(timeout))));
    return true;
  }

 private:
  using Handler = void (Stream::*)(bool ok);

  // Returns the tag for an operation whose end calls `handler`.
  void* Await(Handler& handler) {
    ++awaited_;
    return &handler;
  }

  void OnStarted(bool ok) {
    has_started_ = true;
    can_write_ = ok;
    ReadOrFinish(ok);
  }

  void OnWritten(bool ok) { can_write_ = ok; }

  void OnRead(bool ok) {
    silence_start_time_ = GetMonotonicTime();
    if (ok && status_.ok()) {
      const absl::Status received =
          versions_.Observe(response_) ? pending_.Receive(response_) : ToStatus(response_.error());
      was_answered_ |= received.ok();
      if (!received.ok()) Break(received);
      // Answers that are out of step would be so again.
      if (absl::IsInternal(received)) pending_.FailOldestMessage(received);
    }
    ReadOrFinish(ok);
  }

  void OnFinished(bool /*ok*/) {
    const bool was_given_up = !status_.ok();
    status_.Update(call_.Explain(finish_status_));
    status_.Update(absl::UnavailableError("the server ended the stream"));
    if (was_given_up || IsRetryable(status_)) return;
    // The server answers in order, so this is what it refused. Resending it would block the rest.
    pending_.FailOldestMessage(status_);
  }

  void ReadOrFinish(bool alive) {
    is_reading_ = alive;
    if (alive) return rpc_->Read(&response_, Await(read_));
    rpc_->Finish(&finish_status_, Await(finished_));
  }

  void Break(const absl::Status& cause) {
    status_.Update(cause);
    call_.context()->TryCancel();
  }

  Handler started_ = &Stream::OnStarted;
  Handler written_ = &Stream::OnWritten;
  Handler read_ = &Stream::OnRead;
  Handler finished_ = &Stream::OnFinished;
  int awaited_ = 0;
  bool has_started_ = false;
  bool can_write_ = false;
  bool is_reading_ = false;
  bool was_answered_ = false;
  absl::Duration silence_start_time_ = GetMonotonicTime();
  absl::Status status_;

  PendingRequestQueue& pending_;
  StreamVersions versions_;
  v1::StreamPathsResponse response_;
  grpc::Status finish_status_;
  grpc::CompletionQueue queue_;
  Call call_;
  std::unique_ptr<grpc::ClientAsyncReaderWriter<v1::StreamPathsRequest, v1::StreamPathsResponse>>
      rpc_;
};

// Keeps a stream open while there is work, and backs off when one after another breaks or is shed.
class Link {
 public:
  Link(const Client& client, PendingRequestQueue& pending)
      : connection_(Client::Connection::Of(client)), pending_(pending) {}

  // Why the last stream ended, unless the server has answered since.
  const absl::Status& outage() const { return outage_; }

  // Takes up to `timeout`.
  void Step(absl::Duration timeout) {
    if (!stream_) {
      if (pending_.empty() || GetMonotonicTime() < retry_at_) return absl::SleepFor(timeout);
      stream_.emplace(connection_, pending_);
    }
    stream_->Step(timeout);
    if (stream_->TakeAnswered()) {
      silence_timeout_ = kSilenceTimeout;
      outage_ = absl::OkStatus();
      backoff_ = kFirstBackoff;
    }
    // A slow query is silent too, and the doubling lets it finish on a later stream.
    if (stream_->CancelIfSilent(silence_timeout_)) silence_timeout_ *= 2;
    if (!stream_->ended()) return;
    outage_ = stream_->status();
    stream_.reset();
    // The jitter keeps a fleet of game servers from coming back all at once.
    retry_at_ = GetMonotonicTime() + backoff_ * std::uniform_real_distribution(0.5, 1.0)(random_);
    backoff_ = std::min(backoff_ * 2, kMaxBackoff);
  }

 private:
  const std::shared_ptr<Client::Connection> connection_;
  PendingRequestQueue& pending_;
  std::optional<Stream> stream_;
  absl::Status outage_;
  absl::Duration retry_at_;
  absl::Duration backoff_ = kFirstBackoff;
  absl::Duration silence_timeout_ = kSilenceTimeout;
  std::random_device random_;
};

}  // namespace

StreamWorker::StreamWorker(const Client& client, absl::Duration send_interval)
    : thread_([=, this](const std::stop_token& stop) { Run(stop, client, send_interval); }) {}

void StreamWorker::Send(Request request) {
  const std::lock_guard lock(mutex_);
  posted_.requests.push_back(std::move(request));
}

void StreamWorker::Cancel(Ticket ticket) {
  const std::lock_guard lock(mutex_);
  posted_.cancellations.push_back(ticket);
}

void StreamWorker::Collect(std::list<TicketResult>& results) {
  const std::lock_guard lock(mutex_);
  posted_.spent.splice(posted_.spent.end(), results);
  results.swap(results_);
}

void StreamWorker::Stop() { thread_ = {}; }

void StreamWorker::Run(const std::stop_token& stop, const Client& client,
                       absl::Duration send_interval) {
  HistoryCache& history = Client::Connection::Of(client)->history;
  for (Link link(client, pending_); !stop.stop_requested();) {
    Exchange(history);
    pending_.Expire(GetMonotonicTime(), link.outage());
    link.Step(send_interval);
  }
  Exchange(history);  // Takes the last requests.
  pending_.Abandon();
  Exchange(history);  // Posts the last results.
}

void StreamWorker::Exchange(HistoryCache& history) {
  {
    const std::lock_guard lock(mutex_);
    std::swap(posted_, taken_);
    results_.splice(results_.end(), pending_.results());
  }
  const absl::Duration now = GetMonotonicTime();
  for (Request& request : taken_.requests) {
    // Resolved only once, so that a resent edit keeps its precondition.
    request.expected_history_id =
        history.ResolveId(request.graph, request.expected_version, request.expected_history_id);
    pending_.Add(std::move(request), now);
  }
  for (const Ticket ticket : taken_.cancellations) pending_.Cancel(ticket);
  taken_.requests.clear();
  taken_.cancellations.clear();
  taken_.spent.clear();
}

}  // namespace waypost::client_internal
