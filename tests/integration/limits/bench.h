// A real server whose memory is watched, and short ways to give it graphs.

#ifndef WAYPOST_TESTS_INTEGRATION_LIMITS_BENCH_H_
#define WAYPOST_TESTS_INTEGRATION_LIMITS_BENCH_H_

#include <cstdint>
#include <string>
#include <vector>

#include "client/client.h"
#include "tests/support/files.h"
#include "tests/support/server_process.h"

namespace waypost::test {

// Under a sanitizer most memory is the sanitizer's own, and the largest jobs take too long.
#ifdef __SANITIZE_ADDRESS__
inline constexpr bool kSanitized = true;
#else
inline constexpr bool kSanitized = false;
#endif

// The graph that a Bench works on.
inline constexpr char kSubject[] = "g";

class Bench {
 public:
  explicit Bench(std::vector<std::string> server_args = {});

  // Each of these creates or replaces kSubject. Line has the nodes 0 to `nodes` - 1 at (id, 0), and
  // one edge, from 0 to 1.
  absl::Status Line(int nodes = 2, CreateOptions options = {}) const;
  absl::Status Blank(const v1::Grid& grid) const;

  absl::Status Edit(const std::vector<v1::Change>& changes) const;
  absl::Status Ask(const v1::PathQuery& query) const;

  // Fails the test if the server has ever held more memory than this, unless kSanitized.
  void ExpectPeakWithin(int mebibytes) const;

  ServerProcess server;
  const Client client;  // Gives each call a minute.
  const TempDir files;
};

template <typename Request>
Request About() {
  Request request;
  request.set_graph(kSubject);
  return request;
}

template <typename Item>
void Repeat(const Item& item, int count, google::protobuf::RepeatedPtrField<Item>* items) {
  for (int i = 0; i < count; ++i) *items->Add() = item;
}

// Returns `count` different words.
std::vector<std::string> Words(int count);

}  // namespace waypost::test

#endif  // WAYPOST_TESTS_INTEGRATION_LIMITS_BENCH_H_
