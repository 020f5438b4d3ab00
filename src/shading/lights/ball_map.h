#pragma once
#include <cmath>

#include "motu/vector.h"

namespace motu {

/// A linear map as a uniform scale and a deformation that keeps volumes.
struct BallMap {
  double scale;
  Matrix3<double> forward, inverse;

  explicit BallMap(const Matrix3<double>& linear)
      : scale(std::cbrt(std::abs(linear.determinant()))), forward(linear * (1 / scale)), inverse(forward.inverse()) {}

  /// At least the greatest stretch over the least. Infinite or NaN if the map is singular or not finite.
  double condition() const {
    const auto norm2 = [](const Matrix3<double>& m) { return dot(m.x, m.x) + dot(m.y, m.y) + dot(m.z, m.z); };
    return std::sqrt(norm2(forward) * norm2(inverse));
  }

  /// Whether it only turns and mirrors, to within 8 float roundoffs of any length.
  bool is_round() const {
    const Matrix3<double> gram = forward.transposed() * forward, identity;
    return length(gram.x - identity.x) + length(gram.y - identity.y) + length(gram.z - identity.z) < 0x1p-20;
  }
};

}  // namespace motu
