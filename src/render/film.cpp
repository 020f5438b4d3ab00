#include "render/film.h"

#include <algorithm>

namespace motu {

Film::Film(const RenderSettings& settings)
    : width_(settings.width),
      height_(settings.height),
      window_(settings.crop.value_or(PixelBox{0, 0, width_, height_})),
      clamp_(settings.clamp),
      scale_(settings.film_scale),
      pixels_(static_cast<std::size_t>(window_.width()) * window_.height()) {}

void Film::add(const Batch& batch, std::span<const Sample> samples) {
  for (int y = batch.pixels.y0; y < batch.pixels.y1; ++y) {
    for (int x = batch.pixels.x0; x < batch.pixels.x1; ++x) {
      Pixel& pixel = pixels_[static_cast<std::size_t>(y - window_.y0) * window_.width() + (x - window_.x0)];
      for (const Sample& sample : samples.first(batch.sample_count)) {
        Sums& sums = pixel[sample.weight < 0];
        sums.alpha += sample.alpha;
        ++sums.samples;
        const auto [r, g, b] = sample.radiance;
        // Absurdly bright lights can overflow a float; one such sample must not spoil its pixel.
        if (!std::isfinite(double{r} + g + b)) {
          ++dropped_samples_;
          continue;
        }
        const float peak = std::max({r, g, b});
        sums.radiance += sample.radiance.as<double>() * (peak > clamp_ ? double{clamp_} / peak : 1.);
      }
      samples = samples.subspan(batch.sample_count);
    }
  }
}

Picture Film::picture() const {
  Picture picture{width_, height_, window_, {}};
  picture.rgba.reserve(4 * pixels_.size());
  for (const auto& [positive, negative] : pixels_) {
    // The weights of a few samples can cancel or worse; their plain mean is then the best that there is.
    const int sign = positive.samples > negative.samples ? -1 : 1;
    const double weight = std::max(positive.samples + sign * negative.samples, 1);
    const Vec3d radiance = positive.radiance + negative.radiance * sign;
    constexpr double largest = std::numeric_limits<float>::max();
    for (int channel = 0; channel < 3; ++channel) {
      picture.rgba.push_back(static_cast<float>(std::clamp(radiance[channel] * scale_ / weight, -largest, largest)));
    }
    picture.rgba.push_back(static_cast<float>(std::clamp((positive.alpha + sign * negative.alpha) / weight, 0., 1.)));
  }
  return picture;
}

}  // namespace motu
