// What a writer remembers of the nodes, in order to spell the ends of edges.

#ifndef WAYPOST_CLI_FORMATS_NODE_TABLE_H_
#define WAYPOST_CLI_FORMATS_NODE_TABLE_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "cli/formats/graph_file.h"
#include "cli/formats/graph_sink.h"

namespace waypost::cli {

class NodeTable {
 public:
  // Turns a name into a token of the file's format.
  using Quoter = std::string (*)(std::string_view name);

  // A table that keeps no names.
  NodeTable() = default;
  // A table that keeps names if a reader could tell the nodes by them: every node has its own,
  // none holds a NUL, and not all are integers.
  NodeTable(const GraphShape& shape, Quoter quote);

  // Requires ascending ids.
  void Add(const NodeRecord& node);

  // Sets `index` to the number of nodes with a lower id. Fails if `id` was not added. O(1) if the
  // ids have no gaps, and otherwise O(log n).
  absl::Status Find(std::uint64_t id, std::uint64_t& index) const;
  // Sets `token` to the node's quoted name if names are kept, or else its id. Requires that every
  // node has been added.
  absl::Status Spell(std::uint64_t id, std::string& token) const;

  std::uint64_t size() const { return ids_.size(); }

 private:
  std::vector<std::uint64_t> ids_;
  std::vector<std::string> names_;
  std::uint64_t names_expected_ = 0;
  Quoter quote_ = nullptr;
  bool spell_names_ = false;
};

}  // namespace waypost::cli

#endif  // WAYPOST_CLI_FORMATS_NODE_TABLE_H_
