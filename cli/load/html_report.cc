// A load test's report as one web page.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "cli/load/plot.h"
#include "cli/load/report.h"
#include "cli/output/text.h"

namespace waypost::cli {
namespace {

constexpr char kPageHead[] = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; --page: #f5f6f8; --card: #fff; --ink: #1c2330; --soft: #5b6575;
  --rule: #dfe3e9; --good: #17753f; --bad: #c02b2b; }
@media (prefers-color-scheme: dark) { :root { --page: #14171c; --card: #1d222a; --ink: #e6e9ee;
  --soft: #a0a9b8; --rule: #333b47; --good: #5bcb8a; --bad: #ff8080; } }
body { max-width: 1160px; margin: 0 auto; padding: 24px 16px; background: var(--page);
  color: var(--ink); font: 15px/1.5 system-ui, sans-serif; }
h1 { margin: 0 0 16px; font-size: 24px; overflow-wrap: anywhere; }
h2 { margin: 0 0 8px; font-size: 15px; }
section, .figures div { padding: 14px 18px; border: 1px solid var(--rule); border-radius: 8px;
  background: var(--card); overflow-x: auto; }
main, .figures, .plots { display: grid; gap: 14px; grid-template-columns: minmax(0, 1fr); }
.figures { grid-template-columns: repeat(auto-fit, minmax(150px, 1fr)); color: var(--soft); }
.figures b { display: block; font-size: 26px; color: var(--ink); }
.plots { grid-template-columns: repeat(auto-fill, minmax(min(440px, 100%), 1fr)); }
svg { display: block; color: var(--soft); }
dl { display: grid; grid-template-columns: 5em 1fr; gap: 2px 12px; margin: 0; }
dt, th { color: var(--soft); font-weight: normal; }
dd { margin: 0; overflow-wrap: anywhere; }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 4px 0 4px 16px; text-align: right; white-space: nowrap; }
td { border-top: 1px solid var(--rule); }
tr > :first-child { padding-left: 0; text-align: left; }
.good, .figures .good { color: var(--good); }
.bad, .figures .bad { color: var(--bad); }
</style>
)";

// These can be told apart with any kind of colour blindness, on a light page or a dark one.
constexpr const char* kLineColours[] = {"#2b8fd6", "#e69f00", "#cc6fa5", "#009e73", "#d55e00"};
constexpr char kGuideColour[] = "#8a93a2";

std::string HtmlText(const std::string& text) {
  return absl::StrReplaceAll(Printable(text),
                             {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}});
}

std::string Section(const std::string& title, const std::string& html) {
  return absl::StrCat("<section><h2>", title, "</h2>", html, "</section>\n");
}

std::string LinesAsHtml(const std::vector<ReportLine>& lines) {
  std::string html = "<dl>";
  for (const ReportLine& line : lines) {
    absl::StrAppend(&html, "<dt>", line.label, line.alarming ? "<dd class=\"bad\">" : "<dd>",
                    HtmlText(line.text));
  }
  return html + "</dl>";
}

std::string TableAsHtml(const ReportTable& table) {
  std::string html = "<table>";
  for (const auto& row : table) {
    html += "<tr>";
    for (const std::string& cell : row) {
      absl::StrAppend(&html, &row == table.data() ? "<th>" : "<td>", HtmlText(cell));
    }
  }
  return html + "</table>";
}

std::string HeadlineFigures(const LoadReport& report) {
  std::string html;
  const auto add = [&](const std::string& figure, const std::string& caption,
                       const char* style = "") {
    absl::StrAppendFormat(&html, R"(<div><b class="%s">%s</b>%s</div>)", style, figure, caption);
  };
  const bool passed = report.passed() && report.errors.ok();
  const auto met = std::ranges::count_if(report.thresholds, &ThresholdResult::met);
  add(passed ? "Passed" : "Failed",
      report.thresholds.empty() ? "no goals set"
                                : absl::StrCat(met, " of ", report.thresholds.size(), " goals met"),
      passed ? "good" : "bad");
  const Tally& queries = report.run.queries;
  add(FormatRate(queries.per_second()), "queries a second");
  for (const Percentile& percentile : {kP50, kP99}) {
    add(queries.latency.count() == 0
            ? "-"
            : FormatSeconds(queries.latency.QuantileSeconds(percentile.fraction)),
        absl::StrCat(percentile.label, " of queries"));
  }
  add(FormatRate(report.run.errors), "errors", report.run.errors > 0 ? "bad" : "");
  add(FormatRate(report.checks.faults.size()),
      absl::StrCat("wrong, out of ", report.checks.checked),
      report.checks.faults.empty() ? "" : "bad");
  return absl::StrCat(R"(<div class="figures">)", html, "</div>\n");
}

PlotAxis LatencyAxis() { return {"latency", FormatSeconds, /*logarithmic=*/true}; }
PlotAxis TimeAxis(const char* title) {
  return {title, [](double seconds) { return absl::StrFormat("%g s", seconds); }};
}

// Has a point in the middle of each of the tally's slices.
PlotLine LineOverTime(const char* name, const char* colour, const Tally& tally, double seconds,
                      const auto& value_of) {
  PlotLine line = {name, colour};
  for (std::size_t i = 0; i < tally.slices.size(); ++i) {
    line.points.push_back({(i + 0.5) * seconds / tally.slices.size(), value_of(tally.slices[i])});
  }
  return line;
}

std::string LatencyPlot(const Tally& tally, double seconds) {
  const auto line = [&](const Percentile& percentile, const char* colour) {
    return LineOverTime(percentile.label, colour, tally, seconds, [&](const TimeSlice& slice) {
      return slice.latency.count() == 0 ? NAN : slice.latency.QuantileSeconds(percentile.fraction);
    });
  };
  std::vector<PlotLine> lines = {line(kP100, kLineColours[2]), line(kP50, kLineColours[0])};
  // With fewer requests to a slice, the p99 is the maximum.
  if (tally.requests > 100 * tally.slices.size())
    lines.insert(lines.begin() + 1, line(kP99, kLineColours[1]));
  return DrawPlot(TimeAxis("when the request was due"), LatencyAxis(), lines);
}

std::string ThroughputPlot(const Tally& tally, double seconds) {
  const auto line = [&](const char* name, const char* colour, const auto& count_of) {
    return LineOverTime(name, colour, tally, seconds, [&](const TimeSlice& slice) {
      return count_of(slice) / seconds * tally.slices.size();
    });
  };
  std::vector<PlotLine> lines = {
      line("answered", kLineColours[0], [](const TimeSlice& slice) { return slice.answered; }),
      line("due", kGuideColour, [](const TimeSlice& slice) { return slice.due; })};
  lines.back().dashed = true;
  if (tally.errors() > 0) {
    lines.push_back(line("failed", kLineColours[4], [](const TimeSlice& slice) {
      return slice.due - std::min(slice.due, slice.latency.count());
    }));
  }
  return DrawPlot(TimeAxis("time"), {"queries a second", FormatRate}, lines);
}

// Across it runs 1 / (1 - fraction), which gives each further nine the same width.
std::string PercentilePlot(const RunResult& run) {
  constexpr int kStepsPerNine = 20;
  std::vector<PlotLine> lines;
  for (const auto& [kind, tally] : run.kinds) {
    PlotLine& line =
        lines.emplace_back(PlotLine{NameOf(kind), kLineColours[static_cast<int>(kind)]});
    for (int step = 1;; ++step) {
      const double one_in = std::pow(10, static_cast<double>(step) / kStepsPerNine);
      if (one_in > tally.latency.count()) break;
      line.points.push_back({one_in, tally.latency.QuantileSeconds(1 - 1 / one_in)});
    }
  }
  const auto label = [](double one_in) { return absl::StrFormat("%.10g%%", 100 - 100 / one_in); };
  return DrawPlot({"percentile", label, /*logarithmic=*/true}, LatencyAxis(), lines);
}

std::string SearchPlot(const LoadReport& report) {
  PlotLine p99 = {"p99", kLineColours[1]};
  for (const RateTrial& trial : report.trials)
    p99.points.push_back({trial.rate, trial.p99_seconds});
  std::ranges::sort(p99.points, {}, &PlotPoint::x);
  const double goal = *report.search_p99_seconds;
  return DrawPlot({"queries a second", FormatRate}, LatencyAxis(),
                  {p99,
                   {"goal",
                    kGuideColour,
                    {{p99.points.front().x, goal}, {p99.points.back().x, goal}},
                    /*dashed=*/true}});
}

std::string Plots(const LoadReport& report) {
  const RunResult& run = report.run;
  std::string html;
  if (!report.trials.empty()) {
    html += Section("The search", SearchPlot(report));
    html += Section("Rates, in the order tried", TableAsHtml(TrialTable(report)));
  }
  html += Section("Queries a second", ThroughputPlot(run.queries, run.plan.seconds));
  html += Section("Latency by percentile", PercentilePlot(run));
  for (const auto& [kind, tally] : run.kinds) {
    html += Section(absl::StrCat("Latency over time: ", NameOf(kind)),
                    LatencyPlot(tally, run.plan.seconds));
  }
  return absl::StrCat(R"(<div class="plots">)", html, "</div>\n");
}

}  // namespace

std::string HtmlReport(const LoadReport& report) {
  const std::string title = "Load test of " + HtmlText(report.info.graph());
  std::vector<ReportLine> lines = SetUpLines(report);
  std::ranges::move(FindingLines(report), std::back_inserter(lines));
  return absl::StrCat(
      kPageHead, "<title>", title, "</title>\n<h1>", title, "</h1>\n<main>\n",
      HeadlineFigures(report), Section("Summary", LinesAsHtml(lines)),
      Section("Latency, from when each request was due", TableAsHtml(KindTable(report))),
      Plots(report), "</main>\n</html>");
}

}  // namespace waypost::cli
