#include <fmt/format.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <set>

#include "motu/image_io.h"
#include "motu/ptex.h"
#include "program.h"

namespace motu::testing {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

/// Seen from z = -1 with a field of view of 90 degrees, the plane z = 0 shows from -1 to 1 in 8x8 pixels.
/// A lamp covers x from 0.25 to 0.75 and y from 0 to 0.5 of it.
struct LampScene {
  std::string film, camera, before_camera, world;

  std::string text() const {
    return fmt::format(R"({}
LookAt 0 0 -1  0 0 0  0 1 0
Camera "perspective" "float fov" 90 {}
Film "rgb" "integer xresolution" 8 "integer yresolution" 8 {}
PixelFilter "box"
Sampler "zsobol" "integer pixelsamples" 4
WorldBegin
AttributeBegin
  AreaLightSource "diffuse" "rgb L" [0.25 0.5 2] "bool twosided" true
  Shape "trianglemesh" "point3 P" [0.25 0 0  0.75 0 0  0.75 0.5 0  0.25 0.5 0] "integer indices" [0 1 2 0 2 3]
AttributeEnd
{}
)",
                       before_camera, camera, film, world);
  }
};

using Box = std::array<int, 4>;
constexpr Box lamp{5, 2, 7, 4}, mirrored_lamp{1, 2, 3, 4};
constexpr const char* front_camera = R"({"eye": [0, 0, -1], "look": [0, 0, 0], "up": [0, 1, 0], "fov": 90})";
constexpr const char* lit_wall = R"(LightSource "infinite"
Shape "sphere" "float radius" 0.4)";

/// The pixels that the lamp covers more than half of.
Box lit_box(const Image& image) {
  Box box{image.width, image.height, 0, 0};
  for (int y = 0; y < image.height; ++y)
    for (int x = 0; x < image.width; ++x)
      if (image.value(x, y, 2) > 1)
        box = {std::min(box[0], x), std::min(box[1], y), std::max(box[2], x + 1), std::max(box[3], y + 1)};
  return box;
}

class Cli : public ::testing::Test {
 protected:
  Cli() { write_scene({}); }

  void write_scene(const LampScene& scene) const { folder.write("lamp.pbrt", scene.text()); }
  fs::path path(const std::string& name) const { return folder.path() / name; }
  json read_json(const std::string& name) const { return json::parse(contents(path(name))); }

  std::set<std::string> files() const {
    std::set<std::string> names;
    for (const auto& entry : fs::directory_iterator(folder.path())) names.insert(entry.path().filename().string());
    return names;
  }

  Outcome run(const std::string& arguments, int expected_code = 0) const {
    Outcome outcome = Program(folder.path(), arguments).finish();
    EXPECT_EQ(outcome.code, expected_code) << "motu " << arguments << "\n" << outcome.messages;
    return outcome;
  }

  std::string refusal(const std::string& arguments) const { return run(arguments, 2).messages; }

  Image render(const std::string& options = "") const {
    run("render lamp.pbrt -o out.exr " + options);
    return read_image(path("out.exr"));
  }

  ScratchFolder folder;
};

TEST_F(Cli, PrintsItsVersionAndHelp) {
  EXPECT_THAT(run("--version").out, ::testing::MatchesRegex("motu [0-9.]+\n"));
  EXPECT_THAT(run("--help").out, AllOf(HasSubstr("render"), HasSubstr("info"), HasSubstr("demo")));
  EXPECT_THAT(run("render --help").out, HasSubstr("--time-limit"));
  EXPECT_THAT(refusal(""), HasSubstr("expected a command"));
  EXPECT_THAT(refusal("paint lamp.pbrt"), HasSubstr("paint"));
}

TEST_F(Cli, WritesEveryFormatAndTheStats) {
  EXPECT_EQ(run("render -o a.exr lamp.pbrt -o a.pfm -o a.png -o a.jpg --exposure -1 --spp 3 --stats stats.json "
                "--no-cache --device cpu --target portable --threads 1")
                .out,
            "");
  EXPECT_THAT(files(), ElementsAre("a.exr", "a.jpg", "a.pfm", "a.png", "lamp.pbrt", "stats.json"));
  for (const char* name : {"a.exr", "a.pfm"}) {
    EXPECT_EQ(lit_box(read_image(path(name))), lamp);
    EXPECT_NEAR(read_image(path(name)).value(5, 2, 1), 0.5f, 1e-4f);
  }
  EXPECT_EQ(read_image(path("a.png")).value(5, 2, 1), 137 / 255.f);

  const json stats = read_json("stats.json");
  for (const char* key : {"load_seconds", "render_seconds", "scene_bytes"}) EXPECT_GT(stats.at(key), 0) << key;
  EXPECT_GT(stats.at("peak_bytes"), 1'000'000);
  EXPECT_GE(stats.at("rays"), 8 * 8 * 3);
  EXPECT_EQ(stats.at("samples_per_pixel"), 3);
  EXPECT_EQ(stats.at("target"), "portable");
  EXPECT_EQ(stats.at("cache"), "off");
  EXPECT_TRUE(stats.at("warnings").is_array());
  double shares = 0;
  for (const char* key : {"traversal", "surface", "texture", "shading", "other"})
    shares += stats.at("breakdown").at(key).get<double>();
  EXPECT_NEAR(shares, 1, 1e-6);
}

TEST_F(Cli, RefusesBadOptionsBeforeItOpensTheScene) {
  fs::create_directory(path("folder.exr"));
  for (const auto& [options, named] :
       std::vector<std::pair<std::string, std::string>>{{"--spp 0", "--spp is \"0\""},
                                                        {"--spp 1.5", "whole number"},
                                                        {"--seed -1", "--seed"},
                                                        {"--time-limit nan", "--time-limit"},
                                                        {"--size 640", "WIDTHxHEIGHT"},
                                                        {"--size 2000000000x2000000000", "2000000000"},
                                                        {"--crop 4,0,2,2", "X0 < X1"},
                                                        {"--size 4x4 --crop 0,0,9,2", "crop"},
                                                        {"--fov 180", "under 180"},
                                                        {"--look-at 1,2,3", "6 or 9"},
                                                        {"--look-at 1,2,3,1,2,3", "different points"},
                                                        {"--look-at 0,5,0,0,0,0", "line of sight"},
                                                        {"--camera absent.json", "absent.json"},
                                                        {"--target neon", "avx2"},
                                                        {"--device abacus", "cpu"},
                                                        {"--strict --keep-going", "excludes"},
                                                        {"--aov depth,shine", "primitive"},
                                                        {"--aov depth -o a.png", "an .exr among"},
                                                        {"--show all", "albedo"},
                                                        {"--show-range 9", "--show"},
                                                        {"--show cost --show-range 5,2", "LOW < HIGH"},
                                                        {"--show normal --show-range 9", "cost or depth"},
                                                        {"--override-material gold", "diffuse"},
                                                        {"--shutter 0.7,0.2", "OPEN <= CLOSE"},
                                                        {"--subdivide 1 --subdivide lots", "lots"},
                                                        {"--texture-memory 0", "gigabytes"},
                                                        {"--ocio-view Sepia", "Un-tone-mapped"},
                                                        {"--shiny", "--shiny"},
                                                        {"-o a.gif", ".exr"},
                                                        {"-o no/a.exr", "no/a.exr"},
                                                        {"-o folder.exr", "folder.exr"},
                                                        {"--stats no/a.json", "no/a.json"},
                                                        {"--stats ./absent.pbrt", "overwrite"}})
    EXPECT_THAT(refusal("render absent.pbrt " + options), HasSubstr(named));
  EXPECT_THAT(refusal("render absent.pbrt"), HasSubstr("absent.pbrt"));
  EXPECT_THAT(refusal("render demo:big"), HasSubstr("demo:0.01"));
  EXPECT_THAT(files(), ElementsAre("folder.exr", "lamp.pbrt"));
}

TEST_F(Cli, TheDefaultOutputStaysInTheCurrentFolder) {
  run("render lamp.pbrt");
  const ScratchFolder elsewhere;
  write_scene({.film = fmt::format(R"("string filename" "{}/own.png")", elsewhere.path().string())});
  run("render lamp.pbrt");
  write_scene({.film = R"("string filename" "old.rgbe")"});
  run("render lamp.pbrt");
  EXPECT_THAT(files(), ElementsAre("lamp.exr", "lamp.pbrt", "old.exr", "own.png"));
  EXPECT_TRUE(fs::is_empty(elsewhere.path()));
}

TEST_F(Cli, NoOutputReplacesAnInput) {
  write_picture(path("lamp.exr"), {1, 1, {0, 0, 1, 1}, {1, 1, 1, 1}});
  write_scene({.world = R"(LightSource "infinite" "string filename" "lamp.exr")"});
  EXPECT_THAT(refusal("render lamp.pbrt"), HasSubstr("overwrite"));
  EXPECT_THAT(refusal("render lamp.pbrt -o ./lamp.exr"), HasSubstr("overwrite"));
  EXPECT_EQ(read_image(path("lamp.exr")).width, 1);

  folder.write("part.pbrt", "# Nothing.");
  write_scene({.world = R"(Include "part.pbrt")"});
  EXPECT_THAT(refusal("render lamp.pbrt -o out.exr --stats part.pbrt"), HasSubstr("overwrite"));
}

TEST_F(Cli, WhatCannotBeDrawnIsReportedWithItsLine) {
  write_scene({.world = R"(Scale 1 0 1 Shape "sphere")"});
  EXPECT_THAT(refusal("render lamp.pbrt --strict"), HasSubstr("lamp.pbrt:12: fallback: a sphere that is flat"));
  write_scene({.world = R"(Material "diffuse" "rgb reflectence" [1 0 0] Shape "sphere")"});
  EXPECT_THAT(refusal("render lamp.pbrt --strict"), HasSubstr("lamp.pbrt:12: fallback: \"reflectence\""));
}

TEST_F(Cli, SizeAndCropKeepTheFraming) {
  EXPECT_EQ(lit_box(render("--size 16x16")), (Box{10, 4, 14, 8}));
  EXPECT_EQ(lit_box(render("--crop 4,1,8,6")), (Box{1, 1, 3, 3}));
  EXPECT_THAT(refusal("render lamp.pbrt --crop 0,0,9,2"), HasSubstr("crop"));

  write_scene({.film = R"("float cropwindow" [0.5 1 0 0.5])"});
  const Image quarter = render("--size 16x16");
  EXPECT_EQ(quarter.width, 8);
  EXPECT_EQ(lit_box(quarter), (Box{2, 4, 6, 8}));

  write_scene({.camera = R"("float screenwindow" [0 1 0 1])"});
  EXPECT_EQ(lit_box(render("--size 4x4")), (Box{1, 2, 3, 4}));
  EXPECT_EQ(lit_box(render("--size 4x8")), (Box{1, 4, 3, 6}));
}

TEST_F(Cli, LookAtKeepsTheHandednessAndFovIsHorizontal) {
  EXPECT_EQ(lit_box(render("--look-at 0.25,0,-1,0.25,0,0")), (Box{4, 2, 6, 4}));
  EXPECT_EQ(lit_box(render("--look-at -0,0,-1,0,0,0,0,-1,0")), (Box{1, 4, 3, 6}));
  EXPECT_EQ(lit_box(render("--size 16x8 --fov 90")), (Box{10, 0, 14, 4}));
  write_scene({.before_camera = "Scale -1 1 1"});
  EXPECT_EQ(lit_box(render()), mirrored_lamp);
  EXPECT_EQ(lit_box(render("--look-at 0,0,-1,0,0,0")), mirrored_lamp);
}

TEST_F(Cli, CameraFilesAreRightHandedAndFoundBesideTheScene) {
  folder.write("set/lamp.pbrt", LampScene{}.text());
  folder.write("set/cameras/front.json", front_camera);
  EXPECT_EQ(lit_box(render("--camera set/cameras/front.json")), mirrored_lamp);
  run("render set/lamp.pbrt --camera front --size 16x8 -o wide.exr");
  EXPECT_EQ(lit_box(read_image(path("wide.exr"))), (Box{2, 0, 6, 4}));
  EXPECT_THAT(refusal("render set/lamp.pbrt --camera back"), AllOf(HasSubstr("back"), HasSubstr("front")));

  folder.write("bad.json", R"({"eye": [0, 0], "look": [0, 0, 0], "up": [0, 1, 0], "fov": 90})");
  EXPECT_THAT(refusal("render lamp.pbrt --camera bad.json"), HasSubstr("bad.json: \"eye\" is [0,0]; expected"));
  folder.write("bad.json", "{\n\"eye\": [0,");
  EXPECT_THAT(refusal("render lamp.pbrt --camera bad.json"), HasSubstr("line 2"));
}

TEST_F(Cli, SamplingOptionsReachTheRenderer) {
  EXPECT_NEAR(render("--clamp 1").value(5, 2, 2), 1, 1e-4f);
  write_scene({.world = lit_wall});
  const Image plain = render("--threads 1");
  EXPECT_GT(plain.value(3, 4, 0), 0);
  EXPECT_EQ(plain.value(0, 0, 3), 1);
  EXPECT_EQ(render("--threads 2").texels, plain.texels);
  EXPECT_NE(render("--seed 1").texels, plain.texels);
  EXPECT_EQ(render("--max-depth 0").value(3, 4, 0), 0);
  EXPECT_EQ(render("--transparent").value(0, 0, 3), 0);
}

TEST_F(Cli, LayersGoToTheExrAndShowDrawsOne) {
  write_scene({.film = R"("string filename" "own.png")"});
  run("render lamp.pbrt --aov depth,albedo --aov instance");
  EXPECT_THAT(contents(path("own.exr")), AllOf(HasSubstr("albedo.R"), HasSubstr(R"({"world":[1]})"),
                                               HasSubstr("lamp.pbrt"), Not(HasSubstr("N.X"))));
  EXPECT_EQ(lit_box(read_image(path("own.exr"))), lamp);
  EXPECT_THAT(run("render lamp.pbrt --show depth --show-range 3 --exposure 2").messages, HasSubstr("0 to 3"));
  EXPECT_NEAR(read_image(path("own.png")).value(5, 2, 0), 0.7f, 0.501f / 255);
}

TEST_F(Cli, ADenoisedCropIsPartOfTheDenoisedPicture) {
  write_scene({.world = R"(LightSource "infinite"
Shape "sphere" "float radius" 0.2  Translate 0 0 0.2  Shape "disk" "float radius" 0.8)"});
  const std::string options = "--size 400x16 --fov 90 --spp 2 --transparent --clamp 1.5 ";
  const Image noisy = render(options), whole = render(options + "--denoise --stats stats.json");
  EXPECT_GT(read_json("stats.json").at("denoise_seconds"), 0);
  EXPECT_THAT(contents(path("out.exr")), AllOf(HasSubstr("noisy.R"), Not(HasSubstr("albedo.R"))));
  const Image part = render(options + "--denoise --crop 139,3,160,12 --threads 1");
  float from_whole = 0, from_noisy = 0;
  for (int y = 0; y < 9; ++y) {
    for (int x = 0; x < 21; ++x) {
      from_whole = std::max(from_whole, std::abs(part.value(x, y, 1) - whole.value(x + 139, y + 3, 1)));
      from_noisy = std::max(from_noisy, std::abs(part.value(x, y, 1) - noisy.value(x + 139, y + 3, 1)));
    }
  }
  EXPECT_LT(from_whole, 1e-4f);
  EXPECT_GT(from_noisy, 0.05f);
}

TEST_F(Cli, TheShutterCanBeScaledOrSetAndLookAtStopsTheCamera) {
  write_scene({.before_camera = "ActiveTransform EndTime  Translate -0.5 0 0  ActiveTransform All"});
  EXPECT_EQ(lit_box(render("--shutter 0,0")), lamp);
  EXPECT_EQ(lit_box(render("--shutter 0")), (Box{4, 2, 6, 4}));
  EXPECT_EQ(render("--shutter 0").value(6, 2, 2), 0);
  EXPECT_GT(render("--spp 16").value(6, 2, 2), 0);
  EXPECT_EQ(lit_box(render("--look-at 0,0,-1,0,0,0")), lamp);
  EXPECT_EQ(json::parse(run("info lamp.pbrt --json").out).at("motion").at("camera"), true);
}

TEST_F(Cli, SubdivisionAndTheGreyMaterialApply) {
  EXPECT_EQ(json::parse(run("info lamp.pbrt --json --subdivide 1 --subdivide 2:*").out).at("unique").at("quads"), 16);
  write_scene({.world = std::string(R"(Material "diffuse" "rgb reflectance" [1 0 0] )") + lit_wall});
  EXPECT_NEAR(render("--override-material diffuse --show albedo").value(3, 4, 1), 0.5f, 1e-6f);
}

TEST_F(Cli, DamageFoundWhileRenderingStopsItUnlessItKeepsGoing) {
  PtexWriter writer({}, {.indices = std::vector<std::uint32_t>{0, 1, 2, 3}});
  writer.set_face(0, 0, 0, std::vector<std::byte>(3));
  std::string bytes = writer.bytes();
  constexpr int headers = 104;  // All that loading reads.
  std::fill(bytes.begin() + headers, bytes.end(), 'x');
  folder.write("bad.ptx", bytes);
  write_scene({.world = std::string(R"(Texture "t" "spectrum" "ptex" "string filename" "bad.ptx"
Material "diffuse" "texture reflectance" "t" )") +
                        lit_wall});
  EXPECT_THAT(refusal("render lamp.pbrt --time-limit 100"), AllOf(HasSubstr("rendering"), HasSubstr("bad.ptx")));
  EXPECT_THAT(files(), ElementsAre("bad.ptx", "lamp.pbrt"));
  EXPECT_GT(render("--keep-going --texture-memory 0.01 --stats stats.json").value(3, 4, 0), 0);
  EXPECT_THAT(read_json("stats.json").at("warnings").dump(), HasSubstr("bad.ptx"));
}

TEST_F(Cli, ATimeLimitAloneOutlastsTheScenesSamples) {
  render("--time-limit 0.3 --stats stats.json");
  EXPECT_NE(read_json("stats.json").at("samples_per_pixel"), 4);
  render("--time-limit 1000 --spp 2 --stats stats.json");
  EXPECT_EQ(read_json("stats.json").at("samples_per_pixel"), 2);
}

constexpr const char* faults = R"(Shape "plymesh" "string filename" "a.ply"
Shape "plymesh" "string filename" "a.ply"
Shape "plymesh" "string filename" "b.ply"
MakeNamedMedium "fog" "string type" "nanovdb"
MediumInterface "fog" ""
Shape "sphere" "float radius" 0.01)";

TEST_F(Cli, FaultsStopARenderWithOneCountedList) {
  write_scene({.world = faults});
  EXPECT_THAT(refusal("render lamp.pbrt"),
              AllOf(HasSubstr("lamp.pbrt:12: missing file"), HasSubstr("a.ply (2 times)"), HasSubstr("b.ply"),
                    HasSubstr("2 missing files"), HasSubstr("unsupported feature"), HasSubstr("--keep-going")));
  EXPECT_THAT(files(), ElementsAre("lamp.pbrt"));
  EXPECT_EQ(lit_box(render("--keep-going --stats stats.json")), lamp);
  EXPECT_THAT(read_json("stats.json").at("warnings").dump(), HasSubstr("b.ply"));
}

TEST_F(Cli, OnlyStrictStopsOnFallbacksAndNothingOnNotes) {
  write_scene({.before_camera = R"(Integrator "bdpt")"});
  EXPECT_THAT(run("render lamp.pbrt --strict").messages, AllOf(HasSubstr("note"), HasSubstr("bdpt")));
  write_scene({.world = R"(CoordSysTransform "nowhere")"});
  EXPECT_THAT(run("render lamp.pbrt").messages, HasSubstr("fallback"));
  EXPECT_THAT(refusal("render lamp.pbrt --strict"), HasSubstr("1 fallback"));
}

TEST_F(Cli, InfoCountsAndLists) {
  write_scene({.world = std::string(faults) + R"(
ObjectBegin "pebble" Shape "sphere" ObjectEnd
ObjectInstance "pebble" Translate 9 0 0 ObjectInstance "pebble" Translate 9 0 0 ObjectInstance "pebble")"});
  folder.write("cameras/front.json", front_camera);
  const json info = json::parse(run("info lamp.pbrt --json").out);
  EXPECT_EQ(info.at("instances").dump(), "3");
  EXPECT_EQ(info.at("unique").at("spheres"), 2);
  EXPECT_EQ(info.at("instanced").at("spheres"), 4);
  EXPECT_NEAR(info.at("bounds").at("max").at(0), 19, 0.1);
  EXPECT_THAT(info.at("objects"), ::testing::Contains("pebble"));
  EXPECT_THAT(info.at("cameras"), ::testing::Contains("front"));
  EXPECT_GT(info.at("bytes").at("total"), 0);
  EXPECT_EQ(info.at("missing_files").size(), 2u);
  EXPECT_FALSE(info.at("unsupported").empty());
  EXPECT_THAT(run("info lamp.pbrt").out, AllOf(HasSubstr("pebble"), HasSubstr("b.ply")));
}

TEST_F(Cli, ASceneCannotControlTheTerminalOrBreakJson) {
  const std::string name = "\"caf\xc3\xa9\x1b[2J\xc2\x9b\xff\"";
  write_scene({.world = fmt::format(R"(ObjectBegin {0} Shape "sphere" ObjectEnd Shape "plymesh" "string filename" {0})",
                                    name)});
  const auto harmless =
      AllOf(HasSubstr("caf\xc3\xa9"), Not(HasSubstr("\x1b")), Not(HasSubstr("\x9b")), Not(HasSubstr("\xff")));
  EXPECT_THAT(run("info lamp.pbrt").out, harmless);
  EXPECT_THAT(run("render lamp.pbrt --keep-going --stats stats.json").messages, harmless);
  EXPECT_TRUE(json::accept(contents(path("stats.json"))));
  EXPECT_TRUE(json::accept(run("info lamp.pbrt --json").out));
}

TEST_F(Cli, AnInterruptSavesAPartialPicture) {
  for (const int signal : {SIGINT, SIGTERM}) {
    Program program(folder.path(), "render lamp.pbrt -o a.exr --time-limit 100 --threads 1", /*terminal=*/true);
    ASSERT_TRUE(program.wait_for(" left"));
    const Outcome outcome = program.stop(signal);
    EXPECT_EQ(outcome.code, 128 + signal);
    EXPECT_THAT(outcome.messages, HasSubstr("\rrendering ["));
    EXPECT_THAT(files(), ElementsAre("a.partial.exr", "lamp.pbrt"));
    EXPECT_EQ(lit_box(read_image(path("a.partial.exr"))), lamp);
    fs::remove(path("a.partial.exr"));
  }
}

TEST_F(Cli, AnInterruptWhileLoadingLeavesNothing) {
  Program program(folder.path(), "render demo:1 --threads 1", /*terminal=*/true);
  ASSERT_TRUE(program.wait_for("loading"));
  EXPECT_EQ(program.stop(SIGINT).code, 128 + SIGINT);
  EXPECT_THAT(files(), ElementsAre("lamp.pbrt"));
}

TEST_F(Cli, TheWrittenDemoHasTheCountsOfTheGeneratedOne) {
  run("demo isle --scale 0.0001 --format pbrt-v4");
  const json written = json::parse(run("info isle/island.pbrt --json").out);
  const json generated = json::parse(run("info demo:0.0001 --json").out);
  EXPECT_GT(written.at("instances"), 0);
  EXPECT_EQ(written.at("instances"), generated.at("instances"));
  for (const json& camera : generated.at("cameras")) EXPECT_THAT(written.at("cameras"), ::testing::Contains(camera));
  EXPECT_FALSE(generated.at("cameras").empty());
}

}  // namespace
}  // namespace motu::testing
