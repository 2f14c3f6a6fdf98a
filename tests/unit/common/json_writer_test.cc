#include "common/json_writer.h"

#include <memory>
#include <string>

#include "absl/strings/substitute.h"
#include "google/protobuf/descriptor.pb.h"
#include "google/protobuf/dynamic_message.h"
#include "google/protobuf/text_format.h"
#include "gtest/gtest.h"

namespace waypost {
namespace {

using google::protobuf::TextFormat;

// Returns the JSON of a message given in text format. Its fields `one` and `many`, and the keys of
// its field `map` if `is_key_type`, have the type `type`.
std::string ConvertToJson(const std::string& type, bool is_key_type, const std::string& text) {
  google::protobuf::FileDescriptorProto file;
  EXPECT_TRUE(TextFormat::ParseFromString(absl::Substitute(R"(
      name: "test.proto" syntax: "proto3"
      message_type {
        name: "Test"
        field { name: "one" number: 1 type: TYPE_$0 }
        field { name: "many" number: 2 type: TYPE_$0 label: LABEL_REPEATED }
        field { name: "map" number: 3 type_name: "MapEntry" label: LABEL_REPEATED }
        nested_type {
          name: "MapEntry" options { map_entry: true }
          field { name: "key" number: 1 type: TYPE_$1 }
          field { name: "value" number: 2 type: TYPE_BOOL }
        }
      })",
                                                           type, is_key_type ? type : "STRING"),
                                          &file));
  google::protobuf::DescriptorPool pool;
  google::protobuf::DynamicMessageFactory factory;
  const std::unique_ptr<google::protobuf::Message> message(
      factory.GetPrototype(pool.BuildFile(file)->message_type(0))->New());
  EXPECT_TRUE(TextFormat::ParseFromString(text, message.get())) << text;
  return ToJson(*message);
}

TEST(JsonWriterTest, WritesEveryScalarType) {
  const struct {
    std::string type;
    std::string text;
    std::string expected;
  } cases[] = {
      {"INT32", "-2147483648", "-2147483648"},
      {"SINT32", "-1", "-1"},
      {"SFIXED32", "-1", "-1"},
      {"UINT32", "4294967295", "4294967295"},
      {"FIXED32", "1", "1"},
      {"INT64", "-9223372036854775808", R"("-9223372036854775808")"},
      {"SINT64", "-1", R"("-1")"},
      {"SFIXED64", "-1", R"("-1")"},
      {"UINT64", "18446744073709551615", R"("18446744073709551615")"},
      {"FIXED64", "1", R"("1")"},
      {"FLOAT", "0.1", "0.1"},
      {"FLOAT", "-3.4e38", "-3.4e+38"},
      {"FLOAT", "-inf", R"("-Infinity")"},
      {"FLOAT", "nan", R"("NaN")"},
      {"DOUBLE", "0.1", "0.1"},
      {"BOOL", "true", "true"},
      {"STRING", "'a'", R"("a")"},
      {"BYTES", "'a'", R"("YQ==")"},
  };
  for (const auto& [type, text, expected] : cases) {
    EXPECT_EQ(ConvertToJson(type, false, absl::Substitute("one: $0 many: [$0, $0]", text)),
              absl::Substitute(R"({"one":$0,"many":[$0,$0],"map":{}})", expected));
  }
}

TEST(JsonWriterTest, QuotesMapKeysThatAreNotStrings) {
  EXPECT_EQ(ConvertToJson("INT64", true, "map { key: -7 value: true }"),
            R"({"one":"0","many":[],"map":{"-7":true}})");
  EXPECT_EQ(ConvertToJson("BOOL", true, "map { key: true }"),
            R"({"one":false,"many":[],"map":{"true":false}})");
}

}  // namespace
}  // namespace waypost
