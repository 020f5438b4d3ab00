// What is reported, what is refused, and that nothing crashes.
#include <random>

#include "import/import_fixture.h"

namespace motu::testing {
namespace {

using BadInput = ImportTest;

TEST_F(BadInput, ErrorsGiveThePlaceAndTheValue) {
  folder.write("loop.pbrt", "Include \"loop.pbrt\"");
  folder.write("open.pbrt", "AttributeBegin");
  folder.write("bad.spd", "400,1\n500\n");
  std::string deep;
  for (int i = 0; i <= 100'000; ++i) deep += "AttributeBegin ";
  const Case cases[] = {
      {"Shap \"sphere\"", "scene.pbrt:2: found \"Shap\""},
      {"Translate 1 2\nScale", "scene.pbrt:3: found Scale; expected 3 numbers"},
      {"Translate 1,5 2 3", "found 1,5"},
      {"Transform [1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1 0]", "after 16 numbers"},
      {"Shape \"sphere", "not closed"},
      {sphere + "\"float radius\" [1", "the file ends here"},
      {sphere + "\n\"float radius\" -1", "scene.pbrt:3: \"radius\" is -1"},
      {sphere + "\"float radius\" nan", "finite"},
      {sphere + "\"float radius\" [1 2]", "has 2 values; expected 1"},
      {sphere + "\"float radius\" \"big\"", "expected a number"},
      {sphere + "\"string radius\" \"big\"", "has the type string; expected float"},
      {sphere + "\"real radius\" 1", "\"real radius\""},
      {sphere + "\"float radius\" 1e31", "scene.pbrt:2: the sink refuses this"},
      {triangle + "\"integer indices\" [0 1 3]", "holds 3"},
      {triangle + "\"integer indices\" [0 1 -1]", "holds -1"},
      {triangle + "\"integer indices\" [0 1 4294967298]", "32-bit"},
      {R"(Shape "curve" "point3 P" [0 0 0 1 0 0 2 0 0])", "has 3 points; expected 4, and 3 more"},
      {R"(Shape "curve" "point3 P" [0 0 0] "string basis" "bspline")", "has 1 points; expected 4, and 1 more"},
      {R"(Shape "curve" "point3 P" [] "integer degree" 0)", "\"degree\" is 0; expected 2 or 3"},
      {R"(Shape "curve" "point3 P" [] "string basis" "nurbs")", "expected one of bezier, bspline"},
      {strand + R"("string type" "ribbon")", "has no normals; expected 2"},
      {strand + R"("string type" "ribbon" "normal N" [0 0 1])", "has 1 entries; expected 2"},
      {strand + R"("float width1" -1)", "\"width1\" is -1"},
      {R"(AreaLightSource "diffuse" "rgb L" [1 1 1] "string filename" "a.exr")", "one or the other"},
      {R"(LightSource "spot" "float coneangle" 200)", "at most 180"},
      {R"(Shape "plymesh" "string filename" ".")", "folder"},
      {"Include \"loop.pbrt\"", "includes itself"},
      {"Import \"open.pbrt\"", "expected the end of the AttributeBegin"},
      {"AttributeBegin", "never closed"},
      {"ObjectBegin \"a\" AttributeEnd", "expected the end of the ObjectBegin"},
      {R"(ObjectBegin "a" ObjectInstance "a" ObjectEnd)", "contains itself"},
      {"ObjectInstance \"nothing\"", "scene.pbrt:2: the object \"nothing\""},
      {"NamedMaterial \"nothing\"\n" + sphere, "scene.pbrt:2: the material \"nothing\""},
      {R"(Material "diffuse" "texture reflectance" "nothing")" + sphere, "spectrum texture"},
      {R"(Texture "t" "spectrum" "scale" "texture tex" "t" Material "diffuse" "texture reflectance" "t")" + sphere,
       "refer to themselves"},
      {R"(Material "conductor" "float roughness" -0.3)" + sphere, "\"roughness\" is -0.3; expected 0 or more"},
      {R"(LightSource "point" "spectrum I" "bad.spd")", "bad.spd: the spectrum has 3 numbers"},
      {"LookAt 0 0 0 0 1 0 0 1 0", "no direction"},
      {"Camera \"perspective\"", "out of place"},
      {deep, "nest too deeply"}};
  for (const auto& [world, message] : cases)
    EXPECT_THAT(error_of(v4(world)), HasSubstr(message)) << world.substr(0, 99);

  const Case whole_files[] = {{"", "expected WorldBegin"},
                              {"Film \"image\" WorldBegin" + sphere, "expects WorldEnd"},
                              {v4("", "\"integer xresolution\" 2000000000"), "at most 65536"},
                              {v4("", R"(Camera "perspective" "float fov" 180)"), "\"fov\" is 180"},
                              {v4("", "Scale 0 1 1 Camera \"perspective\""), "singular"}};
  for (const auto& [text, message] : whole_files) EXPECT_THAT(error_of(text), HasSubstr(message)) << text;
  EXPECT_THROW(Imported(folder.path() / "absent.pbrt"), Error);
}

TEST_F(BadInput, WhatWouldChangeThePictureIsUnsupported) {
  const Case cases[] = {
      {v4("Shape \"torus\""), "torus"},
      {v4("AreaLightSource \"diffuse\"" + strand), "area light on a curve"},
      {v3("Material \"fourier\"" + sphere), "fourier"},
      {v4(R"(Material "coateddiffuse" "float eta" 0.5)" + sphere), "outside 1 to 10"},
      {v4(R"(Material "dielectric" "spectrum eta" "glass-BK7")" + sphere), "dispersion"},
      {v4("LightSource \"laser\""), "laser"},
      {v4("", "ActiveTransform EndTime Translate 1 0 0 Camera \"perspective\" TransformTimes 0 2"), "moving camera"},
      {v4("", "Camera \"realistic\""), "realistic"},
      {v4("", "Integrator \"function\""), "function"},
      {v3("") + v3(""), "second WorldBegin"}};
  for (const auto& [text, message] : cases)
    EXPECT_THAT(load(text).findings(Finding::unsupported), HasSubstr(message)) << text;
}

TEST_F(BadInput, WhatCannotChangeThePictureIsOnlyNoted) {
  const Imported scene = load(v3(
      R"(MakeNamedMaterial "unused" "string type" "hair" MediumInterface "fog" "" Material "matte" "float bumpmap" 0
      ActiveTransform StartTime Translate 1 0 0 ActiveTransform EndTime Translate 1 0 0 ActiveTransform All)" +
          sphere + "\"float colour\" 1",
      R"(Accelerator "kdtree" Integrator "sppm")"));
  EXPECT_EQ(scene.findings(Finding::unsupported) + scene.findings(Finding::fallback), "");
  for (const char* word : {"kdtree", "sppm", "colour", "media"})
    EXPECT_THAT(scene.findings(Finding::note), HasSubstr(word));
}

TEST_F(BadInput, V3StepsOverUnknownNamesAsPbrtDoes) {
  const Imported scene =
      load(v3(R"(Material "mirror" "texture Kr" "x" NamedMaterial "y" ObjectInstance "z" AttributeEnd)" + sphere));
  EXPECT_EQ(scene.material_of<ConductorMaterial>(0).reflectance.value.x, 0.9f);
  for (const char* word : {"\"x\"", "\"y\"", "\"z\"", "AttributeEnd"})
    EXPECT_THAT(scene.findings(Finding::fallback), HasSubstr(word));
}

TEST_F(BadInput, EveryMissingFileIsListed) {
  const Imported scene = load(v4(R"(Include "a.pbrt" NamedMaterial "from a" Shape "plymesh" "string filename" "b.ply"
      LightSource "infinite" "string filename" "c.exr" LightSource "point" "spectrum I" "d.spd"
      Texture "t" "spectrum" "imagemap" "string filename" "e.png" Texture "p" "float" "ptex" "string filename" "f.ptx"
      Material "diffuse" "texture reflectance" "t" "texture displacement" "p" "string normalmap" "g.png")" +
                                 sphere));
  for (const char* name : {"a.pbrt", "b.ply", "c.exr", "d.spd", "e.png", "f.ptx", "g.png"})
    EXPECT_THAT(scene.findings(Finding::missing_file), HasSubstr((folder.path() / name).string() + "\n"));
  EXPECT_EQ(scene.shapes.size(), 1u);
}

TEST_F(BadInput, EveryDamagedTextureIsListed) {
  std::string world;
  for (const std::string name : {"a.ptx", "b.ptx", "c.png"}) {
    folder.write(name, "Ptex");
    world += fmt::format(
        R"(Texture "{0}" "spectrum" "{1}" "string filename" "{0}" Material "diffuse" "texture reflectance" "{0}" {2})",
        name, name == "c.png" ? "imagemap" : "ptex", triangle);
  }
  const Imported scene(folder.write("damaged.pbrt", v4(world)));
  EXPECT_EQ(scene.shapes.size(), 3u);
  EXPECT_THAT(scene.findings(Finding::damaged_file),
              ::testing::AllOf(HasSubstr("a.ptx: at byte"), HasSubstr("b.ptx: at byte"),
                               HasSubstr("c.png: this is a Ptex file")));
}

TEST_F(BadInput, NegativeFaceIdsAndUnquotedDeclarationsAreErrors) {
  EXPECT_THAT(error_of(v4(triangle + R"("integer faceIndices" [-1])")), HasSubstr("\"faceIndices\" has -1"));
  EXPECT_THAT(error_of(v4(triangle + "\n#motu bool camera false\n")), HasSubstr("#motu"));
}

TEST_F(BadInput, DamagedScenesLoadOrThrowAnErrorWithAPlace) {
  const std::string world = R"(Texture "c" "spectrum" "checkerboard" "rgb tex1" [ 1 0 0 ] "float uscale" 4
      Texture "m" "spectrum" "mix" "texture tex1" "c" MakeNamedMaterial "a" "string type" "plastic" "texture Kd" "m"
      LightSource "distant" "blackbody L" [ 3000 2 ] LightSource "point" "spectrum I" [ 400 1 700 2 ]
      ObjectBegin "o" NamedMaterial "a" TransformBegin Rotate 30 0 1 0
      Shape "trianglemesh" "point3 P" [ 0 0 0 1 0 0 0 1 0 ] "integer indices" [ 0 1 2 ] "point2 uv" [ 0 0 1 0 0 1 ]
      TransformEnd ObjectEnd AttributeBegin Attribute "shape" "float alpha" 1 AreaLightSource "diffuse" "float power" 2
      Shape "bilinearmesh" "point3 P" [ 0 0 0 1 0 0 0 1 0 1 1 0 ] "integer indices" [ 0 1 2 3 ] ObjectInstance "o"
      AttributeEnd Shape "loopsubdiv" "integer levels" 1 "point3 P" [ 0 0 0 1 0 0 0 1 0 ] "integer indices" [ 0 1 2 ]
      Translate 0 0 0 #motu "float keys" [ 1 0 0 2 1 0 ]
      Shape "curve" "integer degree" 2 "string type" "ribbon" "point3 P" [ 0 0 0 1 0 0 2 0 0 ] "normal N" [ 0 0 1 0 1 0 ]
      #motu "float widths" [ 1 2 3 ] "string litby" [ "a" ] "point3 keyP" [ 0 0 0
      #motu 1 0 0 2 1 0 ]
      Shape "bilinearmesh" "point3 P" [ 0 0 0 1 0 0 0 1 0 1 1 0 ] #motu "integer creases" [ 0 1 ] "bool camera" false)";
  const std::string pieces[] = {" [ ",
                                " ] ",
                                "\"",
                                " -1 ",
                                " 1e39 ",
                                " nan ",
                                " 2147483647 ",
                                " AttributeEnd ",
                                " ObjectEnd ",
                                " TransformEnd ",
                                " ObjectBegin \"p\" ",
                                "#",
                                "\\",
                                std::string(1, 0)};
  std::mt19937 random(1);
  int loaded = 0, refused = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    std::string text = (trial % 2 ? v3 : v4)(world, R"("float cropwindow" [ 0 1 0 0.5 ] Camera "perspective")");
    const std::size_t at = random() % text.size(), word = std::min(text.find(' ', at), text.size());
    switch (random() % 5) {
      case 0:
        text.resize(at);
        break;
      case 1:
        text[at] = static_cast<char>(random());
        break;
      case 2:
        text.erase(word, random() % 40);
        break;
      case 3:
        text.insert(word, text.substr(random() % text.size(), random() % 80));
        break;
      default:
        text.replace(word, random() % 2 * 2, pieces[random() % std::size(pieces)]);
    }
    const std::string error = error_of(text);  // Any other exception fails the test.
    if (error != "no error") {
      ASSERT_THAT(error, HasSubstr("scene.pbrt")) << text;
    }
    ++(error == "no error" ? loaded : refused);
  }
  EXPECT_GT(loaded, 100);
  EXPECT_GT(refused, 100);
}

TEST_F(BadInput, V3GoesOnWithoutShapesAndLightsOfUnknownKinds) {
  const Imported scene = load(v3(R"(Shape "torus" LightSource "laser" AreaLightSource "glow")" + sphere));
  ASSERT_EQ(scene.shapes.size(), 1u);
  EXPECT_FALSE(scene.shapes[0].appearance.emission);
  EXPECT_TRUE(scene.lights.empty());
  EXPECT_EQ(scene.findings(Finding::unsupported), "");
  for (const char* word : {"torus", "laser", "glow"}) EXPECT_THAT(scene.findings(Finding::fallback), HasSubstr(word));
}

TEST_F(BadInput, ANamedMaterialWithoutATypeIsNoSurfaceInV3) {
  const std::string world = R"(MakeNamedMaterial "m" "rgb Kd" [1 0 0] NamedMaterial "m")" + sphere;
  const Imported scene = load(v3(world));
  EXPECT_FALSE(scene.shapes.at(0).appearance.visibility.camera);
  EXPECT_THAT(scene.findings(Finding::fallback), HasSubstr("has no type"));
  EXPECT_THAT(error_of(v4(world)), HasSubstr("has no type"));
}

}  // namespace
}  // namespace motu::testing
