// All the Protobuf of one kind of graph, for the API and for the store.

#ifndef WAYPOST_SERVER_KINDS_KIND_ADAPTER_H_
#define WAYPOST_SERVER_KINDS_KIND_ADAPTER_H_

#include <cstddef>
#include <generator>
#include <memory>

#include "absl/status/statusor.h"
#include "server/kinds/part.pb.h"
#include "server/kinds/world_builder.h"
#include "server/kinds/world_editor.h"
#include "waypost/v1/graph_service.pb.h"

namespace waypost {

// Each resumption adds one item to a message, and yields about its size in bytes. Between items,
// the caller may send the message and clear it.
using ItemEncoder = std::generator<std::size_t, void, std::allocator<std::byte>>;

// An adapter owns some fields of each message. Every adapter is called for every message, in the
// order of the registry, and handles only those fields. Stateless.
class KindAdapter {
 public:
  // These return null if the header is another kind's.
  virtual absl::StatusOr<std::unique_ptr<WorldBuilder>> CreateBuilder(const v1::GraphHeader& header,
                                                                      TickScale scale) const = 0;
  virtual absl::StatusOr<std::unique_ptr<WorldBuilder>> CreateBuilder(const stored::Part& header,
                                                                      TickScale scale) const = 0;

  // These refuse the kind's items if `builder` is another kind's.
  virtual absl::Status DecodeItems(const v1::CreateGraphRequest& part,
                                   WorldBuilder& builder) const = 0;
  virtual absl::Status DecodeItems(const stored::Part& part, WorldBuilder& builder) const = 0;
  // Returns null if the change is another kind's. An invalid change fails when it is applied, so
  // that errors come in the order of the batch.
  virtual EditOperation DecodeChange(const v1::Change& change) const = 0;
  virtual absl::Status DecodeChanges(const stored::Part& part, Delta& delta) const = 0;

  virtual void EncodeInfo(const World& world, v1::GraphInfo& info) const = 0;
  // The arguments must outlive the encoders.
  virtual ItemEncoder EncodeItems(const World& world, v1::ExportGraphResponse& part) const = 0;
  // Sets the kind's header before its first item.
  virtual ItemEncoder EncodeItems(const World& world, stored::Part& part) const = 0;
  // Between them, the adapters yield once for each of Delta::size.
  virtual ItemEncoder EncodeChanges(const Delta& delta, const GraphSchema& schema,
                                    v1::Event& event) const = 0;
  virtual ItemEncoder EncodeChanges(const Delta& delta, stored::Part& part) const = 0;

 protected:
  ~KindAdapter() = default;
};

// Bounds on the size of an item, but for its names and tags: in the API, and in the store.
inline constexpr std::size_t kItemBytes = 48;
inline constexpr std::size_t kStoredItemBytes = 12;

}  // namespace waypost

#endif  // WAYPOST_SERVER_KINDS_KIND_ADAPTER_H_
