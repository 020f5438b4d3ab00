// Orthographic and clipped cameras, and overscan.
#include "motu/aim.h"
#include "render/stage.h"

namespace motu::testing::projection {
namespace {

/// Sheets of radiance 1, 2 and 3 at that many units from the camera.
Scene three_sheets(Stage& stage) {
  for (const float depth : {1.f, 2.f, 3.f})
    stage.builder.add_mesh(world, square(), Transform::translate({0, 0, 5 - depth}) * scaling(100), stage.lamp(depth));
  stage.settings.layers = {Aov::depth, Aov::position};
  stage.settings.max_depth = 0;
  return stage.builder.finish();
}

TEST(Clipping, IsByPlanesForPathsAndProbes) {
  for (const bool orthographic : {false, true}) {
    Stage stage;
    const Scene scene = three_sheets(stage);
    Camera& camera = stage.settings.camera;
    camera.fov_degrees = 120;  // The corners' rays are more than twice as long as the centre's.
    if (orthographic) camera.orthographic = 2;
    const auto expect_depth = [&](double near, double far, float depth) {
      camera.near_clip = near;
      camera.far_clip = far;
      const Picture picture = render(scene, stage.settings).picture;
      for (std::size_t pixel = 0; pixel < 256; ++pixel) {
        ASSERT_FLOAT_EQ(picture.rgba[4 * pixel], std::isinf(depth) ? 0 : depth) << near << " " << far;
        ASSERT_NEAR(1 / picture.layers.at(Aov::depth).values[pixel], 1 / depth, 1e-5) << near << " " << far;
      }
    };
    expect_depth(0.99, 1.01, 1);
    expect_depth(1.01, miss, 2);
    expect_depth(1.01, 1.99, miss);
    camera.world_from_camera = camera.world_from_camera * scaling(2);
    expect_depth(1.25, 1.75, 3);
  }
}

TEST(Clipping, HidesNothingFromOtherRays) {
  Stage stage;
  stage.builder.add_mesh(world, square(), scaling(100), stage.matte(1));
  stage.builder.add_light(PointLight{{0, 0, 4}});
  stage.builder.add_mesh(world, square(), Transform::translate({0, 0, 3}), stage.matte(0));
  stage.settings.camera.near_clip = 3;
  stage.settings.camera.far_clip = 6;
  stage.settings.max_depth = 1;
  EXPECT_EQ(mean_of(stage.shoot()).mean(), 0);

  Stage mirror;
  mirror.builder.add_mesh(world, square(), {},
                          mirror.look(ConductorMaterial{.fresnel = ConductorMaterial::Fresnel::constant}));
  mirror.builder.add_sphere(world, 500, Transform::translate({0, 0, 600}), mirror.lamp(1));
  mirror.settings.camera.far_clip = 6;
  EXPECT_NEAR(mean_of(mirror.shoot()).mean(), 0.9, 1e-5);
}

TEST(Orthographic, RaysAreParallelAndTheMatricesSaySo) {
  Stage stage;
  const Scene scene = three_sheets(stage);
  Camera& camera = stage.settings.camera;
  camera.world_from_camera = Transform::translate({0, 0, -10}) * camera.world_from_camera * scaling(2);
  camera.orthographic = 2;
  camera.window = {0, 2, -1, 1};
  camera.near_clip = -1e5;  // The sheets are behind it.
  const Picture picture = render(scene, stage.settings).picture;
  EXPECT_NEAR(picture.layers.at(Aov::depth).values[0], -9, 0.05);
  const float* corner = picture.layers.at(Aov::position).values.data();
  EXPECT_NEAR(corner[0], 0.25, 1e-5);
  EXPECT_NEAR(corner[1], 3.75, 1e-5);
  EXPECT_NEAR(corner[2], 4, 1e-5);
  const auto& to_ndc = std::get<Matrix4f>(picture.metadata.at("worldToNDC"));
  const auto ndc = [&](int axis) {
    return corner[0] * to_ndc[axis] + corner[1] * to_ndc[4 + axis] + corner[2] * to_ndc[8 + axis] + to_ndc[12 + axis];
  };
  for (const int axis : {0, 1}) EXPECT_NEAR(ndc(axis) / ndc(3), 0.5 / 16, 1e-6);
}

TEST(Overscan, AddsPixelsAroundTheSamePicture) {
  Stage stage;
  stage.builder.add_mesh(world, square(), scaling(100), stage.matte(0.5f));
  stage.builder.add_light(PointLight{{0.2, 0.1, 1}});
  stage.settings.layers = {Aov::position};
  stage.settings.camera.exposure_scale = 2;
  const Scene scene = stage.builder.finish();
  const Picture plain = render(scene, stage.settings).picture;
  stage.settings.overscan = {-19, -3, 18, 16};
  stage.settings.camera.exposure_scale = 1;
  stage.settings.film_scale = 2;
  stage.settings.for_denoising = true;
  const Picture wide = render(scene, stage.settings).picture;
  EXPECT_EQ(wide.window, stage.settings.overscan);
  EXPECT_EQ(cropped(wide, plain.window).rgba, plain.rgba);
  const double pixel = 10 * std::tan(5 * pi / 180) / 16;
  EXPECT_NEAR(wide.layers.at(Aov::position).values[0], -26.5 * pixel, 1e-5);
  EXPECT_NEAR(wide.layers.at(Aov::position).values[1], 10.5 * pixel, 1e-5);

  stage.settings.crop = {-19, -3, -1, -1};
  EXPECT_EQ(render(scene, stage.settings).picture.rgba, cropped(wide, *stage.settings.crop).rgba);
  resize(stage.settings, {8, 8});
  EXPECT_EQ(stage.settings.overscan, (PixelBox{-10, -2, 9, 8}));
  stage.settings.crop = {-11, 0, 1, 1};
  EXPECT_THROW(validate(stage.settings), Error);
}

}  // namespace
}  // namespace motu::testing::projection
