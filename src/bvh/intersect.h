// Where a ray meets one primitive. In double: it runs only for the few that the float tests let through, and it
// leaves hit points so exact that a new ray needs next to no offset to miss its own surface.
#pragma once
#include <algorithm>

#include "packed/geometry_records.h"

namespace motu {

struct Crossing {
  double distance;  ///< Not positive, or NaN, if there is none ahead.
  Vec3d at;         ///< As `Hit::at`.
};

/// For a triangle that the ray's line is known to pierce. `axis` is that of the direction's largest component.
MOTU_FN Crossing cross_triangle(const QuadLeaf& leaf, int triangle, const Vec3d& origin, const Vec3d& direction,
                                int axis) {
  const int corners[3] = {leaf.corner(triangle, 0), leaf.corner(triangle, 1), leaf.corner(triangle, 2)};
  const Vec3d a = leaf.vertex(corners[0]).as<double>(), to_a = a - origin;
  const Vec3d ab = leaf.vertex(corners[1]).as<double>() - a, ac = leaf.vertex(corners[2]).as<double>() - a;
  const Vec3d normal = cross(ab, ac), moment = cross(direction, to_a);
  const double reciprocal = 1 / dot(normal, direction);
  const auto limit = [](double value, double low, double high) { return value > low ? (value < high ? value : high) : low; };
  const double u = limit(-dot(ac, moment) * reciprocal, 0, 1), v = limit(dot(ab, moment) * reciprocal, 0, 1 - u);
  double distance = dot(normal, to_a) * reciprocal;
  if (!(u > 0 && v > 0 && u + v < 1)) {
    // Just outside, where the float test may still pass. At a grazing angle the plane is then met far from the
    // triangle, or never; dropping the hit would open a crack, so take the depth of a point on the edge.
    distance = (to_a[axis] + u * ab[axis] + v * ac[axis]) / direction[axis];
    // But a ray that starts off the triangle's plane and heads away must not hit it.
    if (dot(normal, to_a) * reciprocal <= 0 && reciprocal * reciprocal * dot(normal, normal) * dot(direction, direction) < 1e10) distance = 0;
  }
  return {distance, {1 - u - v, u, v}};
}

MOTU_FN Crossing cross_sphere(const Sphere& sphere, const Vec3d& origin, const Vec3d& direction) {
  const Matrix3<double> inverse = sphere.placement.inverse.as<double>();
  const Vec3d o = inverse * (origin - sphere.placement.position()), d = inverse * direction;
  // From the point of closest approach, which does not cancel for small, far spheres (Haines et al. 2019).
  const double closest = -dot(o, d) / dot(d, d);
  const Vec3d nearest = o + d * closest;
  const double half_chord = std::sqrt((1 - dot(nearest, nearest)) / dot(d, d));
  const double step = closest > half_chord ? -half_chord : half_chord;
  return {closest + step, nearest + d * step};
}

}  // namespace motu
