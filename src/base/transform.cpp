#include "motu/transform.h"

#include <numbers>

namespace motu {

Transform Transform::rotate(double degrees, const Vec3d& axis) {
  const double radians = degrees * (std::numbers::pi / 180);
  double sine = std::sin(radians), cosine = std::cos(radians);
  if (std::fmod(degrees, 90) == 0) {  // Quarter turns are exact, so that flat things stay flat.
    sine = std::round(sine);
    cosine = std::round(cosine);
  }
  const Vec3d unit = normalize(axis);
  const auto turn = [&](const Vec3d& v) {  // Rodrigues' formula.
    return v * cosine + cross(unit, v) * sine + unit * (dot(unit, v) * (1 - cosine));
  };
  return {{turn({1, 0, 0}), turn({0, 1, 0}), turn({0, 0, 1})}};
}

Transform Transform::inverse() const {
  const Matrix3<double> inverted = linear.inverse();
  return {inverted, -(inverted * translation)};
}

bool Transform::is_finite() const {
  const auto finite = [](const Vec3d& v) { return std::isfinite(v.x) && std::isfinite(v.y) && std::isfinite(v.z); };
  return finite(linear.x) && finite(linear.y) && finite(linear.z) && finite(translation);
}

}  // namespace motu
