// The priority queue of Dijkstra's algorithm and A*.

#ifndef WAYPOST_SERVER_SEARCH_FRONTIER_H_
#define WAYPOST_SERVER_SEARCH_FRONTIER_H_

#include <queue>
#include <vector>

#include "server/search/search_tree.h"

namespace waypost {

// The nodes of `tree` that wait to be expanded. A node whose cost improves is simply pushed again,
// which reopens it if it was expanded, and leaves a stale entry if it was not.
class Frontier {
 public:
  explicit Frontier(const SearchTree& tree) : tree_(tree) {}

  void Push(NodeIndex node, Ticks priority) {
    heap_.push({.priority = priority, .cost = tree_.cost(node), .node = node});
  }

  // Skips stale entries, and returns the lowest priority left, or kUnreachable if there is none.
  Ticks Lowest() {
    while (!heap_.empty() && heap_.top().cost != tree_.cost(heap_.top().node)) heap_.pop();
    return heap_.empty() ? kUnreachable : heap_.top().priority;
  }

  // Removes and returns the node that Lowest() has just found.
  NodeIndex Pop() {
    const NodeIndex node = heap_.top().node;
    heap_.pop();
    return node;
  }

  std::size_t size() const { return heap_.size(); }

 private:
  struct Entry {
    Ticks priority;
    Ticks cost;
    NodeIndex node;

    // Among equals, the node farthest along goes first, so that A* does not sweep a whole plateau.
    bool operator<(const Entry& other) const {
      return priority != other.priority ? priority > other.priority : cost < other.cost;
    }
  };

  const SearchTree& tree_;
  std::priority_queue<Entry> heap_;
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_SEARCH_FRONTIER_H_
