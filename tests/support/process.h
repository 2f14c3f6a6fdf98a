// A child process of a test.

#ifndef WAYPOST_TESTS_SUPPORT_PROCESS_H_
#define WAYPOST_TESTS_SUPPORT_PROCESS_H_

#include <sys/resource.h>
#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

namespace waypost::test {

// Returns the full path of a file in the build's bin/. A full path stays as it is.
std::string ProgramPath(const std::string& program);

// Runs one of the programs that this build made, and keeps what it prints. The child
// never outlives this object, nor the thread that made it. Every wait is bounded, and fails the
// test when it runs out. Not thread-safe.
class Process {
 public:
  // `program` is as for ProgramPath, and `input` is all of its standard input.
  Process(const std::string& program, std::vector<std::string> args, const std::string& input = "");
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  // What it has written so far to stdout, and to stderr.
  std::string out() const;
  std::string err() const;

  // Returns the first line of stdout once it is whole, or nullopt if the program ends without one.
  std::optional<std::string> AwaitFirstLine() { return AwaitLine(""); }

  // Returns the rest of the first whole line of stdout that starts with `prefix`, likewise.
  std::optional<std::string> AwaitLine(const std::string& prefix);

  pid_t pid() const { return pid_; }

  // Does nothing once the program has ended.
  void Signal(int signal);

  // Makes its writes past `bytes` of any file fail, as they would on a full disk.
  void LimitFileSize(rlim_t bytes) const;

  // Returns the exit status, or 128 plus the signal that ended it, as a shell would.
  int Wait();

 private:
  bool HasEnded();

  int out_fd_;
  int err_fd_;
  pid_t pid_;
  std::optional<int> exit_status_;
};

}  // namespace waypost::test

#endif  // WAYPOST_TESTS_SUPPORT_PROCESS_H_
