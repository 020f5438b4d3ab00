// The coated material against the random walk that it stands for.
#include <array>

#include "probe.h"

namespace motu::testing {
namespace {

struct Exit {
  Vec3 wi;
  float weight;
};

/// Follows one path between the coat and the base, for pbrt-v4's ten steps.
Exit walk(const CoatedDiffuseMaterial& material, const Probe& coat, const Probe& base, const Vec3& wo, Rng& rng) {
  BsdfSample s = coat.sample(wo, rng);
  float weight = s.weight.x;
  if (s.wi.z > 0) return {s.wi, weight};
  for (int depth = 0; depth < 10 && weight > 0; ++depth) {
    weight *= std::exp(-material.thickness.value / std::abs(s.wi.z));
    const bool at_coat = s.wi.z > 0;
    s = (at_coat ? coat : base).sample(-s.wi, rng);
    weight *= s.weight.x;
    if (at_coat && s.wi.z > 0) return {s.wi, weight};
  }
  return {wo, 0};
}

/// The light that leaves in all, and the part of it that leaves within 30 degrees of the horizon.
std::array<RunningMean, 2> tally(const auto& next_exit) {
  std::array<RunningMean, 2> means;
  for (int i = 0; i < 200'000; ++i) {
    const Exit exit = next_exit();
    means[0].add(exit.weight);
    means[1].add(exit.wi.z < 0.5f ? exit.weight : 0);
  }
  return means;
}

class CoatedDiffuse : public ::testing::TestWithParam<Example> {};

TEST_P(CoatedDiffuse, MatchesTheMeanOfARandomWalk) {
  const auto& material = std::get<CoatedDiffuseMaterial>(GetParam().material);
  const Probe coated(material), base(DiffuseMaterial{material.reflectance});
  const Probe coat(DielectricMaterial{.eta = material.eta, .roughness = material.roughness});
  Rng rng(6);
  for (const float cosine : {0.9f, 0.2f}) {
    const Vec3 wo = towards(cosine);
    const auto walked = tally([&] { return walk(material, coat, base, wo, rng); });
    const auto tabulated = tally([&] {
      const BsdfSample s = coated.sample(wo, rng);
      return Exit{s.wi, s.weight.x};
    });
    for (int part = 0; part < 2; ++part) {
      const double noise = significant * std::hypot(walked[part].standard_error(), tabulated[part].standard_error());
      ASSERT_LT(noise, 0.025 * walked[0].mean());
      EXPECT_NEAR(tabulated[part].mean(), walked[part].mean(), noise + table_error * walked[part].mean())
          << "part " << part << " at " << cosine;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(
    , CoatedDiffuse,
    ::testing::Values(Example{"SmoothWhite", CoatedDiffuseMaterial{gray(1), {}, {1.5f}, {0}}},
                      Example{"SmoothThick", CoatedDiffuseMaterial{gray(0.8f), {}, {1.33f}, {0.5f}}},
                      Example{"Rough", CoatedDiffuseMaterial{gray(0.5f), ggx(0.16f, 0.16f)}},
                      Example{"VeryRoughAndThick", CoatedDiffuseMaterial{gray(0.9f), ggx(0.7f, 0.7f), {2}, {0.3f}}},
                      Example{"Beckmann", CoatedDiffuseMaterial{gray(0.9f), beckmann(0.4f, 0.4f)}},
                      Example{"NoInterface", CoatedDiffuseMaterial{gray(0.7f), ggx(0.5f, 0.5f), {1}, {0.1f}}}),
    ::testing::PrintToStringParamName());

// The expected ratio sums the five bounces for the orange's smooth spectrum; one channel at a time gives 4.6.
TEST(CoatedColor, FollowsTheSpectrumAndNotEachChannel) {
  const Probe orange(CoatedDiffuseMaterial{{{1, 0.3787f, 0.0135f}}});
  const Color value = orange.evaluate(towards(1), towards(0.8f)).value;
  EXPECT_NEAR(value.x / value.y, 3.8, 0.25);
  EXPECT_GE(value.z, 0);
}

}  // namespace
}  // namespace motu::testing
