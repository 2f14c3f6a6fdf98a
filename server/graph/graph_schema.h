// The rules that a kind of graph adds to those of Graph, and the graph's unit of cost.

#ifndef WAYPOST_SERVER_GRAPH_GRAPH_SCHEMA_H_
#define WAYPOST_SERVER_GRAPH_GRAPH_SCHEMA_H_

#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "common/status_macros.h"
#include "server/graph/types.h"

namespace waypost {

// Immutable, and shared by all versions of a graph. This base class adds no rule.
class GraphSchema {
 public:
  explicit GraphSchema(TickScale scale) : scale_(scale) {}
  virtual ~GraphSchema() = default;

  const TickScale& scale() const { return scale_; }

  virtual absl::Status CheckNode(const Node& /*node*/) const { return absl::OkStatus(); }
  virtual absl::Status CheckEdge(const Edge& /*edge*/) const { return absl::OkStatus(); }
  virtual absl::Status CheckProfile(const Profile& profile) const {
    RETURN_IF_ERROR(profile.Check());
    if (profile.size == 1) return absl::OkStatus();
    return absl::InvalidArgumentError(
        absl::StrCat("profile.size is ", profile.size, "; a size above 1 requires a grid"));
  }

  // Whether an edge may lead to an id that is not a node.
  virtual bool AllowsWaitingEdges() const { return false; }
  // Whether users' nodes exist outside the Graph, whose own are only the ends of its edges.
  virtual bool HasImplicitNodes() const { return false; }
  // Returns a position for every id, or for none.
  virtual std::optional<Position> GetImpliedPosition(NodeId /*id*/) const { return std::nullopt; }
  virtual std::string FormatNodeId(NodeId id) const { return absl::StrCat(Number(id)); }

 private:
  TickScale scale_;
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_GRAPH_GRAPH_SCHEMA_H_
