// Baking's stages. A path starts at a hit, as if it had come straight down on the front of a white, matte surface.
#pragma once
#include "kernels/generate.h"
#include "kernels/walk.h"

namespace motu::inline MOTU_TARGET {

/// It has no ray yet. `width` is the texel's, in world units.
MOTU_FN Path texel_path(const Job& job, const Sampler& sampler, Int sample, Float width) {
  return {{},
          {splat(1.f), float{infinity}, 1.f, sampler, job.only_indirect ? std::uint32_t{mark::unlit} : 0u, sample},
          {job.texture_footprint * width, 0.f},
          splat(0.f),
          {.time = shutter_time(job.camera, 0.5f), .volume = job.scene.media.of_cameras}};
}

MOTU_FN Vec3 front_of(const SceneView& scene, const HitLanes& hit) {
  return normals_at(scene, hit, -hit.place.normal).geometric;
}

/// For the paths `vertex.index`. It is shaded with `emerging_shader`.
MOTU_FN void begin_texel(const SceneView& scene, const PathQueue& paths, HitLanes& hit, Vertex& vertex) {
  paths.direction.scatter_to(vertex.index, -front_of(scene, hit), vertex.active);
  hit.controls.visibility = std::uint32_t{ray_kind::all};
  begin_vertex(scene, emerging_shader(), paths, hit, vertex);
  emerge(hit, vertex);
}

/// A point is enclosed if none of this many rays gets out.
constexpr int escape_attempts = 8;

/// A path that looks for a way out of a point. Its direction and its `last_normal` are the surface's front.
MOTU_FN Path escape_path(const Job& job, const HitLanes& hit, const Sampler& sampler) {
  const Vec3 front = front_of(job.scene, hit);
  return {{Position{hit.place.coarse, hit.place.fine}.nudged(front * hit.place.offset), front},
          {splat(1.f), 1.f, 1.f, sampler, 1u, 0},
          {0.f, 0.f},
          front,
          {.time = shutter_time(job.camera, 0.5f)}};
}

/// It owes nothing to the directions that find light, so leaving enclosed points out biases nothing.
MOTU_FN Vec3 escape_direction(Sampler sampler, const Vec3& front, int attempt) {
  sampler.index = sampler.index * std::uint32_t{escape_attempts} + static_cast<std::uint32_t>(attempt);
  return frame_about(front).to_world(sample_cosine_hemisphere(sampler.get2(std::uint32_t{dimension::lens})));
}

/// Whether such a ray has met the inside of something, or something that lies flat on a texel of that `width`.
MOTU_FN Mask blocks_escape(const SceneView& scene, const HitLanes& hit, const Vec3& direction, Float width) {
  return (dot(direction, front_of(scene, hit)) > 0.f) | (hit.place.distance < 0.25f * width);
}

}  // namespace motu::inline MOTU_TARGET
