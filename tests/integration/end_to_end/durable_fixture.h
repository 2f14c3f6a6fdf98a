// A server with a store on disk, and short ways to change and inspect its graphs.

#ifndef WAYPOST_TESTS_INTEGRATION_END_TO_END_DURABLE_FIXTURE_H_
#define WAYPOST_TESTS_INTEGRATION_END_TO_END_DURABLE_FIXTURE_H_

#include <cstdint>
#include <string>
#include <vector>

#include "tests/integration/end_to_end/service_fixture.h"
#include "tests/support/files.h"

namespace waypost::test {

// Matches a StatusOr whose message has this version.
MATCHER_P(HasVersion, version, "") {
  if (!arg.ok()) {
    *result_listener << arg.status();
    return false;
  }
  *result_listener << "version " << arg->version();
  return arg->version() == static_cast<std::uint64_t>(version);
}

// Sets an edge between two nodes of a drawing.
inline v1::Change Road(char from, char to, double cost) {
  return SetEdge(ById(from), ById(to), cost);
}

// The directory is a base, so that it is made before the server and removed after it.
class DurableTest : private TempDir, public ServiceTest {
 protected:
  explicit DurableTest(std::vector<std::string> server_args = {});

  std::string StorePath() const { return Path("store"); }

  // Kills the server and starts it again. Returns once `client_` has found it.
  void Restart();
  void AwaitServer();

  absl::StatusOr<v1::EditGraphResponse> Edit(const std::vector<v1::Change>& changes,
                                             const WriteOptions& options = {}) {
    return client_.EditGraph(kGraph, changes, options);
  }

  // Every node and edge of a graph.
  absl::StatusOr<v1::ExportGraphResponse> Export(const std::string& graph,
                                                 const v1::ReadAt& at = {});

  // The cost from A to C, or the error.
  std::string Cost(const std::string& graph, const v1::ReadAt& at = {});
};

// Polls `done` for up to a minute, and returns whether it came true.
bool Eventually(absl::FunctionRef<bool()> done);

}  // namespace waypost::test

#endif  // WAYPOST_TESTS_INTEGRATION_END_TO_END_DURABLE_FIXTURE_H_
