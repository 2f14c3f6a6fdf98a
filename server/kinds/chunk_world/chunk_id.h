// In a chunk world a node's id encodes its chunk and its cell (common/node_place.h). So a chunk's
// nodes are a range of ids, and a chunk world is a general graph in all but a few rules.

#ifndef WAYPOST_SERVER_KINDS_CHUNK_WORLD_CHUNK_ID_H_
#define WAYPOST_SERVER_KINDS_CHUNK_WORLD_CHUNK_ID_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "common/node_place.h"
#include "server/graph/types.h"

namespace waypost {

enum class ChunkId : std::uint64_t {};

inline constexpr std::int32_t kChunkBias = NodePlace::kChunkBias;

constexpr bool IsChunkCoordinate(std::int64_t value) {
  return -kChunkBias <= value && value < kChunkBias;
}

constexpr std::uint64_t Number(ChunkId chunk) { return static_cast<std::uint64_t>(chunk); }
constexpr ChunkId Identity(ChunkId chunk) { return chunk; }

// A chunk's id is that of its nodes, less the 16 bits of the cell.
constexpr NodeId NodeAt(ChunkId chunk, std::uint32_t x, std::uint32_t y) {
  return NodeId{Number(chunk) << 16 | y << 8 | x};
}
constexpr NodeId GetLastNodeId(ChunkId chunk) {
  return NodeAt(chunk, kMaxChunkSize - 1, kMaxChunkSize - 1);
}
constexpr ChunkId ChunkOf(NodeId node) { return ChunkId{Number(node) >> 16}; }
constexpr ChunkId ChunkAt(std::int32_t x, std::int32_t y) {
  return ChunkOf(NodeId{NodePlace{x, y}.id()});
}
constexpr NodePlace UnpackId(NodeId node) { return NodePlace::FromId(Number(node)); }
constexpr std::int32_t ChunkX(ChunkId chunk) { return UnpackId(NodeAt(chunk, 0, 0)).chunk_x; }
constexpr std::int32_t ChunkY(ChunkId chunk) { return UnpackId(NodeAt(chunk, 0, 0)).chunk_y; }
constexpr int CellX(NodeId node) { return UnpackId(node).x; }
constexpr int CellY(NodeId node) { return UnpackId(node).y; }

constexpr Position PositionOf(NodeId node, int chunk_size) {
  return {1.0 * ChunkX(ChunkOf(node)) * chunk_size + CellX(node),
          1.0 * ChunkY(ChunkOf(node)) * chunk_size + CellY(node), 0};
}

std::string FormatChunk(ChunkId chunk);  // "cx,cy"
inline std::string FormatChunkNode(NodeId node) { return UnpackId(node).ToString(); }
std::optional<NodeId> ParseChunkNode(std::string_view text);

// Refuses an id whose cell lies outside its chunk.
absl::Status CheckCell(NodeId node, int chunk_size);

}  // namespace waypost

#endif  // WAYPOST_SERVER_KINDS_CHUNK_WORLD_CHUNK_ID_H_
