// What a `TangentRule` puts in the place of dp/du and dp/dv.
#pragma once
#include "kernels/local_surface.h"

namespace motu::inline MOTU_TARGET {

struct MeshTangents {
  Vec3d along, across;  ///< Both zero if there are none.
};

/// `decode_octahedral` for one hit, in any target.
MOTU_FN Vec3d decode_one_octahedral(std::uint32_t bits) {
  const double x = static_cast<int>(bits & 0xffffu) - 32768, y = static_cast<int>(bits >> 16) - 32768;
  const double z = 32767 - ::fabs(x) - ::fabs(y), fold = z < 0 ? -z : 0;
  return normalize(Vec3d{x - ::copysign(fold, x), y - ::copysign(fold, y), z});
}

MOTU_FN bool has_own_tangents(const Hit& hit, const Shape& shape) {
  return shape.tangent_rule != TangentRule::of_uvs && hit.form == Hit::Form::triangle &&
         (shape.has_normals || shape.has_tangents);
}

/// In the object's space, as `surface` must still be. It has its uvs.
MOTU_FN MeshTangents mesh_tangents(const Hit& hit, const Shape& shape, const LocalSurface& surface) {
  const Vec3d weights{1. - surface.weights.x - surface.weights.y, surface.weights.x, surface.weights.y};
  const Hit::MeshTriangle triangle = hit.mesh_triangle();
  Vec3d normal{0, 0, 0}, tangent{0, 0, 0};
  for (int k = 0; k < 3; ++k) {
    if (const std::uint32_t bits = surface.vertex_normals[k]) normal += decode_one_octahedral(bits) * weights[k];
    if (shape.has_tangents)
      tangent += hit.tangents(shape, triangle.index)[(k + triangle.turn) % 3].as<double>() * weights[k];
  }
  normal = normalize(dot(normal, normal) > 0 ? normal : shape.flipped ? -surface.normal : surface.normal);
  const Vec3d across = cross(normal, dot(tangent, tangent) > 0 ? tangent : surface.dpdu), along = cross(across, normal);
  const double size = length(across);
  if (!(size > 1e-18 && size < 1e18)) return {};
  if (shape.tangent_rule == TangentRule::pbrt_v3) return {along / -size, across / -size};
  return {along, across};
}

}  // namespace motu::inline MOTU_TARGET
