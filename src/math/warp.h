// Maps from the unit square that keep its stratification.
#pragma once
#include "math/math.h"

namespace motu::inline MOTU_TARGET {

/// Uniform on the unit disk (Shirley and Chiu 1997).
MOTU_FN Vec2 sample_disk(const Vec2& u) {
  const Float a = 2.f * u.x - 1.f, b = 2.f * u.y - 1.f;
  const Mask wide = abs(a) > abs(b);
  const Float radius = select(wide, a, b);
  const Float angle = (pi / 4) * select(radius == 0.f, 0.f, select(wide, b, a) / radius);
  const Float across = sin(angle), along = sqrt(1.f - sqr(across));
  return {radius * select(wide, along, across), radius * select(wide, across, along)};
}

/// About +z, with density z / pi.
MOTU_FN Vec3 sample_cosine_hemisphere(const Vec2& u) {
  const Vec2 disk = sample_disk(u);
  return {disk.x, disk.y, safe_sqrt(1.f - sqr(disk.x) - sqr(disk.y))};
}

}  // namespace motu::inline MOTU_TARGET
