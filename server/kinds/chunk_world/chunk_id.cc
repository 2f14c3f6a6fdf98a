#include "server/kinds/chunk_world/chunk_id.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "absl/strings/str_cat.h"

namespace waypost {

std::string FormatChunk(ChunkId chunk) { return absl::StrCat(ChunkX(chunk), ",", ChunkY(chunk)); }

std::optional<NodeId> ParseChunkNode(std::string_view text) {
  constexpr std::string_view kSeparators = ",:,";
  std::array<std::int32_t, 4> numbers{};
  const char* next = text.data();
  const char* const end = next + text.size();
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    if (i > 0 && (next == end || *next != kSeparators[i - 1])) return std::nullopt;
    const auto read = std::from_chars(i > 0 ? next + 1 : next, end, numbers[i]);
    if (read.ec != std::errc()) return std::nullopt;
    next = read.ptr;
  }
  const auto [chunk_x, chunk_y, x, y] = numbers;
  if (next != end || !IsChunkCoordinate(chunk_x) || !IsChunkCoordinate(chunk_y) ||
      std::min(x, y) < 0 || std::max(x, y) >= kMaxChunkSize) {
    return std::nullopt;
  }
  return NodeAt(ChunkAt(chunk_x, chunk_y), x, y);
}

absl::Status CheckCell(NodeId node, int chunk_size) {
  if (std::max(CellX(node), CellY(node)) < chunk_size) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("the cell of ", FormatChunkNode(node),
                                                 " is outside its chunk, which is ", chunk_size,
                                                 " cells square"));
}

}  // namespace waypost
