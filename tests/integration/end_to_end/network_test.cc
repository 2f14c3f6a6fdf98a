// The clients behind the real HAProxy and nginx, and with a server that freezes or moves.

#include <arpa/inet.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/time/clock.h"
#include "client/game_client.h"
#include "tests/integration/end_to_end/durable_fixture.h"

namespace waypost::test {
namespace {

using namespace std::string_literals;

// Bounds each test's streams, so that a lost one fails the test rather than blocks it.
constexpr Timeouts kTimeouts = {.query = absl::Seconds(20), .stream = absl::Seconds(60)};

// A socket bound to a free port of 127.0.0.1. Another program may listen on a TCP one's port.
class LoopbackSocket {
 public:
  explicit LoopbackSocket(int type) : fd_(socket(AF_INET, type | SOCK_CLOEXEC, 0)) {
    const int reuse = type == SOCK_STREAM;
    setsockopt(fd_, SOL_SOCKET, SO_REUSEADDR, &reuse, sizeof reuse);
    sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    EXPECT_EQ(bind(fd_, reinterpret_cast<sockaddr*>(&address), size), 0);
    EXPECT_EQ(getsockname(fd_, reinterpret_cast<sockaddr*>(&address), &size), 0);
    address_ = absl::StrCat("127.0.0.1:", ntohs(address.sin_port));
  }
  ~LoopbackSocket() { close(fd_); }
  LoopbackSocket(const LoopbackSocket&) = delete;
  LoopbackSocket& operator=(const LoopbackSocket&) = delete;

  int fd() const { return fd_; }
  const std::string& address() const { return address_; }

 private:
  const int fd_;
  std::string address_;
};

// A DNS server that gives one loopback address for every name.
class MockDnsServer {
 public:
  const std::string& address() const { return socket_.address(); }

  // Answers 127.0.0.`last_octet` from now on, or NXDOMAIN for 0.
  void SetAnswer(char last_octet) { last_octet_ = last_octet; }

 private:
  void AnswerQuery() {
    constexpr int kHeaderSize = 12;
    pollfd readable = {.fd = socket_.fd(), .events = POLLIN};
    if (poll(&readable, 1, /*timeout=*/20) != 1) return;
    std::string packet(512, '\0');
    sockaddr peer = {};
    socklen_t peer_size = sizeof peer;
    ASSERT_GT(recvfrom(socket_.fd(), packet.data(), packet.size(), 0, &peer, &peer_size), 0);
    // The question is a name that ends with a zero byte, then 2 bytes each of type and class.
    packet.resize(packet.find('\0', kHeaderSize) + 5);
    const char last_octet = last_octet_;
    const bool has_answer = last_octet != 0 && packet.ends_with("\0\1\0\1"s);  // Type A, class IN.
    packet.replace(2, kHeaderSize - 2, "\x85\x80\0\1\0\0\0\0\0\0"s);
    if (last_octet == 0) packet[3] = '\x83';
    if (has_answer) {
      packet[7] = 1;
      packet += "\xc0\x0c\0\1\0\1\0\0\0\0\0\4\x7f\0\0"s + last_octet;
    }
    sendto(socket_.fd(), packet.data(), packet.size(), 0, &peer, peer_size);
  }

  const LoopbackSocket socket_{SOCK_DGRAM};
  std::atomic<char> last_octet_ = 1;
  std::jthread thread_{[this](const std::stop_token& stop) {
    while (!stop.stop_requested()) AnswerQuery();
  }};
};

// Returns the program that install_proxies in scripts/common.sh unpacks, or else the system's.
std::string FindProxyProgram(const std::string& name) {
  const char* const cache = std::getenv("XDG_CACHE_HOME");
  const std::string directory =
      cache != nullptr && *cache != '\0'
          ? cache
          : absl::StrCat(absl::NullSafeStringView(std::getenv("HOME")), "/.cache");
  const std::string path = absl::StrCat(directory, "/waypost/", name, "/usr/sbin/", name);
  return std::filesystem::exists(path) ? path : "/usr/sbin/" + name;
}

std::unique_ptr<GraphWatch> OpenWatch(const Client& client) {
  auto watch = client.WatchGraph(kGraph);
  EXPECT_THAT(watch->Next(), IsOk());
  return watch;
}

// Expects every open ticket to end with OK.
void ExpectTicketsSucceed(GameClient& game) {
  EXPECT_TRUE(Eventually([&] {
    for (const TicketResult& result : game.Poll()) EXPECT_THAT(result.status, IsOk());
    return game.open_tickets() == 0;
  }));
}

absl::Status QueryStream(PathStream& stream) {
  stream.Send(Batch({Query("A", "C")}));
  return stream.Receive().status();
}

class NetworkTest : public DurableTest {
 protected:
  explicit NetworkTest(std::vector<std::string> server_args = {"--status-listen", "127.0.0.1:0"})
      : DurableTest(std::move(server_args)) {
    Draw("A>B, B>C");
  }
  ~NetworkTest() override {
    if (proxy_ && HasFailure()) ADD_FAILURE() << "the proxy logged:\n" << proxy_->err();
  }

  // Runs the shipped configuration, on loopback, with `server_` and `second_server` as replicas.
  void StartHaproxy(ServerProcess& second_server, bool use_default_stream_limit = false) {
    const auto format_server = [](ServerProcess& server) {
      const std::string status_address = server.status_address();
      return server.address() + " port " + status_address.substr(status_address.rfind(':') + 1);
    };
    const std::string config =
        absl::StrReplaceAll(ReadFile(SourcePath("deploy/compose/haproxy.cfg")),
                            {{"bind :7311", "bind " + proxy_socket_.address()},
                             {R"("${REPLICA_A}:7311")", format_server(server_)},
                             {R"("${REPLICA_B}:7311")", format_server(second_server)},
                             {"connect port 7313", "connect"},
                             {"resolvers system", ""},
                             {"parse-resolv-conf", ""},
                             {"maxconn 4096", "maxconn 400"},
                             {"tune.h2", use_default_stream_limit ? "# tune.h2" : "tune.h2"}});
    StartProxy("haproxy", {"-db", "-f", files_.Write("haproxy.cfg", config)});
  }

  void StartNginx(const std::string& idle_timeout) {
    const std::string config =
        absl::StrCat(R"(
        daemon off; master_process off; pid nginx.pid; events {}
        http {
          access_log off; client_max_body_size 0;
          client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;
          uwsgi_temp_path temp; scgi_temp_path temp;
          server { listen )",
                     proxy_socket_.address(), " http2; grpc_read_timeout ", idle_timeout,
                     "; location / { grpc_pass grpc://", server_.address(), "; } } }");
    StartProxy("nginx",
               {"-e", "stderr", "-p", files_.Path(""), "-c", files_.Write("nginx.conf", config)});
  }

  void StartProxy(const std::string& name, const std::vector<std::string>& args) {
    proxy_.emplace(FindProxyProgram(name), args);
    ASSERT_TRUE(Eventually([&] { return proxied_client_.ListGraphs().ok(); }));
  }

  const test::TempDir files_;
  const LoopbackSocket proxy_socket_{SOCK_STREAM};
  std::optional<Process> proxy_;
  const Client proxied_client_{proxy_socket_.address(), kTimeouts};
};

TEST_F(NetworkTest, WatchesBlockNoCallOrRenewalBehindHaproxysDefaultStreamLimit) {
  ASSERT_NO_FATAL_FAILURE(StartHaproxy(server_, /*use_default_stream_limit=*/true));
  ASSERT_THAT(client_.ForkGraph(kGraph, "held", {.lease = absl::Seconds(2)}), IsOk());
  const auto lease = proxied_client_.HoldLease("held").value();
  std::vector<std::unique_ptr<GraphWatch>> watches(120);
  for (auto& watch : watches) watch = OpenWatch(proxied_client_);
  ASSERT_THAT(proxied_client_.ForkGraph(kGraph, "unheld", {.lease = absl::Seconds(2)}), IsOk());
  ASSERT_TRUE(Eventually([&] { return !client_.DescribeGraph("unheld").ok(); }));
  EXPECT_THAT(proxied_client_.DescribeGraph("held"), IsOk());
  EXPECT_THAT(lease->status(), IsOk());
  ASSERT_THAT(proxied_client_.EditGraph(kGraph, {Road('A', 'B', 2)}), IsOk());
  for (const auto& watch : watches) ASSERT_THAT(watch->Next(), HasVersion(2));
}

TEST_F(NetworkTest, HaproxyClosesTheStreamsOfAFrozenReplica) {
  server_.Stop();
  std::filesystem::copy(StorePath(), files_.Path("store"));
  server_.Start();
  AwaitServer();
  ServerProcess survivor({"--store", files_.Path("store"), "--status-listen", "127.0.0.1:0"});
  const Client survivor_client(survivor.address());
  ASSERT_THAT(client_.DescribeGraph(kGraph), IsOk());
  ASSERT_THAT(survivor_client.DescribeGraph(kGraph), IsOk());
  ASSERT_NO_FATAL_FAILURE(StartHaproxy(survivor));
  // Each pair is balanced over the two replicas. A PathStream has no silence timeout of its own.
  const std::unique_ptr<PathStream> streams[] = {proxied_client_.StreamPaths(),
                                                 proxied_client_.StreamPaths()};
  for (const auto& stream : streams) ASSERT_THAT(QueryStream(*stream), IsOk());
  const std::unique_ptr<GraphWatch> watches[] = {OpenWatch(proxied_client_),
                                                 OpenWatch(proxied_client_)};

  server_.Signal(SIGSTOP);
  EXPECT_THAT(survivor_client.EditGraph(kGraph, {Road('A', 'B', 2)}), IsOk());
  EXPECT_THAT(
      (std::vector{QueryStream(*streams[0]).code(), QueryStream(*streams[1]).code()}),
      testing::UnorderedElementsAre(
          absl::StatusCode::kOk, testing::Not(testing::AnyOf(
                                     absl::StatusCode::kOk, absl::StatusCode::kDeadlineExceeded))));
  for (const auto& watch : watches) EXPECT_THAT(watch->Next(), HasVersion(2));
  server_.Kill();
}

class DrainingReplicaTest : public NetworkTest {
 protected:
  DrainingReplicaTest() : NetworkTest({"--status-listen", "127.0.0.1:0", "--drain-delay", "30"}) {}
};

TEST_F(DrainingReplicaTest, HaproxyKeepsItsStreams) {
  ASSERT_NO_FATAL_FAILURE(StartHaproxy(server_));
  const auto stream = proxied_client_.StreamPaths();
  ASSERT_THAT(QueryStream(*stream), IsOk());
  server_.Signal(SIGTERM);
  EXPECT_TRUE(Eventually([&] {
    const std::string log = proxy_->err();
    return absl::StrContains(log, "replicas/a is") && absl::StrContains(log, "replicas/b is");
  }));
  EXPECT_THAT(proxy_->err(), testing::HasSubstr("replicas/a is stopping"));
  EXPECT_THAT(QueryStream(*stream), IsOk());
  server_.Kill();
}

TEST_F(NetworkTest, AWatchAndTicketsSurviveARestartBehindNginx) {
  ASSERT_NO_FATAL_FAILURE(StartNginx("60s"));
  const auto watch = OpenWatch(proxied_client_);
  GameClient game(proxied_client_);
  ASSERT_THAT(game.Submit(kGraph, Query("A", "C")), IsOk());
  ExpectTicketsSucceed(game);
  server_.Signal(SIGSTOP);
  EXPECT_THAT(game.Submit(kGraph, {Road('A', 'B', 2)}), IsOk());
  absl::SleepFor(absl::Milliseconds(200));  // So that the server is killed with the edit in flight.
  Restart();
  ExpectTicketsSucceed(game);
  EXPECT_THAT(watch->Next(), HasVersion(2));
}

TEST_F(NetworkTest, AWatchAndTicketsSurviveNginxsIdleTimeout) {
  ASSERT_NO_FATAL_FAILURE(StartNginx("1s"));
  const auto watch = OpenWatch(proxied_client_);
  GameClient game(proxied_client_);
  ASSERT_THAT(game.Submit(kGraph, Query("A", "C")), IsOk());
  ExpectTicketsSucceed(game);
  server_.Signal(SIGSTOP);
  EXPECT_THAT(game.Submit(kGraph, {Road('A', 'B', 2)}), IsOk());
  absl::SleepFor(absl::Milliseconds(1500));
  server_.Signal(SIGCONT);
  EXPECT_THAT(proxy_->err(), testing::HasSubstr("upstream timed out"));
  ExpectTicketsSucceed(game);
  EXPECT_THAT(watch->Next(), HasVersion(2));
}

// In both tests the client's name for the server first resolves to `server_`, then to a copy of it.
class MovedServerTest : public NetworkTest {
 protected:
  MovedServerTest() {
    EXPECT_THAT(client_.ForkGraph(kGraph, "held", {.lease = absl::Seconds(3)}), IsOk());
    lease_ = named_client_.HoldLease("held").value();
    watch_ = OpenWatch(named_client_);
    EXPECT_THAT(game_.Submit(kGraph, Query("A", "C")), IsOk());
    ExpectTicketsSucceed(game_);
  }

  // Requires that `server_` is killed or frozen.
  void ExpectClientsFindNewServer() {
    std::filesystem::copy(StorePath(), files_.Path("store"));
    const ServerProcess new_server(
        {"--store", files_.Path("store"), "--listen", "127.0.0.2" + port_suffix_});
    dns_.SetAnswer(2);
    const Client direct_client(new_server.address());
    ASSERT_THAT(direct_client.ForkGraph(kGraph, "unheld", {.lease = absl::Seconds(3)}), IsOk());
    ASSERT_THAT(game_.Submit(kGraph, {Road('A', 'B', 2)}), IsOk());
    EXPECT_THAT(watch_->Next(), HasVersion(2));
    ExpectTicketsSucceed(game_);
    ASSERT_TRUE(Eventually([&] { return !direct_client.DescribeGraph("unheld").ok(); }));
    EXPECT_THAT(named_client_.DescribeGraph("held"), IsOk());
    EXPECT_THAT(lease_->status(), IsOk());
  }

  MockDnsServer dns_;
  const std::string port_suffix_ = server_.address().substr(server_.address().rfind(':'));
  const Client named_client_{absl::StrCat("dns://", dns_.address(), "/waypost.test.", port_suffix_),
                             kTimeouts};
  GameClient game_{named_client_};
  std::unique_ptr<Lease> lease_;
  std::unique_ptr<GraphWatch> watch_;
};

TEST_F(MovedServerTest, ClientsFindAServerThatReturnsAtANewAddress) {
  ASSERT_THAT(named_client_.ListGraphs(), IsOk());
  dns_.SetAnswer(0);
  server_.Kill();
  ASSERT_TRUE(Eventually(
      [&] { return absl::StrContains(named_client_.ListGraphs().status().message(), "DNS"); }));
  ExpectClientsFindNewServer();
}

TEST_F(MovedServerTest, StreamsAndRenewalsLeaveAFrozenServer) {
  server_.Signal(SIGSTOP);
  ExpectClientsFindNewServer();
  server_.Kill();
}

}  // namespace
}  // namespace waypost::test
