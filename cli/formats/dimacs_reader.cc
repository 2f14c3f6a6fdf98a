// Reads the .gr and .co files of the 9th DIMACS Implementation Challenge.

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>
#include <system_error>
#include <vector>

#include "absl/strings/ascii.h"
#include "cli/formats/fields.h"
#include "cli/formats/formats.h"
#include "common/status_macros.h"

namespace waypost::cli {
namespace {

constexpr std::uint64_t kMaxCount = UINT32_MAX;

// The first words of a line.
class Words {
 public:
  // Moves to the next line that is not blank. Returns false at the end.
  bool Read(InputFile& input) {
    for (size_ = 0; size_ == 0;) {
      line_ = input.ReadLine();
      if (line_.empty()) return false;
      for (auto end = line_.begin(); size_ < words_.size();) {
        const auto start =
            std::find_if(end, line_.end(), [](char c) { return !absl::ascii_isspace(c); });
        if (start == line_.end()) break;
        end = std::find_if(start, line_.end(), [](char c) { return absl::ascii_isspace(c); });
        words_[size_++] = {start, end};
      }
    }
    return true;
  }

  // Whether the line has `size` words and starts with `keywords`, in any letter case.
  bool Match(std::initializer_list<std::string_view> keywords, std::size_t size) const {
    const auto same_word = [](std::string_view keyword, std::string_view word) {
      return std::ranges::equal(keyword, word, {}, {}, absl::ascii_tolower);
    };
    return size == size_ && std::equal(keywords.begin(), keywords.end(), words_.begin(), same_word);
  }

  // Fails unless the line is a comment.
  absl::Status ExpectComment(const char* alternative) const {
    if (absl::ascii_tolower(words_[0][0]) == 'c') return absl::OkStatus();
    return Invalid("expected \"", alternative, "\", got ", Quoted(Trim(line_)));
  }

  std::string_view operator[](std::size_t i) const { return words_[i]; }

 private:
  std::string_view line_;
  std::array<std::string_view, 6> words_;  // One more than the longest valid line has.
  std::size_t size_ = 0;
};

absl::Status CheckCount(const char* what, std::uint64_t found,
                        std::optional<std::uint64_t> promised) {
  if (!promised) return Invalid("the file has no p line");
  if (found == *promised) return absl::OkStatus();
  return Invalid("the p line promises ", *promised, " ", what, ", but the file has ", found,
                 found < *promised ? "; is it cut short?" : "");
}

absl::Status ReadEdges(InputFile& input, GraphBuilder& graph, std::uint64_t& node_count) {
  std::optional<std::uint64_t> promised;
  std::uint64_t found = 0;
  for (Words words; words.Read(input);) {
    if (promised && words.Match({"a"}, 4)) {
      EdgeRecord edge;
      RETURN_IF_ERROR(ParseInteger("node id", words[1], 1, node_count, edge.from));
      RETURN_IF_ERROR(ParseInteger("node id", words[2], 1, node_count, edge.to));
      RETURN_IF_ERROR(ParseNumber("cost", words[3], edge.cost));
      graph.AddEdge(edge.from, edge.to, edge.cost);
      ++found;
    } else if (!promised && words.Match({"p", "sp"}, 4)) {
      RETURN_IF_ERROR(ParseInteger("node count", words[2], 0, kMaxCount, node_count));
      RETURN_IF_ERROR(ParseInteger("edge count", words[3], 0, kMaxCount, promised.emplace()));
      graph.AddNumberedNodes(node_count);
    } else if (words.Match({"c", "waypost", "tick"}, 4)) {
      RETURN_IF_ERROR(ParseTick(words[3], graph.tick()));
    } else {
      RETURN_IF_ERROR(words.ExpectComment(promised ? "a FROM TO COST" : "p sp NODES EDGES"));
    }
  }
  return CheckCount("edges", found, promised);
}

absl::Status ReadPositions(InputFile& input, GraphBuilder& graph, std::uint64_t node_count) {
  std::optional<std::uint64_t> promised;
  std::uint64_t found = 0;
  std::vector<bool> seen(node_count + 1);
  for (Words words; words.Read(input);) {
    const bool has_z = words.Match({"v"}, 5);
    if (promised && (has_z || words.Match({"v"}, 4))) {
      std::uint64_t id = 0;
      RETURN_IF_ERROR(ParseInteger("node id", words[1], 1, node_count, id));
      if (seen[id]) return Invalid("node ", id, " already has a position");
      seen[id] = true;
      std::array<double, 3> position = {};
      for (int axis = 0; axis < (has_z ? 3 : 2); ++axis) {
        RETURN_IF_ERROR(ParseNumber("coordinate", words[2 + axis], position[axis]));
      }
      RETURN_IF_ERROR(graph.AddNode(id, "", position));
      ++found;
    } else if (!promised && words.Match({"p", "aux", "sp", "co"}, 5)) {
      RETURN_IF_ERROR(ParseInteger("node count", words[4], 0, kMaxCount, promised.emplace()));
      if (promised != node_count) {
        return Invalid("this file is for ", *promised, " nodes, but the .gr file has ", node_count);
      }
    } else if (promised && words.Match({"c", "waypost", "positions"}, 4)) {
      RETURN_IF_ERROR(ParseInteger("position count", words[3], 0, node_count, *promised));
    } else {
      RETURN_IF_ERROR(words.ExpectComment(promised ? "v NODE X Y" : "p aux sp co NODES"));
    }
  }
  return CheckCount("positions", found, promised);
}

}  // namespace

std::filesystem::path CoordinatesPath(const std::filesystem::path& gr_path) {
  std::filesystem::path path = gr_path;
  for (const char* extension : {".co", ".CO", ".Co", ".cO"}) {
    std::error_code ignored;
    if (std::filesystem::exists(path.replace_extension(extension), ignored)) return path;
  }
  return path.replace_extension(".co");
}

absl::Status ReadDimacs(InputFile& input, GraphBuilder& graph) {
  std::uint64_t node_count = 0;
  RETURN_IF_ERROR(input.Locate(ReadEdges(input, graph, node_count)));
  const std::filesystem::path path = CoordinatesPath(input.path());
  if (std::error_code ignored; !std::filesystem::exists(path, ignored)) return absl::OkStatus();
  InputFile coordinates(path, input.progress());
  return coordinates.Locate(ReadPositions(coordinates, graph, node_count));
}

}  // namespace waypost::cli
