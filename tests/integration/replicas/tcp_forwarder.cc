#include "tests/integration/replicas/tcp_forwarder.h"

#include <arpa/inet.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstddef>
#include <vector>

#include "gtest/gtest.h"

namespace waypost::test {
namespace {

sockaddr_in MakeLoopbackAddress(int port) {
  return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

// Copies any input of `source` to `destination`. Returns false if either is closed.
bool CopyPendingInput(const pollfd& source, const pollfd& destination) {
  if (source.revents == 0) return true;
  std::array<char, 16384> buffer;
  const ssize_t size = read(source.fd, buffer.data(), buffer.size());
  return size > 0 && send(destination.fd, buffer.data(), size, MSG_NOSIGNAL) == size;
}

}  // namespace

int ConnectToLoopback(const std::string& port) {
  const int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const sockaddr_in address = MakeLoopbackAddress(std::stoi(port));
  if (connect(fd, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0) return fd;
  close(fd);
  return -1;
}

TcpForwarder::TcpForwarder(const std::string& target_port) {
  const int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  sockaddr_in address = MakeLoopbackAddress(0);
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  EXPECT_TRUE(bind(listener, generic, size) == 0 && listen(listener, SOMAXCONN) == 0 &&
              getsockname(listener, generic, &size) == 0);
  port_ = std::to_string(ntohs(address.sin_port));
  thread_ = std::jthread(
      [=, this](const std::stop_token& stop) { ForwardConnections(stop, listener, target_port); });
}

void TcpForwarder::ForwardConnections(const std::stop_token& stop, int listener,
                                      const std::string& target_port) const {
  // The listener, and then the accepted and the outgoing socket of each connection.
  std::vector<pollfd> sockets = {{.fd = listener, .events = POLLIN}};
  while (!stop.stop_requested()) {
    if (poll(sockets.data(), sockets.size(), /*timeout=*/10) < 0) continue;
    if (sockets[0].revents != 0) {
      sockets.push_back(
          {.fd = accept4(listener, nullptr, nullptr, SOCK_CLOEXEC), .events = POLLIN});
      sockets.push_back({.fd = ConnectToLoopback(target_port), .events = POLLIN});
    }
    for (std::size_t i = 1; i < sockets.size();) {
      if (!is_partitioned_ && CopyPendingInput(sockets[i], sockets[i + 1]) &&
          CopyPendingInput(sockets[i + 1], sockets[i])) {
        i += 2;
        continue;
      }
      close(sockets[i].fd);
      close(sockets[i + 1].fd);
      sockets.erase(sockets.begin() + i, sockets.begin() + i + 2);
    }
  }
  for (const pollfd& entry : sockets) close(entry.fd);
}

}  // namespace waypost::test
