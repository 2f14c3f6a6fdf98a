// A load test's report for a terminal.

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "cli/load/report.h"
#include "cli/output/text.h"

namespace waypost::cli {
namespace {

std::string LinesAsText(const std::vector<ReportLine>& lines) {
  return absl::StrJoin(lines, "\n", [](std::string* out, const ReportLine& line) {
    absl::StrAppendFormat(out, "%-8s %s", line.label, Printable(line.text));
  });
}

std::string TableAsText(ReportTable table) {
  for (std::string& heading : table[0]) absl::AsciiStrToUpper(&heading);
  std::vector<int> widths(table[0].size());
  for (const auto& row : table) {
    for (std::size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max<int>(widths[i], row[i].size());
  }
  return absl::StrJoin(table, "\n", [&](std::string* out, const auto& row) {
    absl::StrAppendFormat(out, "%-*s", widths[0], row[0]);
    for (std::size_t i = 1; i < row.size(); ++i)
      absl::StrAppendFormat(out, "  %*s", widths[i], row[i]);
  });
}

}  // namespace

std::string TextReport(const LoadReport& report) {
  std::vector<std::string> blocks = {LinesAsText(SetUpLines(report)),
                                     TableAsText(KindTable(report)),
                                     LinesAsText(FindingLines(report))};
  if (!report.trials.empty()) blocks.insert(blocks.begin(), TableAsText(TrialTable(report)));
  return absl::StrJoin(blocks, "\n\n");
}

}  // namespace waypost::cli
