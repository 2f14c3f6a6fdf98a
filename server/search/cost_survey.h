// What the named algorithms need to know about a graph's costs before they start.

#ifndef WAYPOST_SERVER_SEARCH_COST_SURVEY_H_
#define WAYPOST_SERVER_SEARCH_COST_SURVEY_H_

#include <vector>

#include "server/graph/graph.h"

namespace waypost {

struct CostSurvey {
  // An edge far cheaper for its length than the rest.
  struct Teleporter {
    Position exit;
    Ticks cost;
  };

  // O(m).
  static CostSurvey Of(const Graph& graph);

  // Both are 0 if there are no edges.
  Ticks lowest_cost = 0;
  Ticks highest_cost = 0;
  // If every node has a position: each edge costs at least this for each unit of its length, or is
  // one of the teleporters.
  double ticks_per_length = 0;
  std::vector<Teleporter> teleporters;
};

// An estimate for A* of the cost to one goal. It is never too high. Requires a
// position on every node, and costs that are not negative.
class DistanceEstimate {
 public:
  DistanceEstimate(const Graph& graph, const CostSurvey& survey, NodeIndex goal);

  Ticks operator()(NodeIndex node) const;

 private:
  double Walk(const Position& from) const;

  const Graph& graph_;
  Position goal_;
  double ticks_per_length_;
  double by_teleporter_;  // No path that takes a teleporter costs less.
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_SEARCH_COST_SURVEY_H_
