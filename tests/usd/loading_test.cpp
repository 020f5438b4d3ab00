#include "render/stage.h"
#include "usd/plan_fixture.h"

namespace motu::testing {
namespace {

using ::testing::HasSubstr;

class UsdLoading : public UsdPlanTest {
 protected:
  CacheUse load_cached(const std::string& name = "stage.usda") {
    loaded = load_scene(SceneSource((folder.path() / name).string()),
                        {.cache = CacheOptions{.folder = folder.path() / "cache", .min_seconds = 0}});
    problem = loaded.writing ? loaded.writing->problem() : "";
    return loaded.cache;
  }
  /// The next load must import, and the one after it need not. Both show something at `x`.
  void expect_miss(double x) {
    for (const CacheUse use : {CacheUse::miss, CacheUse::hit}) {
      EXPECT_EQ(load_cached(), use);
      EXPECT_EQ(problem, "");
      EXPECT_TRUE(covers(x, 0)) << x;
    }
  }
  void write_part(const std::string& name, double x) const {
    write_layer(name, "(defaultPrim = \"Part\")\n" + prim("def \"Part\"", mesh("M", moved(x))));
  }

  std::string problem;
};

TEST_F(UsdLoading, TheCacheWatchesEveryLayerAndKeepsTheSettings) {
  write_layer("stage.usda", R"((subLayers = [@./sub.usda@])
    def "A" (references = @./parts/reference.usda@) {}
    def "B" (payload = @./parts/payload.usda@) {}
    def Camera "Eye" {})");
  write_part("sub.usda", 0);
  write_part("parts/reference.usda", 2);
  write_part("parts/payload.usda", 4);
  expect_miss(4);
  EXPECT_EQ(loaded.settings.render.camera.name, "/Eye");
  EXPECT_EQ(loaded.settings.inputs.size(), 4u);
  double x = 10;
  for (const char* layer : {"sub.usda", "parts/reference.usda", "parts/payload.usda"}) {
    write_part(layer, x += 10);
    expect_miss(x);
  }
}

TEST_F(UsdLoading, AMissingLayerIsAFaultUntilItAppears) {
  write_layer("stage.usda", R"((subLayers = [@./sub.usda@])
    def "A" (references = @./reference.usda@) {}
    def "B" (payload = @./payload.usda@</Part>) {}
    )" + mesh("M"));
  write_layer("payload.usda", "");
  ::testing::internal::CaptureStderr();
  expect_miss(0);
  EXPECT_EQ(::testing::internal::GetCapturedStderr(), "");
  EXPECT_THAT(findings(loaded, Finding::missing_file), HasSubstr("/A: " + (folder.path() / "reference.usda").string()));
  EXPECT_THAT(findings(loaded, Finding::missing_file), HasSubstr("sub.usda"));
  EXPECT_THAT(findings(loaded, Finding::damaged_file), HasSubstr("/B: Unresolved payload"));
  EXPECT_EQ(findings(loaded, Finding::fallback), "");
  double x = 0;
  for (const char* layer : {"sub.usda", "reference.usda", "payload.usda"}) {
    write_part(layer, x += 10);
    expect_miss(x);
  }
  EXPECT_EQ(faults(loaded), "");
}

TEST_F(UsdLoading, ANewLayerMayHideOneThatWasFoundBySearching) {
  write_layer("stage.usda", "def \"A\" (references = @./set/set.usda@</Set>) {}");
  write_layer("set/set.usda", "def \"Set\" (references = @part.usda@) {}");
  write_part("part.usda", 10);
  expect_miss(10);
  write_part("set/part.usda", 20);
  expect_miss(20);
}

TEST_F(UsdLoading, ANewFileMayHideATextureThatWasFoundBySearching) {
  write_layer("stage.usda", "(subLayers = [@./set/set.usda@])");
  write_layer("set/set.usda", mesh("M", bound("/Paint")) + R"(
    def DomeLight "Sky" {
      asset inputs:texture:file = @sky.pfm@
    }
    def Material "Paint" {
      token outputs:surface.connect = </Paint/Surface.outputs:surface>
      def Shader "Surface" {
        uniform token info:id = "UsdPreviewSurface"
        color3f inputs:diffuseColor.connect = </Paint/Map.outputs:rgb>
        token outputs:surface
      }
      def Shader "Map" {
        uniform token info:id = "UsdUVTexture"
        asset inputs:file = @paint.pfm@
        float3 outputs:rgb
      }
    })");
  const auto write_texel = [&](const std::string& name, const Rgb& color) {
    folder.write(name, "PF\n1 1\n-1\n" + std::string(reinterpret_cast<const char*>(&color), 3 * sizeof(float)));
  };
  write_texel("sky.pfm", {1, 1, 1});
  write_texel("paint.pfm", {1, 0, 0});
  expect_miss(0);
  EXPECT_EQ(hues({0}), "r");
  write_texel("set/paint.pfm", {0, 1, 0});
  expect_miss(0);
  EXPECT_EQ(hues({0}), "g");
  write_texel("set/sky.pfm", {3, 3, 3});
  expect_miss(0);
  EXPECT_NEAR(pixel(spot(5, 0), 0, 0).x, 3, 1e-3);
}

TEST_F(UsdLoading, APictureThatMayBeBlackIsExplained) {
  const auto notes = [&](const std::string& text, const LoadOptions& options = {}) {
    return findings(load(text, options), Finding::note);
  };
  const std::string late = mesh("M", R"(token visibility.timeSamples = {1000: "invisible", 1001: "inherited"})");
  for (const std::string& text : {prim("over \"Set\"", mesh("M")), mesh("M", "uniform token purpose = \"proxy\"")})
    EXPECT_THAT(notes(text), HasSubstr("the stage has nothing to draw"));
  for (const std::string& text : {mesh("M"), late})
    EXPECT_THAT(notes(text), ::testing::Not(HasSubstr("nothing to draw")));

  EXPECT_THAT(notes(late), HasSubstr("no startTimeCode"));
  EXPECT_THAT(notes(late, {.frame = 1001}), ::testing::Not(HasSubstr("no startTimeCode")));
  EXPECT_THAT(notes("(startTimeCode = 0)\n" + late), ::testing::Not(HasSubstr("no startTimeCode")));

  const std::string glowing =
      paints() + mesh("M", bound("/Led")) +
      prim("def \"Led\" (references = </Red>)", prim("over \"Shader\"", "color3f inputs:emissiveColor = (1, 0, 0)"));
  EXPECT_THAT(notes(glowing), HasSubstr("only by its materials that glow"));
  EXPECT_THAT(notes(glowing + "def DomeLight \"Sky\" {}"), ::testing::Not(HasSubstr("glow")));
}

TEST_F(UsdLoading, TheLevelOfSubdivisionAllowsForWhatAppearsLater) {
  // One face stands in for 1.5 M quads.
  const std::string huge = "int[] faceVertexCounts = [6000000]\n";
  const auto notes = [&](const std::string& water) {
    const std::string cage =
        prim("def \"Cage\" (references = </Square>)", "uniform token subdivisionScheme = \"catmullClark\"");
    return findings(load(mesh("Square") + cage + prim("def Mesh \"Water\"", water)), Finding::note);
  };
  EXPECT_THAT(notes(huge + "token visibility = \"invisible\""), HasSubstr("subdivision level 2"));
  EXPECT_THAT(notes(huge + R"(token visibility.timeSamples = {0: "invisible", 9: "inherited"})"),
              HasSubstr("subdivision level 1"));
  EXPECT_THAT(notes("int[] faceVertexCounts.timeSamples = {0: [], 5: [6000000], 9: []}"),
              HasSubstr("subdivision level 1"));
}

TEST_F(UsdLoading, AStageWithoutACameraIsFramedThroughItsAnimation) {
  for (const std::string& animation :
       {moved(500) + R"(token visibility.timeSamples = {1: "invisible", 5: "inherited"})",
        std::string(R"(double3 xformOp:translate.timeSamples = {1: (0, 0, 0), 9: (10, 0, 0)}
                       uniform token[] xformOpOrder = ["xformOp:translate"])")}) {
    loaded = load("(startTimeCode = 1\nendTimeCode = 9)\n" + prim("def Sphere \"Ball\"", animation), {.frame = 9});
    RenderSettings settings = loaded.settings.render;
    settings.width = settings.height = 32;
    settings.layers = {Aov::geometry};
    const std::vector<std::uint32_t> ids = shoot(loaded, settings).layers.at(Aov::geometry).ids;
    EXPECT_LT(std::ranges::count(ids, 0u), 32 * 32 - 16) << animation;
  }
}

TEST_F(UsdLoading, ALightFollowsThePrimvarsThatItInherits) {
  const std::string rig = prim("def \"Rig\"", R"(bool primvars:motu:visibility:camera.timeSamples = {0: false, 5: true}
                                                def SphereLight "Bulb" {})");
  for (const double frame : {0, 5}) {
    open(rig, {.frame = frame});
    EXPECT_NEAR(pixel(spot(0, 0), 0, 0).x, frame == 0 ? 0 : 1, 1e-3);
  }
}

TEST_F(UsdLoading, ValueClipsAreInputsAndAMissingOneIsNeverCached) {
  write_layer(
      "stage.usda",
      prim(R"(def Mesh "M" (clips = {
      dictionary default = {
        asset[] assetPaths = [@./clip.usda@]
        string primPath = "/Clip"
        double2[] active = [(0, 0)]
      }
    }))",
           square + std::string("double3 xformOp:translate\nuniform token[] xformOpOrder = [\"xformOp:translate\"]")));
  for (int i = 0; i < 2; ++i) EXPECT_EQ(load_cached(), CacheUse::miss);
  EXPECT_THAT(faults(loaded), HasSubstr("clip.usda"));
  for (const int x : {10, 20}) {
    write_layer("clip.usda",
                prim("over \"Clip\"", fmt::format("double3 xformOp:translate.timeSamples = {{0: ({}, 0, 0)}}", x)));
    expect_miss(x);
  }
}

TEST_F(UsdLoading, HeavyPayloadsWithinInstancesAreReadInTurnAndLookTheSame) {
  const auto instance = [](const char* name, double x, const std::string& more = {}) {
    return prim(fmt::format("def Xform \"{}\" (instanceable = true\nreferences = </Tree>)", name), moved(x) + more);
  };
  const std::string stage =
      prim("class \"Tree\"", bound("/Tree/Model/Paint") + "def \"Model\" (payload = @./model.usda@</Model>) {}") +
      paints() + instance("A", 0) + instance("B", 4) + instance("C", 8, bound("/Red")) + "def Camera \"Eye\" {}\n";
  for (const std::size_t padding : {0, 5 << 20}) {
    write_layer("model.usda", "#" + std::string(padding, ' ') + "\n" + paints() + prim("def \"Model\"", R"(
      def Material "Paint" (references = </Green>) {}
      def SphereLight "Firefly" {
        float inputs:radius = 0.01
      }
      def "Lost" (references = @./lost.usda@) {}
      def Mesh "Cage" {
        int[] faceVertexCounts = [4]
        int[] faceVertexIndices = [0, 1, 2, 3]
        point3f[] points = [(-1, -1, 1), (1, -1, 1), (1, 1, 1), (-1, 1, 1)]
      })"));
    loaded = load(stage);
    EXPECT_EQ(hues({0, 4, 8}), "ggr");
    EXPECT_EQ(summary().unique.triangles, 2 * 2 * 16);
    EXPECT_EQ(loaded.settings.inputs.size(), 2u);
    EXPECT_THAT(faults(loaded), HasSubstr("lost.usda"));
    EXPECT_THAT(findings(loaded, Finding::note), ::testing::Not(HasSubstr("no lights")));

    loaded = load(stage + mesh("Stump", moved(12) + bound("/B/Model/Paint")));
    EXPECT_EQ(hues({0, 4, 8, 12}), "ggrg");
  }
}

TEST_F(UsdLoading, ARootLayerThatCannotBeReadIsAnError) {
  EXPECT_THAT([&] { load_cached("none.usdc"); },
              ::testing::ThrowsMessage<Error>(HasSubstr("none.usdc: there is no such file")));
  EXPECT_THAT([&] { load("def Mesh {"); },
              ::testing::ThrowsMessage<Error>(HasSubstr("stage.usda: this is not a USD layer")));
  folder.write("noise.usdz", "PK, but no more");
  EXPECT_THROW(load_cached("noise.usdz"), Error);
}

TEST_F(UsdLoading, OneSceneAsPbrtAndAsUsdGivesOnePicture) {
  const auto pbrt = folder.write("scene.pbrt", R"(
    Scale -1 1 1
    LookAt 0 0 10  0 0 0  0 1 0
    Camera "perspective" "float fov" 53.130102354
    Film "rgb" "integer xresolution" 48 "integer yresolution" 48
    WorldBegin
    LightSource "infinite" "rgb L" [0.2 0.3 0.4]
    LightSource "distant" "rgb L" [2 2 2] "point3 from" [1 0 1] "point3 to" [0 0 0]
    Material "diffuse" "rgb reflectance" [0.6 0.6 0.6]
    Shape "trianglemesh" "point3 P" [-4 -4 0  4 -4 0  4 4 0  -4 4 0] "integer indices" [0 1 2  0 2 3]
    Material "diffuse" "rgb reflectance" [0.8 0.2 0.1]
    AttributeBegin
      Translate -2 1 1
      Shape "sphere"
    AttributeEnd
    Shape "curve" "point3 P" [-3 -3 1  -1 0 1  1 -4 1  3 -2 1] "float width" 0.3 "string type" "flat"
    ObjectBegin "sail"
      Shape "trianglemesh" "point3 P" [0 0 0  1 0 0.5  0 1 1] "integer indices" [0 1 2]
    ObjectEnd
    Translate 1 0 0.5
    ObjectInstance "sail"
    Translate 1 1 0
    Rotate 90 0 0 1
    Scale 2 2 2
    ObjectInstance "sail")");
  const auto matte = [](const char* name, const char* color) {
    return fmt::format(R"(def Material "{0}" {{
      token outputs:surface.connect = </{0}/Shader.outputs:surface>
      def Shader "Shader" {{
        uniform token info:id = "UsdPreviewSurface"
        color3f inputs:diffuseColor = ({1})
        float inputs:ior = 1
        token outputs:surface
      }}
    }}
    )",
                       name, color);
  };
  open(matte("Grey", "0.6, 0.6, 0.6") + matte("Rust", "0.8, 0.2, 0.1") +
       prim("def Camera \"Eye\"",
            moved(0, 0, 10) + "float focalLength = 20\nfloat horizontalAperture = 20\nfloat verticalAperture = 20") +
       R"(
    def RenderSettings "Settings" {
      uniform int2 resolution = (48, 48)
    }
    def DomeLight "Sky" {
      color3f inputs:color = (0.2, 0.3, 0.4)
    }
    def DistantLight "Sun" {
      float inputs:angle = 0
      float inputs:intensity = 2
      float xformOp:rotateY = 45
      uniform token[] xformOpOrder = ["xformOp:rotateY"]
    }
    def Plane "Floor" {
      double width = 8
      double length = 8
      rel material:binding = </Grey>
    }
    )" +
       prim("def \"Things\"", bound("/Rust") + prim("def Sphere \"Ball\"", moved(-2, 1, 1)) + R"(
      def BasisCurves "Rope" {
        int[] curveVertexCounts = [4]
        point3f[] points = [(-3, -3, 1), (-1, 0, 1), (1, -4, 1), (3, -2, 1)]
        float[] widths = [0.3]
        token primvars:motu:curveForm = "flat"
      }
      def PointInstancer "Sails" {
        rel prototypes = </Things/Sails/Sail>
        int[] protoIndices = [0, 0]
        point3f[] positions = [(1, 0, 0.5), (2, 1, 0.5)]
        quatf[] orientationsf = [(1, 0, 0, 0), (0.70710678, 0, 0, 0.70710678)]
        float3[] scales = [(1, 1, 1), (2, 2, 2)]
        def Mesh "Sail" {
          int[] faceVertexCounts = [3]
          int[] faceVertexIndices = [0, 1, 2]
          point3f[] points = [(0, 0, 0), (1, 0, 0.5), (0, 1, 1)]
          uniform token subdivisionScheme = "none"
        }
      })"));
  const auto picture_of = [](const LoadedScene& scene) {
    RenderSettings settings = scene.settings.render;
    settings.samples_per_pixel = 16;
    settings.max_depth = 5;
    settings.filter = {};
    return shoot(scene, settings);
  };
  const Picture usd = picture_of(loaded),
                expected = picture_of(load_scene(SceneSource(pbrt.string()), {.use_cache = false}));
  // Both take the same samples, so only a path that rounding turns aside may differ.
  ASSERT_EQ(usd.rgba.size(), expected.rgba.size());
  EXPECT_LT(share_different(usd, expected, 1e-3f), 0.002);
}

}  // namespace
}  // namespace motu::testing
