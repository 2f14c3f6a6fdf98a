#include "tests/unit/server/store/store_model.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "common/status_macros.h"
#include "server/kinds/general/general_world.h"
#include "server/store/compaction.h"
#include "server/store/open.h"

namespace waypost::test {
namespace {

template <typename Map>
void ApplyChange(Map& map, Verb verb, const typename Map::key_type& key,
                 const typename Map::mapped_type& value) {
  EXPECT_EQ(map.erase(key), verb == Verb::kAdd ? 0U : 1U);
  if (verb != Verb::kRemove) map.emplace(key, value);
}

}  // namespace

Items Items::Of(const WorldPtr& world) {
  const Graph& graph = world->graph();
  Items items;
  for (const NodeIndex node : graph.NodesById()) {
    const NodeId id = graph.id(node);
    items.nodes[id] = {id, graph.name(node), graph.position(node)};
    for (const Arc& arc : graph.OutArcs(node)) {
      items.edges[{id, graph.id(arc.head), arc.key}] = arc.cost;
    }
  }
  return items;
}

WorldPtr Items::Build() const {
  return CreateGeneralWorld(Model{.nodes = nodes, .edges = edges}.Build());
}

void Items::Apply(const Delta& delta) {
  for (const auto& [verb, node] : delta.nodes) ApplyChange(nodes, verb, node.id, node);
  for (const auto& [verb, edge] : delta.edges) ApplyChange(edges, verb, Identity(edge), edge.cost);
}

Items Ring(std::uint64_t size) {
  Items items;
  Random random(size);
  for (std::uint64_t i = 0; i < size; ++i) {
    items.nodes[NodeId{i}].id = NodeId{i};
    items.edges[{NodeId{i}, NodeId{(i + 1) % size}, 0}] = random.Between(-kMaxTicks, kMaxTicks);
  }
  return items;
}

Delta RandomDelta(const Items& items, Random& random) {
  Delta delta;
  if (random.OneIn(4)) {
    const NodeId id = NodeId(random.Between(3, 6) << 40);
    const Node node{.id = id, .name = absl::StrCat("n", random.Between(0, 99))};
    if (!items.nodes.contains(id)) {
      delta.nodes.push_back({Verb::kAdd, node});
    } else {
      delta.nodes.push_back(random.OneIn(2) ? Change<Node>{Verb::kReplace, node}
                                            : Change<Node>{Verb::kRemove, {.id = id}});
    }
  }
  Edge edge{NodeId(random.Between(0, 2)), NodeId(random.Between(0, 2)),
            static_cast<EdgeKey>(random.Between(0, 1))};
  const Verb verb = !items.edges.contains(Identity(edge)) ? Verb::kAdd
                    : random.OneIn(2)                     ? Verb::kReplace
                                                          : Verb::kRemove;
  if (verb != Verb::kRemove) edge.cost = random.Between(-1000, 1000);
  delta.edges.push_back({verb, edge});
  return delta;
}

absl::StatusOr<Holdings> Holdings::Read(Store& store) {
  ASSIGN_OR_RETURN(const Manifest manifest, store.ReadManifest());
  std::map<StepId, Items> items;
  for (const Manifest::Step& step : manifest.steps) {
    if (step.parent) {
      ASSIGN_OR_RETURN(const Delta delta, store.ReadDelta(step.id));
      (items[step.id] = items.at(*step.parent)).Apply(delta);
    } else {
      ASSIGN_OR_RETURN(const WorldPtr graph, store.ReadRoot(step.id, {}));
      items[step.id] = Items::Of(graph);
    }
  }
  Holdings holdings{.highest_deleted = manifest.highest_deleted};
  for (const auto& [name, graph] : manifest.graphs) {
    holdings.graphs[name].lease_seconds = graph.lease_seconds;
    for (const auto& [version, step, origin] : graph.versions) {
      holdings.graphs[name].versions[version] = {step, origin, items.at(step)};
    }
  }
  ASSIGN_OR_RETURN(holdings.receipts, store.ReadReceipts());
  return holdings;
}

absl::Status StoreModel::Open() {
  Close();
  ASSIGN_OR_RETURN(store_, OpenStore(location_));
  return store_->Accept();
}

absl::Status StoreModel::Create(const std::string& name, const Items& items) {
  ASSIGN_OR_RETURN(const StepId step, store_->Stage(*items.Build(), Deadline()));
  Holdings next = model_;
  const Write write = Append(next, name, {step, Origin::kCreated, items});
  next.graphs[name].lease_seconds.reset();
  absl::Status status = store_->Commit(name, {&write, 1});
  if (!status.ok()) store_->Discard(step);
  return Settle(std::move(status), std::move(next));
}

absl::Status StoreModel::Fork(const std::string& source, const std::string& name) {
  Holdings next = model_;
  Holdings::Entry entry = random_.Pick(model_.graphs.at(source).versions).second;
  entry.origin = Origin::kForked;
  Write write = Append(next, name, std::move(entry));
  if (random_.OneIn(2)) {
    write.lease_seconds = next.graphs[name].lease_seconds = random_.Between(1, 9) / 2.0;
  }
  return Settle(store_->Commit(name, {&write, 1}), std::move(next));
}

absl::Status StoreModel::Edit(const std::string& name, int count) {
  Holdings next = model_;
  Holdings::Entry entry = Latest(name);
  entry.origin = Origin::kEdited;
  std::vector<Delta> deltas(count);
  std::vector<Write> writes;
  for (Delta& delta : deltas) {
    delta = RandomDelta(entry.items, random_);
    entry.items.Apply(delta);
    const StepId parent = std::exchange(entry.step, store_->NewStep());
    writes.push_back(Append(next, name, entry));
    writes.back().parent = parent;
    writes.back().delta = &delta;
  }
  return Settle(store_->Commit(name, writes), std::move(next));
}

absl::Status StoreModel::Delete(const std::string& name) {
  Holdings next = model_;
  const Write write{.version = next.graphs.at(name).versions.rbegin()->first};
  next.highest_deleted = std::max(next.highest_deleted, write.version);
  next.graphs.erase(name);
  return Settle(store_->Commit(name, {&write, 1}), std::move(next));
}

absl::Status StoreModel::Trim(std::size_t kept) {
  Holdings next = model_;
  std::map<std::string, Version> oldest;
  for (auto& [name, graph] : next.graphs) {
    while (graph.versions.size() > kept) graph.versions.erase(graph.versions.begin());
    oldest[name] = graph.versions.begin()->first;
  }
  next.receipts.erase(next.receipts.begin(),
                      next.receipts.end() - std::min(kept, next.receipts.size()));
  // Trim is many transactions, so one that fails is finished before the store is compared.
  model_ = std::move(next);
  unfinished_trim_ = {oldest, kept};
  return FinishTrim();
}

absl::Status StoreModel::Compact() {
  const auto graph_at = [&](StepId step) -> WorldPtr {
    for (const auto& [name, graph] : model_.graphs) {
      for (const auto& [version, entry] : graph.versions) {
        if (entry.step == step) return entry.items.Build();
      }
    }
    return nullptr;
  };
  return waypost::Compact(*store_, graph_at, Deadline());
}

absl::Status StoreModel::DoSomething() {
  const std::string name = absl::StrCat("graph", random_.Between(0, 3));
  const std::int64_t roll = random_.Between(0, 19);
  if (model_.graphs.empty() || roll == 0) return Create(name, Ring(random_.Between(3, 12)));
  const std::string existing = random_.Pick(model_.graphs).first;
  if (roll == 1) return Delete(existing);
  if (roll <= 3) return Fork(existing, name);
  if (roll <= 9) {
    RETURN_IF_ERROR(Trim(random_.Between(1, 3)));
    return Compact();
  }
  return Edit(existing, random_.OneIn(6) ? 70 : random_.Between(1, 3));
}

absl::Status StoreModel::FinishTrim() {
  if (!unfinished_trim_) return absl::OkStatus();
  RETURN_IF_ERROR(store_->Trim(unfinished_trim_->first, unfinished_trim_->second, Deadline()));
  unfinished_trim_.reset();
  return absl::OkStatus();
}

testing::AssertionResult StoreModel::Agrees() {
  EXPECT_EQ(FinishTrim(), absl::OkStatus());
  const absl::StatusOr<Holdings> stored = Holdings::Read(*store_);
  if (!stored.ok()) return testing::AssertionFailure() << stored.status();
  if (*stored != model_ && *stored != std::exchange(unsettled_, std::nullopt)) {
    return testing::AssertionFailure() << "the store differs from the model";
  }
  model_ = *stored;
  return testing::AssertionSuccess();
}

std::uintmax_t StoreModel::FileBytes(const std::string& suffix) const {
  return std::filesystem::file_size(location_ + "/waypost.db" + suffix);
}

Write StoreModel::Append(Holdings& next, const std::string& name, Holdings::Entry entry) {
  auto& versions = next.graphs[name].versions;
  const Version last = versions.empty() ? next.highest_deleted : versions.rbegin()->first;
  Write write{.origin = entry.origin, .version = last + 1, .step = entry.step};
  if (random_.OneIn(2)) {
    write.receipt = next.receipts.emplace_back(Receipt{{~last, last}, last << 60, write.version});
  }
  versions[write.version] = std::move(entry);
  return write;
}

absl::Status StoreModel::Settle(absl::Status status, Holdings next) {
  unsettled_.reset();
  if (absl::IsUnavailable(status)) unsettled_ = next;
  if (status.ok()) model_ = std::move(next);
  return status;
}

}  // namespace waypost::test
