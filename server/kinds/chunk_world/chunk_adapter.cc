// The messages of chunk worlds.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "common/limits.h"
#include "common/status_macros.h"
#include "server/kinds/chunk_world/chunk_spec.h"
#include "server/kinds/registry.h"
#include "server/kinds/stored_columns.h"

namespace waypost {
namespace {

// Takes a builder or an editor.
template <typename Derived>
absl::StatusOr<Derived*> RequireChunkWorld(auto& base) {
  if (auto* const derived = dynamic_cast<Derived*>(&base)) return derived;
  return absl::FailedPreconditionError(
      "only a chunk world has chunks; create one with a chunk_size");
}

absl::StatusOr<std::unique_ptr<WorldBuilder>> CreateChunkWorldBuilder(std::uint32_t chunk_size,
                                                                      TickScale scale) {
  if (chunk_size >= 1 && chunk_size <= kMaxChunkSize)
    return std::make_unique<ChunkWorldBuilder>(scale, chunk_size);
  return absl::InvalidArgumentError(
      absl::StrCat("chunk_size: got ", chunk_size, ", must be from 1 to ", kMaxChunkSize));
}

std::size_t WriteChunkId(ChunkId chunk, v1::ChunkPlace& message) {
  message.set_x(ChunkX(chunk));
  message.set_y(ChunkY(chunk));
  return kItemBytes;
}

std::size_t AppendStoredChunk(Verb verb, ChunkId chunk, std::uint64_t& previous_id,
                              stored::Part& part) {
  part.mutable_chunks()->add_verbs(std::to_underlying(verb));
  AppendIdGap(*part.mutable_chunks()->mutable_id_gaps(), Number(chunk), previous_id);
  return kStoredItemBytes;
}

absl::Status ReadStoredChunks(const stored::Chunks& chunks, auto visit) {
  RETURN_IF_ERROR(CheckColumns(chunks.verbs(), chunks.id_gaps()));
  std::uint64_t id = 0;
  for (int i = 0; i < chunks.verbs_size(); ++i) {
    id += chunks.id_gaps(i);
    if (ChunkOf(NodeAt(ChunkId{id}, 0, 0)) != ChunkId{id})
      return absl::DataLossError("a chunk is out of range");
    RETURN_IF_ERROR(visit(Change<ChunkId>{static_cast<Verb>(chunks.verbs(i)), ChunkId{id}}));
  }
  return absl::OkStatus();
}

class ChunkWorldAdapter final : public KindAdapter {
  absl::StatusOr<std::unique_ptr<WorldBuilder>> CreateBuilder(const v1::GraphHeader& header,
                                                              TickScale scale) const override {
    return header.has_chunk_size() ? CreateChunkWorldBuilder(header.chunk_size(), scale) : nullptr;
  }
  absl::StatusOr<std::unique_ptr<WorldBuilder>> CreateBuilder(const stored::Part& header,
                                                              TickScale scale) const override {
    return header.chunk_size() > 0 ? CreateChunkWorldBuilder(header.chunk_size(), scale) : nullptr;
  }

  absl::Status DecodeItems(const v1::CreateGraphRequest& part, WorldBuilder& base) const override {
    for (const v1::Chunk& message : part.chunks()) {
      ASSIGN_OR_RETURN(auto* const builder, RequireChunkWorld<ChunkWorldBuilder>(base));
      ASSIGN_OR_RETURN(Chunk chunk,
                       ChunkSpec(message).CreateChunk(builder->chunk_size(), builder->scale()));
      builder->AddChunk(chunk.id);
      for (Node& node : chunk.nodes)
        RETURN_IF_ERROR(At(builder->AddNode(std::move(node)), "chunks: "));
      for (const Edge& edge : chunk.edges) RETURN_IF_ERROR(builder->AddEdge(edge));
    }
    return absl::OkStatus();
  }

  absl::Status DecodeItems(const stored::Part& part, WorldBuilder& base) const override {
    const auto add_chunk = [&](ChunkId chunk) -> absl::Status {
      ASSIGN_OR_RETURN(auto* const builder, RequireChunkWorld<ChunkWorldBuilder>(base));
      builder->AddChunk(chunk);
      return absl::OkStatus();
    };
    return ReadStoredChunks(part.chunks(), VisitAdditions(add_chunk));
  }

  EditOperation DecodeChange(const v1::Change& change) const override {
    if (change.has_put_chunk()) {
      return [spec = ChunkSpec(change.put_chunk())](WorldEditor& base) -> absl::Status {
        ASSIGN_OR_RETURN(auto* const editor, RequireChunkWorld<ChunkEditor>(base));
        ASSIGN_OR_RETURN(const Chunk chunk,
                         spec.CreateChunk(editor->chunk_size(), editor->scale()));
        return editor->PutChunk(chunk);
      };
    }
    if (!change.has_remove_chunk()) return nullptr;
    return [chunk = ReadChunkId(change.remove_chunk())](WorldEditor& base) -> absl::Status {
      ASSIGN_OR_RETURN(auto* const editor, RequireChunkWorld<ChunkEditor>(base));
      return chunk.ok() ? editor->RemoveChunk(*chunk) : chunk.status();
    };
  }

  absl::Status DecodeChanges(const stored::Part& part, Delta& delta) const override {
    return ReadStoredChunks(part.chunks(), AppendTo(delta.chunks));
  }

  void EncodeInfo(const World& base, v1::GraphInfo& info) const override {
    const auto* const world = dynamic_cast<const ChunkWorld*>(&base);
    if (world == nullptr) return;
    info.set_chunk_size(world->chunk_size());
    info.set_chunk_count(world->chunk_count());
  }

  ItemEncoder EncodeItems(const World& base, v1::ExportGraphResponse& part) const override {
    const auto* const world = dynamic_cast<const ChunkWorld*>(&base);
    if (world == nullptr) co_return;
    for (const ChunkId chunk : world->ListChunks())
      co_yield WriteChunkId(chunk, *part.add_chunks());
  }

  ItemEncoder EncodeItems(const World& base, stored::Part& part) const override {
    const auto* const world = dynamic_cast<const ChunkWorld*>(&base);
    if (world == nullptr) co_return;
    part.set_chunk_size(world->chunk_size());
    std::uint64_t previous_id = 0;
    for (const ChunkId chunk : world->ListChunks())
      co_yield AppendStoredChunk(Verb::kAdd, chunk, previous_id, part);
  }

  ItemEncoder EncodeChanges(const Delta& delta, const GraphSchema& /*schema*/,
                            v1::Event& event) const override {
    for (const auto& [verb, chunk] : delta.chunks)
      co_yield WriteChunkId(
          chunk, verb == Verb::kRemove ? *event.add_removed_chunks() : *event.add_loaded_chunks());
  }

  ItemEncoder EncodeChanges(const Delta& delta, stored::Part& part) const override {
    std::uint64_t previous_id = 0;
    for (const auto& [verb, chunk] : delta.chunks)
      co_yield AppendStoredChunk(verb, chunk, previous_id, part);
  }
};

}  // namespace

const KindAdapter& GetChunkWorldAdapter() {
  static constexpr ChunkWorldAdapter kAdapter;
  return kAdapter;
}

}  // namespace waypost
