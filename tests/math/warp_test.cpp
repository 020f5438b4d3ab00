#include "math/warp.h"

#include "math/sphere_maps.h"
#include "support/chi_square.h"

namespace motu {
namespace {

using testing::Rng;
using testing::samples_follow_pdf;

template <class Warp>
testing::DirectionSampler sampler_of(Warp warp) {
  return [warp](Rng& rng) { return warp(Vec2{rng.next(), rng.next()}); };
}

TEST(Warp, CosineHemisphereAndSoTheDisk) {
  const auto cosine = [](const Vec3& w) { return max(w.z, 0.f) * inv_pi; };
  EXPECT_TRUE(samples_follow_pdf(sampler_of(sample_cosine_hemisphere), cosine));
  EXPECT_FALSE(samples_follow_pdf(sampler_of([](Vec2 u) { return sample_cone(1.f, u); }), cosine));
}

TEST(Warp, ConesFromTinyToTheWholeSphere) {
  for (const double angle : {1e-6, 0.5, std::numbers::pi}) {
    const auto versine = static_cast<float>(2 * std::pow(std::sin(angle / 2), 2));
    EXPECT_TRUE(samples_follow_pdf(sampler_of([&](Vec2 u) { return sample_cone(versine, u); }),
                                   [&](const Vec3&) { return 1 / (2 * pi * versine); },
                                   {.cap_angle = angle * (1 + 1e-6)}));
  }
}

TEST(SphereMaps, HaveTheirDensities) {
  EXPECT_TRUE(samples_follow_pdf(sampler_of(direction_from_equal_area), [](const Vec3&) { return inv_pi / 4; }));
  EXPECT_TRUE(samples_follow_pdf(sampler_of(direction_from_lat_long),
                                 [](const Vec3& w) { return 1 / (2 * pi * pi * std::hypot(w.x, w.y)); }));
}

TEST(SphereMaps, InvertEvenNearThePoles) {
  Rng rng(2);
  for (int i = 0; i < 10'000; ++i) {
    const float spread = i % 2 ? 1.f : 1e-4f;
    const Vec3 w = normalize(Vec3{rng.in(-spread, spread), rng.in(-spread, spread), rng.in(-1, 1)});
    ASSERT_LT(length(direction_from_lat_long(lat_long_from_direction(w)) - w), 2e-6f);
    ASSERT_LT(length(direction_from_equal_area(equal_area_from_direction(w)) - w), 2e-6f);
  }
}

TEST(Frame, IsOrthonormalAndRightHanded) {
  for (const Vec3& z : {Vec3{0, 0, 1}, Vec3{0, 0, -1}, Vec3{1, 0, 0}, normalize(Vec3{1, -2, -3})}) {
    const Frame frame = frame_about(z);
    EXPECT_LT(length(cross(frame.x, frame.y) - z), 1e-6f);
    EXPECT_LT(length(frame.to_local(frame.to_world({1, 2, 3})) - Vec3{1, 2, 3}), 2e-6f);
  }
}

}  // namespace
}  // namespace motu
