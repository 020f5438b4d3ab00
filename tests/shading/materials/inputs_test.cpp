// The store's checks and shaders, and what the BSDFs make of textures that hold anything.
#include <gmock/gmock.h>

#include <limits>

#include "motu/error.h"
#include "probe.h"
#include "shading/materials/guides.h"

namespace motu::testing {
namespace {

constexpr float nan = std::numeric_limits<float>::quiet_NaN();

FloatInput scalar_map(int texture) { return {0, TextureId{texture}}; }
ColorInput color_map(int texture) { return {{}, TextureId{texture}}; }

/// Every type and variant, with textures 0 to 12 for inputs.
std::vector<Material> textured_materials() {
  const ColorInput a = color_map(0), b = color_map(1);
  const auto t = scalar_map;
  std::vector<Material> all{DiffuseMaterial{a, t(2)}, DiffuseTransmissionMaterial{a, b}};
  using enum Roughness::Mapping;
  using enum ConductorMaterial::Fresnel;
  for (const Roughness& roughness : {Roughness{t(2), t(3), alpha}, Roughness{t(2), t(2), log_polynomial},
                                     Roughness{t(2), t(3), square_root, Roughness::Distribution::beckmann}}) {
    for (const auto fresnel : {complex_index, reflectance, constant})
      all.emplace_back(ConductorMaterial{fresnel, a, b, a, roughness});
    all.insert(all.end(), {DielectricMaterial{t(4), a, b, roughness}, CoatedDiffuseMaterial{a, roughness, t(4), t(5)},
                           PlasticMaterial{a, b, roughness}, SubstrateMaterial{a, b, roughness},
                           UberMaterial{a, b, color_map(5), color_map(6), color_map(7), roughness, t(4)},
                           TranslucentMaterial{a, b, color_map(5), color_map(6), roughness}});
  }
  const Roughness top{t(2), t(3)}, metal{t(8), t(9), square_root};
  const CoatInterior haze{color_map(6), t(7), 4, true};
  all.insert(all.end(), {CoatedConductorMaterial{complex_index, a, b, a, metal, top, t(4), t(5)},
                         CoatedConductorMaterial{reflectance, a, b, a, metal, top, t(4), t(5), {}, haze},
                         CoatedDiffuseMaterial{a, top, t(4), t(5), {}, haze},
                         DielectricMaterial{.eta = t(4), .reflectance = a, .transmittance = b, .thin = true}});
  for (const bool thin : {false, true})
    all.emplace_back(
        PrincipledMaterial{a, t(1), t(2), t(3), t(4), t(5), t(6), t(7), t(8), t(9), t(10), thin, t(11), t(12)});
  return all;
}

bool sound(float value) { return value >= 0 && value < 1e18f; }  // So that the power heuristic can square it.
bool sound(const Color& c) { return sound(c.x) && sound(c.y) && sound(c.z); }

TEST(DegenerateInputs, NeverGiveNanInfinityOrANegativeValue) {
  Rng rng(11);
  const auto pick = [&](std::initializer_list<float> values) {
    return values.begin()[static_cast<int>(rng.next() * static_cast<float>(values.size()))];
  };
  const auto texel = [&] {
    return pick({0, 0, 1, 1, 1e-30f, 1e-6f, 1e-3f, 0.032f, 0.5f, 1.002f, 1.5f, -1, 1e30f, infinity, nan});
  };
  const auto direction = [&] {
    const float cosine = pick({0, 1e-30f, 1e-7f, 1e-3f, 0.745356f, below_one, 1}), side = pick({-1, 1});
    return towards(cosine * side, pick({0, pi / 2, pi, 1}));
  };
  const auto uniform = [&] { return pick({0, 0.5f, below_one, rng.next(), rng.next()}); };

  for (const Material& material : textured_materials()) {
    SCOPED_TRACE(material.index());
    for (int i = 0; i < 600; ++i) {
      std::vector<Rgb> texels(13);
      for (Rgb& rgb : texels) rgb = i % 2 == 0 ? splat(texel()) : Rgb{texel(), texel(), texel()};
      const Probe probe(material, texels);
      const Color albedo = guide_albedo(probe.shader(), probe.values());
      ASSERT_TRUE(sound(albedo) && max_component(albedo) <= 1);
      for (int j = 0; j < 10; ++j) {
        const Vec3 wo = direction();
        for (const Vec3& wi : {direction(), -wo, Vec3{-wo.x, -wo.y, wo.z}}) {
          const BsdfValue found = probe.evaluate(wo, wi);
          ASSERT_TRUE(sound(found.value) && sound(found.pdf)) << found.value.x << ", pdf " << found.pdf;
        }
        const float u_lobe = uniform();
        const BsdfSample s = probe.sample(wo, u_lobe, {uniform(), uniform()});
        ASSERT_TRUE(sound(s.weight) && sound(s.pdf) && sound(s.eta) && sound(s.spread)) << s.weight.x << ", " << s.pdf;
        ASSERT_TRUE(!s.valid || std::abs(length(s.wi) - 1) < 2e-3f) << length(s.wi);
      }
    }
  }
}

TEST(Textures, ActLikeTheConstantsThatTheyHold) {
  using Mapping = Roughness::Mapping;
  const ColorInput orange{{0.8f, 0.4f, 0.1f}};
  const std::vector<Rgb> texels{{0.3f, 9, 9}, orange.value, {0, 9, 9}};
  const std::pair<Material, Material> pairs[] = {
      {PlasticMaterial{gray(0.2f), orange, {{0.3f}, {0.1f}, Mapping::log_polynomial}},
       PlasticMaterial{gray(0.2f), color_map(1), {scalar_map(0), {0.1f}, Mapping::log_polynomial}}},
      {CoatedDiffuseMaterial{orange}, CoatedDiffuseMaterial{color_map(1), {scalar_map(2), scalar_map(2)}}},
      {CoatedConductorMaterial{.roughness = {{0.3f}, {0.3f}, Mapping::square_root},
                               .coat_roughness = ggx(0.3f, 0.1f),
                               .interior = {orange, {0.3f}}},
       CoatedConductorMaterial{.roughness = {scalar_map(0), scalar_map(0), Mapping::square_root},
                               .coat_roughness = {scalar_map(0), {0.1f}},
                               .interior = {color_map(1), scalar_map(0)}}},
      {TranslucentMaterial{.reflectance = orange}, TranslucentMaterial{.reflectance = color_map(1)}},
      {PrincipledMaterial{.color = orange, .metallic = {0.3f}},
       PrincipledMaterial{.color = color_map(1),
                          .metallic = scalar_map(0),
                          .anisotropic = scalar_map(2),
                          .sheen = scalar_map(2),
                          .clearcoat = scalar_map(2),
                          .specular_transmission = scalar_map(2)}}};
  for (const auto& [constant, textured] : pairs) {
    const BsdfValue a = Probe(constant).evaluate(towards(0.5f), towards(0.7f, 3));
    const BsdfValue b = Probe(textured, texels).evaluate(towards(0.5f), towards(0.7f, 3));
    EXPECT_LT(length(a.value - b.value), 1e-5f * length(a.value));
  }
}

TEST(BoundColour, ActsAsTheMainColour) {
  const ColorInput orange{{0.8f, 0.4f, 0.1f}};
  const Roughness rough = ggx(0.4f, 0.4f);
  const std::pair<Material, Material> pairs[] = {
      {DiffuseMaterial{orange}, DiffuseMaterial{color_map(0)}},
      {DiffuseTransmissionMaterial{orange}, DiffuseTransmissionMaterial{}},
      {DiffuseTransmissionMaterial{{orange.value * 0.25f}, {orange.value * 0.25f}},
       DiffuseTransmissionMaterial{.tinted = true}},
      {ConductorMaterial{.reflectance = orange, .roughness = rough},
       ConductorMaterial{.fresnel = ConductorMaterial::Fresnel::complex_index, .roughness = rough}},
      {DielectricMaterial{.transmittance = orange, .roughness = rough}, DielectricMaterial{.roughness = rough}},
      {UberMaterial{orange}, UberMaterial{}},
      {PrincipledMaterial{orange}, PrincipledMaterial{}}};
  for (const auto& [constant, plain] : pairs) {
    const Probe expected(constant), bound(plain, {{9, 9, 9}, orange.value}, TextureId{1});
    for (const float cosine : {0.7f, -0.7f})
      EXPECT_EQ(bound.evaluate(towards(0.5f), towards(cosine, 3)).value,
                expected.evaluate(towards(0.5f), towards(cosine, 3)).value)
          << constant.index();
  }
}

/// Of the light in delta lobes, by even steps of `u_lobe`.
struct DeltaSums {
  double reflected = 0, straight = 0, bent = 0;

  DeltaSums(const Probe& probe, const Vec3& wo) {
    constexpr int steps = 4000;
    for (int i = 0; i < steps; ++i) {
      const BsdfSample s = probe.sample(wo, (to_float(i) + 0.5f) / steps, {0.3f, 0.6f});
      if (s.specular) (s.wi.z * wo.z > 0 ? reflected : s.wi == -wo ? straight : bent) += s.weight.x / steps;
    }
  }
};

TEST(Uber, IsTheSumOfItsLobes) {
  const Probe probe(UberMaterial{gray(0.5f), gray(0.3f), gray(0.7f), gray(0.4f), gray(0.8f), ggx(0.2f, 0.2f), {2}});
  const Vec3 wo = towards(1);
  const double fresnel = 1. / 9;
  EXPECT_NEAR(probe.evaluate(wo, wo).value.x, 0.8 * (0.5 + 0.3 * fresnel / (4 * 0.2 * 0.2)) / pi, 1e-6);
  const DeltaSums sums(probe, wo);
  EXPECT_NEAR(sums.reflected, 0.8 * 0.7 * fresnel, 1e-3);
  EXPECT_NEAR(sums.straight + sums.bent, 0.2 + 0.8 * 0.4 * (1 - fresnel) / 4, 1e-3);

  const Vec3 oblique = towards(0.6f);
  const BsdfSample refracted = probe.sample(oblique, 0.2f, {});
  EXPECT_TRUE(refracted.refracted);
  EXPECT_NEAR(refracted.wi.x, -oblique.x / 2, 1e-6f);
  EXPECT_NEAR(DeltaSums(probe, oblique).straight, 0.2, 1e-3);
}

TEST(ShadowTint, IsThePowerThatEntersFromOutside) {
  const ColorInput tint = gray(0.6f);
  PrincipledMaterial principled{.color = tint,
                                .metallic = {0.2f},
                                .roughness = {0},
                                .clearcoat = {1},
                                .specular_transmission = {0.7f},
                                .passes_shadows = true};
  PrincipledMaterial thin = principled;
  thin.thin = true;
  for (const Material& material : {Material(DielectricMaterial{.transmittance = tint, .passes_shadows = true}),
                                   Material(principled), Material(thin)}) {
    const Probe probe(material);
    const Vec3 wo = towards(0.3f);
    const DeltaSums sums(probe, wo);
    EXPECT_NEAR(probe.shadow_tint(0.3f).x, sums.straight + sums.bent * 1.5 * 1.5, 1e-3);
    EXPECT_EQ(probe.shadow_tint(-0.3f), probe.shadow_tint(0.3f));
  }
  EXPECT_EQ(Probe(DielectricMaterial{}).shadow_tint(1), splat(0));
}

TEST(Guides, LookThroughMirrorsAndClearGlassOnly) {
  const auto looks_through = [](const Material& material) {
    const Probe probe(material);
    return shows_next_hit(probe.shader(), probe.values(), probe.sample(towards(0.6f), 0.01f, {0.3f, 0.6f}));
  };
  EXPECT_TRUE(looks_through(ConductorMaterial{.roughness = ggx(0.005f, 0.005f)}));
  EXPECT_TRUE(looks_through(DielectricMaterial{}));
  EXPECT_TRUE(looks_through(PrincipledMaterial{.roughness = {0}, .specular_transmission = {1}}));
  EXPECT_TRUE(looks_through(UberMaterial{.opacity = gray(0)}));
  EXPECT_FALSE(looks_through(ConductorMaterial{.roughness = ggx(0.1f, 0.1f)}));
  EXPECT_FALSE(looks_through(CoatedDiffuseMaterial{}));
  EXPECT_FALSE(looks_through(PrincipledMaterial{.roughness = {0}}));
}

TEST(MaterialStore, NumbersWaterByItsTint) {
  MaterialStore store;
  const FloatInput water{1.33f};
  for (const Material& material : std::initializer_list<Material>{
           DielectricMaterial{.eta = water, .transmittance = gray(0.5f)}, DielectricMaterial{.eta = water},
           DielectricMaterial{},
           DielectricMaterial{
               .eta = {1.34f}, .transmittance = gray(0.5f), .roughness = ggx(0.1f, 0.1f), .passes_shadows = true},
           PrincipledMaterial{.color = gray(0.25f), .eta = water, .specular_transmission = {1}},
           PrincipledMaterial{.eta = water, .specular_transmission = {1}, .thin = true},
           DielectricMaterial{.eta = water, .transmittance = gray(0.7f)}})
    store.add(material, 0);
  for (int i = 0; i < max_media; ++i)
    store.add(DielectricMaterial{.eta = water, .transmittance = gray(to_float(i) / 16384)}, 0);
  store.finish();
  std::vector<int> media;
  for (const int id : {0, 1, 2, 3, 4, 5, 6, max_media + 3, max_media + 4})
    media.push_back(store.table().materials[id].medium);
  EXPECT_THAT(media, ::testing::ElementsAre(1, 2, 0, 1, 1, 0, 3, max_media, 0));
  EXPECT_TRUE(store.passes_shadows(MaterialId{3}));
  EXPECT_FALSE(store.passes_shadows(MaterialId{0}));
}

TEST(MaterialStore, GreyKeepsTheIdsAndNothingElse) {
  MaterialStore store;
  store.add(DielectricMaterial{.passes_shadows = true}, 0);
  store.add(PrincipledMaterial{.relief = {TextureId{0}}}, 1);
  const MaterialStore grey = store.grey();
  const MaterialTable table = grey.table();
  EXPECT_EQ(table.material_count, 2);
  ASSERT_EQ(table.shader_count, 1);
  EXPECT_EQ(table.shaders[table.shader_index(1, true)], Probe(DiffuseMaterial{}).shader());
}

TEST(MaterialStore, SharesAShaderBetweenMaterialsThatDifferOnlyInData) {
  MaterialStore store;
  for (const Material& material : std::initializer_list<Material>{
           ConductorMaterial{.roughness = ggx(0.1f, 0.1f)}, DiffuseMaterial{gray(0.1f)}, DiffuseMaterial{color_map(0)},
           ConductorMaterial{.roughness = {{0.5f}, {0.5f}, Roughness::Mapping::square_root}}, DiffuseMaterial{gray(1)},
           DiffuseMaterial{color_map(1)}, ConductorMaterial{}})
    store.add(material, 2);
  store.finish();
  const MaterialTable table = store.table();
  EXPECT_THAT(std::vector(table.shader_of_material, table.shader_of_material + table.material_count),
              ::testing::ElementsAre(4, 0, 1, 4, 0, 1, 3));
  ASSERT_EQ(table.shader_count, 7);
  EXPECT_FALSE(table.shaders[0].textured);
  EXPECT_TRUE(table.shaders[1].textured);
  EXPECT_EQ(table.shaders[4].varying_slots, 1u << slot::roughness);
}

TEST(MaterialStore, RefusesBadValuesByName) {
  const std::pair<Material, const char*> cases[] = {
      {DiffuseMaterial{gray(nan)}, "reflectance is (nan, nan, nan); expected finite"},
      {DiffuseMaterial{color_map(2)}, "reflectance is texture 2; expected one of the 2"},
      {DiffuseMaterial{color_map(-5)}, "reflectance is texture -5"},
      {ConductorMaterial{.roughness = ggx(0.1f, -0.3f)}, "roughness is -0.3; expected a finite number, 0 or more"},
      {DiffuseMaterial{.relief = {TextureId{7}}}, "bump map is texture 7"},
      {UberMaterial{.opacity = gray(nan)}, "opacity is (nan"},
      {DielectricMaterial{.eta = {0}}, "eta is 0"},
      {CoatedDiffuseMaterial{.eta = {0.5f}}, "eta is 0.5; expected 1 to 10"},
      {CoatedDiffuseMaterial{.interior = {.max_depth = 257}}, "coat depth is 257; expected 0 to 256"},
      {CoatedConductorMaterial{.roughness = beckmann(0.1f, 0.1f)}, "expected GGX"},
      {PrincipledMaterial{.sheen = {nan}}, "sheen is nan"},
      {PrincipledMaterial{.metallic = {infinity}}, "metallic is inf"}};
  MaterialStore store;
  for (const auto& [material, message] : cases)
    EXPECT_THAT([&] { store.add(material, 2); }, ::testing::ThrowsMessage<Error>(::testing::HasSubstr(message)));
  EXPECT_EQ(store.size(), 0u);
}

}  // namespace
}  // namespace motu::testing
