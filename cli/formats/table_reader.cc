// Reads the edges of a CSV or TSV file.

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "cli/formats/csv_syntax.h"
#include "cli/formats/decimal_mark.h"
#include "cli/formats/fields.h"
#include "cli/formats/formats.h"
#include "cli/formats/table_layout.h"
#include "common/status_macros.h"

namespace waypost::cli {
namespace {

bool IsBlank(Row row) { return std::ranges::all_of(row, &std::string_view::empty); }

absl::Status ReadRow(Row row, const TableLayout& layout, DecimalMark& mark, GraphBuilder& graph) {
  // Joined files repeat the header.
  if (IsBlank(row) || std::ranges::equal(row, layout.headings)) return absl::OkStatus();
  if (IsRemark(row[0]) && IsBlank(row.subspan(1))) return absl::OkStatus();
  const std::size_t width = layout.headings.size();
  // A row with no tags may stop before a last column of them.
  const bool stops_early = row.size() + 1 == width && layout.tags == row.size();
  if (!stops_early && (row.size() < width || !IsBlank(row.subspan(width)))) {
    return Invalid(
        "expected ", width, " fields, got ", row.size(),
        row.size() > width ? "; put quotes around a field that holds the separator" : "");
  }
  std::string scratch;
  GraphBuilder::End from = 0;
  GraphBuilder::End to = 0;
  RETURN_IF_ERROR(graph.ParseEnd(UnguardCsvName(row[layout.from], scratch), from));
  RETURN_IF_ERROR(graph.ParseEnd(UnguardCsvName(row[layout.to], scratch), to));
  double cost = 1;
  if (layout.cost) RETURN_IF_ERROR(mark.ParseCost(row[*layout.cost], cost));
  for (const std::size_t column : layout.unexplained) {
    const std::string_view field = row[column];
    if (!field.empty() && field.find_first_not_of("0123456789+-.,eE") == std::string_view::npos &&
        absl::ascii_isdigit(field.back()) && !absl::ascii_isalpha(field.front())) {
      return UnclearCostError(layout.headings[column]);
    }
  }
  std::vector<std::string> tags;
  if (layout.tags && !stops_early)
    RETURN_IF_ERROR(AddTags(UnguardCsvName(row[*layout.tags], scratch), tags));
  graph.AddEdge(from, to, cost, std::nullopt, tags);
  if (layout.type && from != to && !graph.two_way() &&
      std::ranges::equal(row[*layout.type], std::string_view("undirected"), {},
                         absl::ascii_tolower)) {
    graph.AddEdge(to, from, cost, std::nullopt, tags);
  }
  return absl::OkStatus();
}

absl::Status ReadRows(InputFile& input, GraphBuilder& graph) {
  ASSIGN_OR_RETURN(const TableLayout layout, FindTableLayout(input));
  // Spreadsheets separate with semicolons where the comma is the decimal mark.
  DecimalMark mark(input, layout.separator == ';' ? ',' : '.');
  RowParser parser(layout.separator);
  std::uint32_t row_line = 0;  // Where the open row began, or 0. Quotes let a row span lines.
  for (std::string_view line = layout.first_edge.empty() ? input.ReadLine() : layout.first_edge;;
       line = input.ReadLine()) {
    if (row_line == 0 && !Trim(line).empty()) row_line = input.line();
    Row row;
    absl::Status status = parser.Parse(line, row);
    if (status.ok()) status = ReadRow(row, layout, mark, graph);
    if (!status.ok()) {
      if (row_line != 0) input.set_line(row_line);
      return status;
    }
    if (line.empty()) return mark.Finish();
    if (!row.empty()) row_line = 0;
  }
}

}  // namespace

absl::Status ReadTable(InputFile& input, GraphBuilder& graph) {
  return input.Locate(ReadRows(input, graph));
}

}  // namespace waypost::cli
