#include "server/analysis/edge_classes.h"

#include <algorithm>
#include <utility>

namespace waypost {

absl::StatusOr<EdgeClasses> EdgeClasses::Of(const Digraph& graph, const Deadline& deadline) {
  ASSIGN_OR_RETURN(const Deadline reserved,
                   deadline.Reserve(graph.heads.size() * (sizeof(Vertex) + sizeof(EdgeClass)) +
                                    3 * sizeof(Vertex) * graph.size()));
  std::vector<Vertex> heads = graph.heads;
  for (Vertex tail = 0; tail < graph.size(); ++tail) {
    RETURN_IF_ERROR(reserved.PollTime(tail));
    std::sort(heads.begin() + graph.begin[tail], heads.begin() + graph.begin[tail + 1]);
  }
  std::vector<EdgeClass> classes(graph.heads.size());
  std::vector<std::uint32_t> places(graph.size());  // From 1, in the order of the search.
  std::vector<bool> finished(graph.size());
  std::vector<std::pair<Vertex, std::uint32_t>> stack;  // Each with its next arc.
  stack.reserve(graph.size());
  std::uint32_t count = 0;
  std::uint64_t step = 0;
  const auto enter = [&](Vertex vertex) {
    places[vertex] = ++count;
    stack.emplace_back(vertex, graph.begin[vertex]);
  };
  for (Vertex root = 0; root < graph.size(); ++root) {
    if (places[root] == 0) enter(root);
    while (!stack.empty()) {
      RETURN_IF_ERROR(reserved.PollTime(++step));
      const Vertex tail = stack.back().first;
      const std::uint32_t arc = stack.back().second++;
      if (arc == graph.begin[tail + 1]) {
        finished[tail] = true;
        stack.pop_back();
        continue;
      }
      const Vertex head = heads[arc];
      classes[arc] = places[head] == 0             ? EdgeClass::kTree
                     : !finished[head]             ? EdgeClass::kBack
                     : places[head] > places[tail] ? EdgeClass::kForward
                                                   : EdgeClass::kCross;
      if (places[head] == 0) enter(head);
    }
  }
  return EdgeClasses{std::move(classes)};
}

}  // namespace waypost
