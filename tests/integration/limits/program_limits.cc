// The limits of HTTP, and of the files that the command line reads.

#include <deque>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "tests/integration/http/raw_client.h"
#include "tests/integration/limits/limit.h"
#include "tests/support/run.h"

namespace waypost::test {
namespace {

constexpr char kListHead[] =
    "POST /waypost.v1.GraphService/ListGraphs HTTP/1.1\r\nHost: localhost\r\n"
    "Content-Type: application/json\r\n";

// Returns INVALID_ARGUMENT, with the body, for a reply of the status `refusal`.
absl::Status Http(Bench& bench, const std::string& request, int refusal) {
  const Reply reply = RawClient(bench.server.http_address()).Ask(request);
  if (reply.status == 200) return absl::OkStatus();
  EXPECT_EQ(reply.status, refusal);
  return absl::InvalidArgumentError(reply.body);
}

// Asks FindPath over HTTP, where nothing falls back on FindPaths, for the whole of a chain.
absl::Status UnaryPath(Bench& bench, int nodes, bool named) {
  const auto upload = bench.client.CreateGraph(kSubject, {.replace = true});
  for (int id = 0; id < nodes; ++id) {
    std::string name = named ? absl::StrCat(id) : "";
    name.resize(named ? 1024 : 0, 'x');
    upload->AddNode(MakeNode(id, name)).IgnoreError();
    if (id > 0) upload->AddEdge(MakeEdge(id - 1, id, 1)).IgnoreError();
  }
  EXPECT_EQ(upload->Finish().status(), absl::OkStatus());
  const std::string body =
      absl::StrCat(R"({"graph": "g", "query": {"with_names": true, "from": {"id": 0}, )",
                   R"("to": {"id": )", nodes - 1, "}}}");
  return Http(bench, Post("NavigationService/FindPath", body), 400);
}

// Sends `bytes` in all, past the first 64 KiB of each request, to a server that has had no others.
// All but the last are watches, which keep their share.
absl::Status BodiesAtOnce(Bench&, int bytes) {
  constexpr int kWatches = 8;
  constexpr int kUncounted = 64 << 10;
  // The server counts the whole of the read, of up to 4 KiB, that passes the uncounted bytes.
  if (bytes <= 128 << 20) bytes -= (kWatches + 1) * 4096;
  Bench bench;
  EXPECT_EQ(bench.Line(), absl::OkStatus());
  const std::string watch =
      Post("GraphService/WatchGraph", R"({"graph": "g"})" + std::string(16'000'000, ' '));
  std::deque<RawClient> watchers;
  for (int i = 0; i < kWatches; ++i) {
    EXPECT_EQ(watchers.emplace_back(bench.server.http_address()).Ask(watch).status, 200);
    bytes -= std::ssize(watch) - kUncounted;
  }
  const auto list = [](int spaces) {
    return Post("GraphService/ListGraphs", "{}" + std::string(spaces, ' '));
  };
  const int overhead = std::ssize(list(bytes)) - bytes;
  return Http(bench, list(bytes + kUncounted - overhead), 429);
}

// Makes a call on the oldest of `count` connections to a server that has had no others.
absl::Status HttpConnections(Bench&, int count) {
  Bench bench;
  const std::string address = bench.server.http_address();
  const std::string list = Post("GraphService/ListGraphs", "{}");
  std::deque<RawClient> clients;
  for (int i = 0; i < count; ++i) clients.emplace_back(address);
  EXPECT_EQ(clients.back().Ask(list).status, 200);
  EXPECT_EQ(clients[1].Ask(list).status, 200);
  return clients[0].Ask(list).status == 200 ? absl::OkStatus() : absl::UnavailableError("closed");
}

// Returns a JSON array of `first` and then `count` - 1 times `rest`.
std::string Array(const std::string& first, const std::string& rest, int count) {
  std::string json = "[" + first;
  for (int i = 1; i < count; ++i) absl::StrAppend(&json, ",", rest);
  return json + "]";
}

// Returns INVALID_ARGUMENT, with all that it printed, for the exit status 2.
absl::Status Cli(Bench& bench, std::vector<std::string> args) {
  args.insert(args.begin(), {"--server", bench.server.address()});
  const RunResult result = RunCli(args);
  if (result.exit_status == 0) return absl::OkStatus();
  EXPECT_EQ(result.exit_status, 2);
  return absl::InvalidArgumentError(result.out + result.err);
}

absl::Status Import(Bench& bench, const std::string& name, const std::string& contents) {
  return Cli(bench, {"import", kSubject, bench.files.Write(name, contents), "--replace"});
}

}  // namespace

std::vector<Limit> ProgramLimits() {
  return {
      {.what = "A path that `FindPath` returns",
       .value = 266'667,
       .attempt = [](Bench& bench, double n) { return UnaryPath(bench, n, /*named=*/false); },
       .says = "failed_precondition",
       .mebibytes = 512},
      {.what = "A path that `FindPath` returns",
       .value = 3749,
       .attempt = [](Bench& bench, double n) { return UnaryPath(bench, n, /*named=*/true); },
       .says = "failed_precondition"},
      {"All bodies at once, past the first 64 KiB of each", 128 << 20, BodiesAtOnce},
      {.what = "Connections",
       .value = 512,
       .attempt = HttpConnections,
       .code = absl::StatusCode::kUnavailable,
       .says = "closed"},
      {"A request line and its headers", 16 << 10,
       [](Bench& bench, double n) {
         std::string head = kListHead;
         while (head.size() < 16'000) head += "A: b\r\n";
         head += "B: " + std::string(n - head.size() - 7, 'c');
         return Http(bench, head + "\r\n\r\n", 431);
       }},
      {"A line of them", 8192,
       [](Bench& bench, double n) {
         return Http(bench, absl::StrCat(kListHead, "A: ", std::string(n - 5, 'b'), "\r\n\r\n"),
                     400);
       }},
      {"A body, with any chunk framing", 16 << 20,
       [](Bench& bench, double n) {
         return Http(bench, Post("GraphService/ListGraphs", "{}" + std::string(n - 2, ' ')), 413);
       }},
      {"Messages in an array", 10'000,
       [](Bench& bench, double n) {
         std::string parts = Array(R"({"header": {"graph": "g", "replace": true}})", "{}", n);
         parts.insert(parts.size() - 2, R"("last": true)");
         return Http(bench, Post("GraphService/CreateGraph", parts), 400);
       }},

      {"Nesting of a JSON file", 64,
       [](Bench& bench, double n) {
         const std::string arrays = std::string(n - 1, '[') + std::string(n - 1, ']');
         return Import(bench, "g.json", R"({"edges": [], "other": )" + arrays + "}");
       }},
      {.what = "The line of a table's header",
       .value = 100,
       .attempt =
           [](Bench& bench, double n) {
             return Import(bench, "g.csv", std::string(n - 1, '\n') + "from,to\n1,2\n");
           },
       .says = "expected a header"},
      {"A node's name", 1024,
       [](Bench& bench, double n) {
         return Import(bench, "g.csv", "from,to\na," + std::string(n, 'b'));
       }},
      {"A tag, or a profile's name", 64,
       [](Bench& bench, double n) {
         return Import(bench, "g.csv", "from,to,tags\na,b," + std::string(n, 't'));
       }},
      {"A grid's width, and height", 16'384,
       [](Bench& bench, double n) {
         return Import(
             bench, "g.map",
             absl::StrCat("type octile\nheight 1\nwidth ", n, "\nmap\n", std::string(n, '.')));
       }},
      {"A line of `--pairs`", 8192,
       [](Bench& bench, double n) {
         const std::string line = "0" + std::string(n - 2, ' ') + "1\n";
         return Cli(bench, {"path", kSubject, "--pairs", bench.files.Write("pairs", line)});
       }},
      {.what = "A file with a token, certificate or key",
       .value = 1 << 20,
       .attempt =
           [](Bench& bench, double n) {
             const std::string token = "t" + std::string(n - 1, '\n');
             return Cli(bench, {"list", "--token-file", bench.files.Write("token", token)});
           },
       .says = "1 MiB"},
  };
}

}  // namespace waypost::test
