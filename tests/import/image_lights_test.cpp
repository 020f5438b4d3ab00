// Goniometric and projection lights, portals, and the images of skies.
#include "import/import_fixture.h"

namespace motu::testing::image_lights {
namespace {

class ImageLights : public ImportTest {
 protected:
  /// Its top row is 1, and the others are `rest`.
  void write_grey_pfm(const std::string& name, int width, int height, float rest = 1) const {
    std::vector<float> texels(static_cast<std::size_t>(width) * height, rest);
    std::fill(texels.end() - width, texels.end(), 1.f);
    folder.write(name, "Pf\n" + std::to_string(width) + " " + std::to_string(height) + "\n-1\n" +
                           std::string(reinterpret_cast<const char*>(texels.data()), sizeof(float) * texels.size()));
  }
  PointLight point(const std::string& scene) const { return std::get<PointLight>(load(scene).lights.at(0)); }
  EnvironmentLight sky(const std::string& scene) const { return std::get<EnvironmentLight>(load(scene).lights.at(0)); }
};

TEST_F(ImageLights, AGoniometricMapHasItsPoleAlongYAndMeetsItsPower) {
  write_grey_pfm("square.pfm", 2, 2, 0);
  write_grey_pfm("wide.pfm", 64, 32);
  const std::string light = R"(Translate 1 2 3 LightSource "goniometric" "float power" 2 )";
  const PointLight half = point(v4(light + R"("string filename" "square.pfm")"));
  EXPECT_EQ(half.position, (Vec3d{1, 2, 3}));
  EXPECT_EQ(half.shaping.parent_from_beam.z, (Vec3f{0, 1, 0}));
  EXPECT_EQ(half.shaping.layout, Shaping::Layout::equal_area);
  EXPECT_FLOAT_EQ(half.intensity.x, 1 / pi);

  const PointLight wide = point(v4(light + R"("string filename" "wide.pfm")"));
  EXPECT_EQ(wide.shaping.layout, Shaping::Layout::lat_long);
  EXPECT_NEAR(wide.intensity.x, 0.5 / pi, 1e-3);

  const PointLight old = point(v3(light + R"("string mapname" "square.pfm")"));
  EXPECT_EQ(old.shaping.layout, Shaping::Layout::lat_long);
  EXPECT_EQ(old.intensity.x, 1);
}

TEST_F(ImageLights, AProjectorsFieldOfViewSpansTheShorterSide) {
  write_grey_pfm("wide.pfm", 64, 32);
  const PointLight light = point(v4(R"(LightSource "projection" "string filename" "wide.pfm" "float power" 1)"));
  EXPECT_TRUE(near(light.shaping.parent_from_beam * Vec3f{1, 1, 1}, {2, -1, 1}));
  EXPECT_NEAR(light.shaping.cone_degrees, std::atan(std::sqrt(5.)) * 180 / pi, 0.1);
  const double solid_angle = 4 * std::asin(2 / std::sqrt(5.) / std::sqrt(2.));
  EXPECT_NEAR(light.intensity.x * solid_angle, 1, 1e-3);

  const Shaping bare = point(v3(R"(LightSource "projection")")).shaping;
  const float reach = std::tan(pi / 8);
  EXPECT_TRUE(near(bare.parent_from_beam * Vec3f{1, 1, 1}, {reach, reach, 1}));
  EXPECT_EQ(bare.layout, Shaping::Layout::slide);
}

TEST_F(ImageLights, LightsWithOneImageShareItsTexture) {
  write_grey_pfm("odd.pfm", 3, 5);
  const std::string light = R"( LightSource "goniometric" "string mapname" "odd.pfm")";
  EXPECT_EQ(load(v3(light + light)).textures.size(), 1u);
}

TEST_F(ImageLights, APortalIsInTheWorld) {
  const std::string light = R"(Translate 9 9 9 LightSource "infinite" "point3 portal" )";
  EXPECT_EQ(sky(v4(light + "[0 1 0  2 1 0  2 1 3  0 1 3]")).portal, (Portal{{0, 1, 0}, {0, 0, 3}, {2, 0, 0}}));
  EXPECT_FALSE(sky(v3(light + "[0 1 0  2 1 0  2 1 3  0 1 3]")).portal);
  EXPECT_THAT(load(v4(light + "[0 1 0  2 1 0  3 1 3  0 1 3]")).findings(Finding::fallback),
              HasSubstr("not a rectangle"));
}

TEST_F(ImageLights, V3EnlargesAnOddSkyWithoutLeakingFromPoleToPole) {
  write_grey_pfm("odd.pfm", 7, 5, 0);
  const std::string light = R"(LightSource "infinite" "string mapname" "odd.pfm")";
  const std::shared_ptr<const Image> map = sky(v3(light)).map;
  ASSERT_EQ(std::pair(map->width, map->height), std::pair(8, 8));
  for (int x = 0; x < 8; ++x) {
    EXPECT_NEAR(map->value(x, 0, 2), 1.08, 0.01);  // Less the negative lobe, which falls on the black row.
    EXPECT_EQ(map->value(x, 7, 2), 0);
  }
  EXPECT_EQ(sky(v3(light + R"( #motu "bool smooth" true)")).map->width, 7);
}

TEST_F(ImageLights, V4TakesTheNearestTexelOfASquareSky) {
  write_grey_pfm("square.pfm", 3, 3);
  write_grey_pfm("wide.pfm", 13, 7);
  const std::string light = R"(LightSource "infinite" "string filename" )";
  EXPECT_TRUE(sky(v4(light + R"("square.pfm")")).nearest);
  EXPECT_FALSE(sky(v4(light + R"("square.pfm" #motu "bool smooth" true)")).nearest);
  EXPECT_EQ(sky(v4(light + R"("wide.pfm")")).mapping, EnvironmentLight::Mapping::lat_long);
}

TEST_F(ImageLights, WithNoColourALightHasTheWhiteOfItsColourSpaceOrOfItsImage) {
  write_grey_pfm("square.pfm", 2, 2);
  const std::string light = R"(ColorSpace "aces2065-1" LightSource "infinite" )";
  const Rgb white = sky(v4(light)).scale;
  EXPECT_EQ(white, sky(v4(light + R"("rgb L" [1 1 1])")).scale);
  EXPECT_GT(white.x, 1.05 * white.z);
  EXPECT_EQ(sky(v4(light + R"("string filename" "square.pfm")")).scale, (Rgb{1, 1, 1}));
}

TEST_F(ImageLights, BadOnesAreRefused) {
  write_grey_pfm("nan.pfm", 2, 2, NAN);
  write_grey_pfm("tall.pfm", 2, 3);
  const Case cases[] = {{R"("projection")", "no image"},
                        {R"("projection" "float fov" 180)", "less than 180"},
                        {R"("goniometric" "string filename" "tall.pfm")", "is 2x3"},
                        {R"("infinite" "point3 portal" [0 0 0  1 0 0  1 1 0])", "12"},
                        {R"("infinite" "point3 portal" [0 0 0  1 0 0  2 0 0  3 0 0])", "no area"},
                        {R"("infinite" "point3 portal" [0 0 0  1 0 0  0 1 0  1 1 0])", "cross"}};
  for (const auto& [text, message] : cases)
    EXPECT_THAT(error_of(v4("LightSource " + text)), HasSubstr(message)) << text;
  EXPECT_THAT(load(v4(R"(LightSource "projection" "string filename" "nan.pfm")")).findings(Finding::damaged_file),
              HasSubstr("NaN"));
}

}  // namespace
}  // namespace motu::testing::image_lights
