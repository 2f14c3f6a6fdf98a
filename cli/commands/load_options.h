// The options of `load`.

#ifndef WAYPOST_CLI_COMMANDS_LOAD_OPTIONS_H_
#define WAYPOST_CLI_COMMANDS_LOAD_OPTIONS_H_

#include <optional>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "cli/load/plan.h"
#include "cli/load/thresholds.h"
#include "cli/load/workload.h"
#include "cli/options.h"

namespace waypost::cli {

inline constexpr double kLeastRate = 0.001;
inline constexpr double kMostRate = 1e9;

struct LoadOptions {
  // Sets the plan's times, whose defaults depend on other options, and refuses options that do not
  // fit together. Call it after parsing.
  absl::Status Resolve();

  LoadPlan plan;
  WorkloadOptions workload;
  Thresholds thresholds;
  std::optional<absl::Duration> duration;
  std::optional<absl::Duration> warm_up;
  std::optional<absl::Duration> gather;
  std::optional<absl::Duration> search_p99;
  int checks = 64;
  absl::Duration check_time = absl::Seconds(5);
  std::optional<std::string> html_file;
};

void DeclareLoadOptions(Options& options, LoadOptions& load);

}  // namespace waypost::cli

#endif  // WAYPOST_CLI_COMMANDS_LOAD_OPTIONS_H_
