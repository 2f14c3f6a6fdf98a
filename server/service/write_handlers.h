// The calls of GraphService that write. proto/waypost/v1/graph_service.proto gives the contracts.

#ifndef WAYPOST_SERVER_SERVICE_WRITE_HANDLERS_H_
#define WAYPOST_SERVER_SERVICE_WRITE_HANDLERS_H_

#include <memory>
#include <utility>

#include "server/kinds/world_builder.h"
#include "server/service/call.h"
#include "waypost/v1/graph_service.pb.h"

namespace waypost {

// One CreateGraph call. Nothing is visible until the last part has been taken.
class UploadHandler {
 public:
  // Takes the next part. After the last, fills `response`.
  void AddPart(const Call& call, const v1::CreateGraphRequest& part,
               v1::CreateGraphResponse& response, Completion done);

 private:
  absl::Status BeginUpload(const Call& call, const v1::GraphHeader& header);
  void AddToFingerprint(const v1::CreateGraphRequest& part);
  // Returns the world after the last part, and null before.
  absl::StatusOr<WorldPtr> DecodePart(const Call& call, const v1::CreateGraphRequest& part);

  Target target_;
  CommitOptions options_;
  std::unique_ptr<WorldBuilder> builder_;
  std::uint64_t row_count_ = 0;
};

// A handler that takes a Completion holds no thread while its write waits. Its arguments must last
// until then.

void SubmitEdit(const Call& call, const v1::EditGraphRequest& request, bool may_shed,
                v1::EditGraphResponse& response, Completion done);

inline void EditGraph(const Call& call, const v1::EditGraphRequest& request,
                      v1::EditGraphResponse& response, Completion done) {
  SubmitEdit(call, request, /*may_shed=*/true, response, std::move(done));
}

void ForkGraph(const Call& call, const v1::ForkGraphRequest& request,
               v1::ForkGraphResponse& response, Completion done);

absl::Status RenewLease(const Call& call, const v1::RenewLeaseRequest& request,
                        v1::RenewLeaseResponse& response);

void DeleteGraph(const Call& call, const v1::DeleteGraphRequest& request,
                 v1::DeleteGraphResponse& response, Completion done);

}  // namespace waypost

#endif  // WAYPOST_SERVER_SERVICE_WRITE_HANDLERS_H_
