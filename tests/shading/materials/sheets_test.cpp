// Thin glass and translucent sheets.
#include "probe.h"
#include "shading/materials/guides.h"

namespace motu::testing {
namespace {

TEST(ThinGlass, ReflectsAtBothFacesAndBendsNothing) {
  // At Brewster's angle for an index of 2, one face reflects 0.18, and two reflect 2 * 0.18 / 1.18.
  const Probe pane(DielectricMaterial{.eta = {2}, .passes_shadows = true, .thin = true});
  const float cosine = 1 / std::sqrt(5.f), reflected = 0.36f / 1.18f;
  for (const float side : {1.f, -1.f}) {
    const Vec3 wo = towards(side * cosine);
    const BsdfSample mirrored = pane.sample(wo, 0.3f, {}), passed = pane.sample(wo, 0.31f, {});
    EXPECT_EQ(mirrored.wi, (Vec3{-wo.x, -wo.y, wo.z}));
    EXPECT_EQ(passed.wi, -wo);
    EXPECT_NEAR(mirrored.pdf, reflected, 1e-6f);
    for (const BsdfSample& s : {mirrored, passed}) {
      EXPECT_TRUE(s.specular && shows_next_hit(pane.shader(), pane.values(), s));
      EXPECT_NEAR(s.weight.x, 1, 1e-6f);
      EXPECT_EQ(s.eta, 1);
    }
    EXPECT_NEAR(pane.shadow_tint(side * cosine).x, 1 - reflected, 1e-6f);
  }
  EXPECT_FALSE(Probe(DielectricMaterial{.eta = {1.33f}, .thin = true}).shader().is_water);
}

TEST(Translucent, IsADiffuseSheetPlusRoughGlass) {
  const Roughness rough = ggx(0.3f, 0.3f);
  const Probe whole(TranslucentMaterial{gray(0.5f), gray(0.8f), gray(0.25f), gray(0.75f), rough});
  const Probe glass(DielectricMaterial{{1.5f}, gray(0.2f), gray(0.6f), rough});
  Rng rng(5);
  for (int i = 0; i < 200; ++i) {
    const Vec3 wo = random_direction(rng), wi = random_direction(rng);
    const float sheet = (wo.z * wi.z > 0 ? 0.125f : 0.375f) * std::abs(wi.z) / pi;
    const float expected = sheet + glass.evaluate(wo, wi).value.x;
    ASSERT_NEAR(whole.evaluate(wo, wi).value.x, expected, 1e-5f * expected);
  }
}

TEST(Translucent, WithSmoothGlassScattersWhatItsPartsDo) {
  const Probe probe(TranslucentMaterial{gray(0.5f), gray(0.8f), gray(0.25f), gray(0.75f), {}});
  Rng rng(6);
  RunningMean power;
  for (const BsdfSample& s : probe.samples(towards(1), rng, 50'000)) power.add(s.weight.x * sqr(s.eta));
  const double noise = significant * power.standard_error();
  ASSERT_LT(noise, 0.01);
  EXPECT_NEAR(power.mean(), 0.5 + 0.8 * (0.25 * 0.04 + 0.75 * 0.96), noise);
}

TEST(Matte, ExceedsOneOnlyIfItMay) {
  for (const bool may_gain : {false, true})
    EXPECT_EQ(Probe(DiffuseMaterial{.reflectance = gray(1.5f), .may_gain = may_gain})
                  .sample(towards(0.5f), 0, {0.3f, 0.6f})
                  .weight.x,
              may_gain ? 1.5f : 1);
}

}  // namespace
}  // namespace motu::testing
