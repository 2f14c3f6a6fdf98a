// A loopback TCP proxy that can simulate a network partition.

#ifndef WAYPOST_TESTS_INTEGRATION_REPLICAS_TCP_FORWARDER_H_
#define WAYPOST_TESTS_INTEGRATION_REPLICAS_TCP_FORWARDER_H_

#include <atomic>
#include <stop_token>
#include <string>
#include <thread>

namespace waypost::test {

// Returns a socket that is connected to `port` on 127.0.0.1, or -1. The caller closes it.
int ConnectToLoopback(const std::string& port);

// Forwards connections from a free port to `target_port`, both on 127.0.0.1. Thread-safe.
class TcpForwarder {
 public:
  explicit TcpForwarder(const std::string& target_port);

  const std::string& port() const { return port_; }

  // While partitioned, it closes every connection, new ones included.
  void SetPartitioned(bool is_partitioned) { is_partitioned_ = is_partitioned; }

 private:
  void ForwardConnections(const std::stop_token& stop, int listener,
                          const std::string& target_port) const;

  std::string port_;
  std::atomic<bool> is_partitioned_ = false;
  std::jthread thread_;
};

}  // namespace waypost::test

#endif  // WAYPOST_TESTS_INTEGRATION_REPLICAS_TCP_FORWARDER_H_
