// The findings of a load test, and their three forms.

#ifndef WAYPOST_CLI_LOAD_REPORT_H_
#define WAYPOST_CLI_LOAD_REPORT_H_

#include <optional>
#include <string>
#include <vector>

#include "cli/load/answer_check.h"
#include "cli/load/run.h"
#include "cli/load/thresholds.h"
#include "cli/load/workload.h"

namespace waypost::cli {

// One rate that a search tried.
struct RateTrial {
  double rate = 0;
  double p99_seconds = 0;
  std::uint64_t errors = 0;
  bool held = false;
  std::string tester_bottleneck;  // Empty unless that explains a miss.
  bool ended_early = false;
};

struct LoadReport {
  // Whether every threshold is met and no answer is wrong.
  bool passed() const;

  v1::GraphInfo info;
  WorkloadOptions workload;
  RunResult run;  // In a search: at the highest rate that held or, if none did, at the lowest.
  std::optional<double> search_p99_seconds;
  std::vector<RateTrial> trials;
  double highest_rate = 0;        // 0 unless a search finished, and some rate held.
  absl::Status ended_early;       // That of the last run, which need not be `run`.
  std::string tester_bottleneck;  // Empty if there was none.
  CheckResult checks;
  std::vector<ThresholdResult> thresholds;
  absl::Status errors;  // Not OK if there were more than are allowed, or the server went away.
};

// None ends in a newline. Names and messages stay text in each.
std::string TextReport(const LoadReport& report);
std::string JsonReport(const LoadReport& report);
std::string HtmlReport(const LoadReport& report);  // A page that needs no script or other file.

// What the text and the page have in common, unescaped.

using ReportTable = std::vector<std::vector<std::string>>;  // The first row is the heading.
ReportTable KindTable(const LoadReport& report);
ReportTable TrialTable(const LoadReport& report);

struct ReportLine {
  std::string label;
  std::string text;
  bool alarming = false;
};
std::vector<ReportLine> SetUpLines(const LoadReport& report);
std::vector<ReportLine> FindingLines(const LoadReport& report);

// Returns, for instance, "0.25", "12.5" or "204,800".
std::string FormatRate(double rate);

}  // namespace waypost::cli

#endif  // WAYPOST_CLI_LOAD_REPORT_H_
