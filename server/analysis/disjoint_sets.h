// Union-find.

#ifndef WAYPOST_SERVER_ANALYSIS_DISJOINT_SETS_H_
#define WAYPOST_SERVER_ANALYSIS_DISJOINT_SETS_H_

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

namespace waypost {

class DisjointSets {
 public:
  explicit DisjointSets(std::size_t size) : parents_(size) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  void Join(std::uint32_t a, std::uint32_t b) {
    a = Find(a);
    b = Find(b);
    parents_[std::max(a, b)] = std::min(a, b);
  }

  // Numbers the sets from 0, in order of their lowest member, and returns each member's number.
  std::vector<std::uint32_t> Labels(std::uint32_t& count) && {
    count = 0;
    for (std::uint32_t i = 0; i < parents_.size(); ++i)
      parents_[i] = parents_[i] == i ? count++ : parents_[parents_[i]];
    return std::move(parents_);
  }

 private:
  std::uint32_t Find(std::uint32_t member) {
    while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
    return member;
  }

  std::vector<std::uint32_t> parents_;  // Never above the member itself.
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_ANALYSIS_DISJOINT_SETS_H_
