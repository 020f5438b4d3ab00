// A trade-wind sky with cumulus, and the sun.
#include "demo/parts.h"

namespace motu::demo {
namespace {

constexpr Vec3f towards_sun{-0.76f, 0.58f, 0.30f};

/// A heap of cumulus. Sizes are in radians, near enough.
struct Cloud {
  Vec3f bearing;
  float base, half_width, height;
};

std::vector<Cloud> make_clouds(Random random) {
  // These frame the mountain in the main view, which looks along a heading of about 0.73 turns.
  std::vector<Cloud> clouds{{heading(0.672f), 0.045f, 0.17f, 0.125f}, {heading(0.648f), 0.038f, 0.16f, 0.055f},
                            {heading(0.700f), 0.085f, 0.14f, 0.075f}, {heading(0.764f), 0.150f, 0.2f, 0.12f},
                            {heading(0.722f), 0.150f, 0.15f, 0.085f}, {heading(0.652f), 0.245f, 0.17f, 0.05f},
                            {heading(0.682f), 0.232f, 0.06f, 0.02f}};
  for (int i = 0; i < 96; ++i) {
    const bool is_far = i < 78;
    const float turns = is_far ? random.unit() : random.in(-0.15f, 0.6f);
    const float base = is_far ? random.in(0.004f, 0.04f) : random.in(0.07f, 0.36f);
    const float half_width = random.in(0.5f, 1.1f) * (is_far ? 0.04f + 1.2f * base : 0.17f);
    clouds.push_back({heading(turns), base, half_width, half_width * random.in(0.2f, 0.5f)});
  }
  std::ranges::stable_sort(clouds, {}, &Cloud::base);  // The lowest are the farthest, and are painted first.
  return clouds;
}

Rgb clear_sky(const Vec3f& direction) {
  const float lowness = 1 - std::max(direction.y, 0.f);
  Rgb color = mix(Rgb{0.045f, 0.24f, 0.66f}, Rgb{0.17f, 0.50f, 0.86f}, square(square(lowness)));
  color = mix(color, Rgb{0.66f, 0.80f, 0.90f}, square(square(square(square(lowness)))));
  // A bright veil overhead, above the cameras' view. It is the only light that reaches the sea floor, and it is broad
  // so that paths find it by chance without noise.
  return mix(color, Rgb{0.80f, 0.98f, 1.08f}, ramp(0.42f, 0.74f, direction.y));
}

Rgb sky_radiance(const Vec3f& direction, const std::vector<Cloud>& clouds, const Noise& noise) {
  Rgb color = clear_sky(direction);
  if (direction.y < 0 || direction.y > 0.55f) return color;
  const Vec3f level = normalize(Vec3f{direction.x, 0, direction.z});
  for (const Cloud& cloud : clouds) {
    const float rise = (direction.y - cloud.base) / cloud.height;
    if (rise < -0.4f || rise > 1.5f || dot(level, cloud.bearing) < 1 - square(cloud.half_width)) continue;
    const Vec3f right = cross(cloud.bearing, up);
    const float across = dot(level, right) / cloud.half_width;
    const float heap = 1 - std::sqrt(square(across) + square(rise < 0 ? 4 * rise : rise)) - 0.25f * std::abs(across);
    if (heap < -0.45f) continue;

    // Lumps are lit on the side where the cloud thins towards the sun.
    const Vec3f p = direction / (0.3f * cloud.half_width + 0.25f * cloud.height) + cloud.bearing * 9.f;
    const float lumps = noise.billows(p, 5);
    const float cover = ramp(0, 0.09f, heap + 0.46f * lumps) * ramp(-0.25f, 0.12f, rise);
    if (cover == 0) continue;
    const float relief = noise.billows(p, 3) - noise.billows(p + towards_sun * 0.16f, 3);
    const float light = 0.12f + 0.7f * rise + 0.3f * across * dot(right, towards_sun) + 0.75f * relief + 0.35f * lumps;
    const Rgb lit = mix(Rgb{0.46f, 0.57f, 0.74f}, Rgb{1.f, 0.97f, 0.92f}, ramp(-0.25f, 0.85f, light));
    color = mix(color, lit, cover * mix(0.45f, 1.f, ramp(0, 0.09f, direction.y)));
  }
  return color;
}

/// Clarberg's (2008) equal-area map from the square of side 2 to the sphere, with the zenith at its centre.
Vec3f direction_at(float x, float z) {
  const float above = 1 - std::abs(x) - std::abs(z), radius = 1 - std::abs(above);
  const Vec3f level = heading(radius == 0 ? 0 : ((std::abs(z) - std::abs(x)) / radius + 1) / 8) *
                      (radius * std::sqrt(2 - square(radius)));
  return {std::copysign(level.x, x), std::copysign(1 - square(radius), above), std::copysign(level.z, z)};
}

}  // namespace

void add_sky(Stage& stage) {
  const std::vector<Cloud> clouds = make_clouds(stage.random("clouds"));
  const Noise noise = stage.noise("billows");
  const auto map = paint(scaled(1536, std::min(stage.detail().grain, 2.f)), [&](float u, float v) {
    return sky_radiance(direction_at(2 * u - 1, 2 * v - 1), clouds, noise);
  });
  stage.sink().add_light(EnvironmentLight{.map = map,
                                          .mapping = EnvironmentLight::Mapping::equal_area,
                                          .world_from_light = {{1, 0, 0}, {0, 0, -1}, {0, 1, 0}}});
  stage.sink().add_light(DistantLight{towards_sun.as<double>(), {5.6f, 4.7f, 3.5f}});
}

}  // namespace motu::demo
