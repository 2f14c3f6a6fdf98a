// Writes a .gr file and, if any node has a position, a .co file.

#include <optional>
#include <system_error>
#include <utility>

#include "cli/formats/fields.h"
#include "cli/formats/formats.h"
#include "cli/formats/node_table.h"
#include "common/status_macros.h"

namespace waypost::cli {
namespace {

class DimacsWriter final : public GraphFileWriter {
 public:
  DimacsWriter(OutputFilePtr file, const GraphShape& shape)
      : file_(std::move(file)), coordinates_(CoordinatesPath(file_->path())), shape_(shape) {}

  absl::Status Begin(std::optional<double> tick) override {
    RETURN_IF_ERROR(coordinates_.Write("p aux sp co ", shape_.node_count, "\n"));
    if (shape_.positioned_node_count != shape_.node_count) {
      RETURN_IF_ERROR(
          coordinates_.Write("c waypost positions ", shape_.positioned_node_count, "\n"));
    }
    if (tick) RETURN_IF_ERROR(file_->Write("c waypost tick ", *tick, "\n"));
    return file_->Write("p sp ", shape_.node_count, " ", shape_.edge_count, "\n");
  }

  absl::Status AddNode(const NodeRecord& node) override {
    nodes_.Add(node);
    if (!node.position) return absl::OkStatus();
    ++position_count_;
    const auto [x, y, z] = *node.position;
    if (z == 0) return coordinates_.Write("v ", nodes_.size(), " ", x, " ", y, "\n");
    return coordinates_.Write("v ", nodes_.size(), " ", x, " ", y, " ", z, "\n");
  }

  absl::Status AddEdge(const EdgeRecord& edge) override {
    std::uint64_t from = 0;
    std::uint64_t to = 0;
    RETURN_IF_ERROR(nodes_.Find(edge.from, from));
    RETURN_IF_ERROR(nodes_.Find(edge.to, to));
    ++edge_count_;
    return file_->Write("a ", from + 1, " ", to + 1, " ", edge.cost, "\n");
  }

  absl::Status Finish() override {
    if (nodes_.size() != shape_.node_count || edge_count_ != shape_.edge_count ||
        position_count_ != shape_.positioned_node_count) {
      return Invalid(file_->path().string(), ": the graph is not of the size announced");
    }
    RETURN_IF_ERROR(file_->Sync());
    RETURN_IF_ERROR(coordinates_.Sync());
    // In this order, no crash pairs one graph's edges with another's positions.
    std::error_code error;
    while (std::filesystem::remove(CoordinatesPath(file_->path()), error)) {
    }
    if (error) return absl::ErrnoToStatus(error.value(), coordinates_.path().string());
    RETURN_IF_ERROR(file_->Commit());
    return position_count_ > 0 ? coordinates_.Commit() : absl::OkStatus();
  }

  bool holds_tags() const override { return false; }

 private:
  OutputFilePtr file_;
  OutputFile coordinates_;
  GraphShape shape_;
  NodeTable nodes_;
  std::uint64_t edge_count_ = 0;
  std::uint64_t position_count_ = 0;
};

}  // namespace

std::unique_ptr<GraphFileWriter> MakeDimacsWriter(OutputFilePtr file, const GraphShape& shape) {
  return std::make_unique<DimacsWriter>(std::move(file), shape);
}

}  // namespace waypost::cli
