// Most networks here drive an emission, so that a pixel is the network's value itself.
#include "motu/ptex.h"
#include "usd/looks_fixture.h"

namespace motu::testing {
namespace {

using ::testing::HasSubstr;

constexpr float srgb_of_51 = 0.0331048f;  // 51 / 255 is 0.2.

class Looks : public LooksTest {
 protected:
  Looks() {
    write_quarters("rgbw.ppm", {{{255, 0, 0}, {0, 255, 0}, {0, 0, 255}, {255, 255, 255}}});
    write_quarters("dim.ppm", {{{51, 102, 204}, {51, 102, 204}, {51, 102, 204}, {51, 102, 204}}});
  }

  /// A surface that shows the output of the texture "T" and reflects nothing.
  static std::string glowing(const std::string& texture_inputs, const std::string& output = "rgb") {
    return preview("color3f diffuseColor = (0, 0, 0); float ior = 1; color3f emissiveColor <- T." + output) +
           shader("T", "UsdUVTexture", texture_inputs);
  }
  static std::string transformed(const std::string& texture_inputs, const std::string& transform_inputs) {
    return glowing("float2 st <- X.out;" + texture_inputs) +
           shader("X", "UsdTransform2d", "float2 in <- P.out;" + transform_inputs) +
           shader("P", "UsdPrimvarReader_float2", "string varname = \"st\"");
  }
  /// One that shows the node "N".
  static std::string glowing_materialx(const std::string& nodes) {
    return terminal("mtlx:surface", "S") + nodes +
           shader("S", "ND_standard_surface_surfaceshader",
                  "float base = 0; float specular = 0; float emission = 1; color3f emission_color <- N.out");
  }
  static std::string glowing_floor() {
    return material("Floor",
                    preview("color3f diffuseColor = (0, 0, 0); float ior = 1; color3f emissiveColor = (1, 1, 1)")) +
           square("Under", "/Floor",
                  R"(matrix4d xformOp:transform = ((2, 0, 0, 0), (0, 2, 0, 0), (0, 0, 1, 0), (0, 0, -0.01, 1))
uniform token[] xformOpOrder = ["xformOp:transform"])");
  }

  void write_ptex(const std::string& name, const std::array<std::uint8_t, 3>& color) const {
    const std::array<std::uint32_t, 4> quad{0, 1, 2, 3};
    PtexWriter writer({}, {.indices = quad});
    writer.set_face(0, 0, 0, std::as_bytes(std::span(color)));
    writer.save(folder.path() / name);
  }
  /// As the island wires it.
  static std::string island_material(const std::string& map) {
    return "color3f inputs:baseColor = (0.5, 0.5, 0.5)\nfloat inputs:diffuseTransmission = 0.8\nasset "
           "inputs:surfaceMap = @" +
           map + "@\n" + terminal("ri:surface", "B") + terminal("glslfx:surface", "G") +
           shader("G", "UsdPreviewSurface") +
           shader("B", "PxrDisneyBsdf",
                  "color3f baseColor <- C.resultRGB; float diffTrans <- .diffuseTransmission; int isThin = 1") +
           shader("C", "PxrColorCorrect",
                  "color3f inputRGB <- P.resultRGB; vector3f gamma = (0.454545, 0.454545, 0.454545)") +
           shader("P", "PxrPtexture", "asset filename <- .surfaceMap");
  }
  static double height_of(const LoadedScene& loaded) {
    EXPECT_EQ(faults(loaded) + findings(loaded, Finding::fallback), "");
    return (loaded.scene->summary().lower.z + loaded.scene->summary().upper.z) / 2;
  }
};

TEST_F(Looks, ThePreviewSurfaceHasBothWorkflows) {
  const PrincipledMaterial usual = material_of(load_look(preview("")));
  EXPECT_EQ(usual.color.value, white * 0.18f);
  EXPECT_EQ(usual.roughness.value, 0.5f);
  EXPECT_TRUE(usual.plain_lobes);

  const std::string inputs =
      "float metallic = 0.7; color3f specularColor = (0.5, 0.25, 0); float ior = 1.8;"
      "float clearcoat = 0.5; float clearcoatRoughness = 0.25; float roughness = 7;";
  const PrincipledMaterial metal = material_of(load_look(preview(inputs)));
  EXPECT_EQ(std::tuple(metal.metallic.value, metal.eta.value, metal.clearcoat.value, metal.clearcoat_gloss.value,
                       metal.roughness.value, metal.has_specular_color),
            std::tuple(0.7f, 1.8f, 0.5f, 0.75f, 1.f, false));
  const PrincipledMaterial specular = material_of(load_look(preview(inputs + "int useSpecularWorkflow = 1")));
  EXPECT_EQ(specular.metallic.value, 0);
  EXPECT_TRUE(specular.has_specular_color);
  EXPECT_EQ(specular.specular_color.value, (Rgb{0.5f, 0.25f, 0}));
  EXPECT_EQ(material_of<DiffuseMaterial>(load_look(preview("float ior = 1"))).reflectance.value, white * 0.18f);
}

TEST_F(Looks, OpacityIsAThresholdAPresenceOrAClearSheet) {
  const auto seen_through = [&](const std::string& inputs) {
    const std::string surface = preview("color3f diffuseColor = (0, 0, 0); float roughness = 0;" + inputs);
    return mean(shoot(load_look(surface, "", glowing_floor()), from_above(32, 64))).x;
  };
  // The standard error of the mean is at most 0.5 / 256.
  EXPECT_NEAR(seen_through("float opacity = 0.25; token opacityMode = \"presence\""), 0.75, 0.01);
  EXPECT_NEAR(seen_through("float opacity = 0.25"), 0.96 * 0.75, 0.01);
  EXPECT_NEAR(seen_through("float opacity = 0.25; float metallic = 1"), 0.96 * 0.75, 0.01);
  EXPECT_NEAR(seen_through("float opacity = 0.25; float opacityThreshold = 0.25"), 0, 1e-6);
  EXPECT_NEAR(seen_through("float opacity = 0.25; float opacityThreshold = 0.3"), 1, 1e-6);

  const std::string cut =
      preview("color3f diffuseColor = (0, 0, 0); float opacity <- T.g; float opacityThreshold = 0.5") +
      shader("T", "UsdUVTexture", "asset file = @rgbw.ppm@");
  expect_quarters(load_look(cut, "", glowing_floor()), {white, black, white, black});
}

TEST_F(Looks, ATextureHasItsScaleBiasChannelsAndFallback) {
  expect_quarters(load_look(glowing("asset file = @rgbw.ppm@")), {red, green, blue, white});
  const std::string adjusted = "float4 scale = (2, 3, 4, 5); float4 bias = (0.5, 0.25, 0, 1);";
  expect_quarters(load_look(glowing(adjusted + "asset file = @rgbw.ppm@")),
                  {{{2.5f, 0.25f, 0}, {0.5f, 3.25f, 0}, {0.5f, 0.25f, 4}, {2.5f, 3.25f, 4}}});
  expect_quarters(load_look(glowing(adjusted + "asset file = @rgbw.ppm@", "b")), {black, black, white * 4, white * 4});
  expect_color(quarters(load_look(glowing(adjusted + "asset file = @rgbw.ppm@", "a")))[0], white * 6);
  expect_color(quarters(load_look(glowing(adjusted + "float4 fallback = (1, 0, 1, 1)")))[0], {2.5f, 0.25f, 4});
}

TEST_F(Looks, ColourSpacesAreDecoded) {
  const auto shown = [&](const std::string& inputs) { return quarters(load_look(glowing(inputs)))[0]; };
  EXPECT_NEAR(shown("asset file = @dim.ppm@").x, srgb_of_51, 1e-6);
  expect_color(shown("asset file = @dim.ppm@; token sourceColorSpace = \"raw\""), {0.2f, 0.4f, 0.8f});
  EXPECT_NEAR(shown("asset file = @dim.ppm@ (colorSpace = \"g22_rec709_scene\")").x, std::pow(0.2, 2.2), 1e-6);
  folder.write("grey.pgm", "P5\n32 32\n255\n" + std::string(1024, '\x33'));
  expect_color(shown("asset file = @grey.pgm@"), white * 0.2f);
  expect_color(shown("asset file = @grey.pgm@; token sourceColorSpace = \"sRGB\""), white * srgb_of_51);

  // By the matrix from ACEScg with Bradford's adaptation, whose rows are (1.70505, -0.62179, -0.08326),
  // (-0.13026, 1.14080, -0.01055) and (-0.02400, -0.12897, 1.15297).
  const Rgb converted{0.02569f, 0.42183f, 0.86599f};
  expect_color(shown("asset file = @dim.ppm@ (colorSpace = \"acescg\")"), converted, 1e-3f);
  const auto constant = preview("color3f diffuseColor = (0.2, 0.4, 0.8) (colorSpace = \"lin_ap1_scene\")");
  expect_color(material_of(load_look(constant)).color.value, converted, 1e-3f);
  EXPECT_THAT(faults(load_look(glowing("asset file = @dim.ppm@ (colorSpace = \"logc3\")"))),
              HasSubstr("/M/T: the colour space \"logc3\""));
}

TEST_F(Looks, TransformsAndWrapsPlaceATexture) {
  const std::string file = "asset file = @rgbw.ppm@;", moved = "float2 translation = (1, 1)";
  // The coordinates turn anticlockwise, so the picture turns clockwise.
  expect_quarters(load_look(transformed(file, "float rotation = 90; float2 translation = (1, 0)")),
                  {blue, red, white, green});
  expect_quarters(load_look(transformed(file, moved)), {black, black, black, black});
  expect_quarters(load_look(transformed(file + "token wrapS = \"mirror\"; token wrapT = \"repeat\"", moved)),
                  {green, red, white, blue});
  expect_quarters(load_look(transformed(file + "token wrapS = \"repeat\"; token wrapT = \"clamp\"", moved)),
                  {red, green, red, green});
}

TEST_F(Looks, ATextureWithNoCoordinatesIsNeverMissed) {
  folder.write("swatch.ppm", "P3 1 1 255  0 255 0\n");
  const std::string far_uvs =
      R"(texCoord2f[] primvars:st = [(7, 7), (9, 7), (9, 9), (7, 9)] (interpolation = "vertex"))";
  write_layer("under.usda", material("M", glowing("asset file = @swatch.ppm@")) + square("Mesh", "/M"));
  expect_quarters(load("(subLayers = [@./under.usda@])\nover \"Mesh\" {\n" + far_uvs + "\n}"),
                  {green, green, green, green});
}

TEST_F(Looks, UdimTilesCoverTheirSquares) {
  write_quarters("skin.1001.ppm", {{{255, 0, 0}, {255, 0, 0}, {255, 0, 0}, {255, 0, 0}}});
  write_quarters("skin.1002.ppm", {{{0, 255, 0}, {0, 255, 0}, {0, 255, 0}, {0, 255, 0}}});
  folder.write("skin.1012.ppm", "P5\n1 1\n255\n\x33");
  const std::string tiles = "asset file = @skin.<UDIM>.ppm@; float4 fallback = (0, 0, 0.5, 1)";
  expect_quarters(load_look(transformed(tiles, "float2 scale = (2, 2)")), {blue * 0.5f, white * 0.2f, red, green});
}

TEST_F(Looks, AMissingOrDamagedTextureIsAFinding) {
  const std::string place = folder.path().string();
  EXPECT_EQ(findings(load_look(glowing("asset file = @gone.png@")), Finding::missing_file),
            "/M/T: " + place + "/gone.png\n");
  EXPECT_EQ(findings(load_look(glowing("asset file = @./a/gone.<UDIM>.png@")), Finding::missing_file),
            "/M/T: " + place + "/a/gone.<UDIM>.png\n");
  folder.write("text.png", "no image");
  EXPECT_THAT(findings(load_look(glowing("asset file = @text.png@")), Finding::damaged_file),
              HasSubstr("text.png: at byte 0"));
  EXPECT_EQ(
      faults(load_look(preview("float occlusion <- T.r") + shader("T", "UsdUVTexture", "asset file = @gone.png@"))),
      "");
}

TEST_F(Looks, AReaderChoosesTheUvSet) {
  const std::string look = "string inputs:set = \"flipped\"\n" +
                           glowing("asset file = @rgbw.ppm@; float2 st <- P.out") +
                           shader("P", "UsdPrimvarReader_float2", "string varname <- .set");
  expect_quarters(
      load_look(look, R"(texCoord2f[] primvars:flipped = [(1, 0), (0, 0), (0, 1), (1, 1)] (interpolation = "vertex"))"),
      {green, red, white, blue});
}

TEST_F(Looks, PrimvarsGiveColoursAndNumbers) {
  const std::string look =
      preview("color3f diffuseColor = (0, 0, 0); float ior = 1; color3f emissiveColor <- P.out") +
      shader("P", "UsdPrimvarReader_float3", "string varname = \"glow\"; float3 fallback = (0, 0, 1)");
  expect_color(quarters(load_look(look))[0], blue);
  expect_color(quarters(load_look(look, "color3f primvars:glow = (0, 1, 0)"))[0], green);
  // Red is u and green is v, and the pixels' centres lie 1/64 beyond the quarters' middles.
  const float near = 17.f / 64, far = 49.f / 64;
  expect_quarters(
      load_look(look,
                R"(color3f[] primvars:glow = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)] (interpolation = "vertex"))"),
      {{{near, 1 - near, 0}, {far, 1 - near, 0}, {near, 1 - far, 0}, {far, 1 - far, 0}}}, 0.01f);

  const LoadedScene worn =
      load(material("M", preview("float roughness <- P.out") +
                             shader("P", "UsdPrimvarReader_float", "string varname = \"wear\"")) +
           square("A", "/M", "float primvars:wear = 0.25") + square("B", "/M", "float primvars:wear = 0.75") +
           square("C", "/M", "float primvars:wear = 0.25"));
  EXPECT_EQ(worn.scene->summary().materials, 2u);
  EXPECT_EQ(material_of(worn, 1).roughness.value, 0.75f);
  EXPECT_EQ(material_of(worn, 2).roughness.value, 0.25f);
}

TEST_F(Looks, NormalMapsTurnWithTheirTextures) {
  write_quarters("tilt.ppm", {{{153, 0, 204}, {153, 0, 204}, {153, 0, 204}, {153, 0, 204}}});
  const auto normal_at = [&](int degrees) {
    const std::string look = preview("normal3f normal <- T.rgb") +
                             shader("T", "UsdUVTexture",
                                    "asset file = @tilt.ppm@; token sourceColorSpace = \"raw\"; float2 st <- X.out;"
                                    "token wrapS = \"repeat\"; token wrapT = \"repeat\"") +
                             shader("X", "UsdTransform2d", fmt::format("float rotation = {}", degrees));
    RenderSettings settings = from_above(1, 1);
    settings.layers = {Aov::normal};
    const std::vector<float> normal = shoot(load_look(look), settings).layers.at(Aov::normal).values;
    return Rgb{normal[0], normal[1], normal[2]};
  };
  expect_color(normal_at(0), {0.6f, 0, 0.8f}, 1e-3f);
  expect_color(normal_at(90), {0, -0.6f, 0.8f}, 1e-3f);
}

TEST_F(Looks, DisplacementMovesVertices) {
  const std::string displaced = terminal("displacement", "S");
  EXPECT_NEAR(height_of(load_look(displaced + preview("float displacement = 0.5"))), 0.5, 1e-3);
  const std::string map = shader("T", "UsdUVTexture",
                                 "asset file = @dim.ppm@; token sourceColorSpace = \"raw\"; token wrapS = \"clamp\";"
                                 "token wrapT = \"clamp\"; float4 scale = (1, 5, 1, 1); float4 bias = (0, -0.5, 0, 0)");
  EXPECT_NEAR(height_of(load_look(displaced + preview("float displacement <- T.g") + map)), 1.5, 1e-3);
}

TEST_F(Looks, TheIslandsShapesShareAMaterialWhateverTheirPtex) {
  write_ptex("a.ptx", {51, 0, 0});
  write_ptex("b.ptx", {0, 255, 0});
  std::string text;
  for (const std::string name : {"a", "b", "bare"})
    text += fmt::format("def Scope \"{}\" {{\n{}{}}}\n", name,
                        material("leaf", island_material(name == "bare" ? "" : name + ".ptx")),
                        square("Mesh", "/" + name + "/leaf"));
  const LoadedScene loaded = load(text);
  EXPECT_EQ(faults(loaded) + findings(loaded, Finding::fallback), "");
  EXPECT_EQ(loaded.scene->summary().materials, 1u);
  const PrincipledMaterial leaf = material_of(loaded);
  EXPECT_NEAR(leaf.color.value.x, std::pow(0.5, 2.2), 1e-6);
  EXPECT_EQ(leaf, (PrincipledMaterial{.color = {leaf.color.value}, .thin = true, .diffuse_transmission = {0.4f}}));
  const Outline outline(*loaded.scene);
  EXPECT_EQ(outline.texture(outline.shape(ShapeId{1}).appearance.color),
            Texture(PtexTexture{folder.path() / "b.ptx", {Encoding::Curve::gamma, 2.2f}}));
  EXPECT_EQ(outline.shape(ShapeId{2}).appearance.color, TextureId::none);
}

TEST_F(Looks, TheIslandsDisplacementIsRemappedAndBlended) {
  write_ptex("high.ptx", {204, 0, 0});
  write_ptex("mask.ptx", {102, 9, 9});
  const auto height = [&](const std::string& source, const std::string& transform,
                          const std::string& high = "high.ptx") {
    return height_of(
        load_look(island_material("") + terminal("ri:displacement", "D") +
                  shader("D", "PxrDisplace", "float dispAmount = 5; float dispScalar <- X.resultF") +
                  shader("X", "PxrDispTransform",
                         "int dispRemapMode = 2; float dispScalar <- " + source + ".resultR;" + transform) +
                  shader("Both", "PxrBlend",
                         "int operation = 18; color3f topRGB <- High.resultRGB; color3f bottomRGB <- Mask.resultRGB") +
                  shader("High", "PxrPtexture", "asset filename = @" + high + "@") +
                  shader("Mask", "PxrPtexture", "asset filename = @mask.ptx@")));
  };
  EXPECT_NEAR(height("High", ""), 5 * 0.6, 1e-3);
  EXPECT_NEAR(height("High", "float dispCenter = 0"), 5 * 0.8, 1e-3);
  EXPECT_NEAR(height("Both", "float dispDepth = 2"), 5 * 2 * (0.32 - 0.5) / 0.5, 1e-3);
  EXPECT_NEAR(height("High", "", ""), 0, 1e-3);
}

TEST_F(Looks, MaterialXSurfacesBecomePrincipled) {
  const auto surface = [&](const std::string& id, const std::string& inputs) {
    return material_of(load_look(terminal("mtlx:surface", "S") + shader("S", "ND_" + id + "_surfaceshader", inputs)));
  };
  const PrincipledMaterial standard =
      surface("standard_surface", "float base = 0.5; float specular = 0.5; float coat = 1");
  EXPECT_EQ(std::tuple(standard.color.value.x, standard.roughness.value, standard.clearcoat_gloss.value),
            std::tuple(0.4f, 0.2f, 0.9f));
  expect_color(standard.specular_color.value, white * 0.02f, 1e-7f);
  const PrincipledMaterial open =
      surface("open_pbr_surface", "float base_metalness = 1; color3f base_color = (1, 0, 0)");
  EXPECT_EQ(std::tuple(open.color.value, open.metallic.value, open.roughness.value, open.has_specular_color),
            std::tuple(red, 1.f, 0.3f, false));
  EXPECT_TRUE(surface("standard_surface", "float transmission = 1").clear_transmission);
  expect_color(surface("open_pbr_surface", "float transmission_weight = 1; color3f transmission_color = (1, 0.5, 0)")
                   .color.value,
               {1, 0.25f, 0});
  EXPECT_EQ(surface("UsdPreviewSurface", "float metallic = 0.5").metallic.value, 0.5f);
}

TEST_F(Looks, MaterialXNodesAreEvaluated) {
  const std::string image = shader("I", "ND_image_color3", "asset file = @rgbw.ppm@");
  const auto shown = [&](const std::string& nodes) { return load_look(glowing_materialx(nodes)); };
  expect_quarters(shown(shader("N", "ND_tiledimage_color3", "asset file = @rgbw.ppm@; float2 uvoffset = (0.5, 0)")),
                  {green, red, white, blue});
  expect_quarters(shown(shader("N", "ND_image_color3", "asset file = @rgbw.ppm@; float2 texcoord <- X.out") +
                        shader("X", "ND_place2d_vector2",
                               "float2 texcoord <- U.out; float rotate = 90; float2 pivot = (0.5, 0.5)") +
                        shader("U", "ND_texcoord_vector2")),
                  {green, white, red, blue});
  expect_quarters(shown(image + shader("N", "ND_convert_float_color3", "float in <- E.out") +
                        shader("E", "ND_extract_color3", "color3f in <- I.out; int index = 1")),
                  {black, white, black, white});
  expect_quarters(shown(image + shader("N", "ND_multiply_color3", "color3f in1 <- I.out; color3f in2 <- J.out") +
                        shader("J", "ND_image_vector3", "asset file = @dim.ppm@")),
                  {red * 0.2f, green * 0.4f, blue * 0.8f, {0.2f, 0.4f, 0.8f}});
  expect_quarters(
      shown(image + shader("N", "ND_mix_color3", "color3f fg <- I.out; color3f bg = (0, 0, 3); float mix <- P.outr") +
            shader("P", "ND_separate3_color3", "color3f in <- I.out")),
      {red, blue * 3, blue * 3, white});
  expect_quarters(shown(image + shader("N", "ND_clamp_color3FA", "color3f in <- V.out; float high = 1.5") +
                        shader("V", "ND_invert_color3FA", "color3f in <- I.out; float amount = 2")),
                  {{{1, 1.5f, 1.5f}, {1.5f, 1, 1.5f}, {1.5f, 1.5f, 1}, white}});
}

TEST_F(Looks, OtherShadersFallBackAndAreCounted) {
  const std::string unknown = terminal("ri:surface", "R") + shader("R", "PxrSurface");
  const LoadedScene loaded = load(material("A", unknown + preview("float metallic = 1")) + square("One", "/A") +
                                  material("B", unknown + preview("")) + square("Two", "/B") + material("C", unknown) +
                                  square("Three", "/C", "color3f[] primvars:displayColor = [(0, 1, 0)]"));
  EXPECT_EQ(faults(loaded), "");
  EXPECT_EQ(findings(loaded, Finding::fallback),
            "/A/R: the shader \"PxrSurface\" is not supported, so the material falls back to its UsdPreviewSurface\n"
            "/C/R: the shader \"PxrSurface\" is not supported, so the material falls back to displayColor\n");
  EXPECT_EQ(std::ranges::find(loaded.findings.entries(), Finding::fallback, &Diagnostics::Entry::kind)->count, 2u);
  EXPECT_EQ(material_of(loaded, 0).metallic.value, 1);
  EXPECT_EQ(material_of<DiffuseMaterial>(loaded, 2).reflectance.value, green);

  const std::string noisy = terminal("mtlx:surface", "O") + shader("N", "ND_noise2d_float") +
                            shader("O", "ND_open_pbr_surface_surfaceshader", "float specular_roughness <- N.out");
  EXPECT_EQ(material_of(load_look(noisy + preview(""))).roughness.value, 0.5f);
  const LoadedScene partly = load_look(noisy);
  EXPECT_EQ(material_of(partly).roughness.value, 0.3f);
  EXPECT_THAT(findings(partly, Finding::fallback), HasSubstr("/M/N: the shader \"ND_noise2d_float\" is not supported"));
}

TEST_F(Looks, BadNetworksAreNamedAndReplaced) {
  const LoadedScene bad = load_look(preview("float roughness = nan; string metallic = \"yes\"; float ior = 0"));
  for (const char* input :
       {"\"roughness\" is the float nan", "\"metallic\" is the string yes", "\"ior\" is 0; expected 0.1 to 10"})
    EXPECT_THAT(findings(bad, Finding::fallback), HasSubstr(std::string("/M/S: the input ") + input));
  EXPECT_THAT(
      findings(load_look(glowing_materialx(shader("N", "ND_add_color3", "color3f in1 <- N.out"))), Finding::fallback),
      HasSubstr("/M/N: a loop of shaders"));

  std::string chain = shader("N0", "ND_image_color3", "asset file = @rgbw.ppm@");
  for (int i = 1; i <= 40; ++i)
    chain += shader(i == 40 ? "N" : fmt::format("N{}", i), "ND_multiply_color3",
                    fmt::format("color3f in1 <- N{0}.out; color3f in2 <- N{0}.out", i - 1));
  EXPECT_THAT(findings(load_look(glowing_materialx(chain)), Finding::fallback), HasSubstr("more than 1024 steps"));
}

TEST_F(Looks, NodeGraphsAreSeenThrough) {
  const std::string look = R"(asset inputs:map = @rgbw.ppm@
def NodeGraph "T" {
  asset inputs:map.connect = </M.inputs:map>
  color3f outputs:rgb.connect = </M/T/Inner.outputs:rgb>
)" + shader("Inner", "UsdUVTexture", "asset file <- .map") +
                           "}\n";
  expect_quarters(load_look(look + preview("color3f diffuseColor = (0, 0, 0); color3f emissiveColor <- T.rgb")),
                  {red, green, blue, white});
}

}  // namespace
}  // namespace motu::testing
