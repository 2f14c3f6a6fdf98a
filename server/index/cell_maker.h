// Turns a plan into cells, children first.

#ifndef WAYPOST_SERVER_INDEX_CELL_MAKER_H_
#define WAYPOST_SERVER_INDEX_CELL_MAKER_H_

#include <atomic>
#include <cstddef>
#include <memory>

#include "absl/status/statusor.h"
#include "server/base/deadline.h"
#include "server/index/outline.h"
#include "server/index/plan.h"

namespace waypost {

class CellMaker {
 public:
  CellMaker(const Graph& graph, const Addresses& addresses, const IndexOptions& options,
            const Deadline& deadline)
      : graph_(graph), addresses_(addresses), options_(options), deadline_(deadline) {}

  // Recomputes a cell only if it is stale, or if a child now looks different from above. Returns
  // null for a subtree with no nodes. Declines as SeparatorTree::Build does. Recurses, but never
  // deeper than kMaxDepth.
  absl::StatusOr<std::shared_ptr<const Cell>> Make(const Plan& plan, Address address);

  std::size_t made_bytes() const { return made_bytes_; }

 private:
  absl::StatusOr<Cell> Fill(const Outline& outline);
  void Summarize(const Plan& plan, Cell& cell) const;

  const Graph& graph_;
  const Addresses& addresses_;
  IndexOptions options_;
  const Deadline& deadline_;
  std::atomic<std::size_t> made_entries_ = 0;
  std::atomic<std::size_t> made_bytes_ = 0;
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_INDEX_CELL_MAKER_H_
