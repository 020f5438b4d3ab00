// Gradient noise (Perlin 2002, "Improving Noise"), and sums of its octaves, as pbrt has them.
#pragma once
#include "math/math.h"

namespace motu::inline MOTU_TARGET {

/// Each word serves a lattice point and the next one along an axis, which halves the gathers. Its two low bytes are
/// their hashes. Its two high bytes are the gradients of those hashes.
struct NoiseTable {
  /// A gradient is the sum of two axes: x or y, and y or z.
  static constexpr int negates_first = 0, negates_second = 1, first_is_y = 2, second_is_z = 3;

  std::uint32_t words[256];

  MOTU_FN static constexpr NoiseTable make() {
    // From Ken Perlin's reference implementation.
    constexpr std::uint8_t permutation[256] = {
        151, 160, 137, 91,  90,  15,  131, 13,  201, 95,  96,  53,  194, 233, 7,   225, 140, 36,  103, 30,  69,  142,
        8,   99,  37,  240, 21,  10,  23,  190, 6,   148, 247, 120, 234, 75,  0,   26,  197, 62,  94,  252, 219, 203,
        117, 35,  11,  32,  57,  177, 33,  88,  237, 149, 56,  87,  174, 20,  125, 136, 171, 168, 68,  175, 74,  165,
        71,  134, 139, 48,  27,  166, 77,  146, 158, 231, 83,  111, 229, 122, 60,  211, 133, 230, 220, 105, 92,  41,
        55,  46,  245, 40,  244, 102, 143, 54,  65,  25,  63,  161, 1,   216, 80,  73,  209, 76,  132, 187, 208, 89,
        18,  169, 200, 196, 135, 130, 116, 188, 159, 86,  164, 100, 109, 198, 173, 186, 3,   64,  52,  217, 226, 250,
        124, 123, 5,   202, 38,  147, 118, 126, 255, 82,  85,  212, 207, 206, 59,  227, 47,  16,  58,  17,  182, 189,
        28,  42,  223, 183, 170, 213, 119, 248, 152, 2,   44,  154, 163, 70,  221, 153, 101, 155, 167, 43,  172, 9,
        129, 22,  39,  253, 19,  98,  108, 110, 79,  113, 224, 232, 178, 185, 112, 104, 218, 246, 97,  228, 251, 34,
        242, 193, 238, 210, 144, 12,  191, 179, 162, 241, 81,  51,  145, 235, 249, 14,  239, 107, 49,  192, 214, 31,
        181, 199, 106, 157, 184, 84,  204, 176, 115, 121, 50,  45,  127, 4,   150, 254, 138, 236, 205, 93,  222, 114,
        67,  29,  24,  72,  243, 141, 128, 195, 78,  66,  215, 61,  156, 180};
    NoiseTable table{};
    for (int i = 0; i < 256; ++i) {
      for (int next = 0; next < 2; ++next) {
        const std::uint32_t hash = permutation[(i + next) % 256];
        // Twelve edges of a cube, and four of them again. pbrt repeats other ones than Perlin.
        constexpr std::uint32_t x_y = 0, x_z = 1u << second_is_z, y_z = x_z | 1u << first_is_y;
        constexpr std::uint32_t axes[8] = {x_y, x_y, x_z, x_z, y_z, y_z, x_y, y_z};
        table.words[i] |= (hash | (axes[hash / 2 % 8] | hash % 4) << 16) << 8 * next;
      }
    }
    return table;
  }
};

/// From -1 to 1, and 0 at whole coordinates. It repeats every 256 units.
[[gnu::noinline]] MOTU_FN Float noise(const Vec3& p) {
  static constexpr NoiseTable table = NoiseTable::make();
  const auto hashed = [](UInt hash, Float cell) {
    return gather(table.words, as_int((hash + as_uint(to_int(cell))) & 255u), Mask(true));
  };
  const auto ramp = [](UInt gradient, Float x, Float y, Float z) {
    const auto has = [&](int bit) { return (gradient & (1u << bit)) != 0u; };
    const auto negated = [&](Float a, int bit) { return as_float(as_uint(a) ^ ((gradient >> bit) << 31)); };
    return negated(select(has(NoiseTable::first_is_y), y, x), NoiseTable::negates_first) +
           negated(select(has(NoiseTable::second_is_z), z, y), NoiseTable::negates_second);
  };
  const auto fade = [](Float t) { return t * t * t * (t * (6.f * t - 15.f) + 10.f); };

  const Vec3 cell{floor(p.x), floor(p.y), floor(p.z)}, within = p - cell;
  const Vec3 weight{fade(within.x), fade(within.y), fade(within.z)};
  const auto along_z = [&](UInt hash, Float x, Float y) {
    const UInt ends = hashed(hash, cell.z);
    return lerp(ramp(ends >> 16, x, y, within.z), ramp(ends >> 24, x, y, within.z - 1.f), weight.z);
  };
  const auto along_y = [&](UInt hash, Float x) {
    const UInt ends = hashed(hash, cell.y);
    return lerp(along_z(ends, x, within.y), along_z(ends >> 8, x, within.y - 1.f), weight.y);
  };
  const UInt ends = hashed(0u, cell.x);
  return lerp(along_y(ends, within.x), along_y(ends >> 8, within.x - 1.f), weight.x);
}

/// Each octave is about twice as fine as the one before, and `roughness` times as strong.
struct Octaves {
  int count;
  float roughness;
};

/// The sum of the octaves that are coarser than twice the `footprint`, of which the last fades out. Turbulence sums
/// their sizes, and puts a mean size in place of those that are left out.
[[gnu::noinline]] MOTU_FN Float fractal_noise(const Vec3& p, Float footprint, Octaves octaves, bool is_turbulence,
                                              Mask active) {
  constexpr float mean_size = 0.2f;
  const Float finest = select(footprint > 1e-30f, min(footprint, 1.f), 1e-30f);
  const Float kept = clamp(-1.f - log(finest) * 1.44269504f, 0.f, static_cast<float>(octaves.count));
  const Float whole = floor(kept), part = saturate((kept - whole - 0.3f) * 2.5f), last = sqr(part) * (3.f - 2.f * part);

  Float sum = 0.f;
  float frequency = 1, strength = 1;
  for (int i = 0; i <= octaves.count; ++i, frequency *= 1.99f, strength *= octaves.roughness) {
    const Float octave = static_cast<float>(i);
    const Float weight = select(octave < whole, Float(1.f), select(octave == whole, last, 0.f));
    const Mask shows = active & (weight > 0.f);
    Float value = any(shows) ? select(shows, weight * noise(p * frequency), 0.f) : Float(0.f);
    if (is_turbulence) {
      // As in pbrt, the octave that fades is also among those that are left out.
      value = abs(value) + select(octave == whole, mean_size * (1.f - last), 0.f) +
              select(octave >= whole, Float(i < octaves.count ? mean_size : 0.f), 0.f);
    }
    sum += strength * value;
  }
  return sum;
}

}  // namespace motu::inline MOTU_TARGET
