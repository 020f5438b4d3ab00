#include "probe.h"
#include "shading/materials/guides.h"
#include "support/chi_square.h"

namespace motu::testing {
namespace {

/// A hair that is met at `across`, which comes from the hit and not from the material.
class Fibre {
 public:
  Fibre(const HairMaterial& material, float across) : probe_(material), values_(probe_.values()) {
    values_.slots[slot::across] = across;
  }
  HairBsdf seen_from(const Vec3& wo) const { return {{probe_.shader(), values_}, wo}; }

 private:
  Probe probe_;
  MaterialValues values_;
};

HairMaterial hair_with(const Rgb& absorption, float along, float around, float tilt = 2) {
  return {.pigment = HairMaterial::Pigment::absorption,
          .absorption = {absorption},
          .roughness = {along},
          .azimuthal_roughness = {around},
          .scale_tilt = {tilt}};
}

Vec3 off_fibre(float elevation, float azimuth) {
  return {std::sin(elevation), std::cos(elevation) * std::cos(azimuth), std::cos(elevation) * std::sin(azimuth)};
}

BsdfSample draw_from(const HairBsdf& bsdf, Rng& rng) {
  const float u_lobe = rng.next();
  return bsdf.sample(u_lobe, {rng.next(), rng.next()}, true);
}

TEST(Hair, SamplesFollowThePdf) {
  for (const auto& [along, around, across, elevation] :
       {std::array{0.3f, 0.3f, 0.4f, 0.2f}, {0.1f, 0.8f, -0.97f, -0.9f}, {0.9f, 0.15f, 0.f, 1.5f}}) {
    const HairBsdf bsdf =
        Fibre(hair_with({0.1f, 0.3f, 0.9f}, along, around, 5), across).seen_from(off_fibre(elevation, 1));
    EXPECT_TRUE(samples_follow_pdf([&](Rng& rng) { return std::optional(draw_from(bsdf, rng).wi); },
                                   [&](const Vec3f& wi) { return bsdf.evaluate(wi, true).pdf; },
                                   {.samples = 30'000, .axis = {1, 0, 0}}))
        << along;
  }
}

TEST(Hair, KeepsAllLightWithoutPigment) {
  for (const float roughness : {0.15f, 0.4f, 1.f}) {
    for (const auto& [across, elevation] : {std::pair{0.f, 0.f}, {0.99f, 0.6f}, {-0.5f, -1.4f}}) {
      const HairBsdf bsdf = Fibre(hair_with({}, roughness, roughness), across).seen_from(off_fibre(elevation, 2));
      constexpr int steps = 150;  // Of the midpoint rule, which is good to 0.1% for these lobes.
      double sum = 0;
      for (int i = 0; i < steps; ++i) {
        const float angle = pi * ((i + 0.5f) / steps - 0.5f);
        for (int j = 0; j < steps; ++j)
          sum += bsdf.evaluate(off_fibre(angle, 2 * pi * j / steps), true).value.y * std::cos(angle);
      }
      EXPECT_NEAR(sum * 2 * pi * pi / steps / steps, 1, 0.003) << roughness << " " << across;
    }
  }
}

TEST(Hair, PassesLightThroughItsMiddleLikeAnAbsorbingPane) {
  const HairBsdf bsdf = Fibre(hair_with({0.4f, 0.4f, 0.4f}, 0.3f, 0.3f), 0).seen_from({0, 0, 1});
  const double r = sqr(0.55f / 2.55f), t = std::exp(-2 * 0.4);
  Rng rng(1);
  EXPECT_NEAR(draw_from(bsdf, rng).weight.y, r + (1 - r) * (1 - r) * t / (1 - r * t), 1e-5);
}

TEST(Hair, ReflectsAboutItsTiltedScalesAndRefractsAsACylinder) {
  const auto mean_direction = [](float absorption, bool forward) {
    const HairBsdf bsdf =
        Fibre(hair_with(splat(absorption), 0.02f, 0.02f, 3), 0.5f).seen_from(off_fibre(forward ? 0 : 0.3f, 0));
    Rng rng(2);
    Vec3 sum = splat(0.f);
    for (int i = 0; i < 2000; ++i)
      if (const Vec3 wi = draw_from(bsdf, rng).wi; !forward || wi.y < -0.9f) sum += wi;
    return normalize(sum);
  };
  constexpr float degree = pi / 180;
  EXPECT_LT(length(mean_direction(100, false) - off_fibre(-0.3f + 6 * degree, -60 * degree)), 0.003f);
  const float bent = 2 * (30 * degree - std::asin(0.5f / 1.55f));
  EXPECT_LT(length(mean_direction(0, true) - off_fibre(-3 * degree, pi - bent)), 0.003f);
}

TEST(Hair, EachDescriptionOfThePigmentGivesItsAbsorption) {
  const auto absorbed = [](const Probe& probe) { return HairPigment::absorption({probe.shader(), probe.values()}); };
  EXPECT_LT(length(absorbed(Probe(HairMaterial{.eumelanin = {2}, .pheomelanin = {1}})) - Rgb{1.025f, 1.794f, 3.79f}),
            1e-5f);
  const Rgb dye{0.2f, 0.5f, 0.9f};
  const Probe dyed(HairMaterial{.pigment = HairMaterial::Pigment::reflectance, .reflectance = {dye}});
  EXPECT_NEAR(absorbed(dyed).y, sqr(std::log(0.5f) / 5.8884f), 1e-6f);  // The paper's polynomial at 0.3.
  EXPECT_LT(length(guide_albedo(dyed.shader(), dyed.values()) - dye), 1e-5f);
  EXPECT_EQ(absorbed(Probe(HairMaterial{}, {dye}, TextureId{0})), absorbed(dyed)) << "a shape's own colour";
}

TEST(Hair, StaysFiniteAtTheEndsOfItsRanges) {
  Rng rng(3);
  const auto either = [&](float a, float b) { return rng.next() < 0.5f ? a : b; };
  for (int i = 0; i < 300; ++i) {
    HairMaterial material = hair_with({0, either(0, 1), either(0, 1e30f)}, either(0, 1), either(0, 1), either(0, -90));
    material.eta = {either(1, either(0.1f, 10))};
    const HairBsdf bsdf = Fibre(material, either(0, either(-1, 7))).seen_from(i % 2 ? Vec3{1, 0, 0} : Vec3{0, 1, 0});
    const BsdfSample sample = bsdf.sample(either(0, below_one), {either(0, below_one), either(0, below_one)}, true);
    ASSERT_NEAR(length(sample.wi), 1, 1e-5f);
    ASSERT_LE(max_component(sample.weight), 3.001f);
    ASSERT_TRUE(is_finite(bsdf.evaluate({-1, 0, 0}, true).pdf));
  }
}

}  // namespace
}  // namespace motu::testing
