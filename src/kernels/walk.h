// Subsurface scattering: a path enters, walks at random, and comes out where it next meets the same material.
// All of that is one bounce. direct_light.h describes `out`, which here also has `push` for a `Path` with its `Walk`.
#pragma once
#include "kernels/direct_light.h"
#include "math/warp.h"
#include "shading/materials/fresnel.h"
#include "shading/materials/phase.h"
#include "shading/media/subsurface.h"

namespace motu::inline MOTU_TARGET {

template <class Out>
MOTU_FN void push_step(Path path, Walk walk, Mask active, Out& out) {
  constexpr int most_steps = 4096;
  const Float chance = survival(path.state);
  active = active & (walk.random.next() < chance) & (walk.steps < most_steps);
  path.state.throughput = path.state.throughput / chance;
  path.extras.volume = std::uint32_t{walking};
  walk.next_flight = {walk.random.next(), walk.random.next()};
  walk.steps += 1;
  out.push(path, walk, active);
}

/// Sends some paths under the surface in place of `next`. `entering` is the light that a principled material leaves for
/// that; a dielectric's is what it refracts.
template <class Out>
[[gnu::noinline]] MOTU_FN void enter_surface(const Job& job, const ShaderRecord& shader, const HitLanes& hit,
                                             const Vertex& vertex, const Vec3& wo, const Color& entering,
                                             DirectLight (&direct)[light_group_count], BsdfSample& next, Mask active,
                                             Out& out) {
  PathState state = vertex.state;
  BsdfSample entry = next;
  if (shader.subsurface == SubsurfaceKind::scatter_distance) {
    const Float chance = min(average(entering), 0.85f);
    const Vec3 w = sample_cosine_hemisphere(state.sampler.get2(dimension_at(state, dimension::direction)));
    entry.wi = {w.x, w.y, copysign(w.z, -wo.z)};
    entry.weight = entering / chance;
    entry.specular = false;
    entry.valid = active & (state.sampler.get1(dimension_at(state, dimension::flight, 1)) < chance);
    next.weight = next.weight / (1.f - chance);
    next.pdf *= 1.f - chance;
    for (DirectLight& sample : direct)
      if (any(sample.light.valid)) sample.bsdf.pdf *= 1.f - chance;
  } else {
    entry.valid = next.valid & (next.wi.z * wo.z < 0.f);
    entry.weight *= sqr(next.eta);  // It will come out into the index that it came from.
  }
  next.valid = next.valid & !entry.valid;
  if (none(entry.valid)) return;

  const Vec3 direction = vertex.normals.departure(entry).direction;
  // A walk starts a little under the surface, and must be able to get back.
  const Underside under = read_underside({shader, vertex.material}, abs(entry.wi.z), 64.f * hit.place.offset);
  if (job.details) {
    const Vec3 normal = vertex.normals.frame.z * copysign(1.f, wo.z);
    out.add(Guide{under.reflectance * saturate(state.throughput * state.eta_scale), normal, state.sample},
            entry.valid & !state.has(mark::guided));
  }
  state.throughput *= entry.weight;
  state.history = as_uint(state.depth()) | (mark::scattered | mark::guided);
  state.sampler.seed = mix_bits(state.sampler.seed + 1u);  // The way out is at the same depth as the way in.
  const Walk walk{under.medium,       under.anisotropy,     under.eta, hit.interior.material,
                  hit.interior.shape, vertex.extras.volume, 0,         state.sampler.stream(0u)};
  push_step({ray_from(hit, vertex, direction), state, vertex.cone, splat(0.f), vertex.extras}, walk,
            entry.valid & is_finite(direction.x), out);
}

/// Far into a walk only its diffusion shows, so it may go on in a medium that diffuses alike in fewer steps (Wyman et
/// al. 1989). That keeps the light of white media, whose walks would otherwise have no mean length.
MOTU_FN void lengthen_steps(Walk& walk) {
  constexpr int steps_with_direction = 16, steps_between_doublings = 128;
  const Mask forgets = walk.steps == steps_with_direction;
  const Mask doubles = (walk.steps & (steps_between_doublings - 1)) == 0;
  if (none(forgets | doubles)) return;
  const Float growth = select(doubles, 2.f, 1.f);
  const Color absorption = max(walk.medium.extinction - walk.medium.scattering, splat(0.f)) * growth;
  const Color scattering = walk.medium.scattering * (select(forgets, 1.f - walk.anisotropy, 1.f) / growth);
  walk.medium.extinction = select(forgets | doubles, scattering + absorption, walk.medium.extinction);
  walk.medium.scattering = scattering;
  walk.anisotropy = select(forgets, 0.f, walk.anisotropy);
}

/// For walks that scatter `distance` along their rays.
template <class Out>
MOTU_FN void turn_walk(const PathQueue& paths, Int index, const PathState& state, Float distance, Mask active,
                       Out& out) {
  Walk walk = paths.walk.gather_from(index, active);
  const Vec3 ahead = paths.direction.gather_from(index, active);
  const PathRay ray{paths.origin.gather_from(index, active).moved(ahead * distance),
                    normalize(Phase(walk.anisotropy).turn(ahead, {walk.random.next(), walk.random.next()}))};
  lengthen_steps(walk);
  push_step({ray, state, paths.cone.gather_or({0.f, 0.f}, index, active), splat(0.f), paths.extras(index, active)},
            walk, active, out);
}

/// Shades the places where walks come out. `emerge` gives it its colour.
MOTU_FN ShaderRecord emerging_shader() { return {.constant_slots = 7u << slot::color}; }

/// For walks at their own surface: reflects some back in, and returns the others, whose rows are then those of paths
/// that meet it from outside.
template <class Out>
MOTU_FN Mask meet_surface(const SceneView& scene, const PathQueue& paths, Int index, const HitLanes& hit, Mask active,
                          Out& out) {
  Vertex vertex{.index = index, .active = active};
  begin_vertex(scene, emerging_shader(), paths, hit, vertex);
  Walk walk = paths.walk.gather_from(index, active);
  const Vec3& normal = vertex.normals.geometric;
  const Float cosine = dot(vertex.incoming, normal);
  const Mask reflects =
      active & (walk.eta > 1.f) & (walk.random.next() < fresnel_dielectric(abs(cosine), 1.f / walk.eta));
  if (any(reflects)) {
    const PathRay ray = ray_from(hit, vertex, vertex.incoming - normal * (2.f * cosine));
    lengthen_steps(walk);
    push_step({ray, vertex.state, vertex.cone, splat(0.f), vertex.extras}, walk, reflects, out);
  }
  const Mask emerges = active & !reflects;
  paths.direction.scatter_to(index, normal * copysign(1.f, -cosine), emerges);
  paths.volume.scatter_to(index, walk.volume_outside, emerges);
  return emerges;
}

/// Light comes out as from a white, matte surface.
MOTU_FN void emerge(HitLanes& hit, Vertex& vertex) {
  hit.place.emitter = -1;
  for (int channel = 0; channel < 3; ++channel) vertex.material.slots[slot::color + channel] = 1.f;
}

}  // namespace motu::inline MOTU_TARGET
