// A graph as plain lists, with slow and obvious answers for the fast code to agree with.

#ifndef WAYPOST_TESTS_UNIT_SERVER_MODEL_H_
#define WAYPOST_TESTS_UNIT_SERVER_MODEL_H_

#include <cstdint>
#include <map>
#include <optional>
#include <random>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "gtest/gtest.h"
#include "server/graph/graph.h"
#include "server/search/path.h"

namespace waypost::test {

// Draws from [low, high], the same on every platform.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}
  std::int64_t Between(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(engine_() % static_cast<std::uint64_t>(high - low + 1));
  }
  bool OneIn(int count) { return Between(1, count) == 1; }
  template <typename Range>
  auto Pick(const Range& range) {
    return *std::next(range.begin(), Between(0, range.size() - 1));
  }

 private:
  std::mt19937_64 engine_;
};

struct Model {
  // Parses edges such as "S>A 3, A>B -1". Each letter is a node whose id is its character code.
  static Model Parse(const std::string& text);

  Graph Build() const;

  // Textbook Bellman-Ford. Every node is in the result.
  std::map<NodeId, Ticks> CostsFrom(NodeId source) const;
  std::optional<Ticks> CheapestEdge(NodeId from, NodeId to) const;

  std::map<NodeId, Node> nodes;
  std::map<std::tuple<NodeId, NodeId, EdgeKey>, Ticks> edges;
};

enum class Costs { kPositive, kEqual, kMostlyZero, kShifted, kSomeNegativeCycles, kLarge };

Ticks RandomCost(Random& random, Costs costs);

// Returns a map-like graph with one-way edges, parallel edges, self-loops, a few long edges and
// disconnected parts. kShifted has negative costs and zero cycles, but no negative cycle. Odd seeds
// leave out positions unless `positioned`.
Model RandomModel(std::uint64_t seed, Costs costs, int max_nodes, bool positioned = false);

// Checks that `path` has `cost` and, if that is finite, walks real edges to it and repeats no node.
testing::AssertionResult IsPath(const Model& model, const Graph& graph, const Path& path,
                                NodeId from, NodeId to, Ticks cost);

// Returns the total of `cycle`, having checked that it walks real edges and repeats no node.
Ticks CycleTotal(const Model& model, const Graph& graph, std::span<const NodeIndex> cycle);

}  // namespace waypost::test

#endif  // WAYPOST_TESTS_UNIT_SERVER_MODEL_H_
