// A server that holds one sample, and the timing of calls on it.

#ifndef WAYPOST_BENCHMARKS_SERVICE_SWEEP_BENCH_H_
#define WAYPOST_BENCHMARKS_SERVICE_SWEEP_BENCH_H_

#include <array>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "benchmarks/service/sweep_interfaces.h"
#include "tests/support/files.h"
#include "tests/support/server_process.h"

namespace waypost::benchmark {

// Raw gRPC comes first: the others are compared with it.
inline constexpr std::array kInterfaceNames = {"grpc", "client", "game", "http", "cli", "cli-json"};

// By interface. Empty for one that does not offer the call.
using Timings = std::array<std::optional<Timing>, kInterfaceNames.size()>;

class Bench {
 public:
  // Starts a server with a new SQLite store, and uploads `sample`, which must outlive this.
  explicit Bench(const Sample& sample);

  // Times a row through each interface, all with the same series of calls. Each goes on for
  // `budget` seconds, setup included, but at least once and at most as often as raw gRPC. Gives the
  // medians.
  absl::StatusOr<Timings> Time(const Row& row, double budget);

  // Stops the server, and returns the seconds from its new start until it is ready.
  double Restart();

  // Times one call by raw gRPC alone.
  absl::StatusOr<Timings> TimeOnce(const Row& row);

 private:
  void Connect();
  void DropScratch();
  Call Prepare(const Row& row, int seed);

  const Sample& sample_;
  const test::TempDir directory_;
  test::ServerProcess server_;
  Client client_;  // For what is off the clock.
  std::array<Interface, kInterfaceNames.size()> interfaces_;
};

}  // namespace waypost::benchmark

#endif  // WAYPOST_BENCHMARKS_SERVICE_SWEEP_BENCH_H_
