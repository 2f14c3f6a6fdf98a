// Worlds and deltas as sequences of parts of about 1 MB, for any database to hold.

#ifndef WAYPOST_SERVER_STORE_CODEC_H_
#define WAYPOST_SERVER_STORE_CODEC_H_

#include <cstddef>
#include <memory>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "server/kinds/world.h"

namespace waypost {

// Takes the next part.
using PartSink = absl::FunctionRef<absl::Status(std::string)>;
// Returns the part with the given number, counting from zero.
using PartSource = absl::FunctionRef<absl::StatusOr<std::string>(std::size_t)>;

// These make at least one part, hold one at a time, and stop at the sink's first error.
absl::Status Encode(const World& world, PartSink sink);
absl::Status Encode(const Delta& delta, PartSink sink);

// These ask for each part once, in order. Whatever is not a valid world or delta is DATA_LOSS. The
// graph's indices are in order of id.
absl::StatusOr<WorldPtr> DecodeWorld(std::size_t part_count, PartSource source,
                                     const Deadline& deadline = {});
absl::StatusOr<Delta> DecodeDelta(std::size_t part_count, PartSource source);
absl::StatusOr<std::shared_ptr<const GraphSchema>> DecodeSchema(const std::string& first_part);

// The number of items that Encode writes.
inline std::size_t CountChanges(const World& world) { return world.CountStoredItems(); }
inline std::size_t CountChanges(const WorldPtr& world) { return world->CountStoredItems(); }
inline std::size_t CountChanges(const Delta& delta) { return delta.size(); }

}  // namespace waypost

#endif  // WAYPOST_SERVER_STORE_CODEC_H_
