#include <fmt/format.h>

#include "import/import_fixture.h"

namespace motu::testing {
namespace {

class HairImport : public ImportTest {};

TEST_F(HairImport, TakesTheFirstPigmentThatIsGiven) {
  using enum HairMaterial::Pigment;
  const auto hair = [&](const std::string& parameters) {
    return load(v3(R"(Texture "t" "float" "checkerboard" Material "hair" )" + parameters + strand))
        .material_of<HairMaterial>(0);
  };
  EXPECT_EQ(hair("").eumelanin.value, 1.3f);
  EXPECT_EQ(hair(R"("float pheomelanin" 2)").eumelanin.value, 0);
  EXPECT_EQ(hair(R"("float eumelanin" 2 "rgb color" [.1 .2 .3])").pigment, reflectance);
  EXPECT_EQ(hair(R"("rgb sigma_a" [1 2 3] "rgb color" [.1 .2 .3])").absorption.value, (Rgb{1, 2, 3}));
  const HairMaterial all = hair(R"("texture beta_m" "t" "float beta_n" 7 "float alpha" 170 "float eta" 1.4)");
  EXPECT_NE(all.roughness.texture, TextureId::none);
  EXPECT_EQ(all.azimuthal_roughness.value, 1);
  EXPECT_NEAR(all.scale_tilt.value, 10, 1e-4);
  EXPECT_EQ(all.eta.value, 1.4f);
}

TEST_F(HairImport, V4AbsorbsEachWavelengthByItself) {
  const auto passed = [&](const std::string& parameters) {
    const Rgb sigma =
        load(v4("Material \"hair\" " + parameters + strand)).material_of<HairMaterial>(0).absorption.value;
    return Rgb{std::exp(-2 * sigma.x), std::exp(-2 * sigma.y), std::exp(-2 * sigma.z)};
  };
  // Summed at every nanometre. Three channels would give 0.336, 0.163 and 0.028.
  EXPECT_TRUE(near(passed(""), {0.3179f, 0.1572f, 0.0206f}, 0.007));
  EXPECT_TRUE(near(passed(R"("rgb sigma_a" [.5 .5 .5])"), Rgb{1, 1, 1} * std::exp(-1.f)));
  EXPECT_EQ(passed(R"("float eumelanin" 0)"), (Rgb{1, 1, 1}));
}

class MixImport : public ImportTest {
 protected:
  static float albedo(const Imported& scene, MaterialId id) {
    return std::get<DiffuseMaterial>(scene.materials.at(static_cast<std::size_t>(id))).reflectance.value.x;
  }
  static std::string v4_mix(const std::string& name, const std::string& first, const std::string& second) {
    return fmt::format(R"( MakeNamedMaterial "{}" "string type" "mix" "string materials" ["{}" "{}"] )", name, first,
                       second);
  }
};

TEST_F(MixImport, V3WeighsItsFirstMaterialAndSharesItsBump) {
  const Imported scene = load(v3(R"(Texture "t" "float" "checkerboard"
      MakeNamedMaterial "a" "string type" "matte" "rgb Kd" [.1 .1 .1] "texture bumpmap" "t"
      MakeNamedMaterial "b" "string type" "matte" "rgb Kd" [.2 .2 .2]
      Material "mix" "string namedmaterial1" "a" "string namedmaterial2" "b" "rgb amount" [.7 .8 .9]
      MakeNamedMaterial "b" "string type" "matte" "rgb Kd" [.3 .3 .3] Shape "sphere"
      Material "mix" "string namedmaterial1" "a" "string namedmaterial2" "b" "rgb amount" [.7 .8 .9] Shape "sphere"
      Material "mix" "string namedmaterial1" "b" "string namedmaterial2" "c" "rgb Kd" [.4 .4 .4] Shape "sphere")"));
  const auto& mix = scene.material_of<MixMaterial>(0);
  EXPECT_EQ(albedo(scene, mix.second), 0.1f);
  EXPECT_EQ(mix.amount.value, (Rgb{0.7f, 0.8f, 0.9f}));
  EXPECT_TRUE(mix.shares_relief && mix.relief.bump != TextureId::none);
  EXPECT_EQ(albedo(scene, mix.first), 0.2f) << "what the name meant at the time";
  EXPECT_EQ(albedo(scene, scene.material_of<MixMaterial>(1).first), 0.3f);
  EXPECT_EQ(albedo(scene, scene.material_of<MixMaterial>(2).first), 0.4f) << "an unknown part is matte";
  EXPECT_THAT(scene.findings(Finding::fallback), HasSubstr("\"c\""));
}

TEST_F(MixImport, V4WaitsForItsParts) {
  const Imported scene =
      load(v4(R"(Material "mix" "string materials" ["inner" "a"] "float amount" .25 Shape "sphere")" +
              v4_mix("inner", "a", "b") + R"(Shape "sphere"
      MakeNamedMaterial "a" "string type" "diffuse" "rgb reflectance" [.1 .1 .1]
      MakeNamedMaterial "b" "string type" "diffuse" "rgb reflectance" [.2 .2 .2])"));
  const auto& mix = scene.material_of<MixMaterial>(1);
  EXPECT_EQ(albedo(scene, mix.second), 0.1f);
  EXPECT_EQ(mix.amount.value.z, 0.25f);
  EXPECT_FALSE(mix.shares_relief);
  EXPECT_EQ(albedo(scene, std::get<MixMaterial>(scene.materials.at(static_cast<std::size_t>(mix.first))).second), 0.2f);
  EXPECT_EQ(scene.materials.size(), 4);
}

TEST_F(MixImport, BadPartsAreErrors) {
  const std::string plain = R"(MakeNamedMaterial "0" "string type" "diffuse")", use = "NamedMaterial \"m\"" + sphere;
  std::string doubled = plain;
  for (int i = 0; i < 60; ++i) doubled += v4_mix(std::to_string(i + 1), std::to_string(i), std::to_string(i));
  const Case cases[] = {
      {plain + v4_mix("m", "0", "absent"), "scene.pbrt:2: the mix has the part \"absent\""},
      {plain + v4_mix("m", "m", "m"), "contains itself"},
      {doubled + v4_mix("m", "60", "0"), "512 parts"},
      {R"(MakeNamedMaterial "i" "string type" "interface")" + v4_mix("m", "i", "i"), "bounds a medium"},
      {R"(MakeNamedMaterial "m" "string type" "mix" "string materials" "0" )", "expected 2"},
      {R"(MakeNamedMaterial "m" "string type" "mix" )", "has no parts"}};
  for (const auto& [text, message] : cases) EXPECT_THAT(error_of(v4(text + use)), HasSubstr(message));
}

}  // namespace
}  // namespace motu::testing
