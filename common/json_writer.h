// Writes the API's messages as JSON, for the CLI and for HTTP. Protobuf 3.21's own writer would
// spend longer on a path than the search does and, asked for zero values, first builds a tree with
// a node for every number.

#ifndef WAYPOST_COMMON_JSON_WRITER_H_
#define WAYPOST_COMMON_JSON_WRITER_H_

#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "google/protobuf/message.h"

namespace waypost {

// Hands `sink`, in pieces, one line without its newline: Protobuf's JSON form, with the .proto's
// field names and zero values. Strings are escaped so as to be safe on a terminal. A well-known
// type, such as Duration, is written as an ordinary message.
void WriteJson(const google::protobuf::Message& message,
               absl::FunctionRef<void(std::string_view)> sink);

// The same, whole.
void AppendJson(const google::protobuf::Message& message, std::string& out);
std::string ToJson(const google::protobuf::Message& message);

// Returns `text` in quotes, escaped likewise.
std::string ToJson(const std::string& text);

}  // namespace waypost

#endif  // WAYPOST_COMMON_JSON_WRITER_H_
