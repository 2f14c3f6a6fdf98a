// Finds nodes by a 64-bit key: an id, or the hash of a name.

#ifndef WAYPOST_SERVER_GRAPH_NODE_LOOKUP_H_
#define WAYPOST_SERVER_GRAPH_NODE_LOOKUP_H_

#include <compare>
#include <cstdint>
#include <memory>
#include <vector>

#include "absl/functional/function_ref.h"
#include "server/graph/types.h"

namespace waypost {

// A sorted set of (key, node) whose copies share memory.
class NodeLookup {
 public:
  // Packed, because a large graph holds millions.
  struct [[gnu::packed, gnu::aligned(4)]] Entry {
    std::uint64_t key;
    NodeIndex node;

    friend bool operator<(const Entry& a, const Entry& b) {
      return a.key != b.key ? a.key < b.key : a.node < b.node;
    }
  };

  NodeLookup() = default;
  explicit NodeLookup(std::vector<Entry> entries);

  // These copy one block, and the list of blocks, if those are shared.
  void Insert(Entry entry);
  void Erase(Entry entry);  // Requires that it be there.

  // Visits, in order, the entries whose key is `first` or above, until `visit` returns false.
  void Scan(std::uint64_t first, absl::FunctionRef<bool(const Entry&)> visit) const;

 private:
  using Block = std::vector<Entry>;
  struct Link {
    Entry last;  // No entry of the block is above this, and every later block's entries are.
    std::shared_ptr<Block> block;
  };

  // Returns the link that `entry` belongs under, for writing. Requires that there be one.
  std::vector<Link>::iterator LinkFor(Entry entry);

  std::shared_ptr<std::vector<Link>> links_ = std::make_shared<std::vector<Link>>();
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_GRAPH_NODE_LOOKUP_H_
