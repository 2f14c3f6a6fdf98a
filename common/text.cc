#include "common/text.h"

#include <charconv>
#include <cmath>
#include <cstdint>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "rapidjson/encodings.h"
#include "rapidjson/memorystream.h"

namespace waypost {
namespace {

// Removes the first character of `text`, which is not empty, and returns it. If that is not UTF-8,
// removes one byte and returns nullopt.
std::optional<char32_t> TakeCharacter(std::string_view& text) {
  rapidjson::MemoryStream stream(text.data(), text.size());
  unsigned code = 0;
  const bool valid = rapidjson::UTF8<>::Decode(stream, &code);
  text.remove_prefix(valid ? stream.Tell() : 1);
  return valid ? std::optional<char32_t>(code) : std::nullopt;
}

bool IsControl(char32_t code) {
  return code < 0x20 || (code >= 0x7f && code <= 0x9f) || (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069);
}

}  // namespace

bool IsUtf8(std::string_view text) {
  rapidjson::MemoryStream stream(text.data(), text.size());
  for (unsigned code_point = 0; stream.Tell() < text.size();) {
    if (!rapidjson::UTF8<>::Decode(stream, &code_point)) return false;
  }
  return true;
}

void AppendPrintable(std::string_view text, std::string& out) {
  const char* plain = text.data();  // The start of what has been passed, but not yet appended.
  while (!text.empty()) {
    const char* const start = text.data();
    if (absl::ascii_isprint(*start)) {
      text.remove_prefix(1);
    } else if (const auto code = TakeCharacter(text); !code || IsControl(*code)) {
      out.append(plain, start - plain);
      absl::StrAppend(&out, "\\u", absl::Hex(code.value_or(0xfffd), absl::kZeroPad4));
      plain = text.data();
    }
  }
  out.append(plain, text.data() - plain);
}

char* WriteNumber(double value, char* out) {
  const double size = std::abs(value);
  const bool plain = size >= 1e-6 && size < 1e17;
  // Most costs are whole millionths, and integers print faster. Up to 15 digits, no other decimal
  // reads back as the same double.
  const std::int64_t millionths = plain && size < 1e9 ? std::llrint(size * 1e6) : 0;
  if (millionths / 1e6 != size) {
    return std::to_chars(out, out + kMaxNumberBytes, value,
                         plain ? std::chars_format::fixed : std::chars_format::general)
        .ptr;
  }
  if (std::signbit(value)) *out++ = '-';
  char* const point = std::to_chars(out, out + 10, millionths / 1'000'000).ptr;
  // The leading 1 keeps the fraction's zeros, and makes room for the point.
  char* end = std::to_chars(point, point + 7, 1'000'000 + millionths % 1'000'000).ptr;
  *point = '.';
  while (end[-1] == '0') --end;
  return end[-1] == '.' ? point : end;
}

}  // namespace waypost
