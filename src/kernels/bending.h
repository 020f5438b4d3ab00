// How a hit's normal turns along u and v. Bump needs it: a surface that is raised where it is curved is also stretched.
#pragma once
#include "kernels/mesh_tangents.h"

namespace motu::inline MOTU_TARGET {

/// dn/du and dn/dv, but for their parts along the normal.
template <class F>
struct Bending {
  Vector3<F> dndu, dndv;
};

/// Of a triangle's vertex normals. `surface` is in the object's space, and has its uvs.
MOTU_FN Bending<double> triangle_bending(const LocalSurface& surface) {
  const std::uint32_t* normals = surface.vertex_normals;
  if (!normals[0] || !normals[1] || !normals[2]) return {};
  const Vec3d first = decode_one_octahedral(normals[0]), across = surface.normal / dot(surface.normal, surface.normal);
  const Vec3d to_second = decode_one_octahedral(normals[1]) - first,
              to_third = decode_one_octahedral(normals[2]) - first;
  const Vec3d second_weight = cross(surface.edges[1].as<double>(), across),
              third_weight = cross(across, surface.edges[0].as<double>());
  const auto along = [&](const Vec3d& t) {
    return to_second * dot(second_weight, t) + to_third * dot(third_weight, t);
  };
  return {along(surface.dpdu), along(surface.dpdv)};
}

/// In the object's space, from a `surface` that is still in the quadric's own.
MOTU_FN Bending<double> quadric_bending(const Hit& hit, const LocalSurface& surface) {
  if (hit.quadric().is_disk) return {};
  const bool is_whole = !hit.quadric().is_revolution;
  const double a = is_whole ? -1 : hit.revolution().a, half_b = is_whole ? 0 : 0.5 * hit.revolution().b;
  const Vec3d p = surface.point, gradient{p.x, p.y, -a * p.z - half_b};
  const Matrix3<double> outward = Pose(hit.quadric().placement).inward.transposed();
  const double size = ::copysign(length(outward * gradient), dot(gradient, surface.normal));
  const auto along = [&](const Vec3d& t) { return outward * Vec3d{t.x, t.y, -a * t.z} / size; };
  return {along(surface.dpdu), along(surface.dpdv)};
}

}  // namespace motu::inline MOTU_TARGET
