// The options for TLS and the bearer token, and the files that they name.

#ifndef WAYPOST_CLI_COMMANDS_CREDENTIALS_H_
#define WAYPOST_CLI_COMMANDS_CREDENTIALS_H_

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "cli/options.h"
#include "client/client.h"

namespace waypost::cli {

struct CredentialOptions {
  bool tls = false;
  std::string server_name;
  std::optional<std::string> ca_file;
  std::optional<std::string> cert_file;
  std::optional<std::string> key_file;
  std::optional<std::string> token_file;
};

void DeclareCredentialOptions(Options& options, CredentialOptions& target);

// Returns credentials that pass their Check(). With no token file, the token is $WAYPOST_TOKEN.
// Errors quote neither a file nor its path, where a secret may have been put by mistake.
absl::StatusOr<Credentials> LoadCredentials(const CredentialOptions& options);

}  // namespace waypost::cli

#endif  // WAYPOST_CLI_COMMANDS_CREDENTIALS_H_
