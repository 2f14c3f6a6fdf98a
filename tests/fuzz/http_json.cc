// The input is the body of an HTTP call, to each method in turn.

#include <memory>
#include <string>
#include <string_view>

#include "common/json_writer.h"
#include "google/protobuf/util/field_comparator.h"
#include "google/protobuf/util/message_differencer.h"
#include "server/transport/http/json_reader.h"
#include "tests/fuzz/require.h"
#include "waypost/v1/analysis_service.pb.h"
#include "waypost/v1/navigation_service.pb.h"

namespace waypost::fuzz::http_json {
namespace {

using google::protobuf::Message;

std::unique_ptr<Message> Parse(const std::string& bytes, const Message& prototype) {
  std::unique_ptr<Message> message(prototype.New());
  Require(message->ParseFromString(bytes), "the gRPC server can parse what was read");
  return message;
}

void Read(const std::string& body, const google::protobuf::MethodDescriptor& method) {
  const Message& prototype =
      *google::protobuf::MessageFactory::generated_factory()->GetPrototype(method.input_type());
  const absl::StatusOr<http::Requests> read =
      http::ReadJson(body, prototype, method.client_streaming());
  if (!read.ok()) return Require(absl::IsInvalidArgument(read.status()), "the caller is blamed");
  const std::unique_ptr<Message> message = Parse(read->serialized.at(0), prototype);
  std::string json;
  AppendJson(*message, json);
  const absl::StatusOr<http::Requests> again = http::ReadJson(json, prototype, false);
  Require(again.ok(), "what was written can be read", json, "\n", again.status());
  google::protobuf::util::DefaultFieldComparator numbers;
  numbers.set_treat_nan_as_equal(true);
  google::protobuf::util::MessageDifferencer differencer;
  differencer.set_field_comparator(&numbers);
  Require(differencer.Compare(*message, *Parse(again->serialized[0], prototype)),
          "a request comes back the same", json);
}

}  // namespace

void Run(std::string_view input) {
  const std::string body(input);
  for (const auto* type :
       {v1::GraphInfo::descriptor(), v1::PathQuery::descriptor(), v1::NodePair::descriptor()}) {
    const google::protobuf::ServiceDescriptor& service = *type->file()->service(0);
    for (int i = 0; i < service.method_count(); ++i) Read(body, *service.method(i));
  }
}

}  // namespace waypost::fuzz::http_json
