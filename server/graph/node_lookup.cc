#include "server/graph/node_lookup.h"

#include <algorithm>
#include <span>

#include "server/graph/persistent_array.h"

namespace waypost {
namespace {

constexpr std::size_t kBlockSize = 2048;

}  // namespace

NodeLookup::NodeLookup(std::vector<Entry> entries) {
  if (!std::is_sorted(entries.begin(), entries.end())) std::sort(entries.begin(), entries.end());
  for (std::size_t first = 0; first < entries.size(); first += kBlockSize) {
    const auto run =
        std::span(entries).subspan(first, std::min(kBlockSize, entries.size() - first));
    links_->push_back({run.back(), std::make_shared<Block>(run.begin(), run.end())});
  }
}

std::vector<NodeLookup::Link>::iterator NodeLookup::LinkFor(Entry entry) {
  std::vector<Link>& links = Unshare(links_);
  return std::partition_point(links.begin(), links.end() - 1,
                              [&](const Link& link) { return link.last < entry; });
}

void NodeLookup::Insert(Entry entry) {
  if (links_->empty()) Unshare(links_).push_back({entry, nullptr});
  const auto link = LinkFor(entry);
  Block& block = Unshare(link->block);
  block.insert(std::lower_bound(block.begin(), block.end(), entry), entry);
  if (link->last < entry) link->last = entry;
  if (block.size() < 2 * kBlockSize) return;
  auto lower = std::make_shared<Block>(block.begin(), block.begin() + kBlockSize);
  block = Block(block.begin() + kBlockSize, block.end());
  links_->insert(link, {lower->back(), lower});
}

void NodeLookup::Erase(Entry entry) {
  const auto link = LinkFor(entry);
  Block& block = Unshare(link->block);
  block.erase(std::lower_bound(block.begin(), block.end(), entry));
  if (block.empty()) links_->erase(link);
}

void NodeLookup::Scan(std::uint64_t first, absl::FunctionRef<bool(const Entry&)> visit) const {
  auto link =
      std::ranges::partition_point(*links_, [&](const Link& l) { return l.last.key < first; });
  for (; link != links_->end(); ++link) {
    const Block& block = *link->block;
    auto entry = std::ranges::partition_point(block, [&](const Entry& e) { return e.key < first; });
    for (; entry != block.end(); ++entry) {
      if (!visit(*entry)) return;
    }
  }
}

}  // namespace waypost
