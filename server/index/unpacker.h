// Turns entries of the index back into nodes.

#ifndef WAYPOST_SERVER_INDEX_UNPACKER_H_
#define WAYPOST_SERVER_INDEX_UNPACKER_H_

#include <cstdint>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "server/index/cell.h"

namespace waypost {

// The cheapest walk between two slots of a table. Its cost must be finite.
struct Hop {
  const Cell* cell;
  Slot from;
  Slot to;
};

// Holds only working memory. Reuse one per thread.
class Unpacker {
 public:
  // Appends the nodes of consecutive `hops` to `nodes`, but for the very first.
  void Append(std::span<const Hop> hops, std::vector<NodeIndex>& nodes);

  // Removes every stretch of a walk that comes back to where it began.
  void CutLoops(std::vector<NodeIndex>& nodes);

 private:
  // A hop in the walk. When `entered` is false, `from` and `to` are places in the cell's boundary
  // and the cell itself has not been read yet.
  struct Piece {
    const Cell* cell;
    Slot from;
    Slot to;
    std::uint32_t next : 31;
    std::uint32_t entered : 1;
  };

  void Advance(std::uint32_t index);
  void Await(std::uint32_t index);

  std::vector<Piece> pieces_;
  std::vector<std::uint32_t> queue_;
  absl::flat_hash_map<NodeIndex, std::uint32_t> places_;
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_INDEX_UNPACKER_H_
