#pragma once
#include "motu/vector.h"

namespace motu {

/// An affine map, in double so that millimetres survive kilometres. `a * b` applies `b` first.
struct Transform {
  Matrix3<double> linear;
  Vec3d translation{0, 0, 0};

  static Transform translate(const Vec3d& offset) { return {{}, offset}; }
  static Transform scale(const Vec3d& factor) { return {{{factor.x, 0, 0}, {0, factor.y, 0}, {0, 0, factor.z}}}; }
  /// Turns x towards y for a positive angle about z. `axis` may have any length but zero.
  static Transform rotate(double degrees, const Vec3d& axis);

  Vec3d point(const Vec3d& p) const { return linear * p + translation; }
  Transform operator*(const Transform& first) const { return {linear * first.linear, point(first.translation)}; }
  /// Not finite if the map is singular.
  Transform inverse() const;
  bool is_finite() const;
  friend bool operator==(const Transform&, const Transform&) = default;
};

}  // namespace motu
