// An array whose copies share memory.

#ifndef WAYPOST_SERVER_GRAPH_PERSISTENT_ARRAY_H_
#define WAYPOST_SERVER_GRAPH_PERSISTENT_ARRAY_H_

#include <array>
#include <cstddef>
#include <memory>
#include <vector>

namespace waypost {

// Returns `*shared` for writing, after making or copying it if it is missing or has other owners.
// Whatever `shared` was copied from must outlive the call, so that a count of one means "ours".
template <typename T>
T& Unshare(std::shared_ptr<T>& shared) {
  if (shared.use_count() != 1)
    shared = shared ? std::make_shared<T>(*shared) : std::make_shared<T>();
  return *shared;
}

// An unbounded array of T(), stored as a tree of three levels. A copy costs O(1), and a write
// copies only the blocks above its element. Distinct copies may be used from distinct threads.
template <typename T, std::size_t kLeafSize = 512>
class PersistentArray {
 public:
  const T& operator[](std::size_t index) const {
    static const T kDefault{};
    const std::size_t branch = index / kBranchSpan;
    if (!root_ || branch >= root_->size() || !(*root_)[branch]) return kDefault;
    const Leaf* leaf = (*(*root_)[branch])[index / kLeafSize % kBranchSize].get();
    return leaf ? (*leaf)[index % kLeafSize] : kDefault;
  }

  T& Mutable(std::size_t index) {
    Root& root = Unshare(root_);
    const std::size_t branch = index / kBranchSpan;
    if (branch >= root.size()) root.resize(branch + 1);
    return Unshare(Unshare(root[branch])[index / kLeafSize % kBranchSize])[index % kLeafSize];
  }

 private:
  static constexpr std::size_t kBranchSize = 64;
  static constexpr std::size_t kBranchSpan = kBranchSize * kLeafSize;
  using Leaf = std::array<T, kLeafSize>;
  using Branch = std::array<std::shared_ptr<Leaf>, kBranchSize>;
  using Root = std::vector<std::shared_ptr<Branch>>;

  std::shared_ptr<Root> root_;
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_GRAPH_PERSISTENT_ARRAY_H_
