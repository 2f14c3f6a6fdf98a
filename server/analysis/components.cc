#include "server/analysis/components.h"

#include <algorithm>
#include <utility>

#include "server/analysis/disjoint_sets.h"
#include "server/search/graph_concept.h"

namespace waypost {
namespace {

// Tarjan's algorithm, with one word a vertex. Returns some number for each vertex's component.
absl::StatusOr<std::vector<std::uint32_t>> Tarjan(const Digraph& graph, const Deadline& deadline) {
  // A vertex's mark is 0, then its place in the search, and at last its component, counted down
  // from the top so that it lowers nothing.
  struct State {
    std::uint32_t mark;
    std::uint32_t begin;  // Copied here to share the mark's cache miss.
  };
  struct Frame {
    Vertex vertex;
    std::uint32_t next;
    std::uint32_t end;
    std::uint32_t low;
  };
  ASSIGN_OR_RETURN(
      const Deadline reserved,
      deadline.Reserve(graph.size() * (sizeof(State) + sizeof(Frame) + 2 * sizeof(Vertex))));
  std::vector<State> states(graph.begin.size());
  for (std::size_t i = 0; i < states.size(); ++i) states[i].begin = graph.begin[i];
  std::vector<Frame> frames;
  std::vector<Vertex> open;
  frames.reserve(graph.size());
  open.reserve(graph.size());
  std::uint32_t place = 0;
  std::uint32_t finished_count = 0;
  std::uint32_t component = kNoVertex;
  const auto enter = [&](Vertex vertex) {
    const Frame frame{vertex, states[vertex].begin, states[vertex + 1].begin, ++place};
    states[vertex].mark = place;
    open.push_back(vertex);
    const std::span<const Vertex> heads(graph.heads.data() + frame.next, frame.end - frame.next);
    ForEachInGroups<8>(heads, [&](Vertex head, bool) {
      const State state = states[head];
      __builtin_prefetch(graph.heads.data() + (state.mark == 0 ? state.begin : frame.next));
    });
    return frame;
  };
  for (Vertex root = 0; root < graph.size(); ++root) {
    if (states[root].mark != 0) continue;
    RETURN_IF_ERROR(reserved.PollTime(place));
    for (Frame frame = enter(root);;) {
      if (frame.next < frame.end) {
        const Vertex head = graph.heads[frame.next++];
        if (const std::uint32_t mark = states[head].mark) {
          frame.low = std::min(frame.low, mark);
        } else {
          RETURN_IF_ERROR(reserved.PollTime(place));
          frames.push_back(frame);
          frame = enter(head);
        }
        continue;
      }
      if (frame.low == states[frame.vertex].mark) {
        for (Vertex last = kNoVertex; last != frame.vertex; open.pop_back())
          states[last = open.back()].mark = component;
        --component;
      }
      if (frames.empty()) break;
      RETURN_IF_ERROR(reserved.PollTime(++finished_count));
      frames.back().low = std::min(frames.back().low, frame.low);
      frame = frames.back();
      frames.pop_back();
    }
  }
  std::vector<std::uint32_t> labels(graph.size());
  for (Vertex vertex = 0; vertex < graph.size(); ++vertex)
    labels[vertex] = kNoVertex - states[vertex].mark;
  return labels;
}

}  // namespace

absl::StatusOr<Components> Components::Strong(const Digraph& graph, const Deadline& deadline) {
  Components found;
  ASSIGN_OR_RETURN(found.labels, Tarjan(graph, deadline));
  std::vector<std::uint32_t> numbers;
  RETURN_IF_ERROR(ResizeVector(numbers, graph.size(), deadline, kNoVertex));
  for (std::uint32_t& label : found.labels) {
    std::uint32_t& number = numbers[label];
    label = number = std::min(number, found.count);
    found.count += label == found.count;
  }
  return found;
}

absl::StatusOr<Components> Components::Weak(const Digraph& graph, const Deadline& deadline) {
  ASSIGN_OR_RETURN(const Deadline reserved, deadline.Reserve(graph.size() * sizeof(Vertex)));
  DisjointSets sets(graph.size());
  RETURN_IF_ERROR(
      graph.ForEachArc(reserved, [&](Vertex tail, Vertex head) { sets.Join(tail, head); }));
  Components found;
  found.labels = std::move(sets).Labels(found.count);
  return found;
}

absl::StatusOr<Digraph> Condense(const Digraph& graph, const Components& strong,
                                 const Deadline& deadline) {
  const auto for_each_reversed_arc = [&](auto visit) {
    return graph.ForEachArc(deadline, [&](Vertex tail, Vertex head) {
      if (strong.labels[tail] != strong.labels[head])
        visit(strong.labels[head], strong.labels[tail]);
    });
  };
  ASSIGN_OR_RETURN(const Digraph backward,
                   Digraph::FromArcs(strong.count, deadline, for_each_reversed_arc));
  return Digraph::FromArcs(strong.count, deadline, [&](auto visit) {
    std::vector<Vertex> last_head;
    RETURN_IF_ERROR(ResizeVector(last_head, strong.count, deadline, kNoVertex));
    return backward.ForEachArc(deadline, [&](Vertex head, Vertex tail) {
      if (std::exchange(last_head[tail], head) != head) visit(tail, head);
    });
  });
}

absl::StatusOr<Cycles> FindTangles(const Digraph& graph, const Components& strong,
                                   const Deadline& deadline) {
  // in_degrees, hubs, parents, queue, and the two vectors of the result.
  ASSIGN_OR_RETURN(const Deadline reserved, deadline.Reserve(6 * sizeof(Vertex) * graph.size()));
  std::vector<std::uint32_t> in_degrees(graph.size());
  RETURN_IF_ERROR(graph.ForEachArc(reserved, [&](Vertex, Vertex head) { ++in_degrees[head]; }));
  const auto keep_busier = [&](Vertex& best, Vertex vertex) {
    if (best == kNoVertex || in_degrees[vertex] > in_degrees[best]) best = vertex;
  };
  std::vector<Vertex> hubs(strong.count, kNoVertex);
  for (Vertex vertex = 0; vertex < graph.size(); ++vertex)
    keep_busier(hubs[strong.labels[vertex]], vertex);

  Cycles cycles;
  std::vector<Vertex> parents(graph.size(), kNoVertex);
  std::vector<Vertex> queue;
  std::uint64_t step = 0;
  for (const Vertex hub : hubs) {
    Vertex last = kNoVertex;
    queue = {hub};
    // Once the cycle has closed, the rest of that level may still close it as soon.
    for (std::size_t next = 0, end = 1; next < end; ++next) {
      RETURN_IF_ERROR(reserved.PollTime(++step));
      for (const Vertex head : graph.Heads(queue[next])) {
        if (head == hub) keep_busier(last, queue[next]);
        if (head == hub || strong.labels[head] != strong.labels[hub] || parents[head] != kNoVertex)
          continue;
        parents[head] = queue[next];
        queue.push_back(head);
      }
      if (next + 1 == end && last == kNoVertex) end = queue.size();
    }
    if (last == kNoVertex) continue;
    const std::size_t before = cycles.vertices.size();
    for (; last != kNoVertex; last = parents[last]) cycles.vertices.push_back(last);
    const std::span<Vertex> cycle = std::span(cycles.vertices).subspan(before);
    std::ranges::reverse(cycle);
    std::ranges::rotate(cycle, std::ranges::min_element(cycle));
    cycles.lengths.push_back(cycle.size());
  }
  return cycles;
}

}  // namespace waypost
