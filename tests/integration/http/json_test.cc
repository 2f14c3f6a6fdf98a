#include <string>

#include "common/json_writer.h"
#include "gmock/gmock.h"
#include "google/protobuf/util/json_util.h"
#include "google/protobuf/util/message_differencer.h"
#include "server/transport/http/json_reader.h"
#include "waypost/v1/analysis_service.pb.h"
#include "waypost/v1/navigation_service.pb.h"

namespace waypost::http {
namespace {

using google::protobuf::util::JsonStringToMessage;
using google::protobuf::util::MessageDifferencer;
using testing::StartsWith;

template <typename Message>
void ExpectAgreesWithProtobuf(const std::string& json) {
  Message expected;
  ASSERT_TRUE(JsonStringToMessage(json, &expected).ok());
  const absl::StatusOr<Requests> requests = ReadJson(json, expected, false);
  ASSERT_TRUE(requests.ok()) << requests.status();
  Message read;
  ASSERT_TRUE(read.ParseFromString(requests->serialized.at(0)));
  EXPECT_TRUE(MessageDifferencer::Equals(read, expected)) << read.DebugString();

  std::string written;
  AppendJson(expected, written);
  Message reread;
  ASSERT_TRUE(JsonStringToMessage(written, &reread).ok()) << written;
  EXPECT_TRUE(MessageDifferencer::Equals(reread, expected)) << written;
}

TEST(JsonTest, ReadsAndWritesAsProtobufDoes) {
  ExpectAgreesWithProtobuf<v1::EditGraphRequest>(R"({"graph": "a\"\\\n\u0001é\ud83d\ude00",
    "options": {"expectedVersion": 0, "request_id": null}, "changes": [
      {"setProfile": {"factors": {"mud": 2.5, "road": "0.1"}, "forbidden_tags": ["a", "b"]}},
      {"add_node": {"id": "18446744073709551615", "position": {"x": -1e-300, "y": 0.30000000000000004}}},
      {"remove_node": {"id": 18446744073709551614}, "add_node": null},
      {"remove_chunk": {"x": -2147483648, "y": 1.0e3}}]})");
  ExpectAgreesWithProtobuf<v1::FindPathsRequest>(
      R"({"queries": [{"algorithm": "ALGORITHM_BFS", "costOnly": true}, {"algorithm": 2}, {}]})");
  ExpectAgreesWithProtobuf<v1::FindAllPairsResponse>(
      R"({"costs": ["Infinity", "-Infinity", 0], "closure_rows": ["/wA=", ""]})");
}

TEST(JsonTest, WritesZeroValuesButNotUnsetFields) {
  std::string json;
  AppendJson(v1::FindOrderResponse(), json);
  EXPECT_EQ(json, R"({"version":"0","node_ids":[],"node_names":[],"level_sizes":[]})");
}

TEST(JsonTest, WritesAnUnknownValueOfAnEnumAsItsNumber) {
  ExpectAgreesWithProtobuf<v1::PathResult>(R"({"outcome": 99})");
}

std::string Fault(const std::string& json, bool allow_array = false) {
  return std::string(ReadJson(json, v1::FindPathsRequest(), allow_array).status().message());
}

TEST(JsonTest, SaysWhereAFaultLies) {
  for (const auto& [json, fault] : std::initializer_list<std::pair<std::string, std::string>>{
           {R"({"queries": [{}, {"frm": 1}]})",
            R"(queries[1]: unknown field "frm"; PathQuery has from, to,)"},
           {R"({"queries": [{"to": 1}]})", "queries[0].to: got 1, expected an object"},
           {R"({"queries": [{}, null]})", "queries[1]: got null, expected an object"},
           {R"({"queries": {}})", "queries: got an object, expected an array"},
           {R"({"queries": [{"algorithm": "bfs"}]})",
            R"(queries[0].algorithm: got "bfs", expected one of ALGORITHM_)"},
           {R"({"queries": [{"cost_only": "true"}]})", "queries[0].cost_only: got"},
           {R"({"graph": 5})", "graph: got 5, expected a value of type string"},
           {R"({"graph": "\udc00"})", "graph: a string holds half"},
           {R"({"read_at": {"exactly": -1}})", "read_at.exactly: got -1"},
           {R"({"read_at": {"exactly": 1.5}})", "read_at.exactly: got 1.5"},
           {R"({"read_at": {"exactly": 18446744073709551616}})", "read_at.exactly: got 1844"},
           {R"({"read_at": {"exactly": 1, "at_least": 1}})",
            "read_at.at_least: cannot be given together"},
           {R"({"read_at": {}, "readAt": {}})", "read_at: given twice"},
           {R"({"queries": )" + std::string(1'000'000, '['), "queries[0]: got an array"},
           {"[{}]", "body: got an array, expected an object"},
           {"null", "body: got null"},
           {"{} {}", "body: not JSON at byte 3"},
           {std::string("{}\0{}", 5), "body: not JSON at byte 2"},
           {"{\"graph\": \"\xF0", "body: not JSON"}}) {
    EXPECT_THAT(Fault(json), StartsWith(fault));
  }
}

TEST(JsonTest, TakesAnArrayOfOneToTenThousand) {
  std::string json = "[{}";
  for (int i = 1; i < 10'000; ++i) json += ",{}";
  EXPECT_EQ(Fault(json + "]", true), "");
  EXPECT_EQ(Fault(json + ",{}]", true), "[10000]: the limit is 10000 messages in one array");
  EXPECT_EQ(Fault("[]", true), "[0]: needs at least one message");
  EXPECT_EQ(Fault("[[{}]]", true), "[0]: got an array, expected an object");
}

}  // namespace
}  // namespace waypost::http
