// Writes a graph as a DOT digraph.

#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "cli/formats/formats.h"
#include "cli/formats/node_table.h"
#include "common/status_macros.h"

namespace waypost::cli {
namespace {

std::string QuoteDotName(std::string_view name) {
  return absl::StrCat(
      "\"", absl::StrReplaceAll(std::string(name), {{"\\", "\\\\"}, {"\"", "\\\""}, {"\n", "\\n"}}),
      "\"");
}

class DotWriter final : public GraphFileWriter {
 public:
  DotWriter(OutputFilePtr file, const GraphShape& shape)
      : file_(std::move(file)), nodes_(shape, QuoteDotName) {}

  absl::Status Begin(std::optional<double> tick) override {
    RETURN_IF_ERROR(file_->Write("digraph {\n"));
    return tick ? file_->Write("  tick=", *tick, ";\n") : absl::OkStatus();
  }

  absl::Status AddNode(const NodeRecord& node) override {
    nodes_.Add(node);
    waiting_.push_back({.id = node.id, .position = node.position});
    return absl::OkStatus();
  }

  absl::Status AddEdge(const EdgeRecord& edge) override {
    RETURN_IF_ERROR(WriteWaitingNodes());
    RETURN_IF_ERROR(nodes_.Spell(edge.from, from_));
    RETURN_IF_ERROR(nodes_.Spell(edge.to, to_));
    return file_->Write(
        "  ", from_, " -> ", to_, " [cost=", edge.cost,
        edge.tags.empty() ? "" : ", tags=" + QuoteDotName(absl::StrJoin(edge.tags, " ")), "];\n");
  }

  absl::Status Finish() override {
    RETURN_IF_ERROR(WriteWaitingNodes());
    RETURN_IF_ERROR(file_->Write("}\n"));
    return file_->Commit();
  }

 private:
  absl::Status WriteWaitingNodes() {
    std::string token;
    for (const NodeRecord& node : std::exchange(waiting_, {})) {
      RETURN_IF_ERROR(nodes_.Spell(node.id, token));
      RETURN_IF_ERROR(file_->Write("  ", token));
      if (node.position) {
        const auto [x, y, z] = *node.position;
        RETURN_IF_ERROR(z == 0 ? file_->Write(" [pos=\"", x, ",", y, "\"]")
                               : file_->Write(" [pos=\"", x, ",", y, ",", z, "\"]"));
      }
      RETURN_IF_ERROR(file_->Write(";\n"));
    }
    return absl::OkStatus();
  }

  OutputFilePtr file_;
  NodeTable nodes_;
  // Only the last node settles whether names or ids are written.
  std::vector<NodeRecord> waiting_;
  std::string from_;
  std::string to_;
};

}  // namespace

std::unique_ptr<GraphFileWriter> MakeDotWriter(OutputFilePtr file, const GraphShape& shape) {
  return std::make_unique<DotWriter>(std::move(file), shape);
}

}  // namespace waypost::cli
