// HTTP, with the JSON form of the same requests.

#include <httplib.h>

#include <memory>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "benchmarks/report.h"
#include "benchmarks/service/sweep_interfaces.h"

namespace waypost::benchmark {
namespace {

// The server's limit on a request's body, and on a merged answer.
constexpr std::size_t kMaxHttpBytes = 16 << 20;

// Gives up once the body is past the limit.
std::string BodyOf(const Call& call) {
  if (!call.method->client_streaming()) return RequestJson(*call.requests[0]);
  std::string body;
  for (const auto& request : call.requests) {
    if (body.size() > kMaxHttpBytes) break;
    absl::StrAppend(&body, body.empty() ? "[" : ",", RequestJson(*request));
  }
  return body + "]";
}

}  // namespace

Interface HttpInterface(const std::string& address) {
  const auto client = std::make_shared<httplib::Client>("http://" + address);
  client->set_keep_alive(true);
  client->set_tcp_nodelay(true);
  client->set_read_timeout(std::chrono::minutes(10));
  client->set_write_timeout(std::chrono::minutes(10));
  return [client](const Call& call, const Timing& raw) -> absl::StatusOr<std::optional<Timing>> {
    if (!call.method) return std::nullopt;
    httplib::Request request;
    request.method = "POST";
    request.path = call.path();
    request.body = BodyOf(call);
    if (request.body.size() > kMaxHttpBytes) return std::nullopt;
    request.set_header("Content-Type", "application/json");
    if (raw.reply_bytes > kMaxHttpBytes) request.set_header("Accept", "application/x-ndjson");

    const bool is_watch = call.method->name() == "WatchGraph";
    bool watched = false;
    std::string reply;
    reply.reserve(8 * raw.reply_bytes);
    request.content_receiver = [&](const char* data, std::size_t size, auto...) {
      reply.append(data, size);
      watched = is_watch && absl::StrContains(reply, "EVENT_KIND_EDITED");
      return !watched;
    };
    httplib::Response response;
    httplib::Error error = httplib::Error::Success;
    const Timing timing{Seconds([&] { client->send(request, response, error); })};
    if (error != httplib::Error::Success && !watched) {
      return absl::UnavailableError(httplib::to_string(error));
    }
    const std::size_t fault = response.status == 200 ? reply.find(R"("code":)") : 0;
    if (fault != std::string::npos) return absl::UnknownError(reply.substr(fault, 500));
    return timing;
  };
}

}  // namespace waypost::benchmark
