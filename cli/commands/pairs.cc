#include "cli/commands/pairs.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cstdio>

#include "absl/strings/str_split.h"
#include "cli/formats/fields.h"
#include "cli/output/text.h"
#include "client/messages.h"
#include "common/limits.h"
#include "common/status_macros.h"
#include "common/text.h"

namespace waypost::cli {
namespace {

constexpr std::string_view kBlanks = " \t\r";
constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

absl::StatusOr<v1::NodePair> ParseLine(std::string_view line) {
  if (line.size() > kMaxPairLineBytes) {
    return Invalid("the line is over ", kMaxPairLineBytes, " bytes");
  }
  if (line.find('\0') != line.npos) {
    return Invalid("a NUL byte, as in UTF-16 or a binary file; save it as UTF-8 text");
  }
  ASSIGN_OR_RETURN(const std::vector<std::string> words, SplitWords(line));
  if (words.size() == 2) return ParsePair(words[0], words[1]);
  // A spreadsheet puts a tab between two columns, and no quotes around a name with spaces.
  line = Trim(line);
  if (std::ranges::count(line, '\t') == 1 && line.find('"') == line.npos) {
    const std::size_t tab = line.find('\t');
    return ParsePair(Trim(line.substr(0, tab)), Trim(line.substr(tab)));
  }
  const char* advice = words.size() > 2 ? "; put a name with spaces in double quotes" : "";
  if (words.size() == 1 && line.find_first_of(",;") != line.npos) {
    advice = "; only a space or a tab separates the two";
  }
  return Invalid("expected FROM TO, got ", Count(words.size(), "word"), advice);
}

absl::StatusOr<v1::NodeRef> ParseNear(const std::string& text) {
  const std::vector<std::string> parts = absl::StrSplit(text, ':');
  if (parts.size() == 3 || parts.size() == 4) {
    const std::optional<v1::Position> position = ParsePosition(parts[1]);
    const std::optional<double> distance = ParseDistance(parts[2]);
    const std::optional<double> last = ParseDistance(parts.back());
    if (position && distance && last) {
      v1::NodeRef node = Near(*position, *distance);
      if (parts.size() == 4) node.mutable_near()->set_max_height(*last);
      return node;
    }
  }
  return Invalid("node: got ", Quoted(text), ", expected near:X,Y[,Z]:DISTANCE[:HEIGHT]");
}

}  // namespace

std::optional<v1::Position> ParsePosition(const std::string& text) {
  std::array<double, 3> at = {};
  if (!ParseCoordinates(text, at).ok()) return std::nullopt;
  return MakePosition(at[0], at[1], at[2]);
}

std::optional<double> ParseDistance(const std::string& text) {
  double distance = 0;
  if (!ParseNumber("distance", text, distance).ok() || distance < 0) return std::nullopt;
  return distance;
}

absl::StatusOr<std::vector<std::string>> SplitWords(std::string_view line) {
  std::vector<std::string> words;
  for (std::size_t at = 0; (at = line.find_first_not_of(kBlanks, at)) != line.npos;) {
    std::string& word = words.emplace_back();
    if (line[at] != '"') {
      word = line.substr(at, line.find_first_of(kBlanks, at) - at);
      at += word.size();
      continue;
    }
    while (true) {
      const std::size_t close = line.find('"', at + 1);
      if (close == line.npos) return absl::InvalidArgumentError("a quote is never closed");
      word += line.substr(at + 1, close - at - 1);
      at = close + 1;
      if (!line.substr(at).starts_with('"')) break;
      word += '"';
    }
  }
  return words;
}

absl::StatusOr<v1::NodeRef> ParseNode(std::string_view text) {
  if (text.empty() || text.size() > kMaxNodeNameBytes) {
    return Invalid("node: got ", text.size(), " bytes, expected 1 to ", kMaxNodeNameBytes);
  }
  if (!IsUtf8(text)) {
    return Invalid("node: \"", Printable(text), "\" is not UTF-8");
  }
  if (text.starts_with("near:")) return ParseNear(std::string(text));
  if (text.starts_with('#')) {
    std::uint64_t id = 0;
    const char* const end = text.data() + text.size();
    const auto parsed = std::from_chars(text.data() + 1, end, id);
    if (parsed.ec == std::errc() && parsed.ptr == end) return ById(id);
  }
  return ByName(std::string(text));
}

absl::StatusOr<v1::NodePair> ParsePair(std::string_view from, std::string_view to) {
  v1::NodePair pair;
  ASSIGN_OR_RETURN(*pair.mutable_from(), ParseNode(from));
  ASSIGN_OR_RETURN(*pair.mutable_to(), ParseNode(to));
  return pair;
}

absl::StatusOr<std::vector<PairLine>> PairReader::Read(std::size_t limit) {
  std::vector<PairLine> lines;
  while (lines.size() < limit && last_ != EOF && (lines.empty() || input_.in_avail() > 0)) {
    try {
      ReadLine();
    } catch (const std::ios::failure&) {
      return absl::ErrnoToStatus(errno, "cannot read");
    }
    std::string_view line = line_;
    if (line.size() <= kMaxPairLineBytes) {
      if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
      if (line.find_first_not_of(kBlanks) == line.npos) continue;
    }
    lines.push_back({lines_read_, ParseLine(line)});
  }
  return lines;
}

// To look past a CR could block, so the LF of a CRLF comes as a blank line that is not counted.
void PairReader::ReadLine() {
  const bool after_cr = last_ == '\r';
  line_.clear();
  while ((last_ = input_.sbumpc()) != EOF && last_ != '\n' && last_ != '\r') {
    if (line_.size() <= kMaxPairLineBytes) line_ += static_cast<char>(last_);
  }
  if (!after_cr || last_ != '\n' || !line_.empty()) ++lines_read_;
}

}  // namespace waypost::cli
