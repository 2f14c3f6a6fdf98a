// The node ids of a grid, which spell out where each tile is. Needs no Protobuf.

#ifndef WAYPOST_COMMON_TILE_PLACE_H_
#define WAYPOST_COMMON_TILE_PLACE_H_

#include <cstdint>
#include <string>

#include "absl/strings/str_cat.h"

namespace waypost {

struct TilePlace {
  // Any id has a place.
  static constexpr TilePlace FromId(std::uint64_t id) {
    return {static_cast<std::uint32_t>(id & 0xffff), static_cast<std::uint32_t>(id >> 16 & 0xffff),
            static_cast<std::uint32_t>(id >> 32)};
  }

  // Requires `x` and `y` below 65,536.
  constexpr std::uint64_t id() const { return std::uint64_t{floor} << 32 | y << 16 | x; }

  // Returns "x,y,floor", or "x,y" on floor 0. The server takes either as a node's name.
  std::string ToString() const {
    return floor == 0 ? absl::StrCat(x, ",", y) : absl::StrCat(x, ",", y, ",", floor);
  }

  bool operator==(const TilePlace&) const = default;

  std::uint32_t x = 0;
  std::uint32_t y = 0;
  std::uint32_t floor = 0;
};

}  // namespace waypost

#endif  // WAYPOST_COMMON_TILE_PLACE_H_
