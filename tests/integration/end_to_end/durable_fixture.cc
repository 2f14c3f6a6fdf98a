#include "tests/integration/end_to_end/durable_fixture.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"

namespace waypost::test {
namespace {

std::vector<std::string> WithStore(std::vector<std::string> args, const std::string& path) {
  args.insert(args.end(), {"--store", path});
  return args;
}

}  // namespace

DurableTest::DurableTest(std::vector<std::string> server_args)
    : ServiceTest(WithStore(std::move(server_args), Path("store"))) {}

void DurableTest::Restart() {
  server_.Kill();
  server_.Start();
  AwaitServer();
}

void DurableTest::AwaitServer() {
  ASSERT_TRUE(Eventually([this] { return client_.ListGraphs().ok(); }));
}

absl::StatusOr<v1::ExportGraphResponse> DurableTest::Export(const std::string& graph,
                                                            const v1::ReadAt& at) {
  v1::ExportGraphResponse whole;
  const auto merge = [&](const v1::ExportGraphResponse& part) {
    whole.MergeFrom(part);
    return absl::OkStatus();
  };
  if (absl::Status status = client_.ExportGraph(graph, merge, at); !status.ok()) return status;
  whole.clear_info();
  return whole;
}

std::string DurableTest::Cost(const std::string& graph, const v1::ReadAt& at) {
  const auto path = client_.FindPath(graph, MakeQuery(ById('A'), ById('C')), at);
  if (!path.ok()) return path.status().ToString();
  return path->outcome() == v1::OUTCOME_FOUND ? absl::StrCat(path->cost())
                                              : v1::Outcome_Name(path->outcome());
}

bool Eventually(absl::FunctionRef<bool()> done) {
  for (const absl::Time end = absl::Now() + absl::Minutes(1); absl::Now() < end;) {
    if (done()) return true;
    absl::SleepFor(absl::Milliseconds(5));
  }
  return false;
}

}  // namespace waypost::test
