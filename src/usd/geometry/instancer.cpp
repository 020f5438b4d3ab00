#include "usd/geometry/instancer.h"

#include "usd/geometry/gprims.h"

namespace motu::usd {
namespace {

/// Halves are too coarse to be of unit length, so the length is divided out. A zero turns nothing.
Matrix3<double> rotation_of(const GfQuatf& quaternion) {
  const double w = quaternion.GetReal();
  const auto [x, y, z] = from_usd(quaternion.GetImaginary()).as<double>();
  const double squares = w * w + x * x + y * y + z * z, s = squares == 0 ? 0 : 2 / squares;
  return {{1 - s * (y * y + z * z), s * (x * y + z * w), s * (x * z - y * w)},
          {s * (x * y - z * w), 1 - s * (x * x + z * z), s * (y * z + x * w)},
          {s * (x * z + y * w), s * (y * z - x * w), 1 - s * (x * x + y * y)}};
}

}  // namespace

void InstancerArrays::check(std::size_t instances) const {
  const auto check_size = [&](const auto& array, const char* name) {
    if (!array.empty() && array.size() != instances)
      throw BadArrays("there are {} {}; expected {}, one for each instance", array.size(), name, instances);
  };
  check_size(positions, "positions");
  check_size(scales, "scales");
  orientations.empty() ? check_size(half_orientations, "orientations") : check_size(orientations, "orientations");
  check_size(matrices, "transforms");
  check_size(velocities, "velocities");
  check_size(accelerations, "accelerations");
  check_size(angular_velocities, "angularVelocities");
}

Transform InstancerArrays::at(std::size_t instance, double seconds) const {
  const auto read = [&](const VtVec3fArray& array) {
    return array.empty() ? Vec3d{0, 0, 0} : from_usd(array[instance]).as<double>();
  };
  Transform transform = Transform::translate(read(positions));
  Matrix3<double>& linear = transform.linear;
  if (!orientations.empty()) {
    linear = rotation_of(orientations[instance]);
  } else if (!half_orientations.empty()) {
    linear = rotation_of(GfQuatf(half_orientations[instance]));
  }
  if (seconds != 0) {
    transform.translation += (read(velocities) + read(accelerations) * (seconds / 2)) * seconds;
    if (const Vec3d spin = read(angular_velocities); spin != Vec3d{0, 0, 0})
      linear = Transform::rotate(length(spin) * seconds, spin).linear * linear;
  }
  if (!scales.empty()) {
    const Vec3d scale = read(scales);
    linear = {linear.x * scale.x, linear.y * scale.y, linear.z * scale.z};
  }
  return matrices.empty() ? transform : transform * from_usd(matrices[instance]);
}

}  // namespace motu::usd
