#include "server/service/write_handlers.h"

#include <xxhash.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "common/status_macros.h"
#include "google/protobuf/io/zero_copy_stream_impl_lite.h"
#include "server/kinds/registry.h"
#include "server/service/graph_handlers.h"
#include "server/service/messages.h"

namespace waypost {
namespace {

constexpr int kMaxChanges = 100'000;
constexpr std::size_t kMaxRequestIdBytes = 128;
constexpr double kMinLeaseSeconds = 1;
constexpr double kMaxLeaseSeconds = 365 * 24 * 3600;

// Receipts store these, so they must never change for a given message.
std::uint64_t Fingerprint(const google::protobuf::Message& message) {
  std::string bytes = message.GetDescriptor()->name();
  {
    google::protobuf::io::StringOutputStream sink(&bytes);
    google::protobuf::io::CodedOutputStream stream(&sink);
    stream.SetSerializationDeterministic(true);  // A map's order otherwise varies.
    message.SerializeToCodedStream(&stream);
  }
  return XXH3_64bits(bytes.data(), bytes.size());
}

template <typename Request>
absl::StatusOr<CommitOptions> ReadOptions(const Request& request, bool may_shed = true) {
  const v1::WriteOptions& message = request.options();
  if (message.request_id().size() > kMaxRequestIdBytes) {
    return absl::InvalidArgumentError(absl::StrCat("request_id: got ", message.request_id().size(),
                                                   " bytes, limit is ", kMaxRequestIdBytes));
  }
  CommitOptions options{.request_id = message.request_id(), .may_shed = may_shed};
  if (message.has_expected_version()) options.expected_version = message.expected_version();
  if (!message.has_expected_history_id()) {
    if (!options.request_id.empty()) options.fingerprint = Fingerprint(request);
    return options;
  }
  if (!options.expected_version)
    return absl::InvalidArgumentError("expected_history_id: requires expected_version");
  options.expected_step = static_cast<StepId>(message.expected_history_id());
  if (options.request_id.empty()) return options;
  Request without_history_id = request;  // A retry need not repeat it.
  without_history_id.mutable_options()->clear_expected_history_id();
  options.fingerprint = Fingerprint(without_history_id);
  return options;
}

// Returns a callback that writes the result of a write to `graph` into `response`.
template <typename Response>
WriteCallback ReplyWith(const Call& call, const std::string& graph, Response& response,
                        Completion done) {
  return [&, done = std::move(done)](const absl::StatusOr<Version>& version) {
    if (!version.ok()) return done(version.status());
    response.set_version(*version);
    if constexpr (requires { response.history_id(); }) {
      const absl::StatusOr<std::shared_ptr<History>> history = call.catalog.Find(graph);
      if (history.ok())
        response.set_history_id(
            std::to_underlying((*history)->GetStep(*version).value_or(StepId{})));
    }
    done(absl::OkStatus());
  };
}

}  // namespace

void UploadHandler::AddPart(const Call& call, const v1::CreateGraphRequest& part,
                            v1::CreateGraphResponse& response, Completion done) {
  absl::StatusOr<WorldPtr> world = DecodePart(call, part);
  if (!world.ok() || !*world) return done(world.status());
  auto reply = [this, &call, &response,
                done = std::move(done)](const absl::StatusOr<Version>& version) {
    if (!version.ok()) return done(version.status());
    v1::GraphInfo& info = *response.mutable_info();
    info.set_graph(target_.name);
    info.set_version(*version);
    if (const SnapshotPtr snapshot =
            call.catalog.PinIfLoaded(target_.name, {ReadAt::kExactly, *version}).value_or(nullptr))
      DescribeSnapshot(call, target_.name, *snapshot, info).IgnoreError();
    done(absl::OkStatus());
  };
  call.catalog.SubmitCreate(target_, *std::move(world), options_, call.deadline, std::move(reply));
}

absl::StatusOr<WorldPtr> UploadHandler::DecodePart(const Call& call,
                                                   const v1::CreateGraphRequest& part) {
  if (part.has_header() == (builder_ != nullptr)) {
    return absl::InvalidArgumentError("header: must be in the first part, and in no other");
  }
  if (part.has_header()) RETURN_IF_ERROR(BeginUpload(call, part.header()));
  RETURN_IF_ERROR(DecodeItems(part, *builder_));
  if (!options_.request_id.empty()) AddToFingerprint(part);
  const Deadline budgeted = call.deadline.WithMemory(call.catalog.memory(), MemoryClass::kGraph);
  if (!part.last()) {
    if (!part.has_header()) RETURN_IF_ERROR(budgeted.CheckMemory(builder_->EstimateBuildBytes()));
    return nullptr;
  }
  ASSIGN_OR_RETURN(const Deadline reserved, budgeted.Reserve(builder_->EstimateBuildBytes()));
  return std::move(*std::exchange(builder_, nullptr)).BuildWorld();
}

absl::Status UploadHandler::BeginUpload(const Call& call, const v1::GraphHeader& header) {
  target_ = {.name = header.graph(), .replace = header.replace()};
  ASSIGN_OR_RETURN(options_, ReadOptions(header));
  RETURN_IF_ERROR(call.catalog.CheckCreate(target_, options_));
  ASSIGN_OR_RETURN(const TickScale scale,
                   header.has_tick() ? TickScale::Create(header.tick()) : TickScale());
  ASSIGN_OR_RETURN(builder_, CreateWorldBuilder(header, scale));
  return absl::OkStatus();
}

// A sum over the items of every list, because a retry may cut them into other parts.
void UploadHandler::AddToFingerprint(const v1::CreateGraphRequest& part) {
  const google::protobuf::Reflection& reflection = *part.GetReflection();
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  reflection.ListFields(part, &fields);
  for (const google::protobuf::FieldDescriptor* field : fields) {
    for (int i = 0; field->is_repeated() && i < reflection.FieldSize(part, field); ++i) {
      if (field->message_type() != nullptr) {
        options_.fingerprint += Fingerprint(reflection.GetRepeatedMessage(part, field, i));
      } else {
        const std::string row = reflection.GetRepeatedString(part, field, i);
        options_.fingerprint += XXH3_64bits_withSeed(row.data(), row.size(), ++row_count_);
      }
    }
  }
}

void SubmitEdit(const Call& call, const v1::EditGraphRequest& request, bool may_shed,
                v1::EditGraphResponse& response, Completion done) {
  const absl::Status size = CheckBatchSize("changes", request.changes_size(), kMaxChanges);
  const absl::StatusOr<CommitOptions> options = size.ok() ? ReadOptions(request, may_shed) : size;
  if (!options.ok()) return done(options.status());
  std::vector<EditOperation> operations;
  operations.reserve(request.changes_size());
  for (const v1::Change& change : request.changes()) operations.push_back(DecodeChange(change));
  call.catalog.SubmitEdit(request.graph(), std::move(operations), *options, call.deadline,
                          ReplyWith(call, request.graph(), response, std::move(done)));
}

void ForkGraph(const Call& call, const v1::ForkGraphRequest& request,
               v1::ForkGraphResponse& response, Completion done) {
  std::optional<double> lease;
  if (request.has_lease_seconds()) lease = request.lease_seconds();
  if (lease && (std::isnan(*lease) || *lease < kMinLeaseSeconds || *lease > kMaxLeaseSeconds)) {
    return done(absl::InvalidArgumentError(
        absl::StrFormat("lease_seconds: got %.10g, must be from %.0f to %.0f", *lease,
                        kMinLeaseSeconds, kMaxLeaseSeconds)));
  }
  const absl::StatusOr<CommitOptions> options = ReadOptions(request);
  if (!options.ok()) return done(options.status());
  call.catalog.SubmitFork(request.source(), ReadReadAt(request.read_at()),
                          {request.graph(), request.replace()}, lease, *options, call.deadline,
                          ReplyWith(call, request.graph(), response, std::move(done)));
}

absl::Status RenewLease(const Call& call, const v1::RenewLeaseRequest& request,
                        v1::RenewLeaseResponse& response) {
  ASSIGN_OR_RETURN(const double seconds, call.catalog.commit_log().RenewLease(request.graph()));
  response.set_lease_seconds(seconds);
  return absl::OkStatus();
}

void DeleteGraph(const Call& call, const v1::DeleteGraphRequest& request,
                 v1::DeleteGraphResponse& response, Completion done) {
  const absl::StatusOr<CommitOptions> options = ReadOptions(request);
  if (!options.ok()) return done(options.status());
  call.catalog.SubmitDelete(request.graph(), *options,
                            ReplyWith(call, request.graph(), response, std::move(done)));
}

}  // namespace waypost
