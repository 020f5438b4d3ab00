#include <gtest/gtest.h>

#include "usd/geometry/gprims.h"
#include "usd/geometry/palette.h"

namespace motu::usd {
namespace {

TEST(FaceBudget, LevelFallsAtTwentyMillionFaces) {
  const VtIntArray quads(250'000, 4);
  FaceBudget budget;
  const auto level_after = [&](int meshes, const char* scheme) {
    for (int i = 0; i < meshes; ++i) budget.count(quads, TfToken(scheme));
    return budget.level();
  };
  EXPECT_EQ(level_after(4, "catmullClark"), 2);
  EXPECT_EQ(level_after(15, "none"), 2);
  EXPECT_EQ(level_after(1, "none"), 1);
  EXPECT_EQ(level_after(11, "catmullClark"), 1);
  EXPECT_EQ(level_after(1, "catmullClark"), 0);
}

TEST(Palette, RoundsOnlyWhenThereAreTooManyValues) {
  std::vector<float> values(1000);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(i % 500);
  EXPECT_TRUE(make_palette(values, 1, 500).is_exact);
  const Palette palette = make_palette(values, 1, 50);
  EXPECT_FALSE(palette.is_exact);
  EXPECT_LE(palette.examples.size(), 50u);
  for (std::size_t i = 0; i < values.size(); ++i)
    EXPECT_NEAR(values[palette.examples[palette.group_of[i]]], values[i], 15);
}

}  // namespace
}  // namespace motu::usd
