// The graphs and queries that benchmarks run on.

#ifndef WAYPOST_BENCHMARKS_WORKLOAD_H_
#define WAYPOST_BENCHMARKS_WORKLOAD_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "cli/generate/city.h"
#include "server/kinds/world.h"

namespace waypost::benchmark {

struct WorkloadOptions {
  std::string file;  // Empty: the city.
  bool two_way = false;
  std::uint64_t chunks = 38'000;
  std::uint64_t seed = 1;
  // As in cli::CityOptions.
  cli::CityShape shape = cli::CityShape::kSquare;
  double potential = 0;
  bool negative_cycle = false;
  std::uint64_t teleporters = 0;
};

using Pairs = std::vector<std::pair<NodeIndex, NodeIndex>>;

// These end the program on any error.
WorldPtr LoadWorld(const WorkloadOptions& options);
Pairs RandomPairs(const Graph& graph, std::size_t count, std::uint64_t seed);

// For peers that run as programs of their own: writes STEM.gr, STEM.co and STEM.pairs, with nodes
// numbered from 1.
void Export(const Graph& graph, const Pairs& pairs, const std::string& stem);

}  // namespace waypost::benchmark

#endif  // WAYPOST_BENCHMARKS_WORKLOAD_H_
