// An HTTP client that sends whatever bytes it is given.

#ifndef WAYPOST_TESTS_INTEGRATION_HTTP_RAW_CLIENT_H_
#define WAYPOST_TESTS_INTEGRATION_HTTP_RAW_CLIENT_H_

#include <openssl/types.h>

#include <memory>
#include <ostream>
#include <string>

#include "gmock/gmock.h"
#include "tests/support/certificates.h"

namespace waypost::test {

inline constexpr char kJsonHeader[] = "Content-Type: application/json\r\n";

struct Reply {
  int status = 0;  // 0 if the connection ended without one.
  std::string head;
  std::string body;  // Empty if it is chunked.
};

std::ostream& operator<<(std::ostream& stream, const Reply& reply);

// Matches a reply by its status and a piece of its body.
MATCHER_P2(Replies, status, text, "") {
  return arg.status == status && arg.body.find(text) != std::string::npos;
}

// Returns the text of a call to `method`, such as "GraphService/ListGraphs".
std::string Post(const std::string& method, const std::string& body,
                 const std::string& headers = kJsonHeader);

// One connection. A read that gets nothing for 20 s fails the test.
class RawClient {
 public:
  // `address` is 127.0.0.1:PORT.
  explicit RawClient(const std::string& address);
  // Speaks TLS to a server whose certificate `ca` signed, and shows `identity` unless it is empty.
  RawClient(const std::string& address, const std::string& ca, const Identity& identity = {});
  ~RawClient();
  RawClient(const RawClient&) = delete;
  RawClient& operator=(const RawClient&) = delete;

  // Returns false if the server has closed the connection.
  bool Send(const std::string& bytes) const;
  Reply Receive();
  Reply Ask(const std::string& bytes) {
    Send(bytes);
    return Receive();
  }
  // Returns the next chunk of a chunked reply, which is empty at the end.
  std::string NextChunk();
  // Returns all that comes until the server closes the connection.
  std::string Rest() { return Take(std::string::npos); }

 private:
  bool Fill();
  std::string Take(std::size_t size);
  std::string TakeThrough(const std::string& end);

  int socket_;
  std::shared_ptr<SSL> tls_;
  std::string input_;
};

}  // namespace waypost::test

#endif  // WAYPOST_TESTS_INTEGRATION_HTTP_RAW_CLIENT_H_
