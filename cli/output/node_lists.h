// Puts the lists of an answer into words.

#ifndef WAYPOST_CLI_OUTPUT_NODE_LISTS_H_
#define WAYPOST_CLI_OUTPUT_NODE_LISTS_H_

#include <string>

#include "absl/strings/str_cat.h"
#include "cli/output/text.h"
#include "cli/output/text_format.h"

namespace waypost::cli {

// Joins item(0) to item(count - 1).
template <typename Item>
std::string Join(int count, const char* separator, Length length, Item item) {
  constexpr int kMostShownWhole = 200;
  constexpr int kKeptAtEachEnd = 20;
  const bool abridge = length == Length::kAbridged && count > kMostShownWhole;
  std::string text;
  for (int i = 0; i < count; ++i) {
    if (abridge && i == kKeptAtEachEnd) {
      i = count - kKeptAtEachEnd;
      absl::StrAppend(&text, separator, "... ", i - kKeptAtEachEnd,
                      " more; pipe or redirect to see all ...");
    }
    absl::StrAppend(&text, i == 0 ? "" : separator, item(i));
  }
  return text;
}

// Node `i` of an answer: its name if it has one, or else its id.
template <typename Nodes>
std::string NodeLabel(const Nodes& nodes, int i) {
  const bool named = i < nodes.node_names_size() && !nodes.node_names(i).empty();
  return named ? Printable(nodes.node_names(i)) : absl::StrCat(nodes.node_ids(i));
}

template <typename Nodes>
std::string NodePerLine(const Nodes& nodes, Length length) {
  return Join(nodes.node_ids_size(), "\n", length, [&](int i) { return NodeLabel(nodes, i); });
}

}  // namespace waypost::cli

#endif  // WAYPOST_CLI_OUTPUT_NODE_LISTS_H_
