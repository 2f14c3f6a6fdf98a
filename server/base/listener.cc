#include "server/base/listener.h"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <cstdint>
#include <cstring>
#include <set>
#include <thread>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace waypost {
namespace {

constexpr int kProbeSeconds = 15;

std::atomic<std::uint64_t> shed_connection_count = 0;

// Accepted sockets inherit these.
void SetOptions(int socket) {
  const auto set = [&](int level, int name, int value) {
    setsockopt(socket, level, name, &value, sizeof(value));
  };
  set(SOL_SOCKET, SO_REUSEADDR, 1);
  set(IPPROTO_TCP, TCP_NODELAY, 1);
  // Probes find a watcher whose machine has vanished.
  set(SOL_SOCKET, SO_KEEPALIVE, 1);
  set(IPPROTO_TCP, TCP_KEEPIDLE, kProbeSeconds);
  set(IPPROTO_TCP, TCP_KEEPINTVL, kProbeSeconds);
}

}  // namespace

void RaiseDescriptorLimit() {
  rlimit limit = {};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

// The kernel assigns the lowest free descriptor, so all below `socket` are in use.
bool IsNearDescriptorLimit(int socket, int reserved_count) {
  rlimit limit = {};
  getrlimit(RLIMIT_NOFILE, &limit);
  return std::cmp_greater_equal(socket + reserved_count, limit.rlim_cur);
}

std::uint64_t GetShedConnectionCount() { return shed_connection_count; }

absl::StatusOr<std::unique_ptr<Listener>> Listener::Open(const std::string& address) {
  const std::string failure = absl::StrCat("cannot listen on ", address, ": ");
  const std::size_t colon = address.rfind(':');
  std::uint32_t port = 0;
  if (colon == std::string::npos || colon == 0 ||
      !absl::SimpleAtoi(address.substr(colon + 1), &port) || port > UINT16_MAX) {
    return absl::InvalidArgumentError(failure + "give HOST:PORT");
  }
  const std::string host = address.substr(0, colon);
  const std::string bare(absl::StripSuffix(absl::StripPrefix(host, "["), "]"));
  const addrinfo hints = {.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(bare.c_str(), absl::StrCat(port).c_str(), &hints, &found)) {
    return absl::UnavailableError(failure + gai_strerror(error));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, freeaddrinfo);
  std::unique_ptr<Listener> listener(new Listener);
  listener->host_ = host;
  listener->port_ = static_cast<int>(port);
  int error = 0;
  // A hosts file may list an address twice.
  for (std::set<std::string> seen; found && error != EADDRINUSE; found = found->ai_next) {
    if (!seen.emplace(reinterpret_cast<char*>(found->ai_addr), found->ai_addrlen).second) continue;
    // An IPv6 address has its port at the same offset.
    in_port_t& address_port = reinterpret_cast<sockaddr_in*>(found->ai_addr)->sin_port;
    address_port = htons(listener->port_);
    const int fd = socket(found->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd >= 0) SetOptions(fd);
    if (fd >= 0 && bind(fd, found->ai_addr, found->ai_addrlen) == 0 && listen(fd, SOMAXCONN) == 0) {
      getsockname(fd, found->ai_addr, &found->ai_addrlen);
      listener->port_ = ntohs(address_port);
      listener->sockets_.push_back({fd, POLLIN});
      continue;
    }
    error = errno;
    if (fd >= 0) close(fd);
  }
  // Keeping the host's other addresses would let two servers have one HOST:PORT.
  if (error != EADDRINUSE && !listener->sockets_.empty()) return listener;
  return absl::UnavailableError(failure + std::strerror(error));
}

Listener::~Listener() {
  for (const pollfd& socket : sockets_) close(socket.fd);
}

int Listener::Accept(absl::FunctionRef<bool(int socket)> should_shed) {
  while (true) {
    poll(sockets_.data(), sockets_.size(), -1);
    for (const pollfd& socket : sockets_) {
      const int client = accept4(socket.fd, nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC);
      if (client >= 0 ? !should_shed(client) : errno == EINVAL) return client;
      if (client >= 0) {
        close(client);
        ++shed_connection_count;
      }
      // Out of descriptors, most likely.
      if (client < 0 && errno != EAGAIN) std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
  }
}

void Listener::Stop() const {
  for (const pollfd& socket : sockets_) shutdown(socket.fd, SHUT_RDWR);
}

}  // namespace waypost
