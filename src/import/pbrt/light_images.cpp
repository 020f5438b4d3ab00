#include "import/pbrt/light_images.h"

#include <tbb/parallel_for.h>

#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <numbers>

#include "import/pbrt/textures.h"

namespace motu::pbrt {
namespace {

/// The texels along one axis whose weighted sum is a texel of the enlarged image.
struct LanczosTaps {
  std::array<int, 4> texels;
  std::array<float, 4> weights;

  Rgb blend(const auto& color_of) const {
    Rgb sum{0, 0, 0};
    for (int k = 0; k < 4; ++k)
      if (weights[k] != 0) sum += color_of(texels[k]) * weights[k];
    return sum;
  }
};

/// With two lobes.
double lanczos_weight(double distance) {
  if (distance == std::round(distance)) return distance == 0;
  const double angle = std::numbers::pi * distance;
  return 2 * std::sin(angle) * std::sin(angle / 2) / (angle * angle);
}

std::vector<LanczosTaps> lanczos_taps(int from, int to, bool wraps) {
  std::vector<LanczosTaps> all(to);
  for (int i = 0; i < to; ++i) {
    const double place = (i + 0.5) * from / to - 0.5;
    float sum = 0;
    for (int k = 0; k < 4; ++k) {
      const int texel = static_cast<int>(std::floor(place)) - 1 + k;
      all[i].texels[k] = wraps ? (texel + 2 * from) % from : std::clamp(texel, 0, from - 1);
      sum += all[i].weights[k] = static_cast<float>(lanczos_weight(texel - place));
    }
    for (float& weight : all[i].weights) weight /= sum;
  }
  return all;
}

}  // namespace

LightImage LightImage::as_in_v4(std::shared_ptr<const Image> image) {
  const bool is_encoded = image && is_integer(image->type);
  return {std::move(image), {is_encoded ? Encoding::Curve::srgb : Encoding::Curve::linear}};
}

Rgb LightImage::color(int x, int y) const {
  const auto channel = [&](int c) { return encoding.to_linear(image->value(x, y, image->channels < 3 ? 0 : c)); };
  return {channel(0), channel(1), channel(2)};
}

double LightImage::mean(const std::function<double(const Rgb&, const Vector2<double>&)>& value) const {
  const int width = image->width, height = image->height;
  double sum = 0;
  for (int y = 0; y < height; ++y)
    for (int x = 0; x < width; ++x) sum += value(color(x, y), {(x + 0.5) / width, (y + 0.5) / height});
  return sum / width / height;
}

bool LightImage::is_panorama() const {
  return image->width >= 2 * image->height - (image->height > 2) - image->height / 50 &&
         image->width <= 2 * image->height + (image->height > 2) + image->height / 50;
}

std::shared_ptr<const Image> resampled_as_in_v3(std::shared_ptr<const Image> image, bool wraps_rows) {
  const auto enlarged = [](int side) { return static_cast<int>(std::bit_ceil(static_cast<unsigned>(side))); };
  const int width = enlarged(image->width), height = enlarged(image->height);
  // Integer texels have no suns, so only texels that are large enough to be seen make a difference.
  const std::int64_t most_texels = is_integer(image->type) ? 1 << 18 : 1 << 23;
  if ((width == image->width && height == image->height) || std::int64_t{width} * height > most_texels) return image;

  const std::vector<LanczosTaps> across = lanczos_taps(image->width, width, true),
                                 down = lanczos_taps(image->height, height, wraps_rows);
  const LightImage source{image};
  std::vector<Rgb> widened(static_cast<std::size_t>(width) * image->height);
  tbb::parallel_for(0, image->height, [&](int y) {
    std::vector<Rgb> row(image->width);
    for (int x = 0; x < image->width; ++x) row[x] = source.color(x, y);
    for (int x = 0; x < width; ++x) widened[y * width + x] = across[x].blend([&](int i) { return row[i]; });
  });
  Image result{width, height, 3, TexelType::f32, std::vector<std::byte>(sizeof(Rgb) * width * height)};
  tbb::parallel_for(0, height, [&](int y) {
    for (int x = 0; x < width; ++x) {
      const Rgb sum = down[y].blend([&](int i) { return widened[i * width + x]; });
      const Rgb color{std::max(sum.x, 0.f), std::max(sum.y, 0.f), std::max(sum.z, 0.f)};
      std::memcpy(&result.texels[sizeof(Rgb) * (y * width + x)], &color, sizeof(Rgb));
    }
  });
  return std::make_shared<const Image>(std::move(result));
}

}  // namespace motu::pbrt
