// What a host asks of a delegate besides the picture.
#include "hydra/host.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <xmmintrin.h>

#include <thread>

namespace motu::testing {
namespace {

using ::testing::HasSubstr;

constexpr Vec3d on_lawn{4, 0, 0.5}, on_floor{-1.5, 0, 0.5}, on_corner{-5.4, 0, -0.8}, in_sky{-4, 1, -6};

float value_at(Host& host, const std::string& output, const Vec3d& point, int channel = 0) {
  const Vec3d pixel = host.project(point);
  return host.render(output).at(static_cast<int>(pixel.x), static_cast<int>(pixel.y), channel);
}

/// Fine enough to aim at small things.
std::unique_ptr<Host> host_for_picking() {
  auto host = std::make_unique<Host>(R"(over "Camera" { float focalLength = 36 })");
  host->set_framing(256, 192);
  host->set("motu:samplesPerPixel", 1);
  return host;
}

TEST(Picking, FindsPrims) {
  const auto host = host_for_picking();
  EXPECT_EQ(host->pick(on_lawn).prim, "/Floor");
  EXPECT_EQ(host->pick({0, 1, 0}).prim, "/Pebble");
  EXPECT_EQ(host->pick({-2.5, 0.7, 0}).prim, "/Ball");
  EXPECT_EQ(host->pick({-4, 0.3, 1}).prim, "/Beads");
  EXPECT_EQ(host->pick({-1, 1.15, 2.5}).prim, "/Second/Knob");
  EXPECT_EQ(host->pick({-2.6, 0.45, 2.9}).prim, "/First/Seat");
  EXPECT_EQ(host->pick(in_sky).prim, "");
}

TEST(Picking, CountsNestedInstancesAsHydraDoes) {
  const auto host = host_for_picking();
  const auto crate_at = [&](double x, double y = 0.8) { return host->pick({x, y, -3}); };
  EXPECT_EQ(crate_at(-4).prim, "/Rows/Prototypes/Row/Prototypes/Crate");
  EXPECT_EQ(crate_at(-4).instance, 0);
  EXPECT_EQ(crate_at(-2).instance, 2);
  EXPECT_EQ(crate_at(4).instance, 5);

  // After a point is moved where it is packed, and after one that cannot be drawn is left out.
  host->change(R"(over "Rows" { point3f[] positions = [(-3, 0, 0), (0, 0, 0), (3, 1.5, 0)] })");
  EXPECT_EQ(crate_at(4, 2.3).instance, 5);
  host->change(R"(over "Rows" { float3[] scales = [(0, 0, 0), (1, 1, 1), (1, 1, 1)] })");
  EXPECT_EQ(crate_at(4).instance, 5);
}

TEST(Picking, FollowsPrimsThatAreAddedAgain) {
  const auto host = host_for_picking();
  host->render();
  host->change(R"(over "Ball" (active = false) {})");
  EXPECT_EQ(host->pick({-2.5, 0.7, 0}).prim, "/Floor");
  host->change(R"(over "Pebble" (prepend apiSchemas = ["MotionAPI"]) {})");
  EXPECT_EQ(host->pick({-2.5, 0.7, 0}).prim, "/Ball");
  EXPECT_EQ(host->pick({0, 1, 0}).prim, "/Pebble");
}

TEST(Outputs, ElementIdsAreAuthoredFacesAndCurves) {
  const auto host = host_for_picking();
  EXPECT_EQ(value_at(*host, "elementId", on_corner), 0);
  EXPECT_EQ(value_at(*host, "elementId", on_floor), 1);
  EXPECT_EQ(value_at(*host, "elementId", on_lawn), 2);
  EXPECT_EQ(value_at(*host, "elementId", {0, 1.83, 0}), 1);  // The top of a subdivided cube.
  EXPECT_EQ(value_at(*host, "elementId", {0, 1, 0.83}), 2);
  EXPECT_EQ(value_at(*host, "elementId", {2.5, 0.2, 3}), 1);
  for (const char* output : {"primId", "instanceId", "elementId"}) EXPECT_EQ(value_at(*host, output, in_sky), -1);
}

TEST(Outputs, DepthsAndNormalsAreInHydrasSpaces) {
  const auto host = host_for_picking();
  const double along_axis = 8 * std::sin(0.733038) + 8.5 * std::cos(0.733038);  // The camera looks 42 degrees down.
  EXPECT_NEAR(value_at(*host, "cameraDepth", on_lawn), along_axis, 0.05);
  EXPECT_NEAR(value_at(*host, "Peye", on_lawn, 2), -along_axis, 0.05);
  EXPECT_NEAR(value_at(*host, "position", on_lawn, 0), on_lawn.x, 0.05);
  EXPECT_NEAR(value_at(*host, "depth", on_lawn), host->project(on_lawn).z, 0.05 / (along_axis * along_axis));
  EXPECT_EQ(value_at(*host, "depth", in_sky), 1);
  EXPECT_NEAR(value_at(*host, "normal", on_lawn, 1), 1, 1e-3);
  EXPECT_NEAR(value_at(*host, "Neye", on_lawn, 2), std::sin(0.733038), 1e-3);
  EXPECT_GT(value_at(*host, "albedo", on_lawn, 1), 3 * value_at(*host, "albedo", on_lawn, 0));
}

TEST(Framing, ADataWindowShowsItsPartOfTheDisplayWindow) {
  Host host;
  const Pixels whole = host.render("depth");
  for (const PixelBox& box : {PixelBox{8, 4, 40, 30}, PixelBox{-10, 20, 30, 60}}) {
    host.set_framing(64, 48, box);
    const Pixels part = host.render("depth");
    for (int y = 0; y < 48; ++y) {
      for (int x = 0; x < 64; ++x) {
        const bool is_inside = x >= box.x0 && x < box.x1 && y >= box.y0 && y < box.y1;
        ASSERT_NEAR(part.at(x, y), is_inside ? whole.at(x, y) : 1, 1e-5) << x << ", " << y;
      }
    }
  }
}

TEST(Framing, GuidesShowWhenTheHostAsks) {
  const auto host = host_for_picking();
  EXPECT_EQ(host->pick({1.3, 1.5, 0}).prim, "/Floor");
  host->show_guides();
  EXPECT_EQ(host->pick({1.3, 1.5, 0}).prim, "/Guide");
}

TEST(FreeCamera, HasAHeadlightOfUnitIrradianceAndADome) {
  Host host(R"(over "Lights" (active = false) {}
               over "Pebble" (active = false) {}
               over "Floor" { over "Lawn" (active = false) {} })");
  host.set("motu:maxDepth", 1);
  host.look_from({0, 10, 0.1}, /*has_headlight=*/true, /*has_dome=*/false);
  const Pixels lit = host.render();
  EXPECT_NEAR(lit.at(32, 24), 0.6 / M_PI, 0.02);

  host.look_from({0, 3, 12}, /*has_headlight=*/false, /*has_dome=*/false);
  EXPECT_EQ(host.render().at(32, 0, 3), 0);
  host.look_from({0, 3, 12}, /*has_headlight=*/false, /*has_dome=*/true);
  EXPECT_GT(host.render().at(32, 0, 2), 0.01) << host.messages();
  host.set("domeLightCameraVisibility", false);
  EXPECT_EQ(host.render().at(32, 0, 2), 0);
  EXPECT_GT(host.render().at(32, 28, 1), 0.05);
}

TEST(Settings, TheHostsOverrideTheStagesAndBadOnesAreIgnored) {
  Host host;
  host.render();
  EXPECT_EQ(host.statistic("numCompletedSamples"), 16);
  host.set("motu:maxDepth", -3);
  host.set("motu:samplesPerPixel", 3);
  host.render();
  EXPECT_EQ(host.statistic("numCompletedSamples"), 3);
  EXPECT_EQ(host.statistic("percentDone"), 100);
  EXPECT_THAT(host.messages(), HasSubstr("motu:maxDepth is -3; expected 0 to"));
}

TEST(Settings, SubdivisionCanBeTurnedOff) {
  const auto host = host_for_picking();
  EXPECT_NE(host->pick({0.9, 2, -0.9}).prim, "/Pebble");
  host->set("motu:subdivide", 0);
  EXPECT_EQ(host->pick({0.9, 2, -0.9}).prim, "/Pebble");
}

TEST(Settings, DenoisingBringsAPictureNearerToTheTruth) {
  Host host;
  host.set("motu:samplesPerPixel", 128);
  const Pixels truth = host.render();
  const auto error = [&] {
    const Pixels picture = host.render();
    double sum = 0;
    for (std::size_t i = 0; i < truth.values.size(); ++i) sum += std::pow(picture.values[i] - truth.values[i], 2);
    return sum;
  };
  host.set("motu:samplesPerPixel", 1);
  host.set("motu:seed", 1);
  const double noisy = error();
  host.set("motu:denoise", true);
  EXPECT_LT(error(), 0.8 * noisy);
}

TEST(Progress, AnInteractiveHostGetsTheSamePictureInTheEnd) {
  Host host;
  const Pixels batch = host.render();
  host.set("enableInteractive", true);
  host.pause(true);
  for (int i = 0; i < 5; ++i) {
    EXPECT_FALSE(host.draw());
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  EXPECT_EQ(host.statistic("numCompletedSamples"), 0);
  host.pause(false);
  EXPECT_EQ(host.render().values, batch.values);
}

TEST(Progress, AStopKeepsThePictureAndEditsWaitForTheRestart) {
  Host host;
  host.set("enableInteractive", true);
  const Pixels before = host.render();
  host.stop(true);
  host.change(R"(over "Pebble" (active = false) {})");
  EXPECT_EQ(host.render().values, before.values);
  host.stop(false);
  EXPECT_GT(distance(host.render(), before), 0.1);
}

TEST(Faults, AreNamedOnceAndTheRestIsDrawn) {
  const std::string faults = R"(
    def Mesh "Torn" { point3f[] points = [(0, 0, 0)]
      int[] faceVertexCounts = [3]
      int[] faceVertexIndices = [0, 1, 9] }
    def BasisCurves "Thin" { uniform token type = "linear"
      int[] curveVertexCounts = [2]
      point3f[] points = [(0, 3, 0), (1, 3, 0)]
      float[] widths = [0] (interpolation = "constant") }
    def PointInstancer "Short" { rel prototypes = </Short/Ball>
      int[] protoIndices = [0, 0, 0]
      point3f[] positions = [(0, 3, 0)]
      def Sphere "Ball" {} }
    def Volume "Fog" {}
    def Sphere "Inside" { double radius = -1 }
    def DomeLight "Lost" { asset inputs:texture:file = @nowhere.exr@
      float inputs:intensity = 1e-6 }
    def SphereLight "Odd" { float inputs:radius = nan })";
  const Pixels sound = Host().render();
  for (const bool is_edit : {false, true}) {
    Host host(is_edit ? "" : faults);
    host.render();
    host.change(faults);
    EXPECT_LT(distance(host.render(), sound), 0.05);
    const std::string messages = host.messages();
    for (const char* name : {"/Torn", "/Thin", "/Short", "/Fog", "/Inside", "nowhere.exr", "/Odd"})
      EXPECT_THAT(messages, HasSubstr(name));
    host.change("");
    host.render();
    host.change(faults);
    host.render();
    EXPECT_EQ(host.messages(), messages);
    EXPECT_EQ(host.statistic("motu:packings"), 1) << messages;
  }
}

TEST(Faults, ABadCameraLeavesNoHostWaiting) {
  Host host(R"(over "Camera" { float focalLength = -1 })");
  EXPECT_TRUE(host.draw());
  EXPECT_THAT(host.messages(), HasSubstr("/Camera: "));
  host.change("");
  EXPECT_LT(distance(host.render(), Host().render()), 1e-6);
}

TEST(Faults, TheHostKeepsItsFloatingPointMode) {
  constexpr unsigned exception_flags = 0x3f;
  const unsigned before = _mm_getcsr() & ~exception_flags;
  Host().render("instanceId");
  EXPECT_EQ(_mm_getcsr() & ~exception_flags, before);
}

}  // namespace
}  // namespace motu::testing
