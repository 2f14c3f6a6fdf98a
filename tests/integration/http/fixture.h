// A real server with HTTP on.

#ifndef WAYPOST_TESTS_INTEGRATION_HTTP_FIXTURE_H_
#define WAYPOST_TESTS_INTEGRATION_HTTP_FIXTURE_H_

#include <string>
#include <vector>

#include "tests/integration/http/raw_client.h"
#include "tests/support/process.h"

namespace waypost::test {

// Runs waypost-server on free loopback ports, with a graph "g": 1 -> 2 -> 3, at 1.5 and 2.
class HttpServerProcess {
 public:
  explicit HttpServerProcess(std::vector<std::string> args = {});
  // Fails the test unless the server stops well on SIGTERM.
  ~HttpServerProcess();

  const std::string& address() const { return address_; }
  Process& process() { return process_; }

  // Each of these uses a new connection.
  Reply Ask(const std::string& bytes) const { return RawClient(address_).Ask(bytes); }
  Reply Call(const std::string& method, const std::string& body,
             const std::string& more_headers = "") const {
    return Ask(Post(method, body, kJsonHeader + more_headers));
  }

 private:
  Process process_;
  std::string address_;
};

}  // namespace waypost::test

#endif  // WAYPOST_TESTS_INTEGRATION_HTTP_FIXTURE_H_
