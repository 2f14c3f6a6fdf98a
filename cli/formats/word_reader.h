// Reads a file whose lines are words between blanks, as maps, patches and scenarios are.

#ifndef WAYPOST_CLI_FORMATS_WORD_READER_H_
#define WAYPOST_CLI_FORMATS_WORD_READER_H_

#include <cstdint>
#include <filesystem>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "cli/formats/input_file.h"

namespace waypost::cli {

// Errors give the cause alone: pass them through input().Locate().
class WordReader {
 public:
  explicit WordReader(const std::filesystem::path& path)
      : input_(path, [](std::uint64_t /*bytes*/) {}) {}

  // Moves to the next line that is not blank. Returns false at the end, where there are no words.
  bool Next();

  // The current line without its trailing blanks, and its words. Valid until Next().
  std::string_view text() const { return text_; }
  const std::vector<std::string_view>& words() const { return words_; }

  // Whether the line has `count` words, of which the first is `keyword` in any letter case.
  bool Is(const char* keyword, std::size_t count) const;
  // Parses word `index`, which must exist, as a whole number from `min` to `max`.
  absl::Status Integer(const char* what, std::size_t index, std::uint32_t min, std::uint32_t max,
                       std::uint32_t& value) const;
  // The error for a line, or the end of the file, in place of `wanted`.
  absl::Status Expected(std::string_view wanted) const;

  const InputFile& input() const { return input_; }

 private:
  InputFile input_;
  std::string_view text_;
  std::vector<std::string_view> words_;
};

}  // namespace waypost::cli

#endif  // WAYPOST_CLI_FORMATS_WORD_READER_H_
