// Reads a column of costs whose decimal mark may be a point or a comma.

#ifndef WAYPOST_CLI_FORMATS_DECIMAL_MARK_H_
#define WAYPOST_CLI_FORMATS_DECIMAL_MARK_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "cli/formats/input_file.h"

namespace waypost::cli {

// One file has one mark. A cost such as 1,234 could also be a thousand and more, so it needs either
// to use the expected mark or to be backed by one such as 1,5 anywhere in the column.
class DecimalMark {
 public:
  // `input` must outlive this.
  DecimalMark(InputFile& input, char expected) : input_(input), expected_(expected) {}

  // Parses the cost on the input's current line.
  absl::Status ParseCost(std::string_view text, double& cost);
  // Fails, and sets the input's line, if the column as a whole left its mark in doubt.
  absl::Status Finish();

 private:
  InputFile& input_;
  char expected_;
  char mark_ = '\0';
  bool certain_ = false;
  std::string first_;  // The first cost with a mark.
  std::uint32_t first_line_ = 0;
  std::string scratch_;
};

}  // namespace waypost::cli

#endif  // WAYPOST_CLI_FORMATS_DECIMAL_MARK_H_
