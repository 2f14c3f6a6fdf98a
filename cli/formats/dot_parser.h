// Runs Graphviz's parser, and notes the line of each node and edge, which Graphviz does not.

#ifndef WAYPOST_CLI_FORMATS_DOT_PARSER_H_
#define WAYPOST_CLI_FORMATS_DOT_PARSER_H_

#include <graphviz/cgraph.h>

#include <cstdint>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "cli/formats/input_file.h"

namespace waypost::cli {

// Nodes and edges are in the order of the file.
struct DotGraph {
  struct Node {
    Agnode_t* node;
    std::string name;    // Graphviz forgets a name that starts with '%'.
    std::uint32_t line;  // Where it is first mentioned.
  };
  struct Edge {
    Agedge_t* edge;
    std::uint32_t line;  // Where the attributes that apply to it end.
  };

  Agraph_t* graph = nullptr;
  std::vector<Node> nodes;
  std::vector<Edge> edges;
};

// Parses the one graph in `input` and lends it to `use`. Graphviz's warnings are errors, since they
// mean that it guessed. Calls take turns, because its parser has global state.
absl::Status ParseDot(InputFile& input, absl::FunctionRef<absl::Status(const DotGraph&)> use);

}  // namespace waypost::cli

#endif  // WAYPOST_CLI_FORMATS_DOT_PARSER_H_
