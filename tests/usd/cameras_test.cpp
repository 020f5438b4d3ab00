// Cameras, render settings and products.
#include <fmt/format.h>

#include "cli/program.h"
#include "usd/usd_fixture.h"

namespace motu::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

/// A wall 10 ahead of a camera at the origin.
const std::string wall = R"(def Mesh "wall" {
  int[] faceVertexCounts = [4]
  int[] faceVertexIndices = [0, 1, 2, 3]
  point3f[] points = [(-500, -500, -10), (500, -500, -10), (500, 500, -10), (-500, 500, -10)]
  uniform token subdivisionScheme = "none"
}
)";

/// It sees 2 by 1 units of the wall.
std::string camera(const std::string& more = "", const std::string& name = "camera") {
  return fmt::format(
      "def Camera \"{}\" {{\nfloat focalLength = 100; float horizontalAperture = 20; float verticalAperture = "
      "10\n{}\n}}\n",
      name, more);
}

std::string render_settings(const std::string& attributes) {
  return "def RenderSettings \"settings\" {\nuniform int2 resolution = (8, 8)\n" + attributes + "\n}\n";
}

class UsdCameras : public UsdTest {
 protected:
  /// Whether the picture's left, right, bottom and top edges are at these places on the wall.
  ::testing::AssertionResult frames(const std::string& prims, const std::array<double, 4>& expected) const {
    const LoadedScene loaded = load(wall + prims);
    RenderSettings settings = loaded.settings.render;
    settings.layers = {Aov::position};
    settings.samples_per_pixel = 1;
    const Picture picture = shoot(loaded, settings);
    const std::vector<float>& places = picture.layers.at(Aov::position).values;
    const float *first = places.data(), *last = &places[places.size() - 3];
    const double x = (last[0] - first[0]) / (picture.window.width() - 1) / 2,
                 y = (first[1] - last[1]) / (picture.window.height() - 1) / 2;
    const std::array edges{first[0] - x, last[0] + x, last[1] - y, first[1] + y};
    return ::testing::AssertionResult(
               std::ranges::equal(edges, expected, [](double a, double b) { return std::abs(a - b) < 1e-4; }))
           << ::testing::PrintToString(edges) << faults(loaded);
  }

  Outcome run(const std::string& arguments, int expected_code = 0) const {
    Outcome outcome = Program(folder.path(), "render stage.usda " + arguments).finish();
    EXPECT_EQ(outcome.code, expected_code) << arguments << "\n" << outcome.messages;
    return outcome;
  }
};

TEST_F(UsdCameras, TheApertureIsConformedToThePicture) {
  const auto with = [](const char* policy) {
    return camera() + render_settings(fmt::format("uniform token aspectRatioConformPolicy = \"{}\"", policy));
  };
  EXPECT_TRUE(frames(with("expandAperture"), {-1, 1, -1, 1}));
  EXPECT_TRUE(frames(with("cropAperture"), {-0.5, 0.5, -0.5, 0.5}));
  EXPECT_TRUE(frames(with("adjustApertureWidth"), {-0.5, 0.5, -0.5, 0.5}));
  EXPECT_TRUE(frames(with("adjustApertureHeight"), {-1, 1, -1, 1}));
  EXPECT_TRUE(frames(with("adjustPixelAspectRatio"), {-1, 1, -0.5, 0.5}));
  EXPECT_EQ(load(with("adjustPixelAspectRatio")).settings.render.pixel_aspect, 2);
  EXPECT_TRUE(frames(camera() + render_settings("uniform float pixelAspectRatio = 4"), {-2, 2, -0.5, 0.5}));
  EXPECT_EQ(load(camera()).settings.render.height, 640);

  const std::string shifted = "float horizontalApertureOffset = 5; float verticalApertureOffset = -2;";
  EXPECT_TRUE(frames(camera(shifted) + render_settings(""), {-0.5, 1.5, -1.2, 0.8}));
  const std::string near =
      "double3 xformOp:translate = (0, 0, -7); uniform token[] xformOpOrder = [\"xformOp:translate\"];";
  EXPECT_TRUE(frames(camera(shifted + near + "token projection = \"orthographic\"") + render_settings(""),
                     {-0.5, 1.5, -1.2, 0.8}));
}

TEST_F(UsdCameras, TheDataWindowCropsOrOverscans) {
  const auto with = [](const char* window) {
    return camera() + render_settings(fmt::format("uniform float4 dataWindowNDC = ({})", window));
  };
  EXPECT_TRUE(frames(with("0.2, 0.5, 0.8, 1"), {-0.5, 0.5, 0, 1}));
  EXPECT_TRUE(frames(with("-0.25, -0.125, 1.5, 1"), {-1.5, 2, -1.25, 1}));
  const RenderSettings both = load(with("-0.25, 0, 0.5, 1.25")).settings.render;
  EXPECT_EQ(both.overscan, (PixelBox{-2, -2, 8, 8}));
  EXPECT_EQ(both.crop, (PixelBox{-2, -2, 4, 8}));
  EXPECT_THAT(faults(load(with("0.5, 0, 0.5, 1"))), HasSubstr("/settings: dataWindowNDC is"));
}

TEST_F(UsdCameras, LensShutterClippingAndExposureArriveInTheStagesUnits) {
  const std::string cameras = camera(
                                  "float fStop = 4; float focusDistance = 30; float2 clippingRange = (2, 50); float "
                                  "exposure = 3; float exposure:iso = 200;"
                                  "float exposure:fStop = 2; double shutter:open = -0.5; double shutter:close = 0") +
                              camera("double shutter:open = 0; double shutter:close = 0.5", "late");
  const SceneSettings own = load(cameras).settings;
  const Camera& first = own.render.camera;
  EXPECT_NEAR(first.lens_radius, 10. / 4 / 2, 1e-6);
  EXPECT_EQ(std::tuple(first.focus_distance, first.near_clip, first.far_clip, first.exposure_scale),
            std::tuple(30, 2, 50, 4));
  EXPECT_EQ(std::tuple(first.shutter_open, first.shutter_close, own.cameras.at(1).shutter_open),
            std::tuple(0, 0.5, 0.5));

  const RenderSettings plain =
      load(cameras + render_settings("uniform bool disableDepthOfField = 1; int motu:samplesPerPixel = 3;"
                                     "token motu:filter = \"box\"; float motu:clamp = 9"))
          .settings.render;
  EXPECT_EQ(std::tuple(plain.camera.lens_radius, plain.samples_per_pixel, plain.filter.radius.x, plain.clamp),
            std::tuple(0, 3, 0.5f, 9));
  EXPECT_EQ(load(cameras + render_settings("rel camera = </late>")).settings.render.camera.name, "/late");
}

TEST_F(UsdCameras, DisableMotionBlurHoldsEverythingAtTheFrame) {
  const std::string moving = camera(
      "double shutter:close = 1; double3 xformOp:translate.timeSamples = {0: (0, 0, 0), 1: (4, 0, 0)};"
      "uniform token[] xformOpOrder = [\"xformOp:translate\"]");
  EXPECT_TRUE(frames(moving + render_settings(""), {1, 3, -1, 1}));
  EXPECT_TRUE(frames(moving + render_settings("uniform bool disableMotionBlur = 1"), {-1, 1, -1, 1}));
}

TEST_F(UsdCameras, OnlyTheFaultsOfTheCameraInUseStopARender) {
  const std::string bad = camera("float2 clippingRange = (5, 1)", "bad");
  EXPECT_THAT(faults(load(bad)), HasSubstr("/bad: a camera was left out: the far clipping distance is 1"));
  EXPECT_EQ(faults(load(camera() + bad)), "");
  EXPECT_THAT(faults(load(camera("float4[] clippingPlanes = [(1, 0, 0, 0)]"))), HasSubstr("clippingPlanes"));
  EXPECT_THAT(faults(load(camera() + render_settings("int motu:maxDepth = -1"))), HasSubstr("motu:maxDepth is -1"));
  EXPECT_THAT(findings(load(camera() + render_settings("int motu:spp = 1")), Finding::fallback), HasSubstr("motu:spp"));
}

TEST_F(UsdCameras, AStageWithoutOneIsFramedUpright) {
  for (const int up : {1, 2}) {
    const LoadedScene loaded =
        load(fmt::format("(upAxis = \"{}\")\ndef Cube \"box\" {{ double3 xformOp:translate = (70, 80, 90);"
                         "uniform token[] xformOpOrder = [\"xformOp:translate\"]; }}\n",
                         "XYZ"[up]) +
             render_settings(""));
    EXPECT_GT(loaded.settings.render.camera.world_from_camera.linear.y[up], 0.9);
    RenderSettings settings = loaded.settings.render;
    settings.width = settings.height = 32;
    settings.layers = {Aov::geometry};
    const std::vector<std::uint32_t> ids = shoot(loaded, settings).layers.at(Aov::geometry).ids;
    EXPECT_GT(std::ranges::count(ids, 1), 32 * 32 / 3);
    for (std::size_t i = 0; i < 32; ++i)
      EXPECT_EQ(ids[i] + ids[ids.size() - 1 - i] + ids[32 * i] + ids[32 * i + 31], 0);
  }
}

TEST_F(UsdCameras, ProductsAreWrittenWithTheirOwnLayers) {
  const ScratchFolder elsewhere;
  write_layer("stage.usda", wall + camera() + "def \"rig\" {\n" + camera("", "side") + "}\n" +
                                render_settings("rel products = [</beauty>, </data>, </other>, </small>]") +
                                fmt::format(R"(
def RenderProduct "beauty" {{ token productName.timeSamples = {{1: "out/b.0001.exr", 2: "out/b.0002.exr"}}; rel orderedVars = </Ci>; }}
def RenderProduct "data" {{ token productName = "data.##.exr"; rel orderedVars = [</normal>, </unknown>]; }}
def RenderProduct "other" {{ token productName = "{0}/other.##.png"; }}
def RenderProduct "small" {{ token productName = "{0}/small.png"; uniform int2 resolution = (4, 2); }}
def RenderVar "Ci" {{}}
def RenderVar "normal" {{ uniform string sourceName = "Nn"; }}
def RenderVar "unknown" {{}})",
                                            elsewhere.path().string()));
  const std::string said = run("--frames 1:2 --camera side").messages;
  EXPECT_THAT(said, HasSubstr("render it with --product"));
  EXPECT_THAT(said, HasSubstr("there is no layer \"unknown\""));
  EXPECT_THAT(contents(folder.path() / "out/b.0002.exr"),
              ::testing::AllOf(HasSubstr("/rig/side"), Not(HasSubstr("N.X"))));
  EXPECT_THAT(contents(folder.path() / "data.01.exr"), HasSubstr("N.X"));
  EXPECT_TRUE(exists(folder.path() / "other.02.png"));
  EXPECT_TRUE(is_empty(elsewhere.path()));

  EXPECT_THAT(run("--product small").messages, HasSubstr("rendering 4x2"));
  EXPECT_TRUE(exists(elsewhere.path() / "small.png"));
  EXPECT_THAT(run("--product none", 2).messages, HasSubstr("/beauty, /data"));
}

}  // namespace
}  // namespace motu::testing
