// What the gRPC side sees of an HTTP call, with a stand-in for the services.

#include <grpcpp/generic/async_generic_service.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include <chrono>
#include <future>
#include <memory>
#include <optional>
#include <string>

#include "server/transport/http/http_server.h"
#include "tests/integration/http/raw_client.h"

namespace waypost::test {
namespace {

// Takes one call, and never answers it.
struct SilentService : grpc::CallbackGenericService, grpc::ServerGenericBidiReactor {
  grpc::ServerGenericBidiReactor* CreateReactor(
      grpc::GenericCallbackServerContext* context) override {
    const auto found = context->client_metadata().find("authorization");
    const auto peers = context->client_metadata().equal_range("waypost-peer");
    for (auto it = peers.first; it != peers.second; ++it)
      peer.append(it->second.begin(), it->second.end());
    authorization.set_value(found == context->client_metadata().end()
                                ? ""
                                : std::string(found->second.begin(), found->second.end()));
    return this;
  }
  void OnCancel() override { Finish(grpc::Status::CANCELLED); }
  void OnDone() override { cancelled.set_value(); }

  std::string peer;  // Set before `authorization` is.
  std::promise<std::string> authorization;
  std::promise<void> cancelled;
};

class GatewayTest : public testing::Test {
 protected:
  GatewayTest() {
    grpc_init();  // Never matched by a shutdown, which is slow.
    grpc_ = grpc::ServerBuilder().RegisterCallbackGenericService(&service_).BuildAndStart();
    http_ = *http::HttpServer::Start(
        grpc_->InProcessChannel({}),
        {.listen = "127.0.0.1:0",
         .max_connections = 1,
         .pages = {{"/page", [] { return http::Page{.status = 503, .body = "unwell"}; }}}});
    client_.emplace(http_->address());
  }

  void Send(const std::string& headers) {
    client_->Send(Post("GraphService/ListGraphs", "{}", kJsonHeader + headers));
  }
  std::string AwaitCall() { return service_.authorization.get_future().get(); }
  bool IsCancelled() {
    return service_.cancelled.get_future().wait_for(std::chrono::seconds(20)) ==
           std::future_status::ready;
  }

  SilentService service_;
  std::unique_ptr<grpc::Server> grpc_;
  std::unique_ptr<http::HttpServer> http_;
  std::optional<RawClient> client_;
};

TEST_F(GatewayTest, ForwardsAuthorizationAndCancelsWhenTheClientLeaves) {
  Send("Authorization: Bearer a+b/c=\r\n");
  EXPECT_EQ(AwaitCall(), "Bearer a+b/c=");
  client_.reset();
  EXPECT_TRUE(IsCancelled());
}

TEST_F(GatewayTest, NamesTheConnectionWhateverTheClientClaims) {
  Send("waypost-peer: someone-else\r\n");
  AwaitCall();
  EXPECT_THAT(service_.peer, testing::MatchesRegex("127\\.0\\.0\\.1:[0-9]+"));
  EXPECT_NE(service_.peer, http_->address());
  client_.reset();
}

TEST_F(GatewayTest, BoundsTheBodiesOfAllConnectionsTogether) {
  const auto server = *http::HttpServer::Start(
      grpc_->InProcessChannel({}), {.listen = "127.0.0.1:0", .max_body_bytes = 1 << 20});
  const auto ask = [&](int spaces) {
    return RawClient(server->address())
        .Ask(Post("GraphService/ListGraphs", std::string(spaces, ' ') + "7"));
  };
  const std::string large = Post("GraphService/ListGraphs", std::string(1 << 20, ' ') + "{}");
  std::optional<RawClient> holder(server->address());
  holder->Send(large);
  AwaitCall();
  EXPECT_THAT(ask(200'000), Replies(429, "all requests at once"));
  EXPECT_THAT(ask(60'000), Replies(400, "expected an object"));
  holder.reset();
  ASSERT_TRUE(IsCancelled());
  int status = 429;
  for (int i = 0; i < 10'000 && status == 429; ++i) status = ask(1 << 20).status;
  EXPECT_EQ(status, 400);
}

TEST_F(GatewayTest, RefusesAuthorizationThatGrpcCannotCarry) {
  Send("Authorization: Bearer é\r\n");
  EXPECT_THAT(client_->Receive(), Replies(400, "Authorization: must be"));
}

TEST_F(GatewayTest, KeepsATimeout) {
  Send("Connect-Timeout-Ms: 50\r\n");
  EXPECT_THAT(client_->Receive(), Replies(504, R"("code":"deadline_exceeded")"));
  for (const std::string bad : {"0", "-1", "1s", "10000000000"}) {
    Send("Connect-Timeout-Ms: " + bad + "\r\n");
    EXPECT_THAT(client_->Receive(), Replies(400, "Connect-Timeout-Ms: got"));
  }
}

TEST_F(GatewayTest, TurnsAwayAClientWhenEveryConnectionIsInACall) {
  Send("");
  AwaitCall();
  EXPECT_THAT(RawClient(http_->address()).Receive(), Replies(503, "the limit is 1"));
  client_.reset();
}

TEST_F(GatewayTest, StoppingCancelsACallThatWillNotEnd) {
  Send("");
  AwaitCall();
  http_.reset();
  EXPECT_TRUE(IsCancelled());
}

TEST_F(GatewayTest, ServesPagesToOurOwnSiteOnly) {
  EXPECT_THAT(client_->Ask("GET /page HTTP/1.1\r\n\r\n"), Replies(503, "unwell"));
  EXPECT_THAT(client_->Ask("GET /page HTTP/1.1\r\nHost: evil.test\r\n\r\n"), Replies(403, "Host"));
}

}  // namespace
}  // namespace waypost::test
