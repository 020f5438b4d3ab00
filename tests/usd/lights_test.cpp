// UsdLux's lights, against the formulas in its schema.
#include <fmt/format.h>

#include <numbers>

#include "motu/image_io.h"
#include "support/statistics.h"
#include "usd/usd_fixture.h"

namespace motu::testing {
namespace {

using ::testing::AssertionResult;
using ::testing::HasSubstr;

constexpr double pi = std::numbers::pi;
double sine_of(double degrees) { return std::sin(degrees * pi / 180); }

std::string sheet(const std::string& name, double z, const std::string& more = "", const std::string& metadata = "") {
  return fmt::format(R"(def Mesh "{0}" ({3}) {{
  int[] faceVertexCounts = [4]
  int[] faceVertexIndices = [0, 1, 2, 3]
  point3f[] points = [(-500, -500, {1}), (500, -500, {1}), (500, 500, {1}), (-500, 500, {1})]
  uniform token subdivisionScheme = "none"
  {2}
}}
)",
                     name, z, more, metadata);
}

/// Attributes are separated by semicolons. It shines down from `height`, after `operations`.
std::string light(const std::string& type, const std::string& attributes, double height = 2,
                  const std::string& operations = "") {
  return fmt::format(
      "def {} \"light\" ({}) {{\n{}\ndouble3 xformOp:translate = (0, 0, {})\n"
      "uniform token[] xformOpOrder = [\"xformOp:translate\"{}]\n}}\n",
      type, attributes.find("shaping") == std::string::npos ? "" : "prepend apiSchemas = [\"ShapingAPI\"]", attributes,
      height, operations.empty() ? "" : ", \"xformOp:" + operations + "\"");
}

/// From a point or a small area, straight above the centre of a rectangle with these half sides over its height.
double irradiance_under_rectangle(double a, double b) {
  const auto term = [](double x, double y) { return x / std::hypot(1, x) * std::atan(y / std::hypot(1, x)); };
  return 2 * (term(a, b) + term(b, a));
}

class UsdLights : public UsdTest {
 protected:
  /// Of a floor at z = 0, at one point.
  Picture light_on_floor(const LoadedScene& loaded, double x = 0, double y = 0) const {
    RenderSettings settings = from_above(16, 128);
    settings.camera.world_from_camera.translation = {x, y, 1e-3};
    settings.max_depth = 1;
    settings.grey = true;
    settings.film_scale = 2 * pi;  // Undoes the grey.
    return shoot(loaded, settings);
  }

  /// Within 4.5 standard errors, and sharp enough to notice an error of 4%.
  static AssertionResult is(const Picture& picture, double expected, int channel = 1) {
    RunningMean mean;
    for (std::size_t i = channel; i < picture.rgba.size(); i += 4) mean.add(picture.rgba[i]);
    const double tolerance = 4.5 * mean.standard_error() + 2e-3 * expected;
    return AssertionResult(std::abs(mean.mean() - expected) <= tolerance && tolerance <= 0.02 * expected)
           << mean.mean() << " +- " << tolerance << ", expected " << expected;
  }

  AssertionResult gives(const std::string& lights, double irradiance, double x = 0, double y = 0,
                        int channel = 1) const {
    const LoadedScene loaded = load(sheet("floor", 0) + lights);
    if (!faults(loaded).empty()) return AssertionResult(false) << faults(loaded);
    return is(light_on_floor(loaded, x, y), irradiance, channel);
  }

  /// What a camera at the origin sees.
  static Rgb seen_towards(const LoadedScene& loaded, const Vec3d& direction) {
    RenderSettings settings = from_above(1, 1);
    const Vec3d ahead = normalize(direction), right = normalize(cross(ahead, {0.1, 0.2, 0.3}));
    settings.camera = {.world_from_camera = {{right, cross(right, ahead), ahead}}, .fov_degrees = 0.01};
    return pixel(shoot(loaded, settings), 0, 0);
  }

  /// Red rises from 0 to 1 towards the right, and green towards the bottom.
  void write_ramps(const std::string& name, int width, int height) const {
    Picture picture{width, height, {0, 0, width, height}};
    for (int y = 0; y < height; ++y)
      for (int x = 0; x < width; ++x)
        picture.rgba.insert(picture.rgba.end(), {(x + 0.5f) / width, (y + 0.5f) / height, 1, 1});
    write_picture(folder.path() / name, picture);
  }

  static AssertionResult is_at(const Rgb& ramps, double right, double down) {
    return AssertionResult(std::abs(ramps.x - right) < 0.01 && std::abs(ramps.y - down) < 0.01)
           << "it is at " << ramps.x << ", " << ramps.y;
  }
};

TEST_F(UsdLights, AreaLightsHaveTheirIntensityAsRadiance) {
  const std::string bright =
      "float inputs:intensity = 3; float inputs:exposure = 1; color3f inputs:color = (1, 0.5, 1);";
  EXPECT_TRUE(gives(light("SphereLight", bright), 3 * pi / 16));
  EXPECT_TRUE(gives(light("SphereLight", bright + "bool treatAsPoint = 1"), 3 * pi / 16));
  EXPECT_TRUE(gives(light("DiskLight", bright + "float inputs:radius = 2"), 3 * pi / 2));
  EXPECT_TRUE(gives(light("RectLight", bright + "float inputs:width = 4"), 3 * irradiance_under_rectangle(1, 0.25)));
  // An endless cylinder, and one so far away that only its outline counts.
  EXPECT_TRUE(gives(light("CylinderLight", bright + "float inputs:length = 40"), 3 * pi * 0.5 / 2));
  EXPECT_TRUE(gives(light("CylinderLight", "float inputs:length = 3", 1e4), 3e-8));
  const std::string upward = "float xformOp:rotateX = 180";
  for (const char* type : {"RectLight", "DiskLight"})
    EXPECT_EQ(pixel(light_on_floor(load(sheet("floor", 0) + light(type, upward, 2, "rotateX"))), 0, 0).y, 0) << type;
}

TEST_F(UsdLights, NormalizeDividesByTheAreaInTheWorld) {
  const auto scaled = [](const char* type, const char* scale, const std::string& more = "", double height = 2) {
    return light(type, fmt::format("bool inputs:normalize = 1; float3 xformOp:scale = ({}); {}", scale, more), height,
                 "scale");
  };
  EXPECT_TRUE(gives(scaled("RectLight", "4, -2, 7"), irradiance_under_rectangle(1, 0.5) / 8));
  EXPECT_TRUE(gives(scaled("DiskLight", "-4, 4, 1"), pi / 2 / (4 * pi)));
  EXPECT_TRUE(gives(scaled("SphereLight", "2, 2, 2"), 1. / 16));
  EXPECT_TRUE(gives(scaled("SphereLight", "2, 2, 2", "float inputs:radius = 0"), 1. / 16));
  EXPECT_TRUE(gives(scaled("CylinderLight", "3, 2, 2", "", 1e4), 1e-8 / pi));
  const double eccentricity = std::sqrt(0.75), spheroid = 2 * pi * (1 + 0.25 / eccentricity * std::atanh(eccentricity));
  EXPECT_TRUE(gives(scaled("SphereLight", "2, 2, 1", "", 400), pi / spheroid / 400 / 400));
}

TEST_F(UsdLights, ADistantLightHasTheSchemasSizeFactor) {
  const auto sun = [](double angle, bool normalize) {
    return light("DistantLight",
                 fmt::format("float inputs:intensity = 2; float inputs:angle = {}; bool inputs:normalize = {:d}", angle,
                             normalize));
  };
  EXPECT_TRUE(gives(light("DistantLight", ""), 50000 * pi * std::pow(sine_of(0.265), 2)));
  EXPECT_TRUE(gives(sun(0, false), 2));
  EXPECT_TRUE(gives(sun(60, false), 2 * pi / 4));
  EXPECT_TRUE(gives(sun(60, true), 2));
  EXPECT_TRUE(gives(sun(300, false), 2 * pi));
  EXPECT_TRUE(gives(sun(300, true), 2 / (2 - 0.25)));
  EXPECT_TRUE(
      gives(light("DistantLight", "float inputs:intensity = 2; float inputs:angle = 0; float xformOp:rotateY = 60", 0,
                  "rotateY"),
            1));
}

TEST_F(UsdLights, ColourTemperatureIsWhiteAt6500) {
  const auto sky = [&](const std::string& attributes) {
    return seen_towards(load(light("DomeLight", attributes)), {1, 0, 0});
  };
  const std::string enabled = "bool inputs:enableColorTemperature = 1; bool inputs:normalize = 1;";
  EXPECT_LT(length(sky(enabled) - Rgb{1, 1, 1}), 1e-5);
  EXPECT_LT(length(sky("float inputs:colorTemperature = 3000") - Rgb{1, 1, 1}), 1e-5);
  // What UsdLuxBlackbodyTemperatureAsRgb gives.
  EXPECT_LT(length(sky(enabled + "float inputs:colorTemperature = 3000") - Rgb{1.7710f, 0.8443f, 0.2720f}), 1e-3);
}

TEST_F(UsdLights, DomesAreOrientedAsTheSchemaSays) {
  write_ramps("map.exr", 96, 128);
  const auto dome = [&](const char* up, const char* type, const std::string& format, const std::string& more = "") {
    return load(
        fmt::format("(upAxis = \"{}\")\n", up) +
        light(type, "asset inputs:texture:file = @map.exr@; token inputs:texture:format = \"" + format + "\";" + more));
  };
  for (const LoadedScene& y_pole : {dome("Z", "DomeLight", "latlong"), dome("Y", "DomeLight_1", "latlong"),
                                    dome("Z", "DomeLight_1", "latlong", "uniform token poleAxis = \"Y\"")}) {
    EXPECT_TRUE(is_at(seen_towards(y_pole, {0, 1, 1}), 0.5, 0.25));
    EXPECT_TRUE(is_at(seen_towards(y_pole, {1, 0, 0}), 0.25, 0.5));
  }
  for (const LoadedScene& z_pole :
       {dome("Z", "DomeLight_1", "latlong"), dome("Y", "DomeLight_1", "latlong", "uniform token poleAxis = \"Z\"")}) {
    EXPECT_TRUE(is_at(seen_towards(z_pole, {0, -1, 1}), 0.5, 0.25));
    EXPECT_TRUE(is_at(seen_towards(z_pole, {1, 0, 0}), 0.25, 0.5));
  }
  EXPECT_TRUE(is_at(seen_towards(dome("Y", "DomeLight", "mirroredBall"), {1, 0, 0}), 0.5 + sine_of(45) / 2, 0.5));
  EXPECT_TRUE(is_at(seen_towards(dome("Y", "DomeLight", "angular"), {0, 1, -1}), 0.5, 0.375));
  const LoadedScene cross = dome("Y", "DomeLight", "automatic");
  EXPECT_TRUE(is_at(seen_towards(cross, {0.5, 0.5, -1}), 1.75 / 3, 1.25 / 4));
  EXPECT_TRUE(is_at(seen_towards(cross, {1, 0.5, -0.5}), 2.25 / 3, 1.25 / 4));
  EXPECT_TRUE(is_at(seen_towards(cross, {0.5, 1, -0.5}), 1.75 / 3, 0.75 / 4));
  EXPECT_TRUE(is_at(seen_towards(cross, {0.5, -0.5, 1}), 1.75 / 3, 3.25 / 4));
}

TEST_F(UsdLights, ARectsTextureStartsAtPlusXPlusYAndShowsOnlyIfAsked) {
  write_ramps("map.exr", 64, 64);
  const std::string textured = "asset inputs:texture:file = @map.exr@;";
  EXPECT_EQ(seen_towards(load(light("RectLight", textured)), {0, 0, 1}).z, 0);
  const LoadedScene shown = load(light("RectLight", textured + "int primvars:ri:attributes:visibility:camera = 1"));
  EXPECT_TRUE(is_at(seen_towards(shown, {0.4, 0.25, 2}), 0.1, 0.25));
}

TEST_F(UsdLights, ConeAndFocusFollowTheirFormulas) {
  const std::string spot =
      light("SphereLight",
            "bool inputs:normalize = 1; bool treatAsPoint = 1; float inputs:shaping:cone:angle = 60;"
            "float inputs:shaping:cone:softness = 0.5",
            1);
  const auto unshaped = [](double degrees) { return std::pow(sine_of(90 - degrees), 3) / 4; };
  EXPECT_TRUE(gives(spot, unshaped(25), std::tan(25 * pi / 180)));
  EXPECT_TRUE(gives(spot, unshaped(40) * (1 - (3. / 9 - 2. / 27)), 0, std::tan(40 * pi / 180)));
  EXPECT_EQ(pixel(light_on_floor(load(sheet("floor", 0) + spot), 1.75), 0, 0).y, 0);

  const std::string focused =
      light("DiskLight",
            "float inputs:radius = 0.001; bool inputs:normalize = 1; float inputs:shaping:focus = 4;"
            "color3f inputs:shaping:focusTint = (0.5, 0, 0)",
            1);
  EXPECT_TRUE(gives(focused, 0.25 * 0.25, 1));
  EXPECT_TRUE(gives(focused, 0.25 * 0.625, 1, 0, 0));
  for (const char* hint : {"", "bool treatAsPoint = 1"})
    EXPECT_TRUE(gives(light("SphereLight", std::string("float inputs:shaping:focus = 6;") + hint), pi / 16 / 4))
        << hint;
}

TEST_F(UsdLights, AnIesProfileScalesByDirection) {
  const std::string header = "IESNA:LM-63-2002\r\n[TEST] 1\r\nTILT=NONE\r\n1 -1 2 ";
  folder.write("round.ies", header + "3 1 1 2 0 0 0\r\n1 1 10\r\n0 90 180\r\n0\r\n50, 25, 0\r\n");
  folder.write("half.ies", header + "2 3 1 2 0 0 0 1 1 10 0 90  0 90 180  1 1 2 2 3 3");
  const auto lamp = [](const char* file, const std::string& more = "") {
    return light(
        "SphereLight",
        fmt::format("bool inputs:normalize = 1; float inputs:radius = 0.01; float inputs:shaping:cone:angle = 180;"
                    "asset inputs:shaping:ies:file = @{}@; {}",
                    file, more),
        1);
  };
  const double at_45 = std::pow(sine_of(45), 3) / 4;
  EXPECT_TRUE(gives(lamp("round.ies"), 75 * at_45, 1));
  EXPECT_TRUE(gives(lamp("round.ies", "bool inputs:shaping:ies:normalize = 1; bool treatAsPoint = 1"), 1.5 * at_45, 1));
  EXPECT_TRUE(gives(lamp("round.ies", "float inputs:shaping:ies:angleScale = 0.5"), 50 * at_45, 1));
  EXPECT_TRUE(gives(lamp("round.ies", "float inputs:shaping:ies:angleScale = -1.5"), 50 * at_45, 1));
  EXPECT_TRUE(gives(lamp("half.ies"), 3 * at_45, -sine_of(45), -sine_of(45)));
  EXPECT_TRUE(gives(lamp("half.ies"), 4 * at_45, 0, 1));
  EXPECT_TRUE(gives(lamp("half.ies", "bool inputs:shaping:ies:normalize = 1"), 1.25 * at_45, sine_of(45), sine_of(45)));

  folder.write("short.ies", header + "9999 9999 1 2 0 0 0 1 1 10 0 90");
  EXPECT_THAT(findings(load(lamp("short.ies")), Finding::damaged_file), HasSubstr("short.ies: the file ends before"));
  EXPECT_THAT(findings(load(lamp("none.ies")), Finding::missing_file),
              HasSubstr((folder.path() / "none.ies").string()));
}

TEST_F(UsdLights, LinksChooseWhatIsLitAndWhatCastsShadows) {
  const auto sun = [](const std::string& more) {
    return light("DistantLight", "float inputs:intensity = 1; float inputs:angle = 0;" + more);
  };
  const auto is_dark = [&](const std::string& prims) {
    return pixel(light_on_floor(load(sheet("floor", 0) + prims)), 0, 0).y == 0;
  };
  const std::string only = "uniform bool collection:lightLink:includeRoot = 0; rel collection:lightLink:includes = ";
  EXPECT_TRUE(gives(sun(only + "</floor>"), 1));
  EXPECT_TRUE(is_dark(sun(only + "</other>") + sheet("other", -1)));
  EXPECT_TRUE(is_dark(sun("rel collection:lightLink:excludes = </floor>") + sheet("other", -1)));
  EXPECT_TRUE(gives(sun("uniform bool collection:lightLink:includeRoot = 0; uniform pathExpression "
                        "collection:lightLink:membershipExpression = \"/fl*\""),
                    1));

  const std::string roofs = "class \"kit\" {\n" + sheet("roof", 1) + sheet("cellar", -1) +
                            "}\ndef \"house\" (instanceable = true; references = </kit>) {}\n";
  EXPECT_TRUE(is_dark(roofs + sun("")));
  EXPECT_TRUE(is_dark(roofs + sun("rel collection:shadowLink:excludes = </house/cellar>")));
  EXPECT_TRUE(gives(roofs + sun("rel collection:shadowLink:excludes = </house/roof>"), 1));
  EXPECT_TRUE(gives(roofs + sun("rel collection:shadowLink:excludes = </house>"), 1));
  EXPECT_TRUE(gives(roofs + sun("bool inputs:shadow:enable = 0"), 1));
  EXPECT_TRUE(gives(roofs + sun("color3f inputs:shadow:color = (0, 0.25, 0)"), 0.25));
  EXPECT_TRUE(gives(roofs + sun("float inputs:shadow:distance = 1.5; float inputs:shadow:falloff = 1"), 0.5));
  EXPECT_TRUE(gives(sheet("roof", 1, "int primvars:ri:attributes:visibility:transmission = 0") + sun(""), 1));
}

TEST_F(UsdLights, ADomeThatLightsNothingIsTheBackdrop) {
  const auto island = [&](const std::string& of_the_light) {
    return load(
        "def \"island\" {\n" + sheet("floor", 0) + "def DomeLight \"env\" {\n" + of_the_light +
        "\n}\ndef DomeLight \"cam\" { float inputs:intensity = 4; rel collection:lightLink:excludes = </island>; }\n}");
  };
  EXPECT_TRUE(is(light_on_floor(island("")), pi));
  EXPECT_FLOAT_EQ(seen_towards(island(""), {0, 0, 1}).y, 4);
  EXPECT_FLOAT_EQ(seen_towards(island("int primvars:ri:attributes:visibility:camera = 1"), {0, 0, 1}).y, 5);
}

TEST_F(UsdLights, MeshesMovingAndInstancedLightsShine) {
  const std::string facing_down = "uniform token orientation = \"leftHanded\"; float inputs:intensity = 2;";
  const std::string api = "prepend apiSchemas = [\"MeshLightAPI\"]";
  EXPECT_TRUE(gives(sheet("lamp", 500, facing_down, api), 2 * irradiance_under_rectangle(1, 1)));
  EXPECT_TRUE(gives(sheet("lamp", 500, facing_down + "bool inputs:normalize = 1", api),
                    2e-6 * irradiance_under_rectangle(1, 1)));
  const std::string kit = "class \"kit\" {\n" + light("SphereLight", "bool treatAsPoint = 1") + "}\n";
  EXPECT_TRUE(gives(kit + "def \"a\" (instanceable = true; references = </kit>) {}", pi / 16));
  const std::string wide = light("DiskLight", "float inputs:radius = 2");
  EXPECT_TRUE(gives(wide + "def \"copy\" {\n" + wide + "}", pi));
  EXPECT_TRUE(gives("class \"kit\" {\n" + light("DomeLight", "rel collection:shadowLink:excludes = </kit/roof>") +
                        sheet("roof", 1) +
                        "}\nclass \"set\" { def \"rig\" (instanceable = true; references = </kit>) {}\n}\ndef \"a\" "
                        "(instanceable = true; references = </set>) {}",
                    pi));
  // From a height of 2 to one of 4, while the shutter is open.
  EXPECT_TRUE(gives(R"(def Camera "camera" { double shutter:close = 1; }
def SphereLight "light" {
  double3 xformOp:translate.timeSamples = {0: (0, 0, 2), 1: (0, 0, 4)}
  uniform token[] xformOpOrder = ["xformOp:translate"]
})",
                    pi / 4 / 8));
}

TEST_F(UsdLights, WhatIsNotDoneIsReported) {
  const std::pair<std::string, const char*> cases[] = {
      {light("RectLight", "rel light:filters = </floor>"), "/light: a light's filters"},
      {light("RectLight", "float inputs:specular = 0"), "specular multipliers"},
      {light("RectLight", "float inputs:intensity = -1"), "/light: a light was left out: intensity is -1"},
      {light("DiskLight", "float inputs:radius = nan"), "radius is nan"},
      {light("DomeLight", "float inputs:exposure = 900"), "expected at most 1e18"},
      {light("PluginLight", ""), "\"PluginLight\" was left out"},
      {light("DomeLight", "asset inputs:texture:file = @gone.exr@"), "gone.exr"}};
  for (const auto& [text, message] : cases) EXPECT_THAT(faults(load(sheet("floor", 0) + text)), HasSubstr(message));
}

TEST_F(UsdLights, AStageWithoutLightsIsLitFromItsCamera) {
  const LoadedScene unlit = load(sheet("floor", 0) + "def Camera \"camera\" {}");
  EXPECT_THAT(findings(unlit, Finding::note), HasSubstr("no lights"));
  EXPECT_TRUE(is(light_on_floor(unlit), pi));
  const LoadedScene switched_off = load(sheet("floor", 0) + light("DomeLight", "token visibility = \"invisible\""));
  EXPECT_EQ(pixel(light_on_floor(switched_off), 0, 0).y, 0);
}

}  // namespace
}  // namespace motu::testing
