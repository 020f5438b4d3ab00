#include "scenes/sky.h"

#include <algorithm>
#include <cstring>
#include <numbers>

namespace motu::bench {
namespace {

using std::numbers::pi;

constexpr std::array<Vector2<double>, 4> texel_samples{{{0.25, 0.25}, {0.75, 0.25}, {0.25, 0.75}, {0.75, 0.75}}};

/// Clarberg 2008, "Fast equal-area mapping of the (hemi)sphere using SIMD". `x` and `y` run from -1 to 1.
Vec3d equal_area_direction(double x, double y) {
  const double above = 1 - std::abs(x) - std::abs(y), radius = 1 - std::abs(above);
  const double azimuth = pi / 4 * (radius > 0 ? 1 + (std::abs(y) - std::abs(x)) / radius : 1);
  const double sine = radius * std::sqrt(2 - radius * radius);
  return {std::copysign(sine * std::cos(azimuth), x), std::copysign(sine * std::sin(azimuth), y),
          std::copysign(1 - radius * radius, above)};
}

/// Where `mapping` keeps a unit direction, from 0 to 1.
Vector2<double> map_position(EnvironmentLight::Mapping mapping, const Vec3d& d) {
  if (mapping == EnvironmentLight::Mapping::lat_long) {
    const double turn = std::atan2(d.y, d.x) / (2 * pi);
    return {turn - std::floor(turn), std::acos(std::clamp(d.z, -1.0, 1.0)) / pi};
  }
  const double radius = std::sqrt(std::max(0.0, 1 - std::abs(d.z)));
  const double y = radius * std::atan2(std::abs(d.y), std::abs(d.x)) * 2 / pi, x = radius - y;
  return {0.5 + std::copysign(d.z < 0 ? 1 - y : x, d.x) / 2, 0.5 + std::copysign(d.z < 0 ? 1 - x : y, d.y) / 2};
}

Rgb radiance(const EnvironmentLight& light, const Vec3d& light_direction) {
  if (!light.map) return light.scale;
  const Image& map = *light.map;
  const auto [u, v] = map_position(light.mapping, normalize(light_direction));
  const int x = std::min(int(u * map.width), map.width - 1), y = std::min(int(v * map.height), map.height - 1);
  const auto channel = [&](int c) { return light.encoding.to_linear(map.value(x, y, map.channels < 3 ? 0 : c)); };
  return light.scale * Rgb{channel(0), channel(1), channel(2)};
}

/// Each texel is the mean of four samples of `radiance_at(direction)`.
template <class Radiance>
EnvironmentLight equal_area_sky(int size, const Radiance& radiance_at) {
  std::vector<Rgb> texels(std::size_t(size) * size);
  auto texel = texels.begin();
  for (int y = 0; y < size; ++y)
    for (int x = 0; x < size; ++x, ++texel)
      for (const auto& [dx, dy] : texel_samples)
        *texel += radiance_at(equal_area_direction(2 * (x + dx) / size - 1, 2 * (y + dy) / size - 1)) * 0.25f;
  Image map{size, size, 3, TexelType::f32, std::vector<std::byte>(texels.size() * sizeof(Rgb))};
  std::memcpy(map.texels.data(), texels.data(), map.texels.size());
  return {.map = std::make_shared<Image>(std::move(map)), .mapping = EnvironmentLight::Mapping::equal_area};
}

}  // namespace

EnvironmentLight painted_sky(const DistantLight& sun) {
  constexpr double spread = 1e-4;  // Twice the variance, in radians: a hazy sun, wide enough to survive resampling.
  const Vec3d to_sun = normalize(sun.towards_light);
  const Rgb zenith{0.16f, 0.3f, 0.7f}, horizon{0.65f, 0.72f, 0.8f}, ground{0.1f, 0.09f, 0.07f};
  return equal_area_sky(1024, [&](const Vec3d& d) {
    const double from_sun = length(d - to_sun);
    const double disc = std::exp(-from_sun * from_sun / spread) / (pi * spread), halo = 0.4 * std::exp(-6 * from_sun);
    const Rgb air = d.y < -0.05 ? ground : zenith + (horizon - zenith) * float(std::exp(-4 * std::abs(d.y)));
    return air + sun.irradiance * float(disc + halo);
  });
}

EnvironmentLight as_equal_area(const EnvironmentLight& light) {
  if (!light.map || light.mapping == EnvironmentLight::Mapping::equal_area) return light;
  EnvironmentLight result = equal_area_sky(light.map->width, [&](const Vec3d& d) { return radiance(light, d); });
  result.world_from_light = light.world_from_light;
  return result;
}

FlatSky flatten_sky(std::span<const EnvironmentLight> lights) {
  FlatSky sky;
  for (const EnvironmentLight& light : lights) sky.height = std::max(sky.height, light.map ? light.map->height : 1);
  sky.width = sky.height > 1 ? 2 * sky.height : sky.height;
  sky.texels.resize(std::size_t(sky.width) * sky.height);

  for (const EnvironmentLight& light : lights) {
    const Matrix3<double> light_from_world = light.world_from_light.inverse();
    auto texel = sky.texels.begin();
    for (int y = 0; y < sky.height; ++y)
      for (int x = 0; x < sky.width; ++x, ++texel)
        for (const auto& [dx, dy] : texel_samples)
          *texel += radiance(light, light_from_world * sky_direction(sky, x + dx, y + dy)) * 0.25f;
  }
  return sky;
}

Vec3d sky_direction(const FlatSky& sky, double x, double y) {
  const double azimuth = 2 * pi * x / sky.width, polar = pi * y / sky.height;
  return {std::sin(polar) * std::cos(azimuth), std::sin(polar) * std::sin(azimuth), std::cos(polar)};
}

}  // namespace motu::bench
