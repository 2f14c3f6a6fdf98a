// Nodes as people type them, on the command line and in a file of pairs.

#ifndef WAYPOST_CLI_COMMANDS_PAIRS_H_
#define WAYPOST_CLI_COMMANDS_PAIRS_H_

#include <cstddef>
#include <cstdint>
#include <istream>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "waypost/v1/analysis_service.pb.h"

namespace waypost::cli {

inline constexpr std::size_t kMaxPairLineBytes = 8192;

// Parses "X,Y" or "X,Y,Z".
std::optional<v1::Position> ParsePosition(const std::string& text);

// Parses a number that is finite and not negative.
std::optional<double> ParseDistance(const std::string& text);

// Splits at blanks. A word with spaces goes in double quotes, inside which a doubled quote stands
// for one.
absl::StatusOr<std::vector<std::string>> SplitWords(std::string_view line);

// "#123" is the id 123, and "near:X,Y[,Z]:DISTANCE[:HEIGHT]" is the node nearest to a position.
// Anything else goes as a name, which the server also tries as an id. INVALID_ARGUMENT if no node
// could bear it: it is empty, too long or not UTF-8.
absl::StatusOr<v1::NodeRef> ParseNode(std::string_view text);

absl::StatusOr<v1::NodePair> ParsePair(std::string_view from, std::string_view to);

struct PairLine {
  std::uint64_t number = 0;  // From 1.
  absl::StatusOr<v1::NodePair> pair;
};

// Reads a "FROM TO" per line, in bounded memory. Takes any line endings, and skips blank lines and
// a byte-order mark.
class PairReader {
 public:
  explicit PairReader(std::istream& input) : input_(*input.rdbuf()) {}

  // Returns the next `limit` pairs, or none at the end. Returns fewer rather than wait for more
  // input, so that a script can ask, read the reply, and ask again. A bad line is a failed `pair`;
  // the whole fails only if the input cannot be read.
  absl::StatusOr<std::vector<PairLine>> Read(std::size_t limit);

 private:
  // Keeps no more of a long line than shows it to be too long.
  void ReadLine();

  std::streambuf& input_;
  std::string line_;
  int last_ = 0;  // What ended that line: a CR, an LF or EOF.
  std::uint64_t lines_read_ = 0;
};

}  // namespace waypost::cli

#endif  // WAYPOST_CLI_COMMANDS_PAIRS_H_
