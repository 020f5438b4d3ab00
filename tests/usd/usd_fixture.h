// Stages written as text, and loaded as the program loads them.
#pragma once
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "motu/load.h"
#include "motu/render.h"
#include "support/scratch_folder.h"

namespace motu::testing {

class UsdTest : public ::testing::Test {
 protected:
  /// `text` is a layer without its first line. Other layers and textures go into `folder` first.
  LoadedScene load(const std::string& text, LoadOptions options = {}) const {
    options.use_cache = false;
    return load_scene(SceneSource(write_layer("stage.usda", text).string()), options);
  }
  std::filesystem::path write_layer(const std::string& name, const std::string& text) const {
    return folder.write(name, "#usda 1.0\n" + text);
  }

  /// The square from -1 to 1 on the plane z = 0, seen from 100 up the z axis with +x to the right and +y up.
  static RenderSettings from_above(int size = 16, int samples = 16) {
    return {.width = size,
            .height = size,
            .camera = {.world_from_camera = Transform::translate({0, 0, 100}) * Transform::scale({1, 1, -1}),
                       .fov_degrees = 1.1458773953669719},
            .filter = {Filter::Kind::box, {0.5f, 0.5f}},
            .samples_per_pixel = samples};
  }
  static Picture shoot(const LoadedScene& loaded, const RenderSettings& settings = from_above()) {
    return render(*loaded.scene, settings).picture;
  }
  /// Counted from the top left.
  static Rgb pixel(const Picture& picture, int x, int y) {
    const float* rgba = &picture.rgba[std::size_t{4} * (y * picture.window.width() + x)];
    return {rgba[0], rgba[1], rgba[2]};
  }

  /// A line "place: message" for each finding of one kind.
  static std::string findings(const LoadedScene& loaded, Finding kind) {
    std::string lines;
    for (const Diagnostics::Entry& entry : loaded.findings.entries())
      if (entry.kind == kind) lines += entry.first_seen.text() + ": " + entry.message + "\n";
    return lines;
  }
  /// Likewise for all that would stop a render.
  static std::string faults(const LoadedScene& loaded) {
    return findings(loaded, Finding::missing_file) + findings(loaded, Finding::damaged_file) +
           findings(loaded, Finding::unsupported);
  }

  ScratchFolder folder;
};

}  // namespace motu::testing
