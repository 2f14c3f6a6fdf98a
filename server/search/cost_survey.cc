#include "server/search/cost_survey.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <queue>

namespace waypost {
namespace {

constexpr std::size_t kMaxTeleporters = 1024;
// Teleporters end where the cost per length jumps by this factor.
constexpr double kTeleporterGap = 2;
// Keeps the rounding of lengths from ever lifting an estimate above the truth.
constexpr double kSafety = 1 - 1e-9;

double Distance(const Position& a, const Position& b) {
  return std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
}

struct Bargain {
  double ticks_per_length;
  const Arc* arc;

  bool operator<(const Bargain& other) const { return ticks_per_length < other.ticks_per_length; }
};

// Returns the edges that cost least for their length, cheapest first.
std::vector<Bargain> FindBargains(const Graph& graph) {
  std::priority_queue<Bargain> heap;
  for (NodeIndex tail = 0; tail < graph.index_limit(); ++tail) {
    for (const Arc& arc : graph.OutArcs(tail)) {
      const double length = Distance(*graph.position(tail), *graph.position(arc.head));
      if (length == 0) continue;
      const Bargain bargain{std::isfinite(length) ? arc.cost / length : 0, &arc};
      if (heap.size() > kMaxTeleporters) {
        if (!(bargain < heap.top())) continue;
        heap.pop();
      }
      heap.push(bargain);
    }
  }
  std::vector<Bargain> bargains(heap.size());
  for (; !heap.empty(); heap.pop()) bargains[heap.size() - 1] = heap.top();
  return bargains;
}

}  // namespace

CostSurvey CostSurvey::Of(const Graph& graph) {
  CostSurvey survey;
  if (graph.stats().edges == 0) return survey;
  survey.lowest_cost = kMaxTicks;
  survey.highest_cost = -kMaxTicks;
  for (NodeIndex tail = 0; tail < graph.index_limit(); ++tail) {
    for (const Arc& arc : graph.OutArcs(tail)) {
      survey.lowest_cost = std::min(survey.lowest_cost, arc.cost);
      survey.highest_cost = std::max(survey.highest_cost, arc.cost);
    }
  }
  if (!graph.is_positioned()) return survey;

  const std::vector<Bargain> bargains = FindBargains(graph);
  if (bargains.empty()) return survey;
  std::size_t ordinary = 0;
  // Most edges of a small graph are among the bargains, and most edges are not teleporters.
  const std::size_t end = std::min(bargains.size(), graph.stats().edges / 2 + 1);
  for (std::size_t i = 1; i < end; ++i) {
    if (bargains[i].ticks_per_length > kTeleporterGap * bargains[i - 1].ticks_per_length)
      ordinary = i;
  }
  survey.ticks_per_length = bargains[ordinary].ticks_per_length;
  for (std::size_t i = 0; i < ordinary; ++i) {
    survey.teleporters.push_back({*graph.position(bargains[i].arc->head), bargains[i].arc->cost});
  }
  return survey;
}

DistanceEstimate::DistanceEstimate(const Graph& graph, const CostSurvey& survey, NodeIndex goal)
    : graph_(graph),
      goal_(*graph.position(goal)),
      ticks_per_length_(survey.ticks_per_length),
      by_teleporter_(std::numeric_limits<double>::infinity()) {
  for (const CostSurvey::Teleporter& last : survey.teleporters) {
    by_teleporter_ = std::min(by_teleporter_, last.cost + Walk(last.exit));
  }
}

Ticks DistanceEstimate::operator()(NodeIndex node) const {
  const double bound = kSafety * std::min(Walk(*graph_.position(node)), by_teleporter_);
  return static_cast<Ticks>(std::min<double>(bound, kMaxSum));
}

double DistanceEstimate::Walk(const Position& from) const {
  const double cost = ticks_per_length_ * Distance(from, goal_);
  return std::isfinite(cost) ? cost : 0;  // Coordinates near the limit of a double overflow.
}

}  // namespace waypost
