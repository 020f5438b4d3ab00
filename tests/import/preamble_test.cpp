// What an import tells a cache: the files that it depends on, its progress, and what the world takes from before it.
#include <map>
#include <mutex>

#include "import/import_fixture.h"
#include "motu/ptex.h"

namespace motu::testing {
namespace {

using Use = InputLog::Use;

struct NamesLog : InputLog {
  std::mutex mutex;
  std::map<std::string, Use> uses;

  void will_use(const std::filesystem::path& path, Use use) override {
    const std::lock_guard lock(mutex);
    if (Use& known = uses.try_emplace(path.filename(), use).first->second; use == Use::contents) known = use;
  }
};

class Preamble : public ImportTest {
 protected:
  std::string bearing_of(const std::string& options, const std::string& world = "") const {
    Diagnostics diagnostics;
    RecordingSink sink;
    PbrtImport scene(rewrite("scene.pbrt", options + " WorldBegin " + world + " WorldEnd"), diagnostics);
    return scene.preamble().bearing_on_world(scene.read_world(sink, diagnostics).coordinate_systems);
  }
};

TEST_F(Preamble, GivesSettingsAndFindingsWithoutReadingTheWorld) {
  folder.write("camera.pbrt", R"(Camera "perspective" "float fov" 30)");
  const std::string head =
      "\xEF\xBB\xBF# WorldBegin\r\nFilm \"rgb\" \"integer xresolution\" 7\nSampler \"sobol\" Include "
      "\"camera.pbrt\"\n ";
  Diagnostics diagnostics;
  NamesLog log;
  const PbrtImport scene(folder.write("scene.pbrt", head + "WorldBegin Include \"world.pbrt\" Oops"), diagnostics, log);
  const PbrtPreamble& preamble = scene.preamble();
  EXPECT_EQ(preamble.settings.render.width, 7);
  EXPECT_EQ(preamble.settings.render.camera.fov_degrees, 30);
  ASSERT_TRUE(preamble.world_start);
  EXPECT_EQ(preamble.world_start->offset, head.size());
  EXPECT_EQ(preamble.world_start->line, 4u);
  EXPECT_THAT(diagnostics.entries().at(0).message, HasSubstr("sobol"));
  EXPECT_EQ(log.uses, (std::map<std::string, Use>{{"scene.pbrt", Use::contents}, {"camera.pbrt", Use::contents}}));
}

TEST_F(Preamble, HasNoStartUnlessTheWorldBeginsInThePlainTopFile) {
  folder.write("all.pbrt", v4(sphere));
  for (const auto& path : {folder.write("top.pbrt", "Include \"all.pbrt\""), write_gzip("top.gz", v4(sphere))}) {
    Diagnostics diagnostics;
    RecordingSink sink;
    PbrtImport scene(path, diagnostics);
    EXPECT_FALSE(scene.preamble().world_start);
    scene.read_world(sink, diagnostics);
    EXPECT_EQ(sink.shapes.size(), 1u);
  }
}

TEST_F(Preamble, OnlyWhatBearsOnTheWorldCounts) {
  const std::string film = "Film \"rgb\" ", camera = "Translate 1 2 3 Camera \"perspective\" ",
                    plain = bearing_of(film);
  for (const std::string& same : {camera, std::string(R"("integer xresolution" 9 Sampler "halton" PixelFilter "box")"),
                                  std::string(R"(TransformTimes 2 3 Option "seed" 4 CoordinateSystem "unused")")})
    EXPECT_EQ(bearing_of(film + same), plain) << same;
  for (const char* other : {"ColorSpace \"rec2020\"", R"(Attribute "shape" "float radius" 2)", "Integrator \"path\"",
                            R"(Option "displacementedgescale" 2)", R"(MediumInterface "a" "")",
                            R"(MediumInterface "" "a")", "Include \"absent.pbrt\""})
    EXPECT_NE(bearing_of(film + other), plain) << other;
  EXPECT_NE(bearing_of("Film \"image\" Integrator \"volpath\""), plain);
  EXPECT_NE(bearing_of(film + R"(Attribute "shape" "float radius" 2)"),
            bearing_of(film + R"(Attribute "shape" "float radius" 3)"));

  const std::string headlamp = "CoordSysTransform \"camera\"", moved = "Translate 0 0 1 " + camera;
  EXPECT_NE(bearing_of(film + camera, headlamp), bearing_of(film + moved, headlamp));
  EXPECT_NE(bearing_of(film + camera, headlamp), bearing_of(film, headlamp));
  const std::string own = "CoordinateSystem \"camera\" CoordSysTransform \"world\" " + headlamp;
  EXPECT_EQ(bearing_of(film + camera, own), bearing_of(film + moved, own));
}

/// Checkpoints hold a digest of these bytes.
TEST_F(Preamble, TheBearingIsThatOfTheFirstRelease) {
  using namespace std::string_literals;
  const std::string scale_and_color_space = "\0\0\x80\x3f\0"s;
  EXPECT_EQ(bearing_of(R"(Film "rgb")"), "11:\0\0\0\1\0\0"s + scale_and_color_space);
  for (const std::string integrator : {R"("path")", R"("whitted")"})
    EXPECT_EQ(bearing_of(R"(Film "image" Integrator )" + integrator), "11:\1\1\0\0\0\0"s + scale_and_color_space);
}

TEST_F(Preamble, MediaAndTheRenderSpaceBearOnTheWorldAndSubsurfaceOnOneThatHasIt) {
  const std::string film = R"(Film "rgb" )", fog = film + R"(MakeNamedMedium "fog" "string type" "homogeneous" )";
  EXPECT_NE(bearing_of(fog), bearing_of(fog + R"("float scale" 2)"));
  EXPECT_NE(bearing_of(fog + R"(MediumInterface "" "fog" Camera "perspective")"),
            bearing_of(fog + R"(Camera "perspective" MediumInterface "" "fog")"));
  EXPECT_NE(bearing_of(film + R"(Option "rendercoordsys" "world")"), bearing_of(film));

  const std::string bdpt = film + R"(Integrator "bdpt")", skin = R"(Material "subsurface" )" + sphere;
  EXPECT_EQ(bearing_of(bdpt, sphere), bearing_of(film, sphere));
  EXPECT_NE(bearing_of(bdpt, skin), bearing_of(film, skin));
}

TEST_F(Preamble, TheWorldMayStillSetTheSeed) {
  EXPECT_EQ(load(v4("Option \"seed\" 5", "Option \"seed\" 3")).settings.render.seed, 5u);
  EXPECT_EQ(load(v4("", R"(Option "seed" 3 Sampler "sobol" "integer seed" 4)")).settings.render.seed, 4u);
}

TEST_F(Preamble, TheLogHearsOfEveryFileThatTheWorldLooksFor) {
  const std::uint32_t quad[] = {0, 1, 2, 3};
  PtexWriter ptex({}, {.indices = quad});
  ptex.set_face(0, 0, 0, std::array<std::byte, 3>{});
  for (const char* name : {"color.ptx", "bump.ptx", "target.ptx"}) ptex.save(folder.path() / name);
  std::filesystem::create_symlink("target.ptx", folder.path() / "link.ptx");
  for (const char* name : {"color.pfm", "bump.pfm", "sky.pfm"}) write_white_pfm(name, 2, 2);
  folder.write("damaged.ptx", "Ptex");
  folder.write("lamp.spd", "400 1 700 1");
  folder.write("camera.pbrt", "Camera \"perspective\"");
  std::string world = R"(LightSource "infinite" "string filename" "sky.pfm" LightSource "point" "spectrum I" "lamp.spd"
      Include "absent.pbrt" Shape "plymesh" "string filename" "absent.ply")";
  for (const std::string name :
       {"color.ptx", "bump.ptx", "target.ptx", "link.ptx", "damaged.ptx", "absent.ptx", "color.pfm", "bump.pfm"}) {
    const bool is_float = name.starts_with("bump");
    world +=
        fmt::format(R"( Texture "{0}" "{1}" "{2}" "string filename" "{0}" Material "diffuse" "texture {3}" "{0}" {4})",
                    name, is_float ? "float" : "spectrum", name.ends_with("ptx") ? "ptex" : "imagemap",
                    is_float ? "displacement" : "reflectance", triangle);
  }
  folder.write("world.pbrt", world);

  Diagnostics diagnostics;
  RecordingSink sink;
  NamesLog log;
  PbrtImport(folder.write("scene.pbrt", v4("Include \"world.pbrt\"", "Include \"camera.pbrt\"")), diagnostics)
      .read_world(sink, diagnostics, log);
  std::map<std::string, Use> expected;
  for (const char* name : {"color.ptx", "color.pfm"}) expected[name] = Use::presence;
  for (const char* name : {"world.pbrt", "sky.pfm", "lamp.spd", "absent.pbrt", "absent.ply", "bump.ptx", "bump.pfm",
                           "target.ptx", "link.ptx", "damaged.ptx"})
    expected[name] = Use::contents;
  // A missing file is looked for in the working folder, and under other spellings.
  expected["absent.ptx"] = expected[folder.path().filename()] = Use::contents;
  EXPECT_EQ(log.uses, expected);
}

TEST_F(Preamble, TheBytesToComeAreKnownAtTheFirstShape) {
  struct Watcher : RecordingSink {
    InputLog log;
    std::vector<InputLog::Progress> seen;
    void add_sphere(ObjectId, double, const Transform&, const Appearance&) override { seen.push_back(log.progress()); }
  } sink;
  const auto size = [](const std::filesystem::path& path) { return std::filesystem::file_size(path); };
  const std::filesystem::path top =
      folder.write("scene.pbrt", v4(sphere + "Include \"list.pbrt\" Include \"data.pbrt\""));
  const std::uint64_t total = size(top) +
                              size(folder.write("list.pbrt", "Include \"data.pbrt\" Import \"packed.gz\"")) +
                              2 * size(folder.write("data.pbrt", std::string(600'000, '\n') + sphere)) +
                              size(write_gzip("packed.gz", std::string(600'000, '\n')));
  Diagnostics diagnostics;
  import_pbrt(top, sink, diagnostics, sink.log);
  EXPECT_EQ(sink.seen.at(0).known, total);
  EXPECT_EQ(sink.seen.at(0).done, size(top));
  EXPECT_EQ(sink.log.progress().known, total);
  EXPECT_EQ(sink.log.progress().done, total);
}

}  // namespace
}  // namespace motu::testing
