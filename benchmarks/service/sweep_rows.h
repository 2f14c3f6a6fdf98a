// What the sweep asks: a row for each call, written once for all interfaces.

#ifndef WAYPOST_BENCHMARKS_SERVICE_SWEEP_ROWS_H_
#define WAYPOST_BENCHMARKS_SERVICE_SWEEP_ROWS_H_

#include <limits>
#include <string>
#include <vector>

namespace waypost::benchmark {

// The graph that a row's call meets. All but the first are named "scratch", and made anew, off the
// clock, before each call.
enum class Setup {
  kSample,    // The sample itself, which never changes.
  kRepeat,    // The same, having just answered this very call.
  kNone,      // No graph.
  kFork,      // A fork of the sample, with a lease.
  kEdited,    // A fork that was just edited, so that nothing about it is cached.
  kNegative,  // A fork that was just given a negative cycle.
  kProfile,   // A fork with the profile "wary", which forbids the tag S.
};

// The texts may hold these, each of which stands for the same in all of them:
//   $graph, $dir   The graph's name, and a directory for files.
//   $a, $b         Two random nodes.
//   $next, $close  The end of one of the edges of $a, and a node a few steps from it.
//   $xy, $at       The position of $a as fields, and as it is typed.
//   $place, $chunk The place of the chunk of $a, and its contents with other costs.
//   $path          The node ids of a path from $a to $b.
//   $previous      The version before the latest.
//   $items         `count` copies of `item`, each with its own nodes.
struct Row {
  std::string name;
  unsigned kinds = 0;  // A set of Kind.
  Setup setup = Setup::kSample;
  std::string method;   // Empty if only the CLI offers it.
  std::string request;  // In Protobuf's text form. A two-way stream gets `count` of them.
  std::string command;  // The CLI's arguments, or empty if it has no such command.
  int count = 1;
  std::string item;
  // The CLI's input has `count` copies of this. If there is none, `edit` gets the request's
  // changes.
  std::string line;
  std::string peer;  // With no `method`: the row whose gRPC call does the same on the server.
  int max_size = std::numeric_limits<int>::max();
};

// In the order in which to run them: a file is exported before it is imported.
std::vector<Row> SweepRows();

}  // namespace waypost::benchmark

#endif  // WAYPOST_BENCHMARKS_SERVICE_SWEEP_ROWS_H_
