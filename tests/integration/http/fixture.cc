#include "tests/integration/http/fixture.h"

#include <csignal>
#include <stdexcept>
#include <utility>

namespace waypost::test {
namespace {

std::vector<std::string> WithDefaults(std::vector<std::string> args) {
  args.insert(args.end(),
              {"--listen", "127.0.0.1:0", "--http-listen", "127.0.0.1:0", "--store", ":memory:"});
  return args;
}

}  // namespace

HttpServerProcess::HttpServerProcess(std::vector<std::string> args)
    : process_("waypost-server", WithDefaults(std::move(args))) {
  address_ = process_.AwaitLine("waypost-server serving HTTP on ").value_or("");
  if (address_.empty()) throw std::runtime_error("no server: " + process_.err());
  EXPECT_THAT(Call("GraphService/CreateGraph", R"({"header": {"graph": "g"}, "last": true,
      "edges": [{"from": 1, "to": 2, "cost": 1.5}, {"from": 2, "to": 3, "cost": 2}]})"),
              Replies(200, R"("edge_count":"2")"));
}

HttpServerProcess::~HttpServerProcess() {
  process_.Signal(SIGTERM);
  EXPECT_EQ(process_.Wait(), 0) << process_.err();
}

}  // namespace waypost::test
