// A small graph of any of the three kinds, which changes at random.

#ifndef WAYPOST_TESTS_UNIT_SERVER_RANDOM_WORLD_H_
#define WAYPOST_TESTS_UNIT_SERVER_RANDOM_WORLD_H_

#include "server/kinds/world_editor.h"
#include "tests/unit/server/model.h"

namespace waypost::test {

enum class Kind { kGeneral, kChunks, kGrid };

class RandomWorld {
 public:
  // A grid ignores `costs`. A `large` world spans several leaves of the index, or sectors.
  RandomWorld(std::uint64_t seed, Kind kind, Costs costs, bool large = false);

  // The graph as it starts.
  WorldPtr Build();
  // Describes the next edit, which the caller must apply.
  void Change(WorldEditor& editor);

 private:
  NodeId AnyPlace();
  Tile AnyTile();
  char AnySymbol();
  void ChangeChunks(WorldEditor& editor);
  void ChangeGrid(WorldEditor& editor);

  Random random_;
  Kind kind_;
  Costs costs_;
  Model model_;  // For a general graph.
  GridRules rules_;
};

// Returns `world` after the changes that `describe` makes.
WorldPtr EditWorld(const World& world, absl::FunctionRef<void(WorldEditor&)> describe);

// Lists the usable nodes and edges of a graph of any kind.
Model ModelOf(const World& world);

}  // namespace waypost::test

#endif  // WAYPOST_TESTS_UNIT_SERVER_RANDOM_WORLD_H_
