// Grids through the command line: their files, their edits and their scenarios.

#include <filesystem>
#include <string>
#include <vector>

#include "tests/integration/end_to_end/cli_fixture.h"

namespace waypost::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

constexpr char kHall[] = "type octile\nheight 3\nwidth 5\nmap\n..@..\n..@.T\n.....\n";

class GridCliTest : public CliTest {
 protected:
  GridCliTest() { EXPECT_THAT(Import("hall", kHall), Exits(0, HasSubstr("12 passable tiles"))); }

  RunResult Import(const std::string& graph, const std::string& map,
                   std::vector<std::string> options = {}) {
    options.insert(options.begin(), {"import", graph, files_.Write(graph + ".map", map)});
    return Cli(options);
  }

  RunResult Scenario(const std::string& graph, const std::string& contents) {
    return Cli({"--json", "scenario", graph, files_.Write("a.scen", contents)});
  }
};

TEST_F(GridCliTest, PathAndReach) {
  EXPECT_THAT(Cli({"path", "hall", "1,0", "3,0"}),
              Exits(0, HasSubstr("cost 6: 1,0 -> 1,2 -> 3,2 -> 3,0 ")));
  EXPECT_THAT(Cli({"path", "hall", "1,0", "3,0", "--every-tile"}),
              Exits(0, HasSubstr("1,0 -> 1,1 -> 1,2 -> 2,2 -> 3,2 -> 3,1 -> 3,0 ")));
  EXPECT_THAT(Reply(1, {"path", "hall", "2,0", "0,0"}),
              Has({{"outcome", R"("OUTCOME_START_BLOCKED")"}}));
  for (const char* command : {"path", "reach"}) {
    EXPECT_THAT(Cli({command, "hall", "2,0", "0,0"}), Exits(1, HasSubstr("the start is blocked")));
    EXPECT_THAT(Cli({command, "hall", "0,0", "2,0"}), Exits(1, HasSubstr("unreachable")));
    EXPECT_THAT(Cli({command, "hall", "0,0", "5,0"}), Fails("5,0"));
  }
}

TEST_F(GridCliTest, ImportOptions) {
  const auto cost = [&](std::vector<std::string> options) {
    options.emplace_back("--replace");
    EXPECT_THAT(Import("hall", kHall, options), Exits(0));
    return Reply(0, {"path", "hall", "0,0", "3,0"}).at("cost");
  };
  EXPECT_EQ(cost({}), "6.414214");
  EXPECT_EQ(cost({"--neighbours", "4"}), "7");
  EXPECT_EQ(cost({"--cut-corners"}), "5.242642");
  EXPECT_EQ(cost({"--terrain", "@=2.5", "--terrain", "-=wall"}), "4.5");
  EXPECT_THAT(Import("bad", kHall, {"--neighbours", "6"}), Fails("4 or 8"));
  EXPECT_THAT(Import("bad", kHall, {"--terrain", "S=0"}), Fails("above zero"));
  EXPECT_THAT(Import("bad", kHall, {"--floors", "2"}), Fails("3 rows do not make 2 equal floors"));
  EXPECT_THAT(Import("bad", "type octile\nheight 1\nwidth 2\nmap\n.x\n"),
              Fails("bad.map:5: column 2: unknown tile \"x\""));
  EXPECT_THAT(Cli({"import", "bad", SourcePath("tests/data/valley.json"), "--cut-corners"}),
              Fails("for .map files"));
  EXPECT_THAT(Cli({"describe", "bad"}), Fails("bad"));
}

TEST_F(GridCliTest, EditsShowInAWatchAndAnExport) {
  EXPECT_THAT(Reply(0, {"set-tile", "hall", "2,2", "@", "--expected-version", "1"}),
              Has({{"version", R"("2")"}}));
  EXPECT_THAT(Cli({"path", "hall", "0,0", "3,0"}), Exits(1));
  EXPECT_THAT(Cli({"set-tile", "hall", "0,0,0", "S", "--size", "3x2"}), Exits(0));
  EXPECT_THAT(Cli({"edit", "hall", "-"}, R"([
      {"fill_tiles": {"y": 2, "width": 2, "terrain": "W"}},
      {"stamp_tiles": {"x": 3, "y": 1, "rows": ["G.", "OG"]}}])"),
              Exits(0));
  EXPECT_EQ(Export("hall", "out.map"),
            "type octile\nheight 3\nwidth 5\nmap\nSSS..\nSSSG.\nWW@OG\n");
  EXPECT_THAT(Cli({"set-edge", "hall", "0,0", "4,2", "2"}), Exits(0));
  EXPECT_THAT(Cli({"watch", "hall", "--after-version", "1", "--count", "4"}),
              Exits(0, AllOf(HasSubstr("version 2: set tiles at 2,2 to \"@\"\n"),
                             HasSubstr("version 5: set edge 0,0 -> 4,2 at cost 2\n"))));

  EXPECT_THAT(Cli({"set-tile", "hall", "2,2", "@", "--expected-version", "1"}), Fails("5"));
  EXPECT_THAT(Cli({"set-tile", "hall", "5,0", "@"}), Fails("5"));
  EXPECT_THAT(Cli({"set-tile", "hall", "-1,0", "@"}), Fails("x,y"));
  EXPECT_THAT(Cli({"set-tile", "hall", "0,0", "wall"}), Fails("symbol"));
  EXPECT_THAT(Cli({"set-tile", "hall", "0,0", "@", "--size", "3"}), Fails("5x2"));
  EXPECT_THAT(
      Cli({"edit", "hall", "-"}, R"([{"stamp_tiles": {"rows": [7]}}])"),
      Fails(R"(:1: changes\[0\].stamp_tiles.rows\[0\]: got 7, expected a value of type string)"));
}

TEST_F(GridCliTest, OnlyJsonKeepsEverything) {
  const RunResult plain = Cli({"export", "hall", files_.Path("out.map")});
  EXPECT_EQ(plain.err, "");
  EXPECT_EQ(ReadFile(files_.Path("out.map")), kHall);

  const std::string tower = "type octile\nheight 2\nwidth 3\nmap\n.\"\\\n...\n";
  ASSERT_THAT(Import("tower", tower,
                     {"--floors", "2", "--cut-corners", "--tick", "0.5", "--terrain", "\"=2.5",
                      "--terrain", "\\=wall"}),
              Exits(0));
  ASSERT_THAT(Cli({"set-edge", "tower", "1,0", "2,0,1", "3"}), Exits(0));
  EXPECT_THAT(Cli({"export", "tower", files_.Path("out.map")}).err,
              AllOf(HasSubstr("leaves out 1 link, the terrain costs"), HasSubstr("2 floors")));
  EXPECT_EQ(ReadFile(files_.Path("out.map")), tower);

  const std::string json = Export("tower", "tower.json");
  ASSERT_THAT(Cli({"import", "copy", files_.Path("tower.json")}), Exits(0));
  EXPECT_EQ(Export("copy", "copy.json"), json);
  EXPECT_THAT(Reply(0, {"path", "copy", "0,0", "0,0,1"}), Has({{"cost", "7.5"}}));
  EXPECT_THAT(
      Cli({"describe", "copy"}),
      Exits(0, AllOf(HasSubstr("3 by 1 on 2 floors, 8 neighbours, cutting corners"),
                     HasSubstr("\"=2.5"), HasSubstr("5 passable\nlinks    1\ntick     0.5"))));
  EXPECT_THAT(Cli({"list"}), Exits(0, HasSubstr("hall  (a grid of 5 by 3)")));

  EXPECT_THAT(Cli({"export", "hall", files_.Path("out.csv")}), Fails("use .map or .json"));
  EXPECT_FALSE(std::filesystem::exists(files_.Path("out.csv")));
  ImportSample("valley.json");
  EXPECT_THAT(Cli({"export", "valley", files_.Path("out.map")}), Fails("only a grid"));
}

TEST_F(GridCliTest, LoadAsksOnlyPassableTiles) {
  EXPECT_THAT(Reply(0, {"load", "hall", "--rate", "500", "--duration", "100ms"}),
              Has({{"answered", "50"}, {"found", "50"}}));
}

TEST_F(GridCliTest, StaticScenarios) {
  std::string many = "version 1\n";
  for (int i = 0; i < 1001; ++i) many += "0\tmaps/old hall.map\t5\t3\t0\t0\t3\t0\t6.41421\n";
  const RunResult right = Scenario("hall", many);
  EXPECT_THAT(right, Exits(0, HasSubstr(R"({"checked":1001,"wrong":0,"blocked":0,)")));
  EXPECT_GT(std::stod(ParseJson(right.out).at("search_seconds")), 0);

  const std::string rows = "version 1.0\n0 m 5 3 0 0 3 0 6.41\n0 m 5 3 4 1 0 0 5\n";
  const RunResult blocked = Scenario("hall", rows);
  EXPECT_THAT(blocked, Exits(0, HasSubstr(R"({"checked":2,"wrong":0,"blocked":1,)")));
  EXPECT_THAT(blocked.err, HasSubstr("a.scen:3: 4,1 to 0,0: the start is blocked"));
  const RunResult wrong = Scenario("hall", rows + "0 m 5 3 0 0 3 0 6.42\n0 m 5 3 0 0 2 0 2\n");
  EXPECT_THAT(wrong, Exits(1, HasSubstr(R"({"checked":4,"wrong":2,"blocked":1,)")));
  EXPECT_THAT(wrong.err, HasSubstr("a.scen:4: 0,0 to 3,0: got 6.414214, expected 6.42"));

  EXPECT_THAT(Scenario("hall", "version 1\n0 m 9 9 0 0 8 0 8\n"), Fails("a.scen:2: .*5 by 3"));
  ImportSample("valley.json");
  EXPECT_THAT(Scenario("valley", rows), Fails("not a grid"));
}

TEST_F(GridCliTest, DynamicScenarios) {
  files_.Write("a.patch",
               "type patch\npatches 2\npatch 0\nheight 2\nwidth 1\nmap\n@\n@\n"
               "patch 1\nheight 1\nwidth 1\nmap\n.\n");
  const std::string scenario =
      "version 2\nheight 2\nwidth 3\ncost 1 octile\npatch a.patch\ncommands\n"
      "Q 0 0 0 2 0 2\nP 1 0 1 0\nQ 1 0 0 2 0 -1\nP 2 1 1 1\nQ 2 0 0 2 0 4\n";
  EXPECT_THAT(Scenario("yard", scenario),
              Exits(0, HasSubstr(R"({"checked":3,"wrong":0,"blocked":0,"edits":2,)")));
  EXPECT_THAT(Export("yard", "yard.map"), testing::EndsWith("map\n.@.\n...\n"));
  EXPECT_THAT(Scenario("other", scenario + "Q 2 0 0 2 0 -1\n"),
              Exits(1, HasSubstr(R"("wrong":1)")));

  EXPECT_THAT(Scenario("hall", scenario), Fails("already exists"));
  EXPECT_EQ(Export("hall", "out.map"), kHall);
  EXPECT_THAT(Scenario("bad", scenario + "P 3 0 0 1\n"), Fails("a.scen:12: .*off the map"));
  EXPECT_THAT(Cli({"describe", "bad"}), Fails("bad"));
}

TEST_F(GridCliTest, Render) {
  EXPECT_THAT(Cli({"render", "hall", "0,0", "3,0", "--output", files_.Path("hall.svg")}), Exits(0));
  EXPECT_THAT(ReadFile(files_.Path("hall.svg")), HasSubstr("<svg"));
  EXPECT_THAT(Cli({"render", "hall", "0,0", "2,0"}), Exits(1));
  EXPECT_THAT(Cli({"render", "hall", "--floor", "1"}), Fails("floor"));
}

}  // namespace
}  // namespace waypost::test
