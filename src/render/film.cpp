#include "render/film.h"

#include <algorithm>

#include "render/fill_pixels.h"

namespace motu {
namespace {

bool is_finite(const Vec3f& v) { return std::isfinite(double{v.x} + v.y + v.z); }

void store_clamped(float* to, const Vec3d& v, double low, double high) {
  for (int axis = 0; axis < 3; ++axis) to[axis] = static_cast<float>(std::clamp(v[axis], low, high));
}

}  // namespace

bool needs_details(const RenderSettings& settings) { return std::ranges::any_of(settings.layers, is_sampled); }

Film::Film(const RenderSettings& settings) {
  reset(settings);
  tbb::parallel_for(window_.y0, window_.y1, [&](int y) { clear({window_.x0, y, window_.x1, y + 1}); });
}

void Film::reset(const RenderSettings& settings) {
  window_ = settings.window();
  clamp_ = settings.clamp;
  scale_ = settings.brightness();
  dropped_samples_ = 0;
  const bool has_negative_lobes =
      settings.filter.kind == Filter::Kind::mitchell || settings.filter.kind == Filter::Kind::sinc;
  pixels_.resize(pixel_count(window_));
  details_[0].resize(needs_details(settings) ? pixels_.size() : 0);
  details_[1].resize(has_negative_lobes ? details_[0].size() : 0);
}

std::size_t Film::index_of(int x, int y) const {
  return static_cast<std::size_t>(y - window_.y0) * window_.width() + (x - window_.x0);
}

void Film::clear(const PixelBox& pixels) {
  for (int y = pixels.y0; y < pixels.y1; ++y) {
    std::fill_n(&pixels_[index_of(pixels.x0, y)], pixels.width(), Pixel{});
    for (Buffer<DetailSums>& lobe : details_)
      if (!lobe.empty()) std::fill_n(&lobe[index_of(pixels.x0, y)], pixels.width(), DetailSums{});
  }
}

void Film::add(const Batch& batch, std::span<const Sample> samples, std::span<const SampleDetail> details) {
  std::size_t first = 0;
  for (int y = batch.pixels.y0; y < batch.pixels.y1; ++y) {
    for (int x = batch.pixels.x0; x < batch.pixels.x1; ++x, first += batch.sample_count) {
      const std::size_t pixel = index_of(x, y);
      for (const Sample& sample : samples.subspan(first, batch.sample_count))
        add_light(pixels_[pixel][sample.weight < 0], sample);
      if (details.empty()) continue;
      for (std::size_t i = first; i < first + batch.sample_count; ++i) {
        DetailSums& sums = details_[samples[i].weight < 0 && !details_[1].empty()][pixel];
        sums.cost += details[i].cost;
        if (samples[i].alpha == 0) continue;  // Premultiplied, like the colours.
        if (is_finite(details[i].albedo)) sums.albedo += details[i].albedo.as<double>();
        if (is_finite(details[i].normal)) sums.normal += details[i].normal.as<double>();
      }
    }
  }
}

void Film::add_light(Sums& sums, const Sample& sample) {
  sums.alpha += sample.alpha;
  ++sums.samples;
  // Absurdly bright lights can overflow a float; one such sample must not spoil its pixel.
  if (!is_finite(sample.radiance)) {
    ++dropped_samples_;
    return;
  }
  const float peak = std::max({sample.radiance.x, sample.radiance.y, sample.radiance.z});
  sums.radiance += sample.radiance.as<double>() * (peak > clamp_ ? double{clamp_} / peak : 1.);
}

void Film::develop(const std::set<Aov>& layers, Picture& picture, const std::stop_token& stop) const {
  const auto mean = [&]<class T>(std::size_t pixel, const T& added, const T& in_negative_lobes, double scale = 1) -> T {
    const auto& [positive, negative] = pixels_[pixel];
    // The weights of a few samples can cancel or worse; their plain mean is then the best that there is.
    const double sign = positive.samples > negative.samples ? -1 : 1;
    const double weight = std::max(positive.samples + sign * negative.samples, 1.);
    const T sum = (added + in_negative_lobes * sign) * scale;
    if constexpr (std::is_same_v<T, double>) {
      return sum / weight;
    } else {
      return sum / Vec3d{weight, weight, weight};
    }
  };
  fill_pixels(picture.rgba, pixels_.size(), 4, stop, [&](std::size_t pixel, float* to) {
    const auto& [positive, negative] = pixels_[pixel];
    constexpr double largest = std::numeric_limits<float>::max();
    store_clamped(to, mean(pixel, positive.radiance, negative.radiance, scale_), -largest, largest);
    to[3] = static_cast<float>(std::clamp(mean(pixel, 1. * positive.alpha, 1. * negative.alpha), 0., 1.));
  });

  for (const Aov aov : layers) {
    if (!is_sampled(aov)) continue;
    fill_pixels(
        picture.layers[aov].values, pixels_.size(), channel_count(aov), stop, [&](std::size_t pixel, float* to) {
          const DetailSums &plus = details_[0][pixel], minus = details_[1].empty() ? DetailSums{} : details_[1][pixel];
          const int samples = pixels_[pixel][0].samples + pixels_[pixel][1].samples;
          if (aov == Aov::albedo) store_clamped(to, mean(pixel, plus.albedo, minus.albedo), 0, 1);
          if (aov == Aov::normal) store_clamped(to, mean(pixel, plus.normal, minus.normal), -1, 1);
          if (aov == Aov::cost) *to = static_cast<float>((plus.cost + minus.cost) / std::max(samples, 1));
        });
  }
}

}  // namespace motu
