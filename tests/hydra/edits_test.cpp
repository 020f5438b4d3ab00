// Each change gives the picture that the importer makes of the changed stage, and packs only what it must.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <malloc.h>

#include "hydra/changes.h"
#include "hydra/host.h"
#include "motu/image_io.h"
#include "motu/load.h"
#include "motu/render.h"
#include "support/scratch_folder.h"

namespace motu::testing {
namespace {

/// Both ways draw the same samples, so two pictures of one stage differ only where rounding or the order of the lights
/// turns a path. Every change here makes several times as much of a difference.
constexpr double same = 0.02, different = 0.06;

Pixels imported_picture(const Host& host, std::optional<double> frame = {}) {
  const ScratchFolder folder;
  host.save(folder.path() / "stage.usda");
  LoadOptions options{.use_cache = false};
  options.frame = frame;
  const LoadedScene loaded = load_scene(SceneSource((folder.path() / "stage.usda").string()), options);
  const Picture picture = render(*loaded.scene, loaded.settings.render).picture;
  return {picture.width, picture.height, 4, picture.rgba};
}

class Edits : public ::testing::TestWithParam<Change> {};

TEST_P(Edits, GiveThePictureOfTheStageLoadedAfresh) {
  Host host;
  const Pixels before = host.render();
  const double shapes = host.statistic("motu:packedShapes"), instances = host.statistic("motu:packedInstances");

  host.change(GetParam().layer);
  const Pixels after = host.render();
  EXPECT_GT(distance(after, before), different);
  EXPECT_LT(distance(after, Host(GetParam().layer).render()), same);
  EXPECT_LT(distance(after, imported_picture(host)), same);
  EXPECT_LE(host.statistic("motu:packedShapes") - shapes, GetParam().shapes);
  EXPECT_LE(host.statistic("motu:packedInstances") - instances, GetParam().instances);

  host.change("");
  EXPECT_LT(distance(host.render(), before), same);
  EXPECT_EQ(host.statistic("motu:packings"), 1) << host.messages();
}

INSTANTIATE_TEST_SUITE_P(Hydra, Edits, ::testing::ValuesIn(changes), ::testing::PrintToStringParamName());

TEST(Sequences, EditsOfEditsGiveThePictureOfTheStageLoadedAfresh) {
  std::vector<Pixels> fresh;
  for (const Change& change : changes) fresh.push_back(Host(change.layer).render());
  Host host;
  for (const std::size_t stride : {1, 7}) {
    for (std::size_t step = 0; step < fresh.size(); ++step) {
      const std::size_t next = step * stride % fresh.size();
      host.change(changes[next].layer);
      EXPECT_LT(distance(host.render(), fresh[next]), same) << changes[next].name;
    }
  }
  EXPECT_EQ(host.statistic("motu:packings"), 1) << host.messages();
}

TEST(Sequences, AnotherFrameIsAnEditWithOtherNoise) {
  Host host(R"(over "Pebble" { double3 xformOp:translate.timeSamples = { 1: (0, 0, 0), 3: (2, 2, 0) } })");
  host.set_frame(1);
  const Pixels first = host.render();
  const double shapes = host.statistic("motu:packedShapes");
  host.set_frame(2);
  const Pixels second = host.render();
  EXPECT_GT(distance(second, first), different);
  EXPECT_LT(distance(second, imported_picture(host, 2)), same);
  EXPECT_EQ(host.statistic("motu:packedShapes"), shapes);

  host.set_frame(3);
  const Pixels last = host.render();
  host.set_frame(4);
  EXPECT_NE(host.render().values, last.values);
}

TEST(Sequences, AnInstancerInANativeInstanceHasItsLinks) {
  const std::string lid = R"(over "Stool" { def PointInstancer "Lid" { rel prototypes = </Stool/Lid/Slab>
      int[] protoIndices = [0]
      point3f[] positions = [(0, 1, 0)]
      def Cube "Slab" { double size = 1.4 } } })";
  Host host(lid);
  const Pixels before = host.render();
  host.change(lid + R"(over "Lights" { over "Sun" { rel collection:lightLink:excludes = </First> } })");
  EXPECT_GT(distance(host.render(), before), different);
  EXPECT_LT(distance(host.render(), imported_picture(host)), same);
  host.change("");  // UsdImagingDelegate keeps the instancer, and would crash if it were read again.
  EXPECT_TRUE(host.draw());
  EXPECT_EQ(host.statistic("motu:packings"), 1) << host.messages();
}

TEST(Sequences, SkinnedMeshesFollowTheirSkeleton) {
  Host host(R"(def SkelRoot "Rig" {
    def Skeleton "Skeleton" (prepend apiSchemas = ["SkelBindingAPI"]) {
      uniform token[] joints = ["a"]
      uniform matrix4d[] bindTransforms = [((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1))]
      uniform matrix4d[] restTransforms = [((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1))]
      rel skel:animationSource = </Rig/Skeleton/Walk>
      def SkelAnimation "Walk" {
        uniform token[] joints = ["a"]
        float3[] translations.timeSamples = { 0: [(-2, 0, 0)], 1: [(2, 0, 0)] }
        quatf[] rotations = [(1, 0, 0, 0)]
        half3[] scales = [(1, 1, 1)]
      }
    }
    def Mesh "Skin" (prepend apiSchemas = ["SkelBindingAPI"]) {
      uniform token subdivisionScheme = "none"
      point3f[] points = [(-1, 3, 3), (1, 3, 3), (0, 3, 1)]
      int[] faceVertexCounts = [3]
      int[] faceVertexIndices = [0, 1, 2]
      rel skel:skeleton = </Rig/Skeleton>
      int[] primvars:skel:jointIndices = [0, 0, 0] (interpolation = "vertex")
      float[] primvars:skel:jointWeights = [1, 1, 1] (interpolation = "vertex")
    }
  })");
  const Pixels first = host.render();
  host.set_frame(1);
  EXPECT_GT(distance(host.render(), first), different);
  EXPECT_LT(distance(host.render(), imported_picture(host, 1)), same);
}

std::string textured_look(const std::string& file, double scale) {
  return fmt::format(R"(over "Floor" {{
      texCoord2f[] primvars:map = [(0, 0), (0.5, 0), (1, 0), (1, 1), (0.5, 1), (0, 1), (0, 0.5)] (interpolation = "vertex")
    }}
    over "Looks" {{ over "Green" {{
      over "Surface" {{ color3f inputs:diffuseColor.connect = </Looks/Green/Image.outputs:rgb> }}
      def Shader "Image" {{
        uniform token info:id = "UsdUVTexture"
        asset inputs:file = @{0}@
        float4 inputs:scale = ({1}, 1, 1, 1)
        float2 inputs:st.connect = </Looks/Green/Map.outputs:result>
        float3 outputs:rgb
      }}
      def Shader "Map" {{
        uniform token info:id = "UsdPrimvarReader_float2"
        string inputs:varname = "map"
        float2 outputs:result
      }}
    }} }}
    over "Lights" {{ over "Sky" {{
      asset inputs:texture:file = @{0}@
      float inputs:intensity = {1}
    }} }})",
                     file, scale);
}

std::string write_stripes(const ScratchFolder& folder) {
  const std::filesystem::path file = folder.path() / "stripes.exr";
  const std::vector<float> rgba{1, 0, 0, 1, 1, 1, 1, 1, 0, 0, 1, 1, 1, 1, 0, 1,
                                1, 1, 1, 1, 1, 0, 1, 1, 1, 1, 1, 1, 0, 1, 1, 1};
  write_picture(file, Picture{4, 2, {0, 0, 4, 2}, rgba});
  return file.string();
}

TEST(Sequences, TexturesAndMapsComeAndChange) {
  const ScratchFolder folder;
  const std::string stripes = write_stripes(folder);
  Host host;
  Pixels before = host.render();
  for (const double scale : {1., 0.2}) {
    host.change(textured_look(stripes, scale));
    const Pixels after = host.render();
    EXPECT_GT(distance(after, std::exchange(before, after)), different);
    EXPECT_LT(distance(after, imported_picture(host)), same);
  }
  EXPECT_EQ(host.statistic("motu:packings"), 1) << host.messages();
}

TEST(Sequences, AFloodOfNewPrimsIsPackedInOneGo) {
  std::string layer;
  for (int i = 0; i < 600; ++i) {
    layer += fmt::format(R"(def Sphere "S{}" {{ double radius = 0.1
      double3 xformOp:translate = ({}, 2.5, {})
      uniform token[] xformOpOrder = ["xformOp:translate"] }}
    )",
                         i, i % 30 * 0.2 - 3, std::floor(i / 30.) * 0.2);
  }
  Host host;
  host.render();
  host.change(layer);
  EXPECT_LT(distance(host.render(), imported_picture(host)), same);
  EXPECT_EQ(host.statistic("motu:packings"), 2);
  host.set_framing(256, 192);
  host.set("motu:samplesPerPixel", 1);
  EXPECT_EQ(host.pick({0, 2.58, 2.06}).prim, "/S315");
}

TEST(Sequences, ALargeInstancerIsPackedForSpeedUnlessTheHostIsInteractive) {
  const auto gravel = [](double first_height, double shift) {
    std::string positions = fmt::format("(0, {}, 2)", first_height), scales = "(20, 20, 20)", choices = "0";
    for (int i = 1; i < 10'000; ++i) {
      positions += fmt::format(", ({}, 0, {})", i % 100 * 0.05, std::floor(i / 100.) * 0.05);
      scales += ", (1, 1, 1)";
      choices += ", 0";
    }
    return fmt::format(R"(def PointInstancer "Gravel" {{ rel prototypes = </Gravel/Stone>
        int[] protoIndices = [{}]
        point3f[] positions = [{}]
        float3[] scales = [{}]
        double3 xformOp:translate = ({}, 0, 0)
        uniform token[] xformOpOrder = ["xformOp:translate"]
        def Sphere "Stone" {{ double radius = 0.03 }} }})",
                       choices, positions, scales, shift);
  };
  for (const bool is_interactive : {false, true}) {
    Host host(gravel(1, -1));
    host.set("enableInteractive", is_interactive);
    EXPECT_LT(distance(host.render(), imported_picture(host)), same);
    host.change(gravel(3, -1));
    EXPECT_LT(distance(host.render(), imported_picture(host)), same);
    EXPECT_EQ(host.pick({-1, 3, 2}).prim, "/Gravel/Stone");
    EXPECT_EQ(host.statistic("motu:packings"), 1);
    for (const double shift : {-3, -2}) {
      host.change(gravel(3, shift));
      EXPECT_LT(distance(host.render(), imported_picture(host)), same);
      EXPECT_EQ(host.statistic("motu:packings"), is_interactive ? 1 : 2);
    }
  }
}

TEST(Memory, StaysFlatOverThousandsOfEdits) {
  const ScratchFolder folder;
  const std::string stripes = write_stripes(folder);
  Host host;
  host.set_framing(4, 4);
  host.set("motu:samplesPerPixel", 1);
  // Eight edits a step, each of a kind that makes something new.
  const auto drag = [&](int first, int end) {
    for (int step = first; step < end; ++step) {
      std::string layer = textured_look(stripes, 1 + step * 1e-3);
      layer.insert(layer.rfind(R"(over "Sky")"),
                   fmt::format("over \"Panel\" {{ float inputs:width = {} }}\n", 1 + step * 1e-3));
      host.change(layer + fmt::format(R"(
        over "Ball" {{ double radius = {0} }}
        over "Post" {{ color3f[] primvars:displayColor = [({0}, 0, 0)] }}
        over "Pebble" {{ double3 xformOp:translate = ({0}, 0, 0) }}
        over "First" {{ double3 xformOp:translate = ({0}, 0, 0) }}
        over "Rows" {{ over "Prototypes" {{ over "Hat" {{ double radius = {0} }} }} }})",
                                      0.5 + step * 1e-3));
      host.draw();
    }
    const struct mallinfo2 heap = mallinfo2();
    return static_cast<double>(heap.uordblks + heap.hblkhd);
  };
  // A leak shows in every stretch, and a thread that takes its buffers late in only one.
  constexpr int stretch = 150;
  double least_growth = INFINITY, before = drag(0, stretch);
  for (int first = stretch; first < 4 * stretch; first += stretch) {
    const double after = drag(first, first + stretch);
    least_growth = std::min(least_growth, after - std::exchange(before, after));
  }
  EXPECT_LT(least_growth / stretch, 64) << "bytes a step, which is less than any material, texture or shape takes";
  EXPECT_EQ(host.statistic("motu:packings"), 1) << host.messages();
}

TEST(Usdrecord, GivesThePictureOfTheCommandLine) {
  const ScratchFolder folder;
  const auto picture_from = [&](const std::string& command) {
    const std::filesystem::path file = folder.path() / "picture.exr";
    std::filesystem::remove(file);
    // NOLINTNEXTLINE(bugprone-command-processor)
    EXPECT_EQ(std::system(fmt::format("{} '{}' > /dev/null", command, file.string()).c_str()), 0) << command;
    const Image image = read_image(file);
    Pixels pixels{image.width, image.height, 3};
    for (int i = 0; i < 3 * image.width * image.height; ++i)
      pixels.values.push_back(image.value(i / 3 % image.width, i / 3 / image.width, i % 3));
    return pixels;
  };
  const Pixels own = picture_from("'" MOTU_PROGRAM "' render '" MOTU_STAGE "' --no-cache -o");
  const std::string usdrecord =
      "PXR_PLUGINPATH_NAME='" MOTU_PLUGIN_FOLDER "' '" MOTU_USDRECORD
      "' --disableGpu -r motu --camera /Camera -w 64 --enableDomeLightVisibility '" MOTU_STAGE "'";
  EXPECT_LT(distance(picture_from(usdrecord + " --disableCameraLight"), own), same);
  EXPECT_GT(distance(picture_from(usdrecord), own), different);
}

}  // namespace
}  // namespace motu::testing
