#include "cli/output/analysis_text_format.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numeric>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "cli/output/node_lists.h"
#include "cli/output/text.h"
#include "common/status_macros.h"

namespace waypost::cli {
namespace {

// Returns where each of some consecutive runs starts, and then where the last one ends.
std::vector<int> Starts(const auto& sizes) {
  std::vector<int> starts(sizes.size() + 1);
  std::partial_sum(sizes.begin(), sizes.end(), starts.begin() + 1);
  return starts;
}

// An edge per line, for the cycle of `size` nodes that starts at entry `first` of the lists.
std::string Edges(const v1::Cycle& cycle, int first, int size, Length length) {
  const int listed =
      std::min({cycle.node_ids_size(), cycle.edge_costs_size(), cycle.edge_keys_size()});
  if (first + size > listed) return "";
  return "  " + Join(size, "\n  ", length, [&](int step) {
           const int i = first + step;
           return absl::StrCat(
               NodeLabel(cycle, i), " -> ", NodeLabel(cycle, first + (step + 1) % size), " (cost ",
               FormatNumber(cycle.edge_costs(i)),
               cycle.edge_keys(i) == 0 ? "" : absl::StrCat(", key ", cycle.edge_keys(i)), ")");
         });
}

std::string WhyNoOrder(const v1::Cycle& cycle, std::uint64_t version, Length length) {
  if (cycle.lengths_size() <= 1) {
    return absl::StrCat("No order exists, because of this cycle of ",
                        Count(cycle.node_ids_size(), "edge"), " (version ", version, "):\n",
                        Edges(cycle, 0, cycle.node_ids_size(), length));
  }
  const std::vector<int> starts = Starts(cycle.lengths());
  return absl::StrCat("No order exists, because of these ", cycle.lengths_size(),
                      " separate cycles (version ", version, "):\n",
                      Join(cycle.lengths_size(), "\n", length, [&](int i) {
                        return absl::StrCat("A cycle of ", Count(cycle.lengths(i), "edge"), ":\n",
                                            Edges(cycle, starts[i], cycle.lengths(i), length));
                      }));
}

const char* ClassName(int edge_class) {
  switch (edge_class) {
    case v1::EDGE_CLASS_TREE:
      return "tree";
    case v1::EDGE_CLASS_BACK:
      return "back";
    case v1::EDGE_CLASS_FORWARD:
      return "forward";
    case v1::EDGE_CLASS_CROSS:
      return "cross";
    default:
      return "unknown";
  }
}

}  // namespace

std::string Readable(const v1::FindReachableResponse& answer, Length length) {
  return NodePerLine(answer, length);
}

std::string Readable(const v1::FindOrderResponse& order, Length length) {
  if (order.has_cycle()) return WhyNoOrder(order.cycle(), order.version(), length);
  if (order.level_sizes().empty()) return NodePerLine(order, length);
  const std::vector<int> starts = Starts(order.level_sizes());
  return Join(order.level_sizes_size(), "\n", length, [&](int level) {
    const auto label = [&](int i) { return NodeLabel(order, starts[level] + i); };
    return absl::StrCat("level ", level, ": ", Join(order.level_sizes(level), ", ", length, label));
  });
}

std::string Readable(const v1::FindComponentsResponse& answer, Length length) {
  std::vector<std::vector<int>> members(answer.component_count());
  for (int i = 0; i < answer.components_size(); ++i) members.at(answer.components(i)).push_back(i);
  std::string text = Join(members.size(), "\n", length, [&](int component) {
    const std::vector<int>& nodes = members[component];
    const auto label = [&](int i) { return NodeLabel(answer, nodes[i]); };
    return absl::StrCat("component ", component, " (", Count(nodes.size(), "node"),
                        "): ", Join(nodes.size(), ", ", length, label));
  });
  if (answer.condensation_from().empty()) return text;
  const auto label = [&](std::uint32_t component) {
    const std::vector<int>& nodes = members.at(component);
    return absl::StrCat(component, " (", NodeLabel(answer, nodes.at(0)),
                        nodes.size() > 1 ? ", ...)" : ")");
  };
  absl::StrAppend(&text, "\n", Join(answer.condensation_from_size(), "\n", length, [&](int i) {
    return absl::StrCat(label(answer.condensation_from(i)), " -> ",
                        label(answer.condensation_to(i)));
  }));
  return text;
}

std::string Readable(const v1::ClassifyEdgesResponse& answer, Length length) {
  return Join(answer.classes_size(), "\n", length, [&](int i) {
    return absl::StrCat(
        NodeLabel(answer, 2 * i), " -> ", NodeLabel(answer, 2 * i + 1),
        answer.edge_keys(i) == 0 ? "" : absl::StrCat(" (key ", answer.edge_keys(i), ")"), ": ",
        ClassName(answer.classes(i)));
  });
}

std::string Readable(const v1::FindNegativeCycleResponse& answer, Length length) {
  if (!answer.has_cycle()) {
    return absl::StrCat("No negative cycle (version ", answer.version(), ").");
  }
  const int size = answer.cycle().node_ids_size();
  return absl::StrCat("A negative cycle of ", Count(size, "edge"), ", total ",
                      FormatNumber(answer.cycle().total()), " (version ", answer.version(), "):\n",
                      Edges(answer.cycle(), 0, size, length));
}

std::string Readable(const v1::FindCostsResponse& answer, Length length) {
  return Join(answer.costs_size(), "\n", length, [&](int i) {
    return absl::StrCat(NodeLabel(answer, i), ": ", CostOrWhyNot(answer.costs(i)));
  });
}

absl::Status ReadableAllPairs::Print(const v1::FindAllPairsResponse& part, Console& console) {
  nodes_.mutable_node_ids()->MergeFrom(part.node_ids());
  nodes_.mutable_node_names()->MergeFrom(part.node_names());
  const int size = nodes_.node_ids_size();
  if (size == 0 || (part.costs().empty() && part.closure_rows().empty())) return absl::OkStatus();
  if (labels_.empty()) {
    for (int i = 0; i < size; ++i) labels_.push_back(NodeLabel(nodes_, i));
    if (!part.costs().empty()) {
      for (std::string& label : labels_) label = TableCell(label);
      RETURN_IF_ERROR(console.PrintLine("\t" + absl::StrJoin(labels_, "\t")));
    }
  }
  for (int i = 0; i + size <= part.costs_size(); i += size) {
    RETURN_IF_ERROR(console.PrintLine(Costs(part.costs().data() + i)));
  }
  for (const std::string& bits : part.closure_rows())
    RETURN_IF_ERROR(console.PrintLine(Reached(bits)));
  return absl::OkStatus();
}

std::string ReadableAllPairs::Costs(const double* row) {
  std::string text = labels_.at(next_row_++);
  for (std::size_t column = 0; column < labels_.size(); ++column) {
    text += '\t';
    AppendNumber(row[column], text);
  }
  return text;
}

std::string ReadableAllPairs::Reached(const std::string& bits) {
  const std::size_t row = next_row_++;
  std::vector<std::size_t> reached;
  for (std::size_t byte = 0; byte < bits.size(); ++byte) {
    for (unsigned rest = static_cast<unsigned char>(bits[byte]); rest != 0; rest &= rest - 1) {
      const std::size_t column = 8 * byte + std::countr_zero(rest);
      if (column != row) reached.push_back(column);
    }
  }
  const auto label = [&](int i) -> const std::string& { return labels_.at(reached[i]); };
  return absl::StrCat(labels_.at(row), reached.empty() ? ":" : ": ",
                      Join(reached.size(), ", ", length_, label));
}

}  // namespace waypost::cli
