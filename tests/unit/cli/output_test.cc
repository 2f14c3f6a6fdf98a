// What the CLI prints: text, JSON and replies in words.

#include <cstdint>
#include <string>

#include "cli/output/analysis_text_format.h"
#include "cli/output/text.h"
#include "cli/output/text_format.h"
#include "common/json_writer.h"
#include "gmock/gmock.h"
#include "google/protobuf/text_format.h"
#include "google/protobuf/util/json_util.h"
#include "gtest/gtest.h"

namespace waypost::cli {
namespace {

using ::testing::HasSubstr;

template <typename Message>
Message Parse(const std::string& text) {
  Message message;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &message)) << text;
  return message;
}

TEST(TextTest, EscapesWhatATerminalWouldObey) {
  EXPECT_EQ(Printable("Zürich 東京"), "Zürich 東京");
  EXPECT_EQ(Printable("Z\xfcr \xc0\xaf \xe6\x9d"), R"(Z\ufffdr \ufffd\ufffd \ufffd\ufffd)");
  EXPECT_EQ(Printable("a\x1b[2J\n\x7f"), R"(a\u001b[2J\u000a\u007f)");
  EXPECT_EQ(Printable("\u009b \u202e\u202c \x9b"), R"(\u009b \u202e\u202c \ufffd)");
}

TEST(TextTest, FormatsNumbersExactly) {
  EXPECT_EQ(FormatNumber(0), "0");
  EXPECT_EQ(FormatNumber(-2.5), "-2.5");
  EXPECT_EQ(FormatNumber(1e6), "1000000");
  EXPECT_EQ(FormatNumber(1e-6), "0.000001");
  EXPECT_EQ(FormatNumber(9007199254.740992), "9007199254.740992");
  EXPECT_EQ(FormatNumber(-100.00501), "-100.00501");
  EXPECT_EQ(FormatNumber(999999999.999999), "999999999.999999");
  EXPECT_EQ(FormatNumber(0.1 + 0.2), "0.30000000000000004");
  EXPECT_EQ(FormatNumber(-1e300), "-1e+300");
  EXPECT_EQ(FormatSeconds(12.34e-6), "12.3 us");
  EXPECT_EQ(FormatSeconds(999.9e-6), "1 ms");
  EXPECT_EQ(FormatSeconds(3600), "3600 s");
}

TEST(JsonTest, PrintsProtoNamesAndZeroValues) {
  EXPECT_EQ(ToJson(v1::Reachability()),
            R"({"reachable":false,"version":"0","start_blocked":false})");
  EXPECT_EQ(ToJson(Parse<v1::FindOrderResponse>("version: 2 node_ids: [7, 8]")),
            R"({"version":"2","node_ids":["7","8"],"node_names":[],"level_sizes":[]})");
}

TEST(JsonTest, PrintsWhatProtobufPrints) {
  const auto expect_same = [](const google::protobuf::Message& message) {
    google::protobuf::util::JsonPrintOptions options;
    options.always_print_primitive_fields = true;
    options.preserve_proto_field_names = true;
    std::string expected;
    ASSERT_TRUE(google::protobuf::util::MessageToJsonString(message, &expected, options).ok());
    EXPECT_EQ(ToJson(message), expected);
  };
  expect_same(v1::PathResult());
  expect_same(Parse<v1::PathResult>(R"(
      outcome: OUTCOME_FOUND cost: -1234567.125 version: 3 node_ids: [0, 18446744073709551615]
      edge_keys: 4294967295 node_names: ["a \"b\" \\ \x1b", "東京"] algorithm: ALGORITHM_INDEX
      optimal: true cost_bound: inf error { code: 5 message: "no" })"));
  expect_same(Parse<v1::FindNegativeCycleResponse>("cycle { edge_costs: [1, -2] }"));
  expect_same(Parse<v1::GraphInfo>("profiles {} profiles { factors { key: 'S' value: 2.5 } }"));
  expect_same(Parse<v1::Terrain>("cost: 0"));
  expect_same(Parse<v1::FindAllPairsResponse>(R"(costs: [inf, -inf] closure_rows: "\xff\x00")"));
  expect_same(Parse<v1::ListGraphsResponse>("graphs { index { ready: true } } graphs {}"));
}

TEST(JsonTest, LongListsAndStringsArriveWhole) {
  v1::FindFieldResponse field;
  for (int i = 0; i < 20'000; ++i) {
    field.add_node_ids(~std::uint64_t{0} >> i % 64);
    field.add_costs(i % 2 == 0 ? i / 1000.0 : -1.0 / i);
    field.add_node_names(std::string(i % 5000 == 0 ? 2 * i : i % 7, "a\"\n"[i % 3]));
  }
  v1::FindFieldResponse parsed;
  ASSERT_TRUE(google::protobuf::util::JsonStringToMessage(ToJson(field), &parsed).ok());
  EXPECT_TRUE(parsed.SerializeAsString() == field.SerializeAsString());
}

TEST(JsonTest, ReadsBackExactly) {
  auto result = Parse<v1::PathResult>("outcome: 99");
  result.set_cost(0.1 + 0.2);
  result.set_search_seconds(1.25e-7);
  result.add_node_names("\n\t\\u0041\u009b\u2028\U0001F3F0");
  v1::PathResult parsed;
  ASSERT_TRUE(google::protobuf::util::JsonStringToMessage(ToJson(result), &parsed).ok());
  EXPECT_EQ(parsed.SerializeAsString(), result.SerializeAsString());
}

TEST(ReadableTest, PathPrefersNamesAndStatesItsBound) {
  const auto pair = Parse<v1::NodePair>("from { name: 'gate' } to { id: 3 }");
  const auto result = Parse<v1::PathResult>(R"(
      outcome: OUTCOME_FOUND cost: 3.5 version: 2 node_ids: [1, 2, 3] cost_bound: 1.5
      node_names: ["gate", "", "keep\x1b"] algorithm: ALGORITHM_ASTAR expanded_nodes: 4
      search_seconds: 0.000002)");
  EXPECT_EQ(Readable(pair, result, Length::kWhole),
            R"(gate to #3: cost 3.5, at most 1.5 times the cheapest: gate -> 2 -> keep\u001b)"
            "  (astar, 4 expanded, 2 us, version 2)");
}

TEST(ReadableTest, CycleIsShownEdgeByEdge) {
  const auto answer = Parse<v1::FindNegativeCycleResponse>(R"(
      version: 1 cycle { node_ids: [4, 9] edge_keys: [0, 2] edge_costs: [1, -1.5] total: -0.5 })");
  EXPECT_EQ(Readable(answer, Length::kWhole),
            "A negative cycle of 2 edges, total -0.5 (version 1):\n"
            "  4 -> 9 (cost 1)\n"
            "  9 -> 4 (cost -1.5, key 2)");
}

TEST(ReadableTest, TablesHoldNoFormulas) {
  const auto request = Parse<v1::FindMatrixRequest>(
      R"(sources {name: "=A1"} targets {name: "\"@x\""} targets {name: "-3,1:4,5"})");
  EXPECT_EQ(Readable(request, Parse<v1::FindMatrixResponse>("costs: [1, -2]")),
            "\t'\"@x\"\t-3,1:4,5\n'=A1\t1\t-2");

  testing::internal::CaptureStdout();
  Console console;
  const auto all = Parse<v1::FindAllPairsResponse>(R"(node_ids: 1 node_names: "-1+A1" costs: 0)");
  EXPECT_TRUE(ReadableAllPairs(Length::kWhole).Print(all, console).ok());
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "\t'-1+A1\n'-1+A1\t0\n");
}

TEST(ReadableTest, EventIsOneLine) {
  auto event = Parse<v1::Event>(R"(
      kind: EVENT_KIND_EDITED version: 7 set_nodes { id: 1 name: "a\n" position { y: 2.5 } }
      set_edges { from: 1 to: 2 cost: -3 } removed_edges { from: 4 to: 1 key: 2 }
      removed_node_ids: 4)");
  EXPECT_EQ(Readable(event),
            R"(version 7: set node 1 "a\u000a" at 0,2.5,0; )"
            "set edge 1 -> 2 at cost -3; removed edge 4 -> 1 (key 2); removed node 4");
  for (int id = 5; id <= 10; ++id) event.add_removed_node_ids(id);
  EXPECT_THAT(Readable(event), testing::EndsWith("; removed node 8; and 2 more"));
}

TEST(ReadableTest, OnlyALongListIsAbridged) {
  v1::FindOrderResponse order;
  for (int id = 1; id <= 200; ++id) order.add_node_ids(id);
  EXPECT_EQ(Readable(order, Length::kAbridged), Readable(order, Length::kWhole));
  order.add_node_ids(201);
  EXPECT_THAT(Readable(order, Length::kAbridged),
              HasSubstr("\n20\n... 161 more; pipe or redirect to see all ...\n182\n"));
  EXPECT_THAT(Readable(order, Length::kWhole), HasSubstr("\n20\n21\n"));
}

}  // namespace
}  // namespace waypost::cli
