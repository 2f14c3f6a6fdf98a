// Private to the client library: its gRPC channels, each of which has one connection.

#ifndef WAYPOST_CLIENT_INTERNAL_CHANNEL_POOL_H_
#define WAYPOST_CLIENT_INTERNAL_CHANNEL_POOL_H_

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <mutex>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/time/time.h"
#include "grpcpp/channel.h"
#include "waypost/v1/analysis_service.grpc.pb.h"
#include "waypost/v1/graph_service.grpc.pb.h"
#include "waypost/v1/navigation_service.grpc.pb.h"

namespace waypost::client_internal {

using AnalysisStub = v1::AnalysisService::Stub;
using GraphStub = v1::GraphService::Stub;
using NavigationStub = v1::NavigationService::Stub;

// An address that drops packets takes 20 s to fail. After this long, a pool starts a parallel
// attempt for new calls, and then uses whichever connects. A call that retries should do so then.
inline constexpr absl::Duration kParallelConnectDelay = absl::Seconds(1);

inline absl::Duration GetMonotonicTime() {
  return absl::FromChrono(std::chrono::steady_clock::now().time_since_epoch());
}

// A gRPC channel and its stubs. Thread-safe.
class Channel {
 public:
  explicit Channel(const std::shared_ptr<grpc::Channel>& channel)
      : channel_(channel), stubs_(channel, channel, channel) {}

  template <typename Stub>
  Stub& GetStub() {
    return std::get<Stub>(stubs_);
  }

  bool IsConnected() const { return GetState() == GRPC_CHANNEL_READY; }

  // Keeps new calls off a connection whose peer has stopped answering. Open calls continue. Does
  // nothing to a channel that is new or still connecting, which a short deadline says little about.
  void Retire();

 private:
  friend class ChannelPool;

  grpc_connectivity_state GetState() const { return channel_->GetState(/*try_to_connect=*/false); }
  absl::Duration GetAge() const { return GetMonotonicTime() - creation_time_; }

  const std::shared_ptr<grpc::Channel> channel_;
  std::tuple<GraphStub, NavigationStub, AnalysisStub> stubs_;
  const absl::Duration creation_time_ = GetMonotonicTime();
  std::atomic<bool> is_retired_ = false;
};

// Opens channels on demand, and replaces those that have lost their connection. A new channel
// resolves the server's name at once. An old one would do so at most every 30 s, and after a failed
// lookup would back off for up to two minutes, which no channel argument changes. Thread-safe.
class ChannelPool {
 public:
  using Factory = std::function<std::shared_ptr<grpc::Channel>()>;

  ChannelPool(Factory factory, int max_calls_per_channel)
      : factory_(std::move(factory)), max_calls_per_channel_(max_calls_per_channel) {}

  // Returns a channel for one call, which counts as open until the pointer is destroyed. Never
  // blocks. For 250 ms after a failed connection attempt, calls on the result fail at once.
  std::shared_ptr<Channel> GetChannel();

  // Like GetChannel(), but waits out those 250 ms, for at most half of `call_timeout`.
  std::shared_ptr<Channel> WaitForChannel(absl::Duration call_timeout);

 private:
  const Factory factory_;
  const int max_calls_per_channel_;
  std::mutex mutex_;  // Guards `channels_`.
  std::vector<std::shared_ptr<Channel>> channels_;
};

}  // namespace waypost::client_internal

#endif  // WAYPOST_CLIENT_INTERNAL_CHANNEL_POOL_H_
