// Quadrics, patches, height fields and NURBS. The recording sink gets each surface of revolution as a mesh.
#include <fmt/format.h>

#include "base/revolution.h"
#include "import/import_fixture.h"

namespace motu::testing {
namespace {

class PbrtShapes : public ImportTest {
 protected:
  OwnedMesh mesh_of(const std::string& scene) const {
    const Imported imported = load(scene);
    EXPECT_EQ(imported.findings(Finding::unsupported) + imported.findings(Finding::fallback), "") << scene;
    return imported.shapes.at(0).mesh;
  }

  static constexpr const char* saddle = R"( Shape "bilinearmesh" "point3 P" [0 0 0  1 0 0  0 1 0  1 1 1] )";
  static constexpr const char* checked =
      R"(Texture "c" "spectrum" "checkerboard" Material "diffuse" "texture reflectance" "c")";
};

TEST_F(PbrtShapes, QuadricsHaveTheirAreasAndStartWherePbrtsDo) {
  struct Known {
    std::string shape;
    double area;
    Vec3f start, end;  ///< At the uvs (0,0) and (1,1).
  };
  const Known cases[] = {
      {R"("cylinder")", 4 * pi, {1, 0, -1}, {1, 0, 1}},
      {R"("cylinder" "float radius" 2 "float zmin" 3 "float zmax" 0 "float phimax" 90)", 3 * pi, {2, 0, 0}, {0, 2, 3}},
      {R"("cone")", std::sqrt(2.) * pi, {1, 0, 0}, {0, 0, 1}},
      {R"("cone" "float radius" 3 "float height" 4 "float phimax" 999)", 15 * pi, {3, 0, 0}, {0, 0, 4}},
      {R"("disk" "float innerradius" 0.5 "float height" 2 "float phimax" 180)", 0.375 * pi, {1, 0, 2}, {-0.5, 0, 2}},
      {R"("sphere" "float radius" 5 "float zmin" 3 "float zmax" -9)", 80 * pi, {0, 0, -5}, {4, 0, 3}},
      {R"("sphere" "float phimax" 90)", pi, {0, 0, -1}, {0, 0, 1}},
      {R"("paraboloid")", pi / 6 * (std::pow(5, 1.5) - 1), {0, 0, 0}, {1, 0, 1}},
      {R"("paraboloid" "float zmin" 1 "float zmax" 4 "float radius" 2)",
       pi / 6 * (std::pow(17, 1.5) - std::pow(5, 1.5)),
       {1, 0, 1},
       {2, 0, 4}},
      {R"("hyperboloid")", std::sqrt(6.) * pi, {0, 0, 0}, {1, 1, 1}},
      // pbrt swaps these ends.
      {R"("hyperboloid" "point p1" [1 0 2] "point p2" [1 0 0])", 4 * pi, {1, 0, 0}, {1, 0, 2}},
      // Its surface goes through 0.4 0 5.7 and -0.4 0 11.4, so it is a cylinder.
      {R"("hyperboloid" "point p1" [1.2 0 0] "point p2" [0.4 0 5.7])", 0.8 * 5.7 * pi, {0.4f, 0, 0}, {0.4f, 0, 5.7f}}};
  for (const auto& [shape, area, start, end] : cases) {
    const OwnedMesh mesh = mesh_of(v3("Shape " + shape));
    EXPECT_NEAR(area_of(mesh.view()), area, 3e-3 * area) << shape;
    EXPECT_TRUE(near(mesh.positions.front(), start)) << shape;
    EXPECT_TRUE(near(mesh.positions.back(), end)) << shape;
  }
}

TEST_F(PbrtShapes, WholeSpheresAndDisksStayWholeAndNoAreaIsNothing) {
  const Imported whole = load(v4(sphere + R"("float zmin" -2 "float phimax" 400 Shape "disk" "float innerradius" 0)"));
  EXPECT_EQ(whole.shapes.at(0).radius + whole.shapes.at(1).radius, 2);
  const Imported empty =
      load(v3(sphere + R"("float zmin" 1 Shape "disk" "float innerradius" 2 Shape "cone" "float height" -1
      Shape "cylinder" "float phimax" 0 Shape "paraboloid" "float zmax" 0 Shape "sphere" "float radius" 0
      Shape "heightfield" "integer nu" 1 "integer nv" 1 "float Pz" 0)"));
  EXPECT_TRUE(empty.shapes.empty() && empty.diagnostics.entries().empty());
}

TEST_F(PbrtShapes, PowerIsSpreadOverWhatThereIsOfAShape) {
  const std::string lamp = R"(AreaLightSource "diffuse" "float power" 10 )";
  const auto radiance = [&](const std::string& shape) {
    return load(v4(lamp + shape)).shapes.at(0).appearance.emission.value().radiance.y;
  };
  const float of_unit_area = radiance(R"(Shape "bilinearmesh" "point3 P" [0 0 0 1 0 0 0 1 0 1 1 0])");
  EXPECT_NEAR(of_unit_area / radiance(R"(Shape "cylinder" "float phimax" 90)"), pi, 1e-3);
  EXPECT_NEAR(of_unit_area / radiance(saddle), 1.2808, 1e-3);  // The integral of sqrt(1 + x^2 + y^2).
}

TEST_F(PbrtShapes, MirroringTurnsAQuadricInsideOutUnlessItEmits) {
  const std::string lamp = R"( AreaLightSource "diffuse" )", smooth = triangle + R"("normal N" [0 0 1 0 0 1 0 0 1])";
  const auto reversed = [&](const std::string& scene) { return load(scene).shapes.at(0).appearance.reversed; };
  EXPECT_TRUE(reversed(v4("Scale -1 1 1" + sphere)));
  EXPECT_FALSE(reversed(v3(R"(Scale -1 1 1 ReverseOrientation Shape "cone")")));
  EXPECT_FALSE(reversed(v4("Scale -1 1 1" + lamp + sphere)));
  EXPECT_TRUE(reversed(v4("ReverseOrientation" + lamp + smooth)));
  EXPECT_FALSE(reversed(v3("ReverseOrientation" + lamp + smooth)));
  EXPECT_TRUE(reversed(v3("ReverseOrientation" + lamp + triangle)));
}

TEST_F(PbrtShapes, ACurvedPatchIsCutUntilItsTrianglesLieOnIt) {
  const OwnedMesh mesh = mesh_of(v4(std::string(checked) + saddle + R"("integer faceIndices" 7)"));
  for (std::size_t i = 0; i < mesh.indices.size(); i += 3) {
    const Vec3f middle =
        (mesh.positions[mesh.indices[i]] + mesh.positions[mesh.indices[i + 1]] + mesh.positions[mesh.indices[i + 2]]) /
        3.f;
    EXPECT_NEAR(middle.z, middle.x * middle.y, std::sqrt(3.) / 2000);
  }
  for (std::size_t i = 0; i < mesh.positions.size(); ++i) {
    const Vec3f& p = mesh.positions[i];
    EXPECT_TRUE(near(mesh.normals[i], normalize(Vec3f{-p.y, -p.x, 1})));
    EXPECT_EQ(mesh.uvs[i], (Vec2f{p.x, p.y}));
  }
  EXPECT_EQ(mesh.face_ids, Indices(mesh.indices.size() / 3, 7));
}

TEST_F(PbrtShapes, OnlyPatchesThatWouldLookWrongAreCut) {
  const std::string trapezoid = R"( Shape "bilinearmesh" "point3 P" [0 0 0  4 0 0  1 1 0  3 1 0] )";
  EXPECT_EQ(mesh_of(v4(trapezoid)).indices.size(), 6);
  EXPECT_GT(mesh_of(v4(checked + trapezoid)).indices.size(), 600);
  EXPECT_EQ(mesh_of(v4(checked + trapezoid + R"("point2 uv" [0 0  4 0  1 1  3 1])")).indices.size(), 6);
  EXPECT_EQ(mesh_of(v4(std::string(saddle) + "\n#motu \"integer subdivide\" 1")).indices.size(), 6);

  folder.write("quad.ply",
               "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n"
               "element face 2\nproperty list uchar int vertex_indices\nend_header\n"
               "0 0 0\n1 0 0\n1 1 1\n0 1 0\n4 0 1 2 3\n3 0 1 3\n");
  const std::string ply = R"(Shape "plymesh" "string filename" "quad.ply")";
  EXPECT_EQ(mesh_of(v3(ply)).indices.size(), 9);
  const OwnedMesh bent = mesh_of(v4(ply));
  EXPECT_EQ(bent.indices.size(), mesh_of(v4(saddle)).indices.size() + 3);
  EXPECT_EQ(bent.normals.back(), (Vec3f{0, 0, 0}));
}

TEST_F(PbrtShapes, CuttingStopsAtItsLimitWithANote) {
  std::string indices;
  for (int i = 0; i < 20'000; ++i) indices += "0 1 2 3 ";
  const Imported scene = load(v4(fmt::format(R"({} "integer indices" [{}])", saddle, indices)));
  EXPECT_EQ(scene.shapes.at(0).mesh.indices.size(), 6 * 20'000);
  EXPECT_THAT(scene.findings(Finding::note), HasSubstr("too many curved patches"));
}

TEST_F(PbrtShapes, AHeightFieldRunsAlongXFirst) {
  const OwnedMesh mesh = mesh_of(v3(R"(Shape "heightfield" "integer nu" 3 "integer nv" 2 "float Pz" [1 2 3 4 5 6])"));
  EXPECT_EQ(mesh.positions[4], (Vec3f{0.5, 1, 5}));
  EXPECT_EQ(mesh.uvs[4], (Vec2f{0.5, 1}));
  EXPECT_EQ(mesh.indices, (Indices{0, 1, 4, 0, 4, 3, 1, 2, 5, 1, 5, 4}));
  EXPECT_TRUE(mesh.normals.empty());
}

TEST_F(PbrtShapes, ARationalNurbsIsHalfACylinder) {
  const auto row = [](double z) {
    const double w = std::sqrt(0.5);
    return fmt::format("1 0 {0} 1  {1} {1} {2} {1}  0 1 {0} 1  -{1} {1} {2} {1}  -1 0 {0} 1 ", z, w, z * w);
  };
  const OwnedMesh mesh = mesh_of(v3(R"(Shape "nurbs" "integer nu" 5 "integer uorder" 3 "float uknots" [0 0 0 1 1 2 2 2]
      "integer nv" 2 "integer vorder" 2 "float vknots" [0 0 8 8] "float v0" 2 "float v1" 6 "float Pw" [)" +
                                    row(0) + row(4) + "]"));
  ASSERT_EQ(mesh.positions.size(), 900);
  for (std::size_t i = 0; i < 900; ++i) {
    EXPECT_TRUE(near(mesh.normals[i], {mesh.positions[i].x, mesh.positions[i].y, 0}));
    EXPECT_NEAR(mesh.positions[i].z, mesh.uvs[i].y / 2, 1e-5);
  }
  EXPECT_TRUE(near(mesh.positions.front(), {1, 0, 1}));
  EXPECT_TRUE(near(mesh.positions.back(), {-1, 0, 3}));
  EXPECT_EQ(mesh.uvs.back(), (Vec2f{2, 6}));
}

TEST_F(PbrtShapes, BadGridsSayWhatIsExpected) {
  const std::string nurbs =
      R"(Shape "nurbs" "integer nv" 2 "integer vorder" 2 "float vknots" [0 0 1 1] "integer nu" 2 )";
  const std::string whole = nurbs + R"("integer uorder" 2 "float uknots" [0 0 1 1] )";
  const Case cases[] = {
      {R"(Shape "heightfield" "integer nu" 2)", "no \"integer nv\""},
      {R"(Shape "heightfield" "integer nu" 2000000000 "integer nv" 2000000000 "float Pz" 1)", "has 1 values"},
      {nurbs + R"("integer uorder" 65)", "at most 64"},
      {nurbs + R"("integer uorder" 3)", "\"nu\" is 2"},
      {nurbs + R"("integer uorder" 2 "float uknots" [0 2 1 3])", "expected them to rise"},
      {whole + R"("float u1" 2)", "\"u1\" is 2; expected 0 to 1"},
      {whole, "no control points"},
      {whole + R"("point P" [0 0 0])", "has 3 values; expected 12"}};
  for (const auto& [shape, message] : cases) EXPECT_THAT(error_of(v3(shape)), HasSubstr(message)) << shape;
}

TEST_F(PbrtShapes, WhatPbrtDropsFromAMeshIsAFallback) {
  for (const char* flaw : {R"("normal N" [0 0 1])", R"("point2 uv" [0 0])", R"("vector3 S" [1 0 0])",
                           R"("integer faceIndices" [1 2])", R"("integer indices" [0 1 2 0])"}) {
    const Imported scene = load(v4(triangle + flaw));
    const OwnedMesh& mesh = scene.shapes.at(0).mesh;
    EXPECT_THAT(scene.findings(Finding::fallback), HasSubstr("left out")) << flaw;
    EXPECT_TRUE(mesh.indices.size() == 3 && mesh.normals.empty() && mesh.uvs.empty() && mesh.face_ids.empty()) << flaw;
  }
  EXPECT_THAT(load(v3(R"(Shape "trianglemesh")")).findings(Finding::fallback), HasSubstr("no positions"));
  EXPECT_THAT(error_of(v4(R"(Shape "trianglemesh")")), HasSubstr("no positions"));
}

TEST_F(PbrtShapes, AScaledRoundLampIsNoted) {
  const auto notes = [&](const std::string& scale) {
    return load(v3("Scale " + scale + R"( AreaLightSource "diffuse" Shape "sphere")")).findings(Finding::note);
  };
  EXPECT_THAT(notes("0.5 0.5 0.5"), HasSubstr("unscaled size"));
  EXPECT_EQ(notes("-1 1 1").find("unscaled size"), std::string::npos);
}

TEST_F(PbrtShapes, TrianglesTakeTheirDialectsTangentsAndPatchesTheirOwn) {
  const auto rule = [&](const std::string& scene) { return load(scene).shapes.at(0).appearance.tangent_rule; };
  EXPECT_EQ(rule(v3(triangle)), TangentRule::pbrt_v3);
  EXPECT_EQ(rule(v4(triangle)), TangentRule::pbrt_v4);
  EXPECT_EQ(rule(v4(saddle)), TangentRule::of_uvs);
}

TEST_F(PbrtShapes, AProjectiveMatrixIsReportedOnlyWhereItMatters) {
  const std::string matrix = "ConcatTransform [1 0 0 0  0 1 0 0  0 0 1 8.87  0 0 0 1] ";
  const auto unsupported = [&](const std::string& world) { return load(v3(world)).findings(Finding::unsupported); };
  EXPECT_EQ(unsupported("AttributeBegin " + matrix + R"(LightSource "infinite" AttributeEnd)" + sphere), "");
  EXPECT_EQ(unsupported(matrix + "Identity" + sphere), "");
  EXPECT_THAT(unsupported(matrix + "Scale 2 2 2" + sphere), HasSubstr("projective"));
  EXPECT_THAT(unsupported(matrix + R"(LightSource "point")"), HasSubstr("projective"));
}

}  // namespace
}  // namespace motu::testing
