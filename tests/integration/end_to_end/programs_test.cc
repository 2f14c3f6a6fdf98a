// What a script sees: the programs' exit statuses, output and files.

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "common/node_place.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/integration/end_to_end/cli_fixture.h"
#include "tests/support/files.h"
#include "tests/support/process.h"
#include "tests/support/run.h"
#include "tests/support/server_process.h"

namespace waypost::test {
namespace {

using ::testing::_;
using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Key;
using ::testing::Not;
using ::testing::SizeIs;

TEST_F(CliTest, Path) {
  ImportSample("valley.json");
  for (const char* algorithm : {"auto", "dijkstra", "astar", "bellman-ford"}) {
    EXPECT_THAT(Cli({"path", "valley", "Village", "Keep", "--algorithm", algorithm}),
                Exits(0, HasSubstr("cost 12: Village -> Shrine -> Tower -> Keep")));
  }
  EXPECT_THAT(Cli({"path", "valley", "Keep", "Island"}), Exits(1, HasSubstr("unreachable")));
  EXPECT_THAT(Cli({"path", "valley", "Keep", "Oz"}), Fails("Oz"));
  EXPECT_THAT(Cli({"path", "valley", "Keep", "Mill", "--algorithm", "bfs"}), Fails("equal"));
}

TEST_F(CliTest, PathAsJson) {
  ImportSample("valley.json");
  const Json found = Reply(0, {"path", "valley", "7", "Village"});
  EXPECT_THAT(found, Has({{"outcome", R"("OUTCOME_FOUND")"},
                          {"cost", "22.75"},
                          {"version", R"("1")"},
                          {"node_ids", R"(["7","6","5","4","1"])"}}));
  EXPECT_GT(std::stod(found.at("search_seconds")), 0);
  EXPECT_THAT(Reply(0, {"path", "valley", "Keep", "Village", "--cost-only"}),
              Has({{"cost", "22.75"}, {"node_ids", "[]"}}));
  EXPECT_THAT(Reply(1, {"path", "valley", "Keep", "Island"}),
              Has({{"outcome", R"("OUTCOME_UNREACHABLE")"}, {"cost", "0"}}));
}

TEST_F(CliTest, Reach) {
  ImportSample("valley.json");
  EXPECT_THAT(Reply(0, {"reach", "valley", "Island", "Keep"}), Has({{"reachable", "true"}}));
  EXPECT_THAT(Reply(1, {"reach", "valley", "Keep", "Island"}), Has({{"reachable", "false"}}));
  EXPECT_THAT(Cli({"reach", "valley", "Oz", "Keep"}), Fails("Oz"));
}

TEST_F(CliTest, PairsGetAReplyEachAndTheWorstStatus) {
  ImportSample("valley.json");
  const auto ask = [&](const char* command, int status, const std::string& pairs) {
    return Replies(status, {command, "valley", "--pairs", files_.Write("pairs", pairs)});
  };
  EXPECT_THAT(ask("path", 0, "Village Keep\n1 2\n"),
              ElementsAre(Has({{"cost", "12"}}), Has({{"cost", "5"}})));
  EXPECT_THAT(ask("path", 1, "Keep Island\n1 2\n"), SizeIs(2));
  EXPECT_THAT(
      ask("path", 2, "Keep Island\nKeep Oz\n1 2\n"),
      ElementsAre(Not(Contains(Key("error"))), Contains(Key("error")), Has({{"cost", "5"}})));
  EXPECT_THAT(ask("reach", 1, "Keep Island\n1 2\n"),
              ElementsAre(Has({{"reachable", "false"}}), Has({{"reachable", "true"}})));
  EXPECT_THAT(ask("path", 2, "\n"), SizeIs(0));
  EXPECT_THAT(ask("reach", 2, ""), SizeIs(0));
}

TEST_F(CliTest, PairsMayOutnumberABatch) {
  ImportSample("valley.json");
  std::string pairs;
  for (int i = 0; i < 10'000; ++i) pairs += "Village Mill\n";
  const RunResult result =
      Cli({"path", "valley", "--pairs", files_.Write("pairs", pairs + "Village Keep")});
  EXPECT_EQ(result.exit_status, 0);
  const std::vector<std::string> lines = Lines(result.out);
  ASSERT_EQ(lines.size(), 10'001);
  EXPECT_THAT(lines.back(), HasSubstr("cost 12"));
}

TEST_F(CliTest, Order) {
  ImportSample("crafting.dot");
  const RunResult result = Cli({"order", "crafting"});
  EXPECT_THAT(result, Exits(0));
  std::vector<std::string> order = Lines(result.out);
  ASSERT_THAT(order, ElementsAre("log", _, _, _, _, _, "ingot", "sword"));
  EXPECT_EQ(std::erase(order, "charcoal"), 1);
  EXPECT_THAT(order, ElementsAre("log", "plank", "handle", "pickaxe", "ore", "ingot", "sword"));
  EXPECT_THAT(Reply(0, {"order", "crafting"}), Not(Contains(Key("cycle"))));

  const std::string loop = files_.Write("loop.dot", "digraph { egg -> hen -> egg -> omelette }");
  ASSERT_THAT(Cli({"import", "loop", loop}), Exits(0));
  EXPECT_THAT(Cli({"order", "loop"}),
              Exits(1, AllOf(HasSubstr("egg -> hen"), HasSubstr("hen -> egg"),
                             Not(HasSubstr("omelette")))));
  EXPECT_THAT(Reply(1, {"order", "loop"}), Contains(Key("cycle")));
}

TEST_F(CliTest, NegativeCycle) {
  ImportSample("market.csv");
  EXPECT_THAT(Cli({"negative-cycle", "market"}),
              Exits(1, AllOf(HasSubstr("total -0.25"), HasSubstr("mine -> city (cost -3.25)"))));
  EXPECT_THAT(ParseJson(Reply(1, {"negative-cycle", "market"}).at("cycle")),
              Has({{"total", "-0.25"}}));
  EXPECT_THAT(Reply(0, {"negative-cycle", "market", "--from", "palace"}),
              Not(Contains(Key("cycle"))));
  EXPECT_THAT(Reply(1, {"path", "market", "farm", "palace"}),
              Has({{"outcome", R"("OUTCOME_NEGATIVE_CYCLE")"}}));
}

TEST_F(CliTest, AGraphsLife) {
  const std::string file = files_.Write("road.csv", "source,target,weight\n1,2,3\n");
  EXPECT_THAT(Reply(0, {"import", "road", file}), Has({{"version", R"("1")"}}));
  EXPECT_THAT(Cli({"reach", "road", "2", "1"}), Exits(1));
  EXPECT_THAT(Cli({"import", "road", file}), Fails("--replace"));
  EXPECT_THAT(Cli({"import", "road", file, "--replace", "--two-way"}), Exits(0));
  EXPECT_THAT(Reply(0, {"path", "road", "2", "1"}), Has({{"cost", "3"}, {"version", R"("2")"}}));
  EXPECT_THAT(Reply(0, {"describe", "road"}), Has({{"edge_count", R"("2")"}}));
  EXPECT_THAT(Cli({"list"}), Exits(0, HasSubstr("road")));
  EXPECT_THAT(Reply(0, {"delete", "road"}), Has({{"version", R"("2")"}}));
  EXPECT_THAT(Reply(0, {"list"}), Has({{"graphs", "[]"}}));
}

TEST_F(CliTest, SetsAndRemovesEdges) {
  ImportSample("valley.json");
  EXPECT_THAT(Reply(0, {"set-edge", "valley", "Shrine", "Tower", "-1.5", "--key", "3"}),
              Has({{"version", R"("2")"}}));
  EXPECT_THAT(Reply(0, {"path", "valley", "Shrine", "Tower"}),
              Has({{"cost", "-1.5"}, {"edge_keys", "[3]"}}));
  EXPECT_THAT(Reply(0, {"remove-edge", "valley", "Shrine", "Tower", "--key", "3"}),
              Has({{"version", R"("3")"}}));
  EXPECT_THAT(Cli({"set-edge", "valley", "Keep", "#9", "4", "--two-way"}),
              Exits(0, "Edited valley, version 4: 2 changes\n"));
  EXPECT_THAT(Reply(0, {"path", "valley", "Island", "Keep"}), Has({{"cost", "4"}}));
  EXPECT_THAT(Cli({"remove-edge", "valley", "Island", "Keep", "--two-way"}), Exits(0));
  EXPECT_THAT(Cli({"reach", "valley", "Keep", "Island"}), Exits(1));
  EXPECT_THAT(Cli({"remove-edge", "valley", "Keep", "Island"}), Fails("edge"));
  EXPECT_THAT(Cli({"set-edge", "valley", "Keep", "Oz", "1"}), Fails("Oz"));
  EXPECT_THAT(Cli({"set-edge", "valley", "Keep", "Mill", "nan"}), Fails("COST.*nan"));
  EXPECT_THAT(Cli({"set-edge", "valley", "Keep", "Mill"}), Fails("COST"));
  EXPECT_THAT(Cli({"set-edge", "valley", "1", "2", "3", "--key", "4294967296"}),
              Fails("4294967295"));
}

TEST_F(CliTest, EditsFromAFileOrStandardInput) {
  ImportSample("valley.json");
  const std::string well = R"([{"add_node": {"id": 10, "name": "Well"}},
                               {"set_edge": {"from": "Keep", "to": 10, "cost": 2}}])";
  EXPECT_THAT(Cli({"--json", "edit", "valley", "-"}, well),
              Exits(0, testing::MatchesRegex(R"(\{"version":"2","history_id":"[0-9]+"\}\s)")));
  EXPECT_THAT(Reply(0, {"path", "valley", "Village", "Well"}), Has({{"cost", "14"}}));
  const std::string bad = "[{\"remove_node\": 10},\n\n{\"remove_node\": \"Oz\"}]";
  EXPECT_THAT(Cli({"edit", "valley", files_.Write("bad.json", bad)}),
              Fails(R"(bad.json:3: changes\[1\].*Oz)"));
  EXPECT_THAT(Cli({"edit", "valley", "-"}), Fails("standard input.*empty"));
  EXPECT_THAT(Reply(0, {"describe", "valley"}), Has({{"version", R"("2")"}}));
}

TEST_F(CliTest, EveryReadTakesAVersion) {
  ImportSample("crafting.dot");
  const std::string before = Export("crafting", "before.json");
  ASSERT_THAT(Cli({"set-edge", "crafting", "sword", "log", "-9"}), Exits(0));
  for (std::vector<std::string> read :
       std::vector<std::vector<std::string>>{{"describe", "crafting"},
                                             {"export", "crafting", files_.Path("old.json")},
                                             {"path", "crafting", "log", "sword"},
                                             {"reach", "crafting", "log", "sword"},
                                             {"order", "crafting"},
                                             {"negative-cycle", "crafting"}}) {
    read.insert(read.end(), {"--at-version", "1"});
    EXPECT_THAT(Reply(0, read), Has({{"version", R"("1")"}})) << read[0];
    read.back() = "77";
    EXPECT_THAT(Cli(read), Fails("77")) << read[0];
  }
  EXPECT_EQ(ReadFile(files_.Path("old.json")), before);
  EXPECT_THAT(Cli({"load", "crafting", "--at-version", "77"}), Fails("77"));
}

TEST_F(CliTest, EveryWriteTakesAConditionAndAnId) {
  ImportSample("valley.json");
  int version = 1;
  for (std::vector<std::string> write : std::vector<std::vector<std::string>>{
           {"set-edge", "valley", "1", "9", "1"},
           {"remove-edge", "valley", "1", "9"},
           {"edit", "valley", files_.Write("edit.json", R"([{"remove_node": 9}])")},
           {"fork", "valley", "valley", "--replace", "--at-version", "1"},
           {"import", "valley", SourcePath("tests/data/market.csv"), "--replace"},
           {"generate", "valley", "city", "--chunks", "1", "--replace"},
           {"delete", "valley"}}) {
    SCOPED_TRACE(write[0]);
    write.insert(write.end(),
                 {"--request-id", absl::StrCat("id-", version), "--expected-version", "99"});
    EXPECT_THAT(Cli(write), Fails("99"));
    write.back() = absl::StrCat(version);
    if (write[0] != "delete") ++version;
    const Json answer = {{"version", absl::StrCat("\"", version, "\"")}};
    EXPECT_THAT(Reply(0, write), Has(answer));
    EXPECT_THAT(Reply(0, write), Has(answer));
  }
}

TEST_F(CliTest, HistoryIdQualifiesAVersion) {
  ImportSample("valley.json");
  const std::string quoted_id = Reply(0, {"describe", "valley"}).at("history_id");
  const std::string id = quoted_id.substr(1, quoted_id.size() - 2);
  for (std::vector<std::string> args : std::vector<std::vector<std::string>>{
           {"watch", "valley", "--count", "0", "--history-id", id, "--after-version", "1"},
           {"set-edge", "valley", "1", "9", "1", "--history-id", id, "--expected-version", "1"}}) {
    SCOPED_TRACE(args[0]);
    EXPECT_THAT(Cli({args.begin(), args.end() - 2}), Fails("--history-id requires"));
    std::string& id_argument = args[args.size() - 3];
    id_argument = id == "1" ? "2" : "1";
    EXPECT_THAT(Cli(args), Fails("history"));
    id_argument = id;
    EXPECT_THAT(Cli(args), Exits(0));
  }
}

TEST_F(CliTest, Fork) {
  ImportSample("valley.json");
  ASSERT_THAT(Cli({"remove-edge", "valley", "Shrine", "Tower"}), Exits(0));
  EXPECT_THAT(Cli({"fork", "valley", "party", "--at-version", "1", "--lease", "48h"}),
              Exits(0, "Forked valley as party, version 1\n"));
  EXPECT_THAT(Reply(0, {"path", "party", "Village", "Keep"}), Has({{"cost", "12"}}));
  EXPECT_THAT(Cli({"fork", "valley", "party"}), Fails("--replace"));
  EXPECT_THAT(Reply(0, {"fork", "valley", "party", "--replace"}), Has({{"version", R"("2")"}}));
  EXPECT_THAT(Reply(0, {"path", "party", "Village", "Keep"}), Has({{"cost", "22.75"}}));
  EXPECT_THAT(Cli({"describe", "party"}),
              Exits(0, AllOf(HasSubstr("version  2\nkept     from version 1\n"),
                             HasSubstr("lease    48h"))));
  EXPECT_THAT(Cli({"describe", "valley"}), Exits(0, HasSubstr("lease    none")));
}

TEST_F(CliTest, WatchPrintsEachEventAsItHappens) {
  ImportSample("valley.json");
  Process watch("waypost", {"--server", server_.address(), "watch", "valley"});
  ASSERT_EQ(watch.AwaitFirstLine(), "version 1: watching from here");
  ASSERT_THAT(Cli({"remove-edge", "valley", "Shrine", "Tower"}), Exits(0));
  ASSERT_THAT(Cli({"fork", "valley", "valley", "--at-version", "1", "--replace"}), Exits(0));
  EXPECT_THAT(Replies(0, {"watch", "valley", "--after-version", "1", "--count", "1"}),
              ElementsAre(Has({{"kind", R"("EVENT_KIND_STARTED")"}, {"version", R"("1")"}}),
                          Has({{"kind", R"("EVENT_KIND_EDITED")"}, {"version", R"("2")"}})));
  EXPECT_THAT(Cli({"watch", "valley", "--after-version", "77"}), Fails("77"));
  ASSERT_THAT(Cli({"delete", "valley"}), Exits(0));
  EXPECT_EQ(watch.Wait(), 0);
  EXPECT_THAT(Lines(watch.out()), ElementsAre(_, "version 2: removed edge 8 -> 6",
                                              "version 3: replaced whole", "version 3: deleted"));
}

TEST_F(CliTest, SaysHowManyNodesHaveNamesAndHowManyAnExportLeavesOut) {
  const std::string file = files_.Write("isles.json", R"({
      "nodes": [{"id": 1, "name": "port"}, {"id": 5}, {"id": 6}], "edges": [{"from": 1, "to": 2}]})");
  EXPECT_THAT(Cli({"import", "isles", file}), Exits(0, HasSubstr("4 nodes (1 named), 1 edge")));
  EXPECT_THAT(Cli({"export", "isles", files_.Path("a.csv")}).err,
              HasSubstr("a.csv leaves out 2 nodes"));
  EXPECT_EQ(Cli({"export", "isles", files_.Path("a.json")}).err, "");
  ImportSample("valley.json");
  EXPECT_EQ(Cli({"export", "valley", files_.Path("a.tsv")}).err, "");
}

TEST_F(CliTest, AnUnknownGraphIsAnError) {
  const std::string file = files_.Path("out.json");
  for (const std::vector<std::string>& command :
       std::vector<std::vector<std::string>>{{"describe", "atlantis"},
                                             {"delete", "atlantis"},
                                             {"set-edge", "atlantis", "1", "2", "3"},
                                             {"fork", "atlantis", "copy"},
                                             {"watch", "atlantis"},
                                             {"export", "atlantis", file},
                                             {"path", "atlantis", "1", "2"},
                                             {"reach", "atlantis", "1", "2"},
                                             {"order", "atlantis"},
                                             {"negative-cycle", "atlantis"},
                                             {"load", "atlantis", "--duration", "100ms"}}) {
    EXPECT_THAT(Cli(command), Fails("atlantis")) << command[0];
  }
  EXPECT_FALSE(std::filesystem::exists(file));
}

TEST_F(CliTest, ABadFileGetsItsLineAndCreatesNothing) {
  const auto import = [&](const std::string& name, const std::string& contents) {
    return Cli({"import", "bad", files_.Write(name, contents)});
  };
  EXPECT_THAT(import("a.csv", "from,to,cost\n1,2,3\n2,3,nan\n"), Fails("a.csv:3: .*nan"));
  EXPECT_THAT(import("b.gr", "p sp 2 1\na 1 2 inf\n"), Fails("b.gr:2: .*inf"));
  EXPECT_THAT(import("c.dot", "digraph {\na ->\n}\n"), Fails("c.dot:3: "));
  EXPECT_THAT(import("d.json", "{\"edges\": [\n{\"from\": 1,"), Fails("d.json:2: "));
  EXPECT_THAT(import("e.csv", "from,to,cost\n1,2,1e300\n"), Fails("exact range"));
  EXPECT_THAT(Cli({"import", "bad", files_.Path("absent.csv")}), Fails("absent.csv"));
  EXPECT_THAT(Reply(0, {"list"}), Has({{"graphs", "[]"}}));
}

TEST_F(CliTest, BadUsageIsAnError) {
  EXPECT_THAT(Cli({"--help"}), Exits(0, HasSubstr("negative-cycle")));
  EXPECT_THAT(Cli({}), Fails("--help"));
  EXPECT_THAT(Cli({"teleport"}), Fails("teleport"));
  EXPECT_THAT(Cli({"path", "valley", "Keep"}), Fails("TO"));
  EXPECT_THAT(Cli({"path", "valley", "1", "2", "--algorithm", "guess"}), Fails("guess"));
  EXPECT_THAT(Cli({"generate", "metro", "city", "--chunks", "10000001"}), Fails("10000000"));
}

TEST_F(CliTest, AStoppedServerIsAnError) {
  server_.Stop();
  EXPECT_THAT(Cli({"list"}), Fails(server_.address()));
}

TEST_F(CliTest, ACitySurvivesEveryFormat) {
  EXPECT_THAT(Reply(0, {"generate", "metro", "city", "--chunks", "100", "--shape", "square",
                        "--seed", "1"}),
              Has({{"node_count", R"("4500")"}, {"edge_count", R"("14924")"}, {"tick", "0.001"}}));
  const std::string edges = Export("metro", "edges.csv");
  const std::string first = absl::StrCat(std::stoull(Lines(edges).at(1)));
  const std::string last = absl::StrCat(std::stoull(Lines(edges).back()));
  const Json path = Reply(0, {"path", "metro", first, last, "--algorithm", "dijkstra"});
  for (const std::string format : {"gr", "csv", "tsv", "dot", "json"}) {
    SCOPED_TRACE(format);
    Export("metro", "metro." + format);
    const bool has_positions = !format.ends_with("sv");
    EXPECT_THAT(Reply(0, {"import", format, files_.Path("metro." + format)}),
                Has({{"positioned_node_count", has_positions ? R"("4500")" : R"("0")"}}));
    const bool renumbered = format == "gr";
    const std::string copy = Export(format, "copy.csv");
    EXPECT_THAT(Lines(copy), SizeIs(14925));
    EXPECT_TRUE(renumbered || copy == edges);
    EXPECT_THAT(Reply(0, {"path", format, renumbered ? "1" : first, renumbered ? "4500" : last}),
                Has({{"cost", path.at("cost")}}));
  }
}

TEST_F(CliTest, NamesAndParallelEdgesSurviveEveryFormatThatHasNames) {
  const std::string file = files_.Write("inn.csv",
                                        "from,to,cost\n"
                                        "\"Inn, \"\"Old\"\"\",Café,8\n"
                                        "\"Inn, \"\"Old\"\"\",Café,-0.125\n"
                                        "Café,Café,0\n");
  ASSERT_THAT(Cli({"import", "inn", file}), Exits(0));
  for (const std::string format : {"csv", "tsv", "dot", "json"}) {
    SCOPED_TRACE(format);
    Export("inn", "copy." + format);
    EXPECT_THAT(Reply(0, {"import", format, files_.Path("copy." + format)}),
                Has({{"edge_count", R"("3")"}}));
    EXPECT_THAT(Reply(0, {"path", format, R"(Inn, "Old")", "Café"}),
                Has({{"cost", "-0.125"}, {"edge_keys", "[1]"}}));
  }
}

class CityCliTest : public CliTest {
 protected:
  // Makes "metro" with these options, and picks 100 pairs of its nodes. Returns standard error.
  std::string Generate(std::vector<std::string> options) {
    options.insert(options.begin(), {"generate", "metro", "city", "--replace", "--seed", "1"});
    const RunResult result = Cli(options);
    EXPECT_THAT(result, Exits(0));
    const std::vector<std::string> rows = Lines(Export("metro", "metro.csv"));
    const auto node = [&](int i) {
      const std::string& row = rows.at(1 + i % (rows.size() - 1));
      return NodePlace::FromId(std::stoull(row)).ToString();
    };
    pairs_.clear();
    for (int i = 0; i < 100; ++i)
      absl::StrAppend(&pairs_, node(i * 149), " ", node(i * 5903), "\n");
    return result.err;
  }

  // The outcome and the cost of each pair.
  std::vector<std::string> Answers(const char* algorithm) {
    const RunResult result =
        Cli({"--json", "path", "metro", "--algorithm", algorithm, "--cost-only", "--pairs", "-"},
            pairs_);
    EXPECT_EQ(result.err, "");
    std::vector<std::string> answers;
    for (const std::string& line : Lines(result.out)) {
      const Json reply = ParseJson(line);
      answers.push_back(reply.at("outcome") + reply.at("cost"));
    }
    EXPECT_THAT(answers, Contains(HasSubstr("FOUND")).Times(testing::Ge(80)));
    return answers;
  }

  std::string pairs_;
};

TEST_F(CityCliTest, EveryExactAlgorithmAgreesWithAndWithoutTeleporters) {
  for (const char* teleporters : {"0", "10"}) {
    Generate({"--chunks", "100", "--teleporters", teleporters});
    const std::vector<std::string> expected = Answers("bellman-ford");
    for (const char* algorithm : {"auto", "dijkstra", "astar"}) {
      EXPECT_EQ(Answers(algorithm), expected) << algorithm << " " << teleporters;
    }
  }
  EXPECT_THAT(Reply(0, {"describe", "metro"}), Has({{"edge_count", R"("14944")"}}));
}

TEST_F(CityCliTest, APotentialMakesNegativeEdgesButNoNegativeCycle) {
  Generate({"--chunks", "50", "--potential", "50", "--teleporters", "5"});
  EXPECT_THAT(Cli({"describe", "metro"}), Exits(0, Not(HasSubstr("(0 negative)"))));
  EXPECT_THAT(Cli({"negative-cycle", "metro"}), Exits(0));
  EXPECT_EQ(Answers("auto"), Answers("bellman-ford"));
}

TEST_F(CityCliTest, APlantedCycleSpoilsOnlyThePairsThatEndOnIt) {
  const std::string note = Generate({"--chunks", "100", "--potential", "50", "--negative-cycle"});
  const std::string node = Lines(note.substr(note.rfind(' ') + 1)).at(0);
  EXPECT_THAT(Cli({"negative-cycle", "metro"}),
              Exits(1, AllOf(HasSubstr("total -1 "), HasSubstr(node))));
  const std::string start = pairs_.substr(0, pairs_.find(' '));
  pairs_ = absl::StrCat(start, " ", node, "\n", node, " ", start, "\n", pairs_);
  const std::vector<std::string> answers = Answers("auto");
  EXPECT_EQ(answers, Answers("bellman-ford"));
  EXPECT_THAT(answers.at(0), HasSubstr("NEGATIVE_CYCLE"));
  EXPECT_THAT(answers.at(1), HasSubstr("UNREACHABLE"));
  EXPECT_THAT(Cli({"path", "metro", node, node}), Exits(1, HasSubstr("negative cycle")));
}

TEST_F(CityCliTest, ASmallBandStopsShort) {
  Generate({"--chunks", "400", "--shape", "band"});
  EXPECT_THAT(Reply(0, {"describe", "metro"}),
              Has({{"chunk_count", R"("400")"}, {"chunk_size", "32"}}));
  const Json path = Reply(0, {"path", "metro", "0,0:12,10", "2,3:12,10"});
  EXPECT_THAT(Reply(0, {"path", "metro", "0,0:12,10", "2,3:12,10", "--algorithm", "dijkstra"}),
              Has({{"cost", path.at("cost")}}));
  EXPECT_THAT(Cli({"path", "metro", "0,0:12,10", "1217,3954:12,10"}),
              Exits(1, HasSubstr("chunk 1217,3954 is not loaded")));
  EXPECT_THAT(Reply(0, {"load", "metro", "--rate", "200", "--duration", "100ms"}),
              Has({{"errors", "0"}, {"answered", "20"}}));
}

TEST_F(CliTest, AChunkComesAndGoes) {
  ImportSample("river.json");
  EXPECT_THAT(Cli({"describe", "river"}),
              Exits(0, HasSubstr("chunks   3 (8 by 8 cells)\nwaiting  2 edges\n")));
  for (const char* command : {"path", "reach"}) {
    EXPECT_THAT(Cli({command, "river", "-3,-1:4,5", "Fort"}),
                Exits(1, HasSubstr("chunk -3,-1 is not loaded")));
  }
  ASSERT_THAT(Cli({"edit", "river", SourcePath("tests/data/put_bridge.json")}), Exits(0));
  EXPECT_THAT(Cli({"path", "river", "-1,0:4,4", "Fort"}),
              Exits(0, HasSubstr("cost 16: -1,0:4,4 -> 0,0:0,4 -> 0,0:7,4 -> Fort")));
  const std::vector<std::string> corridor = {"path",     "river",       "Fort",
                                             "-1,0:4,4", "--algorithm", "corridor"};
  EXPECT_THAT(Cli(corridor), Exits(0, HasSubstr("cost 16, perhaps not the cheapest")));
  ASSERT_THAT(Cli({"edit", "river", SourcePath("tests/data/remove_bridge.json")}), Exits(0));
  EXPECT_THAT(Cli(corridor), Exits(1, HasSubstr("the corridor is broken")));
  EXPECT_THAT(Cli({"watch", "river", "--after-version", "1", "--count", "2"}),
              Exits(0, AllOf(HasSubstr("version 2: loaded chunk 0,0; set node 0,0:0,4;"),
                             HasSubstr("version 3: removed chunk 0,0; removed edge 0,0:0,4 -> "))));
}

TEST_F(CliTest, OnlyJsonKeepsAChunkWorld) {
  ImportSample("river.json");
  const std::string json = Export("river", "copy.json");
  EXPECT_THAT(Lines(json), SizeIs(11));
  EXPECT_THAT(Reply(0, {"import", "copy", files_.Path("copy.json")}),
              Has({{"chunk_size", "8"},
                   {"chunk_count", R"("3")"},
                   {"waiting_edge_count", R"("2")"},
                   {"named_node_count", R"("1")"},
                   {"tick", "0.5"}}));
  EXPECT_EQ(Export("copy", "again.json"), json);
  EXPECT_EQ(Export("river", "river.gr"), "c waypost tick 0.5\np sp 2 0\n");
  EXPECT_EQ(ReadFile(files_.Path("river.co")), "p aux sp co 2\nv 1 -4 4\nv 2 12 4\n");
  const auto import = [&](const std::string& contents) {
    return Cli({"import", "bad", files_.Write("bad.json", contents)});
  };
  EXPECT_THAT(import(R"({"chunk_size":257,"edges":[]})"), Fails("bad.json:1: .*256"));
  EXPECT_THAT(import(R"({"chunk_size":8,"chunks":[{"x":8388608}],"edges":[]})"),
              Fails("bad.json:1: .*8388607"));
  EXPECT_THAT(import(R"({"chunk_size":8,"edges":[{"from":"a","to":"b"}]})"), Fails("integer"));
  EXPECT_THAT(import(R"({"chunk_size":8,"nodes":[{"id":0,"pos":[1,1]}],"edges":[]})"),
              Fails("position"));
}

TEST_F(CliTest, Load) {
  ImportSample("valley.json");
  const Json report = Reply(0, {"load", "valley", "--rate", "200", "--duration", "250ms"});
  EXPECT_THAT(report, Has({{"errors", "0"}, {"answered", "50"}}));
  EXPECT_GT(std::stod(report.at("queries_per_second")), 0);
  EXPECT_GT(std::stod(report.at("p50_seconds")), 0);
  EXPECT_GE(std::stod(report.at("p99_seconds")), std::stod(report.at("p50_seconds")));
}

TEST(ServerTest, RefusesAPortThatIsTaken) {
  const ServerProcess first;
  EXPECT_THAT(RunProgram("waypost-server", {"--listen", first.address(), "--store", ":memory:"}),
              Fails(first.address()));
}

TEST(QuickStartTest, PrintsWhatItSays) {
  const ServerProcess server;
  EXPECT_THAT(RunProgram("quick_start", {server.address()}), Exits(0, "cost 3.5 via 1 2 3\n"));
}

TEST(QuickStartTest, IsTheReadmesExample) {
  EXPECT_THAT(ReadFile(SourcePath("README.md")),
              HasSubstr("```cpp\n" + ReadFile(SourcePath("examples/quick_start.cc")) + "```\n"));
}

}  // namespace
}  // namespace waypost::test
