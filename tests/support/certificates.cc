#include "tests/support/certificates.h"

#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <memory>

#include "gtest/gtest.h"

namespace waypost::test {
namespace {

std::shared_ptr<BIO> Buffer(const std::string& text = "") {
  std::shared_ptr<BIO> buffer(BIO_new(BIO_s_mem()), BIO_free);
  BIO_puts(buffer.get(), text.c_str());
  return buffer;
}

std::string Text(const std::shared_ptr<BIO>& buffer) {
  char* data = nullptr;
  const long size = BIO_get_mem_data(buffer.get(), &data);
  return {data, data + size};
}

// Signs itself if `issuer` is null.
Identity Make(const std::string& name, int extension, const char* value, const Identity* issuer) {
  const std::shared_ptr<EVP_PKEY> key(EVP_EC_gen("P-256"), EVP_PKEY_free);
  const std::shared_ptr<X509> cert(X509_new(), X509_free);
  X509_set_version(cert.get(), X509_VERSION_3);
  X509_gmtime_adj(X509_getm_notBefore(cert.get()), -3600);
  X509_gmtime_adj(X509_getm_notAfter(cert.get()), 3600);
  X509_set_pubkey(cert.get(), key.get());
  X509_NAME_add_entry_by_txt(X509_get_subject_name(cert.get()), "CN", MBSTRING_ASC,
                             reinterpret_cast<const unsigned char*>(name.c_str()), -1, -1, 0);
  const std::shared_ptr<X509_EXTENSION> added(
      X509V3_EXT_conf_nid(nullptr, nullptr, extension, value), X509_EXTENSION_free);
  X509_add_ext(cert.get(), added.get(), -1);

  std::shared_ptr<X509> signer = cert;
  std::shared_ptr<EVP_PKEY> signer_key = key;
  if (issuer) {
    signer.reset(PEM_read_bio_X509(Buffer(issuer->cert).get(), nullptr, nullptr, nullptr),
                 X509_free);
    signer_key.reset(PEM_read_bio_PrivateKey(Buffer(issuer->key).get(), nullptr, nullptr, nullptr),
                     EVP_PKEY_free);
  }
  X509_set_issuer_name(cert.get(), X509_get_subject_name(signer.get()));
  EXPECT_GT(X509_sign(cert.get(), signer_key.get(), EVP_sha256()), 0);

  const std::shared_ptr<BIO> cert_pem = Buffer();
  const std::shared_ptr<BIO> key_pem = Buffer();
  PEM_write_bio_X509(cert_pem.get(), cert.get());
  PEM_write_bio_PrivateKey(key_pem.get(), key.get(), nullptr, nullptr, 0, nullptr, nullptr);
  return {Text(cert_pem), Text(key_pem)};
}

}  // namespace

Identity MakeAuthority(const std::string& name) {
  return Make(name, NID_basic_constraints, "critical,CA:TRUE", nullptr);
}

Identity Issue(const Identity& authority) {
  return Make("waypost.test", NID_subject_alt_name, "IP:127.0.0.1,DNS:waypost.test", &authority);
}

}  // namespace waypost::test
