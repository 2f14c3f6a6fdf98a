// A command: how it is declared, what it is given, and what it gives back.

#ifndef WAYPOST_CLI_COMMAND_H_
#define WAYPOST_CLI_COMMAND_H_

#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "cli/options.h"
#include "cli/output/console.h"
#include "cli/output/text_format.h"
#include "client/client.h"
#include "common/json_writer.h"

namespace waypost::cli {

// Each value is the program's exit status.
enum class Verdict { kPositive = 0, kNegative = 1 };
inline constexpr int kErrorExitStatus = 2;

using CommandResult = absl::StatusOr<Verdict>;

inline constexpr char kReplaceHelp[] = "Replace a graph of the same name, atomically";

// Returns how a create or a fork of `graph` ended, with the way out if the name was taken.
inline absl::Status SuggestReplace(const std::string& graph, const absl::Status& status) {
  if (!absl::IsAlreadyExists(status)) return status;
  return absl::AlreadyExistsError(
      absl::StrCat("graph \"", graph, "\" already exists; pass --replace to replace it"));
}

struct Context {
  std::string server = kDefaultServerAddress;
  Credentials credentials;  // Must pass their Check().
  bool json = false;
  std::optional<absl::Duration> timeout;  // Overrides each command's own.
  v1::ReadAt read_at;                     // For a command that reads.
  WriteOptions write;                     // For one that writes.
  Console console;

  Client Connect(Timeouts defaults = {}) const {
    const Client client = Client::Create(server, credentials, defaults).value();
    return timeout ? client.WithTimeout(*timeout) : client;
  }

  Length length() const { return console.interactive() ? Length::kAbridged : Length::kWhole; }

  // Prints `reply` as JSON, or else what `readable` returns, and passes `verdict` on.
  CommandResult Reply(const google::protobuf::Message& reply,
                      absl::FunctionRef<std::string()> readable,
                      Verdict verdict = Verdict::kPositive) {
    absl::Status status;
    if (json) {
      status = console.PrintJson(reply);
    } else if (const std::string text = readable(); !text.empty()) {
      status = console.PrintLine(text);
    }
    if (!status.ok()) return status;
    return verdict;
  }
};

// What a command does with the graph that is its first argument. One that reads takes
// --at-version, one that writes takes --expected-version and --request-id, and only kReads works
// with --local.
enum class Access { kNoGraph, kWatches, kReads, kWrites, kReadsAndWrites };

struct Command : Options {
  std::string name;
  Access access = Access::kNoGraph;
  std::string summary;
  std::string notes;  // The end of its help.
  std::function<CommandResult(Context&, const std::string& graph)> run;
  bool uses_index = true;
};

class Commands {
 public:
  // The caller then declares the arguments that follow GRAPH, and sets `run`.
  Command& Add(std::string name, Access access, std::string summary, std::string notes) {
    return list_.emplace_back(
        Command{{}, std::move(name), access, std::move(summary), std::move(notes), {}});
  }

  const std::deque<Command>& list() const { return list_; }

 private:
  std::deque<Command> list_;
};

}  // namespace waypost::cli

#endif  // WAYPOST_CLI_COMMAND_H_
