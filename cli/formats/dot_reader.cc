// Reads a graph from a parsed DOT file.

#include <algorithm>
#include <array>
#include <initializer_list>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "cli/formats/dot_parser.h"
#include "cli/formats/fields.h"
#include "cli/formats/formats.h"
#include "common/status_macros.h"

namespace waypost::cli {
namespace {

using Attributes = std::vector<std::pair<EdgeField, Agsym_t*>>;

// Empty if `object` has no such attribute.
std::string Attribute(void* object, std::string name) {
  const char* value = agget(object, name.data());
  return value == nullptr ? "" : value;
}

// Graphviz undoes these escapes when it draws a text, not when it parses one.
std::string Unescape(const std::string& text) {
  return absl::StrReplaceAll(text, {{"\\\\", "\\"}, {"\\n", "\n"}});
}

// The attributes of edges that hold one of `fields`, in their order.
Attributes FindAttributes(Agraph_t* graph, std::initializer_list<EdgeField> fields) {
  Attributes found;
  for (const EdgeField field : fields) {
    for (Agsym_t* symbol = nullptr; (symbol = agnxtattr(graph, AGEDGE, symbol)) != nullptr;) {
      if (ClassifyEdgeField(symbol->name) == field) found.emplace_back(field, symbol);
    }
  }
  return found;
}

// Leaves `cost` alone if the edge has none.
absl::Status ParseCost(Agedge_t* edge, const Attributes& attributes, double& cost) {
  for (const auto& [field, symbol] : attributes) {
    const std::string_view text = agxget(edge, symbol);
    if (text.empty()) continue;
    if (field == EdgeField::kCostLike) return UnclearCostError(symbol->name);
    return ParseNumber("cost", text, cost);
  }
  return absl::OkStatus();
}

absl::Status Convert(const DotGraph& dot, InputFile& input, GraphBuilder& graph) {
  if (agisundirected(dot.graph)) graph.MakeTwoWay();
  if (const std::string tick = Attribute(dot.graph, "tick"); !tick.empty()) {
    input.set_line(1);
    RETURN_IF_ERROR(ParseTick(tick, graph.tick()));
  }
  absl::flat_hash_map<Agnode_t*, GraphBuilder::End> ends;
  for (const auto& [node, name, line] : dot.nodes) {
    input.set_line(line);
    RETURN_IF_ERROR(graph.ParseEnd(Unescape(name), ends[node]));
    std::optional<std::array<double, 3>> position;
    if (const std::string text = Attribute(node, "pos"); !text.empty()) {
      // A '!' pins the node.
      RETURN_IF_ERROR(
          ParseCoordinates(std::string(absl::StripSuffix(text, "!")), position.emplace()));
    }
    RETURN_IF_ERROR(graph.AddNode(ends[node], "", position));
  }
  const Attributes costs =
      FindAttributes(dot.graph, {EdgeField::kCost, EdgeField::kWeight, EdgeField::kCostLike});
  const Attributes tag_lists = FindAttributes(dot.graph, {EdgeField::kTags});
  for (const auto& [edge, line] : dot.edges) {
    input.set_line(line);
    double cost = 1;
    RETURN_IF_ERROR(ParseCost(edge, costs, cost));
    std::vector<std::string> tags;
    for (const auto& [field, symbol] : tag_lists) {
      RETURN_IF_ERROR(AddTags(Unescape(agxget(edge, symbol)), tags));
    }
    graph.AddEdge(ends[agtail(edge)], ends[aghead(edge)], cost, std::nullopt, std::move(tags));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status ReadDot(InputFile& input, GraphBuilder& graph) {
  return input.Locate(
      ParseDot(input, [&](const DotGraph& dot) { return Convert(dot, input, graph); }));
}

}  // namespace waypost::cli
