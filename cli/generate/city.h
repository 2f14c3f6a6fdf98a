// A procedurally generated city, the workload on which Waypost is measured.

#ifndef WAYPOST_CLI_GENERATE_CITY_H_
#define WAYPOST_CLI_GENERATE_CITY_H_

#include <cstdint>
#include <functional>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/formats/graph_sink.h"

namespace waypost::cli {

// 450 million nodes and 1.5 billion edges.
inline constexpr std::uint64_t kMaxCityChunks = 10'000'000;
inline constexpr double kMaxCityPotential = 1'000'000;
inline constexpr std::uint64_t kMaxCityTeleporters = 1'000'000;

enum class CityShape {
  kSquare,
  // A winding strip. It holds the node 0,0:12,10 and, from 380,075 chunks up, the node
  // 1217,3954:12,10, and roads join the two.
  kBand,
};

// The last three add to a city, or shift its costs, and move none of its nodes or roads.
struct CityOptions {
  std::uint64_t chunks = 0;  // How many are present: 1 to kMaxCityChunks.
  std::uint64_t seed = 0;
  CityShape shape = CityShape::kSquare;
  // Gives each node a potential p, a whole number of ticks in [0, potential], and adds
  // p(from) - p(to) to every cost. That changes no cycle's total, and no choice of path.
  double potential = 0;
  // Adds three nodes to the middle chunk, on a cycle of total -1. One road leads in and none out,
  // so only the pairs that end on the cycle are spoiled.
  bool negative_cycle = false;
  // Adds this many two-way roads of cost 1 between random nodes, with the keys 1, 2 and so on.
  std::uint64_t teleporters = 0;
};

struct CityReport {
  std::vector<std::uint64_t> negative_cycle;  // The ids of its nodes in order, if one was planted.
};

// Sends `sink` a chunk world with a chunk size of 32 and a tick of 0.001. Each chunk brings 45
// nodes and about 150 edges. Every node has a position and is sent before its edges, no edge waits,
// and every road is two edges that cost its length, rounded up to a tick. The same options give the
// same graph on every platform.
//
// Calls `progress`, unless it is empty, after each row of chunks. Holds two rows in memory, and the
// ends of the teleporters. Fails with the sink's first error, or with INVALID_ARGUMENT before the
// sink sees anything.
absl::StatusOr<CityReport> GenerateCity(
    const CityOptions& options, GraphSink& sink,
    const std::function<void(std::uint64_t chunks_done)>& progress);

}  // namespace waypost::cli

#endif  // WAYPOST_CLI_GENERATE_CITY_H_
