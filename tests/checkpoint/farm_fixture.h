// A small, noisy scene in a scratch folder, and the real program to render it.
#pragma once
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <set>

#include "cli/program.h"
#include "image/exr.h"

namespace motu::testing {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

class FarmFixture : public ::testing::Test {
 protected:
  FarmFixture() {
    write_scene();
    paint('x');
  }

  /// 24x16 pixels.
  void write_scene(const std::string& filter = "gaussian", int samples = 4, double radius = 0.5,
                   const std::string& name = "set/balls.pbrt") const {
    folder.write(name, fmt::format(R"(LookAt 0 0.5 -3  0 0 0  0 1 0
Camera "perspective" "float fov" 40
Film "rgb" "integer xresolution" 24 "integer yresolution" 16
PixelFilter "{}"
Sampler "zsobol" "integer pixelsamples" {}
WorldBegin
LightSource "infinite"
Texture "paint" "spectrum" "imagemap" "string filename" "paint.ppm"
MakeNamedMaterial "painted" "string type" "diffuse" "texture reflectance" "paint"
MakeNamedMaterial "grey" "string type" "diffuse"
NamedMaterial "painted"
Translate -0.7 0 0
Shape "sphere" "float radius" {}
NamedMaterial "grey"
Translate 1.3 0 0
Shape "sphere" "float radius" 0.7
)",
                                   filter, samples, radius));
  }
  void paint(char grey) const { folder.write("set/paint.ppm", "P6 1 1 255\n" + std::string(3, grey)); }

  fs::path path(const std::string& name) const { return folder.path() / name; }
  std::string bytes(const std::string& name) const { return contents(path(name)); }
  Picture picture(const std::string& name) const { return ExrReader(path(name)).read(); }
  int samples_in(const std::string& name) const {
    return std::get<int>(ExrReader(path(name)).outline().metadata.at("motu/samples_per_pixel"));
  }
  std::set<std::string> files() const {
    std::set<std::string> names;
    for (const auto& entry : fs::directory_iterator(folder.path())) names.insert(entry.path().filename().string());
    return names;
  }
  /// Every bit of the pixels, the layers and the metadata.
  ::testing::AssertionResult are_same(const std::string& a, const std::string& b) const {
    if (!bytes(a).empty() && bytes(a) == bytes(b)) return ::testing::AssertionSuccess();
    return ::testing::AssertionFailure() << a << " and " << b << " differ";
  }

  /// Returns the messages.
  std::string run(const std::string& arguments, int expected_code = 0) const {
    const Outcome outcome = Program(folder.path(), arguments).finish();
    EXPECT_EQ(outcome.code, expected_code) << "motu " << arguments << "\n" << outcome.messages;
    return outcome.messages;
  }
  static std::string rendering(const std::string& options) { return "render set/balls.pbrt --no-cache " + options; }
  std::string render(const std::string& options, int expected_code = 0) const {
    return run(rendering(options), expected_code);
  }

  ScratchFolder folder;
};

}  // namespace motu::testing
