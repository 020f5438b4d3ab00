#pragma once
#include "motu/shapes.h"
#include "packed/geometry_records.h"

namespace motu {

/// A `Revolution`, in the space of its `Quadric`'s placement, where it is about a unit in size.
struct RevolutionRecord {
  Quadric quadric;
  float a, b, c;  ///< x^2 + y^2 = (a z + b) z + c, unless it is a disk.
  /// Where v is 0 and 1: a z, or on a disk a distance from the centre.
  float first, last;
  Vec2f start, drift;  ///< u is 0 in the direction of `start + drift * v`, which on a line is its x and y.
  float turn;          ///< In radians.
  Vec2f end;           ///< Its cosine and sine.
  Revolution::Profile profile;
  bool is_closed;  ///< It turns all the way.

  /// How far a point of the surface is from `first` to `last`. That is v, except on a sphere.
  MOTU_FN double share_at(const Vec3d& p) const {
    return ((quadric.is_disk ? ::sqrt(p.x * p.x + p.y * p.y) : p.z) - first) / (double{last} - first);
  }

  /// Multiples of the cosine and the sine of a point's angle from u = 0, in x and y.
  MOTU_FN Vec3d heading_at(const Vec3d& p, double share) const {
    const double x = start.x + drift.x * share, y = start.y + drift.y * share;
    return {x * p.x + y * p.y, x * p.y - y * p.x, 0};
  }

  /// Whether a point of the whole quadric, or of the plane, is in this part. False for NaN.
  MOTU_FN bool has(const Vec3d& p) const {
    const double share = share_at(p);
    if (!(share >= 0 && share <= 1)) return false;
    if (is_closed) return true;
    const Vec3d heading = heading_at(p, share);
    const bool after_start = heading.y >= 0, before_end = heading.x * end.y >= heading.y * end.x;
    return end.y >= 0 ? after_start && before_end : after_start || before_end;
  }
};
static_assert(sizeof(RevolutionRecord) == 2 * line_bytes);

}  // namespace motu
