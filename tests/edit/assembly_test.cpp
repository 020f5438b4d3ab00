#include <gmock/gmock.h>

#include "edit/scene_lookup.h"
#include "motu/ray_query.h"
#include "motu/scene_edit.h"
#include "render/stage.h"

namespace motu::testing {
namespace {

Transform moved_to(double x, double y = 0, double z = 0) { return Transform::translate({x, y, z}); }

RayHit hit_below(const Scene& scene, double x, double y = 0, float time = 0.5f) {
  const Ray ray{.origin = {x, y, 10}, .direction = {0, 0, -1}, .time = time};
  RayHit hit;
  RayQuery(scene, best_target()).intersect({&ray, 1}, {&hit, 1});
  return hit;
}

/// A floor at z = -1, a tile that stands at x = -3, and a ball and a lantern that nothing shows.
struct Yard : Stage {
  Appearance grey = matte(0.5f), glow = lamp(40);
  ObjectId tile = builder.add_object("tile"), spare = builder.add_object("spare"),
           lantern = builder.add_object("lantern");

  Yard() {
    settings.camera.fov_degrees = 80;
    settings.samples_per_pixel = 64;
    builder.add_mesh(world, square(), moved_to(0, 0, -1) * scaling(100), grey);
    builder.add_mesh(tile, square(), {}, grey);
    builder.add_mesh(spare, ball(10, 7, 0.2), moved_to(50) * scaling(0.5), grey);
    builder.add_sphere(lantern, 0.1, {}, glow);
    builder.add_instance(world, tile, moved_to(-3));
  }

  Scene finish() {
    builder.keep_object(spare, 3);
    builder.keep_object(lantern, 3);
    return builder.finish();
  }

  /// Nested, moving, deforming and emitting things, of which some were packed before.
  void add_fair(SceneSink& sink) const {
    static const std::vector<Vec3f> waving{{-1, -1, 0}, {1, -1, 0},   {-1, 1, 0}, {1, 1, 0},
                                           {-1, -1, 0}, {1, -1, 0.5}, {-1, 1, 0}, {1, 1, 0.5}};
    const Appearance red{sink.add_material(DiffuseMaterial{{{0.8f, 0.1f, 0.1f}}}, "red")};
    const ObjectId stall = sink.add_object("stall");
    sink.add_mesh(stall, Mesh{.positions = waving, .indices = square().indices, .keys = 2}, scaling(0.5), red);
    sink.add_disk(stall, 0.1, moved_to(0, 0, 2) * Transform::rotate(180, {1, 0, 0}), glow);
    sink.add_instance(stall, lantern, moved_to(0.8, 0, 1));
    sink.add_instance(world, stall, moved_to(0, 2));
    sink.add_instance(world, stall, std::vector{moved_to(0, -2), moved_to(1, -2)});
    sink.add_instance(world, spare, moved_to(-47));
    sink.add_instance(world, tile, std::vector{moved_to(0), moved_to(0, 0, 1)});
    sink.add_sphere(world, 0.1, moved_to(-3, 2, 1), glow);
  }
};

ObjectId show_assembly(Scene& scene, const std::function<void(SceneSink&)>& fill) {
  Diagnostics findings;
  SceneEdit edit(scene);
  const ObjectId root = edit.add_assembly("fair", fill, findings);
  edit.add_instance(root, {});
  edit.commit();
  return root;
}

TEST(Assembly, KeptObjectsAreNeitherSeenNorShineUntilSomethingShowsThem) {
  Yard yard;
  Scene scene = yard.finish();
  EXPECT_EQ(hit_below(scene, 50).distance, 11);
  EXPECT_EQ(mean_of(render(scene, yard.settings).picture).mean(), 0);
  EXPECT_EQ(scene.summary().instanced.spheres, 0);
  EXPECT_EQ(scene.summary().unique.spheres, 1);

  SceneEdit edit(scene);
  edit.add_instance(yard.spare, {});
  edit.add_instance(yard.lantern, moved_to(0, 0, 6));
  edit.commit();
  EXPECT_LT(hit_below(scene, 50).distance, 10);
  EXPECT_GT(mean_of(render(scene, yard.settings).picture).mean(), 0);
}

TEST(Assembly, LooksAsTheSameThingsDoWhenImported) {
  Yard imported, assembled;
  imported.add_fair(imported.builder);
  const Scene whole = imported.finish();
  Scene scene = assembled.finish();
  show_assembly(scene, [&](SceneSink& sink) { assembled.add_fair(sink); });

  for (int column = 0; column < 27; ++column)
    for (int row = 0; row < 21; ++row)
      for (const float time : {0.1f, 0.8f}) {
        const double x = -4.05 + 0.3 * column, y = -3.05 + 0.3 * row;
        const RayHit expected = hit_below(whole, x, y, time), found = hit_below(scene, x, y, time);
        ASSERT_NEAR(found.distance, expected.distance, 1e-5) << x << " " << y;
        ASSERT_EQ(found.shape, expected.shape);
      }

  const Picture expected = render(whole, imported.settings).picture;
  EXPECT_GT(mean_of(expected).mean(), 0.01);
  EXPECT_EQ(share_different(render(scene, imported.settings).picture, expected, 1e-3f), 0);
}

TEST(Assembly, WhatIsInItCanBeFoundAndEdited) {
  Yard yard;
  Scene scene = yard.finish();
  const ObjectId root = show_assembly(scene, [&](SceneSink& sink) { yard.add_fair(sink); });
  const Outline outline(scene);
  const RayHit hit = hit_below(scene, -0.4, 2);
  const InstancePath stall = outline.path_of(hit.instance);
  ASSERT_EQ(stall.size(), 2);
  EXPECT_EQ(outline.name(root), "fair");
  EXPECT_EQ(outline.name(stall[1].object), "stall");
  EXPECT_EQ(scene.shape_name(hit.shape), "red");
  EXPECT_EQ(outline.shape(ShapeId{hit.shape}).object, stall[1].object);
  EXPECT_EQ(outline.shapes(stall[1].object).size(), 2);
  EXPECT_EQ(outline.lamps().size(), 3);

  SceneEdit edit(scene);
  edit.set_transform(stall, moved_to(20, 2));
  edit.commit();
  EXPECT_EQ(hit_below(scene, -0.4, 2).distance, 11);
  EXPECT_EQ(hit_below(scene, 19.6, 2).instance, hit.instance);
  edit.remove(ShapeId{hit.shape});
  for (const ShapeId lamp : outline.lamps()) edit.set_emission(lamp, {.radiance = {0, 0, 0}});
  edit.commit();
  EXPECT_EQ(hit_below(scene, 19.6, 2).distance, 11);
  EXPECT_EQ(mean_of(render(scene, yard.settings).picture).mean(), 0);
}

TEST(Assembly, AnObjectFarFromItsOriginStillTurnsAboutThat) {
  Stage stage;
  const ObjectId blade = stage.builder.add_object("blade");
  stage.builder.add_mesh(blade, square(), moved_to(100), stage.matte(0.5f));
  stage.builder.add_instance(world, blade, moved_to(0, 0, -50));
  Scene scene = stage.builder.finish();
  show_assembly(scene, [&](SceneSink& sink) {
    sink.add_instance(world, blade, std::vector{Transform{}, Transform::rotate(90, {0, 0, 1})});
  });
  EXPECT_NEAR(hit_below(scene, 70.7, 70.7).distance, 10, 1e-4);
}

TEST(Assembly, RemovingOneLeavesNoTraceAndItsRoomIsUsedAgain) {
  Yard yard;
  yard.builder.add_light(PointLight{.position = {0, 0, 3}});
  Scene scene = yard.finish();
  const Picture before = render(scene, yard.settings).picture;
  std::size_t first_line = 0;
  for (int round = 0; round < 20; ++round) {
    const ObjectId root = show_assembly(scene, [&](SceneSink& sink) { yard.add_fair(sink); });
    const std::size_t line = SceneLookup(scene.data()).object(root).packed.line;
    if (round == 0) first_line = line;
    EXPECT_EQ(line, first_line);
    SceneEdit edit(scene);
    edit.remove(root);
    edit.commit();
    EXPECT_THROW(Outline(scene).name(root), Error);
  }
  EXPECT_EQ(share_different(render(scene, yard.settings).picture, before, 1e-5f), 0);
}

TEST(Assembly, BadCallsSayWhyAndAddNothing) {
  const auto refuses = [](const char* words) { return ::testing::ThrowsMessage<Error>(::testing::HasSubstr(words)); };
  Yard yard;
  Scene scene = yard.builder.finish();  // It keeps nothing.
  SceneEdit edit(scene);
  const auto assemble = [&](const std::function<void(SceneSink&)>& fill) {
    return edit.add_assembly("part", fill, yard.diagnostics);
  };
  EXPECT_THAT([&] { assemble([&](SceneSink& sink) { yard.add_fair(sink); }); }, refuses("\"lantern\""));
  EXPECT_THAT([&] { assemble([&](SceneSink& sink) { sink.add_sphere(yard.tile, 1, {}, yard.grey); }); },
              refuses("closed"));
  EXPECT_THAT([&] { edit.remove(yard.tile); }, refuses("cannot be removed"));
  edit.commit();
  EXPECT_EQ(Outline(scene).material_count(), 2);
  EXPECT_EQ(Outline(scene).object_count(), 4);

  const ObjectId inner = assemble([&](SceneSink& sink) { sink.add_sphere(world, 1, {}, yard.grey); });
  const ObjectId outer = assemble([&](SceneSink& sink) { sink.add_instance(world, inner, moved_to(5)); });
  edit.add_instance(outer, {});
  EXPECT_THAT([&] { edit.remove(inner); }, refuses("removed first"));
  edit.commit();
  EXPECT_EQ(hit_below(scene, 5).distance, 9);
}

TEST(Assembly, ShadowsPassAMaterialThatComesToLetThem) {
  Stage stage;
  stage.builder.add_light(DistantLight{.towards_light = {0, 0, 1}});
  stage.builder.add_mesh(world, square(), scaling(100), stage.matte(0.5f));
  stage.settings.max_depth = 1;
  Scene scene = stage.builder.finish();
  MaterialId roof{};
  show_assembly(scene, [&](SceneSink& sink) {
    roof = sink.add_material(DiffuseMaterial{}, "roof");
    sink.add_mesh(world, square(), moved_to(0, 0, 6) * scaling(100), {roof});
  });
  EXPECT_EQ(mean_of(render(scene, stage.settings).picture).mean(), 0);
  SceneEdit edit(scene);
  edit.set_material(roof, DielectricMaterial{.passes_shadows = true});
  edit.commit();
  EXPECT_GT(mean_of(render(scene, stage.settings).picture).mean(), 0.1);
}

}  // namespace
}  // namespace motu::testing
