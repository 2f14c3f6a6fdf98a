// A client's socket, with the bounds on size and time that cpp-httplib's own stream lacks.

#ifndef WAYPOST_SERVER_TRANSPORT_HTTP_CONNECTION_H_
#define WAYPOST_SERVER_TRANSPORT_HTTP_CONNECTION_H_

#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <optional>
#include <string>

#include "server/transport/http/tls.h"

namespace waypost::http {

// For one thread, except where noted.
class Connection {
 public:
  using Clock = std::chrono::steady_clock;
  enum class Fault { kNone, kTooLarge, kTooSlow };

  // Takes `socket`, which must be non-blocking. The client gets `timeout` to begin a request, to
  // send the whole of it, and to take each MiB of the reply. Unless `tls` is null, a handshake
  // comes first, and counts as waiting for the first request.
  Connection(int socket, Clock::duration timeout, SSL_CTX* tls = nullptr);
  ~Connection();
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  // The client's ADDRESS:PORT.
  const std::string& peer() const { return peer_; }

  // Waits for the first byte of a request. Returns false if none comes.
  bool AwaitRequest();
  // Lets Read return this many bytes more.
  void Allow(std::size_t bytes) { allowance_ = bytes; }
  // Returns how many bytes were read, or -1.
  std::ptrdiff_t Read(char* data, std::size_t size);
  // Why Read failed, unless the client left.
  Fault fault() const { return fault_; }

  // Keeps Evict away until the next AwaitRequest. Returns false if that came first.
  bool BeginCall() { return idle_since_.exchange(kBusy) != kEvicted; }
  bool IsDropped() const;

  // Small writes are held until Flush, so that a reply leaves as one packet.
  bool Write(const char* data, std::size_t size);
  bool Flush();

  // Ends the output, and briefly discards input. Closing with some unread would reset the
  // connection, and the client could lose the reply.
  void Linger();

  // Thread-safe. Since when the client has owed us a request, or the rest of one.
  std::optional<Clock::time_point> idle_since() const;
  // Thread-safe. Cuts the connection, unless it is in a call.
  bool Evict();
  // Thread-safe. Makes all reads and writes fail.
  void Cut() const;

 private:
  static constexpr Clock::time_point kBusy = Clock::time_point::max();
  static constexpr Clock::time_point kEvicted = Clock::time_point::min();

  void BecomeIdle(Clock::duration patience);
  bool Fill();
  bool Send(const char* data, std::size_t size);

  const int socket_;
  const Clock::duration timeout_;
  const std::string peer_;
  std::optional<TlsStream> tls_;
  std::atomic<Clock::time_point> idle_since_ = Clock::now();
  Clock::time_point read_deadline_;
  std::size_t allowance_ = 0;
  Fault fault_ = Fault::kNone;
  std::array<char, TlsStream::kRecordBytes> input_;
  std::size_t input_begin_ = 0;
  std::size_t input_end_ = 0;
  std::string output_;
};

}  // namespace waypost::http

#endif  // WAYPOST_SERVER_TRANSPORT_HTTP_CONNECTION_H_
