// An import is the same however its text is cut, and however many threads read it.
#include <fmt/ranges.h>

#include <random>

#include "import/import_fixture.h"
#include "import/pbrt/scene_files.h"

namespace motu::testing {
namespace {

/// Writes down the calls that depend on the text's numbers and names, in their order.
struct Transcript : RecordingSink {
  std::string text;

  void write(const Transform& transform) {
    text += fmt::format(" {}\n", std::bit_cast<std::array<double, 12>>(transform));
  }
  void write(const Appearance& look) {
    text +=
        fmt::format(" {} {} {} {}", static_cast<int>(look.material), look.name, look.visibility.camera, look.lit_by);
  }
  void write(std::span<const Vec3f> points) {
    for (const Vec3f& p : points) text += fmt::format(" {} {} {}", p.x, p.y, p.z);
  }

  ObjectId add_object(std::string_view name) override {
    text += fmt::format("object {}\n", name);
    return RecordingSink::add_object(name);
  }
  void close_object(ObjectId object) override { text += fmt::format("close {}\n", static_cast<int>(object)); }
  void add_mesh(ObjectId parent, const Mesh& mesh, const Transform& transform, const Appearance& look) override {
    text += fmt::format("mesh {} {}", static_cast<int>(parent), mesh.indices);
    write(mesh.positions);
    write(look);
    write(transform);
  }
  void add_curves(ObjectId parent, const Curves& curves, const Transform& transform, const Appearance& look) override {
    text += fmt::format("curves {} {}", static_cast<int>(parent), curves.widths);
    write(curves.points);
    write(look);
    write(transform);
  }
  void add_instance(ObjectId parent, ObjectId object, TransformKeys keys, const InstanceControls& controls) override {
    text += fmt::format("instance {} {} {}", static_cast<int>(parent), static_cast<int>(object),
                        controls.visibility.camera);
    for (const Transform& key : keys) write(key);
  }
};

std::string transcript_of(const std::filesystem::path& path, std::size_t chunk_bytes = 1 << 20) {
  Transcript sink;
  Diagnostics diagnostics;
  try {
    PbrtImport(path, diagnostics, InputLog::ignored(), {chunk_bytes}).read_world(sink, diagnostics);
  } catch (const Error& error) {
    sink.text += fmt::format("error {}\n", error.what());
  }
  for (const Diagnostics::Entry& entry : diagnostics.entries())
    sink.text += fmt::format("finding {}: {} x{}\n", entry.first_seen.text(), entry.message, entry.count);
  return sink.text;
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != text.npos; at += to.size()) text.replace(at, from.size(), to);
  return text;
}

class Parallel : public ImportTest {
 protected:
  Parallel() {
    for (int i = 0; i < 3; ++i) {
      folder.write(fmt::format("{}.ply", i),
                   fmt::format("ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\n"
                               "property float z\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n"
                               "{} 0 0\n1 0 0\n0 1 0\n3 0 1 2\n",
                               70 + i));
    }
    folder.write("inner.pbrt", R"(Shape "plymesh" "string filename" ["2.ply"] Translate 0 0 7)");
    write_gzip("outer.gz", "Include \"inner.pbrt\"\n" + triangle + "\"float unused\" 1 Include \"inner.pbrt\"");
  }

  const std::string world = R"(# A "comment [ with 1 2 3
ObjectBegin "a #b \"c\" \\"
  Shape "trianglemesh" "point3 P" [ 0 0 0  1.25 -0 +3 # between "numbers
     0 1e-3 .5
     16777217 1e-42 2 ] "integer indices" [0 1 2
     1.0 2 3e0] #motu "string name" "x # y"  # and a comment
  #motu 4 5 6 "is skipped
  #motufoo "bool camera" false
  Shape "curve" "point3 P" [0 0 0 1 0 0 2 0 0 3 0 0] #motu "float widths" [ 1
  # an ordinary comment
  #motu 2 3
  #motu   4 ] "bool camera" false
ObjectEnd
ObjectBegin "leaf" Shape "plymesh" "string filename" "0.ply" Include "outer.gz" ObjectEnd
Scale 2 3 4
AttributeBegin ConcatTransform [1 0 0 0 0 1 0 0 0 0 1 0 0.1 8 9 1] ObjectInstance "leaf" AttributeEnd
AttributeBegin
  Transform [0 1 0 0  1 0 0 0
             0 0 1 0  5 6 7 1]
  ObjectInstance "leaf"
AttributeEnd
AttributeBegin ConcatTransform [1 0 0 0 0 1 0 0 0 0 1 0 7 8 9 2] ObjectInstance "leaf" AttributeEnd
AttributeBegin ConcatTransform [1 0 0 0 0 1 0 0 0 0 1 0 7 8 9 1] ObjectInstance "a #b \"c\" \\" AttributeEnd
AttributeBegin ConcatTransform [1 0 0 0 0 1 0 0 0 0 1 0 7 8 9 1] ObjectInstance "leaf" #motu "bool camera" false
AttributeEnd AttributeBegin ConcatTransform [1 0 0 0 0 1 0 0 0 0 1 0 7 8 9 1]
ObjectInstance "late" AttributeEnd Include "absent.pbrt"
Import "inner.pbrt" Shape "plymesh" "string filename" "absent.ply" Shape "plymesh" "string filename" "1.ply"
ActiveTransform EndTime
AttributeBegin ConcatTransform [1 0 0 0 0 1 0 0 0 0 1 0 7 8 9 1] ObjectInstance "leaf" AttributeEnd
Translate 1 0 0 ActiveTransform All
AttributeBegin ConcatTransform [1 0 0 0 0 1 0 0 0 0 1 0 7 8 9 1] ObjectInstance "leaf" AttributeEnd
ObjectBegin "late" ObjectEnd)";
};

TEST_F(Parallel, EveryCutGivesTheSameCallsAndFindings) {
  for (const auto dialect : {v3, v4}) {
    const std::string whole = transcript_of(rewrite("scene.pbrt", dialect(world, "")));
    EXPECT_THAT(whole, ::testing::Not(HasSubstr("error")));
    for (const char* part : {"object a #b \"c\" \\\n", "[0, 1, 2, 1, 2, 3]", "x # y true", "curves 1 [1, 2, 3, 4]",
                             "[2, 0, 0, 0, 3, 0, 0, 0, 4, 0.2, 24, 36]", "[0, 1, 0, 1, 0, 0, 0, 0, 1, 5, 6, 7]",
                             "0 2 false", "71 0 0", "outer.gz:2: \"unused\"", "scene.pbrt:28: "})
      EXPECT_THAT(whole, HasSubstr(part));

    // With its comments on lines of their own, the rest of the text can be one line.
    const std::string long_lines =
        replaced(replaced(replaced(world, "\nA", " A"), "\nO", " O"), " AttributeEnd Attr", "\nAttributeEnd Attr");
    for (const std::string& text : {world, replaced(world, "\n", "\r\n"), replaced(world, "\n", "\r"), long_lines}) {
      const std::filesystem::path path = rewrite("scene.pbrt", dialect(text, ""));
      const std::string expected = transcript_of(path);
      for (const int threads : {1, 3}) {
        with_threads(threads, [&] {
          for (std::size_t chunk_bytes = 4; chunk_bytes < 400; chunk_bytes += 1 + chunk_bytes / 16)
            ASSERT_EQ(transcript_of(path, chunk_bytes), expected) << chunk_bytes << " bytes";
        });
      }
    }
    EXPECT_EQ(transcript_of(rewrite("scene.pbrt", dialect(replaced(world, "\n", "\r\n"), "")), 16), whole);
  }
}

TEST_F(Parallel, EveryCutGivesTheSameError) {
  const std::string pieces[] = {"[",  "]",  "\"",    " 1.5 ",  "x",  "#motu ",          "\n#motu 1 ",          "#",
                                "\\", "\r", " nan ", " 1e39 ", "\n", std::string(1, 0), std::string(9000, '1')};
  with_threads(3, [&] {
    std::mt19937 random(4);
    int refused = 0;
    for (int trial = 0; trial < 400; ++trial) {
      std::string text = (trial % 2 ? v3 : v4)(world, "");
      const std::size_t at = 30 + random() % (text.size() - 30);
      if (trial % 10 == 0)
        text.resize(at);
      else
        text.insert(at, pieces[random() % std::size(pieces)]);
      const std::filesystem::path path = rewrite("scene.pbrt", text);
      const std::string expected = transcript_of(path);
      ASSERT_EQ(transcript_of(path, 4 + random() % 100), expected) << text;
      refused += expected.find("error ") != expected.npos;
    }
    EXPECT_GT(refused, 150);
    EXPECT_LT(refused, 390);
  });
}

TEST_F(Parallel, AnErrorInsideAnArrayHasItsOwnLine) {
  EXPECT_THAT(error_of(v4(triangle + "\"integer indices\" [0\n1\n\n2 1.50 0 0]")),
              HasSubstr("scene.pbrt:5: found 1.50;"));
  EXPECT_THAT(error_of(v4("Translate 1 2\n3\n4.0")), HasSubstr("scene.pbrt:4: found 4.0; expected a directive"));
}

TEST_F(Parallel, FloatsAreRoundedOnce) {
  // As doubles, both are 1 + 2^-24, which lies halfway between two floats.
  const std::string above = "1.0000000596046447753906250001", below = "1.0000000596046447753906249999";
  const Imported scene = load(
      v4(fmt::format(R"(Translate {0} 0 0 Shape "trianglemesh" "point3 P" [{0} {1} 0 1 0 0 0 1 0])", above, below)));
  EXPECT_EQ(scene.shapes.at(0).mesh.positions[0], (Vec3f{1 + 0x1p-23f, 1, 0}));
  EXPECT_EQ(scene.shapes.at(0).transform.translation.x, 1 + 0x1p-24);
}

TEST_F(Parallel, FilesThatAreReadEarlyFailOnlyInTheirPlace) {
  folder.write("bad.ply", "plywood");
  folder.write("bad.pbrt", "Oops");
  const std::string bad_mesh = R"(Shape "plymesh" "string filename" "bad.ply" )";
  with_threads(3, [&] {
    EXPECT_THAT(error_of(v4("Wrong " + bad_mesh + "Include \"bad.pbrt\" Include \".\"")), HasSubstr("\"Wrong\""));
    EXPECT_THAT(error_of(v4("\n" + bad_mesh + "Include \"bad.pbrt\"")), ::testing::ContainsRegex("pbrt:3: .*bad.ply"));
    EXPECT_EQ(error_of(v3(triangle) + bad_mesh), "no error");
  });
}

TEST_F(Parallel, ALongListOfFilesLeavesRoomToReadAheadInsideThem) {
  folder.write("element.pbrt", R"(Include "shapes.pbrt")");
  folder.write("shapes.pbrt", triangle);
  std::string list;
  for (int i = 0; i < 100; ++i) list += "Include \"element.pbrt\"\n";
  folder.write("list.pbrt", list);
  with_threads(16, [&] {
    pbrt::SceneFiles files(folder.path() / "list.pbrt", InputLog::ignored(), 1 << 20);
    files.innermost()->tokens->peek();
    files.begin_world(InputLog::ignored());
    files.open(folder.path() / "element.pbrt", false);
    files.innermost()->tokens->peek();
    EXPECT_EQ(files.innermost()->begun, 1);
  });
}

TEST_F(Parallel, ObjectsAreClosedAtTheirEnd) {
  for (const auto dialect : {v3, v4}) {
    const std::string text = dialect(fmt::format(R"(ObjectBegin "a" {} ObjectEnd {})", strand, triangle), "");
    EXPECT_THAT(transcript_of(rewrite("scene.pbrt", text)),
                ::testing::ContainsRegex("curves 1[^\n]*\nclose 1\nmesh 0"));
  }
}

}  // namespace
}  // namespace motu::testing
