#include "cli/formats/fields.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <initializer_list>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_split.h"
#include "common/limits.h"
#include "common/node_place.h"
#include "common/status_macros.h"
#include "common/text.h"

namespace waypost::cli {
namespace {

// Parses all of `text`, bar white space and a plus sign.
template <typename Number>
bool FromChars(std::string_view text, Number& value) {
  text = Trim(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size();
}

bool IsOneOf(absl::string_view word, std::initializer_list<absl::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

}  // namespace

std::string Quoted(std::string_view text, std::size_t max_bytes) {
  std::size_t size = std::min(text.size(), max_bytes);
  while (size < text.size() && size < max_bytes + 3 && (text[size] & 0xC0) == 0x80) ++size;
  const std::string start(text.substr(0, size));
  // A terminal obeys the control characters U+0080 to U+009F too.
  const auto is_control = [](char a, char b) { return a == '\xC2' && (b & 0xE0) == 0x80; };
  const bool printable =
      IsUtf8(start) && std::ranges::adjacent_find(start, is_control) == start.end();
  return absl::StrCat("\"", printable ? absl::Utf8SafeCHexEscape(start) : absl::CHexEscape(start),
                      size < text.size() ? "...\"" : "\"");
}

std::string_view Trim(std::string_view text) {
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
  while (!text.empty()) {
    if (absl::ascii_isspace(text.front())) {
      text.remove_prefix(1);
    } else if (absl::ascii_isspace(text.back())) {
      text.remove_suffix(1);
    } else if (text.starts_with(kNoBreakSpace)) {
      text.remove_prefix(kNoBreakSpace.size());
    } else if (text.ends_with(kNoBreakSpace)) {
      text.remove_suffix(kNoBreakSpace.size());
    } else {
      break;
    }
  }
  return text;
}

bool IsInteger(std::string_view text) {
  text = Trim(text);
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  const std::string_view rest(std::ranges::find_if_not(text, absl::ascii_isdigit), text.end());
  return rest.size() < text.size() &&
         (rest.empty() ||
          (rest[0] == '.' && rest.find_first_not_of('0', 1) == std::string_view::npos));
}

absl::Status ParseInteger(const char* what, std::string_view text, std::uint64_t min,
                          std::uint64_t max, std::uint64_t& value) {
  const bool parsed = FromChars(text, value) ||
                      (IsInteger(text) && FromChars(text.substr(0, text.find('.')), value));
  if (parsed && min <= value && value <= max) return absl::OkStatus();
  return Invalid(what, " ", Quoted(text), " is not a whole number from ", min, " to ", max);
}

absl::Status ParseChunkCoordinate(const char* what, std::string_view text, std::int32_t& value) {
  constexpr std::int32_t kBias = NodePlace::kChunkBias;
  if (IsInteger(text) && FromChars(text.substr(0, text.find('.')), value) && value >= -kBias &&
      value < kBias)
    return absl::OkStatus();
  return Invalid(what, " ", Quoted(text), " is not a whole number from ", -kBias, " to ",
                 kBias - 1);
}

absl::Status ParseNumber(const char* what, std::string_view text, double& value) {
  if (FromChars(text, value) && std::isfinite(value)) return absl::OkStatus();
  if (text.empty()) return Invalid(what, " is missing");
  return Invalid(what, " ", Quoted(text), " is not a finite number");
}

absl::Status ParseTick(std::string_view text, std::optional<double>& tick) {
  RETURN_IF_ERROR(ParseNumber("tick", text, tick.emplace()));
  return *tick > 0 ? absl::OkStatus() : Invalid("tick ", Quoted(text), " is not positive");
}

absl::Status ParseCoordinates(const std::string& text, std::array<double, 3>& position) {
  const std::vector<std::string> parts = absl::StrSplit(text, ',');
  if (parts.size() != 2 && parts.size() != 3)
    return Invalid("pos ", Quoted(text), " is not x,y or x,y,z");
  for (std::size_t axis = 0; axis < parts.size(); ++axis) {
    RETURN_IF_ERROR(ParseNumber("pos coordinate", parts[axis], position[axis]));
  }
  return absl::OkStatus();
}

absl::Status AddTag(std::string_view tag, std::vector<std::string>& tags) {
  const auto is_banned = [](char c) { return c == ',' || c == ' ' || absl::ascii_iscntrl(c); };
  if (tag.empty() || tag.size() > kMaxTagBytes || !IsUtf8(tag) ||
      std::ranges::any_of(tag, is_banned)) {
    return Invalid("tag ", Quoted(tag), " is not 1 to ", kMaxTagBytes,
                   " bytes of UTF-8 with no comma, space or control character");
  }
  tags.emplace_back(tag);
  return absl::OkStatus();
}

absl::Status AddTags(std::string_view text, std::vector<std::string>& tags) {
  for (const absl::string_view word :
       absl::StrSplit(absl::string_view(text.data(), text.size()), absl::ByAnyChar(", \t\r\n"))) {
    const std::string_view tag = Trim({word.data(), word.size()});
    if (!tag.empty()) RETURN_IF_ERROR(AddTag(tag, tags));
  }
  return absl::OkStatus();
}

EdgeField ClassifyEdgeField(std::string_view name) {
  std::string lower(Trim(name.substr(0, name.find_first_of("(["))));
  absl::AsciiStrToLower(&lower);
  if (IsOneOf(lower, {"from", "source"})) return EdgeField::kFrom;
  if (IsOneOf(lower, {"to", "target"})) return EdgeField::kTo;
  if (lower == "cost") return EdgeField::kCost;
  if (lower == "weight") return EdgeField::kWeight;
  if (IsOneOf(lower, {"tags", "tag"})) return EdgeField::kTags;
  if (IsOneOf(lower, {"", "#", "id", "index", "key", "label", "name", "type"}))
    return EdgeField::kLabel;
  for (const absl::string_view word : absl::StrSplit(lower, absl::ByAnyChar(" _-."))) {
    if (IsOneOf(word, {"cost", "costs", "weight", "weights", "w", "distance", "dist", "length",
                       "len", "time", "duration", "price", "value", "km", "miles", "meters",
                       "metres", "minutes", "seconds"})) {
      return EdgeField::kCostLike;
    }
  }
  return EdgeField::kOther;
}

absl::Status UnclearCostError(std::string_view name) {
  return Invalid("there is no cost, but ", Quoted(name),
                 " looks like one; rename it to \"cost\", or remove it to make each edge cost 1");
}

}  // namespace waypost::cli
