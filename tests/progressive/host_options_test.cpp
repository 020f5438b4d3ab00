// What a host that wants the finished picture soonest, with depth and ids, asks for.
#include <gtest/gtest.h>

#include "progressive/watcher.h"

namespace motu::testing {
namespace {

TEST(HostOptions, LongPassesEndAtPowersOfTwoAndGiveTheSameBits) {
  View view = Garden::view();
  view.settings.samples_per_pixel = 21;
  Watcher watcher({.frame_seconds = never_coarse, .longest_pass_seconds = 1e6, .records_every_layer = false});
  const Frames frames = watcher.watch(view);
  std::vector<int> samples;
  for (const auto& frame : frames) samples.push_back(frame->stats.samples_per_pixel);
  EXPECT_EQ(samples, (std::vector{1, 2, 4, 8, 16, 21}));
  EXPECT_TRUE(watcher.samples_without_frames().empty());
  EXPECT_EQ(frames.back()->picture->rgba, rendered(view).rgba);

  view.settings.layers = {Aov::albedo};
  EXPECT_EQ(watcher.watch(view).back()->picture->layers.at(Aov::albedo).values,
            rendered(view).layers.at(Aov::albedo).values);
}

TEST(HostOptions, PicksOfTheFullSizeComeBeforeTheFinalFrame) {
  for (const double frame_seconds : {always_coarse, never_coarse}) {
    View view = Garden::view();
    view.settings.samples_per_pixel = 1;
    view.wants_picks = true;
    std::shared_ptr<const PickMap> latest, at_final_frame;
    Watcher watcher({.frame_seconds = frame_seconds, .on_picks = [&](const auto& picks) { latest = picks; }},
                    [&](const ProgressiveFrame& frame) { at_final_frame = frame.is_final ? latest : nullptr; });
    watcher.watch(view);
    ASSERT_TRUE(at_final_frame);
    view.settings.layers = {Aov::depth};
    std::vector<float> depths;
    for (const Pick& pick : at_final_frame->pixels) depths.push_back(static_cast<float>(pick.depth));
    EXPECT_EQ(depths, rendered(view).layers.at(Aov::depth).values);
  }
}

}  // namespace
}  // namespace motu::testing
