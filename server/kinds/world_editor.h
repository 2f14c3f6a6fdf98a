// Turns a batch of operations on one world into a Delta.

#ifndef WAYPOST_SERVER_KINDS_WORLD_EDITOR_H_
#define WAYPOST_SERVER_KINDS_WORLD_EDITOR_H_

#include <functional>
#include <utility>

#include "absl/status/statusor.h"
#include "common/status_macros.h"
#include "server/graph/editor.h"
#include "server/kinds/world.h"

namespace waypost {

class WorldEditor : public GraphEditor {
 public:
  using GraphEditor::GraphEditor;

  // These see the batch so far. `field` names the reference in an error.
  virtual absl::StatusOr<NodeId> ResolveNode(const NodeRef& ref, const char* field) const = 0;
  // The head may be an id that the edge waits for. One that `is_removal` may wait for any.
  virtual absl::StatusOr<NodeId> ResolveEdgeHead(const NodeRef& ref, bool /*is_removal*/) const {
    return ResolveNode(ref, "to");
  }
  // Refuses to add, remove, rename or move nodes, if the kind does not allow that.
  virtual absl::Status CheckNodesAreEditable() const { return absl::OkStatus(); }

  // Replaces GraphEditor::Finish.
  virtual absl::StatusOr<Delta> CreateDelta() && {
    ASSIGN_OR_RETURN(GraphDelta delta, std::move(*this).Finish());
    return Delta{std::move(delta)};
  }
};

// One change of an edit. It holds only plain values. After an error, the editor is good only for
// destruction.
using EditOperation = std::function<absl::Status(WorldEditor&)>;

}  // namespace waypost

#endif  // WAYPOST_SERVER_KINDS_WORLD_EDITOR_H_
