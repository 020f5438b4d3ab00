// Textures of the position, in each place where a texture can stand.
#include <gtest/gtest.h>

#include "render/stage.h"

namespace motu::testing {
namespace {

/// `gain * x + offset`, at the world position.
TextureId ramp_along_x(Stage& stage, float gain, float offset = 0) {
  const Rgb low{offset, offset, offset}, high = low + Rgb{gain, gain, gain};
  return stage.builder.add_texture(ProjectedTexture{stage.builder.add_texture(BilinearTexture{low, high, low, high})});
}

/// 1 for x from 0 to 1000, and 0 for as far before, near y = z = 0.
TextureId right_half(Stage& stage) {
  const Transform cells = Transform::translate({1, 0.5, 0.5}) * scaling(1e-3);
  return stage.builder.add_texture(SolidTexture{SolidTexture::Kind::checks, cells});
}

/// Of the green in the first and last columns of the middle row, the darker first.
std::pair<float, float> edges_of(const Picture& picture) {
  const float* row = &picture.rgba[std::size_t{4} * 16 * 8];
  return std::minmax(row[1], row[4 * 15 + 1]);
}

TEST(SolidTextures, ColourIsAtTheWorldPositionOfAnInstance) {
  Stage stage;
  const ObjectId object = stage.builder.add_object("card");
  const DiffuseMaterial paint{{.texture = ramp_along_x(stage, 0.1f)}};
  stage.builder.add_mesh(object, square(), {}, stage.look(paint));
  const Transform place = Transform::translate({7, 0, 0});
  stage.builder.add_instance(world, object, place, {});
  stage.builder.add_light(DistantLight{{0, 0, 1}, {pi, pi, pi}});
  stage.settings.camera.world_from_camera = place * stage.settings.camera.world_from_camera;
  EXPECT_NEAR(mean_of(stage.shoot()).mean(), 0.7, 1e-3);
}

TEST(SolidTextures, AlphaIsAtThePositionInTheObject) {
  Stage stage;
  const ObjectId object = stage.builder.add_object("card");
  Appearance look = stage.lamp(1);
  look.alpha.texture = stage.builder.add_texture(
      MathTexture{MathTexture::Operation::threshold, {.texture = ramp_along_x(stage, 1)}, {{100, 100, 100}}});
  stage.builder.add_mesh(object, square(), Transform::translate({100, 0, 0}), look);  // So it has an anchor.
  stage.builder.add_instance(world, object, Transform::translate({-100, 0, 0}), {});
  EXPECT_EQ(edges_of(stage.shoot()), std::pair(0.f, 1.f));
}

TEST(SolidTextures, BumpHasItsSlopeWithOrWithoutUvs) {
  for (const bool has_uvs : {true, false}) {
    Stage stage;
    const OwnedMesh owned = square();
    const std::vector<Vec2f> one_uv(4, {0, 0});
    Mesh mesh = owned;
    if (!has_uvs) mesh.uvs = one_uv;
    const DiffuseMaterial bumpy{.reflectance = {{1, 1, 1}}, .relief = {ramp_along_x(stage, 0.75f)}};
    Appearance look = stage.look(bumpy);
    look.tangent_rule = TangentRule::pbrt_v4;  // Which takes the light as it comes, and squeezes no wedge into it.
    stage.builder.add_mesh(world, mesh, Transform::scale({3, 20, 1}), look);
    stage.builder.add_light(DistantLight{{-0.6, 0, 0.8}, {pi, pi, pi}});
    EXPECT_NEAR(mean_of(stage.shoot()).mean(), 1, 2e-3) << "it faces the light";
  }
}

TEST(SolidTextures, BumpOnASphereHasTheSlopeOfTheRaisedSphere) {
  // Raised from a radius of 2 to 4, the surface is twice as long and half as steep.
  Stage stage;
  stage.settings.camera.fov_degrees = 0.1f;
  const DiffuseMaterial bumpy{.reflectance = {{1, 1, 1}}, .relief = {ramp_along_x(stage, 1.5f, 2)}};
  stage.builder.add_sphere(world, 2, Transform::rotate(90, {1, 0, 0}), stage.look(bumpy));
  stage.builder.add_light(DistantLight{{0, 0, 1}, {pi, pi, pi}});
  EXPECT_NEAR(mean_of(stage.shoot()).mean(), 0.8, 0.01);
}

TEST(SolidTextures, LightSamplesAndRaysSeeTheSameEmission) {
  // The floor's middle has half of the form factor of the disk above it, which is itself a half.
  Stage stage;
  Appearance lamp = stage.lamp(1);
  lamp.emission->texture = right_half(stage);
  lamp.emission->two_sided = true;
  stage.builder.add_disk(world, 10, Transform::translate({0, 0, 10}), lamp);
  stage.builder.add_mesh(world, square(), {}, stage.matte(1));
  stage.settings.camera.fov_degrees = 0.1f;
  stage.settings.samples_per_pixel = 64;
  const RunningMean floor = mean_of(stage.shoot());
  ASSERT_LT(floor.standard_error(), 0.004);
  EXPECT_NEAR(floor.mean(), 0.25, 4.5 * floor.standard_error() + 1e-4);
}

}  // namespace
}  // namespace motu::testing
