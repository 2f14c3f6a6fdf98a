#include "cli/commands/pairs.h"

#include <sstream>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "cli/output/text_format.h"
#include "common/limits.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace waypost::cli {
namespace {

using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

std::string Show(const v1::NodeRef& node) {
  return node.has_id() ? absl::StrCat("id ", node.id()) : node.name();
}

// Returns "LINE: FROM|TO" or "LINE: cause" for each pair.
std::vector<std::string> ReadAll(const std::string& text) {
  std::istringstream input(text);
  PairReader reader(input);
  std::vector<std::string> shown;
  for (std::vector<PairLine> lines; !(lines = reader.Read(2).value()).empty();) {
    EXPECT_LE(lines.size(), 2);
    for (const auto& [number, pair] : lines) {
      shown.push_back(absl::StrCat(number, ": ",
                                   pair.ok() ? Show(pair->from()) + "|" + Show(pair->to())
                                             : std::string(pair.status().message())));
    }
  }
  return shown;
}

TEST(ParseNodeTest, OnlyAHashAndDigitsForceAnId) {
  EXPECT_EQ(Show(ParseNode("#0").value()), "id 0");
  EXPECT_EQ(Show(ParseNode("#18446744073709551615").value()), "id 18446744073709551615");
  for (const char* name : {"12", "-3", "#", "#-1", "#1a", "# 1", "#18446744073709551616"}) {
    EXPECT_EQ(Show(ParseNode(name).value()), name);
  }
}

TEST(ParseNodeTest, ReadsAPositionToSnap) {
  EXPECT_EQ(AsTyped(ParseNode("near:-1.5,2:3").value()), "near:-1.5,2,0:3");
  EXPECT_EQ(AsTyped(ParseNode("near:1,2,3:0:4").value()), "near:1,2,3:0:4");
  for (const char* text : {"near:1,2", "near:1:2", "near:1,2:-1", "near:nan,2:1", "near:1,2:1:x"}) {
    EXPECT_FALSE(ParseNode(text).ok()) << text;
  }
}

TEST(ParseNodeTest, RefusesWhatNoNodeCouldBear) {
  EXPECT_TRUE(ParseNode(std::string(kMaxNodeNameBytes, 'a')).ok());
  EXPECT_FALSE(ParseNode(std::string(kMaxNodeNameBytes + 1, 'a')).ok());
  EXPECT_FALSE(ParseNode("").ok());
  EXPECT_FALSE(ParseNode("Z\xfcrich").ok());
}

TEST(PairReaderTest, ReadsFilesAsPeopleSaveThem) {
  EXPECT_THAT(
      ReadAll(
          "\xef\xbb\xbfgate keep\r\n\r\n \t\n  1\t#2 \n\"old mill\" \"the \"\"inn\"\"\"\n5\" z"),
      ElementsAre("1: gate|keep", "4: 1|id 2", "5: old mill|the \"inn\"", "6: 5\"|z"));
}

TEST(PairReaderTest, ReadsTwoColumnsOfASpreadsheet) {
  EXPECT_THAT(ReadAll("old mill\tthe inn\r\ra\tb\r"), ElementsAre("1: old mill|the inn", "3: a|b"));
}

TEST(PairReaderTest, NamesWhatIsWrongWithAnotherKindOfFile) {
  EXPECT_THAT(ReadAll(std::string("a;b\na\0 \0b\0", 10)),
              ElementsAre(EndsWith("only a space or a tab separates the two"),
                          HasSubstr("2: a NUL byte, as in UTF-16")));
}

TEST(PairReaderTest, BlankInputHasNoPairs) {
  EXPECT_THAT(ReadAll(""), IsEmpty());
  EXPECT_THAT(ReadAll("\n \r\n"), IsEmpty());
}

TEST(PairReaderTest, BadLineFailsAlone) {
  EXPECT_THAT(
      ReadAll("a\na b c\n\"a b\na b\n"),
      ElementsAre("1: expected FROM TO, got 1 word",
                  "2: expected FROM TO, got 3 words; put a name with spaces in double quotes",
                  "3: a quote is never closed", "4: a|b"));
}

TEST(PairReaderTest, LimitsTheLengthOfALine) {
  const std::string longest = "a" + std::string(kMaxPairLineBytes - 2, ' ') + "b";
  EXPECT_THAT(ReadAll(longest + "\n " + longest + "\nc d\n" + longest),
              ElementsAre("1: a|b", "2: the line is over 8192 bytes", "3: c|d", "4: a|b"));
}

}  // namespace
}  // namespace waypost::cli
