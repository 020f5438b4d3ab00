// Coats, sheets, and the odd values that exporters give materials.
#include "import/import_fixture.h"

namespace motu::testing {
namespace {

class Layers : public ImportTest {
 protected:
  /// Fails if anything is left unused, or drawn as something else.
  template <class Kind>
  Kind read(const std::string& scene) const {
    const Imported imported = load(scene);
    EXPECT_EQ(imported.findings(Finding::unsupported) + imported.findings(Finding::fallback), "");
    return imported.material_of<Kind>(0);
  }
  static std::string ball(const std::string& material) { return "Material " + material + sphere; }
};

TEST_F(Layers, ACoatedConductorGivesEachLayerItsOwnParameters) {
  const auto m = read<CoatedConductorMaterial>(v4(ball(R"("coatedconductor" "float interface.roughness" 0.1
      "float interface.vroughness" 0.2 "float conductor.uroughness" 0.3 "float interface.eta" 1.4 "float thickness" 0.5
      "rgb conductor.eta" [2 2 2] "rgb conductor.k" [4 4 4] "rgb albedo" [0.25 0.5 0.75] "float g" -3
      "integer maxdepth" 20 "integer nsamples" 4 "bool remaproughness" false)")));
  EXPECT_THAT((std::array{m.coat_roughness.u.value, m.coat_roughness.v.value, m.roughness.u.value, m.roughness.v.value,
                          m.coat_eta.value, m.thickness.value, m.interior.asymmetry.value}),
              ::testing::ElementsAre(0.1f, 0.2f, 0.3f, 0, 1.4f, 0.5f, -1));
  EXPECT_EQ(m.roughness.mapping, Roughness::Mapping::alpha);
  EXPECT_TRUE(near(m.eta.value, {2, 2, 2}, 0.01));
  EXPECT_TRUE(near(m.k.value, {4, 4, 4}, 0.01));
  EXPECT_TRUE(near(m.interior.albedo.value, {0.25f, 0.5f, 0.75f}));
  EXPECT_EQ(m.interior.max_depth, 20);
  EXPECT_THAT(error_of(v4(ball(R"("coatedconductor" "rgb reflectance" [1 1 1] "rgb conductor.k" [1 1 1])"))),
              HasSubstr("expected one or the other"));
}

TEST_F(Layers, DefaultsArePbrts) {
  const auto metal = read<CoatedConductorMaterial>(v4(ball(R"("coatedconductor")")));
  EXPECT_EQ(metal.fresnel, ConductorMaterial::Fresnel::complex_index);
  EXPECT_GT(metal.k.value.x, metal.k.value.z) << "it is copper";
  EXPECT_EQ(metal.coat_roughness.mapping, Roughness::Mapping::square_root);
  EXPECT_EQ(metal.interior.max_depth, 10);
  EXPECT_TRUE(metal.interior.gains_direct_light);

  const auto pane = read<DielectricMaterial>(v4(ball(R"("thindielectric")")));
  EXPECT_TRUE(pane.thin);
  EXPECT_EQ(pane.eta.value, 1.5f);

  const auto sheet = read<TranslucentMaterial>(v3(ball(R"("translucent" "rgb transmit" [1 1 1])")));
  EXPECT_THAT((std::array{sheet.diffuse.value.x, sheet.specular.value.x, sheet.reflectance.value.x,
                          sheet.transmittance.value.x, sheet.roughness.v.value}),
              ::testing::ElementsAre(0.25f, 0.25f, 0.5f, 1, 0.1f));
  EXPECT_EQ(sheet.roughness.mapping, Roughness::Mapping::log_polynomial);
}

TEST_F(Layers, AnRgbIndexReflectsWhatItsSpectraDo) {
  const auto gold =
      read<ConductorMaterial>(v4(ball(R"("conductor" "rgb eta" [0.143 0.375 1.442] "rgb k" [3.983 2.386 1.603])")));
  const Rgb one{1, 1, 1}, eta = gold.eta.value, k2 = gold.k.value * gold.k.value;
  // As pbrt-v4 renders it head on, but for the red's excess over 1. One channel at a time gives 0.97, 0.80 and 0.32.
  EXPECT_TRUE(near(((eta - one) * (eta - one) + k2) / ((eta + one) * (eta + one) + k2), {1, 0.787f, 0.330f}, 0.01));
}

TEST_F(Layers, OddValuesMeanWhatTheyDoInPbrt) {
  EXPECT_EQ(read<UberMaterial>(v3(ball(R"("uber" "float index" 0)"))).eta.value, 0.01f);
  EXPECT_EQ(read<DielectricMaterial>(v4(ball(R"("dielectric" "float eta" 0)"))).eta.value, 1);
  const auto bright = read<DiffuseMaterial>(v3(ball(R"("matte" "rgb Kd" [1.8 1 1] "float sigma" -5)")));
  EXPECT_TRUE(bright.may_gain);
  EXPECT_EQ(bright.reflectance.value.x, 1.8f);
  EXPECT_EQ(bright.sigma.value, 0);
  const Imported mistyped = load(v3(ball(R"("glass" "rgb eta" [2 2 2] "float index" 1.25)")));
  EXPECT_EQ(mistyped.material_of<DielectricMaterial>(0).eta.value, 1.25f);
  EXPECT_EQ(read<CoatedDiffuseMaterial>(v4(ball(R"("coateddiffuse" "integer maxdepth" 9999)"))).interior.max_depth,
            CoatInterior::depth_limit);
}

}  // namespace
}  // namespace motu::testing
