// Settings that the server refuses, and those that the programs take from the environment.

#include <string>
#include <vector>

#include "client/client.h"
#include "tests/integration/end_to_end/cli_fixture.h"
#include "tests/support/certificates.h"

namespace waypost::test {
namespace {

using testing::HasSubstr;
using testing::Not;

// Returns the server's complaint. Its store cannot be opened, so it never serves, whatever it makes
// of `args`.
std::string Refusal(std::vector<std::string> args) {
  const TempDir files;
  args.insert(args.end(), {"--store", files.Write("file", "") + "/store"});
  const RunResult result = RunProgram("waypost-server", args);
  EXPECT_THAT(result, Exits(2, ""));
  return result.err;
}

TEST(SettingsTest, RefusesToListenBeyondLoopbackWithNoAuthentication) {
  for (const char* flag : {"--listen", "--http-listen"}) {
    for (const char* address : {"0.0.0.0:0", "[::]:0"}) {
      EXPECT_THAT(Refusal({flag, address}), HasSubstr("--insecure-no-auth")) << flag << address;
    }
  }
  const TempDir files;
  const Identity identity = Issue(MakeAuthority("ours"));
  EXPECT_THAT(Refusal({"--listen", "0.0.0.0:0", "--tls-cert", files.Write("cert", identity.cert),
                       "--tls-key", files.Write("key", identity.key)}),
              HasSubstr("--insecure-no-auth"));
  EXPECT_THAT(Refusal({"--listen", "127.0.0.1:0"}), Not(HasSubstr("--insecure-no-auth")));
}

TEST(SettingsTest, RefusesABadTokensFileWithoutQuotingIt) {
  const TempDir files;
  for (const char* line :
       {"secret-15-bytes write *", "secret-of-the-admin write", "secret-of-the-admin all *",
        "write secret-of-the-admin *", "a-long-enough-token secret-of-the-admin *",
        "a-long-enough-token read * secret-of-the-admin"}) {
    const std::string file = files.Write("tokens", std::string("# A comment.\n") + line + "\n");
    const std::string refusal = Refusal({"--listen", "127.0.0.1:0", "--tokens-file", file});
    EXPECT_THAT(refusal, testing::ContainsRegex("(line |:)2")) << line;
    EXPECT_THAT(refusal, Not(HasSubstr("secret-")));
  }
}

TEST(SettingsTest, RefusesAKeyThatDoesNotFitWithoutQuotingIt) {
  const TempDir files;
  const Identity authority = MakeAuthority("ours");
  const RunResult result =
      RunProgram("waypost-server", {"--listen", "127.0.0.1:0", "--store", ":memory:", "--tls-cert",
                                    files.Write("cert", Issue(authority).cert), "--tls-key",
                                    files.Write("key", authority.key)});
  EXPECT_THAT(result, Fails("TLS|tls"));
  EXPECT_THAT(result.err, Not(HasSubstr(Lines(authority.key).at(2))));
}

TEST(SettingsTest, TheServerReadsTheEnvironmentAndPrefersItsFlags) {
  const TempDir files;
  const std::string token = "sixteen-letters!";
  Process server("/usr/bin/env", {"WAYPOST_TOKENS_FILE=" + files.Write("tokens", token + " read *"),
                                  "WAYPOST_STORE=:memory:", "WAYPOST_HTTP_LISTEN=127.0.0.1:0",
                                  "WAYPOST_LISTEN=unix:" + files.Path("socket"),
                                  ProgramPath("waypost-server"), "--listen", "127.0.0.1:0"});
  const std::string address = server.AwaitLine("waypost-server listening on ").value_or("");
  ASSERT_THAT(address, testing::StartsWith("127.0.0.1:")) << server.err();
  EXPECT_THAT(server.out(), HasSubstr("serving HTTP on"));
  EXPECT_TRUE(absl::IsUnauthenticated(Client(address).ListGraphs().status()));
  EXPECT_EQ(Client::Create(address, {.token = token})->ListGraphs().status(), absl::OkStatus());
}

TEST(SettingsTest, TheCliReadsTheEnvironmentAndPrefersItsFlags) {
  const ServerProcess server;
  const auto run = [&](const std::string& setting, std::vector<std::string> args) {
    args.insert(args.begin(),
                {"WAYPOST_SERVER=" + server.address(), setting, ProgramPath("waypost")});
    return RunProgram("/usr/bin/env", args);
  };
  const std::string file = SourcePath("tests/data/assets.dot");
  EXPECT_THAT(run("WAYPOST_JSON=true", {"import", "g", file}), Exits(0, testing::StartsWith("{")));
  EXPECT_THAT(run("WAYPOST_JSON=0", {"list"}), Exits(0, Not(HasSubstr("{"))));
  EXPECT_THAT(run("WAYPOST_JSON=perhaps", {"list"}), Fails("WAYPOST_JSON: got"));
  EXPECT_THAT(run("WAYPOST_TIMEOUT=soon", {"list"}), Fails("WAYPOST_TIMEOUT: got"));
  EXPECT_THAT(run("WAYPOST_TIMEOUT=soon", {"list", "--timeout", "1m"}), Exits(0));
  EXPECT_THAT(run("WAYPOST_TLS=1", {"list"}), Fails("cannot reach"));
  EXPECT_THAT(run("WAYPOST_TLS_CA=" + file, {"list"}), Fails("expected PEM"));
  for (const char* setting :
       {"WAYPOST_TLS=1", "WAYPOST_TOKEN=two words", "WAYPOST_TOKENS_FILE=absent"}) {
    EXPECT_THAT(run(setting, {"--local", "order", file}), Exits(0)) << setting;
  }
}

}  // namespace
}  // namespace waypost::test
