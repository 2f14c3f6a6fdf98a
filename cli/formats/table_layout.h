// Works out how a CSV or TSV file is laid out, from its first lines.

#ifndef WAYPOST_CLI_FORMATS_TABLE_LAYOUT_H_
#define WAYPOST_CLI_FORMATS_TABLE_LAYOUT_H_

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/formats/input_file.h"

namespace waypost::cli {

struct TableLayout {
  char separator = ',';
  // Each column's heading, up to the last that has one.
  std::vector<std::string> headings;
  std::size_t from = 0;
  std::size_t to = 0;
  std::optional<std::size_t> cost;
  std::optional<std::size_t> tags;
  // Gephi's column of "Directed" and "Undirected".
  std::optional<std::size_t> type;
  // With no cost column: those in which a number might be meant as the cost.
  std::vector<std::size_t> unexplained;
  // With no header: the line last read, which holds the first edge. Valid until the next is read.
  std::string_view first_edge;
};

// Reads past any titles and through the header. A file needs no header if it starts with two
// integers, or with two ends and a number. Errors give the cause, and set the input's line.
absl::StatusOr<TableLayout> FindTableLayout(InputFile& input);

// Whether `line` is a remark, if it does not fit the table.
inline bool IsRemark(std::string_view line) { return line.starts_with('#'); }

}  // namespace waypost::cli

#endif  // WAYPOST_CLI_FORMATS_TABLE_LAYOUT_H_
