#include "server/transport/http/tls.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <poll.h>

#include <algorithm>
#include <csignal>
#include <vector>

namespace waypost::http {
namespace {

std::shared_ptr<BIO> Reader(const std::string& pem) {
  return {BIO_new_mem_buf(pem.data(), pem.size()), BIO_free};
}

// OpenSSL would otherwise ask the terminal.
int NoPassword(char* /*buffer*/, int /*size*/, int /*writing*/, void* /*data*/) { return -1; }

std::vector<std::shared_ptr<X509>> ReadCertificates(const std::string& pem) {
  std::vector<std::shared_ptr<X509>> certificates;
  const std::shared_ptr<BIO> reader = Reader(pem);
  while (X509* const next = PEM_read_bio_X509(reader.get(), nullptr, NoPassword, nullptr)) {
    certificates.emplace_back(next, X509_free);
  }
  return certificates;
}

bool UseChain(SSL_CTX* context, const std::string& pem) {
  const auto chain = ReadCertificates(pem);
  return !chain.empty() && SSL_CTX_use_certificate(context, chain.front().get()) == 1 &&
         std::all_of(chain.begin() + 1, chain.end(), [&](const auto& issuer) {
           return SSL_CTX_add1_chain_cert(context, issuer.get()) == 1;
         });
}

bool UseKey(SSL_CTX* context, const std::string& pem) {
  const std::shared_ptr<EVP_PKEY> key(
      PEM_read_bio_PrivateKey(Reader(pem).get(), nullptr, NoPassword, nullptr), EVP_PKEY_free);
  return key && SSL_CTX_use_PrivateKey(context, key.get()) == 1 &&
         SSL_CTX_check_private_key(context) == 1;
}

bool RequireClientsOf(SSL_CTX* context, const std::string& pem) {
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
  const auto authorities = ReadCertificates(pem);
  return !authorities.empty() && std::ranges::all_of(authorities, [&](const auto& authority) {
    return X509_STORE_add_cert(SSL_CTX_get_cert_store(context), authority.get()) == 1 &&
           SSL_CTX_add_client_CA(context, authority.get()) == 1;
  });
}

}  // namespace

absl::StatusOr<std::shared_ptr<SSL_CTX>> MakeTlsContext(const std::string& cert,
                                                        const std::string& key,
                                                        const std::string& client_ca) {
  std::signal(SIGPIPE, SIG_IGN);  // OpenSSL writes without MSG_NOSIGNAL.
  std::shared_ptr<SSL_CTX> owner(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  SSL_CTX* const context = owner.get();
  if (!context) return absl::InternalError("cannot start OpenSSL");
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  // With no resumption, every connection shows a certificate that is valid now.
  SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_TICKET);
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_num_tickets(context, 0);
  SSL_CTX_set_mode(context, SSL_MODE_ENABLE_PARTIAL_WRITE);
  // A client that sends only control records must not keep one read going past its deadline.
  SSL_CTX_clear_mode(context, SSL_MODE_AUTO_RETRY);
  if (!UseChain(context, cert)) {
    return absl::InvalidArgumentError("TLS certificate: expected a usable chain in PEM form");
  }
  if (!UseKey(context, key)) {
    return absl::InvalidArgumentError(
        "TLS key: expected the certificate's private key, in PEM form with no password");
  }
  if (!client_ca.empty() && !RequireClientsOf(context, client_ca)) {
    return absl::InvalidArgumentError("TLS client CA: expected certificates in PEM form");
  }
  return owner;
}

TlsStream::TlsStream(SSL_CTX& context, int socket) : ssl_(SSL_new(&context), SSL_free) {
  if (ssl_ && SSL_set_fd(ssl_.get(), socket) != 1) ssl_.reset();
  if (ssl_) SSL_set_accept_state(ssl_.get());
}

Transfer TlsStream::Read(char* data, std::size_t size) {
  ERR_clear_error();
  return ssl_ ? Judge(SSL_read(ssl_.get(), data, std::min(size, kRecordBytes))) : Transfer{};
}

Transfer TlsStream::Write(const char* data, std::size_t size) {
  ERR_clear_error();
  return ssl_ ? Judge(SSL_write(ssl_.get(), data, std::min(size, kRecordBytes))) : Transfer{};
}

void TlsStream::EndOutput() {
  if (ssl_) SSL_shutdown(ssl_.get());
}

Transfer TlsStream::Judge(int result) {
  if (result > 0) return {.bytes = static_cast<std::size_t>(result)};
  const int error = SSL_get_error(ssl_.get(), result);
  if (error == SSL_ERROR_WANT_READ) return {.retry_on = POLLIN};
  if (error == SSL_ERROR_WANT_WRITE) return {.retry_on = POLLOUT};
  ssl_.reset();
  return {};
}

}  // namespace waypost::http
