#include "client/internal/channel_pool.h"

#include <algorithm>

#include "absl/time/clock.h"

namespace waypost::client_internal {
namespace {

// A restarted server must be found well within the shortest lease, which is a second.
constexpr absl::Duration kReconnectInterval = absl::Milliseconds(250);

}  // namespace

void Channel::Retire() {
  if (IsConnected() && GetAge() >= kParallelConnectDelay) is_retired_ = true;
}

std::shared_ptr<Channel> ChannelPool::GetChannel() {
  const std::lock_guard lock(mutex_);
  std::shared_ptr<Channel> connected;
  std::shared_ptr<Channel> recent;
  for (std::shared_ptr<Channel>& channel : channels_) {
    const grpc_connectivity_state state = channel->GetState();
    const bool is_ready = state == GRPC_CHANNEL_READY;
    const bool has_failed =
        !is_ready && state != GRPC_CHANNEL_CONNECTING && channel->GetAge() >= kReconnectInterval;
    const auto call_count = channel.use_count() - 1;
    if (channel->is_retired_ || has_failed || (connected && call_count == 0)) {
      channel = nullptr;
    } else if (!connected && call_count < max_calls_per_channel_) {
      if (is_ready) {
        connected = channel;
      } else if (channel->GetAge() < kParallelConnectDelay) {
        recent = channel;
      }
    }
  }
  std::erase(channels_, nullptr);
  if (connected) return connected;
  if (recent) return recent;
  return channels_.emplace_back(std::make_shared<Channel>(factory_()));
}

std::shared_ptr<Channel> ChannelPool::WaitForChannel(absl::Duration call_timeout) {
  std::shared_ptr<Channel> channel = GetChannel();
  if (channel->GetState() != GRPC_CHANNEL_TRANSIENT_FAILURE) return channel;
  absl::SleepFor(std::min(call_timeout / 2, kReconnectInterval - channel->GetAge()));
  return GetChannel();
}

}  // namespace waypost::client_internal
