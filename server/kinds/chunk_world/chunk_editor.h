// The rules for editing a chunk world.

#ifndef WAYPOST_SERVER_KINDS_CHUNK_WORLD_CHUNK_EDITOR_H_
#define WAYPOST_SERVER_KINDS_CHUNK_WORLD_CHUNK_EDITOR_H_

#include <vector>

#include "absl/container/btree_map.h"
#include "absl/status/statusor.h"
#include "server/kinds/chunk_world/chunk_world.h"

namespace waypost {

// Every node is in the chunk, and every edge leaves one of them.
struct Chunk {
  ChunkId id{};
  std::vector<Node> nodes;
  std::vector<Edge> edges;
};

class ChunkEditor final : public GeneralEditor {
 public:
  explicit ChunkEditor(const ChunkWorld& world) : GeneralEditor(world), world_(world) {}

  int chunk_size() const { return world_.chunk_size(); }

  // Loads a chunk, or replaces what it holds. Edges into it from other chunks stay.
  absl::Status PutChunk(const Chunk& chunk);
  // NOT_FOUND if the chunk is not loaded. Edges into it from other chunks wait.
  absl::Status RemoveChunk(ChunkId chunk);

  absl::Status SetNode(Node node) override;
  absl::StatusOr<NodeId> ResolveEdgeHead(const NodeRef& ref, bool is_removal) const override;
  absl::StatusOr<Delta> CreateDelta() && override;

 private:
  bool IsLoaded(ChunkId chunk) const;
  void ClearChunk(ChunkId chunk, bool is_loaded);

  const ChunkWorld& world_;
  absl::btree_map<ChunkId, bool> is_loaded_;  // For the chunks that were cleared.
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_KINDS_CHUNK_WORLD_CHUNK_EDITOR_H_
