#include "cli/load/bottleneck.h"

#include <algorithm>
#include <cstdint>

#include "absl/strings/str_format.h"
#include "cli/output/text.h"

namespace waypost::cli {
namespace {

std::string CpuShortage(const RunResult& run) {
  constexpr double kFull = 0.9;

  // `scale` turns the CPU time that was used into the cores that the planned rate takes. A tester
  // that mostly waited was held up by the server first, however many that would be. It may share
  // its cores with the server, so being busy does not mean having all of them.
  const TesterUsage& usage = run.usage;
  const double scale = run.requests / run.plan.seconds / std::max<std::uint64_t>(1, usage.replies);
  if (usage.cpu_seconds > usage.wall_seconds * usage.cores / 3 &&
      usage.cpu_seconds * scale > kFull * usage.cores) {
    return absl::StrFormat("it needs %.1f cores for this rate, and has %d",
                           usage.cpu_seconds * scale, usage.cores);
  }
  if (usage.busiest_thread_seconds > usage.wall_seconds / 2 &&
      usage.busiest_thread_seconds * scale > kFull) {
    return "one of its threads needs a whole core for this rate; add --connections";
  }
  return "";
}

double OwnDelaySeconds(const RunResult& run) {
  return run.queries.own_delay.QuantileSeconds(0.99) - run.gather_seconds;
}

}  // namespace

std::string TesterBottleneck(const RunResult& run) {
  constexpr double kHarmlessDelaySeconds = 1e-3;
  if (std::string shortage = CpuShortage(run); !shortage.empty()) return shortage;
  const double own = OwnDelaySeconds(run);
  const double whole = run.queries.latency.QuantileSeconds(0.99);
  if (own < kHarmlessDelaySeconds || own < whole / 2) return "";
  return absl::StrFormat("it sent queries %s late at p99, of a latency of %s; its machine is busy",
                         FormatSeconds(own), FormatSeconds(whole));
}

std::string TesterBlame(const RunResult& run, double p99_seconds, bool too_many_errors) {
  if (!run.ended_early.ok()) return "";
  const double rest = run.queries.latency.QuantileSeconds(0.99) - OwnDelaySeconds(run);
  return too_many_errors || rest > p99_seconds ? CpuShortage(run) : TesterBottleneck(run);
}

}  // namespace waypost::cli
