#include "server/kinds/chunk_world/chunk_world.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "common/status_macros.h"
#include "server/kinds/chunk_world/chunk_editor.h"
#include "server/kinds/chunk_world/corridor.h"
#include "server/search/workspace.h"

namespace waypost {
namespace {

class ChunkSchema final : public GraphSchema {
 public:
  ChunkSchema(TickScale scale, int chunk_size) : GraphSchema(scale), chunk_size_(chunk_size) {}

  absl::Status CheckNode(const Node& node) const override {
    if (!node.position) return CheckCell(node.id, chunk_size_);
    return absl::InvalidArgumentError("position: in a chunk world, a node's id fixes its position");
  }
  bool AllowsWaitingEdges() const override { return true; }
  std::optional<Position> GetImpliedPosition(NodeId id) const override {
    return PositionOf(id, chunk_size_);
  }
  std::string FormatNodeId(NodeId id) const override { return FormatChunkNode(id); }

 private:
  int chunk_size_;
};

}  // namespace

bool ChunkWorld::IsLoaded(ChunkId chunk) const {
  bool is_loaded = false;
  chunks_.Scan(Number(chunk), [&](const NodeLookup::Entry& entry) {
    is_loaded = entry.key == Number(chunk);
    return false;
  });
  return is_loaded;
}

std::vector<ChunkId> ChunkWorld::ListChunks() const {
  std::vector<ChunkId> chunks;
  chunks_.Scan(0, [&](const NodeLookup::Entry& entry) {
    chunks.push_back(ChunkId{entry.key});
    return true;
  });
  return chunks;
}

std::optional<NodeId> ChunkWorld::ParseCell(const NodeRef& ref) const {
  std::optional<NodeId> id;
  if (const NodeId* const number = std::get_if<NodeId>(&ref)) id = *number;
  if (const std::string* const name = std::get_if<std::string>(&ref)) id = ParseNodeId(*name);
  return id && CheckCell(*id, chunk_size_).ok() ? id : std::nullopt;
}

std::string ChunkWorld::GetNodeName(NodeIndex node) const {
  return graph().name(node).empty() ? FormatChunkNode(graph().id(node)) : graph().name(node);
}

std::optional<UnloadedRegion> ChunkWorld::FindUnloadedRegion(const NodeRef& ref) const {
  const std::optional<NodeId> id = ParseCell(ref);
  // A node's name may have the form of a cell.
  if (!id || IsLoaded(ChunkOf(*id)) || ResolveLocation(ref, "", {}).ok()) return std::nullopt;
  return UnloadedRegion{ChunkX(ChunkOf(*id)), ChunkY(ChunkOf(*id)), PositionOf(*id, chunk_size_)};
}

absl::StatusOr<Path> ChunkWorld::SearchPath(const PathQuery& query,
                                            const Deadline& deadline) const {
  if (query.algorithm != Algorithm::kCorridor) return GeneralWorld::SearchPath(query, deadline);
  return FindCorridorPath(graph(), query.from.node, query.to.node, deadline,
                          WorkspaceLock().forward());
}

std::unique_ptr<WorldEditor> ChunkWorld::CreateEditor(const Deadline& /*deadline*/) const {
  return std::make_unique<ChunkEditor>(*this);
}

absl::StatusOr<WorldUpdate> ChunkWorld::ApplyDelta(const Delta& delta) const {
  ASSIGN_OR_RETURN(GraphUpdate update, ApplyToGraph(delta, delta.chunks.size()));
  const auto world =
      std::make_shared<ChunkWorld>(std::move(update.graph), chunk_size_, chunks_, chunk_count_);
  for (const auto& [verb, chunk] : delta.chunks) {
    if (const bool is_loaded = IsLoaded(chunk); is_loaded != (verb != Verb::kAdd))
      return InconsistentDeltaError("chunk ", FormatChunk(chunk),
                                    is_loaded ? " is already loaded" : " is not loaded");
    if (verb == Verb::kAdd) world->chunks_.Insert({Number(chunk), 0});
    if (verb == Verb::kRemove) {
      bool is_empty = true;
      ForEachInChunk(world->graph(), chunk, [&](NodeIndex) { return is_empty = false; });
      if (!is_empty)
        return InconsistentDeltaError("chunk ", FormatChunk(chunk), " is removed, but keeps nodes");
      world->chunks_.Erase({Number(chunk), 0});
    }
    world->chunk_count_ += (verb == Verb::kAdd) - (verb == Verb::kRemove);
  }
  std::optional<ChunkId> checked_chunk;
  for (const auto& [verb, node] : delta.nodes) {
    const ChunkId chunk = ChunkOf(node.id);
    if (verb == Verb::kAdd && std::exchange(checked_chunk, chunk) != chunk &&
        !world->IsLoaded(chunk))
      return InconsistentDeltaError("the chunk of node ", FormatChunkNode(node.id),
                                    " is not loaded");
  }
  return WorldUpdate{world, std::move(update.changes), update.copied_bytes};
}

std::optional<NodeId> ChunkWorld::ParseNodeId(const std::string& text) const {
  return GeneralWorld::ParseNodeId(text).or_else([&] { return ParseChunkNode(text); });
}

std::string ChunkWorld::ExplainMissingNode(const std::string& text) const {
  const std::optional<NodeId> id = ParseChunkNode(text);
  if (!id || !CheckCell(*id, chunk_size_).ok()) {
    return absl::StrCat("; a place is cx,cy:x,y, with cx and cy from ", -kChunkBias, " to ",
                        kChunkBias - 1, " and x and y from 0 to ", chunk_size_ - 1);
  }
  return IsLoaded(ChunkOf(*id))
             ? ""
             : absl::StrCat("; chunk ", FormatChunk(ChunkOf(*id)), " is not loaded");
}

void ChunkWorld::ForEachAround(const Position& low, const Position& high,
                               absl::FunctionRef<bool(NodeIndex)> visit) const {
  const auto to_chunk = [&](double coordinate) {
    return static_cast<std::int32_t>(
        std::clamp<double>(std::floor(coordinate / chunk_size_), -kChunkBias, kChunkBias - 1));
  };
  const std::int32_t left = to_chunk(low[0]);
  const std::int32_t right = to_chunk(high[0]);
  const ChunkId last = ChunkAt(right, to_chunk(high[1]));
  // Skips from the end of the box in one row of chunks to its start in the next that has any.
  for (std::optional next = ChunkAt(left, to_chunk(low[1])); next;) {
    chunks_.Scan(Number(*std::exchange(next, std::nullopt)), [&](const NodeLookup::Entry& entry) {
      const ChunkId chunk{entry.key};
      if (chunk > last) return false;
      if (ChunkX(chunk) < left || ChunkX(chunk) > right) {
        next = ChunkAt(left, ChunkY(chunk) + (ChunkX(chunk) > right));
        return false;
      }
      bool continues = true;
      ForEachInChunk(graph(), chunk, [&](NodeIndex node) { return continues = visit(node); });
      return continues;
    });
  }
}

ChunkWorldBuilder::ChunkWorldBuilder(TickScale scale, int chunk_size)
    : WorldBuilder(std::make_shared<ChunkSchema>(scale, chunk_size)), chunk_size_(chunk_size) {}

absl::StatusOr<WorldPtr> ChunkWorldBuilder::BuildWorld() && {
  ASSIGN_OR_RETURN(Graph graph, std::move(*this).Build());
  std::optional<ChunkId> previous;
  for (NodeIndex node = 0; node < graph.index_limit(); ++node) {
    const ChunkId chunk = ChunkOf(graph.id(node));
    if (!graph.IsAwaited(node) && std::exchange(previous, chunk) != chunk) AddChunk(chunk);
  }
  std::vector<NodeLookup::Entry> entries;
  for (const ChunkId chunk : chunks_) entries.push_back({Number(chunk), 0});
  return std::make_shared<ChunkWorld>(std::move(graph), chunk_size_, NodeLookup(std::move(entries)),
                                      chunks_.size());
}

}  // namespace waypost
