#include "benchmarks/service/sweep_rows.h"

#include <utility>

#include "benchmarks/service/samples.h"

namespace waypost::benchmark {
namespace {

constexpr unsigned kGrids = kGrid | kWeighted;
constexpr unsigned kGraphs = kGeneral | kNamed | kDag | kChunks;
constexpr unsigned kAll = kGraphs | kGrids;
constexpr unsigned kPlaced = kGeneral | kChunks | kGrids;

using enum Setup;

std::vector<Row> GraphRows() {
  const auto edit = [](const std::string& name, unsigned kinds, const std::string& change,
                       const std::string& command, int count = 1) {
    return Row{name,
               kinds,
               kFork,
               "EditGraph",
               "graph: '$graph' $items",
               command,
               count,
               "changes { " + change + " }"};
  };
  return {
      {"describe", kAll, kSample, "DescribeGraph", "graph: '$graph'", "describe $graph"},
      {"list", kAll, kSample, "ListGraphs", "", "list"},
      {"create", kAll, kNone, "CreateGraph", "header { graph: '$graph' }"},
      {"export", kAll, kSample, "ExportGraph", "graph: '$graph'"},
      {"fork", kAll, kNone, "ForkGraph", "source: 'sample' graph: '$graph'", "fork sample $graph"},
      {"renew lease", kAll, kFork, "RenewLease", "graph: '$graph'"},
      {"delete", kAll, kFork, "DeleteGraph", "graph: '$graph'", "delete $graph"},
      {"watch", kAll, kEdited, "WatchGraph", "graph: '$graph' after_version: $previous",
       "watch $graph --after-version $previous --count 1"},
      edit("edit cost", kGraphs, "set_edge { from $a to $next cost: 77 }",
           "set-edge $graph $a $next 77"),
      edit("edit 100 costs", kGraphs, "set_edge { from $a to $next cost: 77 }", "edit $graph -",
           100),
      edit("edit add edge", kAll, "set_edge { from $a to $b cost: 77 }",
           "set-edge $graph $a $b 77"),
      edit("edit remove edge", kGraphs, "remove_edge { from $a to $next }",
           "remove-edge $graph $a $next"),
      edit("edit remove node", kGraphs, "remove_node $a", "edit $graph -"),
      edit("edit put chunk", kChunks, "put_chunk { $chunk }", "edit $graph -"),
      edit("edit remove chunk", kChunks, "remove_chunk { $place }", "edit $graph -"),
      edit("edit tile", kGrids, "fill_tiles { $xy terrain: '@' }", "set-tile $graph $a @"),
      edit("edit 100 tiles", kGrids, "fill_tiles { $xy terrain: '@' }", "edit $graph -", 100),
      edit("edit profile", kGeneral | kChunks | kWeighted,
           "set_profile { name: 'wary' forbidden_tags: 'S' }",
           "set-profile $graph wary --forbid S"),
  };
}

std::vector<Row> FileRows() {
  std::vector<Row> rows;
  const auto add = [&](const std::string& type, unsigned kinds, const std::string& options = "") {
    const std::string file = " $graph $dir/sample" + type;
    rows.push_back({"export " + type, kinds, kSample, "", "", "export" + file});
    rows.back().peer = "export";
    rows.push_back({"import " + type, kinds, kNone, "", "", "import" + file + options});
    rows.back().peer = "create";
  };
  add(".json", kGeneral | kChunks | kGrids);
  add(".gr", kGeneral);
  add(".csv", kNamed);
  add(".tsv", kDag);
  add(".dot", kDag);
  add(".map", kGrid);
  add(".map", kWeighted, " --terrain S=3");
  return rows;
}

std::vector<Row> NavigationRows() {
  const auto path = [](const std::string& name, unsigned kinds, const std::string& fields,
                       const std::string& arguments, Setup setup = kSample) {
    return Row{name,
               kinds,
               setup,
               "FindPath",
               "graph: '$graph' query { " + fields + " }",
               "path $graph " + arguments};
  };
  const std::string ends = "from $a to $b ";
  const auto algorithm = [&](const std::string& name, const std::string& value, unsigned kinds) {
    return path("path " + name, kinds, ends + "algorithm: ALGORITHM_" + value,
                "$a $b --algorithm " + name);
  };
  Row bellman_ford = algorithm("bellman-ford", "BELLMAN_FORD", kGeneral | kDag | kGrid);
  bellman_ford.max_size = 100'000;
  return {
      path("path", kAll, ends, "$a $b"),
      path("path short", kAll, "from $a to $close", "$a $close"),
      path("path cost only", kAll, ends + "cost_only: true", "$a $b --cost-only"),
      path("path after edit", kAll, ends, "$a $b", kEdited),
      path("path past negative cycle", kGraphs, ends, "$a $b", kNegative),
      path("path with profile", kGeneral | kWeighted, ends + "agent { profile: 'wary' }",
           "$a $b --profile wary", kProfile),
      path("path avoiding", kAll, ends + "agent { avoid_nodes $close }", "$a $b --avoid $close"),
      path("path snapped", kPlaced, "from { near { position { $xy } max_distance: 9 } } to $b",
           "near:$at:9 $b"),
      path("path partial", kPlaced, ends + "partial: true agent { avoid_nodes $b }",
           "$a $b --partial --avoid $b"),
      path("path to radius", kPlaced, ends + "goal_radius: 9", "$a $b --radius 9"),
      path("path smooth", kGrids, ends + "smooth: true", "$a $b --smooth"),
      algorithm("dijkstra", "DIJKSTRA", kAll & ~kDag),
      algorithm("astar", "ASTAR", kPlaced),
      algorithm("corridor", "CORRIDOR", kChunks),
      bellman_ford,
      {"paths 100", kAll, kSample, "FindPaths", "graph: '$graph' $items", "path $graph --pairs -",
       100, "queries { from $a to $b }", "$a $b"},
      {"paths 2000 short", kAll, kSample, "FindPaths", "graph: '$graph' $items",
       "path $graph --pairs -", 2000, "queries { from $a to $close }", "$a $close"},
      {"stream 100 short", kAll, kSample, "StreamPaths",
       "batch { graph: '$graph' queries { from $a to $close } }", "", 100},
      {"matrix 16x16", kAll, kSample, "FindMatrix", "graph: '$graph' $items",
       "matrix $graph $items", 16, "sources $a targets $a", "$a"},
      {"range", kAll & ~kDag, kSample, "FindField", "graph: '$graph' origins $a max_cost: 30",
       "range $graph $a --max-cost 30"},
      {"flow field", kAll, kSample, "FindField", "graph: '$graph' origins $a toward: true",
       "flow $graph $a"},
      {"pick 100", kAll, kSample, "PickNodes", "graph: '$graph' from $a count: 100",
       "pick $graph $a --count 100"},
      {"check 20 paths", kAll, kSample, "CheckPaths", "graph: '$graph' $items",
       "check-paths $graph -", 20, "paths { node_ids: $path }", R"({"node_ids": $path})"},
  };
}

std::vector<Row> AnalysisRows() {
  const auto ask = [](const std::string& name, const std::string& method, const std::string& fields,
                      const std::string& command) {
    return Row{name, kAll, kEdited, method, "graph: '$graph' " + fields, command};
  };
  std::vector<Row> rows;
  for (Row row : {
           Row{"reach 100", kAll, kEdited, "CheckReachability", "graph: '$graph' $items",
               "reach $graph --pairs -", 100, "pairs { from $a to $b }", "$a $b"},
           ask("downstream", "FindReachable", "nodes $a", "reach $graph --downstream $a"),
           ask("order", "FindOrder", "", "order $graph"),
           ask("components", "FindComponents", "", "components $graph"),
           ask("classify edges", "ClassifyEdges", "", "classify-edges $graph"),
           ask("negative cycle", "FindNegativeCycle", "", "negative-cycle $graph"),
           ask("costs", "FindCosts", "source $a", "costs $graph $a"),
       }) {
    rows.push_back(row);
    row.name += " again";
    row.setup = kRepeat;
    rows.push_back(std::move(row));
  }
  rows.push_back({"negative cycle found", kGraphs, kNegative, "FindNegativeCycle",
                  "graph: '$graph'", "negative-cycle $graph"});
  for (Row row : {ask("all pairs", "FindAllPairs", "", "all-pairs $graph"),
                  ask("closure", "FindAllPairs", "closure: true", "all-pairs $graph --closure")}) {
    row.max_size = 4096;  // The answer grows with the square of the size.
    rows.push_back(std::move(row));
  }
  return rows;
}

}  // namespace

std::vector<Row> SweepRows() {
  std::vector<Row> rows;
  for (const auto& more : {GraphRows(), FileRows(), NavigationRows(), AnalysisRows()}) {
    rows.insert(rows.end(), more.begin(), more.end());
  }
  return rows;
}

}  // namespace waypost::benchmark
