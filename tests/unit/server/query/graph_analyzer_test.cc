// Every analysis against brute force, on each kind of graph and across edits.

#include "server/query/graph_analyzer.h"

#include <atomic>
#include <functional>
#include <latch>
#include <set>
#include <thread>

#include "gtest/gtest.h"
#include "server/graph/apply.h"
#include "server/kinds/arc_view.h"
#include "server/kinds/general/general_world.h"
#include "tests/unit/server/random_world.h"

namespace waypost {
namespace {

using Numbers = std::vector<std::uint32_t>;

// Works by vertex, from a matrix of textbook costs.
class Checker {
 public:
  Checker(const World& world, ResultCache& cache, test::Random& random)
      : analyzer_(world, cache, never_), random_(random), numbering_(*analyzer_.GetNumbering()) {
    const test::Model model = test::ModelOf(world);
    std::map<NodeId, Vertex> vertices;
    for (const auto& [id, node] : model.nodes) {
      EXPECT_EQ(world.GetNodeId(NodeOf(size_)), id);
      vertices[id] = size_++;
      auto& row = costs_.emplace_back();
      for (const auto& [to, cost] : model.CostsFrom(id)) row.push_back(cost);
    }
    for (const auto& [ends, cost] : model.edges)
      arcs_.emplace_back(vertices.at(std::get<0>(ends)), vertices.at(std::get<1>(ends)));
  }

  void CheckPairs() {
    const auto matrix = *analyzer_.GetAllPairs();
    const auto closure = *analyzer_.GetClosure();
    const auto labels = *analyzer_.GetLabels();
    SearchTree forward, backward;
    bool spoiled = false;
    for (Vertex from = 0; from < size_; ++from) {
      ASSERT_TRUE(std::ranges::equal(matrix->Row(from), costs_[from]));
      ASSERT_EQ(*analyzer_.FindCostsFrom(NodeOf(from)), costs_[from]);
      spoiled |= costs_[from][from] < 0;
      std::vector<NodeIndex> downstream, upstream;
      for (Vertex to = 0; to < size_; ++to) {
        ASSERT_EQ((closure->Row(from)[to / 8] >> to % 8 & 1) != 0, Reaches(from, to));
        ASSERT_EQ(*labels->labels.Reaches(from, to, {}, forward, backward), Reaches(from, to));
        if (Reaches(from, to)) downstream.push_back(NodeOf(to));
        if (Reaches(to, from)) upstream.push_back(NodeOf(to));
      }
      ASSERT_EQ(*analyzer_.FindReachable(std::array{NodeOf(from)}, false), downstream);
      ASSERT_EQ(*analyzer_.FindReachable(std::array{NodeOf(from)}, true), upstream);
    }
    ASSERT_EQ(analyzer_.FindNegativeCycle(std::nullopt)->empty(), !spoiled);
  }

  void CheckComponents() {
    const Numbers strong = Renumber([&](Vertex v) { return LowestWith(v); });
    ASSERT_EQ((*analyzer_.GetComponents())->labels, strong);
    Numbers lowest = Renumber(std::identity());
    std::set<std::pair<Vertex, Vertex>> condensed;
    for (Vertex round = 0; round < size_; ++round) {
      for (const auto& [a, b] : arcs_) {
        lowest[a] = lowest[b] = std::min(lowest[a], lowest[b]);
        if (strong[a] != strong[b]) condensed.emplace(strong[a], strong[b]);
      }
    }
    ASSERT_EQ((*analyzer_.GetComponents(true))->labels,
              Renumber([&](Vertex v) { return lowest[v]; }));
    std::vector<std::pair<Vertex, Vertex>> found;
    const auto append = [&](Vertex a, Vertex b) { found.emplace_back(a, b); };
    ASSERT_TRUE((*analyzer_.GetCondensation())->ForEachArc({}, append).ok());
    ASSERT_TRUE(std::ranges::equal(found, condensed));
  }

  void CheckEdgeClasses() {
    std::vector<EdgeClass> classes(arcs_.size());
    std::map<Vertex, std::set<Vertex>> ancestors;
    const std::function<void(Vertex)> visit = [&](Vertex tail) {
      ancestors[tail].insert(tail);
      for (std::size_t i = 0; i < arcs_.size(); ++i) {
        const Vertex head = arcs_[i].second;
        if (arcs_[i].first != tail) continue;
        classes[i] = !ancestors.contains(head)        ? EdgeClass::kTree
                     : ancestors[tail].contains(head) ? EdgeClass::kBack
                     : ancestors[head].contains(tail) ? EdgeClass::kForward
                                                      : EdgeClass::kCross;
        if (classes[i] != EdgeClass::kTree) continue;
        ancestors[head] = ancestors[tail];
        visit(head);
      }
    };
    for (Vertex root = 0; root < size_; ++root) {
      if (!ancestors.contains(root)) visit(root);
    }
    ASSERT_EQ((*analyzer_.GetEdgeClasses())->classes, classes);
  }

  void CheckOrder() {
    OrderQuery query{.reversed = random_.OneIn(2), .every_cycle = random_.OneIn(2)};
    std::set<Vertex> wanted;
    for (int i = size_ == 0 ? 0 : random_.Between(0, 2); i > 0; --i) {
      const Vertex target = random_.Between(0, size_ - 1);
      query.targets.push_back(NodeOf(target));
      for (Vertex v = 0; v < size_; ++v) {
        if (query.reversed ? Reaches(target, v) : Reaches(v, target)) wanted.insert(v);
      }
    }
    for (Vertex v = 0; query.targets.empty() && v < size_; ++v) wanted.insert(v);
    std::set<Vertex> tangles;
    for (const auto& [a, b] : arcs_) {
      if (wanted.contains(a) && Reaches(b, a)) tangles.insert(LowestWith(a));
    }
    const OrderOrCycles found = *analyzer_.FindOrder(query);
    ASSERT_EQ(found.is_cyclic, !tangles.empty());
    if (!found.is_cyclic) return CheckLevels(query.reversed, wanted, found);
    ASSERT_EQ(found.sizes.size(), query.every_cycle ? tangles.size() : 1);
    std::span<const NodeIndex> rest = found.nodes;
    for (const std::uint32_t length : found.sizes) {
      const auto cycle = std::exchange(rest, rest.subspan(length)).first(length);
      ASSERT_EQ(LowestWith(numbering_->vertices[cycle[0]]),
                tangles.extract(tangles.begin()).value());
      ASSERT_EQ(std::set(cycle.begin(), cycle.end()).size(), length);
      for (std::size_t i = 0; i < length; ++i) {
        const auto& vertices = numbering_->vertices;
        const std::pair arc(vertices[cycle[i]], vertices[cycle[(i + 1) % length]]);
        ASSERT_TRUE(std::ranges::binary_search(arcs_, arc));
      }
    }
  }

 private:
  void CheckLevels(bool reversed, const std::set<Vertex>& wanted, const OrderOrCycles& found) {
    Numbers levels(size_);
    for (Vertex round = 0; round < size_; ++round) {
      for (auto [a, b] : arcs_) {
        if (reversed) std::swap(a, b);
        levels[b] = std::max(levels[b], levels[a] + 1);
      }
    }
    OrderOrCycles expected;
    while (expected.nodes.size() < wanted.size()) {
      expected.sizes.push_back(0);
      for (const Vertex v : wanted) {
        if (levels[v] + 1 != expected.sizes.size()) continue;
        expected.nodes.push_back(NodeOf(v));
        ++expected.sizes.back();
      }
    }
    ASSERT_EQ(found.nodes, expected.nodes);
    ASSERT_EQ(found.sizes, expected.sizes);
  }

  NodeIndex NodeOf(Vertex vertex) const { return numbering_->nodes.at(vertex); }
  bool Reaches(Vertex from, Vertex to) const { return costs_[from][to] != kUnreachable; }
  Vertex LowestWith(Vertex vertex) const {
    Vertex lowest = 0;
    while (!Reaches(lowest, vertex) || !Reaches(vertex, lowest)) ++lowest;
    return lowest;
  }
  Numbers Renumber(auto key) const {
    std::map<Vertex, std::uint32_t> numbers;
    Numbers labels;
    for (Vertex v = 0; v < size_; ++v)
      labels.push_back(numbers.emplace(key(v), numbers.size()).first->second);
    return labels;
  }

  Deadline never_;
  GraphAnalyzer analyzer_;
  test::Random& random_;
  std::shared_ptr<const Numbering> numbering_;
  Vertex size_ = 0;
  std::vector<std::vector<Ticks>> costs_;
  std::vector<std::pair<Vertex, Vertex>> arcs_;
};

class GraphAnalyzerTest : public testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(Seeds, GraphAnalyzerTest, testing::Range(0, 36));

TEST_P(GraphAnalyzerTest, AgreesWithBruteForceAfterEveryEdit) {
  const int seed = GetParam();
  test::Random random(seed);
  test::RandomWorld world(seed, static_cast<test::Kind>(seed % 3),
                          seed % 2 ? test::Costs::kSomeNegativeCycles : test::Costs::kMostlyZero);
  ResultCache cache(seed % 4 == 0 ? 50'000 : 1 << 30);
  WorldPtr version = world.Build();
  for (int step = 0; step < 5 && !HasFailure(); ++step) {
    SCOPED_TRACE(testing::Message() << "step " << step);
    Checker checker(*version, cache, random);
    checker.CheckPairs();
    checker.CheckComponents();
    checker.CheckEdgeClasses();
    for (int i = 0; i < 12; ++i) checker.CheckOrder();
    ASSERT_LE(cache.bytes(), cache.capacity());
    version = test::EditWorld(*version, [&](WorldEditor& editor) { world.Change(editor); });
  }
}

struct Sized {
  std::size_t bytes() const { return size; }
  std::size_t size;
};

TEST(ResultCacheTest, ComputesOnceForCallersAtOnceAndForgetsWithTheGraph) {
  ResultCache cache(1 << 20);
  WorldPtr world = CreateGeneralWorld({});
  std::atomic<int> runs = 0;
  std::latch started(8);
  std::vector<std::jthread> callers(8);
  for (std::jthread& caller : callers) {
    caller = std::jthread([&] {
      started.count_down();
      const auto compute = [&] {
        started.wait();
        return Sized{100U + runs++};
      };
      EXPECT_EQ((*cache.Get<Sized>(*world, "a", {}, compute))->size, 100);
    });
  }
  callers.clear();
  EXPECT_EQ(runs, 1);
  cache.Sweep();
  EXPECT_NE(cache.Peek<Sized>(*world, "a"), nullptr);
  world.reset();
  cache.Sweep();
  EXPECT_EQ(cache.bytes(), 0);
}

TEST(ResultCacheTest, DropsTheLeastRecentlyUsedAndKeepsNoFailure) {
  ResultCache cache(1'000'000);
  const WorldPtr world = CreateGeneralWorld({});
  const auto get = [&](const char* kind, absl::StatusOr<Sized> result) {
    return cache.Get<Sized>(*world, kind, {}, [&] { return result; }).ok();
  };
  EXPECT_FALSE(get("a", absl::CancelledError("")));
  for (const char* kind : {"a", "b", "a", "c"}) EXPECT_TRUE(get(kind, Sized{400'000}));
  EXPECT_TRUE(get("huge", Sized{2'000'000}));
  const auto held = cache.Get<Sized>(*world, "held", {}, [] { return Sized{2'000'000}; });
  EXPECT_EQ(cache.Peek<Sized>(*world, "held"), *held);
  for (const auto& [kind, kept] :
       {std::pair("a", true), {"b", false}, {"c", true}, {"huge", false}})
    EXPECT_EQ(cache.Peek<Sized>(*world, kind) != nullptr, kept) << kind;
}

}  // namespace
}  // namespace waypost
