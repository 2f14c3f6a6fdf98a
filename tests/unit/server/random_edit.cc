#include "tests/unit/server/random_edit.h"

#include <algorithm>
#include <set>
#include <string>

namespace waypost::test {
namespace {

// Returns a node a few steps from `node` or, now and then, any node.
NodeId Near(Random& random, const Model& model, NodeId node) {
  if (random.OneIn(12)) return random.Pick(model.nodes).first;
  for (int step = random.Between(0, 4); step > 0; --step) {
    const std::ranges::subrange out(
        model.edges.lower_bound({node, NodeId{0}, 0}),
        model.edges.upper_bound({node, NodeId{UINT64_MAX}, UINT32_MAX}));
    if (out.empty()) break;
    node = std::get<1>(
        std::next(out.begin(), random.Between(0, std::ranges::distance(out) - 1))->first);
  }
  return node;
}

class Editing {
 public:
  Editing(Random& random, Costs costs, Model& model, GraphEditor& editor)
      : random_(random), costs_(costs), model_(model), editor_(editor) {}

  void Step() {
    const int kind = model_.nodes.empty() ? 0 : random_.Between(0, model_.edges.empty() ? 5 : 9);
    if (kind <= 1) return AddPiece();
    const NodeId node = random_.Pick(model_.nodes).first;
    if (kind == 2) return SetNode(node);
    if (kind == 3) return RemoveNodes(node);
    if (kind <= 5) return SetEdge(node, Near(random_, model_, node), random_.Between(0, 1));
    const auto [from, to, key] = random_.Pick(model_.edges).first;
    if (kind <= 7) return SetEdge(from, to, key);
    EXPECT_TRUE(editor_.RemoveEdge(from, to, key));
    EXPECT_FALSE(editor_.RemoveEdge(from, to, key));
    model_.edges.erase({from, to, key});
  }

 private:
  void SetNode(NodeId id) {
    Node node{.id = id, .name = random_.OneIn(2) ? "" : std::to_string(random_.Between(0, 20))};
    if (!random_.OneIn(30))
      node.position = {1.0 * random_.Between(0, 20), 1.0 * random_.Between(0, 20), 0};
    model_.nodes[id] = node;
    EXPECT_TRUE(editor_.SetNode(node).ok());
  }

  void SetEdge(NodeId from, NodeId to, EdgeKey key) {
    const Ticks cost = model_.edges[{from, to, key}] = RandomCost(random_, costs_);
    editor_.SetEdge({from, to, key, cost});
  }

  // A chain of new nodes, which may or may not hang from old ones. Ids are few, so they come back.
  void AddPiece() {
    std::optional<NodeId> last;
    if (!model_.nodes.empty() && !random_.OneIn(3)) last = random_.Pick(model_.nodes).first;
    const std::optional<NodeId> anchor = last;
    for (int count = random_.OneIn(8) ? random_.Between(2, 12) : 1; count > 0; --count) {
      const auto id = NodeId(random_.Between(0, 2000));
      SetNode(id);
      if (last) SetEdge(*last, id, 0);
      if (anchor && random_.OneIn(2)) SetEdge(id, Near(random_, model_, *anchor), 0);
      last = id;
    }
  }

  void RemoveNodes(NodeId id) {
    for (int count = random_.OneIn(8) ? 16 : 1; count > 0 && !model_.nodes.empty(); --count) {
      const NodeId next = Near(random_, model_, id);
      editor_.RemoveNode(id);
      model_.nodes.erase(id);
      std::erase_if(model_.edges, [&](const auto& edge) {
        return std::get<0>(edge.first) == id || std::get<1>(edge.first) == id;
      });
      if (std::exchange(id, next) == next) break;
    }
  }

  Random& random_;
  Costs costs_;
  Model& model_;
  GraphEditor& editor_;
};

}  // namespace

void RandomEdit(Random& random, Costs costs, Model& model, GraphEditor& editor) {
  Editing editing(random, costs, model, editor);
  for (int count = random.OneIn(4) ? random.Between(2, 8) : 1; count > 0; --count) editing.Step();
}

testing::AssertionResult Matches(const Model& model, const Graph& graph) {
  Model found;
  GraphStats stats;
  std::vector<std::pair<NodeIndex, NodeIndex>> forward, backward;
  const std::vector<NodeIndex> nodes = graph.NodesById();
  for (const NodeIndex node : nodes) {
    const Node& copy = found.nodes[graph.id(node)] = graph.node(node);
    stats.Count(copy, 1);
    bool named = copy.name.empty();
    graph.ForEachNamed(copy.name, [&](NodeIndex other) { return !(named |= other == node); });
    if (!named || graph.Find(copy.id) != node || !graph.Contains(node)) {
      return testing::AssertionFailure() << "node " << Number(copy.id) << " cannot be found";
    }
    for (const Arc& arc : graph.OutArcs(node)) {
      found.edges[{copy.id, graph.id(arc.head), arc.key}] = arc.cost;
      stats.Count(arc, 1);
      if (&arc == &graph.ArcsBetween(node, arc.head).front()) forward.emplace_back(node, arc.head);
    }
    for (const NodeIndex tail : graph.Tails(node)) backward.emplace_back(tail, node);
  }
  std::ranges::sort(forward);
  std::ranges::sort(backward);
  if (found.nodes != model.nodes || graph.Nodes().size() != nodes.size()) {
    return testing::AssertionFailure() << "the nodes differ";
  }
  if (!std::ranges::is_sorted(nodes, {}, [&](NodeIndex node) { return graph.id(node); })) {
    return testing::AssertionFailure() << "the nodes are out of order";
  }
  if (found.edges != model.edges) return testing::AssertionFailure() << "the edges differ";
  if (forward != backward) return testing::AssertionFailure() << "the tails differ";
  if (stats != graph.stats()) return testing::AssertionFailure() << "the stats differs";
  return testing::AssertionSuccess();
}

}  // namespace waypost::test
