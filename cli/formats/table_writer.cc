// Writes the edges of a graph as CSV or TSV.

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_join.h"
#include "cli/formats/csv_syntax.h"
#include "cli/formats/formats.h"
#include "cli/formats/node_table.h"
#include "common/status_macros.h"

namespace waypost::cli {
namespace {

class TableWriter final : public GraphFileWriter {
 public:
  TableWriter(OutputFilePtr file, const GraphShape& shape, std::string_view separator)
      : file_(std::move(file)),
        nodes_(shape, QuoteCsvName),
        separator_(separator),
        has_tags_(shape.has_tags) {}

  absl::Status Begin(std::optional<double> /*tick*/) override {
    return file_->Write("from", separator_, "to", separator_, "cost", has_tags_ ? separator_ : "",
                        has_tags_ ? "tags\n" : "\n");
  }

  absl::Status AddNode(const NodeRecord& node) override {
    nodes_.Add(node);
    has_edge_.push_back(false);
    return absl::OkStatus();
  }

  absl::Status AddEdge(const EdgeRecord& edge) override {
    if (!has_tags_ && !edge.tags.empty()) return absl::AbortedError("there is no column for tags");
    for (const std::uint64_t end : {edge.from, edge.to}) {
      std::uint64_t index = 0;
      RETURN_IF_ERROR(nodes_.Find(end, index));
      has_edge_[index] = true;
    }
    RETURN_IF_ERROR(nodes_.Spell(edge.from, from_));
    RETURN_IF_ERROR(nodes_.Spell(edge.to, to_));
    return file_->Write(from_, separator_, to_, separator_, edge.cost, has_tags_ ? separator_ : "",
                        edge.tags.empty() ? "" : QuoteCsvName(absl::StrJoin(edge.tags, " ")), "\n");
  }

  absl::Status Finish() override { return file_->Commit(); }

  std::uint64_t nodes_left_out() const override { return std::ranges::count(has_edge_, false); }

 private:
  OutputFilePtr file_;
  NodeTable nodes_;
  std::vector<bool> has_edge_;  // By index in `nodes_`.
  std::string_view separator_;
  bool has_tags_;
  std::string from_;
  std::string to_;
};

}  // namespace

std::unique_ptr<GraphFileWriter> MakeCsvWriter(OutputFilePtr file, const GraphShape& shape) {
  return std::make_unique<TableWriter>(std::move(file), shape, ",");
}

std::unique_ptr<GraphFileWriter> MakeTsvWriter(OutputFilePtr file, const GraphShape& shape) {
  return std::make_unique<TableWriter>(std::move(file), shape, "\t");
}

}  // namespace waypost::cli
