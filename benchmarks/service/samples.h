// Seeded graphs of every kind, unlike the city and the game maps that the engine was tuned on.

#ifndef WAYPOST_BENCHMARKS_SERVICE_SAMPLES_H_
#define WAYPOST_BENCHMARKS_SERVICE_SAMPLES_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "client/client.h"

namespace waypost::benchmark {

// Each is a bit, so that several make a set.
enum Kind : unsigned {
  kGeneral = 1,    // A random geometric graph, with positions, tags and shuffled ids.
  kNamed = 2,      // The same, with names in place of positions.
  kDag = 4,        // Layers, with one cost in ten negative, and no positions.
  kChunks = 8,     // The geometric graph as a chunk world, with one chunk in twelve missing.
  kGrid = 16,      // Caves, grown by a cellular automaton.
  kWeighted = 32,  // The same caves, with patches of swamp.
};

// A node that is worth asking about.
struct Site {
  int cell = 0;  // Its place on the sample's lattice, counted row by row.
  std::uint64_t id = 0;
  std::uint64_t next_id = 0;  // The end of one of its edges. Not for a grid.
  double x = 0;
  double y = 0;
};

// A graph laid out on a square lattice, so that a place means the same at every size.
struct Sample {
  // Returns the first site at or after a point of the unit square.
  const Site& SiteAt(double x, double y) const;
  // Requires a chunk world.
  const v1::Chunk& ChunkOf(const Site& site) const;
  // Returns what a user would type for a node.
  std::string Spell(std::uint64_t id) const;

  Kind kind = kGeneral;
  int side = 0;
  std::vector<Site> sites;  // In order of cell.
  v1::GraphHeader header;   // With no name.
  // What follows the header in an upload.
  std::vector<std::shared_ptr<v1::CreateGraphRequest>> parts;
};

// `size` is roughly the number of nodes, or of tiles.
Sample MakeSample(Kind kind, int size, std::uint64_t seed);

// Creates a graph through the client library.
absl::Status Upload(const Client& client, const v1::GraphHeader& header,
                    const std::vector<std::shared_ptr<v1::CreateGraphRequest>>& parts);

}  // namespace waypost::benchmark

#endif  // WAYPOST_BENCHMARKS_SERVICE_SAMPLES_H_
