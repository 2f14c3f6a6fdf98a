// What the text of one field means, in any format. Errors give the cause but not the place.

#ifndef WAYPOST_CLI_FORMATS_FIELDS_H_
#define WAYPOST_CLI_FORMATS_FIELDS_H_

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"

namespace waypost::cli {

// An INVALID_ARGUMENT whose message is `parts` joined.
template <typename... Parts>
absl::Status Invalid(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(parts...));
}

// Returns about `max_bytes` of `text` in quotes, escaped so that it is safe to print on a terminal.
std::string Quoted(std::string_view text, std::size_t max_bytes = 60);

// Drops white space, no-break spaces included, from both ends.
std::string_view Trim(std::string_view text);

// Whether `text` spells a whole number of any size or sign, such as "7", "-07" or "7.0".
bool IsInteger(std::string_view text);

// Parses a whole number from `min` to `max`. `what` names the field in an error.
absl::Status ParseInteger(const char* what, std::string_view text, std::uint64_t min,
                          std::uint64_t max, std::uint64_t& value);

// Parses a chunk coordinate, which is signed. `what` names the field in an error.
absl::Status ParseChunkCoordinate(const char* what, std::string_view text, std::int32_t& value);

// Parses a finite decimal number. `what` names the field in an error.
absl::Status ParseNumber(const char* what, std::string_view text, double& value);

// Parses the unit of cost, which is positive.
absl::Status ParseTick(std::string_view text, std::optional<double>& tick);

// Parses "x,y", which leaves z alone, or "x,y,z".
absl::Status ParseCoordinates(const std::string& text, std::array<double, 3>& position);

// Adds one tag to `tags`, if it is spelled as the API demands.
absl::Status AddTag(std::string_view tag, std::vector<std::string>& tags);

// Adds the tags in `text`, between which are commas or white space.
absl::Status AddTags(std::string_view text, std::vector<std::string>& tags);

// What a column or an attribute of an edge holds.
enum class EdgeField {
  kFrom,
  kTo,
  kCost,
  kWeight,    // The cost, unless there is a kCost too.
  kCostLike,  // Perhaps the cost under another name, such as "distance".
  kLabel,     // Never a cost, even if it is a number.
  kTags,
  kOther,
};

// Tells by its name, in any letter case. Whatever follows in brackets is taken for a unit.
EdgeField ClassifyEdgeField(std::string_view name);

// The error for an edge that has no cost, but has a field `name` that may be meant as one.
absl::Status UnclearCostError(std::string_view name);

}  // namespace waypost::cli

#endif  // WAYPOST_CLI_FORMATS_FIELDS_H_
