// The parts of the load tester that need no server.

#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "absl/time/clock.h"
#include "cli/load/bottleneck.h"
#include "cli/load/latency_histogram.h"
#include "cli/load/pacer.h"
#include "cli/load/rate_search.h"
#include "cli/load/report.h"
#include "cli/load/schedule.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace waypost::cli {
namespace {

using ::testing::AllOf;
using ::testing::Ge;
using ::testing::HasSubstr;
using ::testing::Le;
using ::testing::Not;

TEST(LatencyHistogramTest, QuantilesAreWithinOnePercentAbove) {
  LatencyHistogram histogram;
  LatencyHistogram even;
  EXPECT_EQ(histogram.QuantileSeconds(0.5), 0);
  for (int i = 1000; i > 0; --i) (i % 2 == 0 ? even : histogram).Add(i * 1e-3);
  histogram.Merge(even);
  EXPECT_THAT(histogram.QuantileSeconds(0.5), AllOf(Ge(0.5), Le(0.505)));
  EXPECT_THAT(histogram.QuantileSeconds(0.99), AllOf(Ge(0.99), Le(0.9999)));
  EXPECT_EQ(histogram.QuantileSeconds(1), 1);
  histogram.Add(0);
  histogram.Add(1e9);
  EXPECT_EQ(histogram.QuantileSeconds(1), 1e9);
}

TEST(ScheduleTest, RampsUpOrDownAfterASteadyWarmUp) {
  for (const auto& [from, to] : {std::pair(100, 900), {900, 100}, {500, 500}}) {
    const Schedule schedule(from, to, /*warm_up_seconds=*/2, /*seconds=*/10, /*phase=*/0.25);
    EXPECT_EQ(schedule.begin(), -2 * from);
    EXPECT_EQ(schedule.end(), 5000);
    EXPECT_NEAR(1 / (schedule.Due(-5) - schedule.Due(-6)), from, 1e-6);
    EXPECT_NEAR(1 / (schedule.Due(4999) - schedule.Due(4998)), to, 2);
    for (std::int64_t request = schedule.begin(); request < schedule.end(); ++request) {
      ASSERT_EQ(schedule.DueBefore(schedule.Due(request)), request);
      ASSERT_EQ(schedule.DueBefore(schedule.Due(request) + 1e-5), request + 1);
    }
  }
}

TEST(ScheduleTest, TheLowestRateHasOneRequestWithinTheDuration) {
  const Schedule schedule(0.001, 0.001, 0, 1, /*phase=*/0.9);
  EXPECT_EQ(schedule.end() - schedule.begin(), 1);
  EXPECT_LT(schedule.Due(0), 1);
}

TEST(PacerTest, GivesEachRequestOnceAndNeverEarly) {
  const Schedule schedule(200'000, 200'000, 0.01, 0.02);
  const RunClock clock(-0.01);
  Pacer pacer(schedule, clock, {.most_per_turn = 500, .deadline = 1e3});
  std::int64_t next = schedule.begin();
  int turns = 0;
  while (const std::optional<Turn> turn = pacer.Next()) {
    ASSERT_EQ(turn->first, next);
    ASSERT_LE(turn->count, 500);
    next += turn->count;
    ASSERT_GE(clock.Now(), schedule.Due(next - 1));
    ++turns;
  }
  EXPECT_EQ(next, schedule.end());
  EXPECT_LE(turns, 31);  // One a millisecond.
}

TEST(PacerTest, DoesNotTakeTheBlameForASenderThatWasKeptWaiting) {
  const Schedule schedule(1000, 1000, 0, 1);
  const RunClock clock(0);
  Pacer pacer(schedule, clock, {.deadline = 1e3});
  absl::SleepFor(absl::Milliseconds(20));
  const Turn turn = pacer.Next().value();
  EXPECT_TRUE(turn.queued);
  EXPECT_LE(turn.held_until, schedule.Due(turn.first));
}

TEST(RateSearchTest, EndsWithinFivePercentBelowTheLimit) {
  for (const double limit : {1.0, 7.0, 999.0, 1000.0, 123'456.0, 1e12}) {
    RateSearch search(1000, /*least=*/5, /*most=*/1e6);
    double highest = 0;
    for (int trials = 0; search.next() > 0; ++trials) {
      ASSERT_LT(trials, 15);
      const double rate = search.next();
      if (rate <= limit) highest = std::max(highest, rate);
      search.Report(rate <= limit);
    }
    const double best = limit < 5 ? 0 : std::min(limit, 1e6);
    EXPECT_THAT(highest, AllOf(Ge(best / 1.05), Le(best)));
  }
}

TEST(BottleneckTest, GoesByTheCpuThatTheWholePlanWouldTake) {
  const auto blame = [](std::uint64_t replies, double cpu_seconds, double thread_seconds) {
    return TesterBottleneck({.plan = {.seconds = 10},
                             .requests = 1000,

                             .usage = {10, cpu_seconds, thread_seconds, /*cores=*/2, replies}});
  };
  EXPECT_EQ(blame(1000, 10, 5), "");
  EXPECT_THAT(blame(1000, 10, 9.5), HasSubstr("--connections"));
  EXPECT_THAT(blame(250, 10, 1), HasSubstr("needs 4.0 cores"));
  EXPECT_EQ(blame(100, 3, 2), "");    // The server was the slower.
  EXPECT_EQ(blame(1, 0.1, 0.1), "");  // The server hung.
}

TEST(BottleneckTest, BlamesAMissOnTheTesterOnlyIfItsDelayExplainsIt) {
  RunResult run;
  run.queries.latency.Add(0.010);
  run.queries.own_delay.Add(0.007);
  EXPECT_THAT(TesterBlame(run, 0.005, /*too_many_errors=*/false), HasSubstr("late"));
  EXPECT_EQ(TesterBlame(run, 0.002, /*too_many_errors=*/false), "");
  EXPECT_EQ(TesterBlame(run, 0.005, /*too_many_errors=*/true), "");
  run.ended_early = absl::UnavailableError("gone");
  EXPECT_EQ(TesterBlame(run, 0.005, /*too_many_errors=*/false), "");
}

TEST(LoadReportTest, AWrongAnswerFailsAndNamesStayText) {
  LoadReport report;
  report.info.set_graph("<script>\x1b");
  report.workload.scenario = "<img>.scen";
  report.run.queries.seconds = report.run.usage.wall_seconds = 1;
  EXPECT_TRUE(report.passed());
  report.checks = {.sampled = 1, .checked = 1, .faults = {"<iframe>"}};
  EXPECT_FALSE(report.passed());
  EXPECT_THAT(
      HtmlReport(report),
      AllOf(HasSubstr("&lt;script&gt;"), HasSubstr("&lt;img&gt;"), HasSubstr("&lt;iframe&gt;"),
            Not(testing::ContainsRegex("<script|<img|<iframe|\x1b|nan"))));
  EXPECT_THAT(TextReport(report), AllOf(HasSubstr("<iframe>"), Not(HasSubstr("\x1b"))));
}

}  // namespace
}  // namespace waypost::cli
