#include <fmt/format.h>

#include "probe.h"

namespace motu::testing {
namespace {

struct Albedo {
  RunningMean channels[3];
  RunningMean transmitted;  ///< Of the first channel.
};

/// Power, not radiance: a path that enters a solid gets its factor of 1 / eta^2 back when it leaves.
/// It samples until the red channel is known to `precision`, within reason.
Albedo measure(const PrincipledMaterial& material, const Vec3& wo, int batch, Rng& rng, double precision = 1) {
  const Probe probe(material);
  Albedo albedo;
  const auto noisy = [&] { return significant * albedo.channels[0].standard_error() > precision; };
  for (int i = 0; i == 0 || i % batch != 0 || (noisy() && i < 100 * batch); ++i) {
    const BsdfSample s = probe.sample(wo, rng);
    const Color power = s.weight * sqr(s.eta);
    for (int channel = 0; channel < 3; ++channel) albedo.channels[channel].add(power[channel]);
    albedo.transmitted.add(s.wi.z * wo.z < 0 ? power.x : 0);
  }
  return albedo;
}

void expect_white(const PrincipledMaterial& material, const Vec3& wo, Rng& rng) {
  const RunningMean albedo = measure(material, wo, 10'000, rng, 0.02).channels[0];
  const double noise = significant * albedo.standard_error();
  ASSERT_LE(noise, 0.02);
  EXPECT_NEAR(albedo.mean(), 1, noise + (material.anisotropic.value > 0 ? anisotropic_table_error : table_error))
      << fmt::format("cosine {}, roughness {}, metallic {}, transmission {}, eta {}, thin {}", wo.z,
                     material.roughness.value, material.metallic.value, material.specular_transmission.value,
                     material.eta.value, material.thin);
}

/// Often at one end of the range, where a lobe is alone or absent.
FloatInput amount(Rng& rng) { return {saturate(rng.in(-0.4f, 1.3f))}; }

PrincipledMaterial random_material(const Rgb& color, Rng& rng) {
  return {{color},     amount(rng), {rng.in(1, 2.5f)}, amount(rng), amount(rng),       amount(rng), amount(rng),
          amount(rng), amount(rng), amount(rng),       amount(rng), rng.next() < 0.5f, amount(rng), amount(rng)};
}

Vec3 random_view(Rng& rng) {
  const float cosine = rng.in(0.05f, 1), side = rng.in(-1, 1);
  return towards(copysign(cosine, side), rng.in(0, 2 * pi));
}

TEST(Principled, EachWhiteLobeVanishesInAFurnace) {
  const ColorInput white = gray(1);
  Rng rng(7);
  for (PrincipledMaterial material :
       {PrincipledMaterial{.color = white}, PrincipledMaterial{.color = white, .metallic = {1}},
        PrincipledMaterial{.color = white, .anisotropic = {1}, .specular_transmission = {1}},
        PrincipledMaterial{.color = white, .sheen = {1}, .clearcoat = {1}},
        PrincipledMaterial{.color = white, .specular_transmission = {1}},
        PrincipledMaterial{.color = white, .specular_transmission = {1}, .thin = true},
        PrincipledMaterial{.color = white, .thin = true, .flatness = {1}}}) {
    for (const float roughness : {0.f, 0.3f, 1.f}) {
      material.roughness = {roughness};
      for (const float cosine : {1.f, 0.1f, -0.74f}) expect_white(material, towards(cosine), rng);
    }
  }
}

TEST(Principled, AnyWhiteMixtureVanishesInAFurnace) {
  Rng rng(8);
  for (int i = 0; i < 60; ++i) {
    const PrincipledMaterial material = random_material({1, 1, 1}, rng);
    expect_white(material, random_view(rng), rng);
  }
}

TEST(Principled, PlainLobesAndASpecularColourVanishInAFurnace) {
  Rng rng(12);
  for (int i = 0; i < 30; ++i) {
    PrincipledMaterial material = random_material({1, 1, 1}, rng);
    material.plain_lobes = true;
    material.clear_transmission = i % 2 == 0;
    material.has_specular_color = i % 3 == 0;
    material.specular_color = gray(rng.next());
    // A tint is not made up for in glass.
    if (material.has_specular_color && !material.thin) material.specular_transmission = {0};
    expect_white(material, random_view(rng), rng);
  }
}

TEST(Principled, PlainLobesAreLambertAndGgx) {
  PrincipledMaterial material{.color = gray(0.5f), .roughness = {0}, .plain_lobes = true};
  for (const float cosine : {0.9f, 0.1f})
    EXPECT_NEAR(Probe(material).evaluate(towards(1), towards(cosine)).value.x, 0.96 * 0.5 * cosine / pi, 1e-6);
  material = {.color = gray(0), .roughness = {0}, .clearcoat = {1}, .clearcoat_gloss = {0.5f}, .plain_lobes = true};
  EXPECT_NEAR(Probe(material).evaluate(towards(1), towards(1)).value.x, 0.04 / (4 * pi * 0.25 * 0.25), 1e-6);
}

TEST(Principled, TintsAddNoEnergy) {
  Rng rng(9);
  for (int i = 0; i < 40; ++i) {
    // Blue is the darkest primary, so its tint is the strongest: 14 times white.
    const PrincipledMaterial material = random_material({0, 0, 1}, rng);
    const RunningMean blue = measure(material, random_view(rng), 10'000, rng).channels[2];
    EXPECT_LT(blue.mean(), 1 + significant * blue.standard_error() + anisotropic_table_error) << i;
  }
}

TEST(Principled, SplitsLightAsItsInputsSay) {
  Rng rng(10);
  const auto expect = [](const RunningMean& found, double expected) {
    const double noise = significant * found.standard_error();
    ASSERT_LT(noise, 0.05 * expected);
    EXPECT_NEAR(found.mean(), expected, noise + 1e-4);
  };
  const auto head_on = [&](PrincipledMaterial material) {
    material.roughness = {0};
    return measure(material, towards(1), 150'000, rng);
  };
  const ColorInput quarter = gray(0.25f);
  expect(head_on({.color = quarter}).channels[0], 0.04 + 0.96 * 0.25);
  expect(head_on({.color = quarter, .metallic = {1}}).channels[0], 0.25);
  expect(head_on({.color = quarter, .specular_transmission = {1}}).transmitted, 0.96 * 0.5);
  expect(head_on({.color = quarter, .specular_transmission = {1}, .thin = true}).transmitted, 0.96 * 0.25);
  expect(head_on({.color = quarter, .thin = true, .diffuse_transmission = {0.4f}}).transmitted, 0.96 * 0.25 * 0.4);

  expect(head_on({.color = {{0, 1, 0}}, .specular_tint = {0.5f}}).channels[0], 0.02);
  expect(head_on({.color = quarter, .has_specular_color = true, .specular_color = {{0.6f, 0, 0}}}).channels[0],
         0.6 + 0.4 * 0.25);
  for (const bool thin : {false, true})
    expect(
        head_on({.color = quarter, .specular_transmission = {1}, .thin = thin, .clear_transmission = true}).transmitted,
        0.96);
}

TEST(Principled, ClearcoatHasBurleysPeak) {
  const Probe probe(PrincipledMaterial{.color = gray(0), .roughness = {0}, .clearcoat = {1}, .clearcoat_gloss = {0}});
  const double alpha2 = 0.01, density = (alpha2 - 1) / (pi * std::log(alpha2) * alpha2);
  EXPECT_NEAR(probe.evaluate(towards(1), towards(1)).value.x, 0.25 * 0.04 * density / 4, 1e-6);
}

TEST(Principled, OnlyASolidBendsLight) {
  const Vec3 wo = towards(0.6f);
  PrincipledMaterial material{.color = gray(1), .roughness = {0}, .specular_transmission = {1}};
  const BsdfSample solid = Probe(material).sample(wo, 0.9f, {});
  EXPECT_NEAR(solid.wi.x, -wo.x / 1.5f, 1e-6f);
  EXPECT_EQ(solid.eta, 1.5f);
  EXPECT_FALSE(Probe(material).scatters(wo));
  material.thin = true;
  const BsdfSample thin = Probe(material).sample(wo, 0.9f, {});
  EXPECT_EQ(thin.wi, -wo);
  EXPECT_EQ(thin.eta, 1);
}

TEST(Principled, RoughnessSendsLightBackAndSheenSendsItOn) {
  const Vec3 wo = towards(0.2f, 0);
  const auto back_over_on = [&](float roughness, float sheen) {
    const Probe probe(PrincipledMaterial{.eta = {1}, .roughness = {roughness}, .sheen = {sheen}});
    return probe.evaluate(wo, wo).value.x / probe.evaluate(wo, towards(0.2f, 2.5f)).value.x;
  };
  EXPECT_NEAR(back_over_on(0, 0), 1, 1e-4);
  EXPECT_GT(back_over_on(1, 0), 2);
  EXPECT_LT(back_over_on(0, 1), 0.7);
}

}  // namespace
}  // namespace motu::testing
