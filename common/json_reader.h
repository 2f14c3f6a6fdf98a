// Reads a message in Protobuf's JSON form. Protobuf 3.21's own reader is slower, takes some text
// that is not JSON, and seldom says where an error lies.

#ifndef WAYPOST_COMMON_JSON_READER_H_
#define WAYPOST_COMMON_JSON_READER_H_

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "common/json_visitor.h"
#include "google/protobuf/message.h"

namespace waypost {

// A field may have its .proto name or its camel-case one. Every error is INVALID_ARGUMENT, as
// "path.to[2].field: cause". Reading stops at the first bracket for which the type has no use.
class MessageReader : public JsonVisitor {
 public:
  // kHandWritten takes field names in any letter case, ignores a null even if its field is given
  // again, and refuses a repeated map key.
  enum class Dialect { kProtobuf, kHandWritten };

  explicit MessageReader(Dialect dialect) : dialect_(dialect) {}

  // Makes the next value that is visited go to `message`. Error paths begin with `root_path`.
  void Start(google::protobuf::Message& message, std::string root_path);
  // Whether the message's opening brace has been read, but not its closing one.
  bool is_open() const { return !frames_.empty(); }

  absl::Status Visit(std::string_view key, JsonType type, std::string_view text) final;
  absl::Status Leave() final;
  bool IsCaseSensitive() const final;

 protected:
  using Message = google::protobuf::Message;
  using Field = google::protobuf::FieldDescriptor;

  // Sets `field` to a scalar, or appends to a repeated one. An error gives the cause alone.
  virtual absl::Status StoreScalar(Message& message, const Field* field, JsonType type,
                                   std::string_view text);

 private:
  // An object that is being read.
  struct Frame {
    Message* message = nullptr;
    const Field* field = nullptr;  // Of the latest key.
    bool in_container = false;     // Inside that field's array or map.
    std::vector<const Field*> seen_fields;
    std::set<std::string> seen_map_keys;
  };

  absl::Status ReadValue(std::string_view key, JsonType type, std::string_view text);
  absl::Status SelectField(std::string_view key, JsonType type);
  std::string FormatPath() const;

  const Dialect dialect_;
  Message* root_ = nullptr;
  std::string root_path_;
  std::vector<Frame> frames_;
};

}  // namespace waypost

#endif  // WAYPOST_COMMON_JSON_READER_H_
