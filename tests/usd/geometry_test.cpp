#include "usd/plan_fixture.h"

namespace motu::testing {
namespace {

using ::testing::HasSubstr;
using UsdGeometry = UsdPlanTest;

/// Along x from 0: a quad, a triangle and a pentagon, each 2 wide about y = 0.
constexpr const char* three_faces = R"(
  int[] faceVertexCounts = [4, 3, 5]
  int[] faceVertexIndices = [0, 1, 2, 3,  4, 5, 6,  7, 8, 9, 10, 11]
  point3f[] points = [(0, -1, 0), (2, -1, 0), (2, 1, 0), (0, 1, 0),  (2, -1, 0), (4, -1, 0), (3, 2, 0),
                      (4, -1, 0), (6, -1, 0), (6, 1, 0), (5, 2, 0), (4, 1, 0)]
)";
const std::string flat = "uniform token subdivisionScheme = \"none\"\n";
constexpr const char* cube_cage = R"(
  int[] faceVertexCounts = [4, 4, 4, 4, 4, 4]
  int[] faceVertexIndices = [0, 2, 3, 1,  4, 5, 7, 6,  0, 1, 5, 4,  2, 6, 7, 3,  0, 4, 6, 2,  1, 3, 7, 5]
  point3f[] points = [(-1, -1, -1), (1, -1, -1), (-1, 1, -1), (1, 1, -1), (-1, -1, 1), (1, -1, 1), (-1, 1, 1), (1, 1, 1)]
)";

LoadOptions at_levels(std::vector<SubdivisionRule> rules) { return {.refinement = {.rules = std::move(rules)}}; }

TEST_F(UsdGeometry, ConcaveFacesKeepTheirOutlineAndHolesAreOpen) {
  for (const char* colors : {"", R"(color3f[] primvars:displayColor = [(1, 0, 0)] (interpolation = "vertex")
                                    int[] primvars:displayColor:indices = [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0])"}) {
    open(prim("def Mesh \"M\"", flat + colors + R"(
      int[] faceVertexCounts = [6, 4, 3]
      int[] faceVertexIndices = [0, 1, 2, 3, 4, 5,  6, 7, 8, 9,  10, 11, 12]
      int[] holeIndices = [2]
      point3f[] points = [(4, 1, 0), (1, 1, 0), (1, 4, 0), (0, 4, 0), (0, 0, 0), (4, 0, 0),
                          (10, 0, 0), (12, 2, 0), (14, 0, 0), (12, 4, 0),  (20, 0, 0), (22, 0, 0), (20, 2, 0)])"));
    EXPECT_TRUE(covers(3, 0.5) && covers(0.5, 3) && covers(12, 3));
    EXPECT_FALSE(covers(1.3, 1.3) || covers(2, 2) || covers(12, 1) || covers(20.5, 0.5));
  }
}

TEST_F(UsdGeometry, ColoursOfEveryInterpolation) {
  const auto colored = [&](const std::string& interpolation, const std::string& indices, const std::string& scheme) {
    open(prim("def Mesh \"M\"", three_faces + scheme +
                                    fmt::format(R"(
      color3f[] primvars:displayColor = [(1, 0, 0), (0, 1, 0), (0, 0, 1)] (interpolation = "{}")
      int[] primvars:displayColor:indices = [{}])",
                                                interpolation, indices)));
    return hues({0.1, 1.9, 3, 5});
  };
  for (const std::string& scheme : {flat, std::string("uniform token subdivisionScheme = \"bilinear\"\n")}) {
    EXPECT_EQ(colored("constant", "2", scheme), "bbbb");
    EXPECT_EQ(colored("uniform", "1, 2, 0", scheme), "ggbr");
    for (const char* interpolation : {"vertex", "varying", "faceVarying"})
      EXPECT_EQ(colored(interpolation, "0, 1, 1, 0,  2, 2, 2,  1, 1, 1, 1, 1", scheme), "rgbg") << interpolation;
  }
}

TEST_F(UsdGeometry, PrimvarNormalsWinOverTheAttribute) {
  const std::string attribute = R"(normal3f[] normals = [(0.6, 0, 0.8)] (interpolation = "uniform"))";
  open(mesh("A", attribute) + mesh("B", attribute + moved(4) + R"(
    normal3f[] primvars:normals = [(0, 0.6, 0.8)] (interpolation = "faceVarying")
    int[] primvars:normals:indices = [0, 0, 0, 0])"));
  EXPECT_NEAR(layer_at(Aov::normal, 0, 0).x, 0.6, 1e-3);
  EXPECT_NEAR(layer_at(Aov::normal, 4, 0).y, 0.6, 1e-3);
}

TEST_F(UsdGeometry, OrientationAndDoubleSidedSayWhereAMeshShines) {
  const auto is_bright = [&](const std::string& more, int level) {
    open(prim("def Mesh \"M\" (apiSchemas = [\"MeshLightAPI\"])", more + R"(
      int[] faceVertexCounts = [4]
      int[] faceVertexIndices = [0, 1, 2, 3]
      point3f[] points = [(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]
      uniform token light:materialSyncMode = "independent")"),
         at_levels({{level}}));
    return spot(0, 0).rgba[0] > 0.5;
  };
  const std::string left = "uniform token orientation = \"leftHanded\"\n";
  for (const int level : {0, 1}) {
    EXPECT_TRUE(is_bright("", level));
    EXPECT_FALSE(is_bright(left, level));
    EXPECT_TRUE(is_bright(left + "uniform bool doubleSided = true\n", level));
  }
  EXPECT_FALSE(is_bright(left + flat, 0));
}

TEST_F(UsdGeometry, SubsetsKeepTheirMaterialsAndPtexIdsWhenSubdivided) {
  const auto subset = [](const char* name, int face, const char* material) {
    return prim(
        fmt::format("def GeomSubset \"{}\"", name),
        fmt::format("uniform token familyName = \"materialBind\"\nint[] indices = [{}]", face) + bound(material));
  };
  for (const int level : {0, 2}) {
    open(paints() +
             prim("def Mesh \"M\"", three_faces + bound("/Red") + subset("A", 1, "/Green") + subset("B", 2, "/Blue")),
         at_levels({{level}}));
    EXPECT_EQ(hues({1, 3, 5}), "rgb");
  }
  EXPECT_EQ(hit(2.5, -0.8).face & ~Mesh::subface, 1u);
  EXPECT_EQ(hit(5.8, -0.8).face & ~Mesh::subface, 5u);
  EXPECT_EQ(summary().unique.triangles, 2 * 4 * (4 + 3 + 5));
}

TEST_F(UsdGeometry, CagesAreSubdividedTwiceUnlessARuleSaysOtherwise) {
  const std::string stage =
      prim("def \"Set\"", prim("def Mesh \"Rock\"", cube_cage) + prim("def Mesh \"Stone\"", cube_cage + moved(4)) +
                              prim("def Mesh \"Box\"", cube_cage + flat + moved(8)));
  open(stage);
  EXPECT_THAT(findings(loaded, Finding::note), HasSubstr("subdivision level 2"));
  EXPECT_EQ(summary().unique.triangles, 12 * (16 + 16 + 1));
  EXPECT_NEAR(height(0, 0), 68. / 81, 1e-4);  // The limit of a cube's face point (Halstead et al. 1993).
  open(stage, at_levels({{1}, {3, "Sto*"}}));
  EXPECT_EQ(summary().unique.triangles, 12 * (4 + 64 + 1));

  open(stage, at_levels({{0}}));
  EXPECT_NEAR(height(0.9, 0.9), 1, 1e-4);
  EXPECT_GT(layer_at(Aov::normal, 0.9, 0).x, 0.5);
  EXPECT_NEAR(layer_at(Aov::normal, 8.9, 0).x, 0, 1e-4);
}

TEST_F(UsdGeometry, CreasesCornersBoundariesAndSchemes) {
  open(prim("def Mesh \"M\"", cube_cage + std::string(R"(
    int[] creaseIndices = [4, 5, 7, 6, 4,  0, 7]
    int[] creaseLengths = [5, 2]
    float[] creaseSharpnesses = [10, 10])")));
  EXPECT_NEAR(height(0.5, 0), 1, 1e-4);
  EXPECT_THAT(findings(loaded, Finding::fallback), HasSubstr("/M: a crease that is not along an edge"));
  open(prim("def Mesh \"M\"", cube_cage + std::string("int[] cornerIndices = [7]\nfloat[] cornerSharpnesses = [10]")));
  EXPECT_NEAR(summary().upper.x, 1, 0.01);
  open(prim("def Mesh \"M\"", cube_cage + std::string("uniform token subdivisionScheme = \"bilinear\"")));
  EXPECT_NEAR(height(0.95, 0.95), 1, 1e-4);
  EXPECT_EQ(summary().unique.triangles, 12 * 16);

  open(prim("def Mesh \"M\"", three_faces));
  EXPECT_TRUE(covers(0.05, 0.95));
  open(prim("def Mesh \"M\"", three_faces + std::string("token interpolateBoundary = \"edgeOnly\"")));
  EXPECT_TRUE(covers(1, 0) && !covers(0.05, 0.95));

  open(R"(def Mesh "Octahedron" {
    uniform token subdivisionScheme = "loop"
    int[] faceVertexCounts = [3, 3, 3, 3, 3, 3, 3, 3]
    int[] faceVertexIndices = [0, 1, 4,  1, 2, 4,  2, 3, 4,  3, 0, 4,  1, 0, 5,  2, 1, 5,  3, 2, 5,  0, 3, 5]
    point3f[] points = [(1, 0, 0), (0, 1, 0), (-1, 0, 0), (0, -1, 0), (0, 0, 1), (0, 0, -1)]
  })");
  EXPECT_EQ(summary().unique.triangles, 8 * 16);
  EXPECT_NEAR(height(0, 0), 24. / 55, 1e-4);  // Loop's weight of 31/256 at valence 4, in the limit.
  EXPECT_EQ(hit(-0.1, 0.1).face, 1u);
}

TEST_F(UsdGeometry, CurvesOfEveryBasisAndWrap) {
  const auto draw = [&](const char* type, const char* basis, const char* wrap) {
    open(fmt::format(R"(def BasisCurves "C" {{
      uniform token type = "{}"
      uniform token basis = "{}"
      uniform token wrap = "{}"
      int[] curveVertexCounts = [4]
      point3f[] points = [(0, 0, 0), (0, 6, 0), (6, 6, 0), (6, 0, 0)]
      float[] widths = [0.1] (interpolation = "constant")
    }})",
                     type, basis, wrap));
    return summary().unique.curve_segments;
  };
  EXPECT_EQ(draw("linear", "bezier", "nonperiodic"), 3);
  EXPECT_TRUE(covers(0, 3) && covers(3, 6) && !covers(3, 0) && !covers(0.06, 3));
  EXPECT_EQ(draw("linear", "bezier", "periodic"), 4);
  EXPECT_TRUE(covers(3, 0));
  EXPECT_EQ(draw("cubic", "bezier", "nonperiodic"), 1);
  EXPECT_TRUE(covers(3, 4.5));
  EXPECT_EQ(draw("cubic", "bspline", "nonperiodic"), 1);
  EXPECT_TRUE(covers(3, 5.75) && !covers(0, 0.1));
  EXPECT_EQ(draw("cubic", "bspline", "pinned"), 3);
  EXPECT_TRUE(covers(3, 5.75) && covers(0, 0.1) && covers(6, 0.1));
  EXPECT_EQ(draw("cubic", "bspline", "periodic"), 4);
  EXPECT_TRUE(covers(3, 5.75) && covers(3, 0.25) && covers(0.25, 3));
  EXPECT_EQ(draw("cubic", "catmullRom", "nonperiodic"), 1);
  EXPECT_TRUE(covers(3, 6.75));
  EXPECT_EQ(draw("cubic", "catmullRom", "pinned"), 3);
  EXPECT_TRUE(covers(0, 0.1) && covers(0, 6));
  EXPECT_EQ(draw("cubic", "catmullRom", "periodic"), 4);
  EXPECT_TRUE(covers(3, -0.75));
}

TEST_F(UsdGeometry, WidthsOfEveryInterpolationAndRibbons) {
  // It runs along x from 1 to 3.
  const auto draw = [&](const std::string& more) {
    open(prim("def BasisCurves \"C\"", R"(uniform token basis = "bspline"
      int[] curveVertexCounts = [5]
      point3f[] points = [(0, 0, 0), (1, 0, 0), (2, 0, 0), (3, 0, 0), (4, 0, 0)]
      )" + more));
  };
  const auto is_wide = [&](double x, double width) { return covers(x, width * 0.49) && !covers(x, width * 0.51); };
  draw("float[] widths = [0.4] (interpolation = \"uniform\")");
  EXPECT_TRUE(is_wide(1.5, 0.4));
  draw("float[] widths = [0.4, 0.2, 0] (interpolation = \"varying\")");
  EXPECT_TRUE(is_wide(1.5, 0.3) && is_wide(2.5, 0.1));
  draw("float[] widths = [0.2, 0.4, 0] (interpolation = \"varying\")");
  EXPECT_TRUE(is_wide(1.5, 0.3) && is_wide(2.5, 0.2));
  draw("float[] widths = [9, 9, 9, 9, 9]\nfloat[] primvars:widths = [0, 0, 0.6, 0, 0] (interpolation = \"vertex\")");
  EXPECT_TRUE(is_wide(2, 0.4));
  draw(
      "float[] widths = [0.4]\nnormal3f[] normals = [(0, 0.8, 0.6), (0, 0.8, 0.6), (0, 0.8, 0.6), (0, 0.8, 0.6), (0, "
      "0.8, 0.6)]");
  EXPECT_TRUE(is_wide(2, 0.24));
  draw("float[] widths = [0, 0, 0, 0, 0]");
  EXPECT_THAT(findings(loaded, Finding::fallback), HasSubstr("/C: some curves have a width of 0"));
}

TEST_F(UsdGeometry, HermiteCurvesPointsAndTetrahedra) {
  open(R"(def HermiteCurves "H" {
    int[] curveVertexCounts = [2]
    point3f[] points = [(0, 0, 0), (6, 0, 0)]
    vector3f[] tangents = [(0, 18, 0), (0, -18, 0)]
    float[] widths = [0.1, 0.1]
  }
  def Points "P" {
    point3f[] points = [(10, 0, 0), (12, 0, 0)]
    float[] widths = [1, 2]
    color3f[] primvars:displayColor = [(1, 0, 0), (0, 0, 1)] (interpolation = "vertex")
  }
  def TetMesh "T" {
    point3f[] points = [(20, 0, 0), (21, 0, 0), (20, 1, 0), (20, 0, 1)]
    int4[] tetVertexIndices = [(0, 1, 2, 3)]
  })");
  EXPECT_TRUE(covers(3, 4.5));
  EXPECT_NEAR(height(10, 0), 0.5, 1e-4);
  EXPECT_NEAR(height(12, 0), 1, 1e-4);
  EXPECT_EQ(hues({10, 12}), "rb");
  EXPECT_NEAR(height(20.25, 0.25), 0.5, 1e-4);
}

TEST_F(UsdGeometry, BasicShapes) {
  const auto top = [&](const std::string& type, const std::string& body, double x, double y) {
    open(prim("def " + type + " \"S\"", body));
    return height(x, y);
  };
  EXPECT_NEAR(top("Cube", "double size = 3", 1.4, 1.4), 1.5, 1e-4);
  EXPECT_NEAR(top("Sphere", "double radius = 5", 3, 0), 4, 1e-4);
  EXPECT_NEAR(top("Cylinder", "double height = 6", 0.6, 0.6), 3, 1e-4);
  EXPECT_NEAR(top("Cylinder", "double height = 6\nuniform token axis = \"X\"", 2.9, 0.6), 0.8, 2e-3);
  EXPECT_NEAR(top("Cylinder_1", "double radiusBottom = 2", 1.5, 0), 0, 2e-3);
  EXPECT_NEAR(top("Cone", "", 0.25, 0), 0.5, 2e-3);
  EXPECT_NEAR(top("Capsule", "", 0.3, 0), 0.9, 2e-3);
  EXPECT_NEAR(top("Capsule_1", "double radiusTop = 1\ndouble radiusBottom = 1\nuniform token axis = \"Y\"", 0, 1.1),
              0.8, 2e-3);
  for (const auto& [axis, corner] : {std::pair{"X", Vec3d{0, 3, 2}}, {"Y", {2, 0, 3}}, {"Z", {2, 3, 0}}}) {
    top("Plane", fmt::format("double width = 4\ndouble length = 6\nuniform token axis = \"{}\"", axis), 0, 0);
    EXPECT_LT(length(summary().upper - corner), 0.05) << axis;
  }
}

TEST_F(UsdGeometry, JointsAndBlendShapesPoseAMesh) {
  open(prim("def SkelRoot \"Root\"", R"(
    def Skeleton "Bones" (apiSchemas = ["SkelBindingAPI"]) {
      uniform token[] joints = ["Hip"]
      uniform matrix4d[] bindTransforms = [((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1))]
      uniform matrix4d[] restTransforms = [((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1))]
      rel skel:animationSource = </Root/Pose>
    }
    def SkelAnimation "Pose" {
      uniform token[] joints = ["Hip"]
      float3[] translations = [(5, 0, 0)]
      quatf[] rotations = [(0.70710678, 0, 0, 0.70710678)]
      half3[] scales = [(1, 1, 1)]
      uniform token[] blendShapes = ["up"]
      float[] blendShapeWeights = [0.5]
    }
    def BlendShape "Up" {
      uniform vector3f[] offsets = [(0, 0, 4), (0, 0, 4), (0, 0, 4), (0, 0, 4)]
    }
    )" + prim("def Mesh \"Skin\" (apiSchemas = [\"SkelBindingAPI\"])", square + moved(-30) + R"(
      normal3f[] normals = [(0.6, 0, 0.8)]
      rel skel:skeleton = </Root/Bones>
      uniform token[] skel:blendShapes = ["up"]
      rel skel:blendShapeTargets = </Root/Up>
      int[] primvars:skel:jointIndices = [0, 0, 0, 0] (interpolation = "vertex")
      float[] primvars:skel:jointWeights = [1, 1, 1, 1] (interpolation = "vertex"))")));
  EXPECT_NEAR(height(5, 0), 2, 1e-4);
  EXPECT_NEAR(layer_at(Aov::normal, 5, 0).y, 0.6, 1e-3);
}

TEST_F(UsdGeometry, BadArraysAndUndrawnTypesNameTheirPrims) {
  const std::string triangle = "point3f[] points = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]\n";
  const std::string whole = triangle + "int[] faceVertexCounts = [3]\nint[] faceVertexIndices = [0, 1, 2]\n";
  const std::tuple<const char*, std::string, const char*> cases[] = {
      {"Mesh", triangle + "int[] faceVertexCounts = [4]\nint[] faceVertexIndices = [0, 1, 2]",
       "has 3 entries; expected 4"},
      {"Mesh", triangle + "int[] faceVertexCounts = [3]\nint[] faceVertexIndices = [0, -1, 2]",
       "hold -1; expected 0 or more and less than 3"},
      {"Mesh", whole + "int[] holeIndices = [1]", "holeIndices hold 1"},
      {"Mesh", whole + "int[] creaseIndices = [0, 1]\nint[] creaseLengths = [2]",
       "\"creaseSharpnesses\" has 0 entries"},
      {"Mesh", whole + flat + "normal3f[] normals = [(0, 0, 1), (0, 0, 1)]", "\"normals\" has 2 values; expected 3"},
      {"Mesh", whole + "color3f[] primvars:displayColor = [(0, 0, 1)]\nint[] primvars:displayColor:indices = [7]",
       "displayColor:indices hold 7"},
      {"Mesh", "string points = \"none\"", "\"points\" is of the type"},
      {"BasisCurves", triangle + "int[] curveVertexCounts = [3]", "holds 3; expected 4, 7, 10"},
      {"BasisCurves", triangle + "int[] curveVertexCounts = [4]", "there are 3 points; expected 4"},
      {"Points", triangle + "float[] widths = [1, -1, 1]", "\"widths\" holds -1"},
      {"Sphere", "double radius = -1", "radius"},
      {"PointInstancer", "int[] protoIndices = [0]\npoint3f[] positions = [(0, 0, 0)]", "protoIndices hold 0"},
      {"PointInstancer", "point3f[] positions = [(0, 0, 0)]", "there are 1 positions; expected 0"},
      {"BasisCurves", triangle + R"(uniform token type = "linear"
         int[] curveVertexCounts = [3]
         float[] primvars:displayColor = [0, 1, 0] (interpolation = "vertex"))",
       "more than a blend"},
      {"Volume", "", "prims of the type Volume"},
      {"NurbsPatch", "", "prims of the type NurbsPatch"}};
  for (const auto& [type, body, message] : cases) {
    loaded = load(prim(fmt::format("def {} \"Bad\"", type), body) + mesh("Good", moved(5)));
    EXPECT_THAT(faults(loaded), ::testing::AllOf(HasSubstr("/Bad: "), HasSubstr(message))) << body;
    EXPECT_TRUE(covers(5, 0));
  }
}

}  // namespace
}  // namespace motu::testing
