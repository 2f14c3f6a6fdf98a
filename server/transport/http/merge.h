// Makes one JSON value of a streamed answer.

#ifndef WAYPOST_SERVER_TRANSPORT_HTTP_MERGE_H_
#define WAYPOST_SERVER_TRANSPORT_HTTP_MERGE_H_

#include <string>

#include "absl/status/statusor.h"
#include "google/protobuf/message.h"
#include "server/base/deadline.h"
#include "server/transport/http/channel_call.h"

namespace waypost::http {

// Reads `call` to its end, and returns its messages, of `prototype`'s type, merged into one object.
// An item that `continues` is joined with the next. With `as_array`, each message marked `last`
// closes one object of an array. Past 16 MiB of Protobuf, fails with RESOURCE_EXHAUSTED.
absl::StatusOr<std::string> ReadMerged(ChannelCall& call,
                                       const google::protobuf::Message& prototype, bool as_array,
                                       const Deadline& deadline = {});

}  // namespace waypost::http

#endif  // WAYPOST_SERVER_TRANSPORT_HTTP_MERGE_H_
