#include "server/transport/http/gateway.h"

#include <httplib.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "common/json_writer.h"
#include "common/quote.h"
#include "common/status_macros.h"
#include "server/transport/http/channel_call.h"
#include "server/transport/http/json_reader.h"
#include "server/transport/http/merge.h"

namespace waypost::http {
namespace {

using google::protobuf::Message;
using google::protobuf::MethodDescriptor;

constexpr char kJson[] = "application/json";
constexpr char kJsonLines[] = "application/x-ndjson";

const Message& Prototype(const google::protobuf::Descriptor* type) {
  return *google::protobuf::MessageFactory::generated_factory()->GetPrototype(type);
}

absl::StatusOr<ChannelCall::Terms> ReadHeaders(const httplib::Request& request) {
  ChannelCall::Terms terms{.path = request.path,
                           .authorization = request.get_header_value("Authorization")};
  // gRPC would abort the process.
  if (!std::ranges::all_of(terms.authorization, absl::ascii_isprint)) {
    return absl::InvalidArgumentError("Authorization: must be printable ASCII");
  }
  if (!request.has_header("Connect-Timeout-Ms")) return terms;
  const std::string text = request.get_header_value("Connect-Timeout-Ms");
  std::int64_t timeout_ms = 0;
  if (text.size() > 10 || !absl::SimpleAtoi(text, &timeout_ms) || timeout_ms <= 0) {
    return absl::InvalidArgumentError("Connect-Timeout-Ms: got " + Quote(absl::CHexEscape(text)) +
                                      ", expected a positive integer of at most 10 digits");
  }
  terms.timeout = std::chrono::milliseconds(timeout_ms);
  return terms;
}

// Replies with a line for each message. Waits for the first, so that a call which fails at once has
// a proper status. Keeps `lease` until the reply ends.
absl::Status Stream(const std::shared_ptr<ChannelCall>& call, const Message& prototype,
                    const std::shared_ptr<void>& lease, bool chunked, httplib::Response& response,
                    Connection& connection) {
  const std::shared_ptr<Message> message(prototype.New());
  ASSIGN_OR_RETURN(const bool has_first, call->Read(*message));
  const auto provide = [call, message, lease, has_first, &connection](std::size_t,
                                                                      httplib::DataSink& sink) {
    const auto send = [&](const std::string& line) {
      return sink.write(line.data(), line.size()) && connection.Flush();
    };
    absl::StatusOr<bool> more = has_first;
    for (; more.value_or(false); more = call->Read(*message)) {
      std::string line;
      AppendJson(*message, line);
      // Clear() would keep the memory while the next message is awaited.
      message->GetReflection()->Swap(message.get(), std::unique_ptr<Message>(message->New()).get());
      line += '\n';
      if (!send(line)) return false;
    }
    if (!more.ok() && !send(ErrorJson(more.status()))) return false;
    sink.done();
    return true;
  };
  chunked ? response.set_chunked_content_provider(kJsonLines, provide)
          : response.set_content_provider(kJsonLines, provide);
  return absl::OkStatus();
}

absl::StatusOr<Requests> ParseBody(const std::string& body, const MethodDescriptor& method,
                                   const Deadline& deadline) {
  constexpr std::size_t kBytesPerBodyByte = 10;
  static const std::string empty_object = "{}";
  ASSIGN_OR_RETURN(const Deadline reserved, deadline.Reserve(body.size() * kBytesPerBodyByte));
  return ReadJson(body.empty() ? empty_object : body, Prototype(method.input_type()),
                  method.client_streaming());
}

absl::Status Call(const MethodDescriptor& method, const httplib::Request& request,
                  httplib::Response& response, Connection& connection, Site& site) {
  ASSIGN_OR_RETURN(ChannelCall::Terms terms, ReadHeaders(request));
  ASSIGN_OR_RETURN(Requests requests, ParseBody(request.body, method, site.options.deadline));
  terms.requests = std::move(requests.serialized);
  terms.peer = connection.peer();

  const bool is_watch = absl::StartsWith(method.name(), "Watch");  // It never ends by itself.
  std::shared_ptr<void> lease;
  if (is_watch) {
    lease = {nullptr, [&site](void*) { --site.watches; }};
    if (const int limit = site.options.max_connections / 2; ++site.watches > limit) {
      return absl::ResourceExhaustedError(absl::StrCat("the limit is ", limit, " HTTP watches"));
    }
  }
  terms.check = [&connection, &site, is_watch] {
    if (is_watch && site.stopping) return absl::UnavailableError("the server is stopping");
    return connection.IsDropped() ? absl::CancelledError("the client closed its connection")
                                  : absl::OkStatus();
  };

  std::unique_ptr<ChannelCall> call = ChannelCall::Start(site.channel, std::move(terms));
  const Message& prototype = Prototype(method.output_type());
  if (is_watch ||
      (method.server_streaming() &&
       absl::StrContains(absl::AsciiStrToLower(request.get_header_value("Accept")), kJsonLines))) {
    return Stream(std::move(call), prototype, lease, request.version == "HTTP/1.1", response,
                  connection);
  }
  ASSIGN_OR_RETURN(response.body,
                   ReadMerged(*call, prototype, requests.is_array && method.server_streaming(),
                              site.options.deadline));
  response.body += '\n';
  response.set_header("Content-Type", kJson);
  return absl::OkStatus();
}

}  // namespace

const MethodDescriptor* FindMethod(const std::string& path) {
  const std::size_t slash = path.rfind('/');
  if (!path.starts_with("/waypost.v1.") || slash == 0) return nullptr;
  const auto* const service = google::protobuf::DescriptorPool::generated_pool()->FindServiceByName(
      path.substr(1, slash - 1));
  return service ? service->FindMethodByName(path.substr(slash + 1)) : nullptr;
}

void Forward(const MethodDescriptor& method, const httplib::Request& request,
             httplib::Response& response, Connection& connection, Site& site) {
  const absl::Status status = Call(method, request, response, connection, site);
  if (!status.ok()) Fail(status, response);
}

std::string ErrorJson(const absl::Status& status) {
  const std::string code = absl::IsCancelled(status)
                               ? "canceled"
                               : absl::AsciiStrToLower(absl::StatusCodeToString(status.code()));
  return absl::StrCat(R"({"code":")", code, R"(","message":)",
                      ToJson(std::string(status.message())), "}\n");
}

void Fail(const absl::Status& status, httplib::Response& response, int http_status) {
  static constexpr std::array kByCode = {200, 499, 500, 400, 504, 404, 409, 403, 429,
                                         400, 409, 400, 501, 500, 503, 500, 401};
  response.status = http_status != 0 ? http_status : kByCode[static_cast<int>(status.code())];
  if (absl::IsUnauthenticated(status)) response.set_header("WWW-Authenticate", "Bearer");
  response.set_content(ErrorJson(status), kJson);
}

}  // namespace waypost::http
