// What a graph should hold, kept plainly and with none of the server's code.

#ifndef WAYPOST_BENCHMARKS_SERVICE_ENDURANCE_MODEL_H_
#define WAYPOST_BENCHMARKS_SERVICE_ENDURANCE_MODEL_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "benchmarks/service/samples.h"

namespace waypost::benchmark {

inline constexpr double kTicksPerUnit = 1e6;

// A graph with the default tick and no parallel edges. A grid has one floor and the default moves.
class Model {
 public:
  struct Arc {
    std::uint64_t to = 0;
    std::int64_t ticks = 0;
  };
  using Arcs = absl::InlinedVector<Arc, 8>;

  explicit Model(const Sample& sample);

  // Requires a change that the server would take, with nodes by id.
  void Apply(const v1::Change& change);

  // On a grid, whether the tile is passable.
  bool Has(std::uint64_t id) const;
  // The edges, or links, that leave a node, usable or not.
  Arcs Edges(std::uint64_t from) const;
  // The edges and steps that can be taken from a node.
  Arcs Moves(std::uint64_t from) const;
  // The cost of the cheapest single move.
  std::optional<std::int64_t> MoveTicks(std::uint64_t from, std::uint64_t to) const;
  // The cost of the cheapest path, by Dijkstra's algorithm. Requires no negative cost.
  std::optional<std::int64_t> PathTicks(std::uint64_t from, std::uint64_t to) const;

  const std::vector<std::string>& rows() const { return rows_; }

 private:
  void RemoveArc(std::uint64_t from, std::uint64_t to);
  void SetArc(std::uint64_t from, std::uint64_t to, double cost);
  void Unload(const v1::ChunkPlace& place);
  void Load(const v1::Chunk& chunk);
  // Returns 0 for a wall, or a tile that is off the map.
  double TileCost(int x, int y) const;

  absl::flat_hash_map<std::uint64_t, Arcs> edges_;  // Outside a grid, has a key for every node.
  std::vector<std::string> rows_;
  std::map<char, double> terrain_costs_;
};

}  // namespace waypost::benchmark

#endif  // WAYPOST_BENCHMARKS_SERVICE_ENDURANCE_MODEL_H_
