#include "demo/mountain.h"

#include <array>

namespace motu::demo {
namespace {

struct Peak {
  float x, z;
  float height, radius;              ///< Of its slopes.
  float tower_height, tower_radius;  ///< Of the crag on top.
};

constexpr std::array<Peak, 6> peaks{{{-25, -430, 92, 215, 66, 46},
                                     {32, -455, 88, 210, 44, 50},
                                     {-82, -415, 58, 135, 40, 24},
                                     {110, -420, 80, 200, 26, 42},
                                     {-128, -400, 32, 85, 18, 17},
                                     {170, -320, 52, 150, 12, 35}}};

float mountain_height(const Noise& noise, const Vec3f& p) {
  const Vec3f warped = p + Vec3f{noise.fractal(p, 45, 3), 0, noise.fractal(-p, 45, 3)} * 11.f;
  float slopes = 0, towers = 0;
  for (const Peak& peak : peaks) {
    const Vec3f offset = warped - Vec3f{peak.x, 0, peak.z};
    const float distance = length(offset) + 1;
    if (distance > peak.radius) continue;
    // Noise that depends on the bearing alone makes spurs and gullies that run down from the summit.
    const float spurs = noise.ridges(offset / distance + Vec3f{peak.x, 0, 0}, 0.55f, 3);
    const float rise = 1 - distance / peak.radius;
    slopes = std::max(slopes, peak.height * rise * mix(rise * rise, 1.f, 0.1f + 0.75f * spurs));
    const float tower = std::max(0.f, 1 - distance / (peak.tower_radius * (0.65f + 0.6f * spurs)));
    towers = std::max(towers, peak.tower_height * mix(tower, ramp(0, 0.6f, tower), 0.6f));
  }
  const float height = slopes + towers;
  return height + (noise.ridges(p, 26, 5) - 0.6f) * 15 * ramp(5, 90, height) - 14 * ramp(9, 0, height);
}

}  // namespace

HeightGrid shape_mountain(const Stage& stage) {
  const Noise noise = stage.noise("mountain");
  const auto plan = [](float t) {
    const float s = 2 * t - 1;
    return Vec3f{30, 0, -415} + Vec3f{310, 0, 260} * (s * (0.6f + 0.4f * s * s));
  };
  return {scaled(330, stage.detail().fineness), plan, [&](const Vec3f& p) { return mountain_height(noise, p); }};
}

}  // namespace motu::demo
