// Lights that other renderers are known to get wrong, and slides and portals, through the whole renderer.
#include "motu/scene_edit.h"
#include "render/known_answers.h"

namespace motu::testing::light_faults {
namespace {

class LightFaults : public OnEachTarget {
 protected:
  LightFaults() { stage.settings.target = GetParam(); }

  Stage stage;
};
MOTU_INSTANTIATE_ON_TARGETS(LightFaults, Target::scalar, Target::avx2, Target::avx512);

TEST_P(LightFaults, ASkyThatIsBlackButForItsTopRowIsExactlyZeroStraightDown) {
  std::vector<float> texels(3 * 8 * 4);
  std::fill_n(texels.begin(), 3 * 8, 100.f);
  stage.builder.add_light(EnvironmentLight{.map = float_image(8, 4, texels)});
  const Scene scene = stage.builder.finish();
  EXPECT_EQ(mean_of(render(scene, stage.settings).picture).mean(), 0);
  stage.settings.camera.world_from_camera = {};
  EXPECT_NEAR(mean_of(render(scene, stage.settings).picture).mean(), 100, 1e-3);
}

// The camera, and the middle of the floor that it sees, lie in the planes of both slivers.
TEST_P(LightFaults, ASliverSeenEdgeOnGivesFinitePixels) {
  Appearance lamp = lay_floor(stage).lamp(1e6f);
  lamp.emission->two_sided = true;
  const std::array<Vec3f, 6> corners{
      {{-1, 0, 1}, {1, 0, 1}, {0.3f, 0, 1.000001f}, {0, -1, 0}, {0, 1, 0}, {0, 0, 1e-5f}}};
  const std::array<std::uint32_t, 6> indices{0, 1, 2, 3, 4, 5};
  stage.builder.add_mesh(world, {.positions = corners, .indices = indices}, {}, lamp);
  stage.settings.width = stage.settings.height = 5;
  stage.settings.samples_per_pixel = 1024;
  const Picture picture = stage.shoot();
  EXPECT_TRUE(std::ranges::all_of(picture.rgba, [](float value) { return std::isfinite(value) && value >= 0; }));
  EXPECT_GT(mean_of(picture).mean(), 0);
}

TEST_P(LightFaults, AFarSunGivesTheIrradianceOfItsSolidAngle) {
  constexpr double size = 20'000, distance = 295'000, ratio = size / distance;
  const Transform turn = Transform::rotate(40, {1, 2, 0});
  const Transform facing = turn * Transform::translate({0, 0, distance}) * Transform::rotate(180, {1, 0, 0});
  const auto expect = [&](double irradiance, const auto& add_sun) {
    Stage own;
    own.settings.target = GetParam();
    add_sun(own.builder, lay_floor(own).lamp(900));
    expect_mean(own.shoot(), 0.5 / pi * 900 * irradiance * turn.linear.z.z);
  };
  expect(pi * ratio * ratio,
         [&](SceneSink& sink, const Appearance& lamp) { sink.add_sphere(world, size, facing, lamp); });
  expect(pi * ratio * ratio / (1 + ratio * ratio),
         [&](SceneSink& sink, const Appearance& lamp) { sink.add_disk(world, size, facing, lamp); });
  expect(irradiance_under_square(ratio), [&](SceneSink& sink, const Appearance& lamp) {
    sink.add_mesh(world, square(), facing * scaling(size), lamp);
  });
}

TEST_P(LightFaults, APortalLightsLikeALampOfItsShapeAndFollowsEdits) {
  EnvironmentLight sky{.scale = {2, 2, 2}, .portal = Portal{{-1, -1, 2}, {2, 0, 0}, {0, 2, 0}}};
  lay_floor(stage).builder.add_light(sky);
  Scene scene = stage.builder.finish();
  expect_mean(render(scene, stage.settings).picture, 1 / pi * irradiance_under_square(0.5));

  SceneEdit edit(scene);
  sky.portal->corner.z = 1;
  edit.set_light(LightId{0}, sky);
  edit.commit();
  edit.add_light(EnvironmentLight{.scale = {0.2f, 0.2f, 0.2f}});
  edit.commit();
  expect_mean(render(scene, stage.settings).picture, 1 / pi * irradiance_under_square(1) + 0.1);
}

TEST_P(LightFaults, AProfileIsReadInItsLayout) {
  const float texels[] = {1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4};
  // The beam points down from a height of 1, with its x along the world's and its y against it.
  const auto texel_from = [&](Shaping::Layout layout, double x, double y) {
    Stage own;
    own.settings.target = GetParam();
    const TextureId profile =
        own.builder.add_texture(ImageTexture{.image = float_image(2, 2, texels), .nearest = true});
    const Shaping shaping{
        .parent_from_beam = {{1, 0, 0}, {0, -1, 0}, {0, 0, -1}}, .profile = profile, .layout = layout};
    lay_floor(own).builder.add_light(PointLight{.position = {-x, y, 1}, .shaping = shaping});
    own.settings.samples_per_pixel = 1;
    return mean_of(own.shoot()).mean() * 2 * pi * std::pow(std::hypot(x, y, 1.), 3);
  };
  using enum Shaping::Layout;
  EXPECT_NEAR(texel_from(slide, 0.9, 0.5), 2, 0.01);
  EXPECT_NEAR(texel_from(slide, -0.5, -0.9), 3, 0.01);
  EXPECT_EQ(texel_from(slide, 1.1, 0.5), 0);
  EXPECT_NEAR(texel_from(equal_area, -2, 1), 1, 0.01);
  EXPECT_NEAR(texel_from(lat_long, -2, 1), 3, 0.01);
}

}  // namespace
}  // namespace motu::testing::light_faults
