// Turns untrusted strings, and numbers, into text.

#ifndef WAYPOST_COMMON_TEXT_H_
#define WAYPOST_COMMON_TEXT_H_

#include <cstddef>
#include <string>
#include <string_view>

namespace waypost {

bool IsUtf8(std::string_view text);

// Appends `text` as it may be shown on one line of a terminal. Control characters, line separators
// and bidirectional overrides become \uXXXX, as in JSON, and a byte that is not UTF-8 becomes
// \ufffd.
void AppendPrintable(std::string_view text, std::string& out);

inline constexpr std::size_t kMaxNumberBytes = 32;

// Writes the shortest decimal that reads back as `value`, with an exponent only at the extremes,
// and returns its end. Requires room for kMaxNumberBytes.
char* WriteNumber(double value, char* out);

}  // namespace waypost

#endif  // WAYPOST_COMMON_TEXT_H_
