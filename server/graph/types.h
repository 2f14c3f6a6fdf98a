// The plain values that graphs are made of.

#ifndef WAYPOST_SERVER_GRAPH_TYPES_H_
#define WAYPOST_SERVER_GRAPH_TYPES_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>

#include "common/limits.h"
#include "server/graph/profile.h"
#include "server/graph/ticks.h"

namespace waypost {

// A node's identity, chosen by the user.
enum class NodeId : std::uint64_t {};

constexpr std::uint64_t Number(NodeId id) { return static_cast<std::uint64_t>(id); }

// A node's place in one graph's arrays.
using NodeIndex = std::uint32_t;
inline constexpr NodeIndex kNoNode = std::numeric_limits<NodeIndex>::max();

// Tells parallel edges apart.
using EdgeKey = std::uint32_t;

using Position = std::array<double, 3>;

// An edge as its tail stores it.
struct Arc {
  Ticks cost;
  NodeIndex head;
  EdgeKey key;
};

// A node and an edge as users state them.
struct Node {
  bool operator==(const Node&) const = default;

  NodeId id{};
  std::string name;
  std::optional<Position> position;
};
struct Edge {
  bool operator==(const Edge&) const = default;

  NodeId from{};
  NodeId to{};
  EdgeKey key = 0;
  Ticks cost = 0;
  Tags tags;
};

inline constexpr std::size_t kMaxNodes = 1'000'000'000;
inline constexpr std::size_t kMaxEdges = 1'000'000'000;

}  // namespace waypost

#endif  // WAYPOST_SERVER_GRAPH_TYPES_H_
