#include "usd/lights/dome_maps.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cstring>

#include "math/sphere_maps.h"
#include "motu/error.h"

namespace motu::usd {
namespace {

/// A point of a tile of an image. All run from 0 to 1, from the top left.
struct MapPlace {
  Vec2f within;
  int column = 0, row = 0, columns = 1, rows = 1;
};

/// The direction `radius` of the way out from the centre of a round picture, where +x is right and +y is up.
MapPlace on_disk(const Vec3f& direction, float radius) {
  const float aside = std::hypot(direction.x, direction.y);
  if (aside == 0) return {{0.5f + radius / 2, 0.5f}};
  return {{0.5f + radius * direction.x / aside / 2, 0.5f - radius * direction.y / aside / 2}};
}

/// A ball that is seen from +z.
MapPlace on_mirrored_ball(const Vec3f& direction) { return on_disk(direction, safe_sqrt((1 - direction.z) / 2)); }

/// Debevec's light probes, whose centre is -z.
MapPlace on_angular_map(const Vec3f& direction) {
  return on_disk(direction, std::acos(std::clamp(-direction.z, -1.f, 1.f)) * inv_pi);
}

/// Likewise. From the top: +y; -x, -z and +x; -y; and +z, upside down.
MapPlace on_vertical_cross(const Vec3f& direction) {
  const auto [x, y, z] = direction / max_component(motu::abs(direction));
  const auto face = [](int column, int row, float right, float down) {
    return MapPlace{{(1 + right) / 2, (1 + down) / 2}, column, row, 3, 4};
  };
  if (std::abs(y) >= std::max(std::abs(x), std::abs(z))) return y > 0 ? face(1, 0, x, -z) : face(1, 2, x, z);
  if (std::abs(x) >= std::abs(z)) return x > 0 ? face(2, 1, z, -y) : face(0, 1, -z, -y);
  return z < 0 ? face(1, 1, x, -y) : face(1, 3, x, y);
}

/// Bilinear, within the tile.
Rgb linear_color_at(const Image& image, const MapPlace& place) {
  struct Span {
    int first, second;
    float share;
  };
  const auto span = [](float within, int tile, int tiles, int size) {
    const int start = tile * size / tiles, last = std::max((tile + 1) * size / tiles - 1, start);
    const float at =
        std::clamp(within * static_cast<float>(last + 1 - start) - 0.5f, 0.f, static_cast<float>(last - start));
    const int first = start + static_cast<int>(at);
    return Span{first, std::min(first + 1, last), at - std::floor(at)};
  };
  const Span across = span(place.within.x, place.column, place.columns, image.width);
  const Span down = span(place.within.y, place.row, place.rows, image.height);
  const Encoding encoding = light_texture_encoding(image.type);
  const auto texel = [&](int x, int y) {
    const auto channel = [&](int c) { return encoding.to_linear(image.value(x, y, image.channels < 3 ? 0 : c)); };
    return Rgb{channel(0), channel(1), channel(2)};
  };
  const auto row = [&](int y) { return motu::lerp(texel(across.first, y), texel(across.second, y), across.share); };
  return motu::lerp(row(down.first), row(down.second), down.share);
}

Image resampled(const Image& image, MapPlace (*place_of)(const Vec3f&)) {
  const int height = std::clamp(image.width, 64, 4096), width = 2 * height;
  Image map{width, height, 3, TexelType::f32, std::vector<std::byte>(sizeof(Rgb) * width * height)};
  tbb::parallel_for(0, height, [&](int y) {
    for (int x = 0; x < width; ++x) {
      const Vec2f uv{(static_cast<float>(x) + 0.5f) / static_cast<float>(width),
                     (static_cast<float>(y) + 0.5f) / static_cast<float>(height)};
      const Rgb color = linear_color_at(image, place_of(dome_from_map.as<float>() * direction_from_lat_long(uv)));
      std::memcpy(&map.texels[sizeof color * (std::size_t{1} * y * width + x)], &color, sizeof color);
    }
  });
  return map;
}

}  // namespace

Encoding light_texture_encoding(TexelType type) {
  return {type == TexelType::u8 || type == TexelType::u16 ? Encoding::Curve::srgb : Encoding::Curve::linear};
}

Image as_lat_long(Image image, std::string_view format) {
  if (format == "automatic") format = 4 * image.width == 3 * image.height ? "cubeMapVerticalCross" : "latlong";
  if (format == "latlong") return image;
  if (format == "mirroredBall") return resampled(image, on_mirrored_ball);
  if (format == "angular") return resampled(image, on_angular_map);
  if (format == "cubeMapVerticalCross") return resampled(image, on_vertical_cross);
  throw Error("texture:format is \"{}\"; expected automatic, latlong, mirroredBall, angular or cubeMapVerticalCross",
              format);
}

}  // namespace motu::usd
