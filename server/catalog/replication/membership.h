// Which replicas are alive, by the heartbeats that each appends to the shared log.

#ifndef WAYPOST_SERVER_CATALOG_REPLICATION_MEMBERSHIP_H_
#define WAYPOST_SERVER_CATALOG_REPLICATION_MEMBERSHIP_H_

#include <atomic>
#include <chrono>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "absl/functional/function_ref.h"

namespace waypost {

inline constexpr std::chrono::seconds kHeartbeatPeriod(1);

// Thread-safe.
class Membership {
 public:
  using Clock = std::chrono::steady_clock;

  // For each heartbeat that is read from the log, this replica's included.
  void RecordLoggedHeartbeat(const std::string& address, bool are_leases_paused);
  // For each attempt of this replica to append a heartbeat and read it back.
  void RecordOwnHeartbeat(bool succeeded);

  // Whether this replica's last heartbeat succeeded, and the next is not overdue.
  bool IsStoreUp() const;

  // Returns the seconds since the last call in which every replica could have taken a renewal. They
  // come a whole heartbeat period at a time, of which the first may have only just begun.
  double TakeLeaseSeconds();

  // While the store is down, asks whether it is up for any other replica. This one is isolated once
  // that has been so for `max_staleness`. Call it from one thread, periodically.
  void CheckIsolation(absl::FunctionRef<bool(const std::string& address)> is_store_up_at,
                      std::chrono::duration<double> max_staleness);
  // Ends the isolation, if the store is up again. For when all that was read has been applied.
  void RecordCaughtUp();
  bool is_isolated() const { return is_isolated_; }

 private:
  struct Member {
    bool was_heard = true;  // Since lease time last advanced, and able to take renewals.
    int missed_heartbeats = 0;
  };

  mutable std::mutex mutex_;
  std::map<std::string, Member> members_;                         // By address.
  std::optional<Clock::time_point> last_success_ = Clock::now();  // Empty after a failure.
  std::optional<Clock::time_point> behind_since_;
  std::chrono::duration<double> lease_time_{};
  std::atomic<bool> is_isolated_ = false;
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_CATALOG_REPLICATION_MEMBERSHIP_H_
