#include "cli/output/text.h"

#include <array>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "common/text.h"

namespace waypost::cli {

std::string Printable(std::string_view text) {
  std::string printable;
  AppendPrintable(text, printable);
  return printable;
}

std::string TableCell(const std::string& text) {
  const std::size_t start = text.find_first_not_of(" \"");
  const bool is_formula = start != text.npos && text.find_first_of("=+-@") == start &&
                          text.find_first_not_of("0123456789-,.:") != text.npos;
  return is_formula ? "'" + text : text;
}

std::string FormatNumber(double value) {
  std::string text;
  AppendNumber(value, text);
  return text;
}

void AppendNumber(double value, std::string& out) {
  std::array<char, kMaxNumberBytes> digits;
  out.append(digits.data(), WriteNumber(value, digits.data()) - digits.data());
}

std::string FormatSeconds(double seconds) {
  if (seconds < 999.5e-6) return absl::StrFormat("%.3g us", seconds * 1e6);
  if (seconds < 999.5e-3) return absl::StrFormat("%.3g ms", seconds * 1e3);
  if (seconds < 999.5) return absl::StrFormat("%.3g s", seconds);
  return absl::StrFormat("%.0f s", seconds);
}

std::string Count(std::uint64_t count, const char* noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

}  // namespace waypost::cli
