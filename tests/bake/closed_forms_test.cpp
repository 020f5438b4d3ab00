#include "bake/bakery.h"

namespace motu::testing {
namespace {

using Mode = Bake::Mode;

class BakeOn : public OnEachTarget {
 protected:
  BakeOn() {
    bakery.settings.target = GetParam();
    bakery.settings.width = bakery.settings.height = 4;
    bakery.add(mapped_square(3), "floor");
  }
  Bakery bakery;
};
MOTU_INSTANTIATE_ON_TARGETS(BakeOn, Target::avx512, Target::avx2, Target::portable);

TEST_P(BakeOn, APlaneUnderTheSkyGetsPi) {
  bakery.add_sky();
  expect_map(bakery.map(Mode::irradiance, 1024), [](double, double) { return pi; }, 0.01);
  expect_map(bakery.map(Mode::direct, 1024), [](double, double) { return pi; }, 0.01);
  expect_map(bakery.map(Mode::indirect, 4), [](double, double) { return 0.; }, 0);
  expect_map(bakery.map(Mode::occlusion, 1), [](double, double) { return 1.; }, 1e-6);
}

/// Of the sphere of radius 0.5 about (0.3, 0.2, 1): the cosine times the squared sine of its angular radius.
double form_factor_of_sphere(double x, double y) { return 0.25 / std::pow(std::hypot(x - 0.3, y - 0.2, 1), 3); }

TEST_P(BakeOn, ASphereHidesItsFormFactor) {
  bakery.add_sky();
  bakery.builder.add_sphere(world, 0.5, Transform::translate({0.3, 0.2, 1}), bakery.matte(0));
  const auto open = [](double x, double y) { return 1 - form_factor_of_sphere(x, y); };
  expect_map(bakery.map(Mode::irradiance, 8192), [&](double x, double y) { return pi * open(x, y); }, 0.01);
  expect_map(bakery.map(Mode::occlusion, 2048), open, 0.01);
}

TEST_P(BakeOn, AGlowingSphereGivesItsFormFactor) {
  bakery.builder.add_sphere(world, 0.5, Transform::translate({0.3, 0.2, 1}), bakery.lamp(2));
  expect_map(
      bakery.map(Mode::irradiance, 4096), [](double x, double y) { return 2 * pi * form_factor_of_sphere(x, y); },
      0.01);
}

TEST_P(BakeOn, AWallHidesItsFormFactor) {
  bakery.add_sky();
  bakery.add_wall(1, 1);
  const auto open = [](double x, double) { return (1 + (1 - x) / std::hypot(1 - x, 1)) / 2; };
  expect_map(bakery.map(Mode::irradiance, 16384), [&](double x, double y) { return pi * open(x, y); }, 0.01);
  expect_map(bakery.map(Mode::occlusion, 4096), open, 0.01);
}

TEST_P(BakeOn, OcclusionEndsAtItsDistance) {
  bakery.add(square(), "ceiling", 0,
             Transform::translate({0, 0, 0.5}) * Transform::rotate(180, {1, 0, 0}) * scaling(1000));
  bakery.settings.occlusion_distance = 1;
  expect_map(bakery.map(Mode::occlusion, 4096), [](double, double) { return 0.25; }, 0.01);  // The squared cosine.
}

TEST_P(BakeOn, BentNormalsLeanFromAWall) {
  bakery.add_wall(1, 1e4);
  // Over a quarter of the sphere, the cosine-weighted mean direction is (-2/3, 0, pi/3) / pi.
  const Picture map = bakery.map(Mode::bent_normal, 4096);
  expect_map(map, [](double, double) { return -2 / std::hypot(2, pi); }, 0.01, 0);
  expect_map(map, [](double, double) { return pi / std::hypot(2, pi); }, 0.01, 2);
}

TEST(Bake, DirectAndIndirectLightFillAGlowingSphere) {
  Bakery bakery;
  Appearance inside = bakery.lamp(1, 0.5f);
  inside.reversed = true;
  inside.name = "floor";
  bakery.builder.add_sphere(world, 1, {}, inside);
  bakery.settings.max_depth = 3;
  EXPECT_NEAR(mean_of(bakery.map(Mode::direct, 64)).mean(), pi, 0.01 * pi);
  EXPECT_NEAR(mean_of(bakery.map(Mode::indirect, 64)).mean(), 0.75 * pi, 0.0075 * pi);
  EXPECT_NEAR(mean_of(bakery.map(Mode::irradiance, 64)).mean(), 1.75 * pi, 0.0175 * pi);
}

TEST(Bake, ARoomDrawnWithItsMapsLooksAsItsPathsDo) {
  const Transform walls[] = {
      Transform::translate({0, 0, -1}),
      Transform::rotate(90, {0, 1, 0}) * Transform::translate({0, 0, -1}),
      Transform::rotate(-90, {0, 1, 0}) * Transform::translate({0, 0, -1}),
      Transform::rotate(90, {1, 0, 0}) * Transform::translate({0, 0, -1}),
      Transform::rotate(-90, {1, 0, 0}) * Transform::translate({0, 0, -1}),
  };
  const float albedos[] = {0.7f, 0.2f, 0.8f, 0.5f, 0.6f};
  Bakery traced;
  for (int i = 0; i < 5; ++i) traced.add(mapped_square(2), "wall" + std::to_string(i), albedos[i], walls[i]);
  traced.add_sky();
  traced.builder.add_light(PointLight{{0.3, 0.2, 0.1}, {1, 1, 1}});
  traced.settings.width = traced.settings.height = 32;

  Stage drawn;
  for (int i = 0; i < 5; ++i) {
    traced.settings.bake->objects = {"wall" + std::to_string(i)};
    const Picture map = traced.map(Mode::irradiance, 256);
    std::vector<float> rgb;
    for (std::size_t k = 0; k < map.rgba.size(); ++k)
      if (k % 4 < 3) rgb.push_back(map.rgba[k]);
    Appearance glow = drawn.lamp(albedos[i] / std::numbers::pi_v<float>);
    glow.emission->texture =
        drawn.builder.add_texture(ImageTexture{.image = float_image(32, 32, rgb), .wrap = ImageTexture::Wrap::clamp});
    drawn.builder.add_mesh(world, mapped_square(2), walls[i], glow);
  }
  drawn.settings.camera.world_from_camera = Transform::translate({0, 0, 1.5}) * Transform::scale({1, 1, -1});
  drawn.settings.camera.fov_degrees = 90;
  drawn.settings.width = drawn.settings.height = 8;
  drawn.settings.samples_per_pixel = 65536;
  const Picture expected = render(traced.scene(), drawn.settings).picture;
  drawn.settings.max_depth = 0;
  drawn.settings.samples_per_pixel = 4096;
  EXPECT_EQ(share_different(drawn.shoot(), expected, 0.02f), 0);
}

}  // namespace
}  // namespace motu::testing
