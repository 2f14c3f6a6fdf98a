// Passes the events of RapidJSON's streaming parser to a visitor.

#ifndef WAYPOST_COMMON_JSON_VISITOR_H_
#define WAYPOST_COMMON_JSON_VISITOR_H_

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "rapidjson/reader.h"

namespace waypost {

enum class JsonType { kNull, kBool, kNumber, kString, kArray, kObject };

class JsonVisitor {
 public:
  virtual ~JsonVisitor() = default;

  // A value, or the start of an array or an object. `key` is empty for the root and within an
  // array. `text` is a scalar as the input spells it, with escapes undone.
  virtual absl::Status Visit(std::string_view key, JsonType type, std::string_view text) = 0;
  // The end of the innermost array or object.
  virtual absl::Status Leave() = 0;
  // Whether the keys of the innermost object keep their letter case, as those of a map do. If not,
  // they arrive in lower case.
  virtual bool IsCaseSensitive() const { return false; }
};

// RapidJSON's Handler concept. Stops at the visitor's first error.
class JsonHandler : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, JsonHandler> {
 public:
  explicit JsonHandler(JsonVisitor& visitor) : visitor_(visitor) {}

  bool Null() { return Visit(JsonType::kNull, "null"); }
  bool Bool(bool value) { return Visit(JsonType::kBool, value ? "true" : "false"); }
  bool RawNumber(const char* text, unsigned size, bool /*copy*/) {
    return Visit(JsonType::kNumber, {text, size});
  }
  bool String(const char* text, unsigned size, bool /*copy*/) {
    return Visit(JsonType::kString, {text, size});
  }
  bool Key(const char* text, unsigned size, bool /*copy*/) {
    key_.assign(text, size);
    if (!visitor_.IsCaseSensitive()) absl::AsciiStrToLower(&key_);
    return true;
  }
  bool StartObject() { return Enter(JsonType::kObject); }
  bool StartArray() { return Enter(JsonType::kArray); }
  bool EndObject(unsigned /*size*/) { return Leave(); }
  bool EndArray(unsigned /*size*/) { return Leave(); }

  const absl::Status& status() const { return status_; }

 private:
  static constexpr int kMaxDepth = 64;

  bool Visit(JsonType type, std::string_view text) {
    status_.Update(visitor_.Visit(key_, type, text));
    key_.clear();
    return status_.ok();
  }
  bool Enter(JsonType type) {
    if (++depth_ > kMaxDepth) {
      status_ =
          absl::InvalidArgumentError(absl::StrCat("nested more than ", kMaxDepth, " levels deep"));
    }
    return Visit(type, "");
  }
  bool Leave() {
    --depth_;
    status_.Update(visitor_.Leave());
    return status_.ok();
  }

  JsonVisitor& visitor_;
  std::string key_;
  int depth_ = 0;
  absl::Status status_;
};

}  // namespace waypost

#endif  // WAYPOST_COMMON_JSON_VISITOR_H_
