#include "cli/commands/local.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "cli/formats/fields.h"
#include "cli/output/text.h"
#include "common/limits.h"
#include "common/status_macros.h"

namespace waypost::cli {
namespace {

constexpr char kServerProgram[] = "waypost-server";
constexpr int kCannotExecute = 127;

// Returns the server beside this program or, if there is none, a name to look for on PATH.
std::string FindServer() {
  std::error_code error;
  const std::filesystem::path beside =
      std::filesystem::read_symlink("/proc/self/exe", error).replace_filename(kServerProgram);
  return !error && access(beside.c_str(), X_OK) == 0 ? beside.string() : kServerProgram;
}

// Settings that are meant for a shared server must not reach a private one.
std::vector<char*> EnvironmentWithoutSettings() {
  std::vector<char*> kept;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!std::string_view(*entry).starts_with("WAYPOST_")) kept.push_back(*entry);
  }
  kept.push_back(nullptr);
  return kept;
}

class PrivateServer {
 public:
  PrivateServer() = default;
  PrivateServer(const PrivateServer&) = delete;
  PrivateServer& operator=(const PrivateServer&) = delete;

  ~PrivateServer() {
    if (pid_ > 0) {
      kill(pid_, SIGKILL);  // It has nothing to save.
      waitpid(pid_, nullptr, 0);
    }
    if (output_ >= 0) close(output_);
  }

  // Returns its address, once it is ready. Its log is not for the user's eyes.
  absl::StatusOr<std::string> Start(bool with_index) {
    RETURN_IF_ERROR(Spawn(with_index));
    constexpr std::string_view kReady = "waypost-server listening on ";
    std::string said;
    std::string line;
    for (char next = 0; read(output_, &next, 1) == 1;) {
      if (next != '\n') {
        line += next;
      } else if (line.starts_with(kReady)) {
        return line.substr(kReady.size());
      } else {
        said = std::exchange(line, "");
      }
    }
    return absl::UnavailableError(
        absl::StrCat("--local: cannot start waypost-server",
                     said.empty() ? ", which must be beside waypost or on PATH" : ": ", said));
  }

 private:
  absl::Status Spawn(bool with_index) {
    const std::string program = FindServer();
    const std::array<const char*, 5> arguments = {program.c_str(),
                                                  "--store=:memory:", "--listen=127.0.0.1:0",
                                                  with_index ? nullptr : "--no-index", nullptr};
    const std::vector<char*> environment = EnvironmentWithoutSettings();
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) return absl::ErrnoToStatus(errno, "--local: pipe");
    output_ = ends[0];
    const pid_t parent = getpid();
    pid_ = fork();
    if (pid_ == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      // The parent may have died before that took hold.
      if (getppid() == parent && dup2(ends[1], STDOUT_FILENO) >= 0 &&
          dup2(ends[1], STDERR_FILENO) >= 0) {
        execvpe(arguments[0], const_cast<char* const*>(arguments.data()), environment.data());
      }
      _exit(kCannotExecute);
    }
    absl::Status status = pid_ > 0 ? absl::OkStatus() : absl::ErrnoToStatus(errno, "--local: fork");
    close(ends[1]);
    return status;
  }

  pid_t pid_ = -1;
  int output_ = -1;
};

// Replies and errors name the graph, so it goes by its file's name where it can.
std::string GraphName(const std::filesystem::path& file) {
  const std::string name = Printable(file.filename().string());
  return name.empty() || name.size() > kMaxGraphNameBytes ? "local" : name;
}

}  // namespace

CommandResult RunLocally(Context& context, const Command& command, const std::string& file,
                         const ImportOptions& options) {
  if (command.access != Access::kReads) {
    return Invalid("--local is for commands that only read one graph, and '", command.name,
                   "' needs a server that lasts");
  }
  PrivateServer server;
  ASSIGN_OR_RETURN(context.server, server.Start(command.uses_index));
  const std::string graph = GraphName(file);
  RETURN_IF_ERROR(Import(context, graph, file, options).status());
  return command.run(context, graph);
}

}  // namespace waypost::cli
