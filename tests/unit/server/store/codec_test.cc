#include "server/store/codec.h"

#include <cmath>
#include <functional>

#include "gmock/gmock.h"
#include "server/kinds/general/general_world.h"
#include "server/kinds/part.pb.h"
#include "tests/unit/server/store/store_model.h"

namespace waypost::test {
namespace {

using Parts = std::vector<std::string>;

Parts ToParts(const auto& value) {
  Parts parts;
  const auto sink = [&](std::string part) {
    parts.push_back(std::move(part));
    return absl::OkStatus();
  };
  EXPECT_EQ(Encode(value, sink), absl::OkStatus());
  return parts;
}
Parts ToParts(const WorldPtr& world) { return ToParts(*world); }
absl::StatusOr<WorldPtr> ToGraph(const Parts& parts) {
  return DecodeWorld(parts.size(), [&](std::size_t i) { return parts.at(i); });
}
absl::StatusOr<Delta> ToDelta(const Parts& parts) {
  return DecodeDelta(parts.size(), [&](std::size_t i) { return parts.at(i); });
}

TEST(CodecTest, RoundTripsRandomGraphsAndDeltas) {
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    SCOPED_TRACE(seed);
    const WorldPtr graph =
        CreateGeneralWorld(RandomModel(seed, static_cast<Costs>(seed % 6), 200).Build());
    EXPECT_EQ(Items::Of(ToGraph(ToParts(graph)).value()), Items::Of(graph));

    Random random(seed);
    Items items = Ring(3);
    Delta all;
    for (std::uint64_t i = 0; i < seed; ++i) {
      const Delta delta = RandomDelta(items, random);
      items.Apply(delta);
      all = Compose(all, delta);
    }
    EXPECT_EQ(ToDelta(ToParts(all)).value(), all);
  }
}

TEST(CodecTest, KeepsTheTickAndExtremeValues) {
  GeneralBuilder builder(TickScale::Create(0.25).value());
  const NodeId last{UINT64_MAX};
  const NodeId middle{std::uint64_t{1} << 63};
  ASSERT_OK(builder.AddNode({last, std::string("\0\xff", 2), Position{-1e308, 5e-324, 0}}));
  ASSERT_OK(builder.AddEdge({last, NodeId{0}, UINT32_MAX, -kMaxTicks}));
  ASSERT_OK(builder.AddEdge({NodeId{0}, middle, 0, kMaxTicks}));
  const WorldPtr graph = std::move(builder).BuildWorld().value();
  const WorldPtr decoded = ToGraph(ToParts(graph)).value();
  EXPECT_EQ(Items::Of(decoded), Items::Of(graph));
  EXPECT_EQ(decoded->scale().tick(), 0.25);
  EXPECT_EQ(Items::Of(ToGraph(ToParts(Items().Build())).value()), Items());
}

TEST(CodecTest, CutsLargeValuesIntoCompressedParts) {
  Items items = Ring(2500);
  Delta delta;
  for (auto& [id, node] : items.nodes) {
    node.name = std::string(kMaxNodeNameBytes, 'a' + Number(id) % 26);
    delta.nodes.push_back({Verb::kReplace, node});
  }
  const Parts parts = ToParts(items.Build());
  EXPECT_THAT(parts, testing::SizeIs(3));
  EXPECT_THAT(parts, testing::Each(testing::SizeIs(testing::Lt(50'000U))));
  EXPECT_EQ(Items::Of(ToGraph(parts).value()), items);
  EXPECT_EQ(ToDelta(ToParts(delta)).value(), delta);
  EXPECT_TRUE(absl::IsDataLoss(ToGraph({parts[0], parts[2]}).status()));
  EXPECT_TRUE(absl::IsDataLoss(ToGraph({parts[1], parts[0], parts[2]}).status()));
}

TEST(CodecTest, KeepsItsFormat) {
  const Delta delta{{.edges = {{Verb::kReplace, {NodeId{5}, NodeId{3}, 2, 7}}}}};
  const std::string bytes("\0\x1a\x0f\x0a\1\1\x12\1\x0a\x1a\1\3\x22\1\2\x2a\1\x0e", 18);
  EXPECT_EQ(ToParts(delta), Parts{bytes});
}

TEST(CodecTest, RefusesInvalidParts) {
  Items items = Ring(2);
  items.nodes[NodeId{0}].position = Position{1, 2, 3};
  stored::Part sound;
  ASSERT_TRUE(sound.ParseFromString(ToParts(items.Build())[0].substr(1)));
  const std::function<void(stored::Part&)> faults[] = {
      [](auto& part) { part.set_tick(-1); },
      [](auto& part) { part.mutable_nodes()->add_id_gaps(1); },
      [](auto& part) { part.mutable_nodes()->set_id_gaps(1, 0); },
      [](auto& part) { part.mutable_nodes()->set_verbs(0, 3); },
      [](auto& part) { part.mutable_nodes()->set_name_sizes(0, 9); },
      [](auto& part) { part.mutable_nodes()->set_positioned(1, true); },
      [](auto& part) { part.mutable_nodes()->set_coordinates(0, NAN); },
      [](auto& part) { part.mutable_edges()->clear_keys(); },
      [](auto& part) { part.mutable_edges()->set_costs(0, kMaxTicks + 1); },
      [](auto& part) { part.mutable_edges()->set_to_gaps(0, 7); },
      [](auto& part) {  // A chunk, in a general graph.
        part.mutable_chunks()->add_verbs(0);
        part.mutable_chunks()->add_id_gaps(0);
      },
      [](auto& part) {  // A node that is off its grid.
        part.clear_edges();
        stored::Grid& grid = *part.mutable_grid();
        grid.set_width(1);
        grid.set_height(1);
        grid.set_floors(1);
        grid.set_symbols(".");
        grid.add_costs(1);
      },
  };
  for (const auto& fault : faults) {
    SCOPED_TRACE(&fault - faults);
    stored::Part part = sound;
    fault(part);
    EXPECT_TRUE(absl::IsDataLoss(ToGraph({'\0' + part.SerializeAsString()}).status()));
  }
  const Change<Node> change{Verb::kAdd, {}};
  for (const Parts& parts : {Parts{}, Parts{""}, Parts{"\2"}, Parts{"\1junk"},
                             ToParts(items.Build()), ToParts(Delta{{.nodes = {change, change}}})}) {
    EXPECT_TRUE(absl::IsDataLoss(ToDelta(parts).status()));
  }
}

}  // namespace
}  // namespace waypost::test
