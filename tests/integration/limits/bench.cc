#include "tests/integration/limits/bench.h"

#include <fstream>
#include <utility>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"

namespace waypost::test {
namespace {

std::vector<std::string> WithHttp(std::vector<std::string> args) {
  args.insert(args.end(), {"--http-listen", "127.0.0.1:0", "--threads", "1"});
  return args;
}

}  // namespace

Bench::Bench(std::vector<std::string> server_args)
    : server(WithHttp(std::move(server_args))),
      client(Client(server.address()).WithTimeout(absl::Minutes(1))) {}

absl::Status Bench::Line(int nodes, CreateOptions options) const {
  options.replace = true;
  const auto upload = client.CreateGraph(kSubject, options);
  for (int id = 0; id < nodes; ++id) {
    v1::Node node = MakeNode(id);
    *node.mutable_position() = MakePosition(id, 0);
    upload->AddNode(node).IgnoreError();
  }
  upload->AddEdge(MakeEdge(0, 1, options.tick.value_or(1))).IgnoreError();
  return upload->Finish().status();
}

absl::Status Bench::Blank(const v1::Grid& grid) const {
  return client.CreateGraph(kSubject, {.replace = true, .grid = grid})->Finish().status();
}

absl::Status Bench::Edit(const std::vector<v1::Change>& changes) const {
  return client.EditGraph(kSubject, changes).status();
}

absl::Status Bench::Ask(const v1::PathQuery& query) const {
  return client.FindPath(kSubject, query).status();
}

void Bench::ExpectPeakWithin(int mebibytes) const {
  if (kSanitized) return;
  std::ifstream status(absl::StrCat("/proc/", server.pid(), "/status"));
  for (std::string word; status >> word && word != "VmHWM:";) continue;
  std::int64_t kibibytes = 0;
  ASSERT_TRUE(status >> kibibytes);
  EXPECT_LE(kibibytes >> 10, mebibytes) << "the server's peak memory, in MiB";
}

std::vector<std::string> Words(int count) {
  std::vector<std::string> words(count);
  for (int i = 0; i < count; ++i) words[i] = absl::StrCat("w", i);
  return words;
}

}  // namespace waypost::test
