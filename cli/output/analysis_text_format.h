// The answers of analysis in words. Each result is safe on a terminal and has no final newline.

#ifndef WAYPOST_CLI_OUTPUT_ANALYSIS_TEXT_FORMAT_H_
#define WAYPOST_CLI_OUTPUT_ANALYSIS_TEXT_FORMAT_H_

#include <string>
#include <vector>

#include "cli/output/console.h"
#include "cli/output/text_format.h"
#include "waypost/v1/analysis_service.pb.h"

namespace waypost::cli {

// A line for each node, level, edge or component, and nothing else, so that a script can read them.
// A cycle has a heading, and then an edge per line.
std::string Readable(const v1::FindReachableResponse& answer, Length length);
std::string Readable(const v1::FindOrderResponse& order, Length length);
std::string Readable(const v1::FindComponentsResponse& answer, Length length);
std::string Readable(const v1::ClassifyEdgesResponse& answer, Length length);
std::string Readable(const v1::FindNegativeCycleResponse& answer, Length length);
std::string Readable(const v1::FindCostsResponse& answer, Length length);

// Puts all pairs into words a part at a time, and keeps only the nodes. Costs are a table with tabs
// between its columns. The closure is a line for each node, with the others that it reaches.
class ReadableAllPairs {
 public:
  explicit ReadableAllPairs(Length length) : length_(length) {}

  // Prints the rows of the next part one by one, since their words can be far larger than it.
  absl::Status Print(const v1::FindAllPairsResponse& part, Console& console);

 private:
  // These give the next row's line.
  std::string Costs(const double* row);
  std::string Reached(const std::string& bits);

  const Length length_;
  v1::FindAllPairsResponse nodes_;
  std::vector<std::string> labels_;  // Filled when the first row comes.
  std::size_t next_row_ = 0;
};

}  // namespace waypost::cli

#endif  // WAYPOST_CLI_OUTPUT_ANALYSIS_TEXT_FORMAT_H_
