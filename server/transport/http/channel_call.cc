#include "server/transport/http/channel_call.h"

#include <grpc/grpc.h>
#include <grpcpp/channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/support/proto_buffer_reader.h>

#include <utility>

namespace waypost::http {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kCheckInterval(100);

// An in-process call has no socket, so its thread need not take turns at polling those of others.
grpc_completion_queue* NewQueue() {
  const grpc_completion_queue_attributes attributes = {GRPC_CQ_CURRENT_VERSION, GRPC_CQ_NEXT,
                                                       GRPC_CQ_NON_POLLING};
  return grpc_completion_queue_create(grpc_completion_queue_factory_lookup(&attributes),
                                      &attributes, nullptr);
}

// Writes while it waits to read, since the server answers one request before it takes the next.
class GenericCall final : public ChannelCall {
 public:
  GenericCall(const std::shared_ptr<grpc::Channel>& channel, Terms terms)
      : terms_(std::move(terms)) {
    if (terms_.timeout) context_.set_deadline(std::chrono::system_clock::now() + *terms_.timeout);
    if (!terms_.authorization.empty()) context_.AddMetadata("authorization", terms_.authorization);
    context_.AddMetadata("waypost-peer", terms_.peer);
    context_.set_initial_metadata_corked(true);  // The start then goes with the first write.
    stream_ = grpc::GenericStub(channel).PrepareCall(&context_, terms_.path, &queue_);
    stream_->StartCall(nullptr);
    WriteNext();
  }

  ~GenericCall() override {
    if (!finished_ || writing_) context_.TryCancel();
    if (!finished_) Finish().IgnoreError();
    Await(writing_);
  }

  absl::StatusOr<bool> Read(google::protobuf::Message& message) override {
    grpc::ByteBuffer buffer;
    reading_ = true;
    stream_->Read(&buffer, &reading_);
    if (!Await(reading_)) {
      const absl::Status status = Finish();
      if (status.ok()) return false;
      return verdict_.ok() ? status : verdict_;
    }
    grpc::ProtoBufferReader reader(&buffer);
    if (message.ParseFromZeroCopyStream(&reader)) return true;
    return absl::InternalError("cannot parse the reply");
  }

 private:
  void WriteNext() {
    const grpc::Slice slice(terms_.requests[written_++]);
    grpc::WriteOptions options;
    if (written_ == terms_.requests.size()) options.set_last_message();
    writing_ = true;
    stream_->Write(grpc::ByteBuffer(&slice, 1), options, &writing_);
  }

  absl::Status Finish() {
    grpc::Status status;
    finished_ = reading_ = true;
    stream_->Finish(&status, &reading_);
    Await(reading_);
    return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
  }

  // An operation's tag is the flag that says it is pending. Returns whether it succeeded.
  bool Await(const bool& pending) {
    bool ok = false;
    while (pending) {
      if (verdict_.ok() && Clock::now() >= next_check_) {
        next_check_ = Clock::now() + kCheckInterval;
        verdict_ = terms_.check();
        if (!verdict_.ok()) context_.TryCancel();
      }
      void* tag = nullptr;
      if (queue_.AsyncNext(&tag, &ok, std::chrono::system_clock::now() + kCheckInterval) !=
          grpc::CompletionQueue::GOT_EVENT) {
        continue;
      }
      *static_cast<bool*>(tag) = false;
      if (tag == &writing_ && ok && !finished_ && written_ < terms_.requests.size()) WriteNext();
    }
    return ok;
  }

  Terms terms_;
  grpc::CompletionQueue queue_{NewQueue()};
  grpc::ClientContext context_;
  std::unique_ptr<grpc::GenericClientAsyncReaderWriter> stream_;
  std::size_t written_ = 0;
  bool writing_ = false;
  bool reading_ = false;
  bool finished_ = false;
  Clock::time_point next_check_ = Clock::now() + kCheckInterval;
  absl::Status verdict_;  // Of the latest check.
};

}  // namespace

std::unique_ptr<ChannelCall> ChannelCall::Start(const std::shared_ptr<grpc::Channel>& channel,
                                                Terms terms) {
  return std::make_unique<GenericCall>(channel, std::move(terms));
}

}  // namespace waypost::http
