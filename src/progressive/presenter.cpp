#include "progressive/presenter.h"

#include "render/fill_pixels.h"
#include "render/heat_map.h"
#include "render/metadata.h"
#include "scene/scene_data.h"

namespace motu {
namespace {

/// Of a whole frame: the values under the centre of pixel (x, y) of another size.
const float* nearest(const std::vector<float>& values, int channels, const Picture& from, std::size_t x, std::size_t y,
                     std::size_t width, std::size_t height) {
  const std::size_t column = (2 * x + 1) * from.width / (2 * width), row = (2 * y + 1) * from.height / (2 * height);
  return &values[(row * from.width + column) * channels];
}

/// The whole frame: `region` where it has pixels, and elsewhere `backdrop`, enlarged.
Picture over_backdrop(const Picture& region, const Picture& backdrop, const std::stop_token& stop) {
  Picture whole{region.width, region.height, {0, 0, region.width, region.height}};
  whole.metadata = region.metadata;
  const PixelBox& box = region.window;
  const auto join = [&](const std::vector<float>& inside, const std::vector<float>& outside, int channels,
                        std::vector<float>& joined) {
    fill_pixels(joined, pixel_count(whole.window), channels, stop, [&](std::size_t pixel, float* to) {
      const int x = static_cast<int>(pixel) % whole.width, y = static_cast<int>(pixel) / whole.width;
      const bool is_inside = x >= box.x0 && x < box.x1 && y >= box.y0 && y < box.y1;
      std::copy_n(is_inside ? &inside[static_cast<std::size_t>((y - box.y0) * box.width() + x - box.x0) * channels]
                            : nearest(outside, channels, backdrop, x, y, whole.width, whole.height),
                  channels, to);
    });
  };
  join(region.rgba, backdrop.rgba, 4, whole.rgba);
  if (!region.noisy.empty()) join(region.noisy, backdrop.rgba, 4, whole.noisy);
  for (const auto& [aov, layer] : region.layers)
    join(layer.values, backdrop.layers.at(aov).values, channel_count(aov), whole.layers[aov].values);
  return whole;
}

/// Few enough pixels to fit a scale to in no time. Those of a sampled layer are means of 16, so that a first frame
/// spreads as the finished picture will.
Picture thumbnail_for_scale(Aov shown, const Picture& picture) {
  constexpr std::size_t side = 48;
  const std::size_t block = is_sampled(shown) ? 4 : 1;
  Picture thumbnail;
  for (const Aov aov : layers_to_show(shown)) {
    const int channels = channel_count(aov);
    std::vector<float>& means = thumbnail.layers[aov].values;
    means.resize(side * side * channels);
    for (std::size_t y = 0; y < side * block; ++y) {
      for (std::size_t x = 0; x < side * block; ++x) {
        const float* value =
            nearest(picture.layers.at(aov).values, channels, picture, x, y, side * block, side * block);
        for (int channel = 0; channel < channels; ++channel)
          means[(y / block * side + x / block) * channels + channel] += value[channel] / (block * block);
      }
    }
  }
  return thumbnail;
}

}  // namespace

const ColorScale& Presenter::scale_for(const Show& show, const Picture& picture) {
  if (show.range || !has_scale(show.aov)) {
    scale_ = {show.range.value_or(Show::Range{})};
    scale_of_.reset();
  } else if (!is_fitted_ || scale_of_ != show.aov) {
    const ColorScale fitted = fit_scale(show.aov, thumbnail_for_scale(show.aov, picture));
    // Costs are noisy, and are compared from one view to the next, so their scale stays while it is about right.
    const bool stays = show.aov == Aov::cost && scale_of_ == show.aov && fitted[0].high > 0.5f * scale_[0].high &&
                       fitted[0].high < 1.4f * scale_[0].high;
    if (!stays) scale_ = fitted;
    scale_of_ = show.aov;
    is_fitted_ = true;
  }
  return scale_;
}

ProgressiveFrame Presenter::present(const View& view, Picture& traced, const RenderStats& stats,
                                    const std::stop_token& stop) {
  const RenderSettings& settings = view.settings;
  if (traced.window != PixelBox{0, 0, traced.width, traced.height}) traced = over_backdrop(traced, backdrop_, stop);
  ProgressiveFrame frame{.is_coarse = traced.width != settings.width || traced.height != settings.height,
                         .reused_hits = stats.reused_hits > 0,
                         .stats = stats,
                         .warnings = view.scene.data().textures->failures()};
  if (const std::optional<Show>& show = settings.show) {
    const ColorScale& scale = scale_for(*show, traced);
    draw_layer(show->aov, scale, settings.transparent, traced, stop);
    // Enlarged with a coarse frame, it would cover much of the window.
    if (show->aov == Aov::cost && !frame.is_coarse) draw_legend(scale[0], traced);
    if (has_range(show->aov)) frame.shown_range = scale[0];
  }
  std::erase_if(traced.layers,
                [&](const auto& layer) { return !is_sampled(layer.first) || !settings.layers.contains(layer.first); });
  traced.metadata.merge(metadata_of(settings, {.stats = stats, .shown_range = frame.shown_range}));
  frame.picture = std::make_shared<const Picture>(std::move(traced));
  return frame;
}

}  // namespace motu
