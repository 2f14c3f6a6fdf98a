// The node ids of a chunk world, which spell out where each node is. Needs no Protobuf.

#ifndef WAYPOST_COMMON_NODE_PLACE_H_
#define WAYPOST_COMMON_NODE_PLACE_H_

#include <cstdint>
#include <string>

#include "absl/strings/str_cat.h"

namespace waypost {

// A cell of a chunk.
struct NodePlace {
  // Chunk coordinates are in [-kChunkBias, kChunkBias).
  static constexpr std::int32_t kChunkBias = 1 << 23;

  // Any id has a place.
  static constexpr NodePlace FromId(std::uint64_t id) {
    return {static_cast<std::int32_t>(id >> 16 & 0xffffff) - kChunkBias,
            static_cast<std::int32_t>(id >> 40) - kChunkBias, static_cast<std::int32_t>(id & 0xff),
            static_cast<std::int32_t>(id >> 8 & 0xff)};
  }

  // Requires chunk coordinates in range, and `x` and `y` in [0, 256).
  constexpr std::uint64_t id() const {
    return static_cast<std::uint64_t>(chunk_y + kChunkBias) << 40 |
           static_cast<std::uint64_t>(chunk_x + kChunkBias) << 16 |
           static_cast<std::uint64_t>(y << 8 | x);
  }

  // Returns "cx,cy:x,y", which the server takes as a node's name.
  std::string ToString() const { return absl::StrCat(chunk_x, ",", chunk_y, ":", x, ",", y); }

  bool operator==(const NodePlace&) const = default;

  std::int32_t chunk_x = 0;
  std::int32_t chunk_y = 0;
  std::int32_t x = 0;
  std::int32_t y = 0;
};

}  // namespace waypost

#endif  // WAYPOST_COMMON_NODE_PLACE_H_
