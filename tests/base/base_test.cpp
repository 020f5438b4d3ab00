#include <gtest/gtest.h>

#include "motu/diagnostics.h"
#include "motu/transform.h"

namespace motu {
namespace {

TEST(Error, NamesThePlace) {
  EXPECT_STREQ(Error(Location{"a.pbrt", 12}, "\"{}\" is {}", "x", -0.5).what(), "a.pbrt:12: \"x\" is -0.5");
  EXPECT_STREQ(Error(Location{"a.ply"}, "ends early").what(), "a.ply: ends early");
  EXPECT_STREQ(Error("{}", "{}").what(), "{}");
}

TEST(Diagnostics, CountsEqualMessagesAndKeepsTheFirstPlace) {
  Diagnostics diagnostics;
  diagnostics.report(Finding::note, {"a", 1}, "one");
  diagnostics.report(Finding::unsupported, {"a", 2}, "one");
  diagnostics.report(Finding::note, {"b", 3}, "one", 4);
  ASSERT_EQ(diagnostics.entries().size(), 2u);
  EXPECT_EQ(diagnostics.entries()[0].count, 5u);
  EXPECT_EQ(diagnostics.entries()[0].first_seen.text(), "a:1");
}

TEST(Transform, AppliesTheRightFactorFirstAndInverts) {
  const Transform transform =
      Transform::translate({1, 0, 0}) * Transform::rotate(90, {0, 0, 5}) * Transform::scale({2, 1, 1});
  EXPECT_EQ(transform.point({1, 0, 3}), (Vec3d{1, 2, 3}));
  EXPECT_EQ(transform.inverse().point({1, 2, 3}), (Vec3d{1, 0, 3}));
  EXPECT_FALSE(Transform::scale({1, 0, 1}).inverse().is_finite());
}

}  // namespace
}  // namespace motu
