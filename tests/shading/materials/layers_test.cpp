// Coated metal and hazy coats against the random walk that they stand for, and coats against pbrt-v4's own pictures.
#include <array>

#include "probe.h"
#include "shading/materials/guides.h"

namespace motu::testing {
namespace {

constexpr auto constant_fresnel = ConductorMaterial::Fresnel::constant;

struct Stack {
  std::string name;
  std::optional<float> metal;  ///< Its alpha. Otherwise the base is diffuse.
  float top = 0, eta = 1.5f, thickness = 0.01f, reflectance = 0.9f;
  CoatInterior interior;

  Material whole() const {
    if (!metal) return CoatedDiffuseMaterial{gray(reflectance), ggx(top, top), {eta}, {thickness}, {}, interior};
    return CoatedConductorMaterial{.fresnel = constant_fresnel,
                                   .reflectance = gray(reflectance),
                                   .roughness = ggx(*metal, *metal),
                                   .coat_roughness = ggx(top, top),
                                   .coat_eta = {eta},
                                   .thickness = {thickness},
                                   .interior = interior};
  }
  Material base() const {
    if (!metal) return DiffuseMaterial{gray(reflectance)};
    return ConductorMaterial{constant_fresnel, {}, {}, gray(reflectance), ggx(*metal, *metal)};
  }
  friend std::ostream& operator<<(std::ostream& out, const Stack& stack) { return out << stack.name; }
};

Vec3 turned_by_phase(const Vec3& w, float g, Rng& rng) {
  const float u = rng.next();
  const float cosine = g == 0 ? 1 - 2 * u : (1 + g * g - sqr((1 - g * g) / (1 - g + 2 * g * u))) / (2 * g);
  const Vec3 local = towards(cosine, rng.in(0, 2 * pi)), across = normalize(cross(w, random_direction(rng)));
  return across * local.x + cross(w, across) * local.y + w * local.z;
}

/// Only `wi` and `weight` are set.
BsdfSample walk_stack(const Stack& stack, const Probe& coat, const Probe& base, const Vec3& wo, Rng& rng) {
  BsdfSample s = coat.sample(wo, rng);
  if (s.wi.z > 0) return s;
  float height = stack.thickness;
  for (int flight = 0; flight < stack.interior.max_depth && s.weight.x > 0; ++flight) {
    height -= std::log(1 - rng.next()) * s.wi.z;
    if (height > 0 && height < stack.thickness) {
      s.weight *= stack.interior.albedo.value;
      s.wi = turned_by_phase(s.wi, stack.interior.asymmetry.value, rng);
      continue;
    }
    const bool at_coat = s.wi.z > 0;
    height = at_coat ? stack.thickness : 0;
    const BsdfSample next = (at_coat ? coat : base).sample(-s.wi, rng);
    s.wi = next.wi;
    s.weight *= next.weight;
    if (at_coat && s.wi.z > 0) return s;
  }
  return {};
}

class Layered : public ::testing::TestWithParam<Stack> {};

TEST_P(Layered, MatchesTheMeanOfARandomWalk) {
  // As docs/materials.md states them, of all the light that leaves.
  constexpr double energy_error = 0.03, shape_error = 0.06;
  constexpr int count = 60'000;
  const Stack& stack = GetParam();
  const Probe whole(stack.whole()), base(stack.base());
  const Probe coat(DielectricMaterial{.eta = {stack.eta}, .roughness = ggx(stack.top, stack.top)});
  Rng rng(8);
  for (const float cosine : {0.9f, 0.5f}) {
    const Vec3 wo = towards(cosine), mirrored{-wo.x, -wo.y, wo.z};
    // All the light, and what is within 9 and 29 degrees of the mirror's direction.
    constexpr std::array<float, 3> reaches{2, 0.15f, 0.5f};
    std::array<RunningMean, 3> walked, modelled;
    const auto add = [&](std::array<RunningMean, 3>& means, const BsdfSample& s) {
      for (std::size_t i = 0; i < reaches.size(); ++i)
        means[i].add(length(s.wi - mirrored) < reaches[i] ? s.weight.x : 0);
    };
    for (const BsdfSample& s : whole.samples(wo, rng, count)) {
      add(modelled, s);
      add(walked, walk_stack(stack, coat, base, wo, rng));
    }
    for (std::size_t i = 0; i < reaches.size(); ++i) {
      const double noise = significant * std::hypot(walked[i].standard_error(), modelled[i].standard_error());
      ASSERT_LT(noise, 0.04 * walked[0].mean());
      EXPECT_NEAR(modelled[i].mean(), walked[i].mean(),
                  noise + (i == 0 ? energy_error : shape_error) * walked[0].mean())
          << "within " << reaches[i] << " at " << cosine;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, Layered,
                         ::testing::Values(Stack{"SmoothOverRough", 0.22f}, Stack{"RoughOverSmooth", 0.f, 0.1f},
                                           Stack{"BothRough", 0.3f, 0.3f}, Stack{"ThickAndDense", 0.2f, 0.05f, 2, 0.2f},
                                           Stack{"OneBounce", 0.3f, 0, 1.5f, 0.01f, 0.9f, {.max_depth = 2}},
                                           Stack{"ManyBounces", {}, 0, 1.5f, 0, 1, {.max_depth = 60}},
                                           Stack{"Hazy", {}, 0, 1.5f, 0.3f, 0.5f, {gray(0.8f)}},
                                           Stack{"ForwardHaze", {}, 0.3f, 1.5f, 1, 0.8f, {gray(1), {0.7f}}},
                                           Stack{"BackwardHaze", {}, 0, 1.33f, 2, 0.1f, {gray(0.9f), {-0.3f}, 30}},
                                           Stack{"HazyMetal", 0.f, 0, 1.5f, 0.3f, 0.9f, {gray(0.8f)}}),
                         ::testing::PrintToStringParamName());

TEST(CoatedMetal, TwoSmoothLayersAreOneMirror) {
  // Head on, the coat reflects 1/9, and the metal, whose index under it is 1 + 2i, reflects 1/2.
  const Probe probe(CoatedConductorMaterial{.fresnel = ConductorMaterial::Fresnel::complex_index,
                                            .eta = gray(2),
                                            .k = gray(4),
                                            .coat_eta = {2},
                                            .thickness = {0.1f}});
  const double fresnel = 1. / 9, round_trip = 0.5 * std::exp(-0.2), again = fresnel * round_trip;
  const double expected = fresnel + sqr(8.f / 9) * round_trip * (1 - std::pow(again, 5)) / (1 - again);
  for (const float u_lobe : {0.f, 0.99f}) {
    const BsdfSample s = probe.sample(towards(-1), u_lobe, {0.3f, 0.6f});
    EXPECT_TRUE(s.specular);
    EXPECT_EQ(s.wi.z, -1);
    EXPECT_NEAR(s.weight.x, expected, 1e-5);
    EXPECT_TRUE(shows_next_hit(probe.shader(), probe.values(), s));
  }
  EXPECT_FALSE(probe.scatters(towards(1)));

  const Probe satin(CoatedConductorMaterial{.roughness = ggx(0.2f, 0.2f)});
  const BsdfSample gloss = satin.sample(towards(1), 0, {0.3f, 0.6f});
  EXPECT_TRUE(gloss.specular);
  EXPECT_FALSE(shows_next_hit(satin.shader(), satin.values(), gloss));
}

TEST(CoatedMetal, UnderNoCoatIsTheMetal) {
  const ColorInput orange{{0.8f, 0.4f, 0.1f}};
  const Roughness brushed = ggx(0.1f, 0.4f);
  const Probe bare(ConductorMaterial{.reflectance = orange, .roughness = brushed});
  const Probe coated(
      CoatedConductorMaterial{.reflectance = orange, .roughness = brushed, .coat_eta = {1}, .thickness = {0}});
  const Color expected = bare.evaluate(towards(0.7f), towards(0.6f, 3.5f)).value;
  EXPECT_LT(length(coated.evaluate(towards(0.7f), towards(0.6f, 3.5f)).value - expected), 0.01f * length(expected));
}

// Each is the radiance that pbrt-v4 renders for a disk under a distant light of 1, in the mirror's direction.
TEST(CoatedLook, SampledLightIsAsBrightAsInPbrt) {
  const auto diffuse = [](float alpha) {
    return CoatedDiffuseMaterial{gray(0.8f), ggx(alpha, alpha), {1.5f}, {0.01f}, {}, {.gains_direct_light = true}};
  };
  const auto metal = [](float top, float alpha) {
    return CoatedConductorMaterial{.reflectance = gray(0.8f),
                                   .roughness = ggx(alpha, alpha),
                                   .coat_roughness = ggx(top, top),
                                   .interior = {.gains_direct_light = true}};
  };
  struct Seen {
    Material material;
    float radiance, error;
  };
  for (const Seen& seen : {Seen{diffuse(0.16f), 0.3066f, 0.01f}, Seen{diffuse(0.4f), 0.1404f, 0.01f},
                           Seen{diffuse(0.8f), 0.0914f, 0.01f}, Seen{metal(0, 0.2f), 0.5788f, 0.03f},
                           Seen{metal(0.14f, 0.045f), 4.65f, 0.1f}, Seen{metal(0.3f, 0.3f), 0.2849f, 0.1f}}) {
    EXPECT_NEAR(Probe(seen.material).evaluate(towards(0.8f, 0), towards(0.8f, pi)).value.y, seen.radiance,
                seen.error * seen.radiance);
  }
}

TEST(CoatedLook, BouncedLightGainsNothing) {
  CoatedDiffuseMaterial material{gray(0.8f), ggx(0.4f, 0.4f)};
  const Probe plain(material);
  material.interior.gains_direct_light = true;
  const Probe gaining(material);
  EXPECT_EQ(gaining.sample(towards(0.8f), 0.9f, {0.3f, 0.6f}).weight,
            plain.sample(towards(0.8f), 0.9f, {0.3f, 0.6f}).weight);
  EXPECT_GT(gaining.evaluate(towards(0.8f), towards(0.8f)).value.x,
            1.05f * plain.evaluate(towards(0.8f), towards(0.8f)).value.x);
}

}  // namespace
}  // namespace motu::testing
