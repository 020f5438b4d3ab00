// Maps between the unit square and unit directions.
#pragma once
#include "math/math.h"

namespace motu::inline MOTU_TARGET {

/// v runs from +z to -z, and u from +x towards +y.
MOTU_FN Vec3 direction_from_lat_long(const Vec2& uv) {
  const Float phi = (2 * pi) * uv.x, theta = pi * uv.y, sin_theta = sin(theta);
  return {sin_theta * cos(phi), sin_theta * sin(phi), cos(theta)};
}

MOTU_FN Vec2 lat_long_from_direction(const Vec3& d) {
  const Float turns = atan2(d.y, d.x) * (inv_pi / 2);
  // Not acos(z), which cannot tell the rows of a large map apart near the poles.
  return {select(turns < 0.f, turns + 1.f, turns), atan2(sqrt(sqr(d.x) + sqr(d.y)), d.z) * inv_pi};
}

/// Clarberg's octahedral map (2008): the centre is +z, and the corners are -z.
MOTU_FN Vec3 direction_from_equal_area(const Vec2& uv) {
  const Float a = 2.f * uv.x - 1.f, b = 2.f * uv.y - 1.f;
  const Float northward = 1.f - abs(a) - abs(b), ring = 1.f - abs(northward);
  const Float phi = (pi / 4) * (1.f + select(ring > 0.f, (abs(b) - abs(a)) / ring, 0.f));
  const Float sin_theta = ring * sqrt(2.f - sqr(ring));
  return {copysign(sin_theta * cos(phi), a), copysign(sin_theta * sin(phi), b), copysign(1.f - sqr(ring), northward)};
}

MOTU_FN Vec2 equal_area_from_direction(const Vec3& d) {
  const Float ring = sqrt((sqr(d.x) + sqr(d.y)) / (1.f + abs(d.z)));  // sqrt(1 - |z|), without cancelling.
  const Float b = ring * atan2(abs(d.y), abs(d.x)) * (2 * inv_pi), a = ring - b;
  const Mask south = d.z < 0.f;
  return {0.5f + 0.5f * copysign(select(south, 1.f - b, a), d.x),
          0.5f + 0.5f * copysign(select(south, 1.f - a, b), d.y)};
}

/// The sine of the angle whose 1 - cosine is `versine`. Small angles keep their precision in this form.
MOTU_FN Float sine_from_versine(Float versine) { return safe_sqrt(versine * (2.f - versine)); }

/// Uniform in the cone about +z whose solid angle is 2 pi `versine`; 2 gives the whole sphere.
MOTU_FN Vec3 sample_cone(Float versine, const Vec2& u) {
  const Float drop = u.x * versine, sin_theta = sine_from_versine(drop), phi = (2 * pi) * u.y;
  return {sin_theta * cos(phi), sin_theta * sin(phi), 1.f - drop};
}

}  // namespace motu::inline MOTU_TARGET
