// The ways in which the sweep reaches a server.

#ifndef WAYPOST_BENCHMARKS_SERVICE_SWEEP_INTERFACES_H_
#define WAYPOST_BENCHMARKS_SERVICE_SWEEP_INTERFACES_H_

#include <cstddef>
#include <functional>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "benchmarks/service/sweep_call.h"

namespace waypost::benchmark {

struct Timing {
  double seconds = 0;
  // Only raw gRPC gives these.
  double search_seconds = 0;  // The sum over the reply.
  std::size_t reply_bytes = 0;
};

// Makes a call, over a connection that it keeps. Gives nullopt if it does not offer this call. An
// error in any item of the reply is an error. `raw` is what the call took by raw gRPC, if known. A
// watch ends with its first edit.
using Interface =
    std::function<absl::StatusOr<std::optional<Timing>>(const Call& call, const Timing& raw)>;

// These two send and receive bytes, which they encode and check off the clock.
Interface GrpcInterface(const std::string& address);
Interface HttpInterface(const std::string& address);

Interface ClientInterface(const std::string& address);
Interface GameClientInterface(const std::string& address);

// Runs the CLI from its start to its end. With `json`, offers only queries. Unlike the other
// interfaces, it asks for the names of the nodes in every answer.
Interface CliInterface(const std::string& address, bool json);

}  // namespace waypost::benchmark

#endif  // WAYPOST_BENCHMARKS_SERVICE_SWEEP_INTERFACES_H_
