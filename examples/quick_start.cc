// Creates a small graph and finds a path. Usage: quick_start [HOST:PORT]
#include <iostream>

#include "client/client.h"

int main(int argc, char** argv) {
  using waypost::ById, waypost::MakeEdge, waypost::MakeQuery;
  const waypost::Client client(argc > 1 ? argv[1] : "127.0.0.1:7311");

  const auto upload = client.CreateGraph("quick-start", {.replace = true});
  for (const auto& edge : {MakeEdge(1, 2, 1.5), MakeEdge(2, 3, 2), MakeEdge(1, 3, 5)}) {
    if (!upload->AddEdge(edge).ok()) break;  // Finish() says why.
  }
  if (const auto graph = upload->Finish(); !graph.ok()) {
    std::cerr << graph.status() << '\n';
    return 1;
  }

  const auto path = client.FindPath("quick-start", MakeQuery(ById(1), ById(3)));
  if (!path.ok()) {
    std::cerr << path.status() << '\n';
    return 1;
  }
  std::cout << "cost " << path->cost() << " via";
  for (const auto id : path->node_ids()) std::cout << ' ' << id;
  std::cout << '\n';  // cost 3.5 via 1 2 3
}
