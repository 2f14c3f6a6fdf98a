#include <initializer_list>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "tests/unit/cli/formats/file_test.h"

namespace waypost::cli {
namespace {

using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::StartsWith;

class ReadTest : public FileTest {
 protected:
  // Pairs of a file's contents and what they should give.
  using Cases = std::initializer_list<std::pair<std::string, std::string>>;

  void ExpectGraphs(const std::string& name, Cases cases) {
    for (const auto& [contents, graph] : cases) EXPECT_EQ(Parse(name, contents), graph) << contents;
  }

  // Each error must start with the file's name, a colon, and the text given.
  void ExpectErrors(const std::string& name, Cases cases) {
    for (const auto& [contents, error] : cases) {
      EXPECT_THAT(Parse(name, contents), StartsWith(absl::StrCat(name, ":", error))) << contents;
    }
  }
};

TEST_F(ReadTest, ReadsTags) {
  const std::string graph = "1>2:3[Door][mud] 2>3:1";
  ExpectGraphs("g.csv", {{"from,to,cost,tags\n1,2,3,Door mud\n2,3,1,\n", graph},
                         {"from,to,cost,Tag\n1,2,3,\"Door, mud\"\n2,3,1\n", graph},
                         {"tags;from;to\n7;1;2\n", "1>2:1[7]"},
                         {"source,target,type,tags\n1,2,Undirected,a\n", "1>2:1[a] 2>1:1[a]"}});
  ExpectGraphs("g.dot",
               {{"graph { 1 -- 2 [cost=3, tags=\"a,b\"] }", "1 2 1>2:3[a][b] 2>1:3[a][b]"}});
  ExpectGraphs("g.json", {{R"({"edges": [{"from": 1, "to": 2, "cost": 3, "tags": ["Door", "mud"]},
                                         {"from": 2, "to": 3, "tags": null}]})",
                           graph},
                          {R"({"edges": [{"from": 1, "to": 2, "tags": "a b"}]})", "1>2:1[a][b]"}});
  const std::string longest(64, 'x');
  ExpectGraphs("g.csv", {{"from,to,tags\n1,2," + longest, "1>2:1[" + longest + "]"}});
  ExpectErrors("g.csv", {{"from,to,tags\n1,2,x" + longest, "2: tag \"xxx"},
                         {"from,to,tags\n1,2,t\xFCr\n", "2: tag \"t"},
                         {"from,to,tags\n1,2,a,b\n", "2: expected 3 fields, got 4; put quotes"},
                         {"from,to,tags,cost\n1,2,3\n", "2: expected 4 fields, got 3"}});
  ExpectErrors("g.json", {{R"({"edges": [{"tags": ["a b"]}]})", "1: tag \"a b\" is not"},
                          {R"({"edges": [{"tags": [["a"]]}]})", "1: each tag must be a string"},
                          {R"({"edges": [{"tags": {}}]})", "1: the tags must be an array"}});
}

TEST_F(ReadTest, RefusesBadProfiles) {
  ExpectErrors(
      "g.json",
      {{R"({"profiles": {}})", "1: the profiles must be an array"},
       {R"({"profiles": ["cart"]})", "1: each profile must be an object"},
       {R"({"profiles": [{}]})", "1: a profile needs"},
       {R"({"profiles": [{"name": []}]})", "1: a profile's name must be"},
       {R"({"profiles": [{"forbid": []}]})", "1: \"forbid\" is no member"},
       {R"({"profiles": [{"forbidden_tags": "a"}]})", "1: the forbidden tags must be"},
       {R"({"profiles": [{"size": 1.5}]})", "1: size \"1.5\" is not"},
       {R"({"profiles": [{"factors": {"a": "x"}}]})", "1: factor \"x\" is not"},
       {R"({"profiles": [{"factors": {"a": 1, "a": 2}}]})", "1: the factor of \"a\" is given"}});
}

TEST_F(ReadTest, RefusesWhatIsNoGraphFile) {
  for (const char* name : {"g.gr", "g.csv", "g.tsv", "g.dot", "g.GV", "g.Json"}) {
    EXPECT_THAT(Read(name), StartsWith(absl::StrCat(name, ": No such file")));
    ExpectErrors(name, {{"", "1: the file is empty"},
                        {"\xEF\xBB\xBF\r\n", "1: the file is empty"},
                        {std::string("\xFF\xFEp\0 \0", 6), "1: a NUL byte, as in UTF-16"}});
  }
  std::filesystem::create_directory(folder_ / "folder.csv");
  EXPECT_EQ(Read("folder.csv"), "folder.csv: is a directory, not a file");
  EXPECT_THAT(Parse("g.xlsx", "1,2"),
              StartsWith("g.xlsx: unknown extension \".xlsx\"; use one of .gr"));
}

TEST_F(ReadTest, TwoWayReversesAllButSelfLoops) {
  EXPECT_EQ(Parse("g.csv", "1,2,5\n2,1,7\n3,3,1\n", {.two_way = true}),
            "1>2:5 1>2:7#1 2>1:5 2>1:7#1 3>3:1");
}

TEST_F(ReadTest, ReportsProgressAndCountsLinesAcrossBlocks) {
  // Lines of seven bytes put a block's end between a CR and its LF.
  std::string contents = "from,to,cost\r\n";
  for (int i = 0; i < 1'100'000; ++i) contents += "1,2,3\r\n";
  contents += "1,2,x\r\n";
  std::vector<std::uint64_t> reports;
  const auto progress = [&](std::uint64_t read, std::uint64_t total) {
    EXPECT_EQ(total, contents.size());
    reports.push_back(read);
  };
  EXPECT_THAT(Parse("g.csv", contents, {.progress = progress}), StartsWith("g.csv:1100002: cost"));
  ASSERT_GT(reports.size(), 2);
  EXPECT_EQ(reports.back(), contents.size());
}

TEST_F(ReadTest, PassesOnTheSinksError) {
  struct FullSink : GraphSink {
    absl::Status Begin(std::optional<double>) override { return absl::OkStatus(); }
    absl::Status AddNode(const NodeRecord&) override { return absl::OkStatus(); }
    absl::Status AddEdge(const EdgeRecord&) override { return absl::UnavailableError("gone"); }
  } sink;
  Save("g.csv", "1,2\n");
  EXPECT_EQ(ReadGraphFile(folder_ / "g.csv", {}, sink), absl::UnavailableError("gone"));
}

TEST_F(ReadTest, LimitsNames) {
  const std::string name(1024, 'n');
  EXPECT_EQ(Parse("g.csv", "from,to\na," + name), "1=a 2=" + name + " 1>2:1");
  EXPECT_THAT(Parse("g.csv", "from,to\na,n" + name), EndsWith("has 1025 bytes, limit is 1024"));
  ExpectErrors("g.csv", {{"from,to\na,b\nb,caf\xE9\n", R"(3: name "caf\xe9" is not UTF-8)"},
                         {"from,to,cost\na,b,\x1B[2J\n", R"(2: cost "\x1b[2J")"}});
}

TEST_F(ReadTest, Dimacs) {
  ExpectGraphs("g.gr", {{"c hello\np sp 3 3\n\na 2 1 -0.5\na 1 2 7\na 1 2 3",
                         "1 2 3 1>2:7 1>2:3#1 2>1:-0.5"},
                        {"\xEF\xBB\xBFP SP 2 1\r\n A\t1  2 1e3 \r\n", "1 2 1>2:1000"},
                        {"c waypost tick 0.5\np sp 0 0\n", "tick=0.5"}});
  ExpectErrors("g.gr",
               {{"p sp 2 2\na 1 2 1\n", "2: the p line promises 2 edges, but the file has 1"},
                {"p sp 2 0\na 1 2 1\n", "2: the p line promises 0 edges"},
                {"c only\n", "1: the file has no p line"},
                {"a 1 2 1\n", "1: expected \"p sp NODES EDGES\""},
                {"p sp 2 1\na 1 2\n", "2: expected \"a FROM TO COST\""},
                {"p sp 2 1\na 1 3 1\n", "2: node id \"3\" is not a whole number from 1 to 2"},
                {"p sp 2 1\na 0 1 1\n", "2: node id \"0\""},
                {"p sp 4294967296 0\n", "1: node count"},
                {"p sp 2 1\na 1 2 nan\n", "2: cost \"nan\" is not a finite number"}});
}

TEST_F(ReadTest, DimacsCoordinates) {
  Save("g.GR", "p sp 2 1\na 1 2 1\n");
  const auto with = [&](const char* coordinates) {
    Save("g.CO", coordinates);
    return Read("g.GR");
  };
  EXPECT_EQ(with("p aux sp co 2\nv 2 -3 4.5\nv 1 1 2 3\n"), "1@1,2,3 2@-3,4.5,0 1>2:1");
  EXPECT_THAT(with("p aux sp co 2\nv 1 1 2\n"), StartsWith("g.CO:2: the p line promises 2"));
  EXPECT_THAT(with("p aux sp co 1\nv 1 1 2\n"), StartsWith("g.CO:1: this file is for 1 nodes"));
  EXPECT_EQ(with("p aux sp co 2\nv 1 1 2\nv 1 1 2\n"), "g.CO:3: node 1 already has a position");
}

TEST_F(ReadTest, TableEndsAreIdsOrElseNames) {
  ExpectGraphs("g.csv",
               {{"from,to\n0,18446744073709551615\n", "0>18446744073709551615:1"},
                {"from,to\n07,8.0\n7,+8\n", "7>8:1 7>8:1#1"},
                {"from,to\n10,9\n-1,007\n9,x\n", "1=-1 2=007 3=10 4=9 5=x 1>2:1 3>4:1 4>5:1"},
                {"from,to\n東京,b\nb,a\n", "1=a 2=b 3=東京 2>1:1 3>2:1"},
                {"from,to\nb,a\n東京,b\n", "1=a 2=b 3=東京 2>1:1 3>2:1"},
                {"from,to,cost\n", ""}});
}

TEST_F(ReadTest, TablesAsPeopleSaveThem) {
  for (const char* contents : {
           "from,to,cost\na,b,1.5\nb,c,2\n",
           "\xEF\xBB\xBFSource,Target,Weight\r\na,b,1.5\r\nb,c,2",
           "from,to,cost\ra,b,1.5\rb,c,2\r",
           "sep=;\nfrom;to;cost\na;b;1,5\nb;c;2\n",
           "from\tto\tcost\na\tb\t1,5\nb\tc\t2\n",
           "\"from\",\"to\",\"cost\"\n\"a\",\"b\",\"1,5\"\n\"b\",\"c\",\" 2\"\n",
           " FROM , To , Cost (km) \n a , b , 1.5 \n b , c , 2 \n",
           ",cost,note,to,from,weight\n0,1.5,\"x,\ny\",b,a,9\n1,2,,c,b,9\n",
           "Roads, as of May,,\n\n,,\nfrom,to,cost,\na,b,1.5,\n,,,\n  \n# more\nb,c,2,\n\n",
           "# from,to,cost\na,b,1.5\nb,c,2\n",
           "from,to,cost\na,b,1.5\nfrom,to,cost\nb,c,2\n",
           "a,b,1.5\nb,c,2\n",
           "a,b,1.5\nb,c,2\nfrom,to,cost\n",
           "a;b;1,5\nb;c;2\n",
       }) {
    EXPECT_EQ(Parse("g.csv", contents), "1=a 2=b 3=c 1>2:1.5 2>3:2") << contents;
  }
  ExpectGraphs("g.tsv",
               {{"from\tnote\tto\n1\t\t2\n", "1>2:1"},
                {"Source,Target,Type,Id\n1,2,Undirected,0\n2,3,Directed,1\n", "1>2:1 2>1:1 2>3:1"},
                {"from;to;cost\n1;2;1.234\n2;3;0.5\n", "1>2:1.234 2>3:0.5"},
                {"from;to;cost\n1;2;\u22120,5\n", "1>2:-0.5"},
                {"from;to;cost\n1;2;1,234\n", "1>2:1.234"}});
}

TEST_F(ReadTest, TableErrorsNameTheLineAndCause) {
  ExpectErrors(
      "g.csv",
      {{"from,to,cost\n1,2,3\n\n1,2,inf\n", "4: cost \"inf\" is not a finite number"},
       {"from,to,cost\n1,2,1e999\n", "2: cost \"1e999\""},
       {"from,to,cost\n1,2,\n", "2: cost is missing"},
       {"from,to,cost\n1,,3\n", "2: a node's id or name is empty"},
       {"from,to,cost\n1,2\n", "2: expected 3 fields, got 2"},
       {"from,to,cost\n1,2,3,5\n", "2: expected 3 fields, got 4"},
       {"from,to\n1,-2\n3,4\n", "2: node id \"-2\" is not a whole number from 0"},
       {"from,to\n1,18446744073709551616\n", "2: node id"},
       {"from,to\n\"a,b\nc,d\n", "2: a quote is never closed"},
       {"from,to\n\"a,b\n\"c\",d\n", "2: a stray or unclosed quote"},
       {"Roads\nfrom,cost\n1,2\n", "2: expected a header"},
       {"a,b\nb,c\n", "1: expected a header"},
       {"1 2 3\n4 5 6\n7 8 9\n",
        R"(1: expected a header with the columns from,to,cost or source,target,weight, got "1 2 3")"},
       {"# a\n# b\n",
        R"(1: expected a header with the columns from,to,cost or source,target,weight, got "# a")"},
       {"from,source,to\n1,2,3\n", R"(1: columns "from" and "source" mean the same)"},
       {"from,to,Distance_km\n1,2,3\n", "1: there is no cost, but \"Distance_km\" looks like one"},
       {"from,to,Kosten\n1,2,3\n", "2: there is no cost, but \"Kosten\""},
       {"from;to;cost\n1;2;1.234\n2;3;4\n", "2: cost \"1.234\" could have a decimal mark or"},
       {"from,to,cost\n1,2,\"1,234\"\n", "2: cost \"1,234\" could have"},
       {"from;to;cost\n1;2;1.234\n2;3;0,5\n", R"(3: cost "0,5" and "1.234" on line 2 mix)"},
       {"from;to;cost\n1;2;1.234,5\n", "2: cost \"1.234,5\" is not"}});
}

TEST_F(ReadTest, Dot) {
  ExpectGraphs("g.dot", {{"digraph { b -> a -> c [weight=2]; b -> a [cost=-0.5, weight=9]; d }",
                          "1=a 2=b 3=c 4=d 1>3:2 2>1:2 2>1:-0.5#1"},
                         {"graph { 1 -- 2; 2 -- 2 }", "1 2 1>2:1 2>1:1 2>2:1"},
                         {"strict digraph { 1 -> 2; 1 -> 2 }", "1 2 1>2:1"},
                         {"\xEF\xBB\xBF/* a */ digraph {\r\n tick=0.5; edge [Cost=3]; 1 -> {2 3}; "
                          "1 [pos=\"1,2!\"] }\r\n",
                          "tick=0.5 1@1,2,0 2 3 1>2:3 1>3:3"}});
}

TEST_F(ReadTest, DotTakesAnyLineEndings) {
  for (const char* end : {"\n", "\r\n", "\r"}) {
    const std::string lines[] = {"// roads", "digraph {", "\"Old \\", "Mill\" -> b", "}"};
    EXPECT_EQ(Parse("g.dot", absl::StrJoin(lines, end)), "1=Old Mill 2=b 1>2:1");
  }
}

TEST_F(ReadTest, DotErrorsLeaveTheParserUsable) {
  for (const auto& [contents, error] :
       Cases{{"digraph {\n a -> b [cost=nan]\n\n c -> d [cost=1]\n}", "2: cost \"nan\""},
             {"digraph {\n a -> b [length=4];\n}", "2: there is no cost, but \"length\""},
             {"digraph {\n a [pos=\"1\"];\n}", "2: pos \"1\" is not x,y"},
             {"digraph {\n a -> ;\n b -> c\n}", "2: Graphviz reports \"syntax error"},
             {"digraph {\n a -> b\n", "2: Graphviz reports"},
             {"digraph {\n a -> \"b\n}", "3: Graphviz reports"},
             {"digraph {\n 1a -> b\n}", "2: Graphviz reports \"syntax ambiguity"},
             {"digraph { a }\ndigraph { b }", "2: the file holds more than one graph"},
             {"digraph { a }\nrubbish", "2: Graphviz reports"},
             {"digraph { a }\n\"b", "2: a string or a comment is never closed"},
             {"digraph { a } /* b", "1: a string or a comment is never closed"},
             {"<<<a", "1: a string or a comment is never closed"},
             {"// nothing\n", "1: the file holds no graph"}}) {
    ExpectErrors("g.dot", {{contents, error}});
    EXPECT_EQ(Parse("g.dot", "digraph { 1 -> 2 }"), "1 2 1>2:1") << "after " << contents;
  }
}

TEST_F(ReadTest, Json) {
  ExpectGraphs(
      "g.json",
      {{R"({"edges":[{"from":"18446744073709551615","to":0,"cost":-1.5E-2,"key":7}], "tick":1e-3,
           "nodes":[{"name":"\u00e9","id":0,"position":{"y":2,"x":1},"more":{"id":[5]}}]})",
        "tick=0.001 0=é@1,2,0 18446744073709551615>0:-0.015#7"},
       {R"({"nodes":[{"id":"b","pos":[1,2]},{"id":"a"}],"graph":{},
           "links":[{"source":"b","target":"a","weight":2,"key":0}],"directed":false})",
        "1=a 2=b@1,2,0 1>2:2 2>1:2"},
       {R"({"edges":[{"from":1,"to":2,"cost":3},{"from":1,"to":2,"cost":4},
                    {"from":1,"to":2,"key":1}]})",
        "1>2:1#1 1>2:3 1>2:4#2"},
       {"{\"note\":\"" + std::string(3 << 20, 'x') + R"(","edges":[{"from":1,"to":2}]})",
        "1>2:1"}});
}

TEST_F(ReadTest, JsonErrorsNameTheLineAndCause) {
  ExpectErrors(
      "g.json",
      {{"{\"edges\":[\n{\"from\":1,\"to\":2,\"cost\":NaN}]}", "2: cost \"NaN\""},
       {R"({"edges":[{"from":1,"to":2,"cost":-Infinity}]})", "1: cost \"-Infinity\""},
       {R"({"edges":[{"from":1,"to":2,"cost":null}]})", "1: cost \"null\""},
       {R"({"edges":[{"from":1,"to":2,"length":3}]})", "1: there is no cost, but \"length\""},
       {R"({"edges":[{"from":1,"to":2,"key":4294967296}]})", "1: key \"4294967296\""},
       {R"({"edges":[{"from":1}]})", "1: an edge needs"},
       {R"({"edges":[{"from":[0,0],"to":1}]})", "1: \"from\" must be a number or a string"},
       {R"({"edges":[[1,2]]})", "1: each edge must be an object"},
       {R"({"arcs":[]})", "1: there is no \"edges\""},
       {R"({"tick":0,"edges":[]})", "1: tick \"0\" is not positive"},
       {R"({"nodes":[{"id":1,"position":{"x":1}}]})", "1: a position needs x and y"},
       {R"({"nodes":[{"id":1,"name":"\udc00"}]})", "1: name"},
       {"{\"edges\":[],\"nodes\":[\n{\"id\":1},\n{\"id\":\"1\"}\n]}",
        "3: this node repeats the id of the one on line 2"},
       {"{\"edges\":[\n{\"from\":1,\"to\":2,\"key\":0},\n{\"from\":1,\"to\":2,\"key\":0}\n]}",
        "3: this edge repeats"},
       {"{\"edges\":[\n{\"from\":1,", "2: not valid JSON"},
       {"[]", "1: the file must hold an object"}});
}

TEST_F(ReadTest, JsonNestingIsBounded) {
  const auto nested = [&](int depth) {
    return Parse("g.json", absl::StrCat(R"({"edges":[],"x":)", std::string(depth - 1, '['),
                                        std::string(depth - 1, ']'), "}"));
  };
  EXPECT_EQ(nested(64), "");
  EXPECT_THAT(nested(65), HasSubstr("nested more than 64 levels deep"));
  EXPECT_THAT(nested(1'000'000), HasSubstr("nested more than 64 levels deep"));
}

}  // namespace
}  // namespace waypost::cli
