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
      Pixel& stored = pixels_[static_cast<std::size_t>(y - window_.y0) * window_.width() + (x - window_.x0)];
      Pixel pixel = stored;
      for (const Sample& sample : samples.first(batch.sample_count)) {
        const auto [r, g, b] = sample.radiance;
        const float peak = std::max({r, g, b});
        const double weight = peak > clamp_ ? sample.weight * double{clamp_} / peak : sample.weight;
        // Absurdly bright lights can overflow a float; one such sample must not spoil its pixel.
        if (std::isfinite(double{r} + g + b)) pixel.radiance += sample.radiance.as<double>() * weight;
        pixel.alpha += sample.alpha * sample.weight;
        pixel.weight += sample.weight;
      }
      pixel.samples += batch.sample_count;
      stored = pixel;
      samples = samples.subspan(batch.sample_count);
    }
  }
}

Picture Film::picture() const {
  Picture picture{width_, height_, window_, {}};
  picture.rgba.reserve(4 * pixels_.size());
  for (const Pixel& pixel : pixels_) {
    // A few samples of a filter with negative lobes can cancel.
    const double weight = pixel.weight != 0 ? pixel.weight : std::max(pixel.samples, 1);
    constexpr double largest = std::numeric_limits<float>::max();
    for (int channel = 0; channel < 3; ++channel) {
      picture.rgba.push_back(
          static_cast<float>(std::clamp(pixel.radiance[channel] * scale_ / weight, -largest, largest)));
    }
    picture.rgba.push_back(static_cast<float>(std::clamp(pixel.alpha / weight, 0., 1.)));
  }
  return picture;
}

}  // namespace motu
