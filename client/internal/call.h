// Private to the client library: the state that copies of a Client share, and one call.

#ifndef WAYPOST_CLIENT_INTERNAL_CALL_H_
#define WAYPOST_CLIENT_INTERNAL_CALL_H_

#include <limits>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "client/client.h"
#include "client/internal/channel_pool.h"
#include "client/internal/history_cache.h"
#include "client/internal/written_versions.h"

namespace waypost {

class RenewalLoop;

struct Client::Connection {
  Connection(std::string address, const std::string& token,
             const client_internal::ChannelPool::Factory& factory)
      : address(std::move(address)),
        authorization(token.empty() ? "" : "Bearer " + token),
        call_channels(factory, std::numeric_limits<int>::max()),
        renewal_channels(factory, std::numeric_limits<int>::max()),
        stream_channels(factory, kMaxStreamsPerChannel) {}

  static std::shared_ptr<Connection> Of(const Client& client) { return client.connection_; }

  // Proxies commonly allow 100 streams on a connection, and gRPC queues any more until one ends.
  static constexpr int kMaxStreamsPerChannel = 90;

  const std::string address;
  const std::string authorization;  // Empty for none.
  client_internal::ChannelPool call_channels;
  client_internal::ChannelPool renewal_channels;
  client_internal::ChannelPool stream_channels;  // For calls that may stay open indefinitely.
  client_internal::HistoryCache history;
  client_internal::WrittenVersions written;

  std::mutex mutex;                         // Guards `renewal_loop`.
  std::weak_ptr<RenewalLoop> renewal_loop;  // Lives while any Lease does.
};

namespace client_internal {

template <typename Request>
Request RequestFor(const std::string& graph) {
  Request request;
  request.set_graph(graph);
  return request;
}

template <typename Request>
Request RequestFor(const std::string& graph, const v1::ReadAt& at) {
  auto request = RequestFor<Request>(graph);
  if (at.choice_case() != v1::ReadAt::CHOICE_NOT_SET) *request.mutable_read_at() = at;
  return request;
}

template <typename Request>
Request RequestFor(const std::string& graph, const WriteOptions& write, HistoryCache& history) {
  auto request = RequestFor<Request>(graph);
  v1::WriteOptions& options = *request.mutable_options();
  if (write.expected_version) options.set_expected_version(*write.expected_version);
  if (const auto id = history.ResolveId(graph, write.expected_version, write.expected_history_id)) {
    options.set_expected_history_id(id);
  }
  options.set_request_id(write.request_id);
  return request;
}

// A stream that is expected to deliver a message, and is silent for this long, counts as lost.
inline constexpr absl::Duration kSilenceTimeout = absl::Seconds(10);

// Whether to reopen a stream that ended with `status`: the connection broke, or the server stopped
// or shed the stream. Only its text tells a proxy's stream reset from a server's own INTERNAL.
inline bool IsRetryable(const absl::Status& status) {
  return absl::IsUnavailable(status) || absl::IsCancelled(status) || absl::IsUnknown(status) ||
         absl::IsResourceExhausted(status) ||
         (absl::IsInternal(status) && absl::StrContains(status.message(), "RST_STREAM"));
}

// Returns the time `delay` from now on the monotonic clock, which setting the time does not affect.
inline gpr_timespec GetMonotonicDeadline(absl::Duration delay) {
  return gpr_time_add(gpr_now(GPR_CLOCK_MONOTONIC),
                      gpr_time_from_micros(absl::ToInt64Microseconds(delay), GPR_TIMESPAN));
}

// One RPC: its deadline, and the wording of its failure.
class Call {
 public:
  // `timeout` counts from `start`. May block, as ChannelPool::WaitForChannel() does.
  Call(const std::shared_ptr<Client::Connection>& connection, absl::Duration timeout,
       absl::Time start = absl::Now())
      : Call(connection, connection->call_channels.WaitForChannel(timeout), timeout, start) {}

  // Never blocks.
  Call(std::shared_ptr<Client::Connection> connection, std::shared_ptr<Channel> channel,
       absl::Duration timeout, absl::Time start = absl::Now())
      : connection_(std::move(connection)), channel_(std::move(channel)), timeout_(timeout) {
    context_.set_deadline(absl::ToChronoTime(start + timeout));
    if (!connection_->authorization.empty()) {
      context_.AddMetadata("authorization", connection_->authorization);
    }
  }

  grpc::ClientContext* context() { return &context_; }
  Channel& channel() const { return *channel_; }

  absl::Status Explain(const grpc::Status& status) const {
    switch (status.error_code()) {
      case grpc::StatusCode::UNAVAILABLE:
        if (channel_->IsConnected()) {
          return absl::UnavailableError(absl::StrCat("the server at ", connection_->address,
                                                     " says: ", status.error_message()));
        }
        return absl::UnavailableError(absl::StrCat("cannot reach a Waypost server at ",
                                                   connection_->address, ": ",
                                                   status.error_message()));
      case grpc::StatusCode::DEADLINE_EXCEEDED:
        return absl::DeadlineExceededError(
            absl::StrCat("deadline exceeded: the server at ", connection_->address,
                         " did not finish within ", absl::FormatDuration(timeout_)));
      default:
        return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
    }
  }

  template <typename Stub, typename Request, typename Response>
  absl::StatusOr<Response> Unary(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                              Response*),
                                 const Request& request) {
    Response response;
    const grpc::Status status = (channel_->GetStub<Stub>().*method)(&context_, request, &response);
    if (!status.ok()) return Explain(status);
    return response;
  }

  // Hands each part of a streamed answer to `consume`, until that fails.
  template <typename Part, typename Consume>
  absl::Status ReadEach(std::unique_ptr<grpc::ClientReader<Part>> reader, Consume consume) {
    absl::Status consumed;
    for (Part part; reader->Read(&part);) {
      was_answered_ = true;
      // After a failure, reads go on only because Finish() waits for those already buffered.
      if (consumed.ok()) consumed = consume(part);
      if (!consumed.ok()) context_.TryCancel();
    }
    consumed.Update(Explain(reader->Finish()));
    return consumed;
  }

  // Whether ReadEach has handed over a part.
  bool was_answered() const { return was_answered_; }

 private:
  const std::shared_ptr<Client::Connection> connection_;
  const std::shared_ptr<Channel> channel_;
  const absl::Duration timeout_;
  grpc::ClientContext context_;
  bool was_answered_ = false;
};

}  // namespace client_internal
}  // namespace waypost

#endif  // WAYPOST_CLIENT_INTERNAL_CALL_H_
