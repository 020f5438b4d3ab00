// Light that reaches a path straight from a lamp or the sky: found by its own rays, or by sampling lights.
//
// Shadow rays say how much of it arrives. A bounce ray from a rough lobe stands in for one wherever the two see the
// same; where they may not, a shadow ray is sent along it.
//
// Each function gives what it makes to `out`, which has `add` for a `Contribution` or a `Guide`, and `push` for a
// `Shadow` or a `Path`, each with a mask.
#pragma once
#include "kernels/module.h"
#include "kernels/vertex.h"

namespace motu::inline MOTU_TARGET {

/// The power heuristic (Veach and Guibas 1995). An infinite `own` has all the weight.
MOTU_FN Float mis_weight(Float own, Float other) {
  return select((own < float{infinity}) & (other > 0.f), 1.f / (1.f + sqr(other / own)), 1.f);
}

MOTU_FN Arrival arrival_of(const PathState& state, const PathExtras& extras) {
  return {state.depth() == 0, state.has(mark::from_delta), state.has(mark::scattered), extras.channels};
}

MOTU_FN Color sky_contribution(const LightTable& lights, const PathRay& ray, const PathState& state,
                               const PathExtras& extras, Mask active) {
  Arrival arrival = arrival_of(state, extras);
  arrival.origin = ray.origin;
  const EnvironmentValue sky = environment(lights, ray.direction, arrival, active);
  return state.throughput * sky.radiance * mis_weight(state.pdf, sky.pdf);
}

/// Of the wide suns that a ray which leaves the scene points at.
MOTU_FN Color sun_contribution(const LightTable& lights, const Vec3& direction, const PathState& state,
                               const PathExtras& extras) {
  Color sum = splat(0.f);
  for (int i = 0; i < lights.distant_count; ++i) {
    const DistantLightRecord& sun = lights.distant[i];
    const Mask found = points_at(sun, direction) & sees_light(arrival_of(state, extras), sun.rules, sun.channels);
    if (any(found))
      sum = select(found, sum + broadcast(sun.radiance) * mis_weight(state.pdf, sun_pdf(sun.versine)), sum);
  }
  return state.throughput * sum;
}

/// Sends a shadow ray to the sky in place of a path's own ray, which has come `travelled` along it.
template <class Out>
MOTU_FN void push_sky_shadow(const LightTable& lights, const PathRay& ray, const PathState& state,
                             const PathExtras& extras, Float travelled, Mask active, Out& out) {
  if (!lights.has_environment || none(active)) return;
  const Color radiance = sky_contribution(lights, ray, state, extras, active);
  out.push(Shadow{ray,
                  float{infinity},
                  {radiance, state.sample},
                  extras.time,
                  1.f,
                  0u,
                  {extras.volume, travelled},
                  state.history},
           active & (max_component(radiance) > 0.f));
}

/// Adds what the path `index` found `distance` along its ray.
template <class Out>
MOTU_FN void add_found(const SceneView& scene, const PathQueue& paths, Int index, const PathState& state,
                       const Color& radiance, Float distance, Mask active, Out& out) {
  if (scene.has_shadow_only_shapes) {
    const Mask doubtful = active & state.has(mark::rough) & (max_component(radiance) > 0.f);
    const PathRay ray{paths.origin.gather_from(index, doubtful), paths.direction.gather_from(index, doubtful)};
    out.push(Shadow{ray, distance * (1.f - 0x1p-20f), {radiance, state.sample}, paths.extras(index, doubtful).time},
             doubtful);
    active = active & !doubtful;
  }
  out.add(Contribution{radiance, state.sample}, active);
}

/// Returns the paths that show the backdrop of a transparent picture.
template <class Out>
MOTU_FN Mask shade_miss(const Job& job, const PathQueue& paths, Int index, const PathState& state, Mask active,
                        Out& out) {
  const Mask cleared = active & (state.depth() == 0) & Mask(job.transparent);
  const Mask lit = active & (!cleared) & !state.has(mark::sky_counted);
  Color radiance = splat(0.f);
  if (job.scene.lights.has_environment) {
    const Position origin = job.scene.lights.sky.has_portals ? paths.origin.gather_from(index, lit) : Arrival{}.origin;
    radiance = sky_contribution(job.scene.lights, {origin, paths.direction.gather_from(index, lit)}, state,
                                paths.extras(index, lit), lit);
    add_found(job.scene, paths, index, state, radiance, float{infinity}, lit, out);
  }
  if (job.scene.lights.has_wide_suns) {
    // Like lamps, suns behind a veil are left to shadow rays.
    const Mask open = active & (!cleared) & !state.has(mark::veiled);
    const Color sunlight =
        sun_contribution(job.scene.lights, paths.direction.gather_from(index, open), state, paths.extras(index, open));
    if (const Mask found = open & (max_component(sunlight) > 0.f); any(found))
      add_found(job.scene, paths, index, state, sunlight, float{infinity}, found, out);
  }
  if (job.details) {
    out.add(Guide{select(lit, saturate(radiance * state.eta_scale), splat(0.f)), splat(0.f), state.sample},
            active & !state.has(mark::guided));
  }
  if (job.scene.media.count == 0 || none(cleared)) return cleared;
  // What media have absorbed covers the backdrop too.
  return cleared & (state.sampler.get1(dimension_at(state, dimension::flight, 1)) < average(state.throughput));
}

/// Returns the radiance that the surface gives off.
template <class Out>
MOTU_FN Color add_emission(const SceneView& scene, const PathQueue& paths, const HitLanes& hit, const Vertex& vertex,
                           Out& out) {
  const LightTable& lights = scene.lights;
  const PathState& state = vertex.state;
  Mask emits = vertex.active & (hit.place.emitter >= 0);
  if (none(emits)) return splat(0.f);
  const Mask is_light = hit.lamp.light >= 0;
  emits = emits & !(is_light & state.has(mark::veiled));
  const Mask could_be_sampled = emits & is_light & (state.pdf < float{infinity});
  const Receiver from{paths.origin.gather_from(vertex.index, could_be_sampled),
                      paths.last_normal.gather_from(vertex.index, could_be_sampled), vertex.extras.channels,
                      vertex.extras.time};
  const Float light_pdf = select(could_be_sampled,
                                 local_light_pdf(lights, hit.lamp.light, hit.lamp.placement, from, vertex.incoming,
                                                 hit.place.distance, could_be_sampled),
                                 0.f);
  const TexturePoint point = lights.has_textures ? texture_point(hit, vertex, -1) : TexturePoint{};
  const Float cosine = dot(vertex.incoming, vertex.normals.geometric);
  Color radiance =
      emitted(lights, scene.textures, hit.place.emitter, cosine < 0.f, arrival_of(state, vertex.extras), point, emits);
  if (const Mask shaped = lights.has_shaping ? emitter_has(lights, hit.place.emitter, is_shaped, emits) : Mask(false);
      any(shaped)) {
    const LightPose pose(lights, hit.lamp.placement, from, shaped & (hit.lamp.placement >= 0));
    const Color factor =
        shaping_factor(lights, scene.textures, hit.place.emitter, pose, -vertex.incoming, cosine, shaped);
    radiance = select(shaped, radiance * factor, radiance);
  }
  add_found(scene, paths, vertex.index, state, state.throughput * radiance * mis_weight(state.pdf, light_pdf),
            hit.place.distance, emits, out);
  return select(emits, radiance, splat(0.f));
}

MOTU_FN LightSample sample_group(const SceneView& scene, LightGroup group, const Receiver& receiver,
                                 const PathState& state, Mask active) {
  const auto i = static_cast<std::uint32_t>(group);
  if (!scene.lights.samples[i] || none(active)) return no_light_sample();
  const bool is_sun = group == LightGroup::distant;
  const Float choice = is_sun && scene.lights.distant_count == 1
                           ? Float(0.f)
                           : state.sampler.get1(dimension_at(state, dimension::light_choice + i));
  const Vec2 point = is_sun && !scene.lights.has_wide_suns
                         ? Vec2{0.f, 0.f}
                         : state.sampler.get2(dimension_at(state, dimension::light_point + i));
  return sample_light(scene.lights, scene.textures, group, receiver, choice, point, active);
}

/// One light sample, and what the surface makes of it.
struct DirectLight {
  LightSample light;
  Vec3 offset;  ///< From the hit to the shadow ray's origin.
  BsdfValue bsdf;
};

template <class Out>
MOTU_FN void push_shadow(const LightTable& lights, const HitLanes& hit, const Vertex& vertex, LightGroup group,
                         const DirectLight& direct, Out& out) {
  const LightSample& light = direct.light;
  const Float weight = mis_weight(light.pdf, direct.bsdf.pdf);
  const Contribution contribution{vertex.state.throughput * direct.bsdf.value * light.value * weight,
                                  vertex.state.sample};
  const Mask useful = light.valid & (max_component(contribution.radiance) > 0.f);
  if (any(useful & !light.casts_shadows)) out.add(contribution, useful & !light.casts_shadows);

  // Aim from the offset origin at the same end point, which is known to lie short of the light.
  const Vec3 span = light.direction * light.distance - direct.offset;
  const Mask finite = light.distance < float{infinity};
  const Float distance = select(finite, length(span), float{infinity});
  const PathRay ray{Position{hit.place.coarse, hit.place.fine}.nudged(direct.offset),
                    select(finite, span / distance, light.direction)};
  // The sky keeps its weight behind a veil, because a bounce ray that meets one goes on to it.
  Shadow shadow{ray,
                distance,
                contribution,
                vertex.extras.time,
                group == LightGroup::environment ? Float(1.f) : 1.f / weight,
                0u,
                {vertex.volume_towards(light.direction), 0.f},
                vertex.state.history};
  const Mask casts = useful & light.casts_shadows & (distance > 0.f);
  if (group == LightGroup::local ? lights.has_styled_emitters : lights.has_styled_shadows) {
    const ShadowStyle style = shadow_style(lights, group, light);
    const auto choice = dimension::light_choice + static_cast<std::uint32_t>(group);
    out.add(Contribution{contribution.radiance * style.color, contribution.sample},
            casts & (max_component(style.color) > 0.f));
    shadow.contribution.radiance *= splat(1.f) - style.color;
    shadow.distance = min(distance, style.reach(vertex.state.sampler.get1(dimension_at(vertex.state, choice, 1))));
    shadow.not_cast_by = style.not_cast_by;
  }
  out.push(shadow, casts);
}

}  // namespace motu::inline MOTU_TARGET
