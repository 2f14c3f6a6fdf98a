// One chunk of the city, and the roads across its borders. Each is a pure function of the seed and
// the site, so chunks can be made in any order.

#ifndef WAYPOST_CLI_GENERATE_CHUNK_H_
#define WAYPOST_CLI_GENERATE_CHUNK_H_

#include <array>
#include <cstdint>
#include <vector>

#include "cli/generate/site.h"

namespace waypost::cli {

inline constexpr int kChunkSide = 32;  // In cells.
inline constexpr int kChunkNodes = 45;

// A place within a chunk. Each coordinate is in [0, kChunkSide).
struct Cell {
  bool operator==(const Cell&) const = default;

  int x = 0;
  int y = 0;
};

// A two-way road. Its ends are indices into `Chunk::nodes`.
struct Road {
  int from = 0;
  int to = 0;
  int squared_length = 0;  // In cells.
};

struct Chunk {
  Site site;
  bool on_avenue = false;
  std::array<Cell, kChunkNodes> nodes;  // Distinct.
  std::vector<Road> roads;              // At most one for a pair of nodes.
};

// Scatters nodes on random cells, then takes the pairs whose squared distance is under 230,
// shortest first. Keeps each that joins two pieces, and one in three of the others, up to 27.
// A chunk on an avenue is all one piece, and has a node at (12, 10).
Chunk MakeChunk(std::uint64_t seed, Site site, bool on_avenue);

// Returns 1 to 4 roads between the nodes nearest the side that two chunks share or, one time in
// twenty unless both are on an avenue, none. Each leads from a node of `chunk` to a node of
// `neighbour`, and no two share an end. Requires that `neighbour` is the next chunk to the west (x
// - 1) or to the south (y - 1).
std::vector<Road> MakeBorder(std::uint64_t seed, const Chunk& chunk, const Chunk& neighbour);

}  // namespace waypost::cli

#endif  // WAYPOST_CLI_GENERATE_CHUNK_H_
