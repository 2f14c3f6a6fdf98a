// Sends one kind of request. Each kind has a sender of its own, so that no slow one holds up
// another within the tester.

#ifndef WAYPOST_CLI_LOAD_REQUEST_SENDER_H_
#define WAYPOST_CLI_LOAD_REQUEST_SENDER_H_

#include <functional>
#include <vector>

#include "absl/status/status.h"
#include "cli/load/answer_sample.h"
#include "cli/load/pacer.h"
#include "cli/load/plan.h"
#include "cli/load/recorder.h"
#include "cli/load/schedule.h"
#include "cli/load/workload.h"

namespace waypost::cli {

// What the senders of a run share.
struct RunState {
  const LoadPlan& plan;
  Workload& workload;
  AnswerSample& sample;
  RunClock clock;
  // Stops every sender, since the server is gone or has ended a stream. Thread-safe.
  std::function<void(const absl::Status& cause)> abandon;
};

class RequestSender {
 public:
  RequestSender(const RunState& run, RequestKind kind, const Schedule& schedule, int slices);

  // Returns the sender's work, as jobs that each need a thread. All end by the end of the grace.
  std::vector<std::function<void()>> Jobs();

  bool streams() const {
    return kind_ == RequestKind::kPath && run_.plan.transport == Transport::kStream;
  }
  RequestKind kind() const { return kind_; }
  Pacer& pacer() { return pacer_; }
  Recorder& recorder() { return recorder_; }

 private:
  struct OpenStream;

  void SendOn(OpenStream& open);
  void ReceiveOn(OpenStream& open);
  void CallOn(const Client& connection);

  // Each makes a call, and records its answers unless it fails as a whole.
  absl::Status Call(const Client& client, const Turn& turn);
  absl::Status CallPath(const Client& client, const Turn& turn);
  absl::Status CallPaths(const Client& client, const Turn& turn);
  absl::Status CallReach(const Client& client, const Turn& turn);
  absl::Status CallEdit(const Client& client, const Turn& turn);
  template <typename Reply>
  absl::Status RecordOne(const Turn& turn, const absl::StatusOr<Reply>& reply, bool found = false);

  template <typename Results>
  void RecordPaths(const Turn& turn, const Results& results);
  void RecordFailure(const Turn& turn, const absl::Status& status);

  void WriteQuery(std::int64_t request, v1::PathQuery& query) const;
  v1::FindPathsRequest NewBatch(const Turn& turn) const;
  absl::Duration TimeLeft() const;

  const RunState& run_;
  const RequestKind kind_;
  const Schedule schedule_;
  Pacer pacer_;
  Recorder recorder_;
};

}  // namespace waypost::cli

#endif  // WAYPOST_CLI_LOAD_REQUEST_SENDER_H_
