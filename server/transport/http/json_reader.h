// Reads the body of an HTTP call.

#ifndef WAYPOST_SERVER_TRANSPORT_HTTP_JSON_READER_H_
#define WAYPOST_SERVER_TRANSPORT_HTTP_JSON_READER_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "google/protobuf/message.h"

namespace waypost::http {

struct Requests {
  std::vector<std::string> serialized;  // At least one.
  bool is_array = false;
};

// Reads one object of `prototype`'s type or, if `allow_array`, an array of them. Every error is
// INVALID_ARGUMENT, and names its field or its byte offset.
absl::StatusOr<Requests> ReadJson(const std::string& json,
                                  const google::protobuf::Message& prototype, bool allow_array);

}  // namespace waypost::http

#endif  // WAYPOST_SERVER_TRANSPORT_HTTP_JSON_READER_H_
