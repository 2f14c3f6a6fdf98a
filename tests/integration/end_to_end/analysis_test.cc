// The commands that analyse a whole graph.

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "tests/integration/end_to_end/cli_fixture.h"

namespace waypost::test {
namespace {

using testing::AllOf;
using testing::EndsWith;
using testing::StartsWith;

class AnalysisTest : public CliTest {
 protected:
  // Makes the graph "g". Ids follow the order of the names.
  void Draw(const std::string& edges) {
    const std::string file = files_.Write("g.dot", "digraph {" + edges + "}");
    ASSERT_THAT(Cli({"import", "g", file, "--replace"}), Exits(0));
  }
};

TEST_F(AnalysisTest, OrdersInLevelsInReverseAndForTargets) {
  Draw("a -> b; a -> c; b -> d; c -> d; c -> e");
  EXPECT_THAT(Cli({"order", "g", "--levels"}),
              Exits(0, "level 0: a\nlevel 1: b, c\nlevel 2: d, e\n"));
  EXPECT_THAT(Cli({"order", "g", "--reverse"}), Exits(0, "d\ne\nb\nc\na\n"));
  EXPECT_THAT(Cli({"order", "--target", "b", "--target", "e", "g"}), Exits(0, "a\nb\nc\ne\n"));
  EXPECT_THAT(Cli({"order", "g", "--target", "nobody"}), Fails("nobody"));
}

TEST_F(AnalysisTest, NamesACycleOfEachTangleAndNothingDownstream) {
  Draw("s -> a -> b -> a; b -> c -> c -> d");
  EXPECT_THAT(Cli({"order", "g", "--all-cycles"}),
              Exits(1,
                    "No order exists, because of these 2 separate cycles (version 1):\n"
                    "A cycle of 2 edges:\n  a -> b (cost 1)\n  b -> a (cost 1)\n"
                    "A cycle of 1 edge:\n  c -> c (cost 1)\n"));
  EXPECT_THAT(Cli({"order", "g", "--target", "s"}), Exits(0, "s\n"));
}

TEST_F(AnalysisTest, ListsComponentsAndEdgeClasses) {
  Draw("a -> b -> a; b -> c; a -> c; d -> c; e -> f");
  EXPECT_THAT(
      Cli({"components", "g", "--condensation"}),
      Exits(0, AllOf(StartsWith("component 0 (2 nodes): a, b\ncomponent 1 (1 node): c\n"),
                     EndsWith("f\n0 (a, ...) -> 1 (c)\n2 (d) -> 1 (c)\n3 (e) -> 4 (f)\n"))));
  EXPECT_THAT(Cli({"components", "g", "--weak"}),
              Exits(0, "component 0 (4 nodes): a, b, c, d\ncomponent 1 (2 nodes): e, f\n"));
  EXPECT_THAT(Cli({"classify-edges", "g"}), Exits(0,
                                                  "a -> b: tree\na -> c: forward\nb -> a: back\nb "
                                                  "-> c: tree\nd -> c: cross\ne -> f: tree\n"));
}

TEST_F(AnalysisTest, ListsWhatIsDownstreamOrUpstream) {
  Draw("a -> b -> c; d -> c; e -> f");
  EXPECT_THAT(Cli({"reach", "g", "--downstream", "b", "--downstream", "e"}),
              Exits(0, "b\nc\ne\nf\n"));
  EXPECT_THAT(Cli({"reach", "g", "--upstream", "c"}), Exits(0, "a\nb\nc\nd\n"));
  EXPECT_THAT(Cli({"reach", "g", "--upstream", "c", "--downstream", "a"}), Fails("excludes"));
  EXPECT_THAT(Cli({"reach", "g", "a", "b", "--upstream", "c"}), Fails("no FROM"));
}

TEST_F(AnalysisTest, TellsFiniteCostsFromBothInfinities) {
  const std::string file = files_.Write("g.csv", "from,to,cost\na,b,1.5\nb,c,1\nc,c,-1\nd,a,-2\n");
  ASSERT_THAT(Cli({"import", "g", file}), Exits(0));
  EXPECT_THAT(
      Cli({"costs", "g", "a"}),
      Exits(1, "a: 0\nb: 1.5\nc: no finite cost, because of a negative cycle\nd: unreachable\n"));
  EXPECT_THAT(Reply(1, {"costs", "g", "a"}), Has({{"costs", R"([0,1.5,"-Infinity","Infinity"])"}}));
  EXPECT_THAT(Cli({"all-pairs", "g"}), Exits(1,
                                             "\ta\tb\tc\td\n"
                                             "a\t0\t1.5\t-inf\tinf\n"
                                             "b\tinf\t0\t-inf\tinf\n"
                                             "c\tinf\tinf\t-inf\tinf\n"
                                             "d\t-2\t-0.5\t-inf\t0\n"));
  EXPECT_THAT(Cli({"all-pairs", "g", "--closure"}), Exits(0, "a: b, c\nb: c\nc:\nd: a, b, c\n"));
  EXPECT_THAT(Replies(0, {"all-pairs", "g", "--closure"}).back(),
              Has({{"closure_rows", R"(["Bw==","Bg==","BA==","Dw=="])"}}));
}

TEST_F(AnalysisTest, AGridHasACycleAndNamesItsTiles) {
  const std::string map = files_.Write("g.map", "type octile\nheight 1\nwidth 4\nmap\n..@.\n");
  ASSERT_THAT(Cli({"import", "g", map}), Exits(0));
  EXPECT_THAT(Cli({"order", "g"}),
              Exits(1, EndsWith("  0,0 -> 1,0 (cost 1)\n  1,0 -> 0,0 (cost 1)\n")));
  EXPECT_THAT(Cli({"costs", "g", "0,0"}), Exits(0, "0,0: 0\n1,0: 1\n3,0: unreachable\n"));
}

// A chain through the nodes 1 to kNodes.
class LongGraphTest : public CliTest {
 protected:
#ifdef __SANITIZE_ADDRESS__
  static constexpr int kNodes = 70'000;  // Still past both limits of all-pairs.
#else
  static constexpr int kNodes = 1'000'000;
#endif

  void Import(const std::string& more_edges) {
    const auto edge = [](int i) { return absl::StrCat(i, ",", i + 1, ",1\n"); };
    const std::string csv = "from,to,cost\n" + Each(1, kNodes - 1, edge) + more_edges;
    ASSERT_THAT(Cli({"import", "g", files_.Write("g.csv", csv)}), Exits(0));
  }

  static std::string Each(int first, int last, const auto& item) {
    std::string text;
    for (int i = first; i <= last; ++i) text += item(i);
    return text;
  }

  // Unlike a matcher, does not print megabytes when it fails.
  void ExpectEnding(const std::vector<std::string>& args, int status, const std::string& ending) {
    const RunResult result = Cli(args);
    EXPECT_EQ(result.exit_status, status) << args[0] << ": " << result.err;
    EXPECT_TRUE(result.out.ends_with(ending)) << args[0] << ": " << result.out.substr(0, 200);
  }

  const std::string last_ = absl::StrCat(kNodes);
  const std::string nodes_ = Each(1, kNodes, [](int i) { return absl::StrCat(i, "\n"); });
  const std::string one_component_ =
      absl::StrCat("component 0 (", kNodes, " nodes): 1",
                   Each(2, kNodes, [](int i) { return absl::StrCat(", ", i); }), "\n");
  const std::string tree_ =
      Each(1, kNodes - 1, [](int i) { return absl::StrCat(i, " -> ", i + 1, ": tree\n"); });
};

TEST_F(LongGraphTest, AChainGetsEveryAnswer) {
  Import("");
  ExpectEnding({"order", "g"}, 0, nodes_);
  ExpectEnding({"order", "g", "--levels", "--reverse", "--target", "1"}, 0,
               absl::StrCat("\nlevel ", kNodes - 1, ": 1\n"));
  ExpectEnding({"components", "g", "--weak"}, 0, one_component_);
  ExpectEnding({"components", "g", "--condensation"}, 0,
               absl::StrCat(" -> ", kNodes - 1, " (", kNodes, ")\n"));
  ExpectEnding({"classify-edges", "g"}, 0, tree_);
  ExpectEnding({"reach", "g", "--upstream", last_}, 0, nodes_);
  ExpectEnding({"reach", "g", last_, "1"}, 1, "unreachable  (version 1)\n");
  ExpectEnding({"costs", "g", "1"}, 0,
               Each(1, kNodes, [](int i) { return absl::StrCat(i, ": ", i - 1, "\n"); }));
  ExpectEnding({"negative-cycle", "g"}, 0, "No negative cycle (version 1).\n");
  EXPECT_THAT(Cli({"all-pairs", "g"}), Fails("8,?192"));
  EXPECT_THAT(Cli({"all-pairs", "g", "--closure"}), Fails("65,?536"));
}

TEST_F(LongGraphTest, ANegativeRingGetsEveryAnswer) {
  Import(absl::StrCat(kNodes, ",1,", -kNodes, "\n"));
  const std::string ring =
      absl::StrCat(Each(1, kNodes - 1,
                        [](int i) { return absl::StrCat("  ", i, " -> ", i + 1, " (cost 1)\n"); }),
                   "  ", kNodes, " -> 1 (cost ", -kNodes, ")\n");
  ExpectEnding({"order", "g", "--all-cycles"}, 1, ring);
  ExpectEnding({"negative-cycle", "g"}, 1, "total -1 (version 1):\n" + ring);
  ExpectEnding({"components", "g", "--condensation"}, 0, one_component_);
  ExpectEnding({"classify-edges", "g"}, 0, tree_ + last_ + " -> 1: back\n");
  ExpectEnding({"reach", "g", "--downstream", last_}, 0, nodes_);
  ExpectEnding({"reach", "g", last_, "2"}, 0, ": reachable  (version 1)\n");
  ExpectEnding({"costs", "g", "1"}, 1, last_ + ": no finite cost, because of a negative cycle\n");
}

}  // namespace
}  // namespace waypost::test
