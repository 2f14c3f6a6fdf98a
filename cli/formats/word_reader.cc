#include "cli/formats/word_reader.h"

#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "cli/formats/fields.h"
#include "common/status_macros.h"

namespace waypost::cli {

bool WordReader::Next() {
  words_.clear();
  while (words_.empty() && !(text_ = input_.ReadLine()).empty()) {
    const std::string_view trimmed = Trim(text_);
    if (trimmed.empty()) continue;
    text_ = text_.substr(0, trimmed.data() - text_.data() + trimmed.size());
    for (const absl::string_view word :
         absl::StrSplit(absl::string_view(trimmed.data(), trimmed.size()), absl::ByAnyChar(" \t"),
                        absl::SkipEmpty())) {
      words_.emplace_back(word.data(), word.size());
    }
  }
  return !words_.empty();
}

bool WordReader::Is(const char* keyword, std::size_t count) const {
  return words_.size() == count && absl::EqualsIgnoreCase(std::string(words_[0]), keyword);
}

absl::Status WordReader::Integer(const char* what, std::size_t index, std::uint32_t min,
                                 std::uint32_t max, std::uint32_t& value) const {
  std::uint64_t wide = 0;
  RETURN_IF_ERROR(ParseInteger(what, words_[index], min, max, wide));
  value = wide;
  return absl::OkStatus();
}

absl::Status WordReader::Expected(std::string_view wanted) const {
  return Invalid("expected ", std::string(wanted), ", got ",
                 words_.empty() ? "the end of the file" : Quoted(text_));
}

}  // namespace waypost::cli
