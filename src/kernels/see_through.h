// Surfaces that a ray may pass: cut-outs, veils, and the inner surfaces of overlapping media.
#pragma once
#include "kernels/vertex.h"
#include "shading/materials/shadow_tint.h"

namespace motu::inline MOTU_TARGET {

/// Whether the ray goes on as if nothing were there. `u` is uniform. Alpha is read at its finest level, so that all
/// rays agree on the outline.
MOTU_FN Mask is_cut_out(const SceneView& scene, const HitLanes& hit, Float u, Mask active) {
  TexturePoint point = texture_point(hit, 0.f, {0.5f, 0.5f});
  point.world = &hit.in_object;
  return active & (u >= evaluate_texture(scene.textures, hit.cut_out.alpha_texture, point, active, true).x);
}

/// The number that a shadow ray holds against alpha.
MOTU_FN Float hash_of(const Vec3& direction, const HitLanes& hit) {
  return unit_float(hash_in(hash_in(hash_in(hit.cut_out.surface, direction), hit.place.coarse), hit.place.fine));
}

/// The number that a path holds against alpha, at the `layer`th cut-out on its ray.
MOTU_FN Float cut_out_random(const SceneView& scene, const PathQueue& paths, Int index, int layer, const HitLanes& hit,
                             Mask active) {
  const PathState state = paths.state.gather_from(index, active);
  const Float own = state.sampler.get1(dimension_at(state, dimension::cut_out, layer + state.inner_surfaces() * 32));
  if (!scene.has_veils() && !scene.has_shadow_only_shapes) return own;
  // A shadow ray may be sent along this one, and must pass the same cut-outs.
  return select(state.has(mark::rough), hash_of(paths.direction.gather_from(index, active), hit), own);
}

/// What kind of boundary a hit is.
struct Boundary {
  Mask veil;  ///< It lets shadow rays through, tinted or not.
  Mask shadowless;
  Media::Crossing crossing;
};

MOTU_FN Boundary boundary_at(const SceneView& scene, const ShaderRecord& shader, const HitLanes& hit,
                             const Media& media, Float cosine) {
  const Mask shadowless =
      Mask(scene.has_shadowless_shapes) & ((hit.controls.visibility & std::uint32_t{ray_kind::shadow}) == 0u);
  Boundary boundary{Mask(shadowless | Mask(shader.passes_shadows)), shadowless, {false, media}};
  if (shader.is_water) boundary.crossing = media.cross(hit.controls.medium, cosine < 0.f);
  return boundary;
}

/// What a shadow ray keeps at one surface. `media` are those that it has met since it started.
MOTU_FN Color shadow_passage(const SceneView& scene, const ShaderRecord& shader, const HitLanes& hit,
                             const Vec3& direction, Media& media, Mask active) {
  if (!shader.passes_shadows) return splat(0.f);
  const Normals normals = normals_at(scene, hit, direction);
  const Media::Crossing crossing = boundary_at(scene, shader, hit, media, dot(direction, normals.geometric)).crossing;
  media = crossing.after;
  const auto input = [&](Int texture, bool /*exact*/, Mask wanted) {
    return evaluate_texture(scene.textures, texture, texture_point(hit, 0.f, {0.5f, 0.5f}), wanted, true);
  };
  MaterialValues values;
  read_material(scene.materials, shader, hit.place.material, hit.coordinates.color_texture, input, active, values);
  return select(crossing.inner, splat(1.f),
                shadow_tint(scene.materials, shader, values, dot(direction, normals.smooth), active));
}

}  // namespace motu::inline MOTU_TARGET
