#include "cli/formats/node_table.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "cli/formats/fields.h"
#include "common/status_macros.h"

namespace waypost::cli {
namespace {

bool IdentifyNodes(const std::vector<std::string>& names) {
  absl::flat_hash_set<absl::string_view> seen(names.size());
  for (const std::string& name : names) {
    if (name.empty() || name.find('\0') != std::string::npos || !seen.insert(name).second)
      return false;
  }
  return !std::ranges::all_of(names, IsInteger);
}

}  // namespace

NodeTable::NodeTable(const GraphShape& shape, Quoter quote)
    : names_expected_(shape.named_node_count == shape.node_count ? shape.node_count : 0),
      quote_(quote) {}

void NodeTable::Add(const NodeRecord& node) {
  ids_.push_back(node.id);
  if (names_expected_ == 0) return;
  names_.emplace_back(node.name);
  spell_names_ = names_.size() == names_expected_ && IdentifyNodes(names_);
  if (!spell_names_) return;
  for (std::string& name : names_) name = quote_(name);
}

absl::Status NodeTable::Find(std::uint64_t id, std::uint64_t& index) const {
  if (!ids_.empty() && ids_.back() - ids_.front() == ids_.size() - 1) {
    index = id - ids_.front();
    if (index < ids_.size()) return absl::OkStatus();
  }
  index = std::ranges::lower_bound(ids_, id) - ids_.begin();
  if (index < ids_.size() && ids_[index] == id) return absl::OkStatus();
  return Invalid("an edge ends at node ", id, ", which was not listed");
}

absl::Status NodeTable::Spell(std::uint64_t id, std::string& token) const {
  if (!spell_names_) {
    token = std::to_string(id);
    return absl::OkStatus();
  }
  std::uint64_t index = 0;
  RETURN_IF_ERROR(Find(id, index));
  token = names_[index];
  return absl::OkStatus();
}

}  // namespace waypost::cli
