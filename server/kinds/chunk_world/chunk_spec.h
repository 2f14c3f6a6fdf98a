// A chunk as a request gives it, before any world's chunk size and tick are known.

#ifndef WAYPOST_SERVER_KINDS_CHUNK_WORLD_CHUNK_SPEC_H_
#define WAYPOST_SERVER_KINDS_CHUNK_WORLD_CHUNK_SPEC_H_

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "server/kinds/chunk_world/chunk_editor.h"
#include "server/kinds/messages.h"

namespace waypost {

// Refuses coordinates out of range.
absl::StatusOr<ChunkId> ReadChunkId(const v1::ChunkPlace& message);

class ChunkSpec {
 public:
  explicit ChunkSpec(const v1::Chunk& message);

  // Refuses an invalid chunk, naming the node or the road.
  absl::StatusOr<Chunk> CreateChunk(int chunk_size, const TickScale& scale) const;

 private:
  struct Cell {
    std::uint32_t x;
    std::uint32_t y;
  };
  struct Road {
    Cell from;
    Cell to;
    absl::StatusOr<ChunkId> to_chunk;
    EdgeKey key;
    std::optional<EdgeWeight> weight;
  };

  absl::Status AddContents(int chunk_size, const TickScale& scale, Chunk& chunk) const;

  absl::StatusOr<ChunkId> id_;
  std::vector<std::pair<Cell, std::string>> nodes_;
  std::vector<Road> roads_;
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_KINDS_CHUNK_WORLD_CHUNK_SPEC_H_
