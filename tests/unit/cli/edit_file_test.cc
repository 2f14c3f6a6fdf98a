#include "cli/formats/edit_file.h"

#include <string>
#include <utility>
#include <vector>

#include "client/messages.h"
#include "gmock/gmock.h"
#include "google/protobuf/util/json_util.h"
#include "gtest/gtest.h"
#include "tests/support/files.h"

namespace waypost::cli {
namespace {

using ::testing::HasSubstr;

std::string Text(const std::vector<v1::Change>& changes) {
  std::string text;
  for (const v1::Change& change : changes) text += change.DebugString();
  return text;
}

class EditFileTest : public testing::Test {
 protected:
  absl::StatusOr<EditFile> Read(const std::string& json) {
    return ReadEditFile(files_.Write("e.json", json));
  }

  test::TempDir files_;
};

TEST_F(EditFileTest, ReadsWhatProtobufPrints) {
  v1::Node node = MakeNode(18446744073709551615U, "Café \"1\"");
  *node.mutable_position() = MakePosition(0.1, -2, 3e30);
  v1::Chunk chunk = MakeChunk(-8388608, 8388607);
  AddCell(chunk, 0, 0);
  AddCell(chunk, 1, 2, "well");
  AddRoad(chunk, 1, 2, {-3, 0, 4, 5}, -1.5, 7, {"ford"});
  v1::Change untag = SetEdge(ById(1), ById(2), 3);
  untag.mutable_set_edge()->set_drop_tags(true);
  const std::vector<v1::Change> changes = {
      PutChunk(chunk),
      untag,
      SetProfile(MakeProfile("ogre", {"D"}, {{"S", 2}, {"s", 0.5}}, 2)),
      RemoveProfile("cart"),
      RemoveChunk(0, -1),
      FillTiles({1, 2, 3}, '@', 4, 5),
      StampTiles({6, 7}, {".@", "T."}),
      AddNode(node),
      RemoveNode(ById(0)),
      RenameNode(ByName("a"), ""),
      MoveNode(ById(1), MakePosition(0, 0)),
      MoveNode(ById(1), std::nullopt),
      SetEdge(ById(1), ByName("7"), 0, 4294967295, {"door", "mud"}),
      RemoveEdge(ById(1), ById(2))};
  v1::EditGraphRequest request;
  request.mutable_changes()->Add(changes.begin(), changes.end());
  for (const bool proto_names : {false, true}) {
    google::protobuf::util::JsonPrintOptions options;
    options.preserve_proto_field_names = proto_names;
    std::string json;
    ASSERT_TRUE(google::protobuf::util::MessageToJsonString(request, &json, options).ok());
    EXPECT_EQ(Text(Read(json).value().changes), Text(changes)) << json;
  }
}

TEST_F(EditFileTest, ReadsShortFormsAndPlacesARefusal) {
  const EditFile file = Read(
                            "\xef\xbb\xbf[{\"add_node\": 9007199254740993},\r\n\r\n"
                            R"({"set_edge": {"from": 7, "to": "7", "cost": -1.5, "key": null}}])")
                            .value();
  EXPECT_EQ(Text(file.changes),
            Text({AddNode(MakeNode(9007199254740993)), SetEdge(ById(7), ByName("7"), -1.5)}));
  EXPECT_EQ(file.Locate(absl::NotFoundError("changes[1].to: no")),
            absl::NotFoundError(files_.Path("e.json") + ":3: changes[1].to: no"));
  EXPECT_EQ(file.Locate(absl::NotFoundError("no graph")), absl::NotFoundError("no graph"));
}

TEST_F(EditFileTest, AcceptsAnyLetterCaseCommentsAndPaddedNumbers) {
  const EditFile file = Read(R"({"Changes": [  // A comment.
      {"SETEDGE": {"From": 9007199254740993.0, "to": null, "TO": {"id": " +2 "}, "cost": "+1.5"}},
      {"Set_Profile": {"name": "Ogre", "Factors": {"S": 2, "s": 3}}},]})")
                            .value();
  EXPECT_EQ(Text(file.changes), Text({SetEdge(ById(9007199254740993), ById(2), 1.5),
                                      SetProfile(MakeProfile("Ogre", {}, {{"S", 2}, {"s", 3}}))}));
}

TEST_F(EditFileTest, NamesTheLineAndThePositionOfAFault) {
  for (const auto& [json, error] : std::vector<std::pair<std::string, std::string>>{
           {"", "1: the file is empty"},
           {"[]", "1: holds no changes"},
           {"7", "1: expected an array of changes"},
           {R"({"changes": {}})", "1: expected an array of changes"},
           {R"({"edits": []})", R"(1: unknown field "edits")"},
           {R"({"changes": [{"add_node": 1}], "changes": []})", "1: changes: given twice"},
           {"[{\"add_node\": 1},\n7]", "2: changes[1]: got 7, expected an object"},
           {"[{\"add_node\": 1},\n{", "2: not valid JSON"},
           {"[{\"set_edge\":\n{\"price\": 1}}]",
            R"(2: changes[0].set_edge: unknown field "price")"},
           {R"([{"set_edge": {"cost": NaN}}])",
            R"(1: changes[0].set_edge.cost: value "NaN" is not)"},
           {R"([{"set_edge": {"cost": [1]}}])",
            "1: changes[0].set_edge.cost: got an array, expected a value of type double"},
           {R"([{"set_edge": {"key": 4294967296}}])", "1: changes[0].set_edge.key"},
           {R"([{"set_edge": {"to": 1, "to": 2}}])", "1: changes[0].set_edge.to: given twice"},
           {R"([{"set_edge": {"drop_tags": 1}}])",
            "1: changes[0].set_edge.drop_tags: got 1, expected a value of type bool"},
           {R"([{"set_profile": {"factors": []}}])",
            "1: changes[0].set_profile.factors: got an array, expected an object"},
           {R"([{"set_profile": {"factors": {"a": 1, "a": 2}}}])",
            R"(1: changes[0].set_profile.factors: the key "a" is given twice)"},
           {R"([{"remove_node": -1}])",
            R"(1: changes[0].remove_node: got -1, expected a value of type uint64)"},
           {R"([{"remove_chunk": {"x": -8388609}}])", "1: changes[0].remove_chunk.x"},
           {R"([{"put_chunk": {"nodes": {}}}])",
            "1: changes[0].put_chunk.nodes: got an object, expected an array"},
           {R"([{"put_chunk": {"roads": [{}, 1]}}])",
            "1: changes[0].put_chunk.roads[1]: got 1, expected an object"},
           {R"([{"add_node": "well"}])",
            "1: changes[0].add_node: got \"well\", expected an object"},
           {"[{\"remove_node\": \"\xff\"}]",
            "1: changes[0].remove_node: a string holds half of a surrogate pair, or bytes that are "
            "not UTF-8"},
           {R"([{"add_node": 1, "remove_node": 1}])",
            "1: changes[0].remove_node: cannot be given together with add_node"}}) {
    EXPECT_THAT(Read(json).status().ToString(), HasSubstr("e.json:" + error)) << json;
  }
  EXPECT_THAT(ReadEditFile(files_.Path("absent")).status().ToString(),
              HasSubstr("absent: No such"));
  EXPECT_THAT(ReadEditFile(files_.Path("")).status().ToString(), HasSubstr("Is a directory"));
}

}  // namespace
}  // namespace waypost::cli
