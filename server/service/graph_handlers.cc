#include "server/service/graph_handlers.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "common/status_macros.h"
#include "server/kinds/registry.h"
#include "server/service/item_stream.h"
#include "server/service/messages.h"

namespace waypost {
namespace {

constexpr std::size_t kGraphsPerPage = 1000;

void WriteInfo(const std::string& name, const History& history, const Snapshot& snapshot,
               v1::GraphInfo& info) {
  info.set_graph(name);
  info.set_version(snapshot.version());
  info.set_oldest_version(std::min(snapshot.version(), history.GetOldest().version));
  info.set_history_id(std::to_underlying(snapshot.step()));
  if (const auto lease = history.GetLatest()->lease()) info.set_lease_seconds(lease->seconds());
  for (const KindAdapter* adapter : ListKindAdapters()) adapter->EncodeInfo(snapshot.world(), info);
  const absl::Status& index_status = snapshot.index().GetInfo().status;
  info.mutable_index()->set_ready(index_status.ok());
  info.mutable_index()->set_declined_reason(std::string(index_status.message()));
  info.mutable_index()->set_bytes(snapshot.SumIndexBytes());
}

}  // namespace

absl::Status DescribeSnapshot(const Call& call, const std::string& name, const Snapshot& snapshot,
                              v1::GraphInfo& info) {
  ASSIGN_OR_RETURN(const std::shared_ptr<History> history, call.catalog.Find(name));
  WriteInfo(name, *history, snapshot, info);
  for (const auto& [profile_name, profile] : snapshot.world().profiles())
    WriteProfile(profile, *info.add_profiles());
  return absl::OkStatus();
}

absl::Status DescribeGraph(const Call& call, const v1::DescribeGraphRequest& request,
                           v1::DescribeGraphResponse& response) {
  ASSIGN_OR_RETURN(const SnapshotPtr snapshot, call.snapshot);
  return DescribeSnapshot(call, request.graph(), *snapshot, *response.mutable_info());
}

absl::Status ListGraphs(const Call& call, const v1::ListGraphsRequest& request,
                        v1::ListGraphsResponse& response) {
  auto page = call.catalog.List(request.page_token(), kGraphsPerPage + 1, call.may_read);
  if (page.size() > kGraphsPerPage) {
    page.pop_back();
    response.set_next_page_token(page.back().first);
  }
  for (const auto& [name, history] : page) {
    const SnapshotPtr latest = history->GetLatest();
    v1::GraphInfo& info = *response.add_graphs();
    WriteInfo(name, *history, *latest, info);
    for (const auto& profile : latest->world().profiles())
      info.add_profiles()->set_name(profile.first);
  }
  return absl::OkStatus();
}

absl::StatusOr<Pager<v1::ExportGraphResponse>> ExportGraph(const Call& call,
                                                           const v1::ExportGraphRequest& request) {
  using Response = v1::ExportGraphResponse;
  constexpr std::size_t kBytesPerNode = 8;
  ASSIGN_OR_RETURN(const SnapshotPtr snapshot, call.snapshot);
  v1::GraphInfo info;
  RETURN_IF_ERROR(DescribeSnapshot(call, request.graph(), *snapshot, info));
  const WorldPtr world = snapshot->world().shared_from_this();
  RETURN_IF_ERROR(call.deadline.Reserve(world->stats().nodes * kBytesPerNode).status());
  const auto items = std::make_shared<ItemStream<Response>>(
      [&](Response& part) { return EncodeItems(*world, part); });
  return [world, items, info](Response& part) mutable {
    ByteBudget budget;
    items->Read(budget, part);
    *part.mutable_info() = info;
    info.clear_profiles();
    return MoreIf(!items->is_done());
  };
}

}  // namespace waypost
