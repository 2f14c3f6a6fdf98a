// Users' text in error messages.

#ifndef WAYPOST_COMMON_QUOTE_H_
#define WAYPOST_COMMON_QUOTE_H_

#include <string>
#include <string_view>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"

namespace waypost {

// Returns UTF-8 `text` in quotes, with control characters escaped, and cut short if it is long.
inline std::string Quote(std::string_view text) {
  constexpr std::size_t kMaxBytes = 60;
  std::size_t size = std::min(text.size(), kMaxBytes);
  while (size > 0 && size < text.size() && (text[size] & 0xC0) == 0x80) --size;
  return absl::StrCat("\"", absl::Utf8SafeCHexEscape(std::string(text.substr(0, size))),
                      size < text.size() ? "...\"" : "\"");
}

}  // namespace waypost

#endif  // WAYPOST_COMMON_QUOTE_H_
