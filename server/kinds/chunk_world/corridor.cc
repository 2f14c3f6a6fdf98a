#include "server/kinds/chunk_world/corridor.h"

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <ranges>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "common/status_macros.h"
#include "server/kinds/chunk_world/chunk_world.h"
#include "server/search/astar.h"
#include "server/search/bellman_ford.h"

namespace waypost {
namespace {

Ticks Manhattan(ChunkId a, ChunkId b) {
  return std::abs(ChunkX(a) - ChunkX(b)) + std::abs(ChunkY(a) - ChunkY(b));
}

// The grid of chunks, as a graph in which each chunk's first node stands for it.
class ChunkGrid {
 public:
  explicit ChunkGrid(const Graph& graph) : graph_(graph) {}

  std::size_t index_limit() const { return graph_.index_limit(); }
  ChunkId ChunkAt(NodeIndex node) const { return ChunkOf(graph_.id(node)); }
  NodeIndex FirstOf(ChunkId chunk) const {
    NodeIndex first = kNoNode;
    ForEachInChunk(graph_, chunk, [&](NodeIndex node) { return (first = node) == kNoNode; });
    return first;
  }

  absl::InlinedVector<Arc, 4> OutArcs(NodeIndex first) const {
    const ChunkId chunk = ChunkAt(first);
    absl::InlinedVector<Arc, 4> steps;
    ForEachInChunk(graph_, chunk, [&](NodeIndex node) {
      for (const Arc& arc : graph_.OutArcs(node)) {
        const ChunkId next = ChunkAt(arc.head);
        const auto is_next = [&](const Arc& step) { return ChunkAt(step.head) == next; };
        if (Manhattan(chunk, next) != 1 || graph_.IsAwaited(arc.head) ||
            std::ranges::any_of(steps, is_next))
          continue;
        steps.push_back({.cost = 1, .head = FirstOf(next)});
      }
      return true;
    });
    return steps;
  }

 private:
  const Graph& graph_;
};

// The roads inside one chunk, as a graph of its own.
class ChunkInterior {
 public:
  ChunkInterior(const Graph& graph, ChunkId chunk) {
    ForEachInChunk(graph, chunk, [&](NodeIndex node) {
      locals_.emplace(node, nodes_.size());
      nodes_.push_back(node);
      return true;
    });
    for (const NodeIndex node : nodes_) {
      for (const Arc& arc : graph.OutArcs(node)) {
        if (const auto head = locals_.find(arc.head); head != locals_.end())
          arcs_.push_back({arc.cost, head->second});
      }
      begin_.push_back(arcs_.size());
    }
  }

  std::size_t index_limit() const { return nodes_.size(); }
  std::span<const Arc> OutArcs(NodeIndex local) const {
    return std::span(arcs_).subspan(begin_[local], begin_[local + 1] - begin_[local]);
  }
  NodeIndex local(NodeIndex node) const { return locals_.at(node); }
  NodeIndex global(NodeIndex local) const { return nodes_[local]; }

 private:
  std::vector<NodeIndex> nodes_;
  absl::flat_hash_map<NodeIndex, NodeIndex> locals_;
  std::vector<std::size_t> begin_ = {0};
  std::vector<Arc> arcs_;
};

// One chunk of the corridor, searched from its entries.
struct Stage {
  Stage(const Graph& graph, ChunkId chunk) : interior(graph, chunk), search(interior) {}

  ChunkInterior interior;
  BellmanFord<ChunkInterior> search;
};

// The best way found to a node at which the corridor enters a chunk.
struct Entrance {
  Ticks cost = kUnreachable;
  NodeIndex exit = kNoNode;  // Where it leaves the chunk before.
};

class CorridorSearch {
 public:
  CorridorSearch(const Graph& graph, NodeIndex from, const Deadline& deadline)
      : graph_(graph), deadline_(deadline) {
    Stage& first = stages_.emplace_back(graph, ChunkOf(graph.id(from)));
    first.search.AddSource(first.interior.local(from));
  }

  // Carries the costs at the last chunk's entries to those of `chunk`.
  absl::Status Enter(ChunkId chunk) {
    Stage& last = stages_.back();
    Stage& next = stages_.emplace_back(graph_, chunk);
    for (NodeIndex local = 0; local < last.interior.index_limit(); ++local) {
      const NodeIndex exit = last.interior.global(local);
      for (const Arc& road : graph_.OutArcs(exit)) {
        if (ChunkOf(graph_.id(road.head)) != chunk || graph_.IsAwaited(road.head)) continue;
        ASSIGN_OR_RETURN(const Ticks inside, CostTo(last, local));
        Entrance& entry = entries_[road.head];
        if (Chain(inside, road.cost) < entry.cost) entry = {inside + road.cost, exit};
      }
    }
    for (NodeIndex local = 0; local < next.interior.index_limit(); ++local) {
      const auto entry = entries_.find(next.interior.global(local));
      if (entry != entries_.end() && IsFinite(entry->second.cost))
        next.search.AddSource(local, entry->second.cost);
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Path> Finish(NodeIndex to) {
    Path path;
    ASSIGN_OR_RETURN(path.cost, CostTo(stages_.back(), stages_.back().interior.local(to)));
    for (Stage& stage : stages_ | std::views::reverse) {
      path.expanded += stage.search.expanded();
      if (path.cost == kUnreachable) continue;
      ASSIGN_OR_RETURN(const Path inside, stage.search.PathTo(stage.interior.local(to), deadline_));
      for (const NodeIndex local : inside.nodes | std::views::reverse)
        path.nodes.push_back(stage.interior.global(local));
      to = entries_[path.nodes.back()].exit;
    }
    std::ranges::reverse(path.nodes);
    return path;
  }

 private:
  absl::StatusOr<Ticks> CostTo(Stage& stage, NodeIndex local) const {
    ASSIGN_OR_RETURN(const Ticks cost, stage.search.CostTo(local, deadline_));
    if (cost == kNoFiniteCost) {
      return absl::FailedPreconditionError(
          "algorithm: the corridor holds a negative cycle; use auto");
    }
    if (IsFinite(cost) && std::abs(cost) >= kMaxSum) {
      return absl::OutOfRangeError("a total in the corridor is past the exact range");
    }
    return cost;
  }

  const Graph& graph_;
  const Deadline& deadline_;
  std::deque<Stage> stages_;
  absl::flat_hash_map<NodeIndex, Entrance> entries_;
};

}  // namespace

absl::StatusOr<Path> FindCorridorPath(const Graph& graph, NodeIndex from, NodeIndex to,
                                      const Deadline& deadline, SearchTree& tree) {
  const ChunkGrid grid(graph);
  const ChunkId goal = grid.ChunkAt(to);
  const auto estimate = [&](NodeIndex first) { return Manhattan(grid.ChunkAt(first), goal); };
  ASSIGN_OR_RETURN(const Path corridor, AStar(grid, grid.FirstOf(grid.ChunkAt(from)),
                                              grid.FirstOf(goal), estimate, 1, deadline, tree));
  if (corridor.cost == kUnreachable) return Path{.expanded = corridor.expanded};

  CorridorSearch search(graph, from, deadline);
  for (std::size_t i = 1; i < corridor.nodes.size(); ++i) {
    RETURN_IF_ERROR(deadline.Poll(i));
    // Each stage keeps its search.
    if (i % 16 == 15) RETURN_IF_ERROR(deadline.CheckMemory());
    RETURN_IF_ERROR(search.Enter(grid.ChunkAt(corridor.nodes[i])));
  }
  ASSIGN_OR_RETURN(Path path, search.Finish(to));
  path.expanded += corridor.expanded;
  return path;
}

}  // namespace waypost
