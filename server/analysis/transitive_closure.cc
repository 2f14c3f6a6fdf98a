#include "server/analysis/transitive_closure.h"

#include <algorithm>
#include <ranges>

#include "server/analysis/order.h"
#include "server/index/multiversion.h"

namespace waypost {
namespace {

WAYPOST_MULTIVERSION void Unite(const std::uint8_t* other, std::size_t size, std::uint8_t* row) {
  for (std::size_t i = 0; i < size; ++i) row[i] |= other[i];
}

}  // namespace

absl::StatusOr<TransitiveClosure> TransitiveClosure::Build(const Digraph& condensation,
                                                           const Components& strong,
                                                           const Deadline& deadline) {
  TransitiveClosure closure(strong);
  std::vector<std::uint8_t>& bits = closure.bits_;
  const std::size_t row_bytes = closure.row_bytes_;
  RETURN_IF_ERROR(ResizeVector(bits, strong.count * row_bytes, deadline));
  std::vector<Vertex> members(strong.count);  // Any one of each component.
  for (Vertex vertex = 0; vertex < strong.labels.size(); ++vertex) {
    members[strong.labels[vertex]] = vertex;
    bits[strong.labels[vertex] * row_bytes + vertex / 8] |= 1 << vertex % 8;
  }
  ASSIGN_OR_RETURN(const Levels levels, Levels::Of(condensation, deadline));
  std::uint64_t step = 0;
  std::vector<Vertex> heads;
  for (const Vertex tail : levels.order | std::views::reverse) {
    std::uint8_t* const row = &bits[tail * row_bytes];
    // The nearest come first, since they may well reach the others.
    heads.assign(condensation.Heads(tail).begin(), condensation.Heads(tail).end());
    std::ranges::sort(heads, {}, [&](Vertex head) { return levels.levels[head]; });
    for (const Vertex head : heads) {
      RETURN_IF_ERROR(deadline.PollTime(++step));
      if ((row[members[head] / 8] >> members[head] % 8 & 1) == 0)
        Unite(&bits[head * row_bytes], row_bytes, row);
    }
  }
  return closure;
}

}  // namespace waypost
