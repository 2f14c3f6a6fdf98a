// A load test's report for a program.

#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "cli/load/report.h"
#include "cli/output/text.h"
#include "common/json_writer.h"

namespace waypost::cli {
namespace {

const char* JsonBool(bool value) { return value ? "true" : "false"; }

// Joins `to_json(item)` with commas.
std::string JsonItems(const auto& items, auto to_json) {
  return absl::StrJoin(items, ",",
                       [&](std::string* out, const auto& item) { *out += to_json(item); });
}

std::string LatencyMembers(const Tally& tally) {
  return JsonItems(kPercentiles, [&](const Percentile& percentile) {
    return absl::StrFormat(R"("%s_seconds":%.4g)", percentile.key,
                           tally.latency.QuantileSeconds(percentile.fraction));
  });
}

std::string KindMember(const std::pair<const RequestKind, Tally>& entry) {
  const auto& [kind, tally] = entry;
  return absl::StrFormat(
      R"("%s":{"requests":%d,"answered":%d,"found":%d,"errors":%d,"per_second":%s,%s})",
      NameOf(kind), tally.requests, tally.latency.count(), tally.found, tally.errors(),
      FormatNumber(tally.per_second()), LatencyMembers(tally));
}

std::string ThresholdObject(const ThresholdResult& result) {
  return absl::StrFormat(R"({"goal":%s,"measured":%s,"met":%s})", ToJson(result.goal),
                         ToJson(result.measured), JsonBool(result.met));
}

std::string TrialObject(const RateTrial& trial) {
  return absl::StrFormat(
      R"({"rate":%s,"p99_seconds":%.4g,"errors":%d,"held":%s,"tester_bottleneck":%s})",
      FormatNumber(trial.rate), trial.p99_seconds, trial.errors, JsonBool(trial.held),
      ToJson(trial.tester_bottleneck));
}

}  // namespace

std::string JsonReport(const LoadReport& report) {
  const RunResult& run = report.run;
  const Tally& queries = run.queries;
  std::string json = absl::StrFormat(
      R"({"queries_per_second":%s,"target_queries_per_second":%s,"seconds":%s,)"
      R"("queries":%d,"answered":%d,"found":%d,"errors":%d,%s,"kinds":{%s},)",
      FormatNumber(queries.per_second()),
      FormatNumber((run.plan.rate + run.plan.ramp_to.value_or(run.plan.rate)) / 2),
      FormatNumber(queries.seconds), queries.requests, queries.latency.count(), queries.found,
      run.errors, LatencyMembers(queries), JsonItems(run.kinds, KindMember));
  absl::StrAppendFormat(
      &json, R"("sampled":%d,"checked":%d,"wrong":%d,"faults":[%s],)", report.checks.sampled,
      report.checks.checked, report.checks.faults.size(),
      JsonItems(report.checks.faults, [](const std::string& fault) { return ToJson(fault); }));
  absl::StrAppendFormat(
      &json, R"("tester_cores":%.3f,"tester_delay_p99_seconds":%.4g,"tester_bottleneck":%s,)",
      run.usage.cpu_seconds / run.usage.wall_seconds, queries.own_delay.QuantileSeconds(0.99),
      ToJson(report.tester_bottleneck));
  absl::StrAppendFormat(&json, R"("ended_early":%s,)",
                        ToJson(std::string(report.ended_early.message())));
  if (report.search_p99_seconds) {
    absl::StrAppendFormat(&json, R"("highest_rate":%s,"trials":[%s],)",
                          FormatNumber(report.highest_rate), JsonItems(report.trials, TrialObject));
  }
  return absl::StrCat(json, R"("thresholds":[)", JsonItems(report.thresholds, ThresholdObject),
                      "]}");
}

}  // namespace waypost::cli
