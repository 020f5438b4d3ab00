// Whole pictures through the distributed frame buffer.
#include <gtest/gtest.h>

#include "cluster/frame/local_farm.h"
#include "motu/denoiser.h"
#include "motu/film_sums.h"
#include "motu/scene_edit.h"

namespace motu::testing {
namespace {

View garden(int samples) {
  View view = Garden::view();
  view.settings.width = 150;
  view.settings.height = 100;
  view.settings.samples_per_pixel = samples;
  return view;
}

/// Calls `event` once, when that share of the render is done.
RenderProgress at_share(double when, std::function<void()> event) {
  return [when, event = std::move(event)](double share) mutable {
    if (share >= when && event) std::exchange(event, nullptr)();
    return true;
  };
}

TEST(Farm, AnyNumberOfRanksGivesTheBitsOfOneProcess) {
  View view = garden(9);
  view.settings.filter.kind = Filter::Kind::mitchell;
  view.settings.crop = {7, 3, 148, 97};
  view.settings.layers = {Aov::albedo, Aov::normal, Aov::depth};
  const RenderResult alone = render(view.scene, view.settings);
  for (const int size : {1, 2, 3, 5}) {
    LocalFarm farm(size, view.scene);
    const RenderResult spread = farm.render(view);
    EXPECT_EQ(spread.picture.rgba, alone.picture.rgba) << size;
    for (const auto& [aov, layer] : alone.picture.layers) EXPECT_EQ(spread.picture.layers.at(aov).values, layer.values);
    EXPECT_EQ(spread.picture.metadata, alone.picture.metadata);
    EXPECT_GE(spread.stats.rays, alone.stats.rays) << "those of all ranks count";
    for (int rank = 1; rank < size; ++rank) EXPECT_GT(farm.ranks.bytes_sent(rank), 10'000) << "it took no part";
  }
}

TEST(Farm, RanksThatDieOrStallCostOnlyTime) {
  const View view = garden(96);
  const Picture alone = rendered(view);
  LocalFarm farm(4, view.scene);
  int events = 0;
  const RenderProgress kill = at_share(0.1, [&] { ++events, farm.ranks.kill(1); });
  const RenderProgress stall = at_share(0.3, [&] { ++events, farm.ranks.stall(3); });
  const RenderResult result = farm.render(view, [&](double share) { return kill(share) && stall(share); });
  ASSERT_EQ(events, 2);
  EXPECT_EQ(result.picture.rgba, alone.rgba);

  // What the stalled one still had to say is late, and harms no later picture. It is then put to work again.
  farm.ranks.resume(3);
  const std::size_t before = farm.ranks.bytes_sent(3);
  EXPECT_TRUE(eventually([&] {
    EXPECT_EQ(farm.render(view).picture.rgba, alone.rgba);
    return farm.ranks.bytes_sent(3) > before + 1'000'000;
  }));
}

TEST(Farm, AnOwnerThatIsLostAfterTheLastSampleIsReplaced) {
  const View view = garden(6);
  LocalFarm farm(3, view.scene);
  const std::shared_ptr<FarmBuffer> buffer = farm.farm().begin(view.scene, view.settings, nullptr);
  ASSERT_TRUE(buffer->sample(6, 6, {}));
  farm.ranks.stall(2);
  EXPECT_EQ(buffer->finish({}, {}).value().picture.rgba, rendered(view).rgba);
}

TEST(Farm, AnInterruptKeepsTheHeadsOwnSamplesThoughAnOwnerHasJustBeenLost) {
  const View view = garden(1 << 20);
  LocalFarm farm(2, view.scene);
  const std::shared_ptr<FarmBuffer> buffer = farm.farm().begin(view.scene, view.settings, nullptr);
  ASSERT_TRUE(buffer->sample(4, 4, {}));
  farm.ranks.kill(1);
  ASSERT_TRUE(eventually([&] { return farm.ranks[0].standing(1) == cluster::Switchboard::Standing::dead; }));
  ASSERT_FALSE(buffer->sample(1 << 20, 1 << 20, {[](double) { return false; }}));
  EXPECT_GE(buffer->sums().samples(0), 4);
}

TEST(Farm, SumsPassBetweenAnyNumbersOfRanks) {
  const View view = garden(96);
  FilmSums sums;
  const auto run_until = [&](double end, Farm* farm) {
    const FilmSums start = sums;
    return render(view.scene, view.settings, [&](double share) { return share < end; },
                  {.start = start.light[0].empty() ? nullptr : &start,
                   .save = [&](FilmSums saved) { sums = std::move(saved); },
                   .farm = farm});
  };
  ASSERT_TRUE(run_until(0.2, nullptr).cancelled);
  ASSERT_LT(sums.least_samples(), sums.most_samples());
  const RenderResult part = run_until(0.5, &LocalFarm(3, view.scene).farm());
  ASSERT_TRUE(part.cancelled);
  EXPECT_EQ(part.stats.samples_per_pixel, sums.least_samples());
  EXPECT_EQ(part.picture.rgba, develop(sums, view.settings).rgba);

  const Picture alone = rendered(view);
  EXPECT_EQ(run_until(2, &LocalFarm(2, view.scene).farm()).picture.rgba, alone.rgba);
  EXPECT_EQ(develop(sums, view.settings).rgba, alone.rgba);
}

TEST(Farm, ATimeLimitLeavesAnEvenPicture) {
  View view = garden(1 << 20);
  view.settings.time_limit = 0.3;
  const RenderResult limited = LocalFarm(3, view.scene).render(view);
  view.settings.samples_per_pixel = limited.stats.samples_per_pixel;
  view.settings.time_limit = RenderSettings().time_limit;
  EXPECT_EQ(limited.picture.rgba, rendered(view).rgba);
}

TEST(Farm, OwnersDenoiseTheirRegionsWithoutSeams) {
  View view = garden(2);
  view.settings.width = 480;  // Wide enough that no region's surroundings are all of it.
  view.settings.height = 64;
  view.settings.camera.fov_axis = Camera::FovAxis::horizontal;
  view.settings.for_denoising = view.settings.transparent = true;
  Denoiser denoiser;
  RenderResult alone = render(view.scene, view.settings);
  ASSERT_TRUE(denoiser.denoise(alone.denoiser_input.value(), alone.picture));

  LocalFarm farm(3, view.scene);
  RenderResult spread = farm.render(view);
  spread.denoiser_input.value().surroundings = {};  // So only the owners can do it.
  ASSERT_TRUE(denoiser.denoise(*spread.denoiser_input, spread.picture));
  EXPECT_EQ(spread.picture.noisy, alone.picture.noisy);
  ASSERT_GT(share_different(alone.picture, {.rgba = alone.picture.noisy}, 0.01f), 0.2);
  EXPECT_EQ(share_different(spread.picture, alone.picture, 0.01f), 0);
}

TEST(Farm, AFailureOnAnyRankEndsTheRender) {
  const View view = garden(1 << 20);
  LocalFarm farm(3, view.scene);
  EXPECT_THROW(farm.render(view, at_share(0, [&] { farm.ranks[2].fail(std::make_exception_ptr(Error("no"))); })),
               Error);
}

TEST(Farm, AProgressiveViewEndsOnTheBitsOfARenderAfterAnEdit) {
  View view = garden(12);
  LocalFarm farm(3, view.scene);
  Watcher watcher({.frame_seconds = always_coarse, .longest_pass_seconds = 1, .farm = &farm.farm()});
  view.look = ScreenLook{1};
  const Frames frames = watcher.watch(view);
  EXPECT_EQ(frames.back()->picture->rgba, rendered(view).rgba);
  EXPECT_FALSE(frames.back()->jpeg);
  ASSERT_GT(frames.size(), 4);
  for (const auto& frame : std::span(frames).first(frames.size() - 1)) {
    ASSERT_TRUE(frame->jpeg);
    EXPECT_EQ(frame->look, view.look);
    EXPECT_TRUE(frame->picture->rgba.empty());
  }

  SceneEdit edit(view.scene);
  edit.set_material(MaterialId{Garden::floor}, DiffuseMaterial{{{0.9f, 0.1f, 0.1f}}});
  edit.commit();
  farm.add(view.scene);
  EXPECT_EQ(watcher.watch(view).back()->picture->rgba, rendered(view).rgba);
}

TEST(Farm, NoFrameMixesTwoVersionsOfTheScene) {
  Stage stage;
  stage.builder.add_light(EnvironmentLight{});
  View view{stage.builder.finish(), stage.settings};
  view.settings.width = view.settings.height = 128;
  view.settings.samples_per_pixel = 64;
  LocalFarm farm(4, view.scene);
  Watcher watcher({.frame_seconds = never_coarse, .farm = &farm.farm()});
  Frames frames;
  for (view.tag = 1; view.tag <= 30; ++view.tag) {
    SceneEdit edit(view.scene);
    edit.set_light(LightId{0}, EnvironmentLight{Rgb{1, 1, 1} * static_cast<float>(view.tag)});
    edit.commit();
    farm.add(view.scene);
    watcher.renderer.show(view);
    // Samples of this version are then under way on all ranks.
    std::ranges::copy(watcher.frames_until([&](const ProgressiveFrame& frame) {
      return frame.tag == view.tag && frame.stats.samples_per_pixel > 1;
    }),
                      std::back_inserter(frames));
  }
  for (const auto& frame : frames) {
    const RunningMean mean = mean_of(*frame->picture);
    EXPECT_EQ(mean.mean(), frame->tag);
    EXPECT_EQ(mean.standard_error(), 0);
  }
}

TEST(Farm, AProgressiveViewIsDenoisedByTheOwners) {
  View view = garden(4);
  view.settings.for_denoising = true;
  const Picture alone = *Watcher().watch(view).back()->picture;
  LocalFarm farm(2, view.scene);
  Watcher watcher({.frame_seconds = always_coarse, .farm = &farm.farm()});
  view.look = ScreenLook{};
  const auto last = watcher.watch(view).back();
  EXPECT_TRUE(last->is_denoised);
  EXPECT_EQ(last->picture->noisy, alone.noisy);
  // The two measure the exposure for the network each in its own way.
  EXPECT_LT(share_different(*last->picture, alone, 0.05f), 0.02);
  EXPECT_GT(share_different(*last->picture, {.rgba = alone.noisy}, 0.05f), 0.1);
}

}  // namespace
}  // namespace motu::testing
