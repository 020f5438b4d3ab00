#include <tbb/task_arena.h>

#include <numeric>

#include "motu/scene_edit.h"
#include "render/stage.h"
#include "scene/scene_data.h"

namespace motu::testing::lod {
namespace {

/// A white floor, seen from close by, under a uniform sky and whatever a test hangs high above it.
class Lod : public ::testing::Test {
 protected:
  Lod() {
    builder.add_light(EnvironmentLight{});
    builder.add_mesh(world, square(), scaling(0.01), matte(1));
    settings.camera.world_from_camera = Transform::translate({0, 0, 0.01}) * Transform::scale({1, 1, -1});
    settings.samples_per_pixel = 128;
    settings.layers = {Aov::cost};
  }

  Appearance matte(float albedo) {
    return {builder.add_material(DiffuseMaterial{{{albedo, albedo, albedo}}}, "matte")};
  }
  /// In a slab from z = 3 to 5.
  Vec3d place_in_canopy() { return random_point(rng, 1) * Vec3d{4, 4, 1} + Vec3d{0, 0, 4}; }
  OwnedMesh leaves(int count, double size) {
    OwnedMesh mesh;
    for (int i = 0; i < count; ++i) {
      const Transform place = Transform::translate(place_in_canopy()) * random_turn(rng) * scaling(size / 2);
      const OwnedMesh leaf = square();
      for (const std::uint32_t index : leaf.indices) mesh.indices.push_back(4 * i + index);
      for (const Vec3f& corner : leaf.positions) mesh.positions.push_back(place.point(corner.as<double>()).as<float>());
    }
    return mesh;
  }

  const Scene& scene() { return finished ? *finished : finished.emplace(builder.finish()); }
  Picture shoot(bool lod) {
    settings.lod = lod;
    return render(scene(), settings).picture;
  }
  static double cost_of(const Picture& picture) {
    const std::vector<float>& steps = picture.layers.at(Aov::cost).values;
    return std::accumulate(steps.begin(), steps.end(), 0.);
  }
  /// The floor is in real shade, which stand-ins keep. Returns their traversal steps, as a share of the fine ones.
  double expect_same_light() {
    const Picture fine = shoot(false), coarse = shoot(true);
    EXPECT_LT(mean_of(fine).mean(), 0.85);
    EXPECT_NEAR(mean_of(coarse).mean(), mean_of(fine).mean(), 0.02 * mean_of(fine).mean());
    const SceneSummary::Bytes& bytes = scene().summary().bytes;
    EXPECT_LE(4 * bytes.stand_ins, bytes.packed() - bytes.stand_ins);
    return cost_of(coarse) / cost_of(fine);
  }

  Rng rng{1};
  Diagnostics diagnostics;
  SceneBuilder builder{diagnostics, {.lod = true}};
  RenderSettings settings = Stage().settings;
  std::optional<Scene> finished;
};

TEST_F(Lod, LeavesKeepTheirShadeOnEachTarget) {
  builder.add_mesh(world, leaves(40000, 0.05), {}, matte(0.3f));
  for (const Target target : {Target::avx512, Target::avx2, Target::portable}) {
    settings.target = target;
    if (!cpu_supports(target)) continue;
    EXPECT_LT(expect_same_light(), 0.97);
  }
}

TEST_F(Lod, StrandsKeepTheirShade) {
  constexpr std::size_t count = 30000;
  std::vector<Vec3f> points;
  for (std::size_t i = 0; i < count; ++i) {
    const Vec3d root = place_in_canopy(), way = normalize(random_point(rng, 1));
    for (int k = 0; k < 4; ++k) points.push_back((root + way * (0.04 * k)).as<float>());
  }
  const std::vector<std::uint32_t> counts(count, 4);
  const std::vector<float> widths(2 * count, 0.015f);
  builder.add_curves(world, {.points = points, .point_counts = counts, .widths = widths}, {}, matte(0.3f));
  EXPECT_LT(expect_same_light(), 1);
}

TEST_F(Lod, InstancesKeepTheirShadeUntilTheyAreHidden) {
  const ObjectId twig = builder.add_object("twig"), crown = builder.add_object("crown");
  builder.add_mesh(twig, leaves(20, 1.5), Transform::scale({0.01, 0.01, 0.04}) * Transform::translate({0, 0, -4}),
                   matte(0.3f));
  builder.close_object(twig);
  for (int i = 0; i < 15000; ++i)
    builder.add_instance(crown, twig, Transform::translate(place_in_canopy()) * random_turn(rng));
  builder.close_object(crown);
  builder.add_instance(world, crown, Transform{});
  EXPECT_LT(expect_same_light(), 0.97);
  SceneEdit edit(finished.value());
  edit.remove(InstancePath{{crown, 0}});
  edit.commit();
  EXPECT_NEAR(mean_of(shoot(true)).mean(), 1, 0.005);
}

TEST_F(Lod, ASimplifiedDomeLetsNoLightIn) {
  builder.add_mesh(world, ball(400, 200, 0.05), scaling(3), matte(0.8f));
  const Picture fine = shoot(false), coarse = shoot(true);
  EXPECT_EQ(mean_of(coarse).mean(), 0);
  EXPECT_NE(cost_of(coarse), cost_of(fine));
}

TEST_F(Lod, ASimplifiedDomeCastsNoShadowOnItself) {
  // The floor sees only the dome's inside, which a lamp below the floor lights.
  builder.add_mesh(world, ball(400, 200, 0.05), scaling(3), matte(0.8f));
  settings.max_depth = 2;
  builder.add_light(PointLight{{0, 0, -0.5}, {10, 10, 10}});
  EXPECT_NE(expect_same_light(), 1);
}

TEST_F(Lod, AWallOfBricksStaysShut) {
  const ObjectId brick = builder.add_object("brick");
  builder.add_mesh(brick, square(), scaling(0.1001), matte(0));
  builder.close_object(brick);
  for (int y = -100; y <= 100; ++y)
    for (int x = -100; x <= 100; ++x) builder.add_instance(world, brick, Transform::translate({0.2 * x, 0.2 * y, 1}));
  EXPECT_EQ(shoot(true).rgba, shoot(false).rgba);
}

TEST_F(Lod, AWallOfGroupsOfBricksStaysShut) {
  const ObjectId group = builder.add_object("group");
  for (const double y : {-0.2, 0., 0.2})
    for (const double x : {-0.2, 0., 0.2})
      builder.add_mesh(group, ball(8, 4), Transform::translate({x, y, 0}) * scaling(0.19), matte(0));
  builder.close_object(group);
  for (int y = -40; y <= 40; ++y)
    for (int x = -40; x <= 40; ++x) builder.add_instance(world, group, Transform::translate({0.6 * x, 0.6 * y, 20}));
  EXPECT_EQ(shoot(true).rgba, shoot(false).rgba);
}

TEST_F(Lod, CamerasAndMirrorsSeeEveryLeaf) {
  builder.add_mesh(world, leaves(40000, 0.05), {}, matte(0));
  builder.add_mesh(world, square(), Transform::translate({0, 0, -30}) * scaling(9),
                   {builder.add_material(ConductorMaterial{}, "mirror")});
  settings.max_depth = 1;
  settings.samples_per_pixel = 2;
  for (const double towards : {1, -1}) {
    settings.camera.world_from_camera = Transform::translate({0, 0, -20}) * Transform::scale({1, 1, towards});
    const Picture fine = shoot(false);
    EXPECT_LT(mean_of(fine).mean(), 0.7);
    EXPECT_EQ(shoot(true).rgba, fine.rgba);
  }
}

TEST_F(Lod, ALargerBiasKeepsMoreDetail) {
  builder.add_mesh(world, leaves(40000, 0.05), {}, matte(0.3f));
  settings.samples_per_pixel = 4;
  const Picture fine = shoot(false);
  EXPECT_NE(shoot(true).rgba, fine.rgba);
  settings.lod_bias = 1e4;
  EXPECT_EQ(shoot(true).rgba, fine.rgba);
}

TEST_F(Lod, TheBytesDependOnNoThreadCount) {
  const OwnedMesh foliage = leaves(20000, 0.05), rock = ball(200, 100, 0.05);
  const auto pack = [&] {
    Diagnostics unheard;
    SceneBuilder own(unheard, {.lod = true});
    for (const OwnedMesh* mesh : {&foliage, &rock})
      own.add_mesh(world, *mesh, {}, {own.add_material(DiffuseMaterial{}, "matte")});
    const Scene built = own.finish();
    const Block& block = built.data().packed->block;
    EXPECT_GT(built.summary().bytes.stand_ins, 0u);
    return std::vector(block.data(), block.data() + block.size());
  };
  EXPECT_TRUE(tbb::task_arena(1).execute(pack) == pack());
}

}  // namespace
}  // namespace motu::testing::lod
