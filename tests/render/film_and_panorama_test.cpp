// Panoramas, the film's colours, ambient occlusion, and materials that the settings change.
#include "motu/film_sums.h"
#include "render/known_answers.h"

namespace motu::testing::film_and_panorama {
namespace {

Vec3d three_at(const std::vector<float>& values, int channels, int pixel) {
  const float* first = &values[std::size_t{1} * channels * pixel];
  return {first[0], first[1], first[2]};
}

/// From the middle of a glowing sphere of radius 3.
Picture panorama_of_a_sphere(Camera::Panorama panorama, int width, int height) {
  Stage stage;
  Appearance glow = stage.lamp(1);
  glow.emission->two_sided = true;
  stage.builder.add_sphere(world, 3, Transform{}, glow);
  stage.settings = {.width = width, .height = height, .camera = {.panorama = panorama}, .samples_per_pixel = 4};
  stage.settings.layers = {Aov::depth, Aov::position};
  return stage.shoot();
}

TEST(Panorama, EquirectangularPixelsLookAlongTheirLatitudeAndLongitude) {
  const Picture picture = panorama_of_a_sphere(Camera::Panorama::equirectangular, 8, 4);
  for (int pixel = 0; pixel < 32; ++pixel) {
    const int row = pixel / 8;
    const double theta = pi * (row + 0.5) / 4, phi = 2 * pi * (pixel % 8 + 0.5) / 8;
    const Vec3d expected{std::sin(theta) * std::cos(phi), std::cos(theta), std::sin(theta) * std::sin(phi)};
    EXPECT_LT(length(three_at(picture.layers.at(Aov::position).values, 3, pixel) - expected * 3.), 1e-4) << pixel;
    EXPECT_NEAR(picture.layers.at(Aov::depth).values[pixel], 3, 1e-4);
  }
  EXPECT_FALSE(picture.metadata.contains("worldToNDC"));
}

TEST(Panorama, EqualAreaMapHasUpInItsMiddleAndGoesOnPastItsEdges) {
  const Picture picture = panorama_of_a_sphere(Camera::Panorama::equal_area, 5, 5);
  const auto seen = [&](int x, int y) { return three_at(picture.layers.at(Aov::position).values, 3, 5 * y + x) / 3.; };
  EXPECT_LT(length(seen(2, 2) - Vec3d{0, 1, 0}), 1e-4);
  // A square ring that holds the share s of the picture is the cap that holds that share of the sphere.
  const double height = 1 - 2 * (0.8 * 0.8 / 2), across = std::sqrt(1 - height * height);
  EXPECT_LT(length(seen(4, 2) - Vec3d{across, height, 0}), 1e-4);
  EXPECT_LT(length(seen(2, 4) - Vec3d{0, height, across}), 1e-4);
  EXPECT_NEAR(mean_of(picture).mean(), 1, 1e-5);
}

TEST(Panorama, EqualAreaMapShowsEachPartOfTheSkyAtItsShare) {
  Stage stage;
  stage.builder.add_light(EnvironmentLight{});
  stage.builder.add_sphere(world, 3, Transform::translate({5, 0, 0}), stage.matte(0));  // On the map's edge.
  stage.settings = {.width = 16, .height = 16, .camera = {.panorama = Camera::Panorama::equal_area}};
  stage.settings.samples_per_pixel = 256;
  EXPECT_NEAR(mean_of(stage.shoot()).mean(), (1 + 0.8) / 2, 2e-3);
}

TEST(FilmColors, ClampComesFirstThenScaleAndBalanceThenTheFloor) {
  Stage stage;
  stage.builder.add_light(EnvironmentLight{.scale = {8, 4, 2}});
  RenderSettings& settings = stage.settings;
  settings.clamp = 3;
  settings.film_scale = 2;
  settings.film_colors = {.clamped = {{0, 0, 0}, {1, 0, 0}, {1, 0, 0}}, .balance = {{0, 1, -1}, {1, 0, 0}, {0, 0, 1}}};
  const Scene scene = stage.builder.finish();
  FilmSums sums;
  const Picture picture = render(scene, settings, {}, {.save = [&](FilmSums all) { sums = std::move(all); }}).picture;
  EXPECT_LT(length(three_at(picture.rgba, 4, 0) - Vec3d{4, 8, -6}), 1e-4);
  EXPECT_EQ(develop(sums, settings).rgba, picture.rgba);
  settings.film_colors.floors_at_zero = true;
  EXPECT_LT(length(three_at(render(scene, settings).picture.rgba, 4, 0) - Vec3d{4, 8, 0}), 1e-4);
}

TEST(Occlusion, IsTheShareOfTheHemisphereThatIsOpenWithinReach) {
  Stage stage;
  lay_floor(stage).builder.add_mesh(world, square(), Transform::translate({0, 0, 1}), stage.lamp(5));
  stage.builder.add_light(EnvironmentLight{});
  stage.settings.integrator = Integrator::occlusion;
  const Scene scene = stage.builder.finish();
  expect_mean(render(scene, stage.settings).picture, 1 - irradiance_under_square(1) / pi);
  // Only rays within 30 degrees of the normal reach the square: a quarter of them.
  stage.settings.occlusion_distance = 1 / std::sqrt(0.75f);
  expect_mean(render(scene, stage.settings).picture, 0.75);

  stage.settings.camera.world_from_camera = Transform::translate({0, 0, 2});
  EXPECT_EQ(mean_of(render(scene, stage.settings).picture).mean(), 0) << "the sky";
}

TEST(ForceDiffuse, TurnsAMirrorIntoPaintOfItsAlbedo) {
  Stage stage;
  const ConductorMaterial mirror{.fresnel = ConductorMaterial::Fresnel::constant, .reflectance = {{0.6f, 0.6f, 0.6f}}};
  stage.builder.add_mesh(world, square(), scaling(100), stage.look(mirror));
  stage.builder.add_light(PointLight{{0, 0, 100}, {1e4f, 1e4f, 1e4f}});
  stage.settings.force_diffuse = true;
  expect_mean(stage.shoot(), 0.6 / pi);
}

TEST(Regularize, RoughensAMirrorOnlyAfterARoughBounce) {
  // A floor in shadow, and a mirror over it that would bring it a point light.
  const auto picture_of = [](float alpha, bool regularize, bool looks_up) {
    Stage stage;
    const ConductorMaterial mirror{.fresnel = ConductorMaterial::Fresnel::constant,
                                   .roughness = {{alpha}, {alpha}, Roughness::Mapping::alpha}};
    lay_floor(stage).builder.add_mesh(world, square(), Transform::translate({0, 0, 2}) * scaling(9),
                                      stage.look(mirror));
    stage.builder.add_mesh(world, square(), Transform::translate({1, 0, 1}) * scaling(0.3), stage.matte(0));
    stage.builder.add_light(PointLight{{1, 0, 1.01}});
    if (looks_up) stage.settings.camera.world_from_camera = Transform::translate({0, 0, 1});
    stage.settings.max_depth = looks_up ? 1 : 2;
    stage.settings.regularize = regularize;
    return stage.shoot();
  };
  EXPECT_EQ(mean_of(picture_of(0, false, false)).mean(), 0);
  const double rough = mean_of(picture_of(0.1f, false, false)).mean();
  EXPECT_GT(rough, 1e-3);
  EXPECT_NEAR(mean_of(picture_of(0, true, false)).mean(), rough, 1e-3 * rough);
  EXPECT_EQ(mean_of(picture_of(0, true, true)).mean(), 0);
}

}  // namespace
}  // namespace motu::testing::film_and_panorama
