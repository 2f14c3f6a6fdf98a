// Raw gRPC: a generic stub, and bytes.

#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/support/proto_buffer_reader.h>

#include <memory>
#include <vector>

#include "benchmarks/report.h"
#include "benchmarks/service/sweep_interfaces.h"

namespace waypost::benchmark {
namespace {

using Buffers = std::vector<grpc::ByteBuffer>;

bool ParseBuffer(grpc::ByteBuffer buffer, google::protobuf::Message& message) {
  grpc::ProtoBufferReader reader(&buffer);
  return message.ParseFromZeroCopyStream(&reader);
}

bool HoldsEdit(const grpc::ByteBuffer& buffer) {
  v1::WatchGraphResponse reply;
  return ParseBuffer(buffer, reply) && reply.events().rbegin()->kind() == v1::EVENT_KIND_EDITED;
}

// Adds up the search times in `message`, and returns the first error in it.
absl::Status Inspect(const google::protobuf::Message& message, Timing& timing) {
  if (const auto* const error = dynamic_cast<const v1::Error*>(&message)) return ToStatus(*error);
  if (const auto* const path = dynamic_cast<const v1::PathResult*>(&message)) {
    timing.search_seconds += path->search_seconds();
  }
  const auto& reflection = *message.GetReflection();
  absl::Status status;
  for (const char* name : {"error", "result", "results"}) {
    const auto* const field = message.GetDescriptor()->FindFieldByName(name);
    if (!field) continue;
    if (!field->is_repeated()) {
      status.Update(Inspect(reflection.GetMessage(message, field), timing));
      continue;
    }
    for (int i = 0; i < reflection.FieldSize(message, field); ++i) {
      status.Update(Inspect(reflection.GetRepeatedMessage(message, field, i), timing));
    }
  }
  return status;
}

class RawChannel {
 public:
  explicit RawChannel(const std::string& address) : stub_(Open(address)) {}

  grpc::Status Exchange(const Call& call, const Buffers& requests, Buffers& replies) {
    grpc::ClientContext context;
    grpc::Status status;
    if (!call.method->client_streaming() && !call.method->server_streaming()) {
      const auto unary = stub_.PrepareUnaryCall(&context, call.path(), requests[0], &queue_);
      unary->StartCall();
      unary->Finish(&replies.emplace_back(), &status, this);
      Await();
      return status;
    }
    context.set_initial_metadata_corked(true);  // The start then goes with the first write.
    const auto stream = stub_.PrepareCall(&context, call.path(), &queue_);
    stream->StartCall(nullptr);
    for (const grpc::ByteBuffer& request : requests) {
      grpc::WriteOptions options;
      if (&request == &requests.back()) options.set_last_message();
      stream->Write(request, options, this);
      if (!Await()) break;
    }
    bool watched = false;
    while (!watched) {
      grpc::ByteBuffer reply;
      stream->Read(&reply, this);
      if (!Await()) break;
      watched = call.method->name() == "WatchGraph" && HoldsEdit(reply);
      replies.push_back(reply);
    }
    if (watched) context.TryCancel();
    stream->Finish(&status, this);
    Await();
    return watched ? grpc::Status::OK : status;
  }

 private:
  static std::shared_ptr<grpc::Channel> Open(const std::string& address) {
    grpc::ChannelArguments arguments;
    arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
    arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);  // A connection of its own.
    return grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments);
  }

  // Returns whether the one pending operation succeeded.
  bool Await() {
    void* tag = nullptr;
    bool ok = false;
    return queue_.Next(&tag, &ok) && ok;
  }

  grpc::CompletionQueue queue_;
  grpc::GenericStub stub_;
};

}  // namespace

Interface GrpcInterface(const std::string& address) {
  return [channel = std::make_shared<RawChannel>(address)](
             const Call& call, const Timing&) -> absl::StatusOr<std::optional<Timing>> {
    if (!call.method) return std::nullopt;
    Buffers requests;
    for (const auto& request : call.requests) {
      const grpc::Slice slice(request->SerializeAsString());
      requests.emplace_back(&slice, 1);
    }
    Buffers replies;
    grpc::Status ending;
    Timing timing{Seconds([&] { ending = channel->Exchange(call, requests, replies); })};
    absl::Status status(static_cast<absl::StatusCode>(ending.error_code()), ending.error_message());
    const auto reply = NewMessage(call.method->output_type());
    for (const grpc::ByteBuffer& buffer : replies) {
      if (!status.ok()) break;
      timing.reply_bytes += buffer.Length();
      status = ParseBuffer(buffer, *reply) ? Inspect(*reply, timing)
                                           : absl::InternalError("cannot parse the reply");
    }
    if (!status.ok()) return status;
    return timing;
  };
}

}  // namespace waypost::benchmark
