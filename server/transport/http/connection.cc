#include "server/transport/http/connection.h"

#include <netdb.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "absl/strings/str_cat.h"

namespace waypost::http {
namespace {

constexpr std::size_t kMaxHeldBytes = 64 << 10;
constexpr std::size_t kBytesPerTimeout = 1 << 20;
constexpr std::chrono::seconds kLinger(2);

// Returns false once `deadline` has passed, even if the socket is ready.
bool Await(pollfd wanted, Connection::Clock::time_point deadline) {
  while (true) {
    const auto left =
        std::chrono::ceil<std::chrono::milliseconds>(deadline - Connection::Clock::now());
    if (left.count() <= 0) return false;
    if (poll(&wanted, 1, left.count()) > 0) return true;
  }
}

// Takes what recv() or send() has just returned.
Transfer Judge(ssize_t result, short event) {
  if (result >= 0) return {.bytes = static_cast<std::size_t>(result)};
  return errno == EAGAIN ? Transfer{.retry_on = event} : Transfer{};
}

std::string PeerOf(int socket) {
  sockaddr_storage storage = {};
  auto* const address = reinterpret_cast<sockaddr*>(&storage);
  socklen_t size = sizeof(storage);
  std::array<char, NI_MAXHOST> host;
  std::array<char, NI_MAXSERV> port;
  if (getpeername(socket, address, &size) != 0 ||
      getnameinfo(address, size, host.data(), host.size(), port.data(), port.size(),
                  NI_NUMERICHOST | NI_NUMERICSERV) != 0) {
    return "unknown";
  }
  const bool is_v6 = storage.ss_family == AF_INET6;
  return absl::StrCat(is_v6 ? "[" : "", host.data(), is_v6 ? "]:" : ":", port.data());
}

}  // namespace

Connection::Connection(int socket, Clock::duration timeout, SSL_CTX* tls)
    : socket_(socket), timeout_(timeout), peer_(PeerOf(socket)) {
  if (tls) tls_.emplace(*tls, socket);
}

Connection::~Connection() { close(socket_); }

void Connection::BecomeIdle(Clock::duration patience) {
  Clock::time_point busy = kBusy;
  idle_since_.compare_exchange_strong(busy, Clock::now());
  read_deadline_ = Clock::now() + patience;
}

bool Connection::AwaitRequest() {
  BecomeIdle(timeout_);
  if (input_begin_ == input_end_ && !Fill()) return false;
  read_deadline_ = Clock::now() + timeout_;
  return true;
}

bool Connection::Fill() {
  if (!Flush()) return false;  // The client may be waiting for "100 Continue".
  for (Transfer got = {.retry_on = POLLIN}; Await({socket_, got.retry_on}, read_deadline_);) {
    got = tls_ ? tls_->Read(input_.data(), input_.size())
               : Judge(recv(socket_, input_.data(), input_.size(), 0), POLLIN);
    if (got.retry_on != 0) continue;
    input_begin_ = 0;
    input_end_ = got.bytes;
    return got.bytes > 0;
  }
  fault_ = Fault::kTooSlow;
  return false;
}

std::ptrdiff_t Connection::Read(char* data, std::size_t size) {
  if (allowance_ == 0) fault_ = Fault::kTooLarge;
  if (allowance_ == 0 || (input_begin_ == input_end_ && !Fill())) return -1;
  size = std::min({size, allowance_, input_end_ - input_begin_});
  std::copy_n(&input_[input_begin_], size, data);
  input_begin_ += size;
  allowance_ -= size;
  return size;
}

bool Connection::IsDropped() const {
  pollfd wanted = {socket_, POLLRDHUP};
  return poll(&wanted, 1, 0) > 0;
}

bool Connection::Write(const char* data, std::size_t size) {
  if (output_.size() + size > kMaxHeldBytes) return Flush() && Send(data, size);
  output_.append(data, size);
  return true;
}

bool Connection::Flush() {
  const bool sent = Send(output_.data(), output_.size());
  output_.clear();
  return sent;
}

bool Connection::Send(const char* data, std::size_t size) {
  const Clock::time_point start = Clock::now();
  for (std::size_t done = 0; done < size;) {
    const Transfer sent =
        tls_ ? tls_->Write(data + done, size - done)
             : Judge(send(socket_, data + done, size - done, MSG_NOSIGNAL), POLLOUT);
    done += sent.bytes;
    if (sent.bytes > 0) continue;
    const int mebibytes = done / kBytesPerTimeout;
    if (sent.retry_on == 0 ||
        !Await({socket_, sent.retry_on}, start + timeout_ * (mebibytes + 1))) {
      return false;
    }
  }
  return true;
}

void Connection::Linger() {
  if (tls_) tls_->EndOutput();
  tls_.reset();
  shutdown(socket_, SHUT_WR);
  BecomeIdle(kLinger);
  while (Fill()) {
  }
}

std::optional<Connection::Clock::time_point> Connection::idle_since() const {
  const Clock::time_point since = idle_since_;
  return since == kBusy || since == kEvicted ? std::nullopt : std::optional(since);
}

bool Connection::Evict() {
  std::optional<Clock::time_point> since = idle_since();
  if (!since || !idle_since_.compare_exchange_strong(*since, kEvicted)) return false;
  Cut();
  return true;
}

void Connection::Cut() const { shutdown(socket_, SHUT_RDWR); }

}  // namespace waypost::http
