// Private to the client library: the background thread of a GameClient.

#ifndef WAYPOST_CLIENT_INTERNAL_STREAM_WORKER_H_
#define WAYPOST_CLIENT_INTERNAL_STREAM_WORKER_H_

#include <list>
#include <mutex>
#include <stop_token>
#include <thread>
#include <vector>

#include "client/internal/history_cache.h"
#include "client/internal/pending_request_queue.h"

namespace waypost::client_internal {

// Carries requests to the server and results back. All that takes time happens on its own thread:
// building, parsing and freeing messages. That thread holds the lock only to swap pointers.
class StreamWorker {
 public:
  StreamWorker(const Client& client, absl::Duration send_interval);

  void Send(Request request);
  void Cancel(Ticket ticket);
  // Takes the contents of `results` away to be freed, and puts the new results in their place.
  void Collect(std::list<TicketResult>& results);
  // Returns once the thread has ended, and every request has a result to collect.
  void Stop();

 private:
  struct Mail {
    std::vector<Request> requests;
    std::vector<Ticket> cancellations;
    std::list<TicketResult> spent;
  };

  void Run(const std::stop_token& stop, const Client& client, absl::Duration send_interval);
  void Exchange(HistoryCache& history);

  std::mutex mutex_;  // Guards the next two.
  Mail posted_;
  std::list<TicketResult> results_;

  // Only the thread touches these.
  Mail taken_;  // Swapped with `posted_`, so that Send() rarely allocates.
  PendingRequestQueue pending_;

  std::jthread thread_;
};

}  // namespace waypost::client_internal

#endif  // WAYPOST_CLIENT_INTERNAL_STREAM_WORKER_H_
