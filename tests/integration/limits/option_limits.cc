// The ranges of the command line's options and of the server's flags.

#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "gtest/gtest.h"
#include "tests/integration/limits/limit.h"
#include "tests/support/run.h"

namespace waypost::test {
namespace {

// Runs a program with one option, and returns OK if it takes the value.
using Taker = absl::Status (*)(Bench& bench, const std::string& option, const std::string& value);

// A program that takes its options goes on to fail at `obstacle`, and so does no long work.
absl::Status StopsAt(const std::string& obstacle, const RunResult& result) {
  EXPECT_EQ(result.exit_status, 2) << result;
  return absl::StrContains(result.err, obstacle) ? absl::OkStatus()
                                                 : absl::InvalidArgumentError(result.err);
}

absl::Status ServerTakes(Bench& bench, const std::string& option, const std::string& value) {
  const std::string store = bench.files.Write("file", "") + "/store";
  return StopsAt(store, RunProgram("waypost-server",
                                   {option, value, "--listen", "127.0.0.1:0", "--store", store}));
}

absl::Status CommandTakes(Bench& bench, std::vector<std::string> args) {
  args.insert(args.end(),
              {"--server", bench.server.address(), "--token-file", bench.files.Path("absent")});
  return StopsAt("--token-file", RunCli(args));
}

absl::Status LoadTakes(Bench& bench, const std::string& option, const std::string& value) {
  return CommandTakes(bench,
                      {"load", kSubject, option, option == "--mix" ? "path=" + value : value});
}

absl::Status VerifyTakes(Bench& bench, const std::string& option, const std::string& value) {
  return CommandTakes(bench, {"verify", kSubject, option, value});
}

absl::Status CityTakes(Bench& bench, const std::string& option, const std::string& value) {
  std::vector<std::string> args = {"generate", kSubject, "city", option, value};
  if (option != "--chunks") args.insert(args.end(), {"--chunks", "1"});
  return CommandTakes(bench, std::move(args));
}

enum class Scale { kWhole, kReal, kSeconds, kSecondsAboveZero };

// A row of the table whose options share a range.
struct OptionRange {
  const char* what;
  Taker taker;
  std::vector<const char*> options;
  Scale scale;
  std::vector<double> ends;  // The most, and then any least.
};

Limit EndOf(const OptionRange& range, const char* option, double end) {
  const double outwards = end == range.ends[0] ? 1 : -1;
  const bool is_time = range.scale >= Scale::kSeconds;
  const double step = is_time ? 1e-9 : 1;
  // Zero is itself refused, so both tries move up by a step.
  const double shift = range.scale == Scale::kSecondsAboveZero && end == 0 ? step : 0;
  return {.what = range.what,
          .value = end,
          .attempt =
              [=, taker = range.taker](Bench& bench, double n) {
                return taker(
                    bench, option,
                    is_time ? absl::StrFormat("%.9f", n + shift) : absl::StrFormat("%.17g", n));
              },
          .past = range.scale == Scale::kReal ? std::nextafter(end, outwards * HUGE_VAL)
                                              : end + outwards * step,
          .says = is_time ? "expected a time" : nullptr};
}

}  // namespace

std::vector<Limit> OptionLimits() {
  using enum Scale;
  const std::vector<OptionRange> ranges = {
      {"A generated city", CityTakes, {"--chunks"}, kWhole, {1e7}},
      {"A generated city", CityTakes, {"--teleporters"}, kWhole, {1e6}},
      {"A generated city", CityTakes, {"--potential"}, kReal, {1e6}},
      {"Samples of `verify`", VerifyTakes, {"--samples"}, kWhole, {1e5, 1}},
      {"`--timeout`, and `--time-limit` of `verify`",
       VerifyTakes,
       {"--timeout", "--time-limit"},
       kSecondsAboveZero,
       {86'400}},

      {"`--rate`, `--ramp-to`", LoadTakes, {"--rate", "--ramp-to"}, kReal, {1e9, 0.001}},
      {"`--edit-rate`, `--min-rate`", LoadTakes, {"--edit-rate", "--min-rate"}, kReal, {1e9, 0}},
      {"`--duration`, `--search-p99`, `--check-time`",
       LoadTakes,
       {"--duration", "--search-p99", "--check-time"},
       kSecondsAboveZero,
       {86'400, 0}},
      {"`--warm-up`, `--gather`, `--max-p50`, `--max-p99`, `--max-p999`",
       LoadTakes,
       {"--warm-up", "--gather", "--max-p50", "--max-p99", "--max-p999"},
       kSeconds,
       {86'400, 0}},
      {"A weight in `--mix`", LoadTakes, {"--mix"}, kReal, {1e6, 0.001}},
      {"`--nearby`", LoadTakes, {"--nearby"}, kWhole, {1e6, 1}},
      {"`--connections`", LoadTakes, {"--connections"}, kWhole, {256, 1}},
      {"`--concurrency`", LoadTakes, {"--concurrency"}, kWhole, {1024, 1}},
      {"`--allow-errors`", LoadTakes, {"--allow-errors"}, kReal, {100, 0}},
      {"`--check`", LoadTakes, {"--check"}, kWhole, {10'000, 0}},

      {"`--threads`", ServerTakes, {"--threads"}, kWhole, {1024, 1}},
      {"`--max-queue`, `--keep-versions`",
       ServerTakes,
       {"--max-queue", "--keep-versions"},
       kWhole,
       {1e6, 1}},
      {"`--keep-request-ids`", ServerTakes, {"--keep-request-ids"}, kWhole, {1e8, 1}},
      {"`--max-queue-wait`", ServerTakes, {"--max-queue-wait"}, kReal, {3600, 0.001}},
      {"`--max-staleness`", ServerTakes, {"--max-staleness"}, kReal, {86'400, 0}},
      {"`--drain-delay`, `--drain-timeout`",
       ServerTakes,
       {"--drain-delay", "--drain-timeout"},
       kReal,
       {3600, 0}},
      {"`--http-connections`", ServerTakes, {"--http-connections"}, kWhole, {100'000, 2}},
      {"`--http-timeout`", ServerTakes, {"--http-timeout"}, kReal, {86'400, 0.01}},
  };
  std::vector<Limit> limits;
  for (const OptionRange& range : ranges) {
    for (const char* option : range.options) {
      for (const double end : range.ends) limits.push_back(EndOf(range, option, end));
    }
  }
  return limits;
}

}  // namespace waypost::test
