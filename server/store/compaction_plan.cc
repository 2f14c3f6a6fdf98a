#include "server/store/compaction_plan.h"

#include <algorithm>
#include <span>

namespace waypost {
namespace {

using Steps = std::span<const Manifest::Step>;

// What a step costs to keep and replay, in changes, beside those that it holds.
constexpr std::size_t kStepOverhead = 8;

std::size_t Weight(Steps steps) {
  std::size_t weight = 0;
  for (const Manifest::Step& step : steps) weight += step.changes + kStepOverhead;
  return weight;
}

bool IsRipe(Steps deltas) { return deltas.size() >= kRipeSteps || Weight(deltas) >= kRipeChanges; }

std::vector<std::vector<Manifest::Step>> FindRuns(const Manifest& manifest) {
  struct Use {
    std::size_t children = 0;
    bool has_version = false;
    std::size_t run = 0;
  };
  std::vector<Use> uses(manifest.steps.size());
  const auto use = [&](StepId id) -> Use& {
    const auto step = std::ranges::lower_bound(manifest.steps, id, {}, &Manifest::Step::id);
    return uses[step - manifest.steps.begin()];
  };
  for (const Manifest::Step& step : manifest.steps) {
    if (step.parent) ++use(*step.parent).children;
  }
  for (const auto& [name, graph] : manifest.graphs) {
    for (const Manifest::VersionRow& row : graph.versions) use(row.step).has_version = true;
  }

  std::vector<std::vector<Manifest::Step>> runs;
  for (const Manifest::Step& step : manifest.steps) {
    const Use* parent = step.parent ? &use(*step.parent) : nullptr;
    const bool continues = parent && parent->children == 1 && !parent->has_version;
    if (!continues) runs.emplace_back();
    use(step.id).run = continues ? parent->run : runs.size() - 1;
    runs[use(step.id).run].push_back(step);
  }
  return runs;
}

// Returns the longest suffix whose first step does not outweigh the rest. It may be empty.
Steps BalancedSuffix(Steps deltas) {
  for (std::size_t rest = Weight(deltas); !deltas.empty(); deltas = deltas.subspan(1)) {
    const std::size_t first = Weight(deltas.first(1));
    rest -= first;
    if (first <= rest) break;
  }
  return deltas;
}

PlannedSquash ToSquash(Steps steps) {
  PlannedSquash squash{.as_root = !steps.front().parent};
  for (const Manifest::Step& step : steps) squash.steps.push_back(step.id);
  return squash;
}

}  // namespace

std::vector<PlannedSquash> PlanCompaction(const Manifest& manifest,
                                          absl::FunctionRef<bool(StepId)> in_memory) {
  std::vector<PlannedSquash> plan;
  for (const std::vector<Manifest::Step>& steps : FindRuns(manifest)) {
    const Steps run = steps;
    const bool rooted = !run.front().parent;
    const Steps deltas = run.subspan(rooted ? 1 : 0);
    if (rooted && run.size() <= kMaxSquashSteps && IsRipe(deltas) &&
        4 * Weight(deltas) >= Weight(run.first(1)) && in_memory(run.back().id)) {
      plan.push_back(ToSquash(run));
      continue;
    }
    for (Steps rest = BalancedSuffix(deltas); rest.size() > 1 && IsRipe(rest);) {
      const std::size_t count = std::min(rest.size(), kMaxSquashSteps);
      plan.push_back(ToSquash(rest.last(count)));
      rest = BalancedSuffix(rest.first(rest.size() - count));
    }
  }
  return plan;
}

}  // namespace waypost
