#include <gmock/gmock.h>

#include "motu/scene_edit.h"
#include "render/known_answers.h"

namespace motu::testing {
namespace {

/// A flat sheet that fills the view, under a sky of 1: it shows its albedo.
struct Swatch : Stage {
  Swatch() {
    builder.add_light(EnvironmentLight{});
    settings.samples_per_pixel = 64;
  }
  MaterialId grey(float albedo) { return matte(albedo).material; }
  MaterialId mix(MaterialId first, MaterialId second, const ColorInput& amount) {
    return look(MixMaterial{first, second, amount}).material;
  }
  TextureId flat_texture(const Rgb& color) { return builder.add_texture(CheckerTexture{{color}, {color}}); }
  Picture show(const Appearance& appearance) {
    builder.add_mesh(world, square(), {}, appearance);
    return shoot();
  }
};

TEST(HairRender, ATangleWithoutPigmentIsAsBrightAsTheSky) {
  for (const Curves::Form form : {Curves::Form::flat, Curves::Form::round}) {
    Swatch stage;
    stage.settings.samples_per_pixel = 16;
    stage.settings.max_depth = 200;
    Rng rng(1);
    std::vector<Vec3f> points(400);
    for (Vec3f& point : points) point = {rng.in(-0.6f, 0.6f), rng.in(-0.6f, 0.6f), rng.in(-0.6f, 0.6f)};
    const std::vector<std::uint32_t> counts(100, 4);
    const std::vector<float> widths(200, 0.02f);
    stage.builder.add_curves(world, {.form = form, .points = points, .point_counts = counts, .widths = widths}, {},
                             stage.look(HairMaterial{.eumelanin = {0}}));
    expect_mean(stage.shoot(), 1);
  }
}

TEST(HairRender, BlackHairReflectsWhatAGlassRodDoes) {
  Swatch stage;
  const std::vector<Vec3f> points{{-3, 0, 0}, {-1, 0, 0}, {1, 0, 0}, {3, 0, 0}};
  const std::vector<std::uint32_t> counts{4};
  const std::vector<float> widths(2, 10 * std::tan(static_cast<float>(pi) / 36));  // That of the view.
  stage.builder.add_curves(world, {.points = points, .point_counts = counts, .widths = widths}, {},
                           stage.look(HairMaterial{.eumelanin = {1000}}));
  stage.settings.samples_per_pixel = 256;
  const Picture picture = stage.shoot();
  // Fresnel's reflectance for an index of 1.55, over the offsets that each row sees.
  for (const auto& [row, reflected] : {std::pair{7, 0.0465}, {14, 0.0778}, {1, 0.0778}}) {
    RunningMean mean;
    for (int x = 0; x < 16; ++x) mean.add(picture.rgba[4 * (16 * row + x) + 1]);
    EXPECT_NEAR(mean.mean(), reflected, 0.04 * reflected) << row;
  }
}

TEST(MixRender, NestedAndTexturedAmountsWeighTheParts) {
  Swatch stage;
  const MaterialId dark = stage.grey(0.1f), light = stage.grey(0.9f), middle = stage.grey(0.5f);
  const MaterialId inner = stage.mix(dark, light, {.texture = stage.flat_texture({0.75f, 0.75f, 0.75f})});
  expect_mean(stage.show({stage.mix(inner, middle, {{0.25f, 0.25f, 0.25f}})}), 0.75 * 0.7 + 0.25 * 0.5);
}

TEST(MixRender, EachChannelHasItsOwnAmount) {
  for (const bool amplifies : {false, true}) {
    Swatch stage;
    const MaterialId first = stage.grey(0.2f), second = stage.grey(0.6f);
    const Picture picture = stage.show(stage.look(MixMaterial{first, second, {{0, 0.3f, 1.5f}}, amplifies}));
    expect_mean(picture, 0.32);
    EXPECT_NEAR(mean_of(picture, 0).mean(), 0.2, 0.004);
    EXPECT_NEAR(mean_of(picture, 2).mean(), amplifies ? 0.9 : 0.6, 0.015);
  }
}

TEST(MixRender, PartsTakeTheShapesColourAndGreyReplacesThem) {
  for (const bool grey : {false, true}) {
    Swatch stage;
    stage.settings.grey = grey;
    const MaterialId first = stage.grey(0.1f), second = stage.grey(0.2f);
    Appearance appearance{stage.mix(first, second, {{0.5f, 0.5f, 0.5f}})};
    appearance.color = stage.flat_texture({0.8f, 0.8f, 0.8f});
    expect_mean(stage.show(appearance), grey ? 0.5 : 0.8);
  }
}

TEST(MixRender, SharedReliefReachesEveryPartButNotItsOtherUses) {
  const auto brightness = [](bool shares, bool alone) {
    Stage stage;
    stage.builder.add_light(DistantLight{.towards_light = {0, 0, 1}, .irradiance = {pi, pi, pi}});
    const MaterialId plain = stage.matte(0.5f).material, inner = stage.look(MixMaterial{plain, plain}).material;
    const ColorInput leaning{{0.8f, 0.5f, 0.9f}};  // The normal (0.6, 0, 0.8).
    const Relief relief{.normal_map = stage.builder.add_texture(CheckerTexture{leaning, leaning})};
    const Appearance mix =
        stage.look(MixMaterial{.first = inner, .second = plain, .shares_relief = shares, .relief = relief});
    stage.builder.add_mesh(world, square(), {}, alone ? Appearance{inner} : mix);
    return mean_of(stage.shoot()).mean();
  };
  EXPECT_NEAR(brightness(true, false), 0.4, 0.004);
  EXPECT_NEAR(brightness(false, false), 0.5, 0.004);
  EXPECT_NEAR(brightness(true, true), 0.5, 0.004);
}

TEST(MixRender, GlassThatPassesShadowsAloneLetsALampThroughAMixOnce) {
  Stage stage;
  lay_floor(stage).settings.samples_per_pixel = 512;
  const MaterialId clear = stage.look(DielectricMaterial{.eta = {1}, .passes_shadows = true}).material;
  const MaterialId black = stage.matte(0).material;
  stage.builder.add_mesh(world, square(), Transform::translate({0, 0, 0.5}) * scaling(1000),
                         stage.look(MixMaterial{clear, black}));
  Appearance lamp = stage.lamp(1);
  lamp.emission->two_sided = true;
  stage.builder.add_mesh(world, square(), Transform::translate({0, 0, 1}) * scaling(3), lamp);
  expect_mean(stage.shoot(), 0.5 * 0.5 * irradiance_under_square(3) / pi);
}

TEST(MixRender, FollowsEditsToItsPartsAndRefusesBadOnes) {
  Swatch stage;
  const MaterialId first = stage.grey(0.2f), second = stage.grey(0.4f);
  EXPECT_THROW(stage.mix(first, MaterialId{2}, {}), Error);
  const MaterialId mix = stage.mix(first, second, {{0.5f, 0.5f, 0.5f}});
  stage.builder.add_mesh(world, square(), {}, {mix});
  Scene scene = stage.builder.finish();
  SceneEdit edit(scene);
  EXPECT_THROW(edit.set_material(first, MixMaterial{mix, second}), Error);
  edit.set_material(second, DiffuseMaterial{{{0.8f, 0.8f, 0.8f}}});
  edit.commit();
  expect_mean(render(scene, stage.settings).picture, 0.5);

  SceneEdit doubling(scene);
  MaterialId last = mix;
  for (int parts = 2; parts <= max_mix_parts; parts *= 2)
    last = doubling.add_material(MixMaterial{last, last}, "twice");
  EXPECT_THAT([&] { doubling.commit(); }, ::testing::ThrowsMessage<Error>(::testing::HasSubstr("512 parts")));
}

}  // namespace
}  // namespace motu::testing
