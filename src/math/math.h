// Arithmetic on lanes that all shading shares.
#pragma once
#include "lanes/lanes.h"

namespace motu::inline MOTU_TARGET {

constexpr float pi = 3.14159265358979323846f;
constexpr float inv_pi = 1 / pi;
constexpr float below_one = 0x1.fffffep-1f;

MOTU_FN Float sqr(Float a) { return a * a; }
MOTU_FN Float safe_sqrt(Float a) { return sqrt(max(a, 0.f)); }
MOTU_FN Float clamp(Float a, Float low, Float high) { return min(max(a, low), high); }
MOTU_FN Int clamp(Int a, Int low, Int high) { return min(max(a, low), high); }
MOTU_FN Float saturate(Float a) { return clamp(a, 0.f, 1.f); }
MOTU_FN Float lerp(Float a, Float b, Float t) { return a + (b - a) * t; }
MOTU_FN Mask is_finite(Float a) { return abs(a) < infinity; }

MOTU_FN Vec3 abs(const Vec3& a) { return {abs(a.x), abs(a.y), abs(a.z)}; }
MOTU_FN Vec3 min(const Vec3& a, const Vec3& b) { return {min(a.x, b.x), min(a.y, b.y), min(a.z, b.z)}; }
MOTU_FN Vec3 max(const Vec3& a, const Vec3& b) { return {max(a.x, b.x), max(a.y, b.y), max(a.z, b.z)}; }
MOTU_FN Vec3 saturate(const Vec3& a) { return {saturate(a.x), saturate(a.y), saturate(a.z)}; }
MOTU_FN Vec3 lerp(const Vec3& a, const Vec3& b, Float t) { return a + (b - a) * t; }
MOTU_FN Float max_component(const Vec3& a) { return max(max(a.x, a.y), a.z); }
MOTU_FN Float average(const Vec3& a) { return (a.x + a.y + a.z) * (1.f / 3); }

/// A time's place among evenly spaced segments: `SegmentTime`, in lanes.
struct KeyTime {
  Int segment;
  Float within;  ///< From 0 to 1.

  MOTU_FN KeyTime(Float time, Int segments) {
    const Float place = saturate(time) * to_float(segments);
    segment = max(min(to_int(place), segments - 1), 0);
    within = place - to_float(segment);
  }
};

/// An orthonormal basis.
struct Frame {
  Vec3 x, y, z;

  MOTU_FN Vec3 to_local(const Vec3& v) const { return {dot(v, x), dot(v, y), dot(v, z)}; }
  MOTU_FN Vec3 to_world(const Vec3& v) const { return x * v.x + y * v.y + z * v.z; }
};

/// Some frame about the unit vector `z` (Duff et al. 2017).
MOTU_FN Frame frame_about(const Vec3& z) {
  const Float sign = copysign(1.f, z.z), a = -1.f / (sign + z.z), b = z.x * z.y * a;
  return {{1.f + sign * sqr(z.x) * a, sign * b, -sign * z.x}, {b, sign + sqr(z.y) * a, -z.y}, z};
}

/// A world position with about twice a float's precision: `coarse + fine`.
struct Position {
  Vec3 coarse, fine;

  /// For offsets that are small beside the position.
  MOTU_FN Position nudged(const Vec3& offset) const { return {coarse, fine + offset}; }
  /// For offsets of any size. What the sum's rounding loses goes into `fine` (Knuth's two-sum).
  MOTU_FN Position moved(const Vec3& offset) const {
    const Vec3 sum = coarse + offset, part = sum - coarse;
    return {sum, fine + ((coarse - (sum - part)) + (offset - part))};
  }
  friend MOTU_FN Vec3 operator-(const Position& a, const Position& b) {
    return (a.coarse - b.coarse) + (a.fine - b.fine);
  }
};

}  // namespace motu::inline MOTU_TARGET
