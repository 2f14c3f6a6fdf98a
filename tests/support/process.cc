#include "tests/support/process.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "gtest/gtest.h"

namespace waypost::test {
namespace {

// Long enough for a sanitized build on a busy machine.
constexpr std::chrono::minutes kPatience(4);

// Polls `done`. Returns false, having failed the test, if kPatience runs out first.
bool Await(const auto& done) {
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  while (!done()) {
    if (std::chrono::steady_clock::now() > deadline) {
      ADD_FAILURE() << "gave up waiting for a child process";
      return false;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return true;
}

std::string Contents(int fd) {
  struct stat info = {};
  fstat(fd, &info);
  std::string text(info.st_size, '\0');
  text.resize(std::max<ssize_t>(0, pread(fd, text.data(), text.size(), 0)));
  return text;
}

}  // namespace

std::string ProgramPath(const std::string& program) {
  // Runs the tests against another build's server, such as a release's.
  const char* const server = std::getenv("WAYPOST_TEST_SERVER");
  if (server != nullptr && program == "waypost-server") return server;
  return program.starts_with('/') ? program : WAYPOST_BIN_DIR "/" + program;
}

// Output goes to files in memory, because a full pipe would block the child.
Process::Process(const std::string& program, std::vector<std::string> args,
                 const std::string& input)
    : out_fd_(memfd_create("out", MFD_CLOEXEC)), err_fd_(memfd_create("err", MFD_CLOEXEC)) {
  std::string path = ProgramPath(program);
  EXPECT_EQ(access(path.c_str(), X_OK), 0) << path << " has not been built";
  std::vector<char*> argv = {path.data()};
  for (std::string& arg : args) argv.push_back(arg.data());
  argv.push_back(nullptr);
  const int in_fd = memfd_create("in", MFD_CLOEXEC);
  EXPECT_EQ(pwrite(in_fd, input.data(), input.size(), 0), input.size());

  // fork() would copy our page tables, and a benchmark would count that as the child's time.
  pid_ = vfork();  // NOLINT(bugprone-unsafe-functions): the child makes only system calls.
  if (pid_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(in_fd, STDIN_FILENO);
    dup2(out_fd_, STDOUT_FILENO);
    dup2(err_fd_, STDERR_FILENO);
    execv(argv[0], argv.data());
    _exit(127);
  }
  close(in_fd);
  if (pid_ < 0) {
    ADD_FAILURE() << "cannot start " << path;
    exit_status_ = 127;
  }
}

Process::~Process() {
  Signal(SIGKILL);
  Wait();
  close(out_fd_);
  close(err_fd_);
}

std::string Process::out() const { return Contents(out_fd_); }

std::string Process::err() const { return Contents(err_fd_); }

std::optional<std::string> Process::AwaitLine(const std::string& prefix) {
  const auto find = [&]() -> std::optional<std::string> {
    const std::string text = '\n' + out();
    const std::size_t start = text.find('\n' + prefix);
    const std::size_t end = start == std::string::npos ? start : text.find('\n', start + 1);
    if (end == std::string::npos) return std::nullopt;
    return text.substr(start + 1, end - start - 1).substr(prefix.size());
  };
  Await([&] { return HasEnded() || find(); });
  return find();
}

void Process::Signal(int signal) {
  if (HasEnded()) return;
  kill(pid_, signal);
  // Its other threads would run on for a moment, and might yet answer a call.
  siginfo_t info = {};
  if (signal == SIGSTOP) waitid(P_PID, pid_, &info, WSTOPPED | WEXITED | WNOWAIT);
}

void Process::LimitFileSize(rlim_t bytes) const {
  rlimit limit = {};
  ASSERT_EQ(prlimit(pid_, RLIMIT_FSIZE, nullptr, &limit), 0);
  limit.rlim_cur = std::min(bytes, limit.rlim_max);
  ASSERT_EQ(prlimit(pid_, RLIMIT_FSIZE, &limit, nullptr), 0);
}

int Process::Wait() {
  const auto has_ended = [this] { return HasEnded(); };
  if (!Await(has_ended)) {
    Signal(SIGKILL);
    Await(has_ended);
  }
  return exit_status_.value_or(128 + SIGKILL);
}

bool Process::HasEnded() {
  if (int status = 0; !exit_status_ && waitpid(pid_, &status, WNOHANG) == pid_) {
    exit_status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return exit_status_.has_value();
}

}  // namespace waypost::test
