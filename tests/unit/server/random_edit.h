// Seeded edits, made to a model and to the real thing alike.

#ifndef WAYPOST_TESTS_UNIT_SERVER_RANDOM_EDIT_H_
#define WAYPOST_TESTS_UNIT_SERVER_RANDOM_EDIT_H_

#include "server/graph/editor.h"
#include "tests/unit/server/model.h"

namespace waypost::test {

// Makes a few changes of any kind, mostly local, through `editor`, whose graph must equal `model`.
void RandomEdit(Random& random, Costs costs, Model& model, GraphEditor& editor);

// Checks nodes, names, positions, edges in both directions, lookups and the stats.
testing::AssertionResult Matches(const Model& model, const Graph& graph);

}  // namespace waypost::test

#endif  // WAYPOST_TESTS_UNIT_SERVER_RANDOM_EDIT_H_
