#include "tests/unit/server/store/postgres.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <grp.h>
#include <libpq-fe.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <memory>
#include <random>
#include <thread>
#include <utility>

#include "gtest/gtest.h"

namespace waypost::test {
namespace {

constexpr uid_t kNobody = 65534;  // PostgreSQL refuses to run as root.

std::string DatabaseOf(const std::string& url) { return url.substr(url.rfind('/') + 1); }

}  // namespace

Postgres& Postgres::Get() {
  static Postgres postgres(nullptr);
  if (postgres.pid_ == 0) postgres.Start();
  return postgres;
}

Postgres::Postgres(const Postgres* primary)
    : is_standby_(primary != nullptr),
      port_holder_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  // A socket that never listens keeps the port from others while PostgreSQL is down.
  const int on = 1;
  setsockopt(port_holder_, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  Require(bind(port_holder_, generic, size) == 0 && getsockname(port_holder_, generic, &size) == 0,
          "find a port");
  port_ = std::to_string(ntohs(address.sin_port));

  std::random_device random;
  password_ = primary ? primary->password_ : std::to_string(random()) + std::to_string(random());
  const std::string password_file = dir_.Write("password", password_);
  for (const std::string& path : {dir_.Path(""), password_file}) {
    Require(geteuid() != 0 || chown(path.c_str(), kNobody, kNobody) == 0, "give away its files");
  }
  if (primary) {
    Run({"pg_basebackup", "--pgdata=data", "--write-recovery-conf", "--checkpoint=fast",
         "--no-sync", "--no-manifest", "--dbname=" + primary->Url("postgres")});
    return;
  }
  Run({"initdb", "--pgdata=data", "--username=test", "--pwfile=password", "--auth=md5",
       "--encoding=UTF8", "--no-locale", "--no-sync"});
}

Postgres::~Postgres() {
  Crash();
  close(port_holder_);
}

std::string Postgres::NewDatabase() {
  const std::string name = "test" + std::to_string(++names_);
  Sql(Url("postgres"), "CREATE DATABASE " + name + " STRATEGY file_copy");
  return Url(name);
}

std::unique_ptr<Postgres> Postgres::CreateStandby() const {
  std::unique_ptr<Postgres> standby(new Postgres(this));
  standby->Start();
  return standby;
}

void Postgres::AlterSystem(const std::string& clause) const {
  Sql(Url("postgres"), "ALTER SYSTEM " + clause);
  Sql(Url("postgres"), "SELECT pg_reload_conf()");
  // It is the checkpointer that publishes synchronous_standby_names, so wait for it to reload.
  Sql(Url("postgres"), "CHECKPOINT");
}

void Postgres::Crash() {
  if (pid_ == 0) return;
  kill(pid_, SIGQUIT);
  waitpid(std::exchange(pid_, 0), nullptr, 0);
}

void Postgres::Start() {
  // A hot standby refuses serializable transactions.
  const std::string isolation = is_standby_ ? "repeatable read" : "serializable";
  // The last three are defaults that the store must override.
  pid_ = Spawn({"postgres", "-D", "data", "-h", "127.0.0.1", "-p", port_,
                "--unix_socket_directories=", "--fsync=off", "--full_page_writes=off",
                "--shared_buffers=32MB", "--dynamic_shared_memory_type=mmap",
                "--synchronous_commit=off", "--wal_writer_delay=10s",
                "--default_transaction_isolation=" + isolation});
  while (PQping(Url("postgres").c_str()) != PQPING_OK) {
    Require(waitpid(pid_, nullptr, WNOHANG) == 0, "start");
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

std::string Postgres::Dump(const std::string& url) {
  std::string file = "dump" + std::to_string(++names_);
  Run({"pg_dump", "--format=custom", "--schema=waypost", "--no-sync", "--file=" + file, url});
  return file;
}

std::string Postgres::ImportDump(const std::string& path) {
  std::string file = "dump" + std::to_string(++names_);
  dir_.Write(file, ReadFile(path));
  return file;
}

void Postgres::Restore(const std::string& url, const std::string& dump) {
  const std::string restored = NewDatabase();
  Run({"pg_restore", "--single-transaction", "--no-owner", "--dbname=" + restored, dump});
  Sql(Url("postgres"), "DROP DATABASE " + DatabaseOf(url) + " WITH (FORCE)");
  Sql(Url("postgres"), "ALTER DATABASE " + DatabaseOf(restored) + " RENAME TO " + DatabaseOf(url));
}

std::string Postgres::Sql(const std::string& url, const std::string& sql) {
  const std::unique_ptr<PGconn, decltype(&PQfinish)> db(
      PQconnectdb((url + "?options=--synchronous_commit%3Don").c_str()), PQfinish);
  const std::unique_ptr<PGresult, decltype(&PQclear)> result(PQexec(db.get(), sql.c_str()),
                                                             PQclear);
  EXPECT_NE(PQresultStatus(result.get()), PGRES_FATAL_ERROR) << PQerrorMessage(db.get());
  return PQntuples(result.get()) > 0 ? PQgetvalue(result.get(), 0, 0) : "";
}

std::string Postgres::Url(const std::string& database) const {
  return "postgresql://test:" + password_ + "@127.0.0.1:" + port_ + "/" + database;
}

pid_t Postgres::Spawn(std::vector<std::string> args) const {
  args.front().insert(0, WAYPOST_POSTGRES_BIN_DIR "/");
  Require(access(args.front().c_str(), X_OK) == 0, "find " + args.front() + "; install postgresql");
  std::vector<char*> argv(args.size() + 1);
  for (std::size_t i = 0; i < args.size(); ++i) argv[i] = args[i].data();
  const std::string directory = dir_.Path("");
  const pid_t pid = fork();
  Require(pid >= 0, "fork");
  if (pid > 0) return pid;
  if (chdir(directory.c_str()) != 0) _exit(127);
  const int log = open("log", O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
  dup2(log, STDOUT_FILENO);
  dup2(log, STDERR_FILENO);
  if (geteuid() == 0 &&
      (setgroups(0, nullptr) != 0 || setgid(kNobody) != 0 || setuid(kNobody) != 0))
    _exit(127);
  prctl(PR_SET_PDEATHSIG, SIGQUIT);  // After setuid, which clears it.
  execv(argv[0], argv.data());
  _exit(127);
}

void Postgres::Run(std::vector<std::string> args) const {
  const std::string what = "run " + args.front();
  int status = 1;
  waitpid(Spawn(std::move(args)), &status, 0);
  Require(status == 0, what);
}

void Postgres::Require(bool condition, const std::string& what) const {
  if (condition) return;
  std::cerr << "the test's PostgreSQL cannot " << what << '\n' << ReadFile(dir_.Path("log"));
  std::abort();
}

}  // namespace waypost::test
