// The stage after a hit: emission, light sampling, the next direction and roulette. direct_light.h describes `out`.
#pragma once
#include "kernels/direct_light.h"
#include "kernels/see_through.h"
#include "kernels/walk.h"
#include "shading/materials/guides.h"

namespace motu::inline MOTU_TARGET {

MOTU_FN UInt mark_if(Mask where, std::uint32_t marks) { return select(where, UInt(marks), UInt(0u)); }

/// Light that comes through a hit, for which an earlier vertex's shadow rays account.
struct Covered {
  Mask lamps, sky;

  /// The `mark`s of a path that goes through.
  MOTU_FN UInt marks() const { return mark_if(lamps, mark::veiled) | mark_if(sky, mark::sky_counted); }
};

/// What the BSDF gives at one vertex. The rest of shading is outside `with_bsdf`, which is compiled for each material.
struct Interaction {
  Vec3 wo;
  Receiver receiver;
  DirectLight direct[light_group_count];
  BsdfSample next;
  Color entering;  ///< For `enter_surface`.
};

/// Takes paths on through a ghost, or a surface inside their medium, which is no bounce.
template <class Out>
MOTU_FN void push_through(const PathQueue& paths, const HitLanes& hit, const Vertex& vertex, const Boundary& boundary,
                          const Covered& covered, Mask active, Out& out) {
  PathState state = vertex.state;
  state.pdf = select(covered.lamps, state.pdf, float{infinity});
  active = active & (state.inner_surfaces() < int{PathState::max_inner_surfaces});
  state.history = ((state.history & ~(mark::rough | mark::veiled | mark::sky_counted)) | covered.marks()) +
                  (1u << PathState::inner_shift);
  const PathExtras extras{vertex.extras.time, vertex.extras.channels, boundary.crossing.after,
                          vertex.volume_towards(vertex.incoming)};
  const Float reach = max(paths.reach.gather_or(float{infinity}, vertex.index, active) - hit.place.distance, 0.f);
  out.push(Path{ray_from(hit, vertex, vertex.incoming), state, vertex.cone, splat(0.f), extras, reach}, active);
}

template <class Out>
MOTU_FN void push_bounce(const Job& job, const HitLanes& hit, const Vertex& vertex, const Boundary& boundary,
                         const Interaction& interaction, const Covered& covered, Mask guided, Float u_roulette,
                         Out& out) {
  const BsdfSample& next = interaction.next;
  const Departure departure = vertex.normals.departure(next);
  const Mask crosses = next.wi.z * interaction.wo.z < 0.f, veiled = covered.lamps & crosses;
  PathState state = vertex.state;
  state.throughput *= next.weight;
  state.pdf = select(veiled, state.pdf, departure.pdf);
  state.eta_scale *= sqr(next.eta);
  // Whitted's paths leave a rough lobe only to find direct light, and a mirror only if they may be lit where they land.
  const Int depth = select(Mask(job.whitted) & !next.specular, job.max_depth, state.depth() + 1);
  const Mask last = depth == job.max_depth;
  state.history = as_uint(depth) | (state.history & (mark::scattered | mark::guided | mark::diffused)) |
                  mark_if(next.specular, mark::from_delta) | mark_if(!next.specular, mark::scattered) |
                  mark_if((!next.specular) & !veiled, mark::rough) | select(crosses, covered.marks(), UInt(0u)) |
                  mark_if(guided, mark::guided) | mark_if(next.spread >= 0.5f * diffuse_spread, mark::diffused);
  if (job.only_indirect)
    state.history = state.history | mark_if(vertex.state.has(mark::unlit), mark::veiled | mark::sky_counted);
  const Float chance = survival(state);
  Mask alive = next.valid & (u_roulette < chance) & is_finite(departure.direction.x) &
               !(last & (state.has(mark::sky_counted) | (Mask(job.whitted) & next.specular)));
  state.throughput = state.throughput / chance;
  const PathRay ray = ray_from(hit, vertex, departure.direction);
  const PathExtras extras{vertex.extras.time,
                          interaction.receiver.channels,
                          {select(crosses, boundary.crossing.after.word, vertex.extras.media.word)},
                          vertex.volume_towards(ray.direction)};

  const SceneView& scene = job.scene;
  if (!scene.has_emitting_surfaces && scene.media.count == 0) {
    // The last ray can find only the sky, so any hit will do, if a shadow ray sees what it would.
    Mask as_shadow =
        alive & last &
        (Mask(!scene.has_veils() && !scene.has_shadow_only_shapes && !scene.has_media) | state.has(mark::rough));
    if (scene.lights.has_wide_suns) as_shadow = as_shadow & !points_at_a_sun(scene.lights, ray.direction);
    push_sky_shadow(scene.lights, ray, state, extras, 0.f, as_shadow, out);
    alive = alive & !as_shadow;
  }
  // A lobe is much wider than the detail that one of its rays can blur without changing the picture.
  const Cone cone{vertex.cone.width, max(vertex.cone.angle, next.spread * (1.f / 16))};
  out.push(Path{ray, state, cone, interaction.receiver.normal, extras}, alive);
}

template <class Out>
MOTU_FN void shade_vertex(const Job& job, const ShaderRecord& shader, const PathQueue& paths, const HitLanes& hit,
                          const Vertex& vertex, Out& out) {
  const SceneView& scene = job.scene;
  const PathState& state = vertex.state;
  const Normals& normals = vertex.normals;
  const Color glow = add_emission(scene, paths, hit, vertex, out);

  const Float cosine = dot(vertex.incoming, normals.geometric);
  const Boundary boundary = boundary_at(scene, shader, hit, vertex.extras.media, cosine);
  Covered covered{Mask(vertex.active & boundary.veil & state.has(mark::rough | mark::veiled)), false};
  if (any(covered.lamps)) {
    // A path finds the sky through glass by itself, and gets refraction right; but not if it has no bounce left.
    const Mask stops = covered.lamps & (boundary.shadowless | (state.depth() >= job.max_depth));
    const Mask first = stops & !state.has(mark::sky_counted);
    push_sky_shadow(scene.lights, {paths.origin.gather_from(vertex.index, first), vertex.incoming}, state,
                    vertex.extras, hit.place.distance, first, out);
    covered.sky = stops | (covered.lamps & state.has(mark::sky_counted));
  }
  Mask inner = vertex.active & boundary.crossing.inner;
  if (scene.lights.has_ghosts) {
    const Mask bounced_at_lamp = vertex.active & (hit.place.emitter >= 0) & (state.depth() > 0);
    inner = inner | emitter_has(scene.lights, hit.place.emitter, is_ghost, bounced_at_lamp);
  }
  if (any(inner)) push_through(paths, hit, vertex, boundary, covered, inner, out);
  if (job.details) {
    // A lamp counts as white, so that the denoiser keeps its edge.
    const Color albedo =
        saturate((guide_albedo(shader, vertex.material) + glow) * saturate(state.throughput * state.eta_scale));
    out.add(Guide{albedo, normals.frame.z * copysign(1.f, -cosine), state.sample},
            vertex.active & !state.has(mark::guided));
  }
  const Mask active = vertex.active & (!inner) & (state.depth() < job.max_depth);
  if (none(active)) return;

  const Vec2 u_direction = state.sampler.get2(dimension_at(state, dimension::direction));
  const Vec2 u_choices = state.sampler.get2(dimension_at(state, dimension::lobe_and_roulette));
  Interaction interaction;
  const Vec3& wo = interaction.wo = normals.frame.to_local(-vertex.incoming);
  interaction.receiver = {{hit.place.coarse, hit.place.fine},
                          splat(0.f),
                          scene.links_lights() ? hit.controls.lit_by : PathExtras{}.channels,
                          vertex.extras.time};
  interaction.next = {};
  const Mask lit = active & !state.has(mark::unlit);
  with_bsdf(scene.materials, shader, vertex.material, wo, active, [&](const auto& bsdf) {
    interaction.receiver.normal = select(bsdf.transmits(), splat(0.f), normals.smooth * copysign(1.f, wo.z));
    for (int i = 0; i < light_group_count; ++i) {
      DirectLight& direct = interaction.direct[i];
      direct.light =
          sample_group(scene, static_cast<LightGroup>(i), interaction.receiver, state, lit & bsdf.scatters());
      if (none(direct.light.valid)) continue;
      const Incidence incidence = normals.incidence(direct.light.direction, hit.place.offset);
      direct.offset = incidence.offset;
      direct.bsdf = incidence.evaluate(bsdf, direct.light.valid & !(covered.lamps & (incidence.wi.z * wo.z < 0.f)));
    }
    interaction.next = bsdf.sample(u_choices.x, u_direction, active);
    if constexpr (requires { bsdf.entering(); }) interaction.entering = bsdf.entering();
  });
  if (shader.has_subsurface())
    enter_surface(job, shader, hit, vertex, wo, interaction.entering, interaction.direct, interaction.next, active,
                  out);
  for (int i = 0; i < light_group_count; ++i) {
    if (any(interaction.direct[i].light.valid))
      push_shadow(scene.lights, hit, vertex, static_cast<LightGroup>(i), interaction.direct[i], out);
  }
  const Mask guided = job.details ? !shows_next_hit(shader, vertex.material, interaction.next) : Mask(true);
  push_bounce(job, hit, vertex, boundary, interaction, covered, guided, u_choices.y, out);
}

}  // namespace motu::inline MOTU_TARGET
