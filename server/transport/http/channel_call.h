// One call of any shape on a gRPC channel, for a thread that may block.

#ifndef WAYPOST_SERVER_TRANSPORT_HTTP_CHANNEL_CALL_H_
#define WAYPOST_SERVER_TRANSPORT_HTTP_CHANNEL_CALL_H_

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "google/protobuf/message.h"

namespace grpc {
class Channel;
}  // namespace grpc

namespace waypost::http {

// Destruction cancels the call, if it has not ended. Not thread-safe.
class ChannelCall {
 public:
  struct Terms {
    std::string path;                   // "/package.Service/Method".
    std::vector<std::string> requests;  // Serialized. At least one.
    std::string authorization;          // Printable ASCII, or empty for none.
    std::string peer;  // Sent as `waypost-peer`, since all calls come over one channel.
    std::optional<std::chrono::milliseconds> timeout;
    std::function<absl::Status()> check;  // Asked ten times a second. An error ends the call.
  };

  // `channel` must be an in-process one.
  static std::unique_ptr<ChannelCall> Start(const std::shared_ptr<grpc::Channel>& channel,
                                            Terms terms);
  virtual ~ChannelCall() = default;

  // Waits for the next message, or returns false if the call has ended well. Not to be called again
  // after that, or after an error.
  virtual absl::StatusOr<bool> Read(google::protobuf::Message& message) = 0;
};

}  // namespace waypost::http

#endif  // WAYPOST_SERVER_TRANSPORT_HTTP_CHANNEL_CALL_H_
