#include "render/film.h"

#include <algorithm>
#include <ranges>

#include "render/fill_pixels.h"

namespace motu {
namespace {

bool is_finite(const Vec3f& v) { return std::isfinite(double{v.x} + v.y + v.z); }

void store_clamped(float* to, const Vec3d& v, double low, double high) {
  for (int axis = 0; axis < 3; ++axis) to[axis] = static_cast<float>(std::clamp(v[axis], low, high));
}

auto counts_of(const FilmSums& sums) {
  return std::views::iota(std::size_t{0}, sums.light[0].size()) |
         std::views::transform([&sums](std::size_t pixel) { return sums.samples(pixel); });
}

}  // namespace

bool needs_details(const RenderSettings& settings) { return std::ranges::any_of(settings.layers, is_sampled); }

bool has_negative_lobes(const Filter& filter) {
  return filter.kind == Filter::Kind::mitchell || filter.kind == Filter::Kind::sinc;
}

int FilmSums::least_samples() const { return std::ranges::min(counts_of(*this)); }
int FilmSums::most_samples() const { return std::ranges::max(counts_of(*this)); }

Picture develop(const FilmSums& sums, const RenderSettings& settings) {
  const bool has_details = !sums.details[0].empty();
  Film film;
  film.reset(
      {0, settings.brightness(), !sums.light[1].empty(), has_details, settings.film_colors, settings.bake.has_value()},
      sums.window);
  film.write(sums);
  Picture picture{settings.width, settings.height, sums.window};
  film.develop(has_details ? settings.layers : std::set<Aov>{}, picture);
  return picture;
}

Film::Format Film::Format::of(const RenderSettings& settings) {
  return {settings.clamp,          settings.brightness(), settings.bake || motu::has_negative_lobes(settings.filter),
          needs_details(settings), settings.film_colors,  settings.bake.has_value()};
}

std::size_t Film::Format::bytes_per_pixel() const {
  return (sizeof(FilmSums::Light) + (has_details ? sizeof(FilmSums::Detail) : 0)) * (has_negative_lobes ? 2 : 1);
}

void Film::reset(const Format& format, const PixelBox& window) {
  window_ = window;
  format_ = format;
  dropped_samples_ = 0;
  for (const int lobe : {0, 1}) {
    light_[lobe].resize(lobe == 0 || format.has_negative_lobes ? pixel_count(window) : 0);
    details_[lobe].resize(format.has_details ? light_[lobe].size() : 0);
  }
}

std::size_t Film::index_of(int x, int y) const {
  return static_cast<std::size_t>(y - window_.y0) * window_.width() + (x - window_.x0);
}

int Film::samples_at(int x, int y) const {
  const std::size_t pixel = index_of(x, y);
  return light_[0][pixel].samples + (format_.has_negative_lobes ? light_[1][pixel].samples : 0);
}

void Film::clear(const PixelBox& pixels) {
  const auto zero = [&]<class T>(Buffer<T>& plane) {
    for (int y = pixels.y0; y < pixels.y1 && !plane.empty(); ++y)
      std::fill_n(&plane[index_of(pixels.x0, y)], pixels.width(), T{});
  };
  std::ranges::for_each(light_, zero);
  std::ranges::for_each(details_, zero);
}

FilmSums Film::read(const PixelBox& pixels) const {
  FilmSums sums{pixels};
  const auto copy = [&](const auto& plane, auto& to) {
    if (plane.empty()) return;
    to.reserve(pixel_count(pixels));
    for (int y = pixels.y0; y < pixels.y1; ++y) {
      const auto* row = &plane[index_of(pixels.x0, y)];
      to.insert(to.end(), row, row + pixels.width());
    }
  };
  for (const int lobe : {0, 1}) {
    copy(light_[lobe], sums.light[lobe]);
    copy(details_[lobe], sums.details[lobe]);
  }
  return sums;
}

void Film::write(const FilmSums& sums) {
  const PixelBox& pixels = sums.window;
  const auto copy = [&](const auto& from, auto& plane) {
    for (std::ptrdiff_t y = pixels.y0; y < pixels.y1 && !plane.empty(); ++y)
      std::copy_n(&from[(y - pixels.y0) * pixels.width()], pixels.width(),
                  &plane[index_of(pixels.x0, static_cast<int>(y))]);
  };
  for (const int lobe : {0, 1}) {
    copy(sums.light[lobe], light_[lobe]);
    copy(sums.details[lobe], details_[lobe]);
  }
}

void Film::add(const Batch& batch, std::span<const Sample> samples, std::span<const SampleDetail> details) {
  const auto lobe_of = [&](const Sample& sample) { return sample.weight < 0 && format_.has_negative_lobes; };
  std::size_t first = 0;
  for (int y = batch.pixels.y0; y < batch.pixels.y1; ++y) {
    for (int x = batch.pixels.x0; x < batch.pixels.x1; ++x, first += batch.sample_count) {
      const std::size_t pixel = index_of(x, y);
      for (const Sample& sample : samples.subspan(first, batch.sample_count))
        add_light(light_[lobe_of(sample)][pixel], sample);
      if (details.empty()) continue;
      for (std::size_t i = first; i < first + batch.sample_count; ++i) {
        FilmSums::Detail& sums = details_[lobe_of(samples[i])][pixel];
        sums.cost += details[i].cost;
        if (samples[i].alpha == 0) continue;  // Premultiplied, like the colours.
        if (is_finite(details[i].albedo)) sums.albedo += details[i].albedo.as<double>();
        if (is_finite(details[i].normal)) sums.normal += details[i].normal.as<double>();
      }
    }
  }
}

void Film::add_light(FilmSums::Light& sums, const Sample& sample) {
  sums.alpha += sample.alpha;
  ++sums.samples;
  // Absurdly bright lights can overflow a float; one such sample must not spoil its pixel.
  if (!is_finite(sample.radiance)) {
    ++dropped_samples_;
    return;
  }
  Vec3d radiance = sample.radiance.as<double>();
  if (std::isfinite(format_.clamp)) {
    const Vec3d measured = format_.colors.clamped.as<double>() * radiance;
    if (const double peak = std::max({measured.x, measured.y, measured.z}); peak > format_.clamp)
      radiance *= format_.clamp / peak;
  }
  sums.radiance += radiance;
}

// A lookup on the open side of a wall must not get the darkness from within it. Enclosed points that have light are
// within a room whose walls face outwards, or within glass, and count like any others.
void Film::develop_texels(Picture& picture, const std::stop_token& stop) const {
  fill_pixels(picture.rgba, light_[0].size(), 4, stop, [&](std::size_t pixel, float* to) {
    const FilmSums::Light &open = light_[0][pixel], &enclosed = light_[1][pixel];
    const bool is_open = open.alpha > 0 && 16 * open.alpha >= enclosed.alpha;
    const bool only_open =
        is_open && length(enclosed.radiance) * open.alpha <= 0.05 * length(open.radiance) * enclosed.alpha;
    const int samples = open.alpha + (only_open ? 0 : enclosed.alpha);
    const Vec3d sum = only_open ? open.radiance : open.radiance + enclosed.radiance;
    constexpr double largest = std::numeric_limits<float>::max();
    store_clamped(to, sum * (double{format_.scale} / std::max(samples, 1)), -largest, largest);
    to[3] = is_open ? texel_is::open : samples > 0 ? texel_is::enclosed : texel_is::uncovered;
  });
}

void Film::develop(const std::set<Aov>& layers, Picture& picture, const std::stop_token& stop) const {
  if (format_.is_bake) return develop_texels(picture, stop);
  const auto lobes = [&]<class T>(const std::array<Buffer<T>, 2>& planes, std::size_t pixel) {
    return std::pair(planes[0][pixel], format_.has_negative_lobes ? planes[1][pixel] : T{});
  };
  const auto mean = [&]<class T>(std::size_t pixel, const T& added, const T& in_negative_lobes, double scale = 1) -> T {
    const auto [positive, negative] = lobes(light_, pixel);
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
  constexpr double largest = std::numeric_limits<float>::max();
  const double lowest = format_.colors.floors_at_zero ? 0 : -largest;
  const bool balances = format_.colors.balance != Matrix3<float>{};
  fill_pixels(picture.rgba, light_[0].size(), 4, stop, [&](std::size_t pixel, float* to) {
    const auto [positive, negative] = lobes(light_, pixel);
    const Vec3d color = mean(pixel, positive.radiance, negative.radiance, format_.scale);
    store_clamped(to, balances ? format_.colors.balance.as<double>() * color : color, lowest, largest);
    to[3] = static_cast<float>(std::clamp(mean(pixel, 1. * positive.alpha, 1. * negative.alpha), 0., 1.));
  });

  for (const Aov aov : layers) {
    if (!is_sampled(aov)) continue;
    fill_pixels(picture.layers[aov].values, light_[0].size(), channel_count(aov), stop,
                [&](std::size_t pixel, float* to) {
                  const auto [plus, minus] = lobes(details_, pixel);
                  const auto [positive, negative] = lobes(light_, pixel);
                  const int samples = positive.samples + negative.samples;
                  if (aov == Aov::albedo) store_clamped(to, mean(pixel, plus.albedo, minus.albedo), 0, 1);
                  if (aov == Aov::normal) store_clamped(to, mean(pixel, plus.normal, minus.normal), -1, 1);
                  if (aov == Aov::cost) *to = static_cast<float>((plus.cost + minus.cost) / std::max(samples, 1));
                });
  }
}

}  // namespace motu
