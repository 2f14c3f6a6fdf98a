// Joins gRPC's callback API to handlers: one reactor for each shape of call. Each does one thing at
// a time, so none needs a lock.

#ifndef WAYPOST_SERVER_TRANSPORT_GRPC_REACTORS_H_
#define WAYPOST_SERVER_TRANSPORT_GRPC_REACTORS_H_

#include <grpcpp/support/server_callback.h>

#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#include "absl/status/statusor.h"
#include "server/service/write_handlers.h"
#include "server/transport/grpc/method_dispatcher.h"

namespace waypost {

template <typename Request, typename Response>
using PagedHandler = absl::StatusOr<Pager<Response>> (*)(const Call&, const Request&);

// What every reactor does. `Base` is one of gRPC's.
template <typename Base>
class Reactor : public Base {
 protected:
  Reactor(const MethodDispatcher& dispatcher, grpc::CallbackServerContext* context)
      : dispatcher(dispatcher), call(dispatcher.BeginCall(context)) {}

  // Starts a request, or ends the call and returns false.
  bool Open() {
    opened_ = dispatcher.OpenRequest();
    absl::Status refusal = call.grant.status();
    refusal.Update(dispatcher.CheckNotDraining());
    if (refusal.ok()) return true;
    End(refusal);
    return false;
  }
  void Close(absl::StatusCode code) {
    if (opened_) dispatcher.CloseRequest(*std::exchange(opened_, std::nullopt), code);
  }
  // The reactor may be gone when this returns.
  void End(const absl::Status& status) {
    Close(status.code());
    this->Finish({static_cast<grpc::StatusCode>(status.code()), std::string(status.message())});
  }

  const MethodDispatcher& dispatcher;
  AuthenticatedCall call;

 private:
  void OnDone() override { delete this; }

  std::optional<MethodDispatcher::Clock::time_point> opened_;
};

// Stands in for a reactor, and finishes through the context's default one. gRPC would wake another
// thread to end any other, which takes longer than a short search.
class ViaDefaultReactor {
 protected:
  virtual ~ViaDefaultReactor() = default;

  void Finish(const grpc::Status& status) {
    grpc::ServerUnaryReactor* const reactor = default_reactor;
    OnDone();
    reactor->Finish(status);
  }
  virtual void OnDone() = 0;

  grpc::ServerUnaryReactor* default_reactor = nullptr;
};

// One request, and one answer. `Handler` takes the call, the request and the response, and either
// returns a status or also takes a Completion.
template <typename Request, typename Response, typename Handler>
class UnaryReactor final : public Reactor<ViaDefaultReactor> {
 public:
  UnaryReactor(const MethodDispatcher& dispatcher, grpc::CallbackServerContext* context,
               const Request* request, Response* response, Handler handler)
      : Reactor(dispatcher, context), request_(*request), response_(*response), handler_(handler) {
    default_reactor = context->DefaultReactor();
  }

  // Returns what gRPC needs. This may be gone by then.
  grpc::ServerUnaryReactor* Start() {
    grpc::ServerUnaryReactor* const reactor = default_reactor;
    if (!Open()) return reactor;
    constexpr bool kMayShed = !std::is_same_v<Request, v1::RenewLeaseRequest>;
    dispatcher.Admit(call, request_, kMayShed, [this](const absl::Status& status) {
      if (!status.ok()) return End(status);
      if constexpr (requires { handler_(call, request_, response_); }) {
        End(handler_(call, request_, response_));
      } else {
        handler_(call, request_, response_, [this](const absl::Status& result) { End(result); });
      }
    });
    return reactor;
  }

 private:
  const Request& request_;
  Response& response_;
  Handler handler_;
};

// Writes the answer to one request after another. `Base` is a gRPC reactor that can write.
template <typename Base, typename Request, typename Response>
class PagingReactor : public Reactor<Base> {
 protected:
  PagingReactor(const MethodDispatcher& dispatcher, grpc::CallbackServerContext* context,
                PagedHandler<Request, Response> handler)
      : Reactor<Base>(dispatcher, context), handler_(handler) {
    this->call.signal = std::make_shared<Signal>();
  }

  // `request` must stay as it is until its answer is written.
  void Answer(const Request& request, bool may_shed) {
    if (!this->Open()) return;
    request_ = &request;
    this->dispatcher.Admit(this->call, request, may_shed, [this](const absl::Status& status) {
      if (!status.ok()) return FailRequest(status);
      if constexpr (requires { request_->has_edit(); }) {
        if (request_->has_edit()) return AnswerEdit();
      }
      absl::StatusOr<Pager<Response>> pager = handler_(this->call, *request_);
      this->call.snapshot = nullptr;
      if (!pager.ok()) return FailRequest(pager.status());
      pager_ = *std::move(pager);
      WriteNext();
    });
  }
  // Sends an answer's last message. Unless that ends the call, OnAnswered follows.
  virtual void WriteLast(const Response& response) { this->StartWrite(&response); }
  virtual void OnAnswered() {}

 private:
  // Clear() keeps a message's memory for its next use, which suits only a small one.
  static constexpr int kMaxReusedBytes = 128 << 10;

  void AnswerEdit() {
    response_.Clear();
    response_.set_last(true);
    SubmitEdit(this->call, request_->edit(), /*may_shed=*/false, *response_.mutable_edit(),
               [this](const absl::Status& status) {
                 status.ok() ? WriteLast(response_) : FailRequest(status);
               });
  }

  // On a stream whose answers can hold an error, a request fails alone.
  void FailRequest(const absl::Status& status) {
    this->call.snapshot = nullptr;
    if constexpr (requires { response_.mutable_error(); }) {
      if (this->call.deadline.Check().ok()) {
        this->Close(status.code());
        response_.Clear();
        WriteError(status, *response_.mutable_error());
        response_.set_last(true);
        return this->StartWrite(&response_);
      }
    }
    this->End(status);
  }

  void Continue() {
    this->call.pool.Resume(this->call.caller, [this] { WriteNext(); });
  }

  void WriteNext() {
    response_.Clear();
    const absl::Status status = this->call.deadline.Check();
    const absl::StatusOr<Next> next = status.ok() ? pager_(response_) : status;
    if (!next.ok() || *next == Next::kDone) pager_ = nullptr;
    if (!next.ok()) return this->End(next.status());
    // A slow reader holds the message, and the result behind it, for as long as it likes.
    if (!streaming_ && !this->dispatcher.is_endless()) {
      if (MethodDispatcher::ExceedsMemory(this->call, response_)) {
        pager_ = nullptr;
        return FailRequest(MethodDispatcher::MemoryFullError());
      }
      if (*next == Next::kMore) streaming_ = this->call.catalog.memory().MarkTransient();
    }
    if (*next == Next::kDone) return WriteLast(response_);
    if (*next == Next::kMore) return this->StartWrite(&response_);
    response_ = Response();
    // Waking may end the call and delete this, so hold on to the signal.
    const std::shared_ptr<Signal> signal = this->call.signal;
    signal->Await([this] { Continue(); });
  }

  void OnCancel() override { this->call.signal->Notify(); }

  void OnWriteDone(bool ok) override {
    if (!ok) return this->End(absl::CancelledError(""));
    if (pager_) return Continue();
    if (response_.GetCachedSize() > kMaxReusedBytes) response_ = Response();
    streaming_ = nullptr;
    this->call.planned_queries.clear();
    this->Close(absl::StatusCode::kOk);
    OnAnswered();
  }

  PagedHandler<Request, Response> handler_;
  const Request* request_ = nullptr;
  MemoryBudget::Reservation streaming_;  // While an answer of several messages is written.
  Pager<Response> pager_;
  Response response_;
};

// One request, and a streamed answer.
template <typename Request, typename Response>
class DownloadReactor final
    : public PagingReactor<grpc::ServerWriteReactor<Response>, Request, Response> {
 public:
  DownloadReactor(const MethodDispatcher& dispatcher, grpc::CallbackServerContext* context,
                  const Request* request, PagedHandler<Request, Response> handler)
      : DownloadReactor::PagingReactor(dispatcher, context, handler) {
    this->Answer(*request, /*may_shed=*/true);
  }

 private:
  void WriteLast(const Response& response) override {
    this->Close(absl::StatusCode::kOk);
    this->StartWriteAndFinish(&response, {}, grpc::Status::OK);
  }
};

// A stream of requests, each with a streamed answer. It reads one only once the last is answered,
// so overload slows it down, and it is never shed.
template <typename Request, typename Response>
class BidiStreamReactor final
    : public PagingReactor<grpc::ServerBidiReactor<Request, Response>, Request, Response> {
 public:
  BidiStreamReactor(const MethodDispatcher& dispatcher, grpc::CallbackServerContext* context,
                    PagedHandler<Request, Response> handler)
      : BidiStreamReactor::PagingReactor(dispatcher, context, handler) {
    if (this->call.grant.ok() || this->Open()) Read();
  }

 private:
  // gRPC reports a message that does not parse as the end of the stream. But parsing first clears
  // the request, and with it this field, whose number no message can hold.
  void Read() {
    constexpr int kMaxReusedQueries = 1024;
    if (request_.batch().queries_size() > kMaxReusedQueries || request_.has_edit())
      request_ = Request();
    Request::GetReflection()->MutableUnknownFields(&request_)->AddVarint(0, 0);
    this->StartRead(&request_);
  }
  bool WasParsed() const {
    const auto& fields = Request::GetReflection()->GetUnknownFields(request_);
    return fields.empty() || fields.field(fields.field_count() - 1).number() != 0;
  }

  void OnReadDone(bool ok) override {
    if (ok) return this->Answer(request_, /*may_shed=*/false);
    this->End(WasParsed() ? absl::InvalidArgumentError(
                                "a message is not valid Protobuf, or its text is not UTF-8")
                          : absl::OkStatus());
  }
  void OnAnswered() override { Read(); }

  Request request_;
};

// A streamed request, and one answer. `Handler` is shaped like UploadHandler.
template <typename Handler, typename Request, typename Response>
class UploadReactor final : public Reactor<grpc::ServerReadReactor<Request>> {
 public:
  UploadReactor(const MethodDispatcher& dispatcher, grpc::CallbackServerContext* context,
                Response* response)
      : UploadReactor::Reactor(dispatcher, context), response_(*response) {
    if (this->Open()) this->StartRead(&part_);
  }

 private:
  void OnReadDone(bool ok) override {
    if (!ok) {
      return this->End(absl::AbortedError(
          "the upload ended before a part marked `last`, so nothing was created"));
    }
    this->dispatcher.Admit(
        this->call, part_, /*may_shed=*/part_.has_header(), [this](const absl::Status& status) {
          if (!status.ok()) return this->End(status);
          handler_.AddPart(this->call, part_, response_, [this](const absl::Status& result) {
            result.ok() && !part_.last() ? this->StartRead(&part_) : this->End(result);
          });
        });
  }

  Response& response_;
  Request part_;
  Handler handler_;
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_TRANSPORT_GRPC_REACTORS_H_
