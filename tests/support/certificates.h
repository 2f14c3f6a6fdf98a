// Certificates that a test makes for itself, so that none is stored or can expire.

#ifndef WAYPOST_TESTS_SUPPORT_CERTIFICATES_H_
#define WAYPOST_TESTS_SUPPORT_CERTIFICATES_H_

#include <string>

namespace waypost::test {

// As PEM text.
struct Identity {
  std::string cert;
  std::string key;
};

Identity MakeAuthority(const std::string& name);

// Returns an identity for 127.0.0.1 and waypost.test, which is good for a client too.
Identity Issue(const Identity& authority);

}  // namespace waypost::test

#endif  // WAYPOST_TESTS_SUPPORT_CERTIFICATES_H_
