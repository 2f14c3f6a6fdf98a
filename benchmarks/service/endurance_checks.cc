#include "benchmarks/service/endurance_checks.h"

#include <cmath>
#include <optional>
#include <vector>

namespace waypost::benchmark {
namespace {

absl::Status Wrong(const std::string& why, const google::protobuf::Message& answer) {
  return absl::DataLossError(absl::StrCat(why, ": ", answer.ShortDebugString().substr(0, 1000)));
}

absl::Status WrongVersion(const World::Pin& since, const google::protobuf::Message& answer) {
  return Wrong(absl::StrCat("expected a known version from ", since->number, " on"), answer);
}

// Returns nullopt if there are no nodes, or no move joins two of them.
std::optional<std::int64_t> WalkTicks(const Model& model, const auto& node_ids, bool closed) {
  if (node_ids.empty()) return std::nullopt;
  std::int64_t total = 0;
  for (int i = 0; i < node_ids.size() - (closed ? 0 : 1); ++i) {
    const auto ticks = model.MoveTicks(node_ids[i], node_ids[(i + 1) % node_ids.size()]);
    if (!ticks) return std::nullopt;
    total += *ticks;
  }
  return total;
}

v1::Outcome ExpectedOutcome(Kind kind, bool has_start, bool has_goal, bool reachable) {
  if (reachable) return v1::OUTCOME_FOUND;
  if (kind == kChunks && !(has_start && has_goal)) return v1::OUTCOME_CHUNK_NOT_LOADED;
  return has_start ? v1::OUTCOME_UNREACHABLE : v1::OUTCOME_START_BLOCKED;
}

}  // namespace

absl::Status CheckPath(const World& world, const World::Pin& since, const v1::PathQuery& query,
                       const v1::PathResult& path) {
  if (path.has_error()) return ToStatus(path.error());
  const Model* const model = world.Find(since, path.version());
  if (!model) return WrongVersion(since, path);
  const std::uint64_t from = query.from().id();
  const std::uint64_t to = query.to().id();
  const std::optional<std::int64_t> ticks = model->PathTicks(from, to);
  const v1::Outcome outcome =
      ExpectedOutcome(world.sample().kind, model->Has(from), model->Has(to), ticks.has_value());
  const auto wrong = [&](const auto&... expected) {
    return Wrong(absl::StrCat("from ", from, " to ", to, ", expected ", expected...), path);
  };
  if (path.outcome() != outcome) return wrong(v1::Outcome_Name(outcome));
  if (!ticks) return absl::OkStatus();
  if (std::llround(path.cost() * kTicksPerUnit) != *ticks) return wrong(*ticks, " ticks");
  if (WalkTicks(*model, path.node_ids(), /*closed=*/false) != ticks || path.node_ids(0) != from ||
      *path.node_ids().rbegin() != to) {
    return wrong("a path that adds up to its cost");
  }
  return absl::OkStatus();
}

absl::Status CheckReach(const World& world, const World::Pin& since, const v1::NodePair& pair,
                        const v1::Reachability& answer) {
  if (answer.has_error()) return ToStatus(answer.error());
  const Model* const model = world.Find(since, answer.version());
  if (!model) return WrongVersion(since, answer);
  return answer.reachable() == model->PathTicks(pair.from().id(), pair.to().id()).has_value()
             ? absl::OkStatus()
             : Wrong("expected the opposite for " + pair.ShortDebugString(), answer);
}

absl::Status CheckOrder(const World& world, const World::Pin& since,
                        const v1::FindOrderResponse& answer) {
  const Model* const model = world.Find(since, answer.version());
  if (!model) return WrongVersion(since, answer);
  return WalkTicks(*model, answer.cycle().node_ids(), /*closed=*/true)
             ? absl::OkStatus()
             : Wrong("expected a cycle", answer);
}

absl::Status CheckNegativeCycle(const World& world, const World::Pin& since, bool exists,
                                const v1::FindNegativeCycleResponse& answer) {
  const Model* const model = world.Find(since, answer.version());
  if (!model) return WrongVersion(since, answer);
  if (!exists) return answer.has_cycle() ? Wrong("expected none", answer) : absl::OkStatus();
  const auto ticks = WalkTicks(*model, answer.cycle().node_ids(), /*closed=*/true);
  return ticks.value_or(0) < 0 && ticks == std::llround(answer.cycle().total() * kTicksPerUnit)
             ? absl::OkStatus()
             : Wrong("expected a negative cycle", answer);
}

}  // namespace waypost::benchmark
