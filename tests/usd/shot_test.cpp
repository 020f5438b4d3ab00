// Time samples, velocities and frames. Rays go straight down, at a scene time.
#include "motu/shot.h"

#include <fmt/format.h>

#include "motu/import_usd.h"
#include "motu/outline.h"
#include "motu/ray_query.h"
#include "render/stage.h"
#include "scene/scene_data.h"
#include "usd/usd_fixture.h"

namespace motu::testing {
namespace {

using ::testing::HasSubstr;

/// Its shutter is open for half a frame about the frame, and it sees from -10 to 10.
constexpr const char* overhead_camera = R"(
def Camera "camera" {
  token projection = "orthographic"
  float horizontalAperture = 200
  float verticalAperture = 200
  double shutter:open = -0.25
  double shutter:close = 0.25
  double3 xformOp:translate = (0, 0, 50)
  uniform token[] xformOpOrder = ["xformOp:translate"]
}
)";

/// A mesh's attributes but for its points.
constexpr const char* one_quad = R"(
  uniform token subdivisionScheme = "none"
  int[] faceVertexCounts = [4]
  int[] faceVertexIndices = [0, 1, 2, 3]
)";

std::string corners(double x, double y, double z, double half = 0.5) {
  return fmt::format("[({0}, {2}, {4}), ({1}, {2}, {4}), ({1}, {3}, {4}), ({0}, {3}, {4})]", x - half, x + half,
                     y - half, y + half, z);
}
/// A unit square about that point, with more attributes.
std::string tile(const std::string& name, const std::string& more = "", double x = 0, double y = 0) {
  return fmt::format("def Mesh \"{}\" {{ {} point3f[] points = {}\n{}\n}}\n", name, one_quad, corners(x, y, 0), more);
}
std::string sliding(const std::string& samples) {
  return fmt::format(
      "double3 xformOp:translate.timeSamples = {{{}}}\n"
      "uniform token[] xformOpOrder = [\"xformOp:translate\"]\n",
      samples);
}
std::string standing(double x, double y) {
  return fmt::format(
      "double3 xformOp:translate = ({}, {}, 0)\nuniform token[] xformOpOrder = [\"xformOp:translate\"]\n", x, y);
}
std::string instancer(const std::string& name, const std::string& arrays, const std::string& prototype = tile("p")) {
  return fmt::format("def PointInstancer \"{0}\" {{\nrel prototypes = [</{0}/p>]\n{1}\n{2}}}\n", name, arrays,
                     prototype);
}

constexpr float nothing = -std::numeric_limits<float>::infinity();

float height_at(const Scene& scene, double x, double y, float time = 0.5f) {
  const Ray ray{.origin = {x, y, 16}, .direction = {0, 0, -1}, .time = time};
  RayHit hit;
  RayQuery(scene, best_target()).intersect({&ray, 1}, {&hit, 1});
  return 16 - hit.distance;
}

class UsdShot : public UsdTest {
 protected:
  void write(const std::string& prims, const std::string& metadata = "") {
    file =
        write_layer("shot.usda", fmt::format("(timeCodesPerSecond = 10\n{})\n{}{}", metadata, overhead_camera, prims));
    shot.emplace(SceneSource(file.string()));
  }
  LoadedScene frame(std::optional<double> number) {
    options.frame = number;
    LoadedScene loaded = shot->load(options);
    EXPECT_EQ(faults(loaded), "");
    return loaded;
  }
  Scene at(double number) { return frame(number).scene.value(); }

  /// With no still part.
  Scene imported_whole(double number) const {
    Diagnostics findings;
    SceneBuilder builder(findings);
    Refiner refiner(builder, findings);
    import_usd(file, refiner, findings, InputLog::ignored(), {.selection = options.selection, .frame = number});
    refiner.finish();
    return builder.finish();
  }

  static Picture picture_of(const Scene& scene, const LoadedScene& loaded) {
    RenderSettings settings = loaded.settings.render;
    settings.width = settings.height = 48;
    settings.camera.window.reset();
    settings.samples_per_pixel = 4;
    return render(scene, settings).picture;
  }
  static Picture picture_of(const LoadedScene& loaded) { return picture_of(loaded.scene.value(), loaded); }

  void write_fair();

  std::filesystem::path file;
  LoadOptions options{.use_cache = false};
  std::optional<Shot> shot;
};

TEST_F(UsdShot, TransformsBlurOverTheShutterAndTheFirstFrameIsTheDefault) {
  write(tile("lift", sliding("3: (0, 0, 0), 4: (0, 0, 4), 5: (0, 0, 2)")), "startTimeCode = 4");
  const LoadedScene loaded = frame({});
  EXPECT_EQ(loaded.settings.render.frame_number, 4);
  EXPECT_NEAR(height_at(*loaded.scene, 0, 0, 0), 3, 1e-5);
  EXPECT_NEAR(height_at(*loaded.scene, 0, 0, 0.5f), 4, 1e-5);
  EXPECT_NEAR(height_at(*loaded.scene, 0, 0, 1), 3.5, 1e-5);
  EXPECT_NEAR(height_at(at(3.5), 0, 0), 2, 1e-5);
  EXPECT_NEAR(height_at(at(-7), 0, 0), 0, 1e-5);
}

TEST_F(UsdShot, APropellerTurnsSeveralTimesWithinOneShutter) {
  write(R"(def Xform "hub" {
    float xformOp:rotateZ.timeSamples = {-1: -1440, 1: 1440}
    uniform token[] xformOpOrder = ["xformOp:rotateZ"])" +
        ("\n" + tile("blade", standing(5, 0))) + "}");
  const Scene scene = at(0);
  for (const float time : {0.f, 0.07f, 0.2f, 0.61f}) {
    const double angle = 4 * pi * (time - 0.5);
    EXPECT_NEAR(height_at(scene, 5.4 * std::cos(angle), 5.4 * std::sin(angle), time), 0, 1e-4) << time;
    EXPECT_EQ(height_at(scene, 5 * std::cos(angle + 0.2), 5 * std::sin(angle + 0.2), time), nothing) << time;
  }
}

TEST_F(UsdShot, PointsFollowTheirSamplesOrElseTheirVelocities) {
  const auto sheet = [](const char* name, double x, const char* api, const std::string& more) {
    return fmt::format("def Mesh \"{}\" {} {{ {} point3f[] points.timeSamples = {{0: {}, 2: {}}}\n{}\n}}\n", name, api,
                       one_quad, corners(x, 0, 0), corners(x, 0, 4), more);
  };
  const std::string flying = "vector3f[] velocities.timeSamples = {0: [(0,0,10), (0,0,10), (0,0,10), (0,0,10)]}\n";
  write(sheet("sampled", 0, "", "") + sheet("flying", 2, "", flying) +
        sheet("falling", 4, "",
              flying + "vector3f[] accelerations.timeSamples = {0: [(0,0,-200), (0,0,-200), (0,0,-200), (0,0,-200)]}") +
        sheet("calm", 6, "(apiSchemas = [\"MotionAPI\"])", "float motion:blurScale = 0.5") +
        sheet("short", 8, "", "vector3f[] velocities.timeSamples = {0: [(0, 0, 10)]}"));
  const LoadedScene loaded = frame(1);
  for (const float time : {0.f, 0.5f, 1.f}) {
    const double code = 0.75 + time / 2;
    EXPECT_NEAR(height_at(*loaded.scene, 0, 0, time), 2 * code, 1e-5);
    EXPECT_NEAR(height_at(*loaded.scene, 2, 0, time), code, 1e-5);
    EXPECT_NEAR(height_at(*loaded.scene, 4, 0, time), code - code * code, 1e-5);
    EXPECT_NEAR(height_at(*loaded.scene, 6, 0, time), 1 + code, 1e-5);
    EXPECT_NEAR(height_at(*loaded.scene, 8, 0, time), 2 * code, 1e-5);
  }
  EXPECT_THAT(findings(loaded, Finding::fallback), HasSubstr("/short: there are 1 velocities; expected 4"));
}

TEST_F(UsdShot, AChangeOfTopologyIsNeverBlended) {
  write(fmt::format(R"(def Mesh "tear" {{
    uniform token subdivisionScheme = "none"
    int[] faceVertexCounts = [4]
    int[] faceVertexIndices.timeSamples = {{0: [0, 1, 2, 3], 1: [1, 2, 3, 0]}}
    point3f[] points.timeSamples = {{0: {}, 1: {}}}
  }})",
                    corners(0, 0, 1), corners(0, 0, 5)));
  const LoadedScene between = frame(0.5);
  EXPECT_EQ(height_at(*between.scene, 0, 0, 1), 1);
  EXPECT_THAT(findings(between, Finding::fallback), HasSubstr("/tear: points come and go"));
  EXPECT_EQ(height_at(at(1), 0, 0, 0), 5);
  EXPECT_EQ(findings(frame(3), Finding::fallback), "");
}

TEST_F(UsdShot, InstancersFlySpinAndGainPoints) {
  write(instancer("sparks", R"(
    int[] protoIndices.timeSamples = {0: [], 1: [0], 2: [0, 0]}
    point3f[] positions.timeSamples = {0: [], 1: [(0, 0, 1)], 2: [(0, 0, 9), (0, 3, 2)]}
    vector3f[] velocities.timeSamples = {0: [], 1: [(0, 0, 20)], 2: [(0, 0, 0), (0, 0, -10)]})") +
        instancer("wheel", R"(
    int[] protoIndices = [0]
    point3f[] positions = [(20, 0, 0)]
    quath[] orientations.timeSamples = {1: [(1, 0, 0, 0)]}
    vector3f[] angularVelocities.timeSamples = {1: [(0, 0, 10800)]})",
                  tile("p", "", 3)));
  EXPECT_EQ(height_at(at(0), 0, 0), nothing);
  const Scene first = at(1);
  EXPECT_NEAR(height_at(first, 0, 0, 1), 1.5, 1e-5);
  EXPECT_NEAR(height_at(first, 23, 0, 0.5f), 0, 1e-4);
  EXPECT_NEAR(height_at(first, 20, -3, 1), 0, 1e-4);  // Three quarters of a turn.
  EXPECT_NEAR(height_at(first, 17, 0, 5 / 6.f), 0, 1e-4);
  EXPECT_NEAR(height_at(at(2), 0, 3, 0), 2.25, 1e-5);
}

TEST_F(UsdShot, OnlyWhatChangesIsPackedForAFrame) {
  write(tile("ground", "", -5) + tile("rigid", sliding("0: (-3, 0, 0), 2: (-3, 0, 2)")) +
        fmt::format("def Mesh \"repeated\" {{ {0} point3f[] points.timeSamples = {{0: {1}, 1: {1}}}\n}}\n", one_quad,
                    corners(-7, 0, 0)) +
        instancer("field", R"(
    int[] protoIndices = [0, 0, 0, 0, 0]
    point3f[] positions.timeSamples = {
      0: [(0, 0, 0), (2, 0, 0), (4, 0, 0), (6, 0, 0), (8, 0, 0)],
      2: [(0, 0, 0), (2, 0, 0), (4, 0, 0), (6, 0, 0), (8, 0, 0)],
      4: [(0, 0, 0), (2, 0, 6), (4, 0, 0), (6, 0, 0), (8, 0, 0)]}
    int64[] invisibleIds.timeSamples = {0: [3, 4], 3: [4]})"));
  const Scene early = at(1), late = at(3);
  EXPECT_EQ(early.data().packed, late.data().packed);
  const SceneSummary& still = late.data().packed->summary;
  EXPECT_EQ(still.unique.instances, 2);
  EXPECT_EQ(still.unique.triangles, 8);
  EXPECT_EQ(late.summary().unique.triangles, 8);
  EXPECT_EQ(late.summary().unique.instances, 5);
  EXPECT_EQ(late.summary().instanced.triangles, 14);
  EXPECT_NEAR(late.summary().upper.z, 3.75, 0.1);
  EXPECT_EQ(height_at(early, 6, 0), nothing);
  EXPECT_EQ(height_at(late, 6, 0), 0);
  EXPECT_EQ(height_at(late, 8, 0), nothing);
  EXPECT_NEAR(height_at(late, 2, 0), 3, 1e-5);
}

/// Something of every kind that varies, much of it nested in prototypes.
void UsdShot::write_fair() {
  const auto material = [](const char* name, const char* input) {
    return fmt::format(R"(def Material "{0}" {{
      token outputs:surface.connect = </{0}/shader.outputs:surface>
      def Shader "shader" {{
        uniform token info:id = "UsdPreviewSurface"
        color3f inputs:{1}.timeSamples = {{0: (1, 0, 0), 4: (0, 0.5, 1)}}
        token outputs:surface
      }}
    }}
    )",
                       name, input);
  };
  const std::string flag = fmt::format("def Mesh \"flag\" {{ {} point3f[] points.timeSamples = {{0: {}, 4: {}}}\n}}\n",
                                       one_quad, corners(1, 0, 0), corners(1, 0.5, 2));
  const auto stall = [](const std::string& name, const std::string& more) {
    return fmt::format("def Xform \"{}\" (instanceable = true\nreferences = </stall>) {{\n{}\n}}\n", name, more);
  };
  const std::string blinking =
      "token visibility.timeSamples = {0: \"invisible\", 1: \"inherited\", 3: \"invisible\"}\n";
  const std::string drifting = R"(int[] protoIndices = [0, 0, 0]
    point3f[] positions.timeSamples = {0: [(0, 0, 0), (3, 0, 0), (6, 0, 0)], 4: [(0, 0, 0), (3, 1, 2), (6, 0, 0)]}
    )";
  const std::string colors =
      "color3f[] primvars:displayColor = [(1, 0, 0), (0, 1, 0), (0, 0, 1)] (interpolation = \"vertex\")\n";
  write(material("paint", "diffuseColor") + material("neon", "emissiveColor") +
        "def DomeLight \"sky\" { float inputs:intensity.timeSamples = {0: 1, 4: 0.5}\n}\n" +
        "class Xform \"stall\" {\n" + tile("floor") + flag + tile("lid", sliding("0: (0, 1, 0), 4: (0.5, 1, 1)")) +
        "}\n" + stall("first", standing(-8, 8) + blinking + "color3f[] primvars:displayColor = [(1, 1, 0)]") +
        stall("second", standing(-4, 8) + "color3f[] primvars:displayColor = [(1, 1, 0)]") +
        stall("third", sliding("0: (0, 8, 0), 4: (3, 8, 0)") + "color3f[] primvars:displayColor = [(0, 1, 1)]") +
        stall("fourth",
              standing(7, 8) + "color3f[] primvars:displayColor.timeSamples = {0: [(1, 1, 0)], 4: [(1, 0, 1)]}") +
        instancer("stalls", drifting + standing(-8, 4), stall("p", standing(0.25, 0))) +
        instancer("colored", drifting + colors + standing(2, 4)) +
        instancer("coloredStalls", drifting + colors + standing(-8, 0), stall("p", "")) +
        instancer("raft", drifting + sliding("0: (2, 0, 0), 4: (2, -1, 1)") + blinking) +
        tile("painted", "rel material:binding = </paint>", -8, -4) +
        tile("sign", "rel material:binding = </neon>", -5, -4) + "def Xform \"cart\" {\n" +
        sliding("0: (0, -6, 0), 4: (4, -6, 0)") + tile("bed") + tile("wheel", blinking, 2) + flag + "}\n");
}

TEST_F(UsdShot, AFrameIsWhatAWholeImportAtItsTimeGives) {
  write_fair();
  for (const double number : {2.0, 0.0, 3.5}) {
    const LoadedScene loaded = frame(number);
    const Picture expected = picture_of(imported_whole(number), loaded);
    EXPECT_EQ(share_different(picture_of(loaded), expected, 1e-3f), 0) << number;
    EXPECT_GT(share_different(picture_of(at(number + 1), loaded), expected, 1e-3f), 0.05) << number;
  }
}

TEST_F(UsdShot, ASelectionHoldsInEveryFrame) {
  write_fair();
  options.selection = {.exclude = {"/cart/flag", "/raft"}};
  const LoadedScene loaded = frame(2);
  EXPECT_EQ(findings(loaded, Finding::fallback), "");
  EXPECT_EQ(share_different(picture_of(loaded), picture_of(imported_whole(2), loaded), 1e-3f), 0);
  EXPECT_EQ(height_at(*loaded.scene, 2, -0.5), nothing);
}

TEST_F(UsdShot, AFrameHasTheSameBitsHoweverItWasLoaded) {
  write_fair();
  frame(0);
  const Picture later = picture_of(frame(2.5));
  const LoadOptions cached{.frame = 2.5, .cache = CacheOptions{.folder = folder.path() / "cache", .min_seconds = 0}};
  const Picture first = picture_of(load_scene(SceneSource(file.string()), cached));
  const LoadedScene reopened = load_scene(SceneSource(file.string()), cached);
  EXPECT_EQ(reopened.cache, CacheUse::hit);
  EXPECT_EQ(first.rgba, later.rgba);
  EXPECT_EQ(picture_of(reopened).rgba, later.rgba);
}

TEST_F(UsdShot, ACameraMovesAndZoomsOverAStillScene) {
  write(tile("ground") + R"(def Camera "main_cam" {
    float focalLength.timeSamples = {0: 10, 2: 30}
    double shutter:close = 0.125
    )" + sliding("0: (0, 0, 10), 2: (8, 0, 10)") +
        "}");
  const LoadedScene wide = frame(0), narrow = frame(1);
  const Camera& camera = narrow.settings.render.camera;
  EXPECT_LT(camera.fov_degrees, wide.settings.render.camera.fov_degrees);
  std::vector<Transform> keys{camera.world_from_camera};
  keys.insert(keys.end(), camera.later_keys.begin(), camera.later_keys.end());
  EXPECT_NEAR(TransformKeys(keys).at(camera.shutter_open).translation.x, 4, 1e-9);
  EXPECT_NEAR(TransformKeys(keys).at(camera.shutter_close).translation.x, 4.5, 1e-9);
  EXPECT_EQ(Outline(*narrow.scene).object_count(), Outline(*wide.scene).object_count());
  EXPECT_THAT(Outline(*narrow.scene).cameras(), ::testing::Contains(camera));
}

TEST_F(UsdShot, ValueClipsAreFollowed) {
  for (const int clip : {0, 1}) {
    write_layer(fmt::format("clip{}.usda", clip),
                fmt::format("def \"bed\" {{\ndef Mesh \"sheet\" {{\npoint3f[] points.timeSamples = {{{}: {}}}\n}}\n}}",
                            10 * clip, corners(0, 0, 1 + clip)));
  }
  const auto clips = [](const char* prim) {
    return fmt::format(R"((clips = {{
      dictionary default = {{
        asset[] assetPaths = [@./clip0.usda@, @./clip1.usda@]
        double2[] active = [(0, 0), (10, 1)]
        string primPath = "{}"
      }}
    }}))",
                       prim);
  };
  const std::string body = fmt::format("{{ {} point3f[] points\n}}", one_quad);
  for (const std::string& stage : {fmt::format("def Mesh \"sheet\" {} {}", clips("/bed/sheet"), body),
                                   fmt::format("def \"bed\" {} {{\ndef Mesh \"sheet\" {}\n}}", clips("/bed"), body)}) {
    write(stage);
    EXPECT_EQ(height_at(at(0), 0, 0), 1);
    EXPECT_EQ(height_at(at(11), 0, 0), 2);
  }
}

TEST_F(UsdShot, ALayerThatIsSavedDuringTheShotIsReadAgain) {
  const std::string lift = tile("lift", sliding("0: (0, 0, 0), 4: (0, 0, 4)"));
  write(lift);
  EXPECT_EQ(height_at(at(1), 5, 0), nothing);
  write_layer("shot.usda", lift + tile("new", "", 5));
  EXPECT_EQ(height_at(at(2), 5, 0), 0);
}

TEST_F(UsdShot, ManyMovingSiblingsAreAllFound) {
  std::string crowd;
  for (int i = 0; i < 1200; ++i)
    crowd += fmt::format("def \"n{}\" (instanceable = true\nreferences = </one>) {{\n{}}}\n", i,
                         sliding(fmt::format("0: ({0}, 0, 0), 2: ({0}, 0, 2)", i)));
  write("class Xform \"one\" {\n" + tile("body") + "}\ndef \"crowd\" {\n" + crowd + tile("still", "", -5) + "}");
  const Scene scene = at(1);
  EXPECT_EQ(scene.summary().instanced.triangles, 2 * 1201);
  EXPECT_NEAR(height_at(scene, 1199, 0), 1, 1e-5);
}

}  // namespace
}  // namespace motu::testing
