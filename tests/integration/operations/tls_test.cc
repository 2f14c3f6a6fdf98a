// TLS and mutual TLS, through the client library, the CLI and HTTP.

#include <optional>
#include <string>
#include <vector>

#include "tests/integration/end_to_end/service_fixture.h"
#include "tests/integration/http/raw_client.h"
#include "tests/support/certificates.h"
#include "tests/support/files.h"
#include "tests/support/run.h"

namespace waypost::test {
namespace {

using enum absl::StatusCode;

class TlsTest : public testing::Test {
 protected:
  void Serve(std::vector<std::string> args = {}) {
    const Identity identity = Issue(ours_);
    args.insert(args.end(), {"--http-listen", "127.0.0.1:0", "--status-listen", "127.0.0.1:0",
                             "--tls-cert", files_.Write("server.pem", identity.cert), "--tls-key",
                             files_.Write("server.key", identity.key)});
    server_.emplace(args);
  }

  absl::StatusCode ByGrpc(const Credentials& credentials) {
    return Client::Create(server_->address(), credentials).value().ListGraphs().status().code();
  }
  absl::StatusCode ByGrpc(const Identity& client, const std::string& token = "") {
    return ByGrpc({.token = token,
                   .tls_ca = ours_.cert,
                   .client_cert = client.cert,
                   .client_key = client.key});
  }
  int ByHttp(const Identity& client, const std::string& headers = "") {
    // Several records, to be put together again.
    const std::string body = "{" + std::string(100'000, ' ') + "}";
    return RawClient(server_->http_address(), ours_.cert, client)
        .Ask(Post("GraphService/ListGraphs", body, kJsonHeader + headers))
        .status;
  }

  const Identity ours_ = MakeAuthority("ours");
  const Identity theirs_ = MakeAuthority("theirs");
  const Identity anonymous_;
  TempDir files_;
  const std::string ca_file_ = files_.Write("ca.pem", ours_.cert);
  std::optional<ServerProcess> server_;
};

TEST_F(TlsTest, ServesOnlyTlsButForTheStatusPort) {
  Serve();
  EXPECT_EQ(ByGrpc(anonymous_), kOk);
  EXPECT_EQ(ByHttp(anonymous_), 200);
  EXPECT_EQ(ByGrpc(Credentials{}), kUnavailable);
  EXPECT_EQ(RawClient(server_->http_address()).Ask(Post("GraphService/ListGraphs", "{}")).status,
            0);
  EXPECT_EQ(RawClient(server_->status_address()).Ask("GET /healthz HTTP/1.1\r\n\r\n").status, 200);
}

TEST_F(TlsTest, TheClientChecksTheAuthorityAndTheName) {
  Serve();
  EXPECT_EQ(ByGrpc({.tls = true}), kUnavailable);
  EXPECT_EQ(ByGrpc({.tls_ca = theirs_.cert}), kUnavailable);
  EXPECT_EQ(ByGrpc({.tls_ca = ours_.cert, .tls_server_name = "other.test"}), kUnavailable);
  EXPECT_EQ(ByGrpc({.tls_ca = ours_.cert, .tls_server_name = "waypost.test"}), kOk);
  EXPECT_NE(ByGrpc({.tls_ca = "-----BEGIN NONSENSE"}), kOk);
  EXPECT_THAT(Client::Create(server_->address(), {.tls_ca = ca_file_}),
              FailsWith(kInvalidArgument, "PEM"));
  EXPECT_THAT(Client::Create(server_->address(), {.client_key = ours_.key}),
              FailsWith(kInvalidArgument, "together"));
}

TEST_F(TlsTest, MutualTlsLetsInOnlyOurClients) {
  Serve({"--tls-client-ca", ca_file_});
  for (const Identity& stranger : {anonymous_, Issue(theirs_), Issue(MakeAuthority("ours"))}) {
    EXPECT_EQ(ByGrpc(stranger), kUnavailable);
    EXPECT_EQ(ByHttp(stranger), 0);
  }
  const Identity client = Issue(ours_);
  EXPECT_EQ(ByGrpc(client), kOk);
  EXPECT_EQ(ByHttp(client), 200);
  const RunResult imported = RunCli({"--server", server_->address(), "--tls-ca", ca_file_,
                                     "--client-cert", files_.Write("client.pem", client.cert),
                                     "--client-key", files_.Write("client.key", client.key),
                                     "import", "g", SourcePath("tests/data/valley.json")});
  EXPECT_EQ(imported.exit_status, 0) << imported;
}

TEST_F(TlsTest, WithTokensACertificateIsNotEnough) {
  const std::string token = "sixteen-letters!";
  Serve({"--tls-client-ca", ca_file_, "--tokens-file", files_.Write("tokens", token + " read *")});
  const Identity client = Issue(ours_);
  EXPECT_EQ(ByGrpc(client), kUnauthenticated);
  EXPECT_EQ(ByHttp(client), 401);
  EXPECT_EQ(ByGrpc(anonymous_, token), kUnavailable);
  EXPECT_EQ(ByGrpc(client, token), kOk);
  EXPECT_EQ(ByHttp(client, "Authorization: Bearer " + token + "\r\n"), 200);
}

}  // namespace
}  // namespace waypost::test
