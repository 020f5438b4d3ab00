#include "math/sampler.h"

#include <gtest/gtest.h>

#include <array>
#include <set>

#include "support/statistics.h"

namespace motu {
namespace {

TEST(Sampler, EveryAlignedPowerOfTwoRunFillsEveryElementaryInterval) {
  for (std::uint32_t trial = 0; trial < 12; ++trial) {
    for (int bits = 0; bits <= 10; ++bits) {
      const std::uint32_t count = 1u << bits, first = trial % 3 * 1000 * count;
      const auto sampler = [&](std::uint32_t i) { return Sampler{pixel_seed(3, 5, trial), first + i}; };
      std::set<int> strata;
      for (std::uint32_t i = 0; i < count; ++i) strata.insert(static_cast<int>(sampler(i).get1(trial) * count));
      ASSERT_EQ(strata.size(), count);
      ASSERT_LT(*strata.rbegin(), static_cast<int>(count));
      for (int x_bits = 0; x_bits <= bits; ++x_bits) {
        std::vector<int> boxes(count);
        for (std::uint32_t i = 0; i < count; ++i) {
          const Vec2 u = sampler(i).get2(trial);
          const int x = static_cast<int>(u.x * (1 << x_bits)), y = static_cast<int>(u.y * (count >> x_bits));
          ASSERT_EQ(++boxes.at(y << x_bits | x), 1) << count << " points, " << x_bits << " bits of x";
        }
      }
    }
  }
}

TEST(Sampler, StaysBelowOne) {
  EXPECT_EQ(unit_float(0xffffffffu), below_one);
  EXPECT_EQ(unit_float(0u), 0.f);
}

/// Pearson's test, on an 8x8 grid, that `point(x, y)` is uniform over the pixels of a picture.
template <class Point>
bool is_uniform_over_pixels(const Point& point) {
  constexpr int side = 128;
  constexpr double expected = side * side / 64.0;
  std::array<int, 64> counts{};
  for (int i = 0; i < side * side; ++i) {
    const Vec2 u = point(i % side, i / side);
    ++counts.at(static_cast<int>(u.x * 8) * 8 + static_cast<int>(u.y * 8));
  }
  double statistic = 0;
  for (const int count : counts) statistic += (count - expected) * (count - expected) / expected;
  return statistic < 131;  // With 63 degrees of freedom, a false alarm once in a million.
}

TEST(Sampler, DimensionsPixelsAndSeedsAreIndependent) {
  for (const std::uint32_t index : {0u, 1u, 6u, 1000u}) {
    const auto at = [&](int x, int y, std::uint32_t seed = 0) { return Sampler{pixel_seed(x, y, seed), index}; };
    EXPECT_TRUE(is_uniform_over_pixels([&](int x, int y) { return at(x, y).get2(0); }));
    EXPECT_TRUE(is_uniform_over_pixels([&](int x, int y) { return Vec2{at(x, y).get1(0), at(x, y).get2(1).x}; }));
    EXPECT_TRUE(is_uniform_over_pixels([&](int x, int y) { return Vec2{at(x, y).get2(2).y, at(x, y).get2(10).y}; }));
    EXPECT_TRUE(is_uniform_over_pixels([&](int x, int y) { return Vec2{at(x, y).get1(0), at(x + 1, y).get1(0)}; }));
    EXPECT_TRUE(is_uniform_over_pixels([&](int x, int y) { return Vec2{at(x, y).get1(1), at(x, y + 1).get1(0)}; }));
    EXPECT_TRUE(is_uniform_over_pixels([&](int x, int y) { return Vec2{at(x, y).get1(0), at(x, y, 1).get1(0)}; }));
    EXPECT_FALSE(is_uniform_over_pixels([&](int x, int y) { return Vec2{at(x, y).get1(0), at(x, y).get2(0).x}; }));
  }
}

/// The variance, over pixels, of the mean of `count` values of `integrand(sampler)`, whose integral is 0.
template <class Integrand>
double variance_of_mean(std::uint32_t count, const Integrand& integrand) {
  testing::RunningMean squares;
  for (int pixel = 0; pixel < 1000; ++pixel) {
    double sum = 0;
    for (std::uint32_t i = 0; i < count; ++i) sum += integrand(Sampler{pixel_seed(pixel, 0, 0), i});
    squares.add(sum * sum / count / count);
  }
  return squares.mean();
}

TEST(Sampler, DimensionsStayUncorrelatedWithinAPixel) {
  // Independent points give 1 / (144 n). Dimensions that shared an order would not converge at all.
  for (const std::uint32_t other : {1u, 2u, 8u}) {
    const auto product = [&](const Sampler& s) { return (s.get2(0).x - 0.5) * (s.get2(other).x - 0.5); };
    EXPECT_LT(variance_of_mean(256, product), 2.0 / (144 * 256));
  }
}

TEST(Sampler, ConvergesAtTheRateOfOwenScrambling) {
  // Jittered strata give a variance of 1 / (12 n^3) for a ramp. Shifting the digits alone would give 1 / (12 n^2).
  constexpr double jittered = 1 / (12.0 * 256 * 256 * 256);
  EXPECT_LT(variance_of_mean(256, [](const Sampler& s) { return s.get1(4) - 0.5; }), 3 * jittered);
  EXPECT_LT(variance_of_mean(256, [](const Sampler& s) { return s.get2(5).y - 0.5; }), 3 * jittered);
}

}  // namespace
}  // namespace motu
