// Participating media with a known answer, through the whole renderer.
#include "motu/scene_edit.h"
#include "render/known_answers.h"

namespace motu::testing {
namespace {

constexpr Rgb black{0, 0, 0}, white{1, 1, 1};

/// A hollow ball at the origin.
void fill_ball(Stage& stage, const Medium& medium, double radius = 1) {
  Appearance hollow = stage.matte(0);
  hollow.media = {.back = stage.builder.add_medium(medium), .hollow = true};
  stage.builder.add_sphere(world, radius, {}, hollow);
}

/// All of the picture is of the z axis.
Stage& look_along_the_axis(Stage& stage, int samples) {
  stage.settings.camera.fov_degrees = 0.01;
  stage.settings.samples_per_pixel = samples;
  return stage;
}

Medium in_cube(Medium medium, const Voxels& voxels, double side = 1) {
  medium.pattern = voxels;
  medium.world_from_cube = scaling(side) * Transform::translate({-0.5, -0.5, -0.5});
  return medium;
}

void expect_color(const Picture& picture, const Vec3d& expected) {
  for (int channel = 0; channel < 3; ++channel) {
    const RunningMean mean = mean_of(picture, channel);
    const double tolerance = 4.5 * mean.standard_error() + 1e-3 * expected[channel];
    ASSERT_LE(tolerance, 0.03 * expected[channel]) << "too noisy in channel " << channel;
    EXPECT_NEAR(mean.mean(), expected[channel], tolerance) << "channel " << channel;
  }
}

TEST(Media, AbsorptionFollowsBeersLawWithoutNoise) {
  Stage stage;
  stage.builder.add_light(EnvironmentLight{});
  fill_ball(stage, {.absorption = {0, 0.5f, 2}, .scattering = black});
  const Picture picture = look_along_the_axis(stage, 1).shoot();
  expect_color(picture, {1, std::exp(-1.), std::exp(-4.)});
  EXPECT_LT(mean_of(picture).standard_error(), 1e-6);
}

TEST(Media, WhatIsNotScatteredFollowsBeersLawInEachChannel) {
  Stage stage;
  stage.builder.add_light(EnvironmentLight{});
  fill_ball(stage, {.absorption = {0.1f, 0, 0.2f}, .scattering = {0, 0.3f, 0.7f}});
  stage.settings.max_depth = 0;
  expect_color(look_along_the_axis(stage, 512).shoot(), {std::exp(-0.2), std::exp(-0.6), std::exp(-1.8)});
}

TEST(Media, WhiteMediaVanishUnderAUniformSky) {
  const std::vector<float> lumps{0, 3, 1, 0, 2, 0, 0, 5};
  const Medium tinted{.scattering = {0.5f, 1, 3}, .anisotropy = 0.6f};
  Medium cloud = in_cube(tinted, {});
  cloud.pattern = Cloud{};
  for (const Medium& medium : {tinted, in_cube(tinted, {.size = {2, 2, 2}, .density = lumps}), cloud}) {
    Stage stage;
    stage.builder.add_light(EnvironmentLight{});
    fill_ball(stage, medium);
    stage.settings.max_depth = 300;
    stage.settings.samples_per_pixel = 128;
    SCOPED_TRACE(medium.pattern.index());
    expect_color(stage.shoot(), {1, 1, 1});
  }
}

TEST(Media, ALampInWhiteFogFillsAWhiteRoomAsIfThereWereNone) {
  Stage stage;
  Appearance wall = stage.lamp(1);
  wall.reversed = true;
  stage.builder.add_sphere(world, 6, {}, wall);
  stage.builder.surround_cameras(stage.builder.add_medium({.scattering = {0.1f, 0.2f, 0.4f}, .anisotropy = -0.4f}));
  stage.settings.max_depth = 300;
  stage.settings.samples_per_pixel = 128;
  expect_color(stage.shoot(), {1, 1, 1});
}

TEST(Media, AGridsOpticalDepthIsThatOfItsBlendedVoxels) {
  // Along z the blend is a row of tents, and each end loses an eighth of its voxel beyond the cube.
  std::vector<float> density(20);
  for (int z = 0; z < 20; ++z) density[z] = static_cast<float>(z % 7);
  const double depth = (57 - (0 + 5) / 8.) / 20;
  const Medium medium = in_cube({{0.2f, 0.3f, 0.4f}, black}, {.size = {1, 1, 20}, .density = density});
  const Vec3d expected{std::exp(-0.2 * depth), std::exp(-0.3 * depth), std::exp(-0.4 * depth)};

  Stage seen;
  seen.builder.add_light(EnvironmentLight{});
  fill_ball(seen, medium);
  expect_color(look_along_the_axis(seen, 256).shoot(), expected);

  Stage shadow;
  shadow.builder.add_light(DistantLight{{0, 0, 1}, white * static_cast<float>(pi)});
  fill_ball(shadow, medium);
  shadow.builder.add_mesh(world, square(), Transform::translate({0, 0, -2}), shadow.matte(1));
  shadow.settings.camera.world_from_camera.translation.z = -1.5;
  expect_color(look_along_the_axis(shadow, 256).shoot(), expected);
}

TEST(Media, WhatAbsorbsGlowsInProportion) {
  const Medium even{.absorption = {0.2f, 1, 3}, .scattering = black, .emission = {1, 2, 3}};
  const auto glow = [](double length) {
    return Vec3d{1 - std::exp(-0.2 * length), 2 * (1 - std::exp(-length)), 3 * (1 - std::exp(-3 * length))};
  };
  Stage ball, cube;
  fill_ball(ball, even);
  expect_color(look_along_the_axis(ball, 1).shoot(), glow(2));
  fill_ball(cube, in_cube(even, {}));
  expect_color(look_along_the_axis(cube, 256).shoot(), glow(1));
}

TEST(Media, HeatChoosesTheColourOfTheGlow) {
  const std::vector<float> heat(27, 0.25f);
  const std::vector<Rgb> colors{{4, 0, 2}, {0, 2, 2}, {9, 9, 9}};
  Stage stage;
  fill_ball(stage, in_cube({{9, 9, 9}, black, white}, {.size = {3, 3, 3}, .heat = heat, .heat_colors = colors}, 9));
  expect_color(look_along_the_axis(stage, 4).shoot(), {2, 1, 2});
}

TEST(Media, OneScatteringOfASunFollowsThePhaseFunction) {
  // The sun is behind the camera, so light goes in and out along one line, and turns right round.
  const double g = -0.3, phase = (1 - g * g) / (4 * pi * std::pow(1 + g, 3));
  Stage stage;
  stage.builder.add_light(DistantLight{{0, 0, 1}});
  fill_ball(stage, {.absorption = white * 0.25f, .scattering = white * 0.5f, .anisotropy = static_cast<float>(g)});
  stage.settings.max_depth = 1;
  expect_mean(look_along_the_axis(stage, 64).shoot(), phase * 0.5 * (1 - std::exp(-2 * 0.75 * 2)) / (2 * 0.75));
}

TEST(Media, GlassHoldsItsMediumAndOtherShapesLeaveARayInIts) {
  Stage stage;
  stage.builder.add_light(EnvironmentLight{});
  Appearance glass = stage.look(DielectricMaterial{.eta = {1}});
  stage.builder.add_sphere(world, 0.5, {}, glass);
  glass.media.back = stage.builder.add_medium({.absorption = white, .scattering = black});
  stage.builder.add_sphere(world, 1, {}, glass);
  stage.settings.max_depth = 9;
  expect_mean(look_along_the_axis(stage, 128).shoot(), std::exp(-2.));
}

TEST(Media, ASunShinesIntoFogThatFillsAllSpace) {
  Stage stage;
  stage.builder.add_light(DistantLight{{0, 0, 1}, white * static_cast<float>(pi)});
  stage.builder.add_mesh(world, square(), {}, stage.matte(1));
  stage.builder.surround_cameras(stage.builder.add_medium({.absorption = white * 0.1f, .scattering = black}));
  expect_mean(look_along_the_axis(stage, 1).shoot(), std::exp(-0.1 * (5 + std::sqrt(8.))));
}

TEST(Media, SmokeCoversATransparentBackdropAndLayersSeeThroughIt) {
  Stage stage;
  fill_ball(stage, {.absorption = white * 0.3f, .scattering = white * 0.02f});
  look_along_the_axis(stage, 64).settings.transparent = true;
  stage.settings.layers = {Aov::depth};
  const Picture picture = stage.shoot();
  EXPECT_NEAR(mean_of(picture, 3).mean(), 1 - std::exp(-0.64), 0.01);
  EXPECT_TRUE(std::isinf(picture.layers.at(Aov::depth).values.at(0)));
}

TEST(Media, EditsMoveAndAddBoundaries) {
  Stage stage;
  stage.builder.add_light(EnvironmentLight{});
  fill_ball(stage, {.absorption = white, .scattering = black});
  look_along_the_axis(stage, 1);
  Scene scene = stage.builder.finish();
  SceneEdit edit(scene);
  edit.set_transform(ShapeId{0}, Transform::translate({0.8, 0, 0}));
  Appearance hollow;
  hollow.media = {.back = MediumId{0}, .hollow = true};
  edit.add_shape({{Sphere{0.25}, Transform::translate({0, 0, 2})}, hollow});
  edit.commit();
  expect_mean(render(scene, stage.settings).picture, std::exp(-1.2 - 0.5));
}

TEST(Media, GiveTheSameBitsInACropAndTheSamePictureOnEachTarget) {
  const std::vector<float> lumps{0, 3, 1, 0, 2, 0, 0, 5};
  Stage stage;
  stage.builder.add_light(DistantLight{{1, 1, 1}});
  fill_ball(stage, in_cube({white, {1, 2, 3}, white}, {.size = {2, 2, 2}, .density = lumps}), 0.9);
  fill_ball(stage, {}, 0.2);
  const DielectricMaterial wax{.subsurface = {Subsurface::Form::reflectance}};
  stage.builder.add_sphere(world, 0.5, Transform::translate({0.3, 0, -0.5}), stage.look(wax));
  const Scene scene = stage.builder.finish();
  stage.settings.target = Target::scalar;
  const double expected = mean_of(render(scene, stage.settings).picture).mean();
  for (const Target target : {Target::portable, Target::avx2, Target::avx512}) {
    if (!cpu_supports(target)) continue;
    RenderSettings settings = stage.settings;
    settings.target = target;
    const Picture whole = render(scene, settings).picture;
    EXPECT_NEAR(mean_of(whole).mean(), expected, 0.02 * expected);
    settings.crop = {3, 5, 10, 12};
    EXPECT_TRUE(render(scene, settings).picture.rgba == cropped(whole, *settings.crop).rgba);
  }
}

TEST(Media, BadValuesAreRefused) {
  const std::vector<float> three{1, 2, 3}, not_a_number{std::numeric_limits<float>::quiet_NaN()};
  Stage stage;
  for (const Medium& medium :
       {Medium{.anisotropy = 2}, Medium{.absorption = white * std::numeric_limits<float>::infinity()},
        in_cube({}, {.size = {2, 1, 1}, .density = three}), in_cube({}, {.density = not_a_number}),
        in_cube({}, {.size = {2000, 2000, 2000}}), in_cube({}, {}, 0)})
    EXPECT_THROW(stage.builder.add_medium(medium), Error);
  Appearance unknown = stage.matte(1);
  unknown.media.back = MediumId{0};
  EXPECT_THROW(stage.builder.add_sphere(world, 1, {}, unknown), Error);
}

}  // namespace
}  // namespace motu::testing
