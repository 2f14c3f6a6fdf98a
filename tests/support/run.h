// Runs the build's programs to their end, as a script would.

#ifndef WAYPOST_TESTS_SUPPORT_RUN_H_
#define WAYPOST_TESTS_SUPPORT_RUN_H_

#include <ostream>
#include <string>
#include <vector>

namespace waypost::test {

struct RunResult {
  int exit_status = 0;  // 128 plus the signal, if one ended the program.
  std::string out;
  std::string err;
};

std::ostream& operator<<(std::ostream& stream, const RunResult& result);

// Runs `program`, a file name in the build's bin/. Fails the test if a sanitizer reports on it.
RunResult RunProgram(const std::string& program, std::vector<std::string> args,
                     const std::string& input = "");

// Runs `waypost`. A command that calls a server needs {"--server", server.address()} in `args`.
RunResult RunCli(std::vector<std::string> args, const std::string& input = "");

}  // namespace waypost::test

#endif  // WAYPOST_TESTS_SUPPORT_RUN_H_
