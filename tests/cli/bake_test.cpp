#include <gmock/gmock.h>

#include <numbers>

#include "motu/image_io.h"
#include "motu/ptex.h"
#include "program.h"

namespace motu::testing::baking {
namespace {

using ::testing::HasSubstr;

class BakeCommand : public ::testing::Test {
 protected:
  BakeCommand() {
    folder.write("yard.pbrt", R"(WorldBegin LightSource "infinite" "rgb L" [1 1 1]
ObjectBegin "floor" Shape "trianglemesh" "point3 P" [0 0 0  1 0 0  1 1 0  0 1 0] "integer indices" [0 1 2 0 2 3]
  "point2 uv" [0 0 1 0 1 1 0 1] ObjectEnd ObjectInstance "floor"
ObjectBegin "path" Shape "trianglemesh" "point3 P" [2 0 0  3 0 0  3 1 0  2 1 0] "integer indices" [0 1 2 0 2 3]
  "point2 uv" [0 0 2 0 2 1 0 1] ObjectEnd ObjectInstance "path")");
  }
  Outcome run(const std::string& arguments) const { return Program(folder.path(), "bake " + arguments).finish(); }
  void expect_to_bake(const std::string& arguments) const {
    const Outcome outcome = run(arguments);
    EXPECT_EQ(outcome.code, 0) << outcome.messages;
  }
  Image image(const char* name) const { return read_image(folder.path() / name); }
  bool has(const char* name) const { return std::filesystem::exists(folder.path() / name); }

  ScratchFolder folder;
};

TEST_F(BakeCommand, WritesEachModeInEachFormat) {
  const std::string floor = "yard.pbrt --object floor --size 8x4 --spp 256 ";
  expect_to_bake(floor + "--mode irradiance -o a.exr -o a.jpg");
  EXPECT_EQ(std::pair(image("a.exr").width, image("a.exr").height), std::pair(8, 4));
  EXPECT_NEAR(image("a.exr").value(7, 3, 0), std::numbers::pi, 0.03);
  expect_to_bake(floor + "--mode occlusion --distance 2 -o b.pfm");
  EXPECT_NEAR(image("b.pfm").value(0, 0, 0), 1, 1e-6);
  expect_to_bake(floor + "--mode bent-normal -o c.png");
  EXPECT_NEAR(image("c.png").value(0, 0, 0), 0.5, 0.02);
  EXPECT_NEAR(image("c.png").value(0, 0, 2), 1, 0.02);
  expect_to_bake(floor + "--face-size 4 -o d.ptx");
  EXPECT_EQ(PtexReader(folder.path() / "d.ptx").read(0).width, 4);
}

TEST_F(BakeCommand, MarksGiveEachObjectAndTileAMap) {
  const Outcome refused = run("yard.pbrt --all --size 8x8 -o <object>.exr");
  EXPECT_EQ(refused.code, 2);
  EXPECT_THAT(refused.messages, HasSubstr("Ptex"));
  EXPECT_FALSE(has("floor.exr"));
  expect_to_bake("yard.pbrt --all --size 8x8 -o <object>.exr --keep-going");
  EXPECT_TRUE(has("floor.exr"));
  expect_to_bake("yard.pbrt --all --size 8x8 -o <object>.<UDIM>.exr");
  EXPECT_TRUE(has("floor.1001.exr") && has("path.1001.exr") && has("path.1002.exr"));
}

TEST_F(BakeCommand, EachTexelStartsInItsOwnMedium) {
  // The camera is in fog, which a slab holds over the left half of the floor. The sun shines in under a roof.
  folder.write("fog.pbrt",
               R"(MakeNamedMedium "fog" "string type" "homogeneous" "rgb sigma_a" [.2 .2 .2] "rgb sigma_s" [0 0 0]
MediumInterface "" "fog" Camera "perspective" Film "rgb" WorldBegin MediumInterface "" ""
LightSource "distant" "point3 from" [0 4 1] "point3 to" [0 0 0]
Shape "disk" "float radius" 1.5 "float height" 0.8
MakeNamedMaterial "floor" "string type" "diffuse" NamedMaterial "floor"
Shape "trianglemesh" "point3 P" [-1 -1 0  1 -1 0  1 1 0  -1 1 0] "integer indices" [0 1 2 0 2 3] "point2 uv" [0 0 1 0 1 1 0 1]
Material "interface" Shape "sphere"
MediumInterface "fog" "" Shape "trianglemesh" "point3 P" [-9 -9 1  0 -9 1  0 9 1  -9 9 1] "integer indices" [0 1 2 0 2 3])");
  expect_to_bake("fog.pbrt --object floor --mode direct --size 2x2 --spp 256 -o a.pfm");
  const double way = std::sqrt(17.);
  EXPECT_NEAR(image("a.pfm").value(0, 0, 1), std::exp(-0.2 * way) / way, 0.002);
  EXPECT_NEAR(image("a.pfm").value(1, 0, 1), 1 / way, 0.002);
  expect_to_bake("fog.pbrt --all --size 2x2 --spp 1 -o <object>.exr");  // The slab has no surface, and no UVs.
  EXPECT_TRUE(has("floor.exr"));
}

TEST_F(BakeCommand, AUsdMeshWithSubsetsHasOneMap) {
  folder.write("floor.usda", R"(#usda 1.0
def Material "a" {}
def Material "b" {}
def Mesh "floor" {
  uniform token subdivisionScheme = "none"
  int[] faceVertexCounts = [3, 3]
  int[] faceVertexIndices = [0, 1, 2, 0, 2, 3]
  point3f[] points = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]
  texCoord2f[] primvars:st = [(0, 0), (1, 0), (1, 1), (0, 1)] (interpolation = "vertex")
  def GeomSubset "one" (apiSchemas = ["MaterialBindingAPI"]) {
    uniform token familyName = "materialBind"
    int[] indices = [0]
    rel material:binding = </a>
  }
  def GeomSubset "two" (apiSchemas = ["MaterialBindingAPI"]) {
    uniform token familyName = "materialBind"
    int[] indices = [1]
    rel material:binding = </b>
  }
})");
  const std::string bake = "floor.usda --all --mode occlusion --size 4x4 --padding 0 --keep-going -o <object>.pfm";
  expect_to_bake(bake);
  EXPECT_FALSE(has("floor.2.pfm"));
  EXPECT_NEAR(image("floor.pfm").value(0, 0, 0) + image("floor.pfm").value(3, 3, 0), 2, 1e-5);
  EXPECT_THAT(run(bake + " --uvs ts").messages, HasSubstr("\"ts\" that --uvs names"));
}

TEST_F(BakeCommand, MistakesAreNamed) {
  for (const auto& [arguments, message] : {std::pair("-o a.exr", "--object"),
                                           {"--object flor -o a.exr", "floor"},
                                           {"--object floor --mode shadow -o a.exr", "occlusion"},
                                           {"--object floor --distance 1 -o a.exr", "--distance"},
                                           {"--object floor --face-size 3 -o a.ptx", "power of two"},
                                           {"--object floor -o a.exr -o a.ptx", "all images or all Ptex"},
                                           {"--object floor -o a.exr --checkpoint a.exr", "twice"}}) {
    const Outcome outcome = run(std::string("yard.pbrt ") + arguments);
    EXPECT_EQ(outcome.code, 2) << arguments;
    EXPECT_THAT(outcome.messages, HasSubstr(message)) << arguments;
  }
}

TEST_F(BakeCommand, AnInterruptKeepsTheWorkUnderOtherNames) {
  Program program(folder.path(),
                  "bake yard.pbrt --object floor --size 32x32 --spp 10000000 -o a.exr --checkpoint w.exr", true);
  ASSERT_TRUE(program.wait_for("%"));
  EXPECT_EQ(program.stop(SIGINT).code, 128 + SIGINT);
  EXPECT_TRUE(has("a.partial.exr") && has("w.exr") && !has("a.exr"));
}

TEST_F(BakeCommand, AUsdMeshTakesItsSecondUvs) {
  for (const std::string scheme : {"none", "bilinear"}) {
    folder.write("floor.usda", R"(#usda 1.0
def DomeLight "sky" {}
def Mesh "floor" {
  uniform token subdivisionScheme = ")" +
                                   scheme + R"("
  int[] faceVertexCounts = [4]
  int[] faceVertexIndices = [0, 1, 2, 3]
  point3f[] points = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]
  texCoord2f[] primvars:st = [(0.5, 0), (1, 0), (1, 1), (0.5, 1)] (interpolation = "vertex")
  texCoord2f[] primvars:lightmap = [(0, 0), (0.5, 0), (0.5, 1), (0, 1)] (interpolation = "faceVarying")
})");
    const std::string bake =
        "floor.usda --object /floor --subdivide 1 --mode occlusion --size 4x4 --padding 0 -o a.pfm";
    expect_to_bake(bake);
    EXPECT_GT(image("a.pfm").value(0, 0, 0), image("a.pfm").value(3, 0, 0) + 0.99) << scheme;
    expect_to_bake(bake + " --uvs st");
    EXPECT_GT(image("a.pfm").value(3, 0, 0), image("a.pfm").value(0, 0, 0) + 0.99) << scheme;
  }
}

}  // namespace
}  // namespace motu::testing::baking
