#include "server/kinds/chunk_world/chunk_spec.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "common/status_macros.h"

namespace waypost {

absl::StatusOr<ChunkId> ReadChunkId(const v1::ChunkPlace& message) {
  if (IsChunkCoordinate(message.x()) && IsChunkCoordinate(message.y()))
    return ChunkAt(message.x(), message.y());
  return absl::InvalidArgumentError(absl::StrCat("chunk ", message.x(), ",", message.y(),
                                                 ": coordinates must be from ", -kChunkBias, " to ",
                                                 kChunkBias - 1));
}

ChunkSpec::ChunkSpec(const v1::Chunk& message)
    : id_(message.has_place() ? ReadChunkId(message.place())
                              : absl::InvalidArgumentError("place: is required")) {
  nodes_.reserve(message.nodes_size());
  roads_.reserve(message.roads_size());
  for (const v1::Chunk::Cell& cell : message.nodes())
    nodes_.push_back({{cell.x(), cell.y()}, cell.name()});
  for (const v1::Chunk::Road& road : message.roads()) {
    roads_.push_back({{road.from_x(), road.from_y()},
                      {road.to_x(), road.to_y()},
                      road.has_to_chunk() ? ReadChunkId(road.to_chunk()) : id_,
                      road.key(),
                      road.has_cost() ? std::optional(EdgeWeight::Read(road)) : std::nullopt});
  }
}

absl::StatusOr<Chunk> ChunkSpec::CreateChunk(int chunk_size, const TickScale& scale) const {
  Chunk chunk;
  ASSIGN_OR_RETURN(chunk.id, id_);
  RETURN_IF_ERROR(At(AddContents(chunk_size, scale, chunk), "chunk ", ChunkX(chunk.id), ",",
                     ChunkY(chunk.id), ": "));
  return chunk;
}

absl::Status ChunkSpec::AddContents(int chunk_size, const TickScale& scale, Chunk& chunk) const {
  const auto get_node_id = [&](ChunkId id, Cell cell) -> absl::StatusOr<NodeId> {
    if (std::cmp_less(std::max(cell.x, cell.y), chunk_size)) return NodeAt(id, cell.x, cell.y);
    return absl::InvalidArgumentError(absl::StrCat("the cell ", cell.x, ",", cell.y,
                                                   " is outside the chunk, which is ", chunk_size,
                                                   " cells square"));
  };
  for (const auto& [cell, name] : nodes_) {
    const absl::StatusOr<NodeId> id = get_node_id(chunk.id, cell);
    RETURN_IF_ERROR(At(id.status(), "nodes[", chunk.nodes.size(), "]: "));
    chunk.nodes.push_back({.id = *id, .name = name});
  }
  std::ranges::sort(chunk.nodes, {}, &Node::id);
  if (const auto duplicate = std::ranges::adjacent_find(chunk.nodes, {}, &Node::id);
      duplicate != chunk.nodes.end()) {
    return absl::InvalidArgumentError(
        absl::StrCat("nodes: ", FormatChunkNode(duplicate->id), " is listed twice"));
  }

  const auto add_road = [&](const Road& road) -> absl::Status {
    RETURN_IF_ERROR(road.to_chunk.status());
    if (!road.weight) return absl::InvalidArgumentError("cost: is required");
    Edge edge{.key = road.key};
    ASSIGN_OR_RETURN(edge.from, get_node_id(chunk.id, road.from));
    ASSIGN_OR_RETURN(edge.to, get_node_id(*road.to_chunk, road.to));
    RETURN_IF_ERROR(road.weight->ApplyTo(edge, scale));
    for (const NodeId end : {edge.from, edge.to}) {
      if (ChunkOf(end) == chunk.id && !std::ranges::binary_search(chunk.nodes, end, {}, &Node::id))
        return absl::InvalidArgumentError(
            absl::StrCat("the chunk has no node at ", CellX(end), ",", CellY(end)));
    }
    chunk.edges.push_back(std::move(edge));
    return absl::OkStatus();
  };
  for (std::size_t i = 0; i < roads_.size(); ++i)
    RETURN_IF_ERROR(At(add_road(roads_[i]), "roads[", i, "]: "));
  const auto get_identity = [](const Edge& edge) { return Identity(edge); };
  std::ranges::sort(chunk.edges, {}, get_identity);
  const auto duplicate = std::ranges::adjacent_find(chunk.edges, {}, get_identity);
  if (duplicate == chunk.edges.end()) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("roads: the road from ", FormatChunkNode(duplicate->from), " to ",
                   FormatChunkNode(duplicate->to), " with key ", duplicate->key,
                   " is listed twice; give parallel roads distinct keys"));
}

}  // namespace waypost
