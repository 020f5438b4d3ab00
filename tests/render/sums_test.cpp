// Saving a render's sums, and going on from them.
#include <gtest/gtest.h>

#include "motu/film_sums.h"
#include "render/garden.h"

namespace motu::testing {
namespace {

struct Saved {
  RenderResult result;
  FilmSums sums;
};

Saved render_and_save(const View& view, const FilmSums* start = nullptr, const RenderProgress& progress = {}) {
  Saved saved;
  saved.result =
      render(view.scene, view.settings, progress, {start, [&](FilmSums sums) { saved.sums = std::move(sums); }});
  return saved;
}

TEST(Sums, ARenderThatIsCancelledWithinAPassGoesOnToTheSameBits) {
  const ThreadLimit one(1);
  for (const Filter::Kind kind : {Filter::Kind::gaussian, Filter::Kind::mitchell}) {
    View view = Garden::view();
    view.settings.filter.kind = kind;
    view.settings.samples_per_pixel = 24;
    view.settings.crop = {3, 5, 98, 66};
    view.settings.layers = {Aov::albedo};
    const Picture whole = rendered(view);

    const Saved part = render_and_save(view, nullptr, [](double share) { return share < 0.4; });
    ASSERT_TRUE(part.result.cancelled);
    ASSERT_LT(part.sums.least_samples(), part.sums.most_samples());
    EXPECT_EQ(develop(part.sums, view.settings).rgba, part.result.picture.rgba);

    const Saved rest = render_and_save(view, &part.sums);
    EXPECT_EQ(rest.result.picture.rgba, whole.rgba);
    EXPECT_EQ(rest.result.picture.layers.at(Aov::albedo).values, whole.layers.at(Aov::albedo).values);
    EXPECT_EQ(rest.result.stats.resumed_samples, part.sums.least_samples());
    EXPECT_EQ(rest.sums.least_samples(), 24);
    EXPECT_EQ(render_and_save(view, &rest.sums).result.stats.rays, 0) << "nothing is left to trace";
  }
}

TEST(Sums, LayersThatAreNoLongerWantedStayComplete) {
  View view = Garden::view();
  view.settings.layers = {Aov::normal};
  const Picture whole = rendered(view);
  View plain = view;
  view.settings.samples_per_pixel = 2;
  plain.settings.layers.clear();
  const Saved first = render_and_save(view), second = render_and_save(plain, &first.sums);
  EXPECT_TRUE(second.result.picture.layers.empty());
  EXPECT_EQ(develop(second.sums, view.settings).layers.at(Aov::normal).values, whole.layers.at(Aov::normal).values);
}

TEST(Sums, ThoseOfOtherSettingsAreRefused) {
  const View view = Garden::view();
  const FilmSums sums = render_and_save(view).sums;
  const auto refuses = [&](const std::function<void(RenderSettings&)>& change) {
    View other = view;
    change(other.settings);
    EXPECT_THROW(render_and_save(other, &sums), Error);
  };
  refuses([](RenderSettings& settings) { settings.crop = {0, 0, 50, 50}; });
  refuses([](RenderSettings& settings) { settings.filter.kind = Filter::Kind::sinc; });
  refuses([](RenderSettings& settings) { settings.layers = {Aov::albedo}; });
}

}  // namespace
}  // namespace motu::testing
