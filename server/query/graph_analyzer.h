// Answers questions about the whole of one graph, sharing its results with other callers.

#ifndef WAYPOST_SERVER_QUERY_GRAPH_ANALYZER_H_
#define WAYPOST_SERVER_QUERY_GRAPH_ANALYZER_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "server/analysis/all_pairs.h"
#include "server/analysis/components.h"
#include "server/analysis/edge_classes.h"
#include "server/analysis/reach_labels.h"
#include "server/analysis/skeleton.h"
#include "server/analysis/transitive_closure.h"
#include "server/query/result_cache.h"
#include "server/search/potential.h"

namespace waypost {

inline constexpr std::size_t kMaxAllPairsNodes = 8192;
inline constexpr std::size_t kMaxClosureNodes = 65'536;

// These are as in analysis_service.proto.
struct OrderQuery {
  bool reversed = false;
  std::vector<NodeIndex> targets;
  bool every_cycle = false;
};
struct OrderOrCycles {
  std::vector<NodeIndex> nodes;
  std::vector<std::uint32_t> sizes;  // Of the levels, or of the cycles.
  bool is_cyclic = false;
};

// Vertices are positions in GetNumbering(). A call fails only if
// the deadline passes, if its memory budget is exceeded, or as it says. The three arguments must
// outlive the GraphAnalyzer.
class GraphAnalyzer {
 public:
  template <typename T>
  using Shared = absl::StatusOr<std::shared_ptr<const T>>;

  GraphAnalyzer(const World& world, ResultCache& cache, const Deadline& deadline)
      : world_(world), cache_(cache), deadline_(deadline) {}

  Shared<Numbering> GetNumbering() const;
  Shared<Components> GetComponents(bool weak = false) const;
  Shared<Digraph> GetCondensation() const;
  Shared<EdgeClasses> GetEdgeClasses() const;

  // FAILED_PRECONDITION past their limits.
  Shared<CostMatrix> GetAllPairs() const;
  Shared<TransitiveClosure> GetClosure() const;

  absl::StatusOr<OrderOrCycles> FindOrder(const OrderQuery& query) const;
  // In order of id.
  absl::StatusOr<std::vector<NodeIndex>> FindReachable(std::span<const NodeIndex> nodes,
                                                       bool upstream) const;
  // As FindNegativeCycle, but starting with the lowest id.
  absl::StatusOr<std::vector<NodeIndex>> FindNegativeCycle(std::optional<NodeIndex> source) const;
  // By vertex, each as in Path.
  absl::StatusOr<std::vector<Ticks>> FindCostsFrom(NodeIndex source) const;

  // Reachability by node, rather than by vertex.
  struct Labels {
    std::size_t bytes() const { return numbering->bytes() + labels.bytes(); }

    std::shared_ptr<const Numbering> numbering;
    ReachLabels labels;
  };
  Shared<Labels> GetLabels() const;
  // Null unless they are ready.
  std::shared_ptr<const Labels> PeekLabels() const;
  // Whether the cache could keep them.
  bool HasRoomForLabels() const;

  // The same three for a potential.
  Shared<Potential> GetPotential() const;
  std::shared_ptr<const Potential> PeekPotential() const;
  bool HasRoomForPotential() const;

 private:
  Shared<Digraph> GetSkeleton() const;
  absl::StatusOr<ArcLists> BuildArcLists(const Numbering& numbers) const;
  absl::Status CheckSize(const char* what, std::size_t limit) const;
  absl::StatusOr<OrderOrCycles> ListCycles(const std::vector<bool>& is_selected, bool every) const;

  const World& world_;
  ResultCache& cache_;
  const Deadline& deadline_;
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_QUERY_GRAPH_ANALYZER_H_
