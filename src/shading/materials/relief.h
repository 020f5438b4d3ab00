// Bump and normal maps.
#pragma once
#include "motu/shapes.h"
#include "shading/materials/normals.h"

namespace motu::inline MOTU_TARGET {

/// Where on its textures a hit lies.
struct ReliefSite {
  Vec2 uv;
  Vec3 dpdu, dpdv;  ///< In world space. A hit where they span no area gets no relief.
  Float footprint;  ///< The ray's width, in units of uv.
  Vec3 dndu = splat(0.f), dndv = splat(0.f);
  Float aspect = 1.f;  ///< Lengthens the step along u, and shortens that along v.
};

/// For shapes with these numbers of a `TangentRule`. What pbrt lacks, or loses there, keeps the band.
MOTU_FN WedgeRule wedge_rule(const ShaderRecord& shader, Int tangent_rule) {
  if (shader.has_subsurface() || shader.is_water || shader.passes_shadows) return {};
  const Mask v3 = tangent_rule == static_cast<int>(TangentRule::pbrt_v3),
             v4 = tangent_rule == static_cast<int>(TangentRule::pbrt_v4);
  const bool is_glossy = shader.type == MaterialType::conductor || shader.type == MaterialType::dielectric;
  return {Mask(v3 & Mask(!is_glossy)), v4, Mask(v3 | v4)};
}

/// Applies the relief of `material`, if `shader` has any. `lookup` is `Color(Int texture, Vec2 uv_offset, Mask
/// active)`, and has no noise.
template <class Lookup>
MOTU_FN void add_relief(const MaterialTable& table, const ShaderRecord& shader, Int material, const ReliefSite& site,
                        const Vec3& incoming, Lookup&& lookup, Mask active, Normals& normals) {
  if (shader.relief == ReliefKind::none) return;
  const Int texture = gather(table.materials, &MaterialRecord::relief, material, active);
  const Vec3 n = normals.smooth;

  if (shader.relief == ReliefKind::normal_map) {
    const Color texel = lookup(texture, Vec2{0.f, 0.f}, active) * 2.f - splat(1.f);
    const Vec3 y = normalize(cross(n, site.dpdu));
    const Float area = dot(site.dpdu, cross(site.dpdv, n));  // Negative where the uvs or the instance are mirrored.
    return normals.tilt(cross(y, n) * texel.x + y * (texel.y * copysign(1.f, area)) + n * max(texel.z, 0.01f),
                        incoming);
  }
  // The floor keeps the step well above the rounding of uv.
  const Float step = max(site.footprint, 0x1p-17f * max(max(abs(site.uv.x), abs(site.uv.y)), 0.25f));
  const Vec2 steps{step * site.aspect, step / site.aspect};
  Float heights[3];
  for (int i = 0; i < 3; ++i)
    heights[i] = lookup(texture, Vec2{steps.x * (i == 1 ? 0.5f : -0.5f), steps.y * (i == 2 ? 0.5f : -0.5f)}, active).x;
  // The height's gradient along the raised surface (Mikkelsen 2010), which does not depend on how uv is laid out.
  const Vec3 dpdu = site.dpdu + site.dndu * heights[0], dpdv = site.dpdv + site.dndv * heights[0];
  const Vec3 across_u = cross(n, dpdu), across_v = cross(dpdv, n);
  const Vec3 gradient =
      (across_v * ((heights[1] - heights[0]) / site.aspect) + across_u * ((heights[2] - heights[0]) * site.aspect)) /
      (dot(dpdu, across_v) * step);
  normals.tilt(n - gradient, incoming);
}

}  // namespace motu::inline MOTU_TARGET
