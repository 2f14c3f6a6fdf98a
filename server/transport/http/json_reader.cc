#include "server/transport/http/json_reader.h"

#include <cstddef>
#include <memory>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "common/json_reader.h"
#include "common/json_visitor.h"
#include "common/status_macros.h"
#include "rapidjson/error/en.h"
#include "rapidjson/memorystream.h"
#include "rapidjson/reader.h"

namespace waypost::http {
namespace {

using google::protobuf::Message;

constexpr std::size_t kMaxRequests = 10'000;

class RequestsVisitor final : public JsonVisitor {
 public:
  RequestsVisitor(const Message& prototype, bool allow_array, Requests& requests)
      : message_(prototype.New()), allow_array_(allow_array), requests_(requests) {}

  absl::Status Visit(std::string_view key, JsonType type, std::string_view text) override {
    if (reader_.is_open()) return reader_.Visit(key, type, text);
    if (type == JsonType::kArray && allow_array_ && !std::exchange(requests_.is_array, true)) {
      return absl::OkStatus();
    }
    const std::size_t index = requests_.serialized.size();
    if (index == kMaxRequests) {
      return absl::InvalidArgumentError(
          absl::StrCat("[", index, "]: the limit is ", kMaxRequests, " messages in one array"));
    }
    message_->Clear();
    reader_.Start(*message_, requests_.is_array ? absl::StrCat("[", index, "]") : "");
    return reader_.Visit(key, type, text);
  }

  absl::Status Leave() override {
    if (reader_.is_open()) {
      RETURN_IF_ERROR(reader_.Leave());
      if (!reader_.is_open()) requests_.serialized.push_back(message_->SerializeAsString());
    } else if (requests_.serialized.empty()) {
      return absl::InvalidArgumentError("[0]: needs at least one message");
    }
    return absl::OkStatus();
  }

  bool IsCaseSensitive() const override { return true; }

 private:
  const std::unique_ptr<Message> message_;
  const bool allow_array_;
  Requests& requests_;
  MessageReader reader_{MessageReader::Dialect::kProtobuf};
};

}  // namespace

absl::StatusOr<Requests> ReadJson(const std::string& json, const Message& prototype,
                                  bool allow_array) {
  Requests requests;
  RequestsVisitor visitor(prototype, allow_array, requests);
  JsonHandler handler(visitor);
  rapidjson::MemoryStream stream(json.data(), json.size());
  const rapidjson::ParseResult result =
      rapidjson::Reader()
          .Parse<rapidjson::kParseValidateEncodingFlag | rapidjson::kParseNumbersAsStringsFlag>(
              stream, handler);
  RETURN_IF_ERROR(handler.status());
  if (result && stream.Tell() == json.size()) return requests;
  return absl::InvalidArgumentError(
      absl::StrCat("body: not JSON at byte ", result ? stream.Tell() : result.Offset(), ": ",
                   result ? "A zero byte." : rapidjson::GetParseError_En(result.Code())));
}

}  // namespace waypost::http
