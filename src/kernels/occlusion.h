// Ambient occlusion, in place of shade.h's stage. direct_light.h describes `out`.
#pragma once
#include "kernels/shade.h"

namespace motu::inline MOTU_TARGET {

/// Sends shadow rays in proportion to the cosine: about the geometric normal, or for a texel about the smooth one. The
/// path ends here.
template <class Out>
MOTU_FN void shade_occlusion(const Job& job, const HitLanes& hit, const Vertex& vertex, Out& out) {
  const PathState& state = vertex.state;
  const Float side = copysign(1.f, -dot(vertex.incoming, vertex.normals.geometric));
  const Vec3 up = vertex.normals.geometric * side;
  const Frame frame = frame_about(job.texels ? vertex.normals.smooth : up);
  if (job.details) out.add(Guide{splat(1.f), frame.z, state.sample}, vertex.active);

  const Vec2 u = state.sampler.get2(dimension_at(state, dimension::direction));
  for (int i = 0; i < occlusion_rays; ++i) {
    // One in each quarter of the square, so that a pixel's rays stay as well spread as its samples are.
    static_assert(occlusion_rays == 4);
    const Vec2 in_quarter{0.5f * (u.x + static_cast<float>(i & 1)), 0.5f * (u.y + static_cast<float>(i >> 1))};
    const Vec3 wanted = frame.to_world(sample_cosine_hemisphere(in_quarter));
    // Folded out of the facet, which does not stand in the way of the smooth surface.
    const Vec3 direction = wanted - up * (2.f * min(dot(wanted, up), 0.f));
    out.push(Shadow{ray_from(hit, vertex, direction),
                    job.occlusion_distance,
                    {(job.bends_normals ? wanted : splat(1.f)) * (1.f / occlusion_rays), state.sample},
                    vertex.extras.time},
             vertex.active & is_finite(direction.x));
  }
}

}  // namespace motu::inline MOTU_TARGET
