#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "tests/unit/cli/formats/file_test.h"

namespace waypost::cli {
namespace {

using ::testing::EndsWith;
using ::testing::HasSubstr;

constexpr const char* kFiles[] = {"g.gr", "g.csv", "g.tsv", "g.dot", "g.json"};

struct Graph {
  std::optional<double> tick;
  std::vector<NodeRecord> nodes;
  std::vector<EdgeRecord> edges;

  GraphShape Shape() const {
    GraphShape shape = {.node_count = nodes.size(), .edge_count = edges.size()};
    for (const NodeRecord& node : nodes) {
      shape.named_node_count += !node.name.empty();
      shape.positioned_node_count += node.position.has_value();
    }
    for (const EdgeRecord& edge : edges) shape.has_tags |= !edge.tags.empty();
    return shape;
  }

  absl::Status Send(GraphSink& sink) const {
    absl::Status status = sink.Begin(tick);
    for (const NodeRecord& node : nodes) status.Update(sink.AddNode(node));
    for (const EdgeRecord& edge : edges) status.Update(sink.AddEdge(edge));
    return status;
  }

  std::string Text() const {
    GraphText text;
    Send(text).IgnoreError();
    return text.text();
  }
};

class WriteTest : public FileTest {
 protected:
  std::string RoundTrip(const std::string& name, const Graph& graph) {
    const auto writer = CreateGraphFile(folder_ / name, graph.Shape());
    if (!writer.ok()) return writer.status().ToString();
    EXPECT_EQ(graph.Send(**writer), absl::OkStatus());
    EXPECT_EQ((*writer)->Finish(), absl::OkStatus());
    return Read(name);
  }

  std::ptrdiff_t FileCount() const {
    return std::distance(std::filesystem::directory_iterator(folder_), {});
  }
};

TEST_F(WriteTest, AwkwardTagsComeBack) {
  const Graph graph = {.nodes = {{1}, {2}},
                       .edges = {{1, 2, 3, 0, {"=1", "a\"b;|", "\\n", "Tür\\"}}, {2, 1, 4}}};
  for (const char* name : {"g.csv", "g.tsv", "g.dot", "g.json"}) {
    EXPECT_THAT(RoundTrip(name, graph), EndsWith("1>2:3[=1][a\"b;|][\\n][Tür\\] 2>1:4")) << name;
  }
}

TEST_F(WriteTest, EachFormatKeepsWhatItCanSay) {
  const Graph graph = {
      .tick = 1e-9,
      .nodes = {{0, "a", {{1.5, -2, 3}}}, {7, "lone"}, {UINT64_MAX, "", {{4, 5, 0}}}},
      .edges = {{0, UINT64_MAX, 0.1, 3}, {0, UINT64_MAX, -1e6, 9}}};
  EXPECT_EQ(RoundTrip("g.json", graph), graph.Text());
  EXPECT_THAT(Load("g.json"), HasSubstr(R"({"from":0,"to":"18446744073709551615",)"));
  EXPECT_EQ(RoundTrip("g.gr", graph), "tick=1e-09 1@1.5,-2,3 2 3@4,5,0 1>3:0.1 1>3:-1e+06#1");
  EXPECT_EQ(Load("g.gr"), "c waypost tick 0.000000001\np sp 3 2\na 1 3 0.1\na 1 3 -1000000\n");
  const std::string edges = "0>18446744073709551615:0.1 0>18446744073709551615:-1e+06#1";
  EXPECT_EQ(RoundTrip("g.dot", graph),
            "tick=1e-09 0@1.5,-2,3 7 18446744073709551615@4,5,0 " + edges);
  EXPECT_EQ(RoundTrip("g.csv", graph), edges);
  EXPECT_EQ(RoundTrip("g.tsv", graph), edges);
}

TEST_F(WriteTest, EmptyGraph) {
  for (const char* name : kFiles) EXPECT_EQ(RoundTrip(name, {}), "") << name;
}

TEST_F(WriteTest, CostsComeBackToTheBit) {
  Graph graph = {.nodes = {{1}, {2}}, .edges = {{1, 2, -5e-324, 0}, {1, 2, -9007199254.740991, 1}}};
  std::mt19937_64 random(1);
  for (std::uint32_t key = 2; key < 2000;) {
    const auto cost = std::bit_cast<double>(random());
    if (std::abs(cost) < 9e9) graph.edges.push_back({1, 2, cost, key++});
  }
  const std::string edges = Graph{.edges = graph.edges}.Text();
  for (const char* name : kFiles) EXPECT_TRUE(RoundTrip(name, graph).ends_with(edges)) << name;
}

TEST_F(WriteTest, ACostPastTheExactRangeIsRefusedByLine) {
  const std::string result =
      RoundTrip("g.csv", {.nodes = {{1}, {2}}, .edges = {{1, 2, 1, 0}, {2, 1, 1e10, 0}}});
  EXPECT_NE(result.find("g.csv:3: the cost 1e+10 is past the exact range"), std::string::npos)
      << result;
}

TEST_F(WriteTest, AnyNamesComeBack) {
  constexpr const char* kPieces[] = {"n",  "1", " ",  "\t",   "\n",   "\r", ",", ";",
                                     "\"", "'", "\\", "=",    "-",    "@",  "#", "%",
                                     "<",  "]", "é",  "node", "from", "->"};
  std::mt19937 random(2);
  std::vector<std::string> names(5000);
  for (std::string& name : names) {
    for (int i = random() % 4; i >= 0; --i) name += kPieces[random() % std::size(kPieces)];
  }
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  Graph graph;
  for (std::uint64_t id = 1; id <= names.size(); ++id) {
    graph.nodes.push_back({id, names[id - 1]});
    graph.edges.push_back({id, id % names.size() + 1, 1});
  }
  for (const char* name : {"g.csv", "g.tsv", "g.dot", "g.json"}) {
    const std::string text = RoundTrip(name, graph);
    EXPECT_TRUE(text == graph.Text()) << name << ": " << text.substr(0, 200);
  }
}

TEST_F(WriteTest, NamesAreNoFormulas) {
  EXPECT_EQ(RoundTrip("g.csv", {.nodes = {{1, "'=x"}, {2, "=1+1"}}, .edges = {{1, 2, -3}}}),
            "1='=x 2==1+1 1>2:-3");
  EXPECT_EQ(Load("g.csv"), "from,to,cost\n\"''=x\",\"'=1+1\",-3\n");
}

TEST_F(WriteTest, NamesAreNoFormulasWhereTheSeparatorIsAnother) {
  const Graph graph = {.nodes = {{1, "a;b"}, {2, "b;=1\n@2\t'+3"}}, .edges = {{1, 2, 4}}};
  EXPECT_EQ(RoundTrip("g.csv", graph), graph.Text());
  EXPECT_EQ(Load("g.csv"), "from,to,cost\n\"a;b\",\"b;'=1\n'@2\t''+3\",4\n");
}

TEST_F(WriteTest, IdsStandInForNamesThatCannotIdentify) {
  for (const std::string& other :
       {std::string("9"), std::string(), std::string("8"), std::string("a\0b", 3)}) {
    const Graph graph = {.nodes = {{4, "9"}, {6, other}}, .edges = {{4, 6, 1}}};
    EXPECT_EQ(RoundTrip("g.csv", graph), "4>6:1");
    EXPECT_EQ(RoundTrip("g.dot", graph), "4 6 4>6:1");
    EXPECT_EQ(RoundTrip("g.json", graph), graph.Text());
  }
  EXPECT_EQ(RoundTrip("g.csv", {.nodes = {{4, "a"}, {6, "a"}}, .edges = {{4, 6, 1}}}), "4>6:1");
}

TEST_F(WriteTest, AnUnfinishedFileChangesNothing) {
  const Graph graph = {.nodes = {{1, "", {{1, 2, 3}}}}};
  Save("g.co", "old");
  for (const char* name : kFiles) {
    Save(name, "old");
    const auto writer = CreateGraphFile(folder_ / name, graph.Shape());
    ASSERT_EQ(writer.status(), absl::OkStatus());
    ASSERT_EQ(graph.Send(**writer), absl::OkStatus());
  }
  for (const char* name : kFiles) EXPECT_EQ(Load(name), "old");
  EXPECT_EQ(Load("g.co"), "old");
  EXPECT_EQ(FileCount(), 6);
}

TEST_F(WriteTest, RemovesStaleCoordinates) {
  Save("g.co", "p aux sp co 1\nv 1 2 3\n");
  Save("g.CO", "p aux sp co 1\nv 1 2 3\n");
  EXPECT_EQ(RoundTrip("g.gr", {.nodes = {{5}}}), "1");
  EXPECT_EQ(FileCount(), 1);
}

TEST_F(WriteTest, DimacsRefusesAGraphThatBeliesItsShape) {
  const auto writer = CreateGraphFile(folder_ / "g.gr", {.node_count = 2});
  ASSERT_EQ(writer.status(), absl::OkStatus());
  EXPECT_FALSE((Graph{.nodes = {{1}}, .edges = {{1, 2, 1}}}.Send(**writer).ok()));
  EXPECT_FALSE((*writer)->Finish().ok());
}

TEST_F(WriteTest, RefusesABadDestinationAtOnce) {
  EXPECT_THAT(RoundTrip("missing/g.csv", {}), EndsWith("missing/g.csv: No such file or directory"));
  EXPECT_THAT(RoundTrip("g.txt", {}), HasSubstr("unknown extension"));
}

}  // namespace
}  // namespace waypost::cli
