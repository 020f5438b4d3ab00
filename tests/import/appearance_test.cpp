// Materials, textures, lights and spectra.
#include <fmt/format.h>

#include <numbers>

#include "import/import_fixture.h"
#include "motu/image_io.h"

namespace motu::testing {
namespace {

class Looks : public ImportTest {
 protected:
  using Dialect = std::string (*)(const std::string&, const std::string&);

  template <class Kind>
  Kind material(Dialect dialect, const std::string& text) const {
    return load(dialect("Material " + text + sphere, "")).material_of<Kind>(0);
  }
  template <class Kind>
  Kind light(Dialect dialect, const std::string& text) const {
    return std::get<Kind>(load(dialect("Translate 1 0 0 Scale 2 2 2 LightSource " + text, "")).lights.at(0));
  }
  Rgb emitted(Dialect dialect, const std::string& color) const {
    return light<DistantLight>(dialect, "\"distant\" " + color).irradiance;
  }
};

TEST_F(Looks, MaterialNamesChooseTheirConventionsInEitherDialect) {
  for (const Dialect dialect : {v3, v4}) {
    EXPECT_EQ(material<DiffuseMaterial>(dialect, R"("matte" "float sigma" 20)").sigma.value, 20);
    EXPECT_EQ(material<DiffuseMaterial>(dialect, R"("diffuse" "rgb reflectance" [1 0 0])").reflectance.value,
              (Rgb{1, 0, 0}));
    const auto plastic = material<PlasticMaterial>(dialect, R"("plastic")");
    EXPECT_EQ(plastic.roughness.mapping, Roughness::Mapping::log_polynomial);
    EXPECT_EQ(plastic.roughness.v.value, 0.1f);
    EXPECT_EQ(material<SubstrateMaterial>(dialect, R"("substrate" "bool remaproughness" "false")").roughness.mapping,
              Roughness::Mapping::alpha);
    EXPECT_EQ(material<ConductorMaterial>(dialect, R"("mirror")").fresnel, ConductorMaterial::Fresnel::constant);
    const auto metal = material<ConductorMaterial>(dialect, R"("metal" "float uroughness" 0.5)");
    EXPECT_EQ(metal.roughness.u.value, 0.5f);
    EXPECT_EQ(metal.roughness.v.value, 0.01f);
    const auto glass = material<DielectricMaterial>(dialect, R"("glass" "float index" 1.33)");
    EXPECT_EQ(glass.eta.value, 1.33f);
    EXPECT_EQ(glass.roughness.mapping, Roughness::Mapping::alpha);
    const auto coated = material<CoatedDiffuseMaterial>(
        dialect, R"("coateddiffuse" "float roughness" 0.2 "string distribution" "beckmann")");
    EXPECT_EQ(coated.roughness.mapping, Roughness::Mapping::square_root);
    EXPECT_EQ(coated.roughness.distribution, Roughness::Distribution::beckmann);
    EXPECT_EQ(coated.roughness.u.value, 0.2f);
    EXPECT_EQ(material<DiffuseTransmissionMaterial>(dialect, R"("diffusetransmission" "float scale" 2)").scale, 2);
    const auto disney = material<PrincipledMaterial>(dialect, R"("disney" "bool thin" true "float difftrans" 1.5)");
    EXPECT_TRUE(disney.thin);
    EXPECT_EQ(disney.diffuse_transmission.value, 0.75f);
  }
}

TEST_F(Looks, V3ShapesOverrideTheirMaterialAndEqualOnesAreShared) {
  const std::string red = R"(Texture "t" "color" "constant" "rgb value" [1 0 0])";
  const std::string blue = R"(Texture "t" "color" "constant" "rgb value" [0 0 1])";
  const std::string shape = triangle + R"("texture Kd" "t" )";
  const Imported scene =
      load(v3(R"(Material "matte" "rgb Kd" [0 1 0] "float sigma" 9 )" + red + shape + "AttributeBegin " + blue + shape +
              "AttributeEnd" + shape + red + shape + triangle + R"("float alpha" 1)"));
  const Rgb expected[] = {{1, 0, 0}, {0, 0, 1}, {1, 0, 0}, {1, 0, 0}, {0, 1, 0}};
  for (std::size_t i = 0; i < std::size(expected); ++i) {
    EXPECT_EQ(scene.material_of<DiffuseMaterial>(i).reflectance.value, expected[i]) << i;
    EXPECT_EQ(scene.material_of<DiffuseMaterial>(i).sigma.value, 9);
  }
  EXPECT_EQ(scene.materials.size(), 3u);
  EXPECT_EQ(load(v3(red + R"(Material "matte" "texture Kd" "t" )" + blue + sphere))
                .material_of<DiffuseMaterial>(0)
                .reflectance.value,
            (Rgb{1, 0, 0}));
}

TEST_F(Looks, TextureGraphsFoldConstantsAndOpenEachUsedImageOnce) {
  write_white_pfm("white.pfm", 2, 2);
  const Imported scene = load(v4(R"(Texture "unused" "spectrum" "imagemap" "string filename" "absent.png"
      Texture "a" "spectrum" "imagemap" "string filename" "white.pfm" "float uscale" 2 "float vdelta" 3 "string wrap" "clamp"
      Texture "f" "float" "imagemap" "string filename" "./white.pfm" "bool invert" true
      Texture "half" "spectrum" "mix" "rgb tex2" [1 0 0] "float amount" 0.5
      Texture "quarter" "spectrum" "scale" "texture tex" "half" "float scale" 0.5
      Texture "mix" "spectrum" "mix" "texture tex1" "a" "texture tex2" "quarter" "texture amount" "f"
      Material "diffuse" "texture reflectance" "mix")" +
                                 sphere));
  EXPECT_TRUE(scene.diagnostics.entries().empty());
  EXPECT_EQ(scene.textures.size(), 3u);
  const auto& mix = scene.texture_of<MixTexture>(scene.material_of<DiffuseMaterial>(0).reflectance);
  const auto &color = scene.texture_of<ImageTexture>(mix.a), &amount = scene.texture_of<ImageTexture>(mix.amount);
  EXPECT_EQ(mix.b.value, (Rgb{0.25f, 0, 0}));
  EXPECT_TRUE(color.source);
  EXPECT_EQ(color.source, amount.source);
  EXPECT_EQ(color.encoding, Encoding{});
  EXPECT_EQ(color.wrap, ImageTexture::Wrap::clamp);
  EXPECT_EQ(color.mapping.scale, (Vec2f{2, 1}));
  EXPECT_EQ(color.mapping.offset, (Vec2f{0, 3}));
  EXPECT_EQ(amount.channel, ImageTexture::Channel::average);
  EXPECT_TRUE(amount.invert);
}

TEST_F(Looks, EightBitImagesAreDecodedAsEachDialectDoes) {
  write_picture(folder.path() / "a.png", {1, 1, {0, 0, 1, 1}, {0.5f, 0.5f, 0.5f, 0.5f}});
  const auto texture = [&](Dialect dialect, const std::string& more) {
    const std::string world = R"(Texture "t" "float" "imagemap" "string filename" "a.png" )" + more +
                              R"( Material "matte" "texture sigma" "t")" + sphere;
    return std::get<ImageTexture>(load(dialect(world, "")).textures.at(0));
  };
  const Encoding srgb{Encoding::Curve::srgb};
  EXPECT_EQ(texture(v3, "").encoding, srgb);
  EXPECT_EQ(texture(v3, "").channel, ImageTexture::Channel::luma);
  EXPECT_EQ(texture(v3, R"("bool gamma" "false")").encoding, Encoding{});
  EXPECT_EQ(texture(v4, "").encoding, srgb);
  EXPECT_EQ(texture(v4, "").channel, ImageTexture::Channel::encoded_alpha);
  EXPECT_EQ(texture(v4, R"("string encoding" "gamma 2.5")").encoding, (Encoding{Encoding::Curve::gamma, 2.5f}));
  EXPECT_EQ(light<EnvironmentLight>(v3, R"("infinite" "string mapname" "a.png")").encoding, Encoding{});
  EXPECT_EQ(light<EnvironmentLight>(v4, R"("infinite" "string filename" "a.png")").encoding, srgb);
}

TEST_F(Looks, LightsFollowEachDialectsScaleAndPlacement) {
  const auto old_point = light<PointLight>(v3, R"("point" "point from" [0 1 0] "rgb scale" [1 2 3])");
  EXPECT_EQ(old_point.position, (Vec3d{1, 1, 0}));
  EXPECT_EQ(old_point.intensity, (Rgb{1, 2, 3}));
  const auto point = light<PointLight>(v4, R"("point" "point3 from" [0 1 0] "float scale" 2 "float power" 2)");
  EXPECT_EQ(point.position, (Vec3d{1, 2, 0}));
  EXPECT_FLOAT_EQ(point.intensity.y, 1 / pi);
  EXPECT_TRUE(near(normalize(light<DistantLight>(v4, R"("distant")").towards_light), {0, 0, -1}));
  EXPECT_EQ(emitted(v4, R"("rgb L" [1 2 3] "float illuminance" 2)"), (Rgb{2, 4, 6}));
  EXPECT_FLOAT_EQ(light<EnvironmentLight>(v4, R"("infinite" "float illuminance" 1)").scale.x, 1 / pi);
}

TEST_F(Looks, SkiesTakeTheirMappingFromTheirShape) {
  write_white_pfm("square.pfm", 64, 64);
  write_white_pfm("wide.pfm", 64, 32);
  write_white_pfm("odd.pfm", 3, 2);
  using enum EnvironmentLight::Mapping;
  EXPECT_EQ(light<EnvironmentLight>(v3, R"("infinite" "string mapname" "square.pfm")").mapping, lat_long);
  for (const auto& [name, mapping] : {std::pair{"square", equal_area}, {"wide", lat_long}}) {
    const auto sky = light<EnvironmentLight>(
        v4, R"("infinite" "float illuminance" 1 "string filename" ")" + std::string(name) + ".pfm\"");
    EXPECT_EQ(sky.mapping, mapping);
    EXPECT_NEAR(sky.scale.x, 2 / pi, 0.002);  // Twice what a constant sky gets, as in pbrt-v4.
  }
  EXPECT_THAT(error_of(v4(R"(LightSource "infinite" "string filename" "odd.pfm")")), HasSubstr("is 3x2"));
}

TEST_F(Looks, AreaLightsEmitWhileHiddenAndGiveEachFaceItsPower) {
  const Imported scene =
      load(v4(R"(AttributeBegin AreaLightSource "diffuse" "rgb L" [1 2 3] "bool twosided" true)" + triangle +
              R"("float alpha" 0 AreaLightSource "diffuse" "float power" 1 Scale 2 2 2
      Shape "trianglemesh" "point3 P" [0 0 0 1 0 0 0 1 0 0 0 2] "integer indices" [0 1 2 0 1 3] AttributeEnd)" +
              sphere));
  ASSERT_EQ(scene.shapes.size(), 4u);
  EXPECT_EQ(scene.shapes[0].appearance.visibility, invisible);
  EXPECT_TRUE(scene.shapes[0].appearance.emission.value().two_sided);
  EXPECT_EQ(scene.shapes[0].appearance.emission.value().radiance, (Rgb{1, 2, 3}));
  EXPECT_FLOAT_EQ(scene.shapes[1].appearance.emission.value().radiance.x, 1 / (2 * pi));
  EXPECT_FLOAT_EQ(scene.shapes[2].appearance.emission.value().radiance.x, 1 / (4 * pi));
  EXPECT_FALSE(scene.shapes[3].appearance.emission);
}

// The expected colours come from the CIE's tables at 1 nm. The analytic observer is within 1% of them here.
TEST_F(Looks, SpectraBecomeTheColoursThatPbrtGivesThem) {
  const Rgb warm{1.7706f, 0.8443f, 0.2721f}, equal_energy{1.2048f, 0.9484f, 0.9087f};
  EXPECT_TRUE(near(emitted(v4, R"("blackbody L" 3000)"), warm, 0.02));
  const Rgb unnormalised = emitted(v3, R"("blackbody L" [3000 2])");
  EXPECT_TRUE(near(unnormalised / luminance(unnormalised), warm, 0.02));
  EXPECT_NEAR(luminance(unnormalised), 2 * 0.415, 0.02);  // Planck's law at 560 nm, over its peak at 966 nm.
  EXPECT_TRUE(near(emitted(v4, R"("spectrum L" "stdillum-D65")"), {1, 1, 1}));
  EXPECT_TRUE(near(emitted(v4, R"("spectrum L" [300 5 900 5])"), equal_energy, 0.001));
  folder.write("flat.spd", "# nm value\r\n500\t0.5\r\n600\t0.5\r\n");
  EXPECT_TRUE(near(emitted(v3, R"("spectrum L" "flat.spd")"), equal_energy * 0.5f, 0.001));
  EXPECT_EQ(emitted(v4, R"("spectrum L" "flat.spd")").z, 0);  // v4 takes it as zero outside its range.
  EXPECT_TRUE(near(emitted(v3, R"("xyz L" [1 1 1])"), equal_energy, 0.001));
  EXPECT_TRUE(
      near(material<DiffuseMaterial>(v4, R"("diffuse" "spectrum reflectance" [300 .5 900 .5])").reflectance.value,
           {0.5f, 0.5f, 0.5f}));
  EXPECT_NEAR(material<DielectricMaterial>(v4, R"("dielectric" "spectrum eta" "glass-BK7")").eta.value, 1.5185, 5e-4);
  // Rec.709's red, in Rec.2020 (ITU-R BT.2087).
  const Imported wide = load(v4(R"(ColorSpace "rec2020" LightSource "point" "rgb I" [0.6274 0.0691 0.0164])"));
  EXPECT_TRUE(near(std::get<PointLight>(wide.lights.at(0)).intensity, {1, 0, 0}, 0.001));
}

TEST_F(Looks, NamedMetalsReflectTheirMeasuredColours) {
  const auto head_on = [&](const std::string& parameters) {
    const auto metal = material<ConductorMaterial>(v4, "\"conductor\" " + parameters);
    const Rgb one{1, 1, 1}, eta = metal.eta.value, k2 = metal.k.value * metal.k.value;
    return ((eta - one) * (eta - one) + k2) / ((eta + one) * (eta + one) + k2);
  };
  EXPECT_TRUE(near(head_on(""), {0.955f, 0.638f, 0.538f}, 0.01));
  const std::pair<std::string, Rgb> metals[] = {{"Au", {1, 0.782f, 0.343f}},       {"Ag", {0.972f, 0.960f, 0.915f}},
                                                {"Al", {0.913f, 0.922f, 0.924f}},  {"CuZn", {0.910f, 0.778f, 0.423f}},
                                                {"MgO", {0.072f, 0.073f, 0.075f}}, {"TiO2", {0.232f, 0.245f, 0.273f}}};
  for (const auto& [name, color] : metals)
    EXPECT_TRUE(
        near(head_on(fmt::format(R"("spectrum eta" "metal-{0}-eta" "spectrum k" "metal-{0}-k")", name)), color, 0.01))
        << name;
}

TEST_F(Looks, V3TexturesTakeNoNoticeOfParametersThatItLacks) {
  write_picture(folder.path() / "a.png", {1, 1, {0, 0, 1, 1}, {0.5f, 0.5f, 0.5f, 1}});
  const Imported scene = load(v3(R"(Texture "a" "spectrum" "imagemap" "string filename" "a.png" "bool invert" "true"
        "string encoding" "linear" "string filter" "point"
      Texture "s" "spectrum" "scale" "texture tex" "a" "float scale" 0.5
      Texture "c" "spectrum" "constant" "texture value" "a"
      Material "uber" "texture Kd" "a" "texture Ks" "s" "texture Kr" "c")" +
                                 sphere));
  ASSERT_EQ(scene.textures.size(), 1u);
  const auto& image = std::get<ImageTexture>(scene.textures[0]);
  EXPECT_FALSE(image.invert || image.nearest);
  EXPECT_EQ(image.encoding, Encoding{Encoding::Curve::srgb});
  for (const std::string texture : {R"("scale" "float scale" 0.5)", R"("constant" "texture value" "t")"}) {
    std::string text = R"(Texture "t" "spectrum" "constant" "rgb value" [0 0 0] Texture "u" "spectrum" )" + texture;
    const Imported plain = load(v3(text.append(R"( Material "matte" "texture Kd" "u")").append(sphere)));
    EXPECT_EQ(plain.material_of<DiffuseMaterial>(0).reflectance.value, (Rgb{1, 1, 1})) << texture;
  }
}

TEST_F(Looks, AV4InterfaceDoesNotEmitEvenIfAlphaHidesIt) {
  const Imported scene =
      load(v4(R"(AreaLightSource "diffuse" Material "interface")" + triangle + R"("float alpha" 0)"));
  EXPECT_FALSE(scene.shapes.at(0).appearance.emission);
  EXPECT_THAT(scene.findings(Finding::note), HasSubstr("does not emit"));
}

TEST_F(Looks, AConductorPassesOverADefaultIndexThatIsMeantForGlass) {
  const auto conductor = [&](const std::string& before, const std::string& rest) {
    return load(v4(before + R"( Material "conductor" )" + rest + sphere)).material_of<ConductorMaterial>(0);
  };
  const std::string for_glass = R"(Attribute "material" "float eta" 1.33)";
  EXPECT_EQ(conductor(for_glass, "").eta.value, conductor("", "").eta.value);
  EXPECT_EQ(conductor(for_glass, R"("rgb reflectance" [1 0 0])").reflectance.value, (Rgb{1, 0, 0}));
}

}  // namespace
}  // namespace motu::testing
