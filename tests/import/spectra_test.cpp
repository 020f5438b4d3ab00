// The expected colours are sums over the CIE's tables at every nanometre.
#include "import/import_fixture.h"
#include "import/pbrt/colorimetry.h"

namespace motu::testing {
namespace {

class Spectra : public ImportTest {
 protected:
  static Rgb light_of(const Imported& scene) { return std::get<DistantLight>(scene.lights.at(0)).irradiance; }
  Rgb v3_light(const std::string& color) const { return light_of(load(v3("LightSource \"distant\" " + color))); }
  Rgb v4_light(const std::string& color) const { return light_of(load(v4("LightSource \"distant\" " + color))); }
  Rgb v4_albedo(const std::string& color, const std::string& space = "srgb") const {
    return load(v4("ColorSpace \"" + space + R"(" Material "diffuse" )" + color + sphere))
        .material_of<DiffuseMaterial>(0)
        .reflectance.value;
  }
};

TEST_F(Spectra, BlackbodiesHaveAUnitLuminanceInV4AndAUnitPeakInV3) {
  const Rgb ember{2.5203f, 0.6469f, 0.0204f};
  EXPECT_TRUE(near(v4_light(R"("blackbody L" 2000)"), ember, 0.001));
  EXPECT_TRUE(near(v4_light(R"("blackbody L" 12000)"), {0.8266f, 0.9944f, 1.5666f}, 0.001));
  EXPECT_TRUE(near(v3_light(R"("blackbody L" [2000 10])"), ember * 0.48484f, 0.001));
  EXPECT_EQ(v3_light(R"("blackbody L" [0 1])"), Rgb{});
}

TEST_F(Spectra, ANarrowLineAndARampHaveTheirColours) {
  EXPECT_TRUE(
      near(v4_light(R"("spectrum L" [300 .01 570 .01 573 1 576 .01 900 .01])"), {1.2623f, 1.0086f, 0.1428f}, 0.002));
  EXPECT_TRUE(near(v4_albedo(R"("spectrum reflectance" [400 .1 700 .9])"), {0.7438f, 0.4817f, 0.2086f}, 0.001));
}

TEST_F(Spectra, GreyIsGreyInEveryColourSpace) {
  for (const std::string space : {"dci-p3", "rec2020", "aces2065-1"})
    EXPECT_TRUE(near(v4_albedo(R"("rgb reflectance" [.5 .5 .5])", space), {0.5f, 0.5f, 0.5f})) << space;
  const Imported green = load(v4(R"(ColorSpace "rec2020" LightSource "distant" "rgb L" [0 1 0])"));
  EXPECT_TRUE(near(light_of(green), {0, 1.1329f, 0}, 0.001));
  EXPECT_THAT(green.findings(Finding::note), HasSubstr("gamut"));
}

TEST_F(Spectra, FilesMayBeTablesFromASpreadsheet) {
  const Rgb expected = v4_light(R"("spectrum L" [400 .1 550 1 700 .5])");
  for (const std::string text : {"400 .1\n550 1\n700 .5", "\xEF\xBB\xBFnm,value\r\n400,0.1\r\n550, 1.\r\n7E2 ,+.5\r\n",
                                 "\"Lamp 2\" at 20 C\n700nm;0.5 # red\n550 nm\t1\n400;1e-1;\n"}) {
    rewrite("lamp.spd", text);
    EXPECT_EQ(v4_light(R"("spectrum L" "lamp.spd")"), expected) << text;
  }
}

TEST_F(Spectra, V3DropsNumbersThatAreLeftOver) {
  EXPECT_EQ(v3_light(R"("rgb L" [1 2 3 1])"), (Rgb{1, 2, 3}));
  EXPECT_EQ(v3_light(R"("spectrum L" [400 1 700 2 800])"), v3_light(R"("spectrum L" [400 1 700 2])"));
  EXPECT_THAT(error_of(v4(R"(LightSource "distant" "rgb L" [1 2 3 1])")), HasSubstr("expected 3"));
}

TEST_F(Spectra, AnIndexOfRefractionHoldsItsEnds) {
  const Imported scene = load(v4(R"(Material "dielectric" "spectrum eta" [500 1.5 600 1.5])" + sphere));
  EXPECT_NEAR(scene.material_of<DielectricMaterial>(0).eta.value, 1.5, 1e-5);
}

TEST_F(Spectra, ASensorsResponseIsReported) {
  EXPECT_THAT(load(v4(R"(LightSource "distant" "spectrum L" "nikon_d850_r")")).findings(Finding::unsupported),
              HasSubstr("nikon_d850_r"));
}

TEST(SmoothSpectrum, HasTheColourThatItWasMadeFrom) {
  constexpr float levels[] = {0, 0.02f, 1, 3};
  for (int i = 0; i < 64; ++i) {
    const Rgb color{levels[i % 4], levels[i / 4 % 4], levels[i / 16]};
    EXPECT_TRUE(near(pbrt::rgb_of_reflectance(pbrt::smooth_spectrum(color)), color.as<double>())) << i;
  }
}

}  // namespace
}  // namespace motu::testing
