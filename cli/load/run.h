// One run of an open-loop load test. Requests fall due whatever the server does, and latency counts
// from when each was due, so a stall cannot hide.

#ifndef WAYPOST_CLI_LOAD_RUN_H_
#define WAYPOST_CLI_LOAD_RUN_H_

#include <cstdint>
#include <map>
#include <string>

#include "cli/load/answer_sample.h"
#include "cli/load/plan.h"
#include "cli/load/recorder.h"
#include "cli/load/workload.h"
#include "cli/output/console.h"

namespace waypost::cli {

// What a run took from the tester's own machine, warm-up and grace included.
struct TesterUsage {
  double wall_seconds = 0;
  double cpu_seconds = 0;
  double busiest_thread_seconds = 0;
  int cores = 1;              // How many it may run on.
  std::uint64_t replies = 0;  // The requests that it saw through to an answer or an error.
};

struct RunResult {
  LoadPlan plan;
  std::map<RequestKind, Tally> kinds;
  Tally queries;               // All kinds but edits, together.
  std::uint64_t requests = 0;  // Edits included.
  std::uint64_t errors = 0;    // Likewise.
  absl::Status first_error;    // OK exactly if there are no errors.
  absl::Status ended_early;    // Unless OK, when and why the run was abandoned.
  double gather_seconds = 0;   // The longest that a path was meant to wait for others.
  TesterUsage usage;
};

// Returns by the end of the plan's grace, or soon after the server goes away. `workload` must have
// edits if the plan does. Shows its progress after `title`.
RunResult RunLoad(const LoadPlan& plan, Workload& workload, AnswerSample& sample, Console& console,
                  const std::string& title);

}  // namespace waypost::cli

#endif  // WAYPOST_CLI_LOAD_RUN_H_
