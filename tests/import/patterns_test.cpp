#include "import/import_fixture.h"
#include "motu/image_io.h"
#include "texture/lookup.h"
#include "texture/texture_store.h"

namespace motu::testing {
namespace {

class Patterns : public ImportTest {
 protected:
  using Dialect = std::string (*)(const std::string&, const std::string&);
  static std::string painted(const std::string& textures) {
    return textures + R"( Material "diffuse" "texture reflectance" "t")" + sphere;
  }

  static Rgb value_of(const Imported& scene, const ColorInput& input, const Vec3f& position, const Vec2f& uv = {0, 0}) {
    if (input.texture == TextureId::none) return input.value;
    TextureStore store;
    for (const Texture& texture : scene.textures) store.add(texture);
    store.finish();
    const WorldPoint<float> world{position, {0, 0, 0}, {0.6f, 0, 0.8f}};
    return evaluate_texture(store.table(), static_cast<int>(input.texture), {.uv = uv, .world = &world}, true, true);
  }

  /// Of the spectrum texture "t".
  Rgb value(Dialect dialect, const std::string& textures, const Vec3f& position, const Vec2f& uv = {0, 0}) const {
    const Imported scene = load(dialect(painted(textures), ""));
    EXPECT_TRUE(scene.diagnostics.entries().empty()) << scene.diagnostics.entries()[0].message;
    return value_of(scene, scene.material_of<DiffuseMaterial>(0).reflectance, position, uv);
  }
};

const std::string shown_uvs = R"( Texture "t" "spectrum" "bilerp" "rgb v00" [0 0 0] "rgb v10" [1 0 0]
                                  "rgb v01" [0 1 0] "rgb v11" [1 1 0] )";

TEST_F(Patterns, OnlyV4InvertsTheTransformOfASolid) {
  const std::string noise = R"(Scale 2 2 2 Texture "t" "spectrum" "fbm" "integer octaves" 1 Scale 7 7 7)";
  EXPECT_NEAR(value(v3, noise, {0.15f, 0.3f, 0.45f}).x, -0.141769f, 1e-5f);
  EXPECT_NEAR(value(v4, noise, {0.6f, 1.2f, 1.8f}).x, -0.141769f, 1e-5f);
}

TEST_F(Patterns, EqualDirectivesUnderTwoTransformsDiffer) {
  const std::string cubes = R"("spectrum" "checkerboard" "integer dimension" 3 )";
  EXPECT_EQ(value(v4, "Texture \"a\" " + cubes + "Translate 1 0 0 Texture \"t\" " + cubes, {0.5f, 0.5f, 0.5f}).x, 0);
}

TEST_F(Patterns, MappingsFollowEachDialect) {
  const auto mapped = [&](Dialect dialect, const std::string& mapping) {
    return value(dialect, "Translate 1 0 0" + shown_uvs + "\"string mapping\" " + mapping, {1, 3, 4});
  };
  const std::string planar = R"("planar" "vector3 v1" [1 1 0] "vector3 v2" [0 0 2] "float vdelta" 0.5)";
  EXPECT_TRUE(near(mapped(v3, planar), {4, 8.5f, 0}));
  EXPECT_TRUE(near(mapped(v4, planar), {3, 8.5f, 0}));
  EXPECT_TRUE(near(mapped(v3, "\"cylindrical\""), {0.75f, 0.8f, 0}));
  EXPECT_TRUE(near(mapped(v4, "\"cylindrical\""), {0.75f, 4, 0}));
  for (const Dialect dialect : {v3, v4})
    EXPECT_TRUE(near(mapped(dialect, "\"spherical\""), {std::acos(0.8f) / pi, 0.25f, 0}));
}

TEST_F(Patterns, DefaultsArePbrts) {
  const auto plain = [&](const std::string& kind, const Vec2f& uv) {
    return value(v3, R"(Texture "t" "spectrum" )" + kind, {0, 0, 0}, uv);
  };
  EXPECT_EQ(plain("\"bilerp\"", {0.5f, 0.25f}).x, 0.25f);
  EXPECT_EQ(plain("\"uv\"", {1.5f, -0.25f}), (Rgb{0.5f, 0.75f, 0}));
  EXPECT_EQ(plain("\"dots\"", {5, 0}).x, 0) << "a dot has the value of \"outside\"";
  EXPECT_EQ(plain("\"dots\"", {4, 0}).x, 1);
  EXPECT_EQ(plain(R"("checkerboard" "string aamode" "none")", {0.5f, 0.5f}).x, 1);
  EXPECT_FLOAT_EQ(value(v4, R"(Scale 3 3 3 Rotate 90 1 0 0 Texture "t" "spectrum" "directionmix")", {}).x, 0.2f);

  const std::string marble = R"(Texture "t" "spectrum" "marble" "float scale" 2 "float variation" 0)";
  EXPECT_NEAR(value(v4, marble, {0, pi / 4, 0}).x, 0.87f, 1e-4f);
  EXPECT_NEAR(value(v3, marble, {0, pi / 4, 0}).x, 40.62f, 1e-2f);
}

TEST_F(Patterns, V4ScalesAnImageBeforeItInvertsIt) {
  write_white_pfm("white.pfm", 1, 1);
  EXPECT_EQ(value(v4, R"(Texture "a" "spectrum" "imagemap" "string filename" "white.pfm" "bool invert" true
                         Texture "t" "spectrum" "scale" "texture tex" "a" "float scale" 0.25)",
                  {})
                .x,
            0.75f);
}

TEST_F(Patterns, V4sFilterDecidesAFloatImagesChannel) {
  write_picture(folder.path() / "red.pfm", {1, 1, {0, 0, 1, 1}, {0.75f, 0, 0, 1}});
  const auto filtered = [&](const std::string& filter) {
    return value(v4,
                 R"(Texture "t" "spectrum" "scale" "texture scale" "f"
                        Texture "f" "float" "imagemap" "string filename" "red.pfm" "string filter" )" +
                     filter,
                 {})
        .x;
  };
  EXPECT_FLOAT_EQ(filtered("\"trilinear\""), 0.25f);
  EXPECT_FLOAT_EQ(filtered("\"ewa\""), 0.75f);
  EXPECT_FLOAT_EQ(filtered("\"point\""), 0.75f);
}

TEST_F(Patterns, ANameMayGetItsOtherTypeAfterItsUse) {
  const std::string early = R"(Texture "a" "float" "constant" "float value" 0.25 )";
  const std::string late = R"( Texture "a" "spectrum" "constant" "rgb value" [0.5 0.5 0.5])";
  const Imported scene = load(v4(early + painted(R"(Texture "t" "spectrum" "dots" "texture inside" "a")") + late));
  EXPECT_EQ(value_of(scene, scene.material_of<DiffuseMaterial>(0).reflectance, {}).x, 0.5f);
  for (const std::string use : {R"("coatedconductor" "texture conductor.k")", R"("hair" "texture sigma_a")"})
    EXPECT_EQ(error_of(v4(fmt::format("{} Material {} \"a\" {} {}", early, use, sphere, late))), "no error");
}

TEST_F(Patterns, V4DisplacesInItsRenderingSpace) {
  folder.write("a.ply",
               "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n"
               "element face 1\nproperty list uchar int vertex_indices\nend_header\n0 0 0 1 0 0 0 1 0\n3 0 1 2\n");
  const auto height_at_origin = [&](const std::string& option) {
    const Imported scene = load(v4(R"(Texture "h" "float" "bilerp" "string mapping" "planar"
                                      Shape "plymesh" "string filename" "a.ply" "texture displacement" "h")",
                                   option + " Translate 0 -3 0 Camera \"perspective\""));
    return value_of(scene, {.texture = scene.shapes.at(0).appearance.displacement->height}, {0, 0, 0}).x;
  };
  EXPECT_EQ(height_at_origin(""), 3);
  EXPECT_EQ(height_at_origin(R"(Option "string rendercoordsys" "world")"), 0);
}

TEST_F(Patterns, ALongChainThatReadsEachLinkTwiceStaysSmall) {
  const auto chain = [](int links) {
    std::string text = R"(Texture "0" "spectrum" "uv" )";
    for (int i = 1; i <= links; ++i) {
      text += fmt::format(R"(Texture "{0}" "spectrum" "mix" "texture tex1" "{1}" "texture tex2" "{1}" )",
                          i == links ? "t" : std::to_string(i), i - 1);
    }
    return text;
  };
  EXPECT_EQ(value(v3, chain(200), {}, {0.5f, 0.25f}), (Rgb{0.5f, 0.25f, 0}));
  EXPECT_THAT(error_of(v3(painted(chain(300)))), HasSubstr("at most 256 levels"));
}

TEST_F(Patterns, WhatPbrtLacksIsReported) {
  const Imported old = load(v3(painted(R"(Texture "t" "spectrum" "voronoi")")));
  EXPECT_THAT(old.findings(Finding::fallback), HasSubstr("no spectrum Texture \"voronoi\""));
  EXPECT_EQ(old.material_of<DiffuseMaterial>(0).reflectance.value.x, 0.5f);
  EXPECT_THAT(
      load(v4(R"(Texture "m" "float" "marble")" + sphere + R"("texture alpha" "m")")).findings(Finding::unsupported),
      HasSubstr("no float Texture \"marble\""));
  EXPECT_THAT(load(v4(painted(shown_uvs + R"("string mapping" "cubic")"))).findings(Finding::fallback),
              HasSubstr("cubic"));
  EXPECT_THAT(error_of(v4(painted(R"(Texture "t" "spectrum" "checkerboard" "integer dimension" 4)"))),
              HasSubstr("expected 2 or 3"));
}

}  // namespace
}  // namespace motu::testing
