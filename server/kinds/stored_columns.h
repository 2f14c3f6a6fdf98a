// What the adapters share for the columns of part.proto.

#ifndef WAYPOST_SERVER_KINDS_STORED_COLUMNS_H_
#define WAYPOST_SERVER_KINDS_STORED_COLUMNS_H_

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "server/graph/delta.h"

namespace waypost {

static_assert(static_cast<int>(Verb::kAdd) == 0 && static_cast<int>(Verb::kReplace) == 1 &&
              static_cast<int>(Verb::kRemove) == 2);

absl::Status CheckColumns(const auto& verbs, const auto&... columns) {
  if (((columns.size() != verbs.size()) || ...))
    return absl::DataLossError("columns differ in length");
  const auto is_known = [](std::uint32_t verb) { return verb <= static_cast<int>(Verb::kRemove); };
  return std::ranges::all_of(verbs, is_known) ? absl::OkStatus()
                                              : absl::DataLossError("unknown verb");
}

// Appends the difference between `id` and `previous_id`, which starts at zero in each part.
void AppendIdGap(auto& gaps, std::uint64_t id, std::uint64_t& previous_id) {
  gaps.Add(id - (gaps.empty() ? 0 : previous_id));
  previous_id = id;
}

// These two return a visitor of decoded changes. One passes the items of a whole graph to `add`.
auto VisitAdditions(auto add) {
  return [add]<typename Item>(Change<Item>&& change) -> absl::Status {
    return change.verb == Verb::kAdd ? add(std::move(change).item)
                                     : absl::DataLossError("a graph holds a change");
  };
}
// The other appends to a list of a Delta, and keeps it sorted.
template <typename Item>
auto AppendTo(std::vector<Change<Item>>& changes) {
  return [&changes](Change<Item> change) {
    if (!changes.empty() && Identity(changes.back().item) >= Identity(change.item))
      return absl::DataLossError("changes are out of order");
    changes.push_back(std::move(change));
    return absl::OkStatus();
  };
}

}  // namespace waypost

#endif  // WAYPOST_SERVER_KINDS_STORED_COLUMNS_H_
