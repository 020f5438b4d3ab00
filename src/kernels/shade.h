// The stages after a hit or a miss: textures, emission, light sampling, the next direction and roulette.
// Each gives what it makes to `out`, which has `add(Contribution, Mask)`, `push(Shadow, Mask)` and `push(Path, Mask)`.
#pragma once
#include "kernels/module.h"
#include "kernels/path.h"
#include "kernels/surface.h"
#include "shading/lights/lights.h"
#include "shading/materials/material.h"
#include "texture/lookup.h"

namespace motu::inline MOTU_TARGET {

/// Paths at their hits.
struct Vertex {
  Int index;  ///< In the queue that they were traced from.
  Mask active;
  Vec3 incoming;
  PathState state;
  Cone cone;  ///< At the hit.
  Surface surface;
  MaterialValues material;
};

/// The power heuristic (Veach and Guibas 1995). An infinite `own` has all the weight.
MOTU_FN Float mis_weight(Float own, Float other) {
  return select((own < float{infinity}) & (other > 0.f), 1.f / (1.f + sqr(other / own)), 1.f);
}

MOTU_FN Color sky_contribution(const LightTable& lights, const Vec3& direction, const PathState& state, Mask active) {
  const EnvironmentValue sky = environment(lights, direction, active);
  return state.throughput * sky.radiance * mis_weight(state.pdf, sky.pdf);
}

/// Returns the paths that show the backdrop of a transparent picture.
template <class Out>
MOTU_FN Mask shade_miss(const Job& job, const Vec3& direction, const PathState& state, Mask active, Out& out) {
  const Mask cleared = active & (state.depth == 0) & Mask(job.transparent);
  const Mask lit = active & !cleared;
  if (job.scene.lights.has_environment) {
    out.add({sky_contribution(job.scene.lights, direction, state, lit), state.sample}, lit);
  }
  return cleared;
}

MOTU_FN void begin_vertex(const Job& job, const ShaderRecord& shader, const PathQueue& paths, const HitLanes& hit,
                          Vertex& vertex) {
  vertex.incoming = paths.direction.gather_from(vertex.index, vertex.active);
  vertex.state = paths.state.gather_from(vertex.index, vertex.active);
  vertex.cone = job.scene.textures.count > 0 ? paths.cone.gather_from(vertex.index, vertex.active) : Cone{0.f, 0.f};
  vertex.cone.width += vertex.cone.angle * hit.distance;
  vertex.surface = make_surface(hit, vertex.incoming, !shader.isotropic);
}

MOTU_FN void texture_vertex(const Job& job, const ShaderRecord& shader, const HitLanes& hit, Vertex& vertex) {
  const auto lookup = [&](Int texture, bool exact, Mask active) {
    const Vec2 random =
        vertex.state.sampler.get2(dimension_at(vertex.state, dimension::texture) + (as_uint(texture) << 16));
    return evaluate_texture(job.scene.textures, texture, {hit.uv, vertex.cone.width * hit.uv_per_length, random},
                            active, exact);
  };
  read_material(job.scene.materials, shader, hit.material, lookup, vertex.active, vertex.material);
}

template <class Out>
MOTU_FN void add_emission(const LightTable& lights, const PathQueue& paths, const HitLanes& hit, const Vertex& vertex,
                          Out& out) {
  const Mask emits = vertex.active & (hit.emitter >= 0);
  if (none(emits)) return;
  const Mask could_be_sampled = emits & (hit.light >= 0) & (vertex.state.pdf < float{infinity});
  const Receiver from{paths.origin.gather_from(vertex.index, could_be_sampled),
                      paths.last_normal.gather_from(vertex.index, could_be_sampled)};
  const Float light_pdf = select(
      could_be_sampled, local_light_pdf(lights, hit.light, from, vertex.incoming, hit.distance, could_be_sampled), 0.f);
  const Color radiance = emitted(lights, hit.emitter, dot(vertex.incoming, vertex.surface.normal) < 0.f, emits);
  out.add({vertex.state.throughput * radiance * mis_weight(vertex.state.pdf, light_pdf), vertex.state.sample}, emits);
}

/// False where the two normals disagree on the side that `direction` is on, and light would leak through the surface.
MOTU_FN Mask sides_agree(const Surface& surface, const Vec3& direction, Float shading_cosine) {
  return dot(direction, surface.normal) * shading_cosine > 0.f;
}

/// What the BSDF gives at one vertex. The rest of shading is outside `with_bsdf`, which is compiled for each material.
struct Interaction {
  Vec3 lit_normal;  ///< As `Receiver::normal`.
  LightSample lights[light_group_count];
  BsdfValue towards_light[light_group_count];
  BsdfSample next;
};

MOTU_FN void sample_lights(const LightTable& lights, const Vertex& vertex, Mask active, Interaction& interaction) {
  const Receiver receiver{vertex.surface.position, interaction.lit_normal};
  const Sampler& sampler = vertex.state.sampler;
  for (std::uint32_t i = 0; i < light_group_count; ++i) {
    const auto group = static_cast<LightGroup>(i);
    interaction.lights[i].valid = false;
    if (!lights.samples[i] || none(active)) continue;
    const bool is_sun = group == LightGroup::distant;
    const Float choice = is_sun && lights.distant_count == 1
                             ? Float(0.f)
                             : sampler.get1(dimension_at(vertex.state, dimension::light_choice + i));
    const Vec2 point = is_sun ? Vec2{0.f, 0.f} : sampler.get2(dimension_at(vertex.state, dimension::light_point + i));
    interaction.lights[i] = sample_light(lights, group, receiver, choice, point, active);
  }
}

template <class Out>
MOTU_FN void push_shadow(const Vertex& vertex, const LightSample& light, const BsdfValue& bsdf, Out& out) {
  const Surface& surface = vertex.surface;
  const Color radiance = vertex.state.throughput * bsdf.value * light.value * mis_weight(light.pdf, bsdf.pdf);
  const Vec3 offset = surface.offset_towards(light.direction);
  // Aim from the offset origin at the same end point, which is known to lie short of the light.
  const Vec3 span = light.direction * light.distance - offset;
  const Mask finite = light.distance < float{infinity};
  const Float distance = select(finite, length(span), float{infinity});
  const Mask useful = light.valid & (max_component(radiance) > 0.f) & (distance > 0.f) &
                      sides_agree(surface, light.direction, dot(light.direction, surface.frame.z));
  out.push(Shadow{{surface.position.nudged(offset), select(finite, span / distance, light.direction)},
                  distance,
                  {radiance, vertex.state.sample}},
           useful);
}

/// The chance that a path with this state is worth its next ray. Roulette starts below a throughput of a quarter:
/// starting at 1 loses more in noise than it saves in time, and so does waiting for an eighth.
MOTU_FN Float survival(const PathState& state) {
  return min(2.f * (average(state.throughput) + max_component(state.throughput)) * state.eta_scale, 1.f);
}

template <class Out>
MOTU_FN void push_bounce(const Job& job, const Vertex& vertex, const Interaction& interaction, Float u_roulette,
                         Out& out) {
  const BsdfSample& next = interaction.next;
  const Surface& surface = vertex.surface;
  // A direction on the wrong side of the geometry is folded back, so that coarse smooth meshes lose no light.
  const Vec3 sampled = surface.frame.to_world(next.wi);
  const Mask folded = !sides_agree(surface, sampled, next.wi.z);
  const Vec3 direction =
      normalize(select(folded, sampled - surface.normal * (2.f * dot(sampled, surface.normal)), sampled));
  PathState state = vertex.state;
  state.throughput *= next.weight;
  state.pdf = select(next.specular | folded, float{infinity}, next.pdf);
  state.eta_scale *= sqr(next.eta);
  state.depth += 1;
  const Float chance = survival(state);
  Mask alive = next.valid & (u_roulette < chance) & is_finite(direction.x);
  state.throughput = state.throughput / chance;
  const PathRay ray{surface.position.nudged(surface.offset_towards(direction)), direction};

  if (!job.scene.has_emitting_surfaces) {
    // The last ray can find only the sky, so any hit will do.
    const Mask last = alive & (state.depth == job.max_depth);
    alive = alive & !last;
    if (job.scene.lights.has_environment && any(last)) {
      const Color radiance = sky_contribution(job.scene.lights, direction, state, last);
      out.push(Shadow{ray, float{infinity}, {radiance, state.sample}}, last & (max_component(radiance) > 0.f));
    }
  }
  // A lobe is much wider than the detail that one of its rays can blur without changing the picture.
  const Cone cone{vertex.cone.width, max(vertex.cone.angle, next.spread * (1.f / 64))};
  out.push(Path{ray, state, cone, interaction.lit_normal}, alive);
}

template <class Out>
MOTU_FN void shade_vertex(const Job& job, const ShaderRecord& shader, const PathQueue& paths, const HitLanes& hit,
                          const Vertex& vertex, Out& out) {
  const LightTable& lights = job.scene.lights;
  add_emission(lights, paths, hit, vertex, out);
  const Mask active = vertex.active & (vertex.state.depth < job.max_depth);
  if (none(active)) return;

  const Frame& frame = vertex.surface.frame;
  const Vec3 wo = frame.to_local(-vertex.incoming);
  const Vec2 u_direction = vertex.state.sampler.get2(dimension_at(vertex.state, dimension::direction));
  const Vec2 u_choices = vertex.state.sampler.get2(dimension_at(vertex.state, dimension::lobe_and_roulette));
  Interaction interaction;
  interaction.next = {};
  with_bsdf(job.scene.materials, shader, vertex.material, wo, active, [&](const auto& bsdf) {
    interaction.lit_normal = select(bsdf.transmits(), splat(0.f), frame.z * copysign(1.f, wo.z));
    sample_lights(lights, vertex, active & bsdf.scatters(), interaction);
    for (int i = 0; i < light_group_count; ++i) {
      const LightSample& light = interaction.lights[i];
      if (any(light.valid)) interaction.towards_light[i] = bsdf.evaluate(frame.to_local(light.direction), light.valid);
    }
    interaction.next = bsdf.sample(u_choices.x, u_direction, active);
  });
  for (int i = 0; i < light_group_count; ++i) {
    if (any(interaction.lights[i].valid)) push_shadow(vertex, interaction.lights[i], interaction.towards_light[i], out);
  }
  push_bounce(job, vertex, interaction, u_choices.y, out);
}

}  // namespace motu::inline MOTU_TARGET
