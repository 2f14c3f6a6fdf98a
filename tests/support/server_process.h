// A real server for a test to talk to.

#ifndef WAYPOST_TESTS_SUPPORT_SERVER_PROCESS_H_
#define WAYPOST_TESTS_SUPPORT_SERVER_PROCESS_H_

#include <optional>
#include <string>
#include <vector>

#include "tests/support/process.h"

namespace waypost::test {

// Runs waypost-server on a free loopback port. Not thread-safe.
class ServerProcess {
 public:
  // Returns once the server listens. The store is :memory: and the port is any free one, unless
  // `args` has "--store" or "--listen". Aborts the test program if the server does not start.
  explicit ServerProcess(std::vector<std::string> args = {});
  // Stops the server, unless Stop() or Kill() did.
  ~ServerProcess();

  // HOST:PORT.
  const std::string& address() const { return address_; }

  // These require "--http-listen" and "--status-listen".
  std::string http_address() {
    return process_->AwaitLine("waypost-server serving HTTP on ").value();
  }
  std::string status_address() {
    return process_->AwaitLine("waypost-server serving status on ").value();
  }

  pid_t pid() const { return process_->pid(); }

  // What the server has written to stderr so far.
  std::string log() const { return process_->err(); }

  // Sends a signal and does not wait.
  void Signal(int signal) { process_->Signal(signal); }

  void LimitFileSize(rlim_t bytes) const { process_->LimitFileSize(bytes); }

  // Sends SIGTERM and waits. Fails the test unless the server exits with status 0.
  void Stop();

  // Ends the server as a crash would, and waits. Fails the test if it had already ended.
  void Kill();

  // Requires Stop() or Kill(). Starts the server again, with the same arguments and address.
  void Start();

 private:
  void End(int signal, int expected_status);

  std::vector<std::string> args_;
  std::optional<Process> process_;
  std::string address_;
  bool ended_ = false;
};

}  // namespace waypost::test

#endif  // WAYPOST_TESTS_SUPPORT_SERVER_PROCESS_H_
