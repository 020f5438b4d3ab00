// Where a ray meets one primitive. In double: it runs only for the few that the float tests let through, and it
// leaves hit points so exact that a new ray needs next to no offset to miss its own surface.
#pragma once
#include <array>

#include "packed/revolution_records.h"

namespace motu {

struct Crossing {
  double distance;  ///< Not positive, or NaN, if there is none ahead.
  Vec3d at;         ///< As `Hit::at`.
};

/// A ray as the watertight test sees it, along a turn of x, y, z that ends with the direction's largest.
struct ShearedRay {
  int axes[3];
  Vec3d origin;
  double shear_x, shear_y;  ///< The direction along the first two axes, over that along the last.
  double reciprocal_z;
};

/// For a triangle that the ray's line is known to pierce.
MOTU_FN Crossing cross_triangle(const QuadLeaf& leaf, int triangle, const ShearedRay& ray) {
  Vec3d x, y, z;  // Of the three corners.
  const auto shear = [&](int k) {
    const int vertex = leaf.corner(triangle, k);
    z[k] = leaf.coordinates(ray.axes[2])[vertex] - ray.origin.z;
    x[k] = leaf.coordinates(ray.axes[0])[vertex] - ray.origin.x - ray.shear_x * z[k];
    y[k] = leaf.coordinates(ray.axes[1])[vertex] - ray.origin.y - ray.shear_y * z[k];
  };
  shear(0), shear(1), shear(2);
  const Vec3d areas = cross(x, y), weights = areas / (areas.x + areas.y + areas.z);
  // The float test also passes rays that go just outside. At a grazing angle these meet the plane far from the
  // triangle, or never, and dropping them would open a crack.
  const auto least = [](double a, double b) { return a < b ? a : b; };
  const auto most = [](double a, double b) { return a > b ? a : b; };
  const double depth = least(most(dot(weights, z), least(least(z.x, z.y), z.z)), most(most(z.x, z.y), z.z));
  return {depth * ray.reciprocal_z, weights};
}

/// In any order, for a ray in its own space.
MOTU_FN std::array<Crossing, 2> cross_revolution(const RevolutionRecord& shape, const Vec3d& o, const Vec3d& d) {
  const auto at = [&](double distance, const Vec3d& point) { return Crossing{shape.has(point) ? distance : 0, point}; };
  if (shape.quadric.is_disk) {
    const double distance = -o.z / d.z;
    return {{at(distance, {o.x + d.x * distance, o.y + d.y * distance, 0}), {}}};
  }
  // As for a sphere, from the point nearest the origin. The ray meets it where p t^2 + 2 q t + r = 0.
  const double closest = -dot(o, d) / dot(d, d);
  const Vec3d n = o + d * closest;
  const double p = d.x * d.x + d.y * d.y - shape.a * d.z * d.z;
  const double q = n.x * d.x + n.y * d.y - (shape.a * n.z + 0.5 * shape.b) * d.z;
  const double r = n.x * n.x + n.y * n.y - ((shape.a * n.z + shape.b) * n.z + shape.c);
  // This form keeps one root where p vanishes: along a paraboloid's axis, or parallel to a cone's side.
  const double sum = -(q + std::copysign(std::sqrt(q * q - p * r), q)), first = r / sum, second = sum / p;
  return {{at(closest + first, n + d * first), at(closest + second, n + d * second)}};
}

/// A disk has only one.
MOTU_FN std::array<Crossing, 2> cross_quadric(const Quadric& quadric, const Vec3d& origin, const Vec3d& direction) {
  const Matrix3<double> inverse = quadric.placement.inverse.as<double>();
  const Vec3d o = inverse * (origin - quadric.placement.position()), d = inverse * direction;
  if (quadric.is_revolution) return cross_revolution(reinterpret_cast<const RevolutionRecord&>(quadric), o, d);
  if (quadric.is_disk) {
    const double distance = -o.z / d.z;
    const Vec3d at{o.x + d.x * distance, o.y + d.y * distance, 0};
    return {{{dot(at, at) <= 1 ? distance : 0, at}, {}}};
  }
  // From the point of closest approach, which does not cancel for small, far spheres (Haines et al. 2019).
  const double closest = -dot(o, d) / dot(d, d);
  const Vec3d nearest = o + d * closest;
  const double half_chord = std::sqrt((1 - dot(nearest, nearest)) / dot(d, d));
  return {{{closest - half_chord, nearest - d * half_chord}, {closest + half_chord, nearest + d * half_chord}}};
}

}  // namespace motu
