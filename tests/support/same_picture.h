#pragma once
#include <gtest/gtest.h>

#include "motu/picture.h"
#include "support/statistics.h"

namespace motu::testing {

/// For pictures of one scene whose noise differs: compares the means of squares that are `region` pixels wide.
/// Fails too if the noise would hide an error of the share `noticed`.
inline void expect_same_within_noise(const Picture& found, const Picture& expected, int region, double noticed) {
  ASSERT_EQ(found.window, expected.window);
  const int width = expected.window.width(), height = expected.window.height();
  for (int left = 0; left + region <= width; left += region)
    for (int top = 0; top + region <= height; top += region)
      for (int channel = 0; channel < 3; ++channel) {
        RunningMean difference, value;
        for (int i = 0; i < region * region; ++i) {
          const int place = 4 * ((top + i / region) * width + left + i % region) + channel;
          difference.add(found.rgba[place] - expected.rgba[place]);
          value.add(expected.rgba[place]);
        }
        const double tolerance = 4.5 * difference.standard_error();
        ASSERT_LT(tolerance, noticed * value.mean()) << "too noisy to notice a wrong material or light";
        EXPECT_NEAR(difference.mean(), 0, tolerance) << left << ", " << top;
      }
}

}  // namespace motu::testing
