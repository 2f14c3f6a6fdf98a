#include "benchmarks/live_graph.h"

#include <cmath>
#include <thread>

#include "benchmarks/report.h"
#include "server/kinds/chunk_world/chunk_editor.h"
#include "server/query/path_plan.h"
#include "server/query/reachability_query.h"
#include "server/store/open.h"

namespace waypost::benchmark {
namespace {

void Scale(WorldEditor& editor, NodeIndex a, NodeIndex b, double factor) {
  const Graph& graph = editor.graph();
  for (const auto& [tail, head] : {std::pair(a, b), std::pair(b, a)}) {
    for (const Arc& arc : graph.ArcsBetween(tail, head)) {
      editor.SetEdge({graph.id(tail), graph.id(head), arc.key, std::llround(arc.cost * factor)});
    }
  }
}

// Adds a two-way road that costs its length.
void Connect(WorldEditor& editor, const Node& a, const Node& b) {
  const Position p = a.position.value_or(Position{});
  const Position q = b.position.value_or(Position{});
  const Ticks cost = OrDie(editor.scale().ToTicks(1 + std::hypot(p[0] - q[0], p[1] - q[1])));
  editor.SetEdge({a.id, b.id, 0, cost});
  editor.SetEdge({b.id, a.id, 0, cost});
}

}  // namespace

LiveCatalog::LiveCatalog(const std::string& location)
    : catalog(OrDie(Catalog::Open(OrDie(OpenStore(location))))),
      background_tasks(*catalog, [](const char*, const absl::Status& status) { OrDie(status); }) {}

double LiveCatalog::Edit(const std::string& name,
                         absl::FunctionRef<void(WorldEditor&)> describe) const {
  const auto describe_ok = [&](WorldEditor& editor) {
    describe(editor);
    return absl::OkStatus();
  };
  return Seconds([&] { OrDie(catalog->Edit(name, describe_ok, {}, {})); });
}

void LiveCatalog::AwaitRenewal(const std::string& name) const {
  for (int i = 0; i < 6000 && OrDie(catalog->Pin(name))->NeedsRebuild(); ++i) {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
}

void RandomEdits::ChangeCost(WorldEditor& editor) {
  const NodeIndex node = AnyNodeWithRoads(editor.graph());
  Scale(editor, node, Wander(editor.graph(), node, 1), random_() % 2 == 0 ? 0.5 : 2);
}

void RandomEdits::Obstruct(WorldEditor& editor, std::span<const NodeIndex> route) {
  const std::size_t step = random_() % (route.size() - 1);
  Scale(editor, route[step], route[step + 1], 2);
}

void RandomEdits::ChangeTopology(WorldEditor& editor) {
  const Graph& graph = editor.graph();
  const NodeIndex index = AnyNodeWithRoads(graph);
  const auto at = [&](NodeIndex i) {
    return Node{.id = graph.id(i), .position = graph.position(i)};
  };
  const Node node = at(index);
  const Node near = at(Wander(graph, index, 4));
  const NodeId neighbour = graph.id(Wander(graph, index, 1));
  switch (random_() % 4) {
    case 0: {
      // Any free id will do. In a chunk world it must be a cell, so take one in the same chunk.
      Node added{.id = NodeId{random_()}, .position = node.position};
      if (const auto* const chunk_editor = dynamic_cast<ChunkEditor*>(&editor)) {
        added.id = NodeAt(ChunkOf(node.id), random_() % chunk_editor->chunk_size(),
                          random_() % chunk_editor->chunk_size());
        added.position = PositionOf(added.id, chunk_editor->chunk_size());
      }
      OrDie(editor.SetNode(added));
      Connect(editor, added, node);
      Connect(editor, added, near);
      return Connect(editor, added, at(Wander(graph, index, 2)));
    }
    case 1:
      return editor.RemoveNode(node.id);
    case 2:
      return Connect(editor, node, near);
    default:
      editor.RemoveEdge(node.id, neighbour, 0);
      editor.RemoveEdge(neighbour, node.id, 0);
  }
}

NodeIndex RandomEdits::AnyNodeWithRoads(const Graph& graph) {
  for (;;) {
    const NodeIndex node = random_() % graph.index_limit();
    if (!graph.OutArcs(node).empty()) return node;
  }
}

// Turns back only at a dead end.
NodeIndex RandomEdits::Wander(const Graph& graph, NodeIndex from, int steps) {
  for (NodeIndex before = kNoNode; steps > 0 && !graph.OutArcs(from).empty(); --steps) {
    const std::span<const Arc> arcs = graph.OutArcs(from);
    const std::size_t pick = random_() % arcs.size();
    before = std::exchange(from, arcs[(pick + (arcs[pick].head == before)) % arcs.size()].head);
  }
  return from;
}

std::vector<double> TimePaths(const Catalog& catalog, const std::string& name, const Pairs& pairs) {
  std::vector<double> seconds;
  seconds.reserve(pairs.size());
  for (const auto& pair : pairs) {
    seconds.push_back(Seconds([&] {
      const SnapshotPtr snapshot = OrDie(catalog.Pin(name));
      OrDie(FindPath(*snapshot, {pair.first, pair.second, SelectAlgorithm(*snapshot)}, {}));
    }));
  }
  return seconds;
}

}  // namespace waypost::benchmark
