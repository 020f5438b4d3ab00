#include "motu/scene_edit.h"
#include "progressive/accumulator.h"
#include "progressive/watcher.h"

namespace motu::testing {
namespace {

/// Returns whether it cannot have changed what the camera hits.
bool edit_at_random(Scene& scene, Rng& rng) {
  const Rgb color{rng.next(), rng.next(), rng.next()};
  const auto one_of = [&](int count) { return static_cast<std::uint32_t>(rng.next() * static_cast<float>(count)); };
  const std::uint32_t kind = one_of(9), which = one_of(4);
  SceneEdit edit(scene);
  if (kind == 0) edit.set_material(MaterialId(which), DiffuseMaterial{{color}});
  if (kind == 1) edit.set_material(MaterialId(which), DielectricMaterial{.passes_shadows = rng.next() < 0.5f});
  if (kind == 2) edit.set_light(Garden::bulb, PointLight{random_point(rng, 3), color * 9});
  if (kind == 3) edit.set_light(Garden::sky, EnvironmentLight{color});
  if (kind == 4) edit.set_material(ShapeId{which}, MaterialId(one_of(4)));
  if (kind == 5) edit.set_texture(Garden::holes, CheckerTexture{{color}, {{0, 0, 0}}, {{3, 5}}});
  if (kind == 6) edit.set_visibility(ShapeId{which}, {.camera = rng.next() < 0.5f});
  if (kind == 7) edit.set_transform({{ObjectId{3}, 0}}, Transform::translate(random_point(rng, 0.5f)));
  if (kind == 8) edit.add_shape({{Sphere{0.2}, Transform::translate(random_point(rng, 1))}, {MaterialId(which)}});
  edit.commit();
  return kind < 4;
}

class FirstHitCache : public OnEachTarget {};

TEST_P(FirstHitCache, ChangesNoBitOverASequenceOfEdits) {
  View view = Garden::view();
  view.settings.target = GetParam();
  view.settings.samples_per_pixel = 2;
  view.settings.layers = {Aov::cost, Aov::albedo};
  Watcher with(always_coarse, true), without(always_coarse, false);
  for (const auto& frame : with.watch(view)) EXPECT_FALSE(frame->reused_hits);

  Rng rng(static_cast<std::uint32_t>(GetParam()));
  for (int step = 0; step < 30; ++step) {
    SCOPED_TRACE(step);
    const std::uint64_t sight = view.scene.sight_version();
    const bool must_reuse = edit_at_random(view.scene, rng), may_reuse = view.scene.sight_version() == sight;
    ASSERT_TRUE(may_reuse || !must_reuse);
    const Frames cached = with.watch(view), traced = without.watch(view);
    ASSERT_EQ(cached.size(), traced.size());
    for (std::size_t i = 0; i < cached.size(); ++i) {
      const Picture &a = *cached[i]->picture, &b = *traced[i]->picture;
      ASSERT_EQ(a.rgba, b.rgba);
      for (const Aov aov : view.settings.layers) ASSERT_EQ(a.layers.at(aov).values, b.layers.at(aov).values);
      const RenderStats& stats = cached[i]->stats;
      EXPECT_EQ(stats.reused_hits, may_reuse && stats.samples_per_pixel == 1 ? a.width * a.height : 0);
      EXPECT_EQ(stats.rays + stats.reused_hits, traced[i]->stats.rays);
    }
    ASSERT_EQ(cached.back()->picture->rgba, rendered(view).rgba);
  }
}

TEST_P(FirstHitCache, KeepsWhatACancelledPassFound) {
  View view = Garden::view();
  view.settings.target = GetParam();
  view.settings.width = view.settings.height = 200;
  view.settings.crop = {7, 9, 190, 181};
  view.settings.samples_per_pixel = 1;
  view.settings.layers = {Aov::cost};
  const ThreadLimit limit(1);
  const ProgressiveRenderer::Options options;
  Accumulator accumulator(options);
  const auto until = [&](double end) {
    std::stop_source stop;
    return accumulator.run_pass(1,
                                {[&](double share) { return share < end || stop.request_stop(); }, stop.get_token()});
  };
  accumulator.turn_to(view.scene, view.settings);
  ASSERT_LT(until(0.3), 1);

  SceneEdit edit(view.scene);
  edit.set_light(Garden::sky, EnvironmentLight{{2, 1, 0}});
  edit.commit();
  accumulator.turn_to(view.scene, view.settings);
  ASSERT_LT(until(0.1), 1);
  ASSERT_EQ(until(2), 1);
  EXPECT_GT(accumulator.stats().reused_hits, 183 * 172 * 0.3);
  EXPECT_LT(accumulator.stats().reused_hits, 183 * 172 * 0.9);
  const Picture picture = accumulator.finish({{Aov::cost}}, {}).picture, expected = rendered(view);
  EXPECT_EQ(picture.rgba, expected.rgba);
  EXPECT_EQ(picture.layers.at(Aov::cost).values, expected.layers.at(Aov::cost).values);
}

MOTU_INSTANTIATE_ON_TARGETS(FirstHitCache, Target::scalar, Target::portable, Target::avx2, Target::avx512);

}  // namespace
}  // namespace motu::testing
