// What holds for every BSDF: its sampler, pdf, value and flags agree.
#include "probe.h"
#include "support/chi_square.h"

namespace motu::testing {
namespace {

DirectionSampler sampler(const Probe& probe, const Vec3& wo) {
  return [&probe, wo](Rng& rng) {
    const BsdfSample s = probe.sample(wo, rng);
    return s.valid && !s.specular ? std::optional(s.wi) : std::nullopt;
  };
}

DirectionPdf pdf(const Probe& probe, const Vec3& wo) {
  return [&probe, wo](const Vec3f& wi) { return probe.evaluate(wo, wi).pdf; };
}

class EveryBsdf : public ::testing::TestWithParam<Example> {
 protected:
  const Probe probe{GetParam().material};
};

TEST_P(EveryBsdf, SamplesFollowThePdf) {
  for (const float cosine : {1.f, 0.25f, -0.7f}) {
    const Vec3 wo = towards(cosine);
    EXPECT_TRUE(samples_follow_pdf(sampler(probe, wo), pdf(probe, wo))) << "at a cosine of " << cosine;
  }
}

TEST_P(EveryBsdf, WeightIsValueOverPdf) {
  Rng rng(2);
  int checked = 0;
  for (int i = 0; i < 2000; ++i) {
    const Vec3 wo = random_direction(rng);
    const BsdfSample s = probe.sample(wo, rng);
    if (!s.valid || s.specular) continue;
    const BsdfValue found = probe.evaluate(wo, s.wi);
    ASSERT_NEAR(s.pdf, found.pdf, 1e-5f * found.pdf);
    ASSERT_LE(length(s.weight - found.value / found.pdf), 1e-5f * length(s.weight));
    ASSERT_GT(s.spread, 0);
    if (s.wi.z * wo.z > 0) {
      ASSERT_EQ(s.eta, 1);
    }
    ++checked;
  }
  EXPECT_GT(checked, 300);
}

TEST_P(EveryBsdf, SamplerAndFlagsCoverWhereverItIsLit) {
  Rng rng(3);
  for (int i = 0; i < 2000; ++i) {
    const Vec3 wo = random_direction(rng), wi = random_direction(rng);
    const BsdfValue found = probe.evaluate(wo, wi);
    if (max_component(found.value) == 0) continue;
    ASSERT_GT(found.pdf, 0);
    ASSERT_TRUE(probe.scatters(wo));
    ASSERT_TRUE(wo.z * wi.z > 0 || probe.transmits(wo));
  }
}

TEST_P(EveryBsdf, InactiveLanesGiveNothing) {
  for (const float cosine : {0.8f, -0.8f}) {
    const BsdfValue found = probe.evaluate(towards(0.6f), towards(cosine, 3), false);
    EXPECT_EQ(found.value, splat(0));
    EXPECT_EQ(found.pdf, 0);
  }
  EXPECT_FALSE(probe.sample(towards(0.6f), 0.3f, {0.4f, 0.6f}, false).valid);
}

TEST_P(EveryBsdf, NeedsNoTangentIfItSaysSo) {
  const auto value = [&](float turn) { return probe.evaluate(towards(0.6f, turn), towards(0.7f, 3 + turn)).value.x; };
  EXPECT_EQ(std::abs(value(0) - value(1.5f)) < 1e-4f * value(0), probe.shader().isotropic);
}

INSTANTIATE_TEST_SUITE_P(, EveryBsdf, ::testing::ValuesIn(scattering_examples()), ::testing::PrintToStringParamName());

TEST(ChiSquare, NoticesAWrongShapeOrScale) {
  const Probe right(ConductorMaterial{.roughness = ggx(0.3f, 0.3f)});
  const Probe rougher(ConductorMaterial{.roughness = ggx(0.3f, 0.33f)});
  const Vec3 wo = towards(0.5f);
  EXPECT_FALSE(samples_follow_pdf(sampler(right, wo), pdf(rougher, wo)));
  EXPECT_FALSE(samples_follow_pdf(sampler(right, wo), [&](const Vec3f& wi) { return 0.98f * pdf(right, wo)(wi); }));
}

TEST(Reciprocity, HoldsUnlessLobesFollowTheView) {
  Rng rng(4);
  for (const auto& [name, material] : scattering_examples()) {
    if (std::holds_alternative<PrincipledMaterial>(material) ||
        std::holds_alternative<CoatedConductorMaterial>(material))
      continue;
    const Probe probe(material);
    // Across an interface, f over the squared index on the viewer's side is what stays the same.
    const auto* glass = std::get_if<DielectricMaterial>(&material);
    const auto f = [&](const Vec3& wo, const Vec3& wi) {
      return probe.evaluate(wo, wi).value.y / std::abs(wi.z) / (glass && wo.z < 0 ? sqr(glass->eta.value) : 1);
    };
    for (int i = 0; i < 500; ++i) {
      const Vec3 a = random_direction(rng), b = random_direction(rng);
      if (std::holds_alternative<TranslucentMaterial>(material) && a.z * b.z < 0) continue;  // Only a part refracts.
      ASSERT_NEAR(f(a, b), f(b, a), 1e-3f * f(a, b) + 1e-6f) << name;
    }
  }
}

}  // namespace
}  // namespace motu::testing
