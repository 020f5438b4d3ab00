// Stages seen from straight above, one point at a time.
#pragma once
#include <fmt/format.h>

#include <algorithm>

#include "motu/ray_query.h"
#include "usd/usd_fixture.h"

namespace motu::testing {

class UsdPlanTest : public UsdTest {
 protected:
  /// The attributes of a mesh: the square from -1 to 1, facing +z.
  static constexpr const char* square = R"(
    int[] faceVertexCounts = [4]
    int[] faceVertexIndices = [0, 1, 2, 3]
    point3f[] points = [(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]
    uniform token subdivisionScheme = "none"
  )";

  /// /Red, /Green and /Blue.
  static std::string paints() {
    std::string text;
    for (const auto& [name, color] : {std::pair{"Red", "1, 0, 0"}, {"Green", "0, 1, 0"}, {"Blue", "0, 0, 1"}}) {
      text += fmt::format(R"(def Material "{0}" {{
        token outputs:surface.connect = </{0}/Shader.outputs:surface>
        def Shader "Shader" {{
          uniform token info:id = "UsdPreviewSurface"
          color3f inputs:diffuseColor = ({1})
          token outputs:surface
        }}
      }}
      )",
                          name, color);
    }
    return text;
  }
  static std::string moved(double x, double y = 0, double z = 0) {
    return fmt::format(
        "\ndouble3 xformOp:translate = ({}, {}, {})\nuniform token[] xformOpOrder = [\"xformOp:translate\"]\n", x, y,
        z);
  }
  static std::string prim(const std::string& head, const std::string& body) {
    return fmt::format("{} {{\n{}\n}}\n", head, body);
  }
  static std::string mesh(const std::string& name, const std::string& more = {}) {
    return prim(fmt::format("def Mesh \"{}\"", name), square + more);
  }
  static std::string bound(const std::string& material) {
    return fmt::format("\nrel material:binding = <{}>\n", material);
  }

  /// Loads a stage that must have no faults.
  void open(const std::string& text, const LoadOptions& options = {}) {
    loaded = load(text, options);
    EXPECT_EQ(faults(loaded), "");
  }
  const SceneSummary& summary() const { return loaded.scene->summary(); }

  RayHit hit(double x, double y) const {
    const Ray ray{{x, y, 100}, {0, 0, -1}};
    RayHit found;
    RayQuery(*loaded.scene, best_target()).intersect({&ray, 1}, {&found, 1});
    return found;
  }
  bool covers(double x, double y) const { return std::isfinite(hit(x, y).distance); }
  double height(double x, double y) const { return 100 - hit(x, y).distance; }

  Picture spot(double x, double y) const {
    RenderSettings settings = from_above(1, 4);
    settings.camera.world_from_camera.translation = {x, y, 100};
    settings.camera.orthographic = 1e-3;
    settings.layers = {Aov::albedo, Aov::normal, Aov::geometry};
    return shoot(loaded, settings);
  }
  Vec3f layer_at(Aov aov, double x, double y) const {
    const std::vector<float> values = spot(x, y).layers.at(aov).values;
    return {values[0], values[1], values[2]};
  }
  std::string name_at(double x, double y) const {
    const Layer layer = spot(x, y).layers.at(Aov::geometry);
    return layer.ids[0] ? layer.names.at(layer.ids[0]) : "";
  }
  /// A letter for each x along the line y = 0: r, g or b for the colour, w for any other, and - for nothing.
  std::string hues(std::initializer_list<double> xs, double y = 0) const {
    std::string letters;
    for (const double x : xs) {
      const Rgb c = layer_at(Aov::albedo, x, y);
      letters += !covers(x, y)           ? '-'
                 : c.x > c.y + c.z + 0.3 ? 'r'
                 : c.y > c.x + c.z + 0.3 ? 'g'
                 : c.z > c.x + c.y + 0.3 ? 'b'
                                         : 'w';
    }
    return letters;
  }

  LoadedScene loaded;
};

}  // namespace motu::testing
