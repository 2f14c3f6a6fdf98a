#include "cli/commands/credentials.h"

#include <cerrno>
#include <cstddef>
#include <cstdlib>
#include <fstream>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "cli/formats/fields.h"
#include "common/status_macros.h"

namespace waypost::cli {
namespace {

// Leaves `text` alone if there is no `path`.
absl::Status Read(const char* option, const std::optional<std::string>& path, std::string& text) {
  constexpr std::size_t kMaxBytes = 1 << 20;
  if (!path) return absl::OkStatus();
  std::ifstream file(*path);
  text.resize(kMaxBytes + 1);
  text.resize(file.read(text.data(), text.size()).gcount());
  if (!file.is_open() || file.bad()) {
    return absl::ErrnoToStatus(errno, absl::StrCat(option, ": cannot read the file"));
  }
  if (text.size() <= kMaxBytes && !absl::StripAsciiWhitespace(text).empty())
    return absl::OkStatus();
  return Invalid(option, ": the file is empty, or over 1 MiB");
}

}  // namespace

// The server reads WAYPOST_TLS_CERT and WAYPOST_TLS_KEY, and the two may share an environment.
void DeclareCredentialOptions(Options& options, CredentialOptions& target) {
  const auto text = [&](const char* name, const char* value_name, const char* help, auto& value) {
    options.Text(name, value_name, help, value).excludes = "--local";
  };
  text("--token-file", "FILE", "Send the bearer token in this file (default: $WAYPOST_TOKEN)",
       target.token_file);
  options.Flag("--tls", "Connect by TLS, as each of the next four options implies", target.tls);
  text("--tls-ca", "FILE", "Trust these authorities (default: the system's)", target.ca_file);
  text("--tls-server-name", "NAME",
       "Expect this name in the server's certificate (default: its HOST)", target.server_name);
  text("--client-cert", "FILE", "Show this certificate, for mutual TLS", target.cert_file);
  text("--client-key", "FILE", "The private key of that certificate", target.key_file);
}

absl::StatusOr<Credentials> LoadCredentials(const CredentialOptions& options) {
  Credentials credentials = {.tls = options.tls, .tls_server_name = options.server_name};
  if (const char* const token = std::getenv("WAYPOST_TOKEN")) credentials.token = token;
  RETURN_IF_ERROR(Read("--token-file", options.token_file, credentials.token));
  RETURN_IF_ERROR(Read("--tls-ca", options.ca_file, credentials.tls_ca));
  RETURN_IF_ERROR(Read("--client-cert", options.cert_file, credentials.client_cert));
  RETURN_IF_ERROR(Read("--client-key", options.key_file, credentials.client_key));
  absl::StripAsciiWhitespace(&credentials.token);
  RETURN_IF_ERROR(credentials.Check());
  return credentials;
}

}  // namespace waypost::cli
