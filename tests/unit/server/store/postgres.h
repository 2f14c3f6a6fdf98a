// A real PostgreSQL for tests.

#ifndef WAYPOST_TESTS_UNIT_SERVER_STORE_POSTGRES_H_
#define WAYPOST_TESTS_UNIT_SERVER_STORE_POSTGRES_H_

#include <sys/types.h>

#include <memory>
#include <string>
#include <vector>

#include "tests/support/files.h"

namespace waypost::test {

// A cluster in a temporary directory, on a loopback port, with a random password. It dies with the
// test program, and aborts that if it cannot be set up. Use it from the main thread.
class Postgres {
 public:
  // Starts it on first use, and again if a test left it stopped.
  static Postgres& Get();
  ~Postgres();

  // Returns the URL of a new, empty database.
  std::string NewDatabase();

  const std::string& port() const { return port_; }
  const std::string& password() const { return password_; }  // That of the role "test".
  std::string Url(const std::string& database) const;

  // Starts an asynchronous streaming standby, with the same role and databases, on another port.
  std::unique_ptr<Postgres> CreateStandby() const;

  // Runs ALTER SYSTEM with `clause`, and reloads the configuration of all sessions.
  void AlterSystem(const std::string& clause) const;

  // Ends it as a crash would, which loses any commit that did not ask to be synchronous.
  void Crash();
  void Start();

  // Returns a file that holds a dump of the database.
  std::string Dump(const std::string& url);
  // Copies the dump at `path` to where PostgreSQL's user can read it, and returns it as Dump does.
  std::string ImportDump(const std::string& path);
  // Replaces the database, as docs/storage.md tells operators to.
  void Restore(const std::string& url, const std::string& dump);

  // Returns the first value of the last statement, if any. Fails the test on an error.
  static std::string Sql(const std::string& url, const std::string& sql);

 private:
  // Initializes a new cluster, or a base backup of `primary` if that is not null.
  explicit Postgres(const Postgres* primary);

  pid_t Spawn(std::vector<std::string> args) const;
  void Run(std::vector<std::string> args) const;
  void Require(bool condition, const std::string& what) const;

  TempDir dir_;
  std::string password_;
  bool is_standby_;
  int port_holder_;
  std::string port_;
  pid_t pid_ = 0;
  int names_ = 0;
};

}  // namespace waypost::test

#endif  // WAYPOST_TESTS_UNIT_SERVER_STORE_POSTGRES_H_
