// waypost --local, which brings its own server.

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <filesystem>
#include <string>

#include "tests/integration/end_to_end/cli_fixture.h"
#include "tests/support/process.h"

namespace waypost::test {
namespace {

using testing::HasSubstr;

TEST(LocalTest, NamesALoopAndExitsWithOne) {
  const TempDir files;
  const std::string file = files.Write("deps.dot", "digraph { app -> libc -> libgcc -> libc }");
  EXPECT_THAT(RunCli({"--local", "order", file}),
              Exits(1, HasSubstr(":\n  libc -> libgcc (cost 1)\n  libgcc -> libc (cost 1)\n")));
}

TEST(LocalTest, KeepsTheServersLogToItself) {
  const RunResult run = RunCli({"--local", "order", SourcePath("tests/data/assets.dot")});
  EXPECT_EQ(run.exit_status, 0);
  EXPECT_EQ(run.err, "");
}

TEST(LocalTest, TakesTheOptionsOfImport) {
  const TempDir files;
  const std::string csv = files.Write("g.csv", "from,to,cost\na,b,1.5\n");
  EXPECT_THAT(RunCli({"costs", csv, "b", "--local", "--two-way", "--tick", "1"}),
              Exits(0, "a: 2\nb: 0\n"));
  const std::string map = files.Write("g.map", "type octile\nheight 2\nwidth 2\nmap\n..\n.-\n");
  EXPECT_THAT(
      RunCli({"--local", "path", map, "0,0", "1,1", "--neighbours", "4", "--terrain", "-=5"}),
      Exits(0, HasSubstr("cost 6:")));
}

TEST(LocalTest, RefusesWhatItCannotMean) {
  const std::string file = SourcePath("tests/data/assets.dot");
  EXPECT_THAT(RunCli({"--local", "delete", file}), Fails("only read.*'delete'"));
  EXPECT_THAT(RunCli({"--local", "fork", file, "copy"}), Fails("only read.*'fork'"));
  EXPECT_THAT(RunCli({"--local", "order", "absent.dot"}), Fails("absent.dot"));
  const ServerProcess server;
  EXPECT_THAT(RunCli({"--server", server.address(), "--local", "order", file}), Fails("excludes"));
  EXPECT_THAT(RunCli({"--server", server.address(), "order", "g", "--two-way"}),
              Fails("requires --local"));
}

TEST(LocalTest, FindsTheServerOnPathAndGivesItNoSettings) {
  const TempDir alone;
  const TempDir tools;
  std::filesystem::copy_file(ProgramPath("waypost"), alone.Path("waypost"));
  const std::string stand_in =
      tools.Write("waypost-server", "#!/bin/sh\necho \"$* [$WAYPOST_SERVER] [$OTHER]\" >&2\n");
  ASSERT_EQ(chmod(stand_in.c_str(), S_IRWXU), 0);
  EXPECT_THAT(
      RunProgram("/usr/bin/env",
                 {"PATH=" + tools.Path(""), "WAYPOST_SERVER=unix:" + tools.Path("none"),
                  "OTHER=kept", alone.Path("waypost"), "--local", "order", "g.dot"}),
      Fails("cannot start.*--store=:memory: --listen=127.0.0.1:0 --no-index \\[] \\[kept]"));
}

TEST(LocalTest, TheServerDiesWithAKilledCommand) {
  const TempDir files;
  const std::string pairs = files.Path("pairs");
  ASSERT_EQ(mkfifo(pairs.c_str(), S_IRWXU), 0);
  const int questions = open(pairs.c_str(), O_RDWR | O_CLOEXEC);
  const std::string question = "log sword\n";
  ASSERT_EQ(write(questions, question.data(), question.size()), question.size());
  // Both processes inherit this pipe, so it hangs up only once both are gone.
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  Process cli("waypost",
              {"--local", "reach", SourcePath("tests/data/crafting.dot"), "--pairs", pairs});
  close(ends[1]);
  ASSERT_THAT(cli.AwaitFirstLine().value_or(cli.err()), HasSubstr(": reachable"));

  cli.Signal(SIGKILL);
  EXPECT_EQ(cli.Wait(), 128 + SIGKILL);
  pollfd hangup = {.fd = ends[0]};
  EXPECT_EQ(poll(&hangup, 1, /*timeout=*/30'000), 1);
  close(ends[0]);
  close(questions);
}

}  // namespace
}  // namespace waypost::test
