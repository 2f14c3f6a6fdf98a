// What the end-to-end tests share: a server of their own, and short ways to draw and ask.

#ifndef WAYPOST_TESTS_INTEGRATION_END_TO_END_SERVICE_FIXTURE_H_
#define WAYPOST_TESTS_INTEGRATION_END_TO_END_SERVICE_FIXTURE_H_

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "client/client.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/support/server_process.h"

namespace waypost::test {

// The graph that a test works on, unless it names another.
inline constexpr char kGraph[] = "world";

// 2^53: the most ticks that a cost or a total may have.
inline constexpr double kMaxTicks = 9007199254740992;

inline absl::Status StatusOf(const absl::Status& status) { return status; }
inline absl::Status StatusOf(const v1::Error& error) { return ToStatus(error); }
template <typename T>
absl::Status StatusOf(const absl::StatusOr<T>& result) {
  return result.status();
}

MATCHER(IsOk, "") {
  *result_listener << StatusOf(arg);
  return StatusOf(arg).ok();
}

// Matches a Status, a StatusOr or a v1::Error that has `code` and whose message fits `regex`.
MATCHER_P2(FailsWith, code, regex, "") {
  const absl::Status status = StatusOf(arg);
  *result_listener << status;
  return status.code() == code &&
         testing::Value(std::string(status.message()), testing::ContainsRegex(regex));
}

v1::Node MakeNodeAt(std::uint64_t id, double x, double y);

v1::PathQuery Query(const std::string& from, const std::string& to,
                    v1::Algorithm algorithm = v1::ALGORITHM_UNSPECIFIED);

v1::FindPathsRequest Batch(const std::vector<v1::PathQuery>& queries,
                           const std::string& graph = kGraph);

class ServiceTest : public testing::Test {
 protected:
  explicit ServiceTest(std::vector<std::string> server_args = {});

  absl::StatusOr<v1::GraphInfo> Create(const std::string& graph, const std::vector<v1::Edge>& edges,
                                       const std::vector<v1::Node>& nodes = {},
                                       const CreateOptions& options = {});

  // Creates or replaces kGraph from a drawing such as "S>A 3, A>B, H": an edge that costs 3, one
  // that costs 1, and a lone node. Repeated edges get the keys 0, 1 and so on. A node's id is its
  // letter. Every node has a position, an arbitrary one unless `positions` gives it.
  void Draw(const std::string& drawing,
            const std::map<char, std::pair<double, double>>& positions = {});

  // Asks kGraph for a path and puts the answer in words: "4 via S A B", "unreachable",
  // "negative cycle", or the error.
  std::string Route(const std::string& from, const std::string& to,
                    v1::Algorithm algorithm = v1::ALGORITHM_UNSPECIFIED);

  // These ask kGraph, by name and for names.
  absl::StatusOr<v1::CheckReachabilityResponse> Reach(
      const std::vector<std::pair<std::string, std::string>>& pairs);
  absl::StatusOr<v1::FindOrderResponse> Order();
  // An empty `source` means the whole graph.
  absl::StatusOr<v1::FindNegativeCycleResponse> NegativeCycle(const std::string& source = "");

  std::vector<std::string> GraphNames();

  ServerProcess server_;
  Client client_;
};

}  // namespace waypost::test

#endif  // WAYPOST_TESTS_INTEGRATION_END_TO_END_SERVICE_FIXTURE_H_
