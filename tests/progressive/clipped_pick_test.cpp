#include "motu/progressive.h"
#include "render/stage.h"

namespace motu::testing {
namespace {

TEST(Pick, SeesBetweenTheClippingPlanesInEitherProjection) {
  Stage stage;
  for (const double z : {0., 3.})
    stage.builder.add_mesh(world, square(), Transform::translate({0, 0, z}), stage.matte(1));
  const Scene scene = stage.builder.finish();
  Camera& camera = stage.settings.camera;
  camera.near_clip = 3;
  const auto expect_floor_at = [&](double x) {
    const Pick found = pick(scene, stage.settings, 1, 0.5).value();
    EXPECT_NEAR(found.depth, 5, 1e-5);
    EXPECT_LT(length(found.position - Vec3d{x, 0, 0}), 1e-5);
  };
  expect_floor_at(5 * std::tan(pi / 36));
  camera.orthographic = 0.75;
  expect_floor_at(0.75);
  camera.far_clip = 4;
  EXPECT_FALSE(pick(scene, stage.settings, 1, 0.5));
}

}  // namespace
}  // namespace motu::testing
