#include "tests/integration/http/raw_client.h"

#include <netinet/in.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

namespace waypost::test {

std::ostream& operator<<(std::ostream& stream, const Reply& reply) {
  return stream << reply.head << reply.body.substr(0, 1000);
}

std::string Post(const std::string& method, const std::string& body, const std::string& headers) {
  return "POST /waypost.v1." + method + " HTTP/1.1\r\n" + headers +
         "Content-Length: " + std::to_string(body.size()) + "\r\n\r\n" + body;
}

RawClient::RawClient(const std::string& address)
    : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  const timeval patience = {.tv_sec = 20};
  setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
  const sockaddr_in server = {.sin_family = AF_INET,
                              .sin_port = htons(std::stoi(address.substr(address.rfind(':') + 1))),
                              .sin_addr = {htonl(INADDR_LOOPBACK)}};
  EXPECT_EQ(connect(socket_, reinterpret_cast<const sockaddr*>(&server), sizeof(server)), 0);
}

RawClient::RawClient(const std::string& address, const std::string& ca, const Identity& identity)
    : RawClient(address) {
  std::signal(SIGPIPE, SIG_IGN);
  const std::string pem = ca + identity.cert + identity.key;
  const std::shared_ptr<BIO> reader(BIO_new_mem_buf(pem.data(), pem.size()), BIO_free);
  const auto next_cert = [&] {
    return std::shared_ptr<X509>(PEM_read_bio_X509(reader.get(), nullptr, nullptr, nullptr),
                                 X509_free);
  };
  const std::shared_ptr<SSL_CTX> context(SSL_CTX_new(TLS_client_method()), SSL_CTX_free);
  SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER, nullptr);
  X509_STORE_add_cert(SSL_CTX_get_cert_store(context.get()), next_cert().get());
  if (!identity.cert.empty()) {
    SSL_CTX_use_certificate(context.get(), next_cert().get());
    const std::shared_ptr<EVP_PKEY> key(
        PEM_read_bio_PrivateKey(reader.get(), nullptr, nullptr, nullptr), EVP_PKEY_free);
    EXPECT_EQ(SSL_CTX_use_PrivateKey(context.get(), key.get()), 1);
  }
  tls_.reset(SSL_new(context.get()), SSL_free);
  SSL_set_fd(tls_.get(), socket_);
  // In TLS 1.3 the client's part ends before the server has judged its certificate.
  EXPECT_EQ(SSL_connect(tls_.get()), 1);
}

RawClient::~RawClient() { close(socket_); }

bool RawClient::Send(const std::string& bytes) const {
  if (tls_) return SSL_write(tls_.get(), bytes.data(), bytes.size()) == std::ssize(bytes);
  return send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL) == std::ssize(bytes);
}

Reply RawClient::Receive() {
  Reply reply{.head = TakeThrough("\r\n\r\n")};
  if (reply.head.empty()) return reply;
  reply.status = std::stoi(reply.head.substr(reply.head.find(' ')));
  const std::string name = "Content-Length:";
  if (const std::size_t at = reply.head.find(name); at != std::string::npos) {
    reply.body = Take(std::stoul(reply.head.substr(at + name.size())));
  }
  return reply;
}

std::string RawClient::NextChunk() {
  std::string chunk = Take(std::stoul(TakeThrough("\r\n"), nullptr, 16));
  EXPECT_EQ(Take(2), "\r\n");
  return chunk;
}

bool RawClient::Fill() {
  std::array<char, 1 << 16> buffer;
  errno = 0;
  const ssize_t size = tls_ ? SSL_read(tls_.get(), buffer.data(), buffer.size())
                            : recv(socket_, buffer.data(), buffer.size(), 0);
  if (size < 0 && errno == EAGAIN) ADD_FAILURE() << "the server neither answers nor hangs up";
  if (size > 0) input_.append(buffer.data(), size);
  return size > 0;
}

std::string RawClient::Take(std::size_t size) {
  while (input_.size() < size && Fill()) {
  }
  std::string taken = input_.substr(0, size);
  input_.erase(0, size);
  return taken;
}

std::string RawClient::TakeThrough(const std::string& end) {
  while (input_.find(end) == std::string::npos) {
    if (!Fill()) return "";
  }
  return Take(input_.find(end) + end.size());
}

}  // namespace waypost::test
