// One material on the square that `UsdTest::from_above` sees.
#pragma once
#include <fmt/format.h>

#include <sstream>

#include "motu/outline.h"
#include "usd/usd_fixture.h"

namespace motu::testing {

class LooksTest : public UsdTest {
 protected:
  static constexpr Rgb red{1, 0, 0}, green{0, 1, 0}, blue{0, 0, 1}, white{1, 1, 1}, black{0, 0, 0};

  /// A shader of the material /M. In `inputs`, semicolons end lines, and "type name <- Other.out" connects to a
  /// sibling's output, or with no name before the dot to the parent's input.
  static std::string shader(const std::string& name, const std::string& id, const std::string& inputs = "") {
    std::string text = fmt::format("def Shader \"{}\" {{\nuniform token info:id = \"{}\"\n", name, id);
    for (const char* output : {"out", "rgb", "r", "g", "b", "a", "resultRGB", "resultR", "resultF", "outg", "outr"})
      text += fmt::format("token outputs:{}\n", output);
    std::istringstream lines(inputs);
    for (std::string line; std::getline(lines >> std::ws, line, ';');) {
      line.insert(line.find(' ') + 1, "inputs:");
      if (const std::size_t arrow = line.find(" <- "); arrow != std::string::npos) {
        std::string source = line.substr(arrow + 4);
        source.insert(source.find('.') + 1, source.starts_with('.') ? "inputs:" : "outputs:");
        line = fmt::format("{}.connect = <../{}>", line.substr(0, arrow), source);
      }
      text += line + "\n";
    }
    return text + "}\n";
  }
  /// Connects an output of the material, such as "mtlx:surface".
  static std::string terminal(const std::string& output, const std::string& shader_name) {
    return fmt::format("token outputs:{}.connect = <{}.outputs:out>\n", output, shader_name);
  }
  static std::string preview(const std::string& inputs) {
    return terminal("surface", "S") + shader("S", "UsdPreviewSurface", inputs);
  }
  static std::string material(const std::string& name, const std::string& body) {
    return fmt::format("def Material \"{}\" {{\n{}}}\n", name, body);
  }
  /// Its "st" runs from 0 to 1.
  static std::string square(const std::string& name, const std::string& material_path, const std::string& more = "") {
    return fmt::format(R"(def Mesh "{}" (apiSchemas = ["MaterialBindingAPI"]) {{
uniform token subdivisionScheme = "none"
point3f[] points = [(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]
int[] faceVertexCounts = [4]
int[] faceVertexIndices = [0, 1, 2, 3]
texCoord2f[] primvars:st = [(0, 0), (1, 0), (1, 1), (0, 1)] (interpolation = "vertex")
{}
{}
}}
)",
                       name, material_path.empty() ? "" : "rel material:binding = <" + material_path + ">", more);
  }
  LoadedScene load_look(const std::string& body, const std::string& mesh_more = "",
                        const std::string& rest = "") const {
    return load(material("M", body) + square("Square", "/M", mesh_more) + rest);
  }

  /// A binary PPM of four flat quarters, given from the top left in rows.
  void write_quarters(const std::string& name, const std::array<std::array<int, 3>, 4>& quarters) const {
    std::string bytes = "P6\n64 64\n255\n";
    for (int i = 0; i < 64 * 64; ++i)
      for (const int code : quarters[i / (64 * 32) * 2 + i % 64 / 32]) bytes += static_cast<char>(code);
    folder.write(name, bytes);
  }

  /// The colours in the middle of the picture's quarters, in the same order.
  static std::array<Rgb, 4> quarters(const LoadedScene& loaded) {
    EXPECT_EQ(faults(loaded), "");
    const Picture picture = shoot(loaded, from_above(32, 4));
    return {pixel(picture, 8, 8), pixel(picture, 24, 8), pixel(picture, 8, 24), pixel(picture, 24, 24)};
  }
  static void expect_color(const Rgb& found, const Rgb& expected, float tolerance = 1e-4f) {
    for (int c = 0; c < 3; ++c) EXPECT_NEAR(found[c], expected[c], tolerance) << "channel " << c;
  }
  static void expect_quarters(const LoadedScene& loaded, const std::array<Rgb, 4>& expected, float tolerance = 1e-4f) {
    const std::array<Rgb, 4> found = quarters(loaded);
    for (int i = 0; i < 4; ++i) {
      SCOPED_TRACE(fmt::format("quarter {}", i));
      expect_color(found[i], expected[i], tolerance);
    }
  }
  static Rgb mean(const Picture& picture) {
    Vec3d sum{0, 0, 0};
    for (int i = 0; i < picture.width * picture.height; ++i)
      sum += pixel(picture, i % picture.width, i / picture.width).as<double>();
    return (sum / (picture.width * picture.height)).as<float>();
  }

  template <class Kind = PrincipledMaterial>
  static Kind material_of(const LoadedScene& loaded, std::uint32_t shape = 0) {
    const Outline outline(*loaded.scene);
    return std::get<Kind>(outline.material(outline.shape(ShapeId{shape}).appearance.material));
  }
};

}  // namespace motu::testing
