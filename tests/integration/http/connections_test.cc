// What a real server's HTTP port refuses, and how it shares itself out.

#include <sys/socket.h>

#include <array>
#include <chrono>
#include <csignal>
#include <deque>
#include <string>
#include <thread>

#include "server/transport/http/connection.h"
#include "tests/integration/http/fixture.h"
#include "tests/support/run.h"

namespace waypost::test {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr char kList[] = "GraphService/ListGraphs";
constexpr char kHead[] =
    "POST /waypost.v1.GraphService/ListGraphs HTTP/1.1\r\nContent-Type: application/json\r\n";

std::string Watch() { return Post("GraphService/WatchGraph", R"({"graph": "g"})"); }

TEST(ForgeryTest, TakesOnlyJson) {
  const HttpServerProcess server;
  for (const std::string type :
       {"", "text/plain", "text/plain; application/json", "application/jsonp",
        "application/x-www-form-urlencoded", "multipart/form-data; boundary=x"}) {
    EXPECT_THAT(server.Ask(Post(kList, "{}", "Content-Type: " + type + "\r\n")),
                Replies(415, "application/json"));
  }
  EXPECT_EQ(
      server.Ask(Post(kList, "{}", "content-type: Application/JSON ; charset=UTF-8\r\n")).status,
      200);
}

TEST(ForgeryTest, RefusesForeignHostsAndOrigins) {
  const HttpServerProcess server({"--http-allow-host", "paths.test,other.test"});
  for (const std::string headers :
       {"Host: LOCALHOST:1", "Host: [::1]:1", "Host: [::1]", "Host: 192.0.2.1",
        "Host: other.test:80", "Host: paths.test\r\nOrigin: https://paths.test"}) {
    EXPECT_EQ(server.Call(kList, "{}", headers + "\r\n").status, 200) << headers;
  }
  for (const std::string headers :
       {"Host: evil.test", "Host: 127.0.0.1.evil.test", "Host: localhost.evil.test:1",
        "Host: evil.test\r\nOrigin: http://evil.test", "Host: localhost\r\nOrigin: null",
        "Host: localhost:1\r\nOrigin: http://localhost:2"}) {
    EXPECT_THAT(server.Call(kList, "{}", headers + "\r\n"), Replies(403, "permission_denied"))
        << headers;
  }
}

TEST(ForgeryTest, AllowingEveryHostAllowsNoReboundPage) {
  const HttpServerProcess server({"--http-allow-host", "*"});
  EXPECT_EQ(server.Call(kList, "{}", "Host: any.test\r\n").status, 200);
  EXPECT_EQ(server.Call(kList, "{}", "Host: any.test\r\nOrigin: http://any.test\r\n").status, 403);
}

TEST(ForgeryTest, NeverRunsTheBodyOfARefusedRequest) {
  const HttpServerProcess server;
  RawClient client(server.address());
  const std::string hidden = Post("GraphService/DeleteGraph", R"({"graph": "g"})");
  EXPECT_EQ(client.Ask(Post(kList, hidden, "Content-Type: text/plain\r\n")).status, 415);
  EXPECT_EQ(client.Rest(), "");
  EXPECT_THAT(server.Call(kList, "{}"), Replies(200, R"("graph":"g")"));
}

TEST(LimitsTest, BoundsAChunkedBodyAndTakesNoOtherEncoding) {
  const HttpServerProcess server;
  const std::string full = "{}" + std::string((16 << 20) - 2, ' ');
  const std::string chunked = std::string(kHead) + "Transfer-Encoding: chunked\r\n\r\n";
  EXPECT_EQ(server.Ask(chunked + "2\r\n{}\r\n0\r\n\r\n").status, 200);
  EXPECT_THAT(server.Ask(chunked + "1000000\r\n" + full + "\r\n0\r\n\r\n"),
              Replies(413, "16777216"));
  EXPECT_THAT(server.Call(kList, "{}", "Content-Encoding: gzip\r\n"), Replies(501, "identity"));
  EXPECT_THAT(server.Call(kList, "{}", "Transfer-Encoding: chunked\r\n"), Replies(400, "either"));
}

TEST(LimitsTest, SurvivesAnOddHead) {
  const HttpServerProcess server;
  EXPECT_THAT(server.Ask("nonsense\r\n\r\n"), Replies(400, "not valid HTTP"));
  // The library matches this with a regular expression, which recurses.
  EXPECT_EQ(server.Call(kList, "{}", "Range: bytes=" + std::string(8100, '0') + "-1\r\n").status,
            200);
}

TEST(LimitsTest, DropsIdleAndSlowClients) {
  const HttpServerProcess server({"--http-timeout", "1"});
  RawClient idle(server.address());
  RawClient stalled(server.address());
  RawClient dripping(server.address());
  RawClient watcher(server.address());
  watcher.Ask(Watch());
  watcher.NextChunk();
  stalled.Send(std::string(kHead) + "Content-Length: 2\r\n\r\n{");
  dripping.Send(kHead);
  for (int i = 0; i < 40; ++i) {
    dripping.Send("A: b\r\n");
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  EXPECT_THAT(dripping.Ask("\r\n"), Replies(408, "within 1 s"));
  EXPECT_THAT(stalled.Receive(), Replies(408, "within 1 s"));
  EXPECT_EQ(idle.Rest(), "");
  server.Call("GraphService/DeleteGraph", R"({"graph": "g"})");
  EXPECT_THAT(watcher.NextChunk(), HasSubstr("EVENT_KIND_DELETED"));
}

TEST(LimitsTest, GivesUpOnAClientThatDoesNotRead) {
  std::array<int, 2> ends{};
  ASSERT_EQ(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends.data()), 0);
  http::Connection ours(ends[0], std::chrono::milliseconds(10));
  const http::Connection theirs(ends[1], {});
  const std::string reply(16 << 20, 'x');
  EXPECT_TRUE(ours.Write(reply.data(), 1) && ours.Flush());
  EXPECT_FALSE(ours.Write(reply.data(), reply.size()));
}

TEST(ConnectionsTest, ServesManyRequestsOnOneConnection) {
  const HttpServerProcess server;
  RawClient client(server.address());
  EXPECT_EQ(
      client.Ask(std::string(kHead) + "Expect: 100-continue\r\nContent-Length: 2\r\n\r\n").status,
      100);
  EXPECT_EQ(client.Ask("{}").status, 200);
  const std::string request =
      Post(kList, "{}", std::string(kJsonHeader) + "Accept-Encoding: br\r\n");
  for (int i = 0; i < 20; ++i) client.Send(request);
  for (int i = 0; i < 20; ++i) ASSERT_THAT(client.Receive(), Replies(200, "graphs"));
}

TEST(ConnectionsTest, WatchesAndIdleConnectionsStarveNobody) {
  const HttpServerProcess server({"--http-connections", "40", "--http-timeout", "600"});
  std::deque<RawClient> clients;
  for (int i = 0; i < 20; ++i)
    ASSERT_EQ(clients.emplace_back(server.address()).Ask(Watch()).status, 200);
  EXPECT_THAT(server.Ask(Watch()), Replies(429, "20 HTTP watches"));
  for (int i = 0; i < 60; ++i) clients.emplace_back(server.address()).Send(i % 2 ? kHead : "");
  EXPECT_EQ(server.Call(kList, "{}").status, 200);
  EXPECT_EQ(clients[20].Rest(), "");

  clients.pop_front();
  int status = 0;
  for (int tries = 0; tries < 1000 && (status = server.Ask(Watch()).status) != 200; ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  EXPECT_EQ(status, 200) << "a dropped watch kept its place";
}

TEST(ConnectionsTest, StopsWithConnectionsOpen) {
  HttpServerProcess server({"--http-timeout", "600"});
  RawClient idle(server.address());
  RawClient watcher(server.address());
  watcher.Ask(Watch());
  watcher.NextChunk();
  server.process().Signal(SIGTERM);
  EXPECT_THAT(watcher.NextChunk(), HasSubstr(R"({"code":"unavailable")"));
  EXPECT_EQ(idle.Rest(), "");
  EXPECT_EQ(server.process().Wait(), 0);
}

TEST(ConnectionsTest, RefusesAPortThatIsTakenOrIsNone) {
  const HttpServerProcess first;
  for (const std::string& address :
       {first.address(), std::string("7312"), std::string("127.0.0.1:65536")}) {
    const RunResult result = RunProgram("waypost-server", {"--listen", "127.0.0.1:0", "--store",
                                                           ":memory:", "--http-listen", address});
    EXPECT_EQ(result.exit_status, 2);
    EXPECT_THAT(result.err, HasSubstr(address));
    EXPECT_THAT(result.out, Not(HasSubstr("listening")));
  }
}

}  // namespace
}  // namespace waypost::test
