#include "server/transport/http/session.h"

#include <httplib.h>

#include <cstdint>
#include <optional>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "common/quote.h"
#include "server/transport/http/csrf.h"

namespace waypost::http {
namespace {

using httplib::Request;
using httplib::Response;

constexpr std::size_t kMaxHeadBytes = 16 << 10;
constexpr std::size_t kMaxBodyBytes = 16 << 20;
constexpr std::size_t kUncountedBytes = 64
                                        << 10;  // So that large requests never lock out small ones.

// One request and its reply. Counts bytes as they arrive, so merely announcing some takes no room.
class ConnectionStream final : public httplib::Stream {
 public:
  ConnectionStream(Connection& connection, Site& site) : connection_(connection), site_(site) {}
  ~ConnectionStream() override { site_.body_bytes -= counted_bytes_; }

  bool ran_out_of_room() const { return ran_out_of_room_; }

  bool is_readable() const override { return true; }
  bool is_writable() const override { return true; }
  ssize_t read(char* data, std::size_t size) override {
    const ssize_t got = connection_.Read(data, size);
    if (got <= 0) return got;
    read_bytes_ += got;
    if (read_bytes_ <= kUncountedBytes) return got;
    counted_bytes_ += got;
    ran_out_of_room_ |= (site_.body_bytes += got) > site_.options.max_body_bytes;
    return ran_out_of_room_ ? -1 : got;
  }
  ssize_t write(const char* data, std::size_t size) override {
    return connection_.Write(data, size) ? static_cast<ssize_t>(size) : -1;
  }
  void get_remote_ip_and_port(std::string&, int&) const override {}
  void get_local_ip_and_port(std::string&, int&) const override {}
  // The library asks only in order to refuse a descriptor too high for select(), which we never
  // use.
  socket_t socket() const override { return 0; }

 private:
  Connection& connection_;
  Site& site_;
  std::size_t read_bytes_ = 0;
  std::size_t counted_bytes_ = 0;
  bool ran_out_of_room_ = false;
};

// Turns off what the library would do unasked: ranges, Brotli at its slowest level, and reading a
// body of no stated length until the client leaves.
void Simplify(Request& request) {
  request.ranges.clear();
  request.headers.erase("Accept-Encoding");
  if (!request.has_header("Content-Length") && !request.has_header("Transfer-Encoding")) {
    request.set_header("Content-Length", "0");
  }
}

// Uses the library to parse requests and frame replies, but not its sockets or its threads.
class Session final : private httplib::Server {
 public:
  Session(Connection& connection, Site& site) : connection_(connection), site_(site) {
    svr_sock_ = 0;  // With none, the library takes itself to be stopping, and streams nothing.
    set_pre_routing_handler([this](const Request& request, Response& response) {
      Screen(request, response);
      return response.status < 0 ? HandlerResponse::Unhandled : HandlerResponse::Handled;
    });
    Post(".*", [this](const Request& request, Response& response) {
      if (!connection_.BeginCall()) return;
      reusable_ = true;
      Forward(*method_, request, response, connection_, site_);
    });
    set_error_handler(HandlerWithResponse([this](const Request&, Response& response) {
      if (response.body.empty()) ExplainFailure(response);
      return HandlerResponse::Unhandled;
    }));
    set_post_routing_handler([this](const Request& request, Response& response) {
      reusable_ &= !site_.stopping && request.version == "HTTP/1.1";
      response.headers.erase("Keep-Alive");
      if (!reusable_ && !response.has_header("Connection")) {
        response.set_header("Connection", "close");
      }
    });
  }

  void Run() {
    bool closed = false;
    do {
      if (!connection_.AwaitRequest()) return;
      connection_.Allow(kMaxHeadBytes);
      reusable_ = false;
      method_ = nullptr;
      const bool replied =
          process_request(stream_.emplace(connection_, site_), false, closed, Simplify);
      stream_.reset();
      if (!replied || !connection_.Flush()) return;
    } while (reusable_ && !closed && !site_.stopping);
    if (!site_.stopping) connection_.Linger();
  }

 private:
  // Judges a request by its head. Leaves `response` alone if it is a call whose body should be
  // read.
  void Screen(const Request& request, Response& response) {
    const auto header = [&](const char* name) { return request.get_header_value(name); };
    const auto got = [&](const char* name) {
      return absl::StrCat(name, ": got ", Quote(absl::CHexEscape(header(name))));
    };
    const absl::Status site =
        CheckSite(header("Host"), header("Origin"), site_.options.allowed_hosts);
    if (site_.channel && !site.ok()) return Fail(site, response);

    const auto page = site_.options.pages.find(request.path);
    const bool is_page = page != site_.options.pages.end();
    if (!is_page && !site_.channel) {
      return Fail(absl::NotFoundError("no page at " + Quote(absl::CHexEscape(request.path))),
                  response);
    }
    method_ = FindMethod(request.path);
    if (!is_page && !method_) {
      return Fail(absl::UnimplementedError("no method at " + Quote(absl::CHexEscape(request.path)) +
                                           "; the form is POST /waypost.v1.Service/Method"),
                  response, 404);
    }
    if (const std::string verb = is_page ? "GET" : "POST"; request.method != verb) {
      response.set_header("Allow", verb);
      return Fail(absl::UnimplementedError("got " + request.method + ", expected " + verb),
                  response, 405);
    }

    std::uint64_t length = 0;
    if (request.headers.count("Content-Length") + request.headers.count("Transfer-Encoding") > 1 ||
        !(absl::EqualsIgnoreCase(header("Transfer-Encoding"), "chunked") ||
          absl::SimpleAtoi(header("Content-Length"), &length))) {
      return Fail(absl::InvalidArgumentError(
                      "give either one Content-Length or Transfer-Encoding: chunked"),
                  response);
    }
    if (is_page) {
      reusable_ = connection_.BeginCall() && header("Content-Length") == "0";
      const Page content = page->second();
      response.status = content.status;
      return response.set_content(content.body, content.content_type);
    }
    if (!IsJson(header("Content-Type"))) {
      return Fail(absl::InvalidArgumentError(got("Content-Type") + ", expected application/json"),
                  response, 415);
    }
    if (request.has_header("Content-Encoding") && header("Content-Encoding") != "identity") {
      return Fail(absl::UnimplementedError(got("Content-Encoding") + ", expected identity"),
                  response);
    }
    if (length > kMaxBodyBytes) return FailAsTooLarge(response);
    connection_.Allow(kMaxBodyBytes);
  }

  void FailAsTooLarge(Response& response) const {
    Fail(absl::ResourceExhaustedError(absl::StrCat(method_ ? "body" : "headers", ": the limit is ",
                                                   method_ ? kMaxBodyBytes : kMaxHeadBytes,
                                                   " bytes")),
         response, method_ ? 413 : 431);
  }

  // The library gives its own failures a status and nothing else.
  void ExplainFailure(Response& response) const {
    if (connection_.fault() == Connection::Fault::kTooLarge) {
      FailAsTooLarge(response);
    } else if (stream_->ran_out_of_room()) {
      Fail(absl::ResourceExhaustedError(absl::StrCat("body: the limit for all requests at once is ",
                                                     site_.options.max_body_bytes,
                                                     " bytes; try again later")),
           response);
    } else if (connection_.fault() == Connection::Fault::kTooSlow) {
      Fail(absl::DeadlineExceededError(absl::StrCat("the request did not arrive within ",
                                                    site_.options.timeout_seconds, " s")),
           response, 408);
    } else if (response.status >= 500) {
      Fail(absl::InternalError(response.get_header_value("EXCEPTION_WHAT")), response);
    } else {
      Fail(absl::InvalidArgumentError("not valid HTTP/1.1, or a line is over 8192 bytes"),
           response);
    }
    response.set_header("Content-Length", std::to_string(response.body.size()));
  }

  Connection& connection_;
  Site& site_;
  std::optional<ConnectionStream> stream_;
  const google::protobuf::MethodDescriptor* method_ = nullptr;
  // Only once the body has been read. Otherwise it would pass for the next request, and a web page
  // could hide a call in the body of a refused one.
  bool reusable_ = false;
};

}  // namespace

void Converse(Connection& connection, Site& site) { Session(connection, site).Run(); }

}  // namespace waypost::http
