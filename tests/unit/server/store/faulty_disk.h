// A disk that fills up, fails to sync, or loses power, for SQLite to run on.

#ifndef WAYPOST_TESTS_UNIT_SERVER_STORE_FAULTY_DISK_H_
#define WAYPOST_TESTS_UNIT_SERVER_STORE_FAULTY_DISK_H_

#include <cstdint>
#include <memory>

namespace waypost::test {

// SQLite's default VFS for as long as it lives, so it must outlive every store opened meanwhile.
// The files are real, but syncs are only simulated, which makes them quick. Thread-safe. Only one
// may exist at a time.
class FaultyDisk {
 public:
  enum class Fault {
    kFull,        // Every write fails, until Revive.
    kFailedSync,  // The next sync fails.
    kPowerLoss,   // All I/O fails, until Revive.
  };

  FaultyDisk();
  ~FaultyDisk();

  // Lets `operations` more writes, truncations and syncs succeed, and then begins `fault`.
  void Inject(Fault fault, std::int64_t operations = 0);

  // Whether the fault has made anything fail.
  bool struck() const;

  // Ends the fault. If the power was lost, every store must have been closed, and what was not
  // synced is dropped: all of it or, with a seed other than zero, a random half of the writes.
  void Revive(std::uint64_t seed = 0);

  std::int64_t sync_count() const;

  struct State;

 private:
  std::unique_ptr<State> state_;
};

}  // namespace waypost::test

#endif  // WAYPOST_TESTS_UNIT_SERVER_STORE_FAULTY_DISK_H_
