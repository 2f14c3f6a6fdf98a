// Listening TCP sockets. gRPC's own stop accepting for good once descriptors run out, and
// cpp-httplib's share their port, queue five connections, and hide errors.

#ifndef WAYPOST_SERVER_BASE_LISTENER_H_
#define WAYPOST_SERVER_BASE_LISTENER_H_

#include <poll.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

namespace waypost {

// Raises the process's limit on descriptors as far as it may.
void RaiseDescriptorLimit();

// Whether keeping `socket`, which was just accepted, would leave fewer than `reserved_count`
// descriptors for the store and for probes.
bool IsNearDescriptorLimit(int socket, int reserved_count = 64);

// Returns how many connections all listeners have shed.
std::uint64_t GetShedConnectionCount();

class Listener {
 public:
  // `address` is HOST:PORT, with an IPv6 host in brackets. Listens on each address of the host.
  // Port 0 takes any free one.
  static absl::StatusOr<std::unique_ptr<Listener>> Open(const std::string& address);
  ~Listener();
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;

  const std::string& host() const { return host_; }
  int port() const { return port_; }

  // Waits for a client, and returns its non-blocking socket, or -1 after Stop. Closes each socket
  // for which `should_shed` is true. One thread at a time.
  int Accept(absl::FunctionRef<bool(int socket)> should_shed);
  // Thread-safe.
  void Stop() const;

 private:
  Listener() = default;

  std::vector<pollfd> sockets_;
  std::string host_;
  int port_ = 0;
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_BASE_LISTENER_H_
