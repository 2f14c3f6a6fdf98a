#include "server/store/codec.h"

#include <zstd.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "common/status_macros.h"
#include "server/kinds/registry.h"

namespace waypost {
namespace {

constexpr std::size_t kPartBytes = 1 << 20;
// A part is cut by an estimate of its size, which is never short by this much.
constexpr std::size_t kMaxPartBytes = 8 * kPartBytes;
constexpr std::size_t kMinCompressedBytes = 256;

// A part's first byte.
constexpr char kPlain = 0;
constexpr char kZstd = 1;

absl::Status Invalid(absl::string_view what) {
  return absl::DataLossError(absl::StrCat("a stored part is invalid: ", what));
}
absl::Status Invalid(const absl::Status& status) {
  return status.ok() ? status : Invalid(status.message());
}

std::string Pack(const stored::Part& part) {
  std::string plain(1, kPlain);
  part.AppendToString(&plain);
  if (plain.size() < kMinCompressedBytes) return plain;
  // With no more room than the plain form takes, compression fails unless it helps.
  std::string packed(plain.size(), kZstd);
  const std::size_t size =
      ZSTD_compress(&packed[1], packed.size() - 1, &plain[1], plain.size() - 1, 1);
  if (ZSTD_isError(size)) return plain;
  packed.resize(1 + size);
  return packed;
}

absl::Status Unpack(std::string_view bytes, stored::Part& part) {
  const bool compressed = bytes.starts_with(kZstd);
  if (!compressed && !bytes.starts_with(kPlain)) return Invalid("unknown compression");
  bytes.remove_prefix(1);
  std::string plain;
  if (compressed) {
    const std::uint64_t size = ZSTD_getFrameContentSize(bytes.data(), bytes.size());
    if (size > kMaxPartBytes) return Invalid("bad size");
    plain.resize(size);
    if (ZSTD_decompress(plain.data(), size, bytes.data(), bytes.size()) != size) {
      return Invalid("it does not decompress");
    }
    bytes = plain;
  }
  if (!part.ParseFromArray(bytes.data(), bytes.size())) return Invalid("it does not parse");
  return absl::OkStatus();
}

// Sends `part`, which `items` fills, whenever it is full, and at the end.
absl::Status WriteParts(ItemEncoder items, stored::Part& part, PartSink sink) {
  std::size_t bytes = 0;
  bool has_sent = false;
  for (const std::size_t item_bytes : items) {
    bytes += item_bytes;
    if (bytes < kPartBytes) continue;
    RETURN_IF_ERROR(sink(Pack(part)));
    part.Clear();
    bytes = 0;
    has_sent = true;
  }
  return bytes > 0 || !has_sent ? sink(Pack(part)) : absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<WorldBuilder>> CreateBuilder(const stored::Part& first_part) {
  const absl::StatusOr<TickScale> scale = TickScale::Create(first_part.tick());
  auto builder = scale.ok() ? CreateWorldBuilder(first_part, *scale) : scale.status();
  RETURN_IF_ERROR(Invalid(builder.status()));
  return builder;
}

}  // namespace

absl::Status Encode(const World& world, PartSink sink) {
  stored::Part part;
  part.set_tick(world.scale().tick());
  return WriteParts(EncodeItems(world, part), part, sink);
}

absl::Status Encode(const Delta& delta, PartSink sink) {
  stored::Part part;
  return WriteParts(EncodeChanges(delta, part), part, sink);
}

absl::StatusOr<std::shared_ptr<const GraphSchema>> DecodeSchema(const std::string& first_part) {
  stored::Part part;
  RETURN_IF_ERROR(Unpack(first_part, part));
  ASSIGN_OR_RETURN(const std::unique_ptr<WorldBuilder> builder, CreateBuilder(part));
  return builder->schema();
}

absl::StatusOr<WorldPtr> DecodeWorld(std::size_t part_count, PartSource source,
                                     const Deadline& deadline) {
  if (part_count == 0) return Invalid("there is none");
  std::unique_ptr<WorldBuilder> builder;
  std::size_t node_count = 0;
  stored::Part part;
  for (std::size_t number = 0; number < part_count; ++number) {
    ASSIGN_OR_RETURN(const std::string bytes, source(number));
    RETURN_IF_ERROR(Unpack(bytes, part));
    if (part.has_tick() != (number == 0))
      return Invalid("the tick must be in the first part, and in no other");
    if (number == 0) {
      ASSIGN_OR_RETURN(builder, CreateBuilder(part));
    }
    RETURN_IF_ERROR(deadline.CheckMemory());
    RETURN_IF_ERROR(Invalid(DecodeItems(part, *builder)));
    node_count += part.nodes().verbs_size();
  }
  ASSIGN_OR_RETURN(const Deadline reserved, deadline.Reserve(builder->EstimateBuildBytes()));
  absl::StatusOr<WorldPtr> world = std::move(*builder).BuildWorld();
  RETURN_IF_ERROR(Invalid(world.status()));
  if ((*world)->stats().nodes != node_count) return Invalid("an edge's end is not a node");
  return world;
}

absl::StatusOr<Delta> DecodeDelta(std::size_t part_count, PartSource source) {
  if (part_count == 0) return Invalid("there is none");
  Delta delta;
  stored::Part part;
  for (std::size_t number = 0; number < part_count; ++number) {
    ASSIGN_OR_RETURN(const std::string bytes, source(number));
    RETURN_IF_ERROR(Unpack(bytes, part));
    if (part.has_tick()) return Invalid("a delta has a tick");
    for (const KindAdapter* adapter : ListKindAdapters())
      RETURN_IF_ERROR(Invalid(adapter->DecodeChanges(part, delta)));
  }
  return delta;
}

}  // namespace waypost
