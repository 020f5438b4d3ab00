#include "demo/noise.h"

namespace motu::demo {
namespace {

/// Faster than std::floor where the instruction set has no rounding.
int round_down(float x) { return static_cast<int>(x) - (x < static_cast<float>(static_cast<int>(x))); }

/// Doubles the frequency, and turns the lattice so that octaves do not line up.
Vec3f next_octave(const Vec3f& p) { return {1.6f * p.x - 1.2f * p.z + 3.7f, 2 * p.y, 1.2f * p.x + 1.6f * p.z + 1.3f}; }

}  // namespace

float Noise::slice(float x, float y, std::uint32_t layer, std::uint32_t wrap) const {
  const int column = round_down(x), row = round_down(y);
  const float dx = x - static_cast<float>(column), dy = y - static_cast<float>(row);
  const auto corner = [&](int i, int j) {
    std::uint32_t hash = ((column + i) & wrap) * 0x8da6b343 + ((row + j) & wrap) * 0xd8163841 + layer * 0xcb1ab31f;
    hash ^= seed_;
    hash = (hash ^ hash >> 15) * 0x2c1b3c6d;
    hash = (hash ^ hash >> 13) * 0x297a2d39;
    const float slope_x = static_cast<std::int16_t>(hash >> 16), slope_y = static_cast<std::int16_t>(hash >> 3);
    return slope_x * (dx - static_cast<float>(i)) + slope_y * (dy - static_cast<float>(j));
  };
  const auto ease = [](float t) { return t * t * t * (10 + t * (6 * t - 15)); };
  const float across = ease(dx);
  return mix(mix(corner(0, 0), corner(1, 0), across), mix(corner(0, 1), corner(1, 1), across), ease(dy)) * 0x1p-14f;
}

float Noise::operator()(const Vec3f& p) const {
  const float height = 1.8f * p.y;  // Slices have no gradient between them, so they must lie closer than one unit.
  const int level = round_down(height);
  const auto at_level = [&](int i) {
    const float shift = 0.37f * static_cast<float>(i);
    return slice(p.x + shift, p.z - shift, i, ~0u);
  };
  return mix(at_level(level), at_level(level + 1), ramp(0, 1, height - static_cast<float>(level)));
}

float Noise::tiled(float u, float v, std::uint32_t cells) const {
  return slice(u * static_cast<float>(cells), v * static_cast<float>(cells), cells, cells - 1);
}

float Noise::fractal(const Vec3f& p, float size, int octaves) const {
  float sum = 0, strength = 0.7f;
  for (Vec3f q = p / size; octaves-- > 0; q = next_octave(q), strength /= 2) sum += strength * (*this)(q.x, q.z);
  return sum;
}

float Noise::ridges(const Vec3f& p, float size, int octaves) const {
  float sum = 0, strength = 0.55f;
  for (Vec3f q = p / size; octaves-- > 0; q = next_octave(q), strength /= 2)
    sum += strength * square(1 - std::abs((*this)(q.x, q.z)));
  return sum;
}

float Noise::billows(const Vec3f& p, int octaves) const {
  float sum = 0, strength = 1;
  for (Vec3f q = p; octaves-- > 0; q = next_octave(q), strength /= 2) sum += strength * (std::abs((*this)(q)) - 0.3f);
  return sum;
}

}  // namespace motu::demo
