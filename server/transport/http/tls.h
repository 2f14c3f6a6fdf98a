// The server's side of TLS, by OpenSSL. Nothing here waits, so that the caller can bound the time.

#ifndef WAYPOST_SERVER_TRANSPORT_HTTP_TLS_H_
#define WAYPOST_SERVER_TRANSPORT_HTTP_TLS_H_

#include <openssl/types.h>

#include <cstddef>
#include <memory>
#include <string>

#include "absl/status/statusor.h"

namespace waypost::http {

// What one attempt to read or write a non-blocking socket came to. All zero: the connection ended.
struct Transfer {
  std::size_t bytes = 0;
  short retry_on = 0;  // POLLIN or POLLOUT, if no byte could move yet.
};

// Takes PEM text. With a `client_ca`, only clients whose certificate it signed get through. Errors
// never quote the text.
absl::StatusOr<std::shared_ptr<SSL_CTX>> MakeTlsContext(const std::string& cert,
                                                        const std::string& key,
                                                        const std::string& client_ca);

// One connection, whose handshake is part of its first reads. Not thread-safe.
class TlsStream {
 public:
  // Reading with this much room leaves nothing buffered that poll() would miss.
  static constexpr std::size_t kRecordBytes = 16 << 10;

  // Does not take `socket`.
  TlsStream(SSL_CTX& context, int socket);

  Transfer Read(char* data, std::size_t size);
  // A retry must pass the same arguments.
  Transfer Write(const char* data, std::size_t size);
  // Tells the client that the output is whole, if the socket has room.
  void EndOutput();

 private:
  Transfer Judge(int result);

  std::unique_ptr<SSL, void (*)(SSL*)> ssl_;  // Null once the connection has ended.
};

}  // namespace waypost::http

#endif  // WAYPOST_SERVER_TRANSPORT_HTTP_TLS_H_
