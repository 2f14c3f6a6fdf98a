#include "tests/support/run.h"

#include <ostream>
#include <string>
#include <utility>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/support/process.h"

namespace waypost::test {

std::ostream& operator<<(std::ostream& stream, const RunResult& result) {
  return stream << "exit status " << result.exit_status << "\nstdout:\n"
                << result.out << "\nstderr:\n"
                << result.err;
}

RunResult RunProgram(const std::string& program, std::vector<std::string> args,
                     const std::string& input) {
  Process process(program, std::move(args), input);
  RunResult result{.exit_status = process.Wait(), .out = process.out(), .err = process.err()};
  // A sanitizer exits with status 1, which would pass for a negative answer.
  EXPECT_THAT(result.err, testing::Not(testing::ContainsRegex("Sanitizer|: runtime error: ")));
  return result;
}

RunResult RunCli(std::vector<std::string> args, const std::string& input) {
  return RunProgram("waypost", std::move(args), input);
}

}  // namespace waypost::test
