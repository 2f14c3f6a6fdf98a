// A catalog with its background tasks running, and the edits that benchmarks make to it.

#ifndef WAYPOST_BENCHMARKS_LIVE_GRAPH_H_
#define WAYPOST_BENCHMARKS_LIVE_GRAPH_H_

#include <cstdint>
#include <memory>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "benchmarks/workload.h"
#include "server/catalog/background_tasks.h"
#include "server/catalog/catalog.h"

namespace waypost::benchmark {

struct LiveCatalog {
  explicit LiveCatalog(const std::string& location);

  // Returns the seconds that the edit took.
  double Edit(const std::string& name, absl::FunctionRef<void(WorldEditor&)> describe) const;
  // Returns once the graph's index needs no more renewal.
  void AwaitRenewal(const std::string& name) const;

  std::unique_ptr<Catalog> catalog;
  BackgroundTasks background_tasks;
};

class RandomEdits {
 public:
  explicit RandomEdits(std::uint64_t seed) : random_(seed) {}

  // Halves or doubles the cost of a random road, both ways.
  void ChangeCost(WorldEditor& editor);
  // Doubles the cost of a random road of `route`, both ways.
  void Obstruct(WorldEditor& editor, std::span<const NodeIndex> route);
  // Adds or removes a node or a short road.
  void ChangeTopology(WorldEditor& editor);

 private:
  NodeIndex AnyNodeWithRoads(const Graph& graph);
  NodeIndex Wander(const Graph& graph, NodeIndex from, int steps);

  std::mt19937_64 random_;
};

// Returns the seconds of a path query for each pair.
std::vector<double> TimePaths(const Catalog& catalog, const std::string& name, const Pairs& pairs);

}  // namespace waypost::benchmark

#endif  // WAYPOST_BENCHMARKS_LIVE_GRAPH_H_
