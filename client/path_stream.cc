// Carries batches of path queries over one call.

#include <atomic>
#include <utility>

#include "client/client.h"
#include "client/internal/call.h"
#include "client/internal/path_joiner.h"

namespace waypost {
namespace {

using client_internal::Call;
using client_internal::NavigationStub;

class GrpcPathStream final : public PathStream {
 public:
  GrpcPathStream(const std::shared_ptr<Client::Connection>& connection, absl::Duration timeout)
      : versions_(connection->written, connection->history),
        call_(connection, connection->stream_channels.WaitForChannel(timeout), timeout),
        stream_(call_.channel().GetStub<NavigationStub>().StreamPaths(call_.context())) {}

  ~GrpcPathStream() override {
    Cancel();
    while (!end_) Receive().IgnoreError();
  }

  bool Send(v1::FindPathsRequest batch) override {
    v1::StreamPathsRequest request;
    *request.mutable_batch() = std::move(batch);
    if (send_closed_) return false;
    versions_.Stamp(request);
    return stream_->Write(request);
  }

  void CloseSend() override {
    if (!send_closed_.exchange(true)) stream_->WritesDone();
  }

  absl::StatusOr<std::optional<v1::StreamPathsResponse>> Receive() override {
    v1::StreamPathsResponse answer;
    PathJoiner joiner;
    for (v1::StreamPathsResponse part; !end_ && stream_->Read(&part);) {
      for (v1::PathResult& piece : *part.mutable_results()) {
        if (auto result = joiner.Add(std::move(piece))) *answer.add_results() = *std::move(result);
      }
      if (!part.last()) continue;
      versions_.Observe(part);
      part.mutable_results()->Swap(answer.mutable_results());
      return part;
    }
    if (!end_) {
      send_closed_ = true;
      end_ = call_.Explain(stream_->Finish());
    }
    if (!end_->ok()) return *end_;
    return std::nullopt;
  }

  void Cancel() override { call_.context()->TryCancel(); }

 private:
  client_internal::StreamVersions versions_;
  Call call_;
  const std::unique_ptr<grpc::ClientReaderWriter<v1::StreamPathsRequest, v1::StreamPathsResponse>>
      stream_;
  std::atomic<bool> send_closed_ = false;
  std::optional<absl::Status> end_;  // How the call ended. Only the receiver touches it.
};

}  // namespace

std::unique_ptr<PathStream> Client::StreamPaths() const {
  return std::make_unique<GrpcPathStream>(connection_, timeouts_.stream);
}

}  // namespace waypost
