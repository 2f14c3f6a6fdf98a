// The working memory of a search from one node.

#ifndef WAYPOST_SERVER_SEARCH_SEARCH_TREE_H_
#define WAYPOST_SERVER_SEARCH_SEARCH_TREE_H_

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "server/graph/types.h"

namespace waypost {

// The best known cost and parent of each node. Reuse one per thread: resetting costs only as much
// as the last search did. Labels are allocated in pages, so memory is in proportion to what the
// largest search reached, plus a page table of one pointer for each 256 nodes.
class SearchTree {
 public:
  // Forgets the last search, and starts one at `root` among `index_limit` nodes.
  void Reset(std::size_t index_limit, NodeIndex root) {
    for (const NodeIndex node : reached_) GetLabel(node) = {};
    reached_.clear();
    for (const NodeIndex page_index : mapped_page_indices_) page_table_[page_index] = &blank_page_;
    mapped_page_indices_.clear();
    const std::size_t page_count = index_limit / kPageSize + 1;
    if (page_table_.size() < page_count) page_table_.resize(page_count, &blank_page_);
    Improve(root, 0, kNoNode);
  }

  Ticks cost(NodeIndex node) const { return GetLabel(node).cost; }
  NodeIndex parent(NodeIndex node) const { return GetLabel(node).parent; }
  bool was_expanded(NodeIndex node) const { return GetLabel(node).expanded; }
  // Requires that `node` was reached.
  void MarkExpanded(NodeIndex node) { GetLabel(node).expanded = true; }

  // The nodes with a cost, in the order in which they first got one.
  const std::vector<NodeIndex>& reached() const { return reached_; }

  // Records a way to `node` if it is strictly cheaper, and says whether it was. Costs saturate at
  // kMaxSum, far past the exact range, so no sum wraps.
  bool Improve(NodeIndex node, Ticks cost, NodeIndex parent) {
    cost = std::min(cost, kMaxSum);
    const Ticks old_cost = GetLabel(node).cost;
    if (cost >= old_cost) return false;
    if (old_cost == kUnreachable) {
      if (page_table_[node / kPageSize] == &blank_page_) MapPage(node / kPageSize);
      reached_.push_back(node);
    }
    Label& label = GetLabel(node);
    label.cost = cost;
    label.parent = parent;
    return true;
  }

  // Returns the nodes from the root to `node`, which must have been reached.
  std::vector<NodeIndex> PathTo(NodeIndex node) const {
    std::vector<NodeIndex> nodes;
    for (; node != kNoNode; node = GetLabel(node).parent) nodes.push_back(node);
    std::ranges::reverse(nodes);
    return nodes;
  }

  std::size_t bytes() const {
    return pages_.size() * sizeof(Page) + page_table_.size() * sizeof(void*) +
           reached_.capacity() * sizeof(NodeIndex);
  }

 private:
  static constexpr NodeIndex kPageSize = 256;

  struct Label {
    Ticks cost = kUnreachable;
    NodeIndex parent = kNoNode;
    bool expanded = false;
  };
  // Without the padding, pages would lie 4 KiB apart, and a grid's column in one cache set.
  using Page = std::array<Label, kPageSize + kPageSize / 4>;

  Label& GetLabel(NodeIndex node) const {
    return (*page_table_[node / kPageSize])[node % kPageSize];
  }

  [[gnu::noinline]] void MapPage(NodeIndex page_index) {
    if (mapped_page_indices_.size() == pages_.size()) pages_.push_back(std::make_unique<Page>());
    page_table_[page_index] = pages_[mapped_page_indices_.size()].get();
    mapped_page_indices_.push_back(page_index);
  }

  // Every unmapped entry points here, so that a read needs no branch. Never written.
  static Page blank_page_;

  std::vector<Page*> page_table_;
  std::vector<std::unique_ptr<Page>> pages_;  // The mapped pages first; the rest are blank.
  std::vector<NodeIndex> mapped_page_indices_;
  std::vector<NodeIndex> reached_;
};

inline constinit SearchTree::Page SearchTree::blank_page_;

}  // namespace waypost

#endif  // WAYPOST_SERVER_SEARCH_SEARCH_TREE_H_
