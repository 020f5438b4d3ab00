// Files as people have them give what clean ones do.
#include "import/import_fixture.h"
#include "import/pbrt/spectrum_file.h"
#include "import/ply/ply.h"

namespace motu::testing {
namespace {

using OrdinaryFiles = ImportTest;
using ::testing::ElementsAre;

const std::string one_face_ply =
    "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n"
    "element face 1\nproperty list uchar int vertex_indices\nend_header\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n";

std::string include_of(const std::string& name) { return " Include \"" + name + "\" "; }

TEST_F(OrdinaryFiles, NamesAreFoundAsWindowsAndMacOsWould) {
  folder.write("My Set/tr\u00E9s/ball.pbrt", sphere);
  folder.write("a\tb.pbrt", sphere);
  for (const std::string name : {"My Set/tr\u00E9s/ball.pbrt", "My Set\\\\tr\u00E9s\\\\ball.pbrt",
                                 ".\\My Set\\tr\u00E9s\\ball.pbrt", "MY SET/TR\u00C9S/Ball.PBRT",
                                 "my set/tre\u0301s/../tr\u00E9s/ball.pbrt", "My Set/tr\xE9s/ball.pbrt", "a\tb.pbrt"}) {
    const Imported scene = load(v3(include_of(name)));
    EXPECT_EQ(scene.shapes.size(), 1u) << name;
    EXPECT_EQ(scene.findings(Finding::missing_file) + scene.findings(Finding::fallback), "") << name;
  }
  const Imported moved = load(v3(include_of("D:\\\\work\\\\my set\\\\tr\u00E9s\\\\ball.pbrt")));
  EXPECT_EQ(moved.shapes.size(), 1u);
  EXPECT_THAT(moved.findings(Finding::fallback), HasSubstr("drive"));
}

TEST_F(OrdinaryFiles, EveryKindOfFileIsFoundSo) {
  folder.write("data/ball.pbrt", sphere);
  folder.write("data/tri.ply", one_face_ply);
  folder.write("data/red.spd", "400 0 700 1");
  folder.write("data/faces.ptx", "Ptex");
  write_white_pfm("data/white.pfm", 2, 1);
  const Imported scene = load(v4(R"(Import "Data\Ball.pbrt" Shape "plymesh" "string filename" "DATA\tri.PLY"
      LightSource "point" "spectrum I" "data\red.spd" LightSource "infinite" "string filename" "data\\White.pfm"
      Texture "t" "spectrum" "imagemap" "string filename" "Data/WHITE.pfm"
      Texture "p" "float" "ptex" "string filename" "data\faces.ptx"
      Material "diffuse" "texture reflectance" "t" "texture displacement" "p")" +
                                 triangle));
  EXPECT_EQ(scene.shapes.size(), 3u);
  EXPECT_EQ(scene.findings(Finding::missing_file), "");
  EXPECT_THAT(scene.findings(Finding::damaged_file), HasSubstr("data/faces.ptx: at byte"));
  EXPECT_THAT(scene.findings(Finding::note), HasSubstr("letter case"));
}

TEST_F(OrdinaryFiles, TheExactNameWinsAndRivalsAreNotGuessedBetween) {
  folder.write("ball.pbrt", sphere);
  folder.write("Ball.pbrt", sphere + sphere);
  EXPECT_EQ(load(v4(include_of("Ball.pbrt"))).shapes.size(), 2u);
  const Imported scene = load(v4(include_of("BALL.pbrt")));
  EXPECT_EQ(scene.shapes.size(), 0u);
  EXPECT_THAT(scene.findings(Finding::missing_file), HasSubstr("BALL.pbrt, which could be Ball.pbrt and ball.pbrt"));
}

TEST_F(OrdinaryFiles, Utf16IsNamed) {
  std::string little, big;
  for (const char c : v4("")) {
    little += {c, 0};
    big += {0, c};
  }
  for (const std::string& text : {little, big, "\xFF\xFE" + little, "\xFE\xFF" + big})
    EXPECT_THAT(error_of(text), HasSubstr("UTF-16"));
}

TEST_F(OrdinaryFiles, PlyTakesAnyLineEndAndTheFirstOfPbrtsUvNames) {
  for (const std::string line_end : {"\r\n", "\r", "\r\r\n", " \t\n"}) {
    std::string text = "\xEF\xBB\xBF";
    for (const char c : one_face_ply) text += c == '\n' ? line_end : std::string(1, c);
    EXPECT_EQ(read_ply(rewrite("a.ply", text)).indices, (Indices{0, 1, 2}));
  }
  const auto uvs_of = [&](std::initializer_list<const char*> names) {
    std::string text = "ply\nformat ascii 1.0\nelement vertex 1\n";
    for (const char* name : names) text += fmt::format("property double {}\n", name);
    return read_ply_vertices(rewrite("a.ply", text + "end_header\n0 0 0 +1. .5 1E3 4\n")).uvs;
  };
  EXPECT_THAT(uvs_of({"x", "y", "z", "u", "v", "s", "t"}), ElementsAre(Vec2f{1, 0.5}));
  EXPECT_THAT(uvs_of({"x", "y", "z", "texture_u", "texture_v", "t", "s"}), ElementsAre(Vec2f{4, 1000}));
  EXPECT_THAT(uvs_of({"x", "y", "z", "texture_u", "texture_v", "a", "t"}), ElementsAre(Vec2f{1, 0.5}));
  EXPECT_THAT(uvs_of({"x", "y", "z", "texture_s", "texture_t", "u", "b"}), ElementsAre(Vec2f{1, 0.5}));
  EXPECT_THAT(uvs_of({"x", "y", "z", "u", "t", "a", "b"}), ElementsAre());
}

TEST_F(OrdinaryFiles, SpectraFromSpreadsheetsAreReadOrRefusedButNotMisread) {
  const auto read = [&](const std::string& text) { return pbrt::read_spectrum_file(rewrite("a.spd", text)).numbers; };
  for (const char* text : {"400 .5 700 1", "400\n0.5\n700\n1\n", "\xEF\xBB\xBFnanometres,value\r\n400,0.5\r\n700,1\r\n",
                           "2nd lamp\r\"400\";\"5E-1\";\r;;\r700nm;+1. # red\rthe end"})
    EXPECT_THAT(read(text), ElementsAre(400, 0.5, 700, 1)) << text;
  for (const auto& [text, message] :
       {Case{"400;0,5\n700;0,6\n", "a.spd:1: found \"400;0,5\", with decimal commas"},
        Case{"400 1\n700,0 0,5\n", "a.spd:2: found \"700,0 0,5\""}, Case{"400,0.5,1\n700,0.5,1\n", "3 columns"},
        Case{"400 1\n500 n/a\n600 n/a\n", "a.spd:2: found n/a"}})
    EXPECT_THAT([&] { read(text); }, ::testing::ThrowsMessage<Error>(HasSubstr(message)));
}

TEST_F(OrdinaryFiles, TheCallersDialectOverridesTheText) {
  for (const std::string& text : {v3(""), v4(""), std::string("WorldBegin")}) {
    for (const PbrtDialect dialect : {PbrtDialect::v3, PbrtDialect::v4}) {
      Diagnostics diagnostics;
      RecordingSink sink;
      const SceneSettings settings =
          import_pbrt(rewrite("scene.pbrt", text), sink, diagnostics, InputLog::ignored(), dialect);
      EXPECT_EQ(settings.render.filter.kind, dialect == PbrtDialect::v3 ? Filter::Kind::box : Filter::Kind::gaussian);
      EXPECT_TRUE(diagnostics.entries().empty()) << text;
    }
  }
}

TEST_F(OrdinaryFiles, V3StepsOverSlipsInParametersAndV4Stops) {
  const struct {
    std::string parameters, finding;
    double radius;
  } cases[] = {{R"("real zmin" [1 2] "float radius" 2)", "real zmin", 2},
               {R"("radius" 3)", "type and name", 1},
               {R"("float radius" "3")", "has a string", 1},
               {R"("string name" 3 "float radius" 2)", "has a number", 2},
               {R"("float radius" [2, ])", "comma", 2},
               {R"("float radius" 2.5f)", "an f", 2.5},
               {R"("float radius" [2 3])", "has 2 values; expected 1", 1},
               {R"("integer n" [2.5])", "fraction", 1},
               {R"("bool b" "True")", "taken as false", 1}};
  for (const auto& [parameters, finding, radius] : cases) {
    const Imported scene = load(v3(sphere + parameters));
    EXPECT_EQ(scene.shapes.at(0).radius, radius) << parameters;
    EXPECT_THAT(scene.findings(Finding::fallback), HasSubstr(finding));
    EXPECT_THAT(error_of(v4(sphere + parameters)), HasSubstr("scene.pbrt:2: ")) << parameters;
  }
  for (const char* number : {"1,5", "1.2.3", ","})
    EXPECT_THAT(error_of(v3(sphere + "\"float radius\" " + number)), HasSubstr("expected a number"));

  const auto color_of = [&](const std::string& values) {
    const Imported scene = load(v3(R"(Material "matte" "rgb Kd" )" + values + sphere));
    EXPECT_NE(scene.findings(Finding::fallback), "") << values;
    return scene.material_of<DiffuseMaterial>(0).reflectance.value;
  };
  for (const char* values : {"[1, 0, 0]", "[1 0 0 1]", "[1 0 0 0 1 0]"}) EXPECT_EQ(color_of(values), (Rgb{1, 0, 0}));
  EXPECT_EQ(color_of("1"), (Rgb{0.5, 0.5, 0.5}));
}

TEST_F(OrdinaryFiles, AStatementGoesOnAfterTheFileThatBeganIt) {
  folder.write("ball.pbrt", sphere);
  const Imported scene = load(v4(include_of("ball.pbrt") + "\n\"float radius\" 2" + sphere));
  EXPECT_EQ(scene.shapes.at(0).radius, 2);
  EXPECT_EQ(scene.shapes.at(1).radius, 1);
  EXPECT_THAT(error_of(v4(include_of("ball.pbrt") + "\n\"float radius\" [1 2]")), HasSubstr("scene.pbrt:3:"));
}

TEST_F(OrdinaryFiles, V3ObjectsLastUntilObjectEndWhateverBlocksEnd) {
  const Imported crossed =
      load(v3(R"(AttributeBegin Translate 1 0 0 ObjectBegin "a" AttributeEnd)" + sphere + "ObjectEnd" + sphere));
  EXPECT_EQ(crossed.shapes.at(0).parent, ObjectId{1});
  EXPECT_EQ(crossed.shapes.at(0).transform.translation.x, 1);
  EXPECT_EQ(crossed.shapes.at(1).parent, ObjectId::world);
  EXPECT_EQ(crossed.shapes.at(1).transform, Transform{});

  const Imported unended = load(v3(R"(ObjectBegin "a" ObjectBegin "b" ObjectEnd ObjectInstance "a" ObjectBegin "c")"));
  EXPECT_EQ(unended.instances.at(0).parent, ObjectId::world);
  EXPECT_EQ(unended.closed.size(), 3u);
  EXPECT_THAT(unended.findings(Finding::fallback), HasSubstr("expected ObjectEnd first"));
}

TEST_F(OrdinaryFiles, OlderDirectivesAndStrayOnesAreExplained) {
  EXPECT_THAT(error_of(v3("", "SurfaceIntegrator \"path\"")), HasSubstr("v2"));
  EXPECT_THAT(load(v3("") + sphere).findings(Finding::note), HasSubstr("follows WorldEnd"));
  EXPECT_THAT(load(v4("ColorSpace \"adobe\"")).findings(Finding::fallback), HasSubstr("\"adobe\" is ignored"));
}

}  // namespace
}  // namespace motu::testing
