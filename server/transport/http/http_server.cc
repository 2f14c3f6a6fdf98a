#include "server/transport/http/http_server.h"

#include <chrono>
#include <condition_variable>
#include <list>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>

#include "common/status_macros.h"
#include "server/base/listener.h"
#include "server/transport/http/connection.h"
#include "server/transport/http/session.h"
#include "server/transport/http/tls.h"

namespace waypost::http {
namespace {

using Clock = Connection::Clock;

constexpr std::chrono::seconds kShutdownGrace(2);

// Gives each connection a thread, so that none waits for another.
class ThreadedServer final : public HttpServer {
 public:
  ThreadedServer(std::unique_ptr<Listener> listener, std::shared_ptr<SSL_CTX> tls,
                 std::shared_ptr<grpc::Channel> channel, HttpOptions options)
      : listener_(std::move(listener)),
        tls_(std::move(tls)),
        site_{.channel = std::move(channel), .options = std::move(options)},
        acceptor_([this] {
          // Probes get through when calls no longer do.
          const auto should_shed = [this](int socket) {
            return site_.channel ? IsNearDescriptorLimit(socket)
                                 : IsNearDescriptorLimit(socket, 32);
          };
          for (int socket = 0; (socket = listener_->Accept(should_shed)) >= 0;) Admit(socket);
        }) {}

  ~ThreadedServer() override {
    site_.stopping = true;
    listener_->Stop();
    acceptor_.join();
    std::unique_lock lock(mutex_);
    const auto all_closed = [&] { return connections_.empty(); };
    for (Connection& connection : connections_) connection.Evict();
    closed_.wait_for(lock, kShutdownGrace, all_closed);
    for (const Connection& connection : connections_) connection.Cut();
    closed_.wait(lock, all_closed);
    if (last_ended_.joinable()) last_ended_.join();
  }

  std::string address() const override {
    return absl::StrCat(listener_->host(), ":", listener_->port());
  }

 private:
  void Admit(int socket) {
    std::unique_lock lock(mutex_);
    const auto has_room = [&] { return std::ssize(connections_) < site_.options.max_connections; };
    const bool admitted = has_room() || EvictIdlest();
    if (admitted) closed_.wait(lock, has_room);
    const auto connection =
        connections_.emplace(connections_.end(), socket,
                             std::chrono::duration_cast<Clock::duration>(
                                 std::chrono::duration<double>(site_.options.timeout_seconds)),
                             tls_.get());
    if (admitted && Spawn(connection)) return;
    if (!tls_) TurnAway(*connection);  // A handshake would hold up every other client.
    connections_.erase(connection);
  }

  // Requires the lock.
  bool EvictIdlest() {
    while (true) {
      Connection* idlest = nullptr;
      Clock::time_point earliest = Clock::time_point::max();
      for (Connection& connection : connections_) {
        const Clock::time_point since = connection.idle_since().value_or(earliest);
        if (since >= earliest) continue;
        idlest = &connection;
        earliest = since;
      }
      if (!idlest || idlest->Evict()) return idlest != nullptr;
    }
  }

  // Requires the lock. Each thread, as it ends, joins the one that ended before it.
  bool Spawn(std::list<Connection>::iterator connection) try {
    const auto self = std::make_shared<std::thread>();
    *self = std::thread([this, connection, self] {
      Converse(*connection, site_);
      std::unique_lock lock(mutex_);
      connections_.erase(connection);
      std::thread previous = std::exchange(last_ended_, std::move(*self));
      closed_.notify_all();
      lock.unlock();
      if (previous.joinable()) previous.join();
    });
    return true;
  } catch (const std::system_error&) {
    return false;
  }

  void TurnAway(Connection& connection) const {
    const std::string body = ErrorJson(absl::UnavailableError(absl::StrCat(
        "every HTTP connection is in a call; the limit is ", site_.options.max_connections)));
    const std::string reply = absl::StrCat(
        "HTTP/1.1 503 Service Unavailable\r\nConnection: close\r\n"
        "Content-Type: application/json\r\nContent-Length: ",
        body.size(), "\r\n\r\n", body);
    connection.Write(reply.data(), reply.size());
    connection.Flush();
    connection.Cut();
  }

  const std::unique_ptr<Listener> listener_;
  const std::shared_ptr<SSL_CTX> tls_;  // Null for plain HTTP.
  Site site_;
  std::mutex mutex_;
  std::condition_variable closed_;
  std::list<Connection> connections_;
  std::thread last_ended_;
  std::thread acceptor_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<HttpServer>> HttpServer::Start(
    std::shared_ptr<grpc::Channel> channel, HttpOptions options) {
  std::shared_ptr<SSL_CTX> tls;
  if (!options.tls_cert.empty() || !options.tls_key.empty() || !options.tls_client_ca.empty()) {
    ASSIGN_OR_RETURN(tls, MakeTlsContext(options.tls_cert, options.tls_key, options.tls_client_ca));
  }
  ASSIGN_OR_RETURN(auto listener, Listener::Open(options.listen));
  options.allowed_hosts.push_back(listener->host());
  return std::make_unique<ThreadedServer>(std::move(listener), std::move(tls), std::move(channel),
                                          std::move(options));
}

}  // namespace waypost::http
