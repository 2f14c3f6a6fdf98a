#include "server/index/closure.h"

#include <array>
#include <vector>

#include "gtest/gtest.h"
#include "hwy/targets.h"
#include "tests/unit/server/model.h"

namespace waypost {
namespace {

template <typename T>
class KernelTest : public testing::Test {
 protected:
  // Runs `check` on each instruction set that this processor has.
  static void ForEachTargetAndSeed(void (*check)(test::Random&)) {
    for (const auto target : hwy::SupportedAndGeneratedTargets()) {
      hwy::SetSupportedTargetsForTest(target);
      for (int seed = 0; seed < 25; ++seed) {
        SCOPED_TRACE(testing::Message() << hwy::TargetName(target) << ", seed " << seed);
        test::Random random(seed);
        check(random);
      }
    }
    hwy::SetSupportedTargetsForTest(0);
  }
};
using Widths = testing::Types<std::int32_t, std::int64_t>;
TYPED_TEST_SUITE(KernelTest, Widths, );

TYPED_TEST(KernelTest, ClosureAgreesWithTextbookFloydWarshall) {
  this->ForEachTargetAndSeed([](test::Random& random) {
    const int size = random.Between(1, 90);
    const int pivots = random.Between(0, size);
    const Ticks lowest = random.Between(-8, 0);
    const bool symmetric = random.OneIn(3);
    Closure<TypeParam> closure(size);
    std::vector expected(size, std::vector(size, kUnreachable));
    for (int i = 0; i < size; ++i) expected[i][i] = 0;
    for (int edge = 0; edge < 2 * size; ++edge) {
      const int from = random.Between(0, size - 1), to = random.Between(0, size - 1);
      const Ticks cost = random.Between(lowest, 20);
      expected[from][to] = std::min(expected[from][to], cost);
      std::array<TypeParam, kKernelSlackBytes> run{};
      run[0] = cost;
      closure.OfferRun(from, to, std::span(run).first(1), -1);
      if (!symmetric) continue;
      expected[to][from] = expected[from][to];
      closure.Offer(to, from, cost, -1);
    }
    for (int k = 0; k < pivots; ++k) {
      const Ticks loop = expected[k][k] < 0 ? kNoFiniteCost : 0;
      for (auto& row : expected) {
        for (int j = 0; j < size; ++j) {
          row[j] = std::min(row[j], Chain(Chain(row[k], loop), expected[k][j]));
        }
      }
    }
    const int half = random.Between(0, pivots) / 16 * 16;
    ASSERT_TRUE(closure.Close(0, half, symmetric) && closure.Close(half, pivots, symmetric));
    for (int i = 0; i < size; ++i) {
      for (int j = 0; j < size; ++j) {
        ASSERT_EQ(Entry<TypeParam>::ToTicks(closure.costs(i)[j]), expected[i][j]);
        const int via = closure.vias(i)[j];
        if (i == j || via < 0 || !IsFinite(expected[i][j])) continue;
        ASSERT_EQ(expected[i][via] + expected[via][j], expected[i][j]);
      }
    }
  });
}

TYPED_TEST(KernelTest, MinPlusAgreesWithALoop) {
  using T = TypeParam;
  this->ForEachTargetAndSeed([](test::Random& random) {
    const std::size_t width = random.Between(1, 70);
    std::vector<T> rows(9 * width + kKernelSlackBytes);
    for (T& entry : rows) entry = random.Between(-Entry<T>::kMax, Entry<T>::kMax);
    std::vector<Term<T>> terms(random.Between(0, 9));
    std::vector<T> sums(width + kKernelSlackBytes, Entry<T>::kNone);
    std::vector<T> expected(width, Entry<T>::kNone);
    for (std::size_t i = 0; i < terms.size(); ++i) {
      terms[i] = {&rows[i * width], static_cast<T>(random.Between(0, Entry<T>::kMax))};
      for (std::size_t j = 0; j < width; ++j) {
        expected[j] = std::min<T>(expected[j], terms[i].offset + terms[i].row[j]);
      }
    }
    MinPlus(std::span<const Term<T>>(terms), width, sums.data());
    sums.resize(width);
    ASSERT_EQ(sums, expected);
  });
}

TYPED_TEST(KernelTest, ClosureReportsACostThatDoesNotFit) {
  for (const int excess : {0, 1}) {
    Closure<TypeParam> closure(3);
    closure.Offer(1, 0, Entry<TypeParam>::kMax, -1);
    closure.Offer(0, 2, excess, -1);
    EXPECT_EQ(closure.Close(0, 1), excess == 0);
  }
}

}  // namespace
}  // namespace waypost
