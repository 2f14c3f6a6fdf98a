// waypost-endurance: keeps a durable server busy for a long time, checks its answers, and sees that
// its memory levels off. docs/performance.md has the method.

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <thread>
#include <vector>

#include "CLI/App.hpp"
#include "CLI/Config.hpp"
#include "CLI/Formatter.hpp"
#include "absl/strings/str_format.h"
#include "absl/synchronization/mutex.h"
#include "absl/time/clock.h"
#include "benchmarks/report.h"
#include "benchmarks/service/endurance_jobs.h"
#include "benchmarks/service/endurance_memory.h"
#include "gtest/gtest.h"
#include "tests/support/files.h"
#include "tests/support/server_process.h"

namespace waypost::benchmark {
namespace {

constexpr int kWorldSize = 3000;
// In a shorter run, caches and kept versions are still filling in the middle third.
constexpr int kMinutesToLevel = 10;

constexpr std::array<std::pair<const char*, Kind>, 4> kWorlds = {
    {{"general", kGeneral}, {"chunks", kChunks}, {"grid", kGrid}, {"weighted", kWeighted}}};

struct Schedule {
  const char* name;
  Job (*make)(const JobContext&);
  absl::Duration rest;  // After each step, so that a stall is not followed by a burst.
};

// For each world. They stop in reverse order, since a watch needs edits.
constexpr std::array<Schedule, 4> kSchedules = {{{"edit", EditJob, absl::Milliseconds(125)},
                                                 {"query", QueryJob, absl::Milliseconds(20)},
                                                 {"fork", ForkJob, absl::Seconds(2)},
                                                 {"watch", WatchJob, absl::Milliseconds(300)}}};

// Runs jobs until it is destroyed. The first failure ends the program, and the server with it, and
// leaves the store as evidence.
class Crew {
 public:
  Crew(const test::ServerProcess& server, std::string store)
      : server_(server), store_(std::move(store)) {}
  ~Crew() {
    while (!threads_.empty()) threads_.pop_back();
  }

  void Start(const Schedule& schedule, const JobContext& context) {
    threads_.emplace_back([this, &schedule, context](const std::stop_token& stop) {
      const Job job = schedule.make(context);
      for (; !stop.stop_requested(); absl::SleepFor(schedule.rest)) {
        const absl::Status status = job();
        if (status.ok()) continue;
        std::fflush(stdout);
        absl::FPrintF(stderr, "%s, %s: %s\nThe store is in %s. The server logged:\n%s",
                      context.world.name(), schedule.name, status.ToString(), store_,
                      server_.log());
        std::_Exit(1);
      }
    });
  }

 private:
  const test::ServerProcess& server_;
  const std::string store_;
  std::vector<std::jthread> threads_;
};

// Takes a reading a second, and prints each minute's mean.
std::vector<Usage> Observe(pid_t server, const Tally& tally, int minutes) {
  absl::PrintF("%6s %12s %8s %6s %10s %10s\n", "minute", "resident MB", "threads", "files",
               "checked", "edits");
  std::vector<Usage> readings;
  for (int minute = 1; minute <= minutes; ++minute) {
    for (int second = 0; second < 60; ++second) {
      absl::SleepFor(absl::Seconds(1));
      readings.push_back(UsageOf(server));
    }
    const Usage mean = MeanUsage(std::span(readings).last(60));
    auto counts = tally.counts();
    absl::PrintF("%6d %12.1f %8.1f %6.1f %10d %10d\n", minute, mean.megabytes, mean.threads,
                 mean.files, counts["answers checked by the model"], counts["edits"]);
    std::fflush(stdout);
  }
  return readings;
}

absl::Status AwaitExpiry(const Client& client) {
  for (int second = 0; second < 120; ++second) {
    if (OrDie(client.ListGraphs()).size() == kWorlds.size()) return absl::OkStatus();
    absl::SleepFor(absl::Seconds(1));
  }
  return absl::DataLossError("an abandoned fork did not expire");
}

absl::Status Endure(int minutes, std::uint64_t seed) {
  const test::TempDir directory;
  const std::string patience = absl::StrCat(absl::ToInt64Seconds(kPatience));
  // With few request ids kept, their table is full within the first minute.
  test::ServerProcess server({"--store", directory.Path("store"), "--keep-request-ids", "1000",
                              "--max-queue-wait", patience, "--http-listen", "127.0.0.1:0",
                              "--http-timeout", patience});
  const Client client = Client(server.address()).WithTimeout(kPatience);
  std::deque<Sample> samples;
  std::deque<World> worlds;
  for (const auto& [name, kind] : kWorlds) {
    Sample& sample = samples.emplace_back(MakeSample(kind, kWorldSize, seed++));
    sample.header.set_graph(name);
    OrDie(Upload(client, sample.header, sample.parts));
    worlds.emplace_back(name, sample, OrDie(client.DescribeGraph(name)).version(), Model(sample));
  }

  Tally tally;
  std::vector<Usage> readings;
  {
    Crew crew(server, directory.Path("store"));
    for (const Schedule& schedule : kSchedules) {
      for (World& world : worlds) {
        crew.Start(schedule, {server.address(), server.http_address(), world, tally, seed++});
      }
    }
    readings = Observe(server.pid(), tally, minutes);
  }
  absl::PrintF("\n");
  for (const auto& [what, count] : tally.counts()) absl::PrintF("%-40s %10d\n", what, count);

  absl::Status status = CheckLevel(readings);
  if (minutes < kMinutesToLevel) {
    absl::PrintF("That is not judged in a run of under %d minutes.\n", kMinutesToLevel);
    status = absl::OkStatus();
  }
  status.Update(AwaitExpiry(client));
  return status;
}

}  // namespace
}  // namespace waypost::benchmark

int main(int argc, char** argv) {
  CLI::App app("Soaks a real server in queries, edits, forks and watches.");
  app.option_defaults()->always_capture_default();
  int minutes = 30;
  std::uint64_t seed = 1;
  app.add_option("--minutes", minutes, "How long")->check(CLI::PositiveNumber);
  app.add_option("--seed", seed, "Seeds the graphs, the queries and the edits");
  CLI11_PARSE(app, argc, argv);
  std::signal(SIGPIPE, SIG_IGN);
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  waypost::benchmark::OrDie(waypost::benchmark::Endure(minutes, seed));
  if (testing::Test::HasFailure()) return 1;  // The server did not stop cleanly.
  absl::PrintF("No error and no wrong answer.\n");
  return 0;
}
