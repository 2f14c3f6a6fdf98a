#include "tests/unit/server/model.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <sstream>

#include "server/graph/graph_builder.h"

namespace waypost::test {
namespace {

void AddEdge(Model& model, NodeId from, NodeId to, Ticks cost) {
  EdgeKey key = 0;
  while (!model.edges.try_emplace({from, to, key}, cost).second) ++key;
}

}  // namespace

Ticks RandomCost(Random& random, Costs costs) {
  switch (costs) {
    case Costs::kPositive:
      return random.Between(1, 100);
    case Costs::kEqual:
      return 7;
    case Costs::kMostlyZero:
    case Costs::kShifted:
      return random.OneIn(3) ? random.Between(1, 20) : 0;
    case Costs::kSomeNegativeCycles:
      return random.OneIn(60) ? random.Between(-60, 0) : random.Between(0, 30);
    case Costs::kLarge:  // Either side of what a narrow table holds.
      return random.Between(1, Ticks{1} << random.Between(20, random.OneIn(20) ? 40 : 27));
  }
  return 0;
}

Model Model::Parse(const std::string& text) {
  Model model;
  std::istringstream in(text);
  char from = 0, to = 0, separator = 0;
  for (Ticks cost = 0; in >> from >> separator >> to >> cost; in >> separator) {
    for (const char letter : {from, to}) model.nodes[NodeId(letter)].id = NodeId(letter);
    AddEdge(model, NodeId(from), NodeId(to), cost);
  }
  return model;
}

Graph Model::Build() const {
  GraphBuilder builder{TickScale()};
  // Edges first, so that indices are not in order of id.
  for (const auto& [ends, cost] : edges) {
    const auto [from, to, key] = ends;
    EXPECT_TRUE(builder.AddEdge({from, to, key, cost}).ok());
  }
  for (const auto& [id, node] : nodes) EXPECT_TRUE(builder.AddNode(node).ok());
  return std::move(builder).Build().value();
}

std::map<NodeId, Ticks> Model::CostsFrom(NodeId source) const {
  std::map<NodeId, Ticks> costs;
  for (const auto& [id, node] : nodes) costs[id] = id == source ? 0 : kUnreachable;
  std::vector<std::tuple<Ticks*, Ticks*, Ticks>> steps;
  steps.reserve(edges.size());
  for (const auto& [ends, cost] : edges) {
    steps.emplace_back(&costs.at(std::get<0>(ends)), &costs.at(std::get<1>(ends)), cost);
  }
  bool changed = true;
  for (std::size_t round = 0; changed; ++round) {
    changed = false;
    for (const auto& [from, to, cost] : steps) {
      if (Chain(*from, cost) >= *to) continue;
      *to = round < nodes.size() ? Chain(*from, cost) : kNoFiniteCost;
      changed = true;
    }
  }
  return costs;
}

std::optional<Ticks> Model::CheapestEdge(NodeId from, NodeId to) const {
  std::optional<Ticks> cheapest;
  const auto end = edges.upper_bound({from, to, UINT32_MAX});
  for (auto edge = edges.lower_bound({from, to, 0}); edge != end; ++edge) {
    cheapest = std::min(cheapest.value_or(edge->second), edge->second);
  }
  return cheapest;
}

Model RandomModel(std::uint64_t seed, Costs costs, int max_nodes, bool positioned) {
  Random random(seed);
  Model model;
  const int count = random.Between(1, max_nodes);
  const int width = random.Between(1, 2 * std::sqrt(count));
  const bool two_way = random.OneIn(3);
  std::vector<NodeId> ids;
  std::vector<Ticks> potential;
  for (int i = 0; i < count; ++i) {
    ids.push_back(NodeId(random.Between(0, 1 << 20) * max_nodes + i));
    potential.push_back(costs == Costs::kShifted ? random.Between(0, 50) : 0);
    Node& node = model.nodes[ids[i]] = {.id = ids[i]};
    const int row = i / width;
    if (positioned || seed % 2 == 0) node.position = {1.0 * (i % width), 1.0 * row, 0};
  }
  const auto connect = [&](int from, int to) {
    if (to < 0 || to >= count) return;
    const Ticks cost = RandomCost(random, costs);
    AddEdge(model, ids[from], ids[to], cost + potential[from] - potential[to]);
    if (two_way) AddEdge(model, ids[to], ids[from], cost + potential[to] - potential[from]);
  };
  const int attempts = random.Between(1, two_way ? 3 : 6) * count;
  for (int i = 0; i < attempts; ++i) {
    const int from = random.Between(0, count - 1);
    connect(from, random.OneIn(100) ? random.Between(0, count - 1)
                                    : from + random.Between(-1, 1) + width * random.Between(-1, 1));
  }
  return model;
}

testing::AssertionResult IsPath(const Model& model, const Graph& graph, const Path& path,
                                NodeId from, NodeId to, Ticks cost) {
  const auto failure = [&] {
    return testing::AssertionFailure() << "from " << Number(from) << " to " << Number(to) << ": ";
  };
  if (path.cost != cost) return failure() << "costs " << path.cost << ", not " << cost;
  if (path.nodes.empty() == IsFinite(cost)) return failure() << path.nodes.size() << " nodes";
  if (!IsFinite(cost)) return testing::AssertionSuccess();
  if (graph.id(path.nodes.front()) != from || graph.id(path.nodes.back()) != to) {
    return failure() << "has other ends";
  }
  if (std::set(path.nodes.begin(), path.nodes.end()).size() != path.nodes.size()) {
    return failure() << "repeats a node";
  }
  Ticks sum = 0;
  for (std::size_t i = 1; i < path.nodes.size(); ++i) {
    const auto step = model.CheapestEdge(graph.id(path.nodes[i - 1]), graph.id(path.nodes[i]));
    if (!step) return failure() << "step " << i << " is no edge";
    sum += *step;
  }
  return sum == cost ? testing::AssertionSuccess() : failure() << "its edges add up to " << sum;
}

Ticks CycleTotal(const Model& model, const Graph& graph, std::span<const NodeIndex> cycle) {
  EXPECT_EQ(std::set(cycle.begin(), cycle.end()).size(), cycle.size());
  Ticks sum = 0;
  for (std::size_t i = 0; i < cycle.size(); ++i) {
    const auto step =
        model.CheapestEdge(graph.id(cycle[i]), graph.id(cycle[(i + 1) % cycle.size()]));
    EXPECT_TRUE(step.has_value()) << "step " << i << " is no edge";
    sum += step.value_or(0);
  }
  return sum;
}

}  // namespace waypost::test
