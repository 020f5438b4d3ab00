#include "progressive/pacer.h"

#include <gtest/gtest.h>

namespace motu {
namespace {

constexpr double window_pixels = 1e6;

/// Makes `frames` first frames of a scene whose whole window takes `seconds`, and returns the next choice.
int after(Pacer& pacer, int frames, double seconds, int cached = 0) {
  const auto choose = [&] { return pacer.choose(window_pixels, [&](int at) { return at == cached; }); };
  for (int i = 0; i < frames; ++i) {
    const int divisor = choose();
    const double share = 1. / (divisor * divisor);
    pacer.record(seconds * share, window_pixels * share);
  }
  return choose();
}

TEST(Pacer, TakesTheFinestSizeThatFits) {
  for (const auto& [seconds, divisor] :
       {std::pair{0.02, 1}, {0.1, 2}, {0.45, 4}, {2., 8}, {4.5, 8}, {9., 12}, {12., 16}, {1e4, 32}}) {
    Pacer pacer(0.03);
    EXPECT_EQ(after(pacer, 5, seconds), divisor) << seconds;
  }
}

TEST(Pacer, IgnoresAColdStartAndSpikes) {
  Pacer pacer(0.03);
  EXPECT_EQ(after(pacer, 1, 100), 8);
  EXPECT_EQ(after(pacer, 1, 0.1), 2);
  EXPECT_EQ(after(pacer, 5, 0.1), 2);
  EXPECT_EQ(after(pacer, 2, 100), 2);
  EXPECT_EQ(after(pacer, 2, 100), 8);
  EXPECT_GT(after(pacer, 1, 100), 8);
}

TEST(Pacer, HoldsItsChoiceNearALimitAndAllTheMoreIfThatIsCached) {
  Pacer pacer(0.03);
  EXPECT_EQ(after(pacer, 5, 0.45), 4);
  EXPECT_EQ(after(pacer, 5, 0.55), 4);
  EXPECT_EQ(after(pacer, 5, 0.9, 4), 4);
  EXPECT_EQ(after(pacer, 5, 0.1, 4), 4);
  EXPECT_EQ(after(pacer, 5, 1, 4), 6);
  EXPECT_EQ(after(pacer, 5, 0.1), 2);
}

TEST(Pacer, GivesUpAFineFrameThatIsFarTooSlow) {
  Pacer pacer(0.03);
  ASSERT_EQ(after(pacer, 5, 0.02), 1);
  EXPECT_FALSE(pacer.is_overrunning(0.02, 0));
  EXPECT_FALSE(pacer.is_overrunning(0.06, 0.8));
  EXPECT_TRUE(pacer.is_overrunning(0.06, 0.2));
  pacer.record_overrun(0.06, 0.2 * window_pixels);
  EXPECT_EQ(after(pacer, 0, 0), 8);
  EXPECT_FALSE(pacer.is_overrunning(10, 0));
  EXPECT_EQ(after(pacer, 1, 0.3), 4);
}

TEST(Pacer, AFullSizeFrameTakesTheSamplesThatFit) {
  Pacer pacer(0.033);
  const auto settle = [&](double sample_seconds) {
    for (int frame = 0; frame < 20; ++frame) {
      const int divisor = pacer.choose(1e6, [](int) { return false; }), samples = pacer.samples();
      const double busy_seconds = samples * sample_seconds / (divisor * divisor);
      pacer.record(0.01 + busy_seconds, 1e6 / (divisor * divisor), samples, busy_seconds);
    }
    return std::pair(pacer.divisor(), pacer.samples());
  };
  EXPECT_EQ(settle(0.0005), std::pair(1, 16));
  EXPECT_EQ(settle(0.004), std::pair(1, 4));
  EXPECT_EQ(settle(0.06).second, 1);
  EXPECT_GT(pacer.divisor(), 1);
}

}  // namespace
}  // namespace motu
