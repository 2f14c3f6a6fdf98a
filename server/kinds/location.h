// How a request refers to a node, and what that resolves to.

#ifndef WAYPOST_SERVER_KINDS_LOCATION_H_
#define WAYPOST_SERVER_KINDS_LOCATION_H_

#include <cstdint>
#include <optional>
#include <string>
#include <variant>

#include "server/graph/types.h"

namespace waypost {

// As Near in proto/waypost/v1/types.proto.
struct NearRef {
  bool operator==(const NearRef&) const = default;

  Position position{};
  std::optional<double> max_distance;
  std::optional<double> max_height;
};

// Unset, an id, a name, or a position.
using NodeRef = std::variant<std::monostate, NodeId, std::string, NearRef>;

inline bool IsNearRef(const NodeRef& ref) { return std::holds_alternative<NearRef>(ref); }

// An end of a query.
struct Location {
  // NOLINTNEXTLINE(google-explicit-constructor): a node is a location.
  Location(NodeIndex index = 0) : node(index) {}
  bool operator==(const Location&) const = default;

  NodeIndex node;
  std::optional<Position> point;  // Within the node, in a world whose nodes are areas.
};

// A part of a streamed world that is not in memory.
struct UnloadedRegion {
  std::int32_t x;
  std::int32_t y;
  Position position;  // Of the node that was referred to.
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_KINDS_LOCATION_H_
