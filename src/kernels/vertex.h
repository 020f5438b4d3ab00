// Paths at their hits: the second half of the surface stage, and the texture stage.
#pragma once
#include "kernels/hit_words.h"
#include "kernels/path.h"
#include "shading/materials/material.h"
#include "shading/materials/relief.h"
#include "texture/lookup.h"

namespace motu::inline MOTU_TARGET {

/// The media on the two sides of a hit, by their numbers.
class Sides {
 public:
  Sides() = default;
  /// `of_shape` is as in `SurfaceWords::Interior`. A shape that parts no media leaves a ray in its `own`.
  MOTU_FN Sides(UInt of_shape, UInt own)
      : both_(select((of_shape >> 16) == (of_shape & 0xffffu), own | (own << 16), of_shape)) {}

  /// `cosine` is with the normal to the front.
  MOTU_FN UInt towards(Float cosine) const { return select(cosine > 0.f, both_ & 0xffffu, both_ >> 16); }

 private:
  UInt both_;
};

struct Vertex {
  Int index;  ///< In the queue that they were traced from.
  Mask active;
  Vec3 incoming;
  PathState state;
  PathExtras extras;
  Cone cone;              ///< At the hit.
  Float world_footprint;  ///< For solid textures: its longest stretch on the surface.
  Normals normals;
  MaterialValues material;
  Sides sides;

  MOTU_FN UInt volume_towards(const Vec3& direction) const { return sides.towards(dot(direction, normals.geometric)); }
};

MOTU_FN PathRay ray_from(const HitLanes& hit, const Vertex& vertex, const Vec3& direction) {
  const Vec3& normal = vertex.normals.geometric;
  return {
      Position{hit.place.coarse, hit.place.fine}.nudged(normal * copysign(hit.place.offset, dot(direction, normal))),
      direction};
}

MOTU_FN Normals normals_at(const SceneView& scene, const HitLanes& hit, const Vec3& incoming) {
  SmoothTriangle<Float, UInt> triangle = hit.place.triangle;
  for (int k = 0; scene.geometry.deforms && k < 3; ++k) {
    const UInt first = triangle.normals[k], second = hit.later.normals[k];
    const Mask turns = (first != 0u) & (second != 0u) & (first != second);
    if (none(turns)) continue;
    const Vec3 blend = lerp(decode_octahedral(first), decode_octahedral(second), hit.later.share);
    triangle.normals[k] = select(turns & (dot(blend, blend) > 1e-12f), encode_octahedral(blend), first);
  }
  return {hit.place.normal, triangle, incoming};
}

/// `width` is the ray's, in world units.
MOTU_FN TexturePoint texture_point(const HitLanes& hit, Float width, const Vec2& random) {
  const HitLanes::Coordinates& at = hit.coordinates;
  return {at.uv, width * at.uv_per_length, random, at.face, at.face_uv, width * at.face_uv_per_length, &hit.place};
}

MOTU_FN void begin_vertex(const SceneView& scene, const ShaderRecord& shader, const PathQueue& paths,
                          const HitLanes& hit, Vertex& vertex) {
  vertex.incoming = paths.direction.gather_from(vertex.index, vertex.active);
  vertex.state = paths.state.gather_from(vertex.index, vertex.active);
  vertex.extras = paths.extras(vertex.index, vertex.active);
  vertex.sides = {scene.has_volumes() ? hit.interior.media : UInt(0u), vertex.extras.volume};
  vertex.cone = paths.cone.gather_or({0.f, 0.f}, vertex.index, vertex.active);
  vertex.cone.width += vertex.cone.angle * hit.place.distance;
  vertex.normals = normals_at(scene, hit, vertex.incoming);
  // Noise that has lost octaves has another mean, so the wide cones of scattered rays would change the light.
  vertex.world_footprint = !scene.textures.has_solids
                               ? Float(0.f)
                               : select(vertex.state.has(mark::scattered), 0.f,
                                        vertex.cone.width / max(abs(dot(vertex.incoming, hit.place.normal)), 1e-3f));
  if (!shader.isotropic) {
    const Float size = length(hit.derivatives.dpdu);
    vertex.normals.align(select(size > 0.f, hit.derivatives.dpdu / size, splat(0.f)));
  }
}

MOTU_FN TexturePoint texture_point(const HitLanes& hit, const Vertex& vertex, Int texture) {
  TexturePoint point = texture_point(
      hit, vertex.cone.width, vertex.state.sampler.get2(dimension_at(vertex.state, dimension::texture, texture)));
  point.world_footprint = vertex.world_footprint;
  return point;
}

/// Gives the `solid` lanes pbrt's steps, which are short enough for the finest octave that shows.
[[gnu::noinline]] MOTU_FN void step_through_solids(const HitLanes& hit, const Vertex& vertex, Mask solid,
                                                   ReliefSite& site) {
  const Mask lacks_uvs = solid & !(hit.coordinates.uv_per_length > 0.f);
  const Frame any_frame = frame_about(vertex.normals.smooth);
  site.dpdu = select(lacks_uvs, any_frame.x, site.dpdu);
  site.dpdv = select(lacks_uvs, any_frame.y, site.dpdv);
  site.dndu = select(lacks_uvs, splat(0.f), site.dndu);
  site.dndv = select(lacks_uvs, splat(0.f), site.dndv);
  const Float step = 0.25f * vertex.world_footprint * select(lacks_uvs, 1.f, hit.coordinates.uv_per_length);
  site.footprint = select(solid, select(step > 0.f, step, 0.0005f), site.footprint);
  site.aspect = select(solid & (step > 0.f), sqrt(length(site.dpdv) / length(site.dpdu)), 1.f);
}

MOTU_FN void texture_vertex(const SceneView& scene, const ShaderRecord& shader, const HitLanes& hit, Vertex& vertex) {
  const auto input = [&](Int texture, bool exact, Mask active) {
    return evaluate_texture(scene.textures, texture, texture_point(hit, vertex, texture), active, exact);
  };
  read_material(scene.materials, shader, hit.place.material, hit.coordinates.color_texture, input, vertex.active,
                vertex.material);
  if (shader.type == MaterialType::hair) vertex.material.slots[slot::across] = 2.f * hit.coordinates.uv.y - 1.f;
  if (shader.relief == ReliefKind::none) return;

  TexturePoint centre = texture_point(hit, vertex.cone.width, {0.5f, 0.5f});
  const HitLanes::Derivatives& rates = hit.derivatives;
  ReliefSite site{centre.uv, rates.dpdu, rates.dpdv, centre.footprint, hit.relief.dndu, hit.relief.dndv};
  WorldPoint<Float> moved;
  if (scene.textures.has_solids) {
    const Int relief = gather(scene.materials.materials, &MaterialRecord::relief, hit.place.material, vertex.active);
    const Mask solid = is_solid(scene.textures, relief, vertex.active);
    if (any(solid) && shader.relief == ReliefKind::bump) step_through_solids(hit, vertex, solid, site);
    moved = hit.place;
    centre.world = &moved;
    centre.world_footprint = vertex.world_footprint;
  }
  const auto beside = [&](Int texture, const Vec2& step, Mask active) {
    TexturePoint point = centre;
    point.uv = {centre.uv.x + step.x, centre.uv.y + step.y};
    point.face_uv = {centre.face_uv.x + rates.face_per_u.x * step.x + rates.face_per_v.x * step.y,
                     centre.face_uv.y + rates.face_per_u.y * step.x + rates.face_per_v.y * step.y};
    if (scene.textures.has_solids) moved.fine = hit.place.fine + site.dpdu * step.x + site.dpdv * step.y;
    return evaluate_texture(scene.textures, texture, point, active, true);
  };
  vertex.normals.wedge = wedge_rule(shader, hit.relief.tangent_rule);
  add_relief(scene.materials, shader, hit.place.material, site, vertex.incoming, beside, vertex.active, vertex.normals);
}

}  // namespace motu::inline MOTU_TARGET
