#include "server/flags.h"

#include <arpa/inet.h>
#include <sched.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "CLI/App.hpp"
#include "CLI/Config.hpp"
#include "CLI/Formatter.hpp"
#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "common/status_macros.h"
#include "server/base/log.h"
#include "server/transport/http/tls.h"

namespace waypost {
namespace {

std::size_t UsableCores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

// The path is left out of the error, in case a secret was given in its place.
absl::Status ReadFile(const char* flag, const std::string& path, std::string& text) {
  if (path.empty()) return absl::OkStatus();
  std::ostringstream read;
  errno = 0;
  if (!(read << std::ifstream(path).rdbuf())) {
    return absl::InvalidArgumentError(absl::StrCat(
        flag, ": cannot read the file: ", errno != 0 ? std::strerror(errno) : "it is empty"));
  }
  text = std::move(read).str();
  return absl::OkStatus();
}

// Any other name might resolve to anything.
bool IsLoopback(const std::string& address) {
  const std::string host = address.substr(0, address.rfind(':'));
  in_addr v4{};
  return host == "localhost" || host == "[::1]" ||
         (inet_pton(AF_INET, host.c_str(), &v4) == 1 && ntohl(v4.s_addr) >> 24 == IN_LOOPBACKNET);
}

void AddListening(CLI::App& app, Flags& flags) {
  app.add_option("--listen", flags.server.listen, "Where to serve gRPC; port 0 takes any free port")
      ->type_name("HOST:PORT");
  app.add_option("--http-listen", flags.http.listen, "Where to serve JSON over HTTP, if anywhere")
      ->type_name("HOST:PORT");
  app.add_option("--status-listen", flags.status_listen,
                 "Where to serve only /healthz, /readyz, /drainz and /metrics, in plain HTTP")
      ->type_name("HOST:PORT");
  app.add_option("--http-allow-host", flags.http.allowed_hosts,
                 "A name by which HTTP callers may know this server, or * for any")
      ->type_name("NAME")
      ->delimiter(',')
      ->default_str("");
  app.add_option("--http-connections", flags.http.max_connections,
                 "How many HTTP connections may be open")
      ->check(CLI::Range(2, 100'000));
  app.add_option("--http-timeout", flags.http.timeout_seconds,
                 "How many seconds an idle or slow HTTP client is given")
      ->check(CLI::Range(0.01, 86'400.0));
}

void AddAccess(CLI::App& app, Flags& flags) {
  app.add_option("--tls-cert", flags.tls_cert_file, "The server's certificate chain, as PEM")
      ->type_name("FILE");
  app.add_option("--tls-key", flags.tls_key_file, "Its private key")->type_name("FILE");
  app.add_option("--tls-client-ca", flags.tls_client_ca_file,
                 "Serve only callers with a certificate from this authority")
      ->type_name("FILE");
  app.add_option("--tokens-file", flags.tokens_file,
                 "Bearer tokens, as lines of TOKEN read|write PREFIX")
      ->type_name("FILE");
  app.add_flag("--insecure-no-auth", flags.insecure_no_auth,
               "Listen beyond loopback though anyone who can connect may then do anything");
}

void AddKeeping(CLI::App& app, Flags& flags) {
  CatalogOptions& catalog = flags.catalog;
  const CLI::AsSizeValue size(/*kb_is_1000=*/true);
  app.add_option("--store", flags.store,
                 "A data directory, a postgresql:// URL, or :memory: to store nothing")
      ->type_name("PLACE");
  app.add_option("--serve-prefix", catalog.prefixes, "Serve only the graphs whose names begin so")
      ->type_name("PREFIX")
      ->delimiter(',')
      ->default_str("");
  app.add_option("--peer-address", flags.peer_address,
                 "Where other replicas reach this one's gRPC port")
      ->type_name("HOST:PORT")
      ->default_str("that of --listen");
  app.add_option(
         "--max-staleness", flags.max_staleness_seconds,
         "Turn unready after this many seconds without a database that other replicas reach")
      ->check(CLI::Range(0.0, 86'400.0));
  app.add_option("--keep-versions", catalog.retention.versions, "How many versions a graph keeps")
      ->check(CLI::Range(1, 1'000'000));
  app.add_option("--keep-bytes", catalog.retention.bytes,
                 "How much memory a graph's old versions may hold, such as 2GiB")
      ->transform(size);
  app.add_option("--keep-request-ids", catalog.kept_request_ids,
                 "How many of the latest request ids make a retry harmless")
      ->check(CLI::Range(1, 100'000'000));
  app.add_option("--analysis-bytes", catalog.analysis_bytes,
                 "How much memory kept results of analysis may hold")
      ->transform(size)
      ->default_str("1GiB, or a quarter of the budget");
  app.add_option("--memory-budget", catalog.memory_bytes,
                 "Evict, queue and refuse to keep resident memory below this")
      ->transform(size)
      ->default_str("80% of the container's limit, or of the machine's memory");
}

void AddLoad(CLI::App& app, Flags& flags) {
  app.add_option("--threads", flags.server.threads,
                 "How many threads answer one connection's queries of a graph, or build an index")
      ->check(CLI::Range(1, 1024));
  app.add_option("--max-queue", flags.server.queue.tasks,
                 "How many waiting requests the callers share")
      ->check(CLI::Range(1, 1'000'000));
  app.add_option("--max-queue-wait", flags.server.queue.wait_seconds,
                 "Shed a caller's requests while one has waited this many seconds")
      ->check(CLI::Range(0.001, 3600.0));
  app.add_option("--drain-delay", flags.drain_delay_seconds,
                 "On SIGTERM, how many seconds to go on serving after turning unready")
      ->check(CLI::Range(0.0, 3600.0));
  app.add_option("--drain-timeout", flags.drain_timeout_seconds,
                 "How many seconds then to wait for requests that have begun")
      ->check(CLI::Range(0.0, 3600.0));
}

}  // namespace

std::optional<int> Flags::Parse(int argc, char** argv) {
  server.threads = UsableCores();
  catalog.memory_bytes = GetMemoryLimit() / 5 * 4;
  CLI::App app("Waypost's server: holds graphs, and answers queries on them over gRPC and HTTP.");
  app.option_defaults()->always_capture_default();
  for (const auto add : {AddListening, AddAccess, AddKeeping, AddLoad}) add(app, *this);
  for (CLI::Option* option : app.get_options()) {
    if (option == app.get_help_ptr()) continue;
    option->envname("WAYPOST_" + absl::AsciiStrToUpper(
                                     absl::StrReplaceAll(option->get_single_name(), {{"-", "_"}})));
  }
  // Not listed: `waypost --local` passes it for a command that needs no index.
  app.add_flag("--no-index", catalog.no_index)->group("");
  app.set_version_flag("--version", WAYPOST_VERSION);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ExtrasError&) {
    // CLI11 would repeat them, and one may be a URL with its password.
    std::cerr << "waypost-server: got an unknown flag, or a value with no flag; see --help\n";
    return kExitError;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kExitError;
  }
  catalog.max_queued_writes = server.queue.tasks;
  if (app.count("--analysis-bytes") == 0)
    catalog.analysis_bytes = std::min(catalog.analysis_bytes, catalog.memory_bytes / 4);
  return std::nullopt;
}

absl::Status Flags::Load() {
  if (tls_cert_file.empty() != tls_key_file.empty() ||
      (tls_cert_file.empty() && !tls_client_ca_file.empty()))
    return absl::InvalidArgumentError("TLS needs both --tls-cert and --tls-key");
  RETURN_IF_ERROR(ReadFile("--tls-cert", tls_cert_file, server.tls_cert));
  RETURN_IF_ERROR(ReadFile("--tls-key", tls_key_file, server.tls_key));
  RETURN_IF_ERROR(ReadFile("--tls-client-ca", tls_client_ca_file, server.tls_client_ca));
  // gRPC would find out only as each client connects.
  if (!server.tls_cert.empty())
    RETURN_IF_ERROR(
        http::MakeTlsContext(server.tls_cert, server.tls_key, server.tls_client_ca).status());
  if (!peer_address.empty() && !peer_address.contains(':'))
    return absl::InvalidArgumentError("--peer-address: give HOST:PORT");
  http.tls_cert = server.tls_cert;
  http.tls_key = server.tls_key;
  http.tls_client_ca = server.tls_client_ca;
  if (!tokens_file.empty()) {
    std::string text;
    RETURN_IF_ERROR(ReadFile("--tokens-file", tokens_file, text));
    absl::StatusOr<Tokens> tokens = Tokens::Parse(text);
    RETURN_IF_ERROR(At(tokens.status(), "--tokens-file: "));
    server.tokens = *std::move(tokens);
  }
  for (const std::string& address : {server.listen, http.listen}) {
    // An address with no colon is refused when the server tries it.
    if (address.find(':') == std::string::npos || IsLoopback(address) ||
        !server.tls_client_ca.empty())
      continue;
    if (server.tokens.empty() && !insecure_no_auth) {
      return absl::FailedPreconditionError(absl::StrCat(
          "will not listen on ", address,
          " with no authentication: give --tokens-file or "
          "--tls-client-ca or, if anyone who can connect may do anything, --insecure-no-auth"));
    }
    if (server.tokens.empty() || server.tls_cert.empty()) {
      Log(Level::kWarning, "exposed",
          absl::StrCat(address, server.tokens.empty() ? " has no authentication"
                                                      : " takes tokens without TLS"));
    }
  }
  return absl::OkStatus();
}

}  // namespace waypost
