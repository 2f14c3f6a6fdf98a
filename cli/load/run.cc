#include "cli/load/run.h"

#include <sched.h>
#include <sys/prctl.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <ctime>
#include <deque>
#include <future>
#include <numbers>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "cli/load/request_sender.h"
#include "cli/output/text.h"

namespace waypost::cli {
namespace {

constexpr double kLeadSeconds = 0.02;  // For threads to start and streams to open.
constexpr auto kUpkeepPeriod = std::chrono::milliseconds(20);

double CpuSeconds(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return absl::ToDoubleSeconds(absl::DurationFromTimespec(time));
}

int UsableCores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : CPU_SETSIZE;
}

void AddSenders(const RunState& run, std::deque<RequestSender>& senders) {
  const LoadPlan& plan = run.plan;
  const double end_rate = plan.ramp_to.value_or(plan.rate);
  // Enough queries to a slice for its percentiles to mean something.
  const int slices = std::clamp((plan.rate + end_rate) / 2 * plan.seconds / 200, 10.0, 100.0);
  const auto add = [&](RequestKind kind, double from, double to) {
    // Round rates would otherwise make the kinds fall due at the very same moments.
    const double phase = std::fmod(senders.size() * std::numbers::phi, 1);
    senders.emplace_back(run, kind, Schedule(from, to, plan.warm_up_seconds, plan.seconds, phase),
                         slices);
  };
  for (const auto& [kind, share] : plan.mix) add(kind, share * plan.rate, share * end_rate);
  if (plan.edit_rate > 0) add(RequestKind::kEdit, plan.edit_rate, plan.edit_rate);
}

// Starts every sender's jobs. Each future gives the CPU time of its thread.
std::vector<std::future<double>> StartJobs(std::deque<RequestSender>& senders) {
  std::vector<std::future<double>> threads;
  for (RequestSender& sender : senders) {
    for (std::function<void()>& job : sender.Jobs()) {
      threads.push_back(std::async(std::launch::async, [job = std::move(job)] {
        prctl(PR_SET_TIMERSLACK, 1);  // By default Linux lets each sleep run 50 us over.
        job();
        return CpuSeconds(CLOCK_THREAD_CPUTIME_ID);
      }));
    }
  }
  return threads;
}

// Shows the rate and the p99 of the last second's queries.
class LiveProgress {
 public:
  LiveProgress(const RunState& run, Console& console, const std::string& title)
      : run_(run), console_(console), title_(title), since_(run.clock.Now()) {}

  void Update(std::deque<RequestSender>& senders) {
    const double now = run_.clock.Now();
    if (now - since_ >= 1) {
      RecentAnswers queries;
      RecentAnswers edits;
      for (RequestSender& sender : senders) {
        sender.recorder().TakeRecent(sender.kind() == RequestKind::kEdit ? edits : queries);
      }
      failed_ += queries.failed + edits.failed;
      figures_ = queries.latency.count() == 0
                     ? ": no answers"
                     : absl::StrFormat(": %.0f/s, p99 %s", queries.latency.count() / (now - since_),
                                       FormatSeconds(queries.latency.QuantileSeconds(0.99)));
      if (failed_ > 0) absl::StrAppendFormat(&figures_, ", %d failed", failed_);
      since_ = now;
    }
    console_.ShowProgress((now < 0 ? "Warming up" : title_) + figures_, std::max(0.0, now * 1e3),
                          1 + run_.plan.seconds * 1e3);
  }

 private:
  const RunState& run_;
  Console& console_;
  const std::string& title_;
  double since_;
  std::uint64_t failed_ = 0;
  std::string figures_;
};

void Collect(std::deque<RequestSender>& senders, RunResult& result) {
  absl::Status any_error;  // It may have ended the run in another sender, or in the warm-up.
  for (RequestSender& sender : senders) {
    const Tally& tally = result.kinds[sender.kind()] = sender.recorder().TakeTally();
    if (sender.kind() != RequestKind::kEdit) result.queries.Merge(tally);
    result.requests += tally.requests;
    result.errors += tally.errors();
    result.usage.replies += tally.replies;
    any_error.Update(tally.first_error);
    result.gather_seconds = std::max({result.gather_seconds, sender.pacer().GatherSeconds(0),
                                      sender.pacer().GatherSeconds(result.plan.seconds)});
  }
  any_error.Update(absl::DeadlineExceededError("the test ended before they could be sent"));
  if (result.errors > 0) result.first_error = any_error;
}

}  // namespace

RunResult RunLoad(const LoadPlan& plan, Workload& workload, AnswerSample& sample, Console& console,
                  const std::string& title) {
  const double start = -plan.warm_up_seconds - kLeadSeconds;
  const double cpu_before = CpuSeconds(CLOCK_PROCESS_CPUTIME_ID);
  std::deque<RequestSender> senders;
  RunResult result = {.plan = plan};
  const RunClock clock(start);
  std::atomic_flag abandoned;
  const auto abandon = [&](const absl::Status& cause) {
    if (abandoned.test_and_set()) return;
    const double now = clock.Now();
    const std::string when =
        now < 0 ? "in the warm-up"
                : absl::StrCat("at ", FormatSeconds(now), " of ", FormatSeconds(plan.seconds));
    result.ended_early = {cause.code(),
                          absl::StrCat("the run ended early, ", when, ": ", cause.message())};
    for (RequestSender& sender : senders) sender.pacer().Stop();
  };
  const RunState run = {plan, workload, sample, clock, abandon};
  AddSenders(run, senders);

  TesterUsage& usage = result.usage;
  LiveProgress progress(run, console, title);
  for (std::future<double>& thread : StartJobs(senders)) {
    while (thread.wait_for(kUpkeepPeriod) != std::future_status::ready) {
      sample.HoldVersions();
      progress.Update(senders);
    }
    usage.busiest_thread_seconds = std::max(usage.busiest_thread_seconds, thread.get());
  }
  usage.wall_seconds = run.clock.Now() - start;
  usage.cpu_seconds = CpuSeconds(CLOCK_PROCESS_CPUTIME_ID) - cpu_before;
  usage.cores = UsableCores();
  sample.HoldVersions();
  Collect(senders, result);
  return result;
}

}  // namespace waypost::cli
