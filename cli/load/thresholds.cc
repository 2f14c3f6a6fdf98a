#include "cli/load/thresholds.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "cli/output/text.h"

namespace waypost::cli {

std::vector<ThresholdResult> Judge(const RunResult& run, const Thresholds& thresholds) {
  std::vector<ThresholdResult> results;
  for (const auto& [percentile, kind, limit] : thresholds.latencies) {
    const LatencyHistogram& latency = (kind ? run.kinds.at(*kind) : run.queries).latency;
    const double seconds = latency.QuantileSeconds(percentile.fraction);
    results.push_back({.goal = absl::StrCat(kind ? NameOf(*kind) : "query", " ", percentile.label,
                                            " at most ", FormatSeconds(limit)),
                       .measured = latency.count() > 0 ? FormatSeconds(seconds) : "no answers",
                       .met = latency.count() > 0 && seconds <= limit});
  }
  if (const std::optional<double> least = thresholds.min_rate) {
    results.push_back({.goal = absl::StrCat("at least ", FormatNumber(*least), " queries a second"),
                       .measured = absl::StrFormat("%.1f", run.queries.per_second()),
                       .met = run.queries.per_second() >= *least});
  }
  return results;
}

absl::Status CheckErrors(const RunResult& run, const Thresholds& thresholds) {
  if (!run.ended_early.ok()) return run.ended_early;
  if (100.0 * run.errors <= thresholds.error_percent * run.requests) return absl::OkStatus();
  return {run.first_error.code(),
          absl::StrCat(
              run.errors, " of ", run.requests,
              " requests failed or had no answer; the first error: ", run.first_error.message())};
}

}  // namespace waypost::cli
