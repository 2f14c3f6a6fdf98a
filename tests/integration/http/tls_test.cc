// HTTP over TLS, on a server that has only pages.

#include <memory>
#include <string>

#include "server/transport/http/http_server.h"
#include "tests/integration/http/raw_client.h"
#include "tests/support/certificates.h"

namespace waypost::test {
namespace {

using testing::HasSubstr;

class TlsTest : public testing::Test {
 protected:
  std::string Serve() {
    server_ = http::HttpServer::Start(nullptr, options_).value();
    return server_->address();
  }

  const Identity authority_ = MakeAuthority("ours");
  const Identity identity_ = Issue(authority_);
  const std::string large_ = std::string(12 << 20, 'x') + "end";
  http::HttpOptions options_ = {
      .listen = "127.0.0.1:0",
      .pages = {{"/small", [] { return http::Page{.body = "well"}; }},
                {"/large", [this] { return http::Page{.body = large_}; }}},
      .tls_cert = identity_.cert,
      .tls_key = identity_.key};
  std::unique_ptr<http::HttpServer> server_;
};

TEST_F(TlsTest, CarriesRequestsBackToBackAndAReplyThatFillsTheSocket) {
  RawClient client(Serve(), authority_.cert);
  client.Send("GET /large HTTP/1.1\r\n\r\nGET /small HTTP/1.1\r\n\r\n");
  EXPECT_TRUE(client.Receive().body == large_);
  EXPECT_THAT(client.Receive(), Replies(200, "well"));
}

TEST_F(TlsTest, OutlivesClientsThatLeaveInMidReply) {
  const std::string address = Serve();
  for (int i = 0; i < 5; ++i)
    RawClient(address, authority_.cert).Send("GET /large HTTP/1.1\r\n\r\n");
  EXPECT_THAT(RawClient(address, authority_.cert).Ask("GET /small HTTP/1.1\r\n\r\n"),
              Replies(200, "well"));
}

TEST_F(TlsTest, DropsAStalledHandshake) {
  options_.timeout_seconds = 0.05;
  RawClient client(Serve());
  client.Send("\x16\x03\x01");
  EXPECT_EQ(client.Rest(), "");
}

TEST_F(TlsTest, AStalledHandshakeGivesUpItsPlace) {
  options_.max_connections = 1;
  const RawClient stalled(Serve());
  stalled.Send("\x16\x03\x01");
  EXPECT_THAT(RawClient(server_->address(), authority_.cert).Ask("GET /small HTTP/1.1\r\n\r\n"),
              Replies(200, "well"));
}

TEST_F(TlsTest, WithNoChannelServesOnlyPagesUnderAnyHost) {
  RawClient client(Serve(), authority_.cert);
  EXPECT_THAT(client.Ask("GET /small HTTP/1.1\r\nHost: pod.test\r\n\r\n"), Replies(200, "well"));
  EXPECT_THAT(client.Ask(Post("GraphService/ListGraphs", "{}")), Replies(404, "no page"));
}

TEST_F(TlsTest, RefusesToStartOnWhatItCannotUse) {
  const auto error = [&](const std::string& cert, const std::string& key, const std::string& ca) {
    return http::HttpServer::Start(
               nullptr,
               {.listen = "127.0.0.1:0", .tls_cert = cert, .tls_key = key, .tls_client_ca = ca})
        .status()
        .ToString();
  };
  EXPECT_THAT(error("", "", authority_.cert), HasSubstr("TLS certificate"));
  EXPECT_THAT(error(identity_.cert, "", ""), HasSubstr("TLS key"));
  EXPECT_THAT(error(identity_.cert, authority_.key, ""), HasSubstr("TLS key"));
  EXPECT_THAT(error(identity_.cert, identity_.key, "text"), HasSubstr("TLS client CA"));
}

}  // namespace
}  // namespace waypost::test
