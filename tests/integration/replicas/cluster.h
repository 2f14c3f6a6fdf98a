// Real servers that share a new database.

#ifndef WAYPOST_TESTS_INTEGRATION_REPLICAS_CLUSTER_H_
#define WAYPOST_TESTS_INTEGRATION_REPLICAS_CLUSTER_H_

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <deque>
#include <string>
#include <thread>
#include <vector>

#include "client/client.h"
#include "tests/support/server_process.h"
#include "tests/unit/server/store/postgres.h"

namespace waypost::test {

// Use it from the main thread, but for client().
class Cluster {
 public:
  // Starts `count` more replicas, with these flags. "--store" defaults to `url`.
  void Add(int count, std::vector<std::string> args = {}) {
    if (!std::ranges::contains(args, "--store")) args.insert(args.end(), {"--store", url});
    args.insert(args.end(), {"--threads", "2"});
    for (int i = 0; i < count; ++i) addresses_.push_back(servers.emplace_back(args).address());
  }

  // Returns a new client, which has written nothing and so asks for no version of its own accord.
  Client client(int replica) const { return Client(addresses_[replica]); }

  Postgres& postgres = Postgres::Get();
  const std::string url = postgres.NewDatabase();
  std::deque<ServerProcess> servers;

 private:
  std::vector<std::string> addresses_;
};

// Creates or replaces a graph of `nodes` nodes, whose one edge leads from 0 to 1.
inline absl::StatusOr<v1::GraphInfo> CreateRoad(const Client& client, const std::string& graph,
                                                double cost, std::uint64_t nodes = 2) {
  const auto upload = client.CreateGraph(graph, {.replace = true});
  for (std::uint64_t id = 0; id < nodes; ++id) upload->AddNode(MakeNode(id)).IgnoreError();
  upload->AddEdge(MakeEdge(0, 1, cost)).IgnoreError();
  return upload->Finish();
}

// Polls `done`, and returns false if it has not come true within a minute.
bool WaitUntil(const auto& done) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (!done()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return true;
}

}  // namespace waypost::test

#endif  // WAYPOST_TESTS_INTEGRATION_REPLICAS_CLUSTER_H_
