// Shortest paths on the index.

#ifndef WAYPOST_SERVER_INDEX_INDEX_SEARCH_H_
#define WAYPOST_SERVER_INDEX_INDEX_SEARCH_H_

#include <span>
#include <vector>

#include "server/index/block_product.h"
#include "server/index/climb.h"
#include "server/index/separator_tree.h"
#include "server/index/unpacker.h"
#include "server/search/path.h"

namespace waypost {

// The costs between some seeds and the own nodes of every cell above them. With one for each start
// and each goal, a pair costs only a pass over the cells that the two share.
struct HubLabel {
  struct Part {
    Address address;
    std::size_t first;
    std::size_t size;
  };

  // Returns the cheapest cost from this label's seeds to those of `goal`, as in Path.
  Ticks CostTo(const HubLabel& goal) const;

  std::vector<Part> parts;  // In order of address.
  std::vector<Ticks> costs;
  std::uint64_t expanded = 0;
};

// Holds only working memory. Reuse one per thread.
class IndexSearch {
 public:
  // Returns the cheapest cost from any start to any goal, with no nodes. Takes any costs, negative
  // cycles included, but several seeds on a side only if no cost is negative. Its work is bounded
  // by the tables above the seeds, so it needs no deadline.
  Path FindCost(const SeparatorTree& tree, std::span<const Seed> starts,
                std::span<const Seed> goals);
  Path FindCost(const SeparatorTree& tree, NodeIndex from, NodeIndex to) {
    return FindCost(tree, std::array{Seed{from}}, std::array{Seed{to}});
  }

  // As FindCost, with the nodes.
  Path FindPath(const SeparatorTree& tree, std::span<const Seed> starts,
                std::span<const Seed> goals);
  Path FindPath(const SeparatorTree& tree, NodeIndex from, NodeIndex to) {
    return FindPath(tree, std::array{Seed{from}}, std::array{Seed{to}});
  }

  // `direction` is kForward for starts. Seeds are as for FindCost, but there may be none.
  HubLabel Label(const SeparatorTree& tree, std::span<const Seed> seeds, Direction direction);

 private:
  // The best walk so far: each climb's stop at the highest cell that it visits, and where it last
  // leaves that cell.
  struct Meeting {
    Ticks cost = kUnreachable;
    int forward_stop = 0;
    int backward_stop = 0;
    Slot exit = 0;
  };

  void Join(int forward_stop, int backward_stop);

  Climb forward_{kForward};
  Climb backward_{kBackward};
  Meeting best_;
  std::uint64_t joined_rows_ = 0;
  BlockProduct product_;
  std::vector<Ticks> joined_;
  std::vector<Hop> hops_;
  std::vector<NodeIndex> nodes_;
  std::vector<NodeIndex> tail_;
  Unpacker unpacker_;
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_INDEX_INDEX_SEARCH_H_
