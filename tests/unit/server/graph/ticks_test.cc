#include "server/graph/ticks.h"

#include <cmath>
#include <limits>

#include "gtest/gtest.h"
#include "tests/unit/server/model.h"

namespace waypost {
namespace {

TEST(TickScaleTest, TakesNoiseAsAWholeNumber) {
  const TickScale scale;
  EXPECT_EQ(*scale.ToTicks(0.3) + *scale.ToTicks(1.9) + *scale.ToTicks(-2.2), 0);
  EXPECT_EQ(*scale.ToTicks(0.1 + 0.2), 300'000);
  EXPECT_EQ(*scale.ToTicks(1000.1 - 1000), 100'000);
}

TEST(TickScaleTest, RoundsAnythingElseUp) {
  const TickScale scale;
  EXPECT_EQ(*scale.ToTicks(1.0000001), 1'000'001);
  EXPECT_EQ(*scale.ToTicks(-1.0000009), -1'000'000);
  EXPECT_EQ(*scale.ToTicks(1000000000.0000004), 1'000'000'000'000'001);
  EXPECT_EQ(*scale.ToTicks(1e-300), 1);
  EXPECT_EQ(*scale.ToTicks(-1e-300), 0);
  EXPECT_EQ(*scale.ToTicks(0), 0);
}

TEST(TickScaleTest, GivesBackTheCostThatWasTyped) {
  EXPECT_EQ(TickScale().ToCost(2'200'000), 2.2);
  test::Random random(1);
  for (const double tick : {1e-6, 0.001, 0.25, 0.3, 1.0, 60.0}) {
    const TickScale scale = *TickScale::Create(tick);
    for (int i = 0; i < 10'000; ++i) {
      const Ticks limit = Ticks{1} << random.Between(0, 50);
      const Ticks ticks = random.Between(-limit, limit);
      ASSERT_EQ(*scale.ToTicks(scale.ToCost(ticks)), ticks) << "tick " << tick;
    }
  }
}

TEST(TickScaleTest, RefusesWhatItCannotHoldExactly) {
  const TickScale scale = *TickScale::Create(1);
  EXPECT_EQ(*scale.ToTicks(0x1p53), kMaxTicks);
  for (const double cost : {0x1p53 + 2, -0x1p53 - 2, std::nan(""), HUGE_VAL, -HUGE_VAL}) {
    EXPECT_TRUE(absl::IsInvalidArgument(scale.ToTicks(cost).status())) << cost;
  }
  EXPECT_EQ(*scale.ToTotal(kMaxTicks), 0x1p53);
  EXPECT_TRUE(absl::IsOutOfRange(scale.ToTotal(kMaxTicks + 1).status()));
  for (const double tick : {0.0, -1.0, 1e-16, 1e16, std::nan("")}) {
    EXPECT_FALSE(TickScale::Create(tick).ok()) << tick;
  }
}

}  // namespace
}  // namespace waypost
