#include "cli/formats/table_layout.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "cli/formats/csv_syntax.h"
#include "cli/formats/fields.h"

namespace waypost::cli {
namespace {

constexpr std::uint32_t kMaxHeaderLine = 100;

using Fields = std::vector<std::string>;

// Returns the fields up to the last that is not empty, or none if quotes do not allow `separator`.
Fields Split(std::string_view line, char separator) {
  RowParser parser(separator);
  Row row;
  if (!parser.Parse(line, row).ok() || (row.empty() && !parser.Parse("", row).ok())) return {};
  while (!row.empty() && row.back().empty()) row = row.first(row.size() - 1);
  return {row.begin(), row.end()};
}

bool HasSeparator(std::string_view line) { return line.find_first_of("\t;,|") != line.npos; }

bool IsHeader(const Fields& fields) {
  const auto has = [&](EdgeField field) {
    return std::ranges::count(fields, field, ClassifyEdgeField) > 0;
  };
  return has(EdgeField::kFrom) && has(EdgeField::kTo);
}

bool IsEdge(Fields fields) {
  if (fields.size() == 2) return IsInteger(fields[0]) && IsInteger(fields[1]);
  if (fields.size() != 3 || fields[0].empty() || fields[1].empty()) return false;
  std::ranges::replace(fields[2], ',', '.');
  double cost = 0;
  return ParseNumber("cost", fields[2], cost).ok();
}

absl::StatusOr<TableLayout> LayOut(char separator, const Fields& headings,
                                   std::string_view first_edge) {
  TableLayout layout = {.separator = separator, .headings = headings, .first_edge = first_edge};
  const bool has_cost = std::ranges::count(headings, EdgeField::kCost, ClassifyEdgeField) > 0;
  std::optional<std::size_t> from;
  std::optional<std::size_t> to;
  std::optional<std::size_t> cost_like;
  for (std::size_t i = 0; i < headings.size(); ++i) {
    const EdgeField field = ClassifyEdgeField(headings[i]);
    std::optional<std::size_t>* column = nullptr;
    if (field == EdgeField::kFrom) column = &from;
    if (field == EdgeField::kTo) column = &to;
    if (field == EdgeField::kTags) column = &layout.tags;
    if (field == (has_cost ? EdgeField::kCost : EdgeField::kWeight)) column = &layout.cost;
    if (field == EdgeField::kCostLike && !cost_like) cost_like = i;
    if (field == EdgeField::kOther) layout.unexplained.push_back(i);
    if (absl::EqualsIgnoreCase(headings[i], "type")) layout.type = i;
    if (column == nullptr) continue;
    if (column->has_value()) {
      return Invalid("columns ", Quoted(headings[**column]), " and ", Quoted(headings[i]),
                     " mean the same; rename or remove one");
    }
    *column = i;
  }
  layout.from = *from;
  layout.to = *to;
  if (layout.cost) {
    layout.unexplained.clear();
  } else if (cost_like) {
    return UnclearCostError(headings[*cost_like]);
  }
  return layout;
}

}  // namespace

absl::StatusOr<TableLayout> FindTableLayout(InputFile& input) {
  // The line most likely to be meant as the header: the first with a separator, or else the first.
  std::string title;
  std::uint32_t title_line = 1;
  std::string first_line;
  bool edges_began = false;
  while (!edges_began && input.line() < kMaxHeaderLine) {
    const std::string_view line = input.ReadLine();
    if (line.empty()) break;
    if (input.line() == 1) first_line = Trim(line);
    // NumPy puts a '#' before its header.
    const std::string_view text = line.substr(IsRemark(line));
    for (const char separator : {'\t', ';', ',', '|'}) {
      if (const Fields fields = Split(text, separator); IsHeader(fields)) {
        return LayOut(separator, fields, "");
      }
      const Fields fields = Split(line, separator);
      if (!IsEdge(fields)) continue;
      if (title.empty()) {
        return LayOut(separator,
                      fields.size() == 2 ? Fields{"from", "to"} : Fields{"from", "to", "cost"},
                      line);
      }
      edges_began = true;
    }
    const bool blank = line.find_first_not_of("\t;,|\" \r\n") == std::string_view::npos;
    if (!edges_began && !blank && !IsRemark(line) &&
        (title.empty() || (HasSeparator(line) && !HasSeparator(title)))) {
      title = Trim(line);
      title_line = input.line();
    }
  }
  input.set_line(title_line);
  return Invalid("expected a header with the columns from,to,cost or source,target,weight, got ",
                 Quoted(title.empty() ? first_line : title));
}

}  // namespace waypost::cli
