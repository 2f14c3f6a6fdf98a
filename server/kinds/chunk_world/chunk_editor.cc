#include "server/kinds/chunk_world/chunk_editor.h"

#include <optional>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "common/status_macros.h"

namespace waypost {

absl::Status ChunkEditor::PutChunk(const Chunk& chunk) {
  ClearChunk(chunk.id, /*is_loaded=*/true);
  for (const Node& node : chunk.nodes) RETURN_IF_ERROR(GeneralEditor::SetNode(node));
  for (const Edge& edge : chunk.edges) SetEdge(edge);
  return absl::OkStatus();
}

absl::Status ChunkEditor::RemoveChunk(ChunkId chunk) {
  if (!IsLoaded(chunk))
    return absl::NotFoundError(absl::StrCat("chunk ", FormatChunk(chunk), " is not loaded"));
  ClearChunk(chunk, /*is_loaded=*/false);
  return absl::OkStatus();
}

absl::Status ChunkEditor::SetNode(Node node) {
  const ChunkId chunk = ChunkOf(node.id);
  RETURN_IF_ERROR(GeneralEditor::SetNode(std::move(node)));
  if (IsLoaded(chunk)) return absl::OkStatus();
  return absl::FailedPreconditionError(
      absl::StrCat("chunk ", FormatChunk(chunk), " is not loaded"));
}

absl::StatusOr<NodeId> ChunkEditor::ResolveEdgeHead(const NodeRef& ref, bool is_removal) const {
  absl::StatusOr<NodeId> node = ResolveNode(ref, "to");
  if (!absl::IsNotFound(node.status())) return node;
  const std::optional<NodeId> cell = world_.ParseCell(ref);
  return cell && (is_removal || !IsLoaded(ChunkOf(*cell))) ? *cell : node;
}

absl::StatusOr<Delta> ChunkEditor::CreateDelta() && {
  std::vector<Change<ChunkId>> chunks;
  for (const auto& [chunk, is_loaded] : is_loaded_) {
    if (is_loaded != world_.IsLoaded(chunk))
      chunks.push_back({is_loaded ? Verb::kAdd : Verb::kRemove, chunk});
  }
  ASSIGN_OR_RETURN(GraphDelta delta, std::move(*this).Finish());
  return Delta{std::move(delta), std::move(chunks)};
}

bool ChunkEditor::IsLoaded(ChunkId chunk) const {
  const auto changed = is_loaded_.find(chunk);
  return changed != is_loaded_.end() ? changed->second : world_.IsLoaded(chunk);
}

void ChunkEditor::ClearChunk(ChunkId chunk, bool is_loaded) {
  is_loaded_[chunk] = is_loaded;
  ClearRange(NodeAt(chunk, 0, 0), GetLastNodeId(chunk));
}

}  // namespace waypost
