#include "server/transport/http/merge.h"

#include <memory>

#include "common/json_writer.h"
#include "common/status_macros.h"
#include "google/protobuf/descriptor.h"
#include "google/protobuf/reflection.h"

namespace waypost::http {
namespace {

using google::protobuf::Message;

constexpr std::size_t kMaxMergedBytes = 16 << 20;
// A bound on the memory of a message, and of its JSON as that grows, for each byte of Protobuf.
constexpr std::size_t kBytesPerProtobufByte = 10;

bool IsMarked(const Message& message, const std::string& flag) {
  const auto* const field = message.GetDescriptor()->FindFieldByName(flag);
  return field && message.GetReflection()->GetBool(message, field);
}

// Spoils `part`.
void Merge(Message& part, Message& whole) {
  const auto& reflection = *whole.GetReflection();
  for (int i = 0; i < whole.GetDescriptor()->field_count(); ++i) {
    const auto* const list = whole.GetDescriptor()->field(i);
    if (!list->is_repeated() || !list->message_type()) continue;
    const auto* const continues = list->message_type()->FindFieldByName("continues");
    if (!continues) continue;
    for (const Message& piece : reflection.GetRepeatedFieldRef<Message>(part, list)) {
      const int size = reflection.FieldSize(whole, list);
      Message* item =
          size > 0 ? reflection.MutableRepeatedMessage(&whole, list, size - 1) : nullptr;
      if (!item || !item->GetReflection()->GetBool(*item, continues)) {
        item = reflection.AddMessage(&whole, list);
      }
      item->GetReflection()->ClearField(item, continues);
      item->MergeFrom(piece);
    }
    reflection.ClearField(&part, list);
  }
  whole.MergeFrom(part);
}

}  // namespace

absl::StatusOr<std::string> ReadMerged(ChannelCall& call, const Message& prototype, bool as_array,
                                       const Deadline& deadline) {
  const std::unique_ptr<Message> whole(prototype.New());
  const std::unique_ptr<Message> part(prototype.New());
  std::string json;
  std::size_t bytes = 0;
  for (;;) {
    ASSIGN_OR_RETURN(const bool has_part, call.Read(*part));
    if (!has_part) break;
    bytes += part->ByteSizeLong();
    if (bytes > kMaxMergedBytes) {
      return absl::ResourceExhaustedError(
          absl::StrCat("the answer passes the limit of ", kMaxMergedBytes,
                       " bytes for one reply; stream it with Accept: application/x-ndjson"));
    }
    ASSIGN_OR_RETURN(const Deadline reserved, deadline.Reserve(bytes * kBytesPerProtobufByte / 2));
    Merge(*part, *whole);
    if (!as_array || !IsMarked(*whole, "last")) continue;
    if (!json.empty()) json += ',';
    AppendJson(*whole, json);
    whole->Clear();
  }
  ASSIGN_OR_RETURN(const Deadline reserved, deadline.Reserve(bytes * kBytesPerProtobufByte));
  if (as_array) return absl::StrCat("[", json, "]");
  AppendJson(*whole, json);
  return json;
}

}  // namespace waypost::http
