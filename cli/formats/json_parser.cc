#include "cli/formats/json_parser.h"

#include <cstddef>
#include <string_view>

#include "cli/formats/fields.h"
#include "common/status_macros.h"
#include "rapidjson/error/en.h"
#include "rapidjson/reader.h"

namespace waypost::cli {
namespace {

// RapidJSON's Stream concept.
class Stream {
 public:
  using Ch = char;

  explicit Stream(InputFile& input) : input_(input) {}

  char Peek() {
    if (unread_.empty()) unread_ = input_.ReadLine();
    return unread_.empty() ? '\0' : unread_.front();
  }
  char Take() {
    const char c = Peek();
    if (c != '\0') unread_.remove_prefix(1);
    return c;
  }
  // Errors are placed by line, not by offset.
  static std::size_t Tell() { return 0; }

  // The concept demands these, but calls them only when it parses in place.
  static char* PutBegin() { return nullptr; }
  static void Put(char /*c*/) {}
  static std::size_t PutEnd(char* /*begin*/) { return 0; }

 private:
  InputFile& input_;
  std::string_view unread_;
};

}  // namespace

absl::Status ParseJson(InputFile& input, JsonVisitor& visitor) {
  // Python writes NaN and Infinity. They get this far so that an error can name the field.
  constexpr unsigned kFlags = rapidjson::kParseNumbersAsStringsFlag |
                              rapidjson::kParseNanAndInfFlag | rapidjson::kParseCommentsFlag |
                              rapidjson::kParseTrailingCommasFlag;
  Stream stream(input);
  JsonHandler handler(visitor);
  const rapidjson::ParseResult result = rapidjson::Reader().Parse<kFlags>(stream, handler);
  RETURN_IF_ERROR(handler.status());
  if (!result.IsError()) return absl::OkStatus();
  return Invalid("not valid JSON: ", rapidjson::GetParseError_En(result.Code()));
}

}  // namespace waypost::cli
