// What media do to paths and shadow rays, one stretch between boundaries at a time.
#pragma once
#include "kernels/module.h"
#include "kernels/vertex.h"
#include "shading/media/tracking.h"

namespace motu::inline MOTU_TARGET {

/// Calls `use(const MediumRecord&, Mask lanes)` for each medium that `volume` numbers.
template <class Use>
MOTU_FN void for_each_medium(const MediumTable& media, UInt volume, Mask active, const Use& use) {
  for (Mask left = active & (volume != 0u) & (volume != std::uint32_t{walking}); any(left);) {
    const std::int32_t number = first_active(as_int(volume), left);
    const Mask lanes = left & (as_int(volume) == number);
    use(media.records[number - 1], lanes);
    left = left & !lanes;
  }
}

MOTU_FN Coefficients coefficients_of(const MediumRecord& medium) {
  return {broadcast(medium.scattering), broadcast(medium.scattering + medium.absorption)};
}

/// For the `stretch`th part of the path's ray.
MOTU_FN UInt flight_dimension(const PathState& state, int stretch) {
  return dimension_at(state, dimension::flight, state.inner_surfaces() * 32 + (2 + stretch));
}

/// How far along its ray a path will scatter in a homogeneous medium, and how far the ray must be traced for that.
struct FlightPlan {
  Float collision = infinity, reach = infinity;
};

/// Knowing this before the ray is traced makes it a short one.
MOTU_FN FlightPlan plan_flight(const SceneView& scene, const PathQueue& paths, Int index, int stretch, Float start,
                               Mask active) {
  FlightPlan plan;
  const UInt volume = paths.volume.gather_from(index, active);
  if (none(active & (volume != 0u))) return plan;
  const PathState state = paths.state.gather_from(index, active);
  const auto aim = [&](const Coefficients& medium, const Vec2& u, bool emits, Mask lanes) {
    plan.collision = select(lanes, start + Flight(medium, state.throughput).sample(u), plan.collision);
    if (!emits) plan.reach = select(lanes, max(plan.collision * (1 + 0x1p-20f), 1e-30f), plan.reach);
  };
  for_each_medium(scene.media, volume, active, [&](const MediumRecord& medium, Mask lanes) {
    if (medium.kind == MediumRecord::Kind::homogeneous)
      aim(coefficients_of(medium), state.sampler.get2(flight_dimension(state, stretch)), medium.emits(), lanes);
  });
  if (const Mask walks = active & (volume == std::uint32_t{walking}); any(walks)) {
    const Walk walk = paths.walk.gather_from(index, walks);
    aim(walk.medium, walk.next_flight, false, walks);
  }
  return plan;
}

/// Takes paths from `start` along their rays towards `end`, as `plan_flight` has planned. Other lanes pass unchanged.
MOTU_FN Passage fly(const Job& job, const PathQueue& paths, Int index, const PathState& state, UInt volume, int stretch,
                    Float start, Float end, Float collision, Mask active) {
  Passage passage{state.throughput, splat(0.f), collision, Mask(active & (collision < end))};
  const auto fly_evenly = [&](const Coefficients& medium, Mask lanes) {
    const Color weight = Flight(medium, state.throughput).weight(min(collision, end) - start, passage.scatters);
    passage.throughput = select(lanes, state.throughput * weight, passage.throughput);
  };
  for_each_medium(job.scene.media, volume, active, [&](const MediumRecord& medium, Mask lanes) {
    if (medium.kind == MediumRecord::Kind::homogeneous) {
      fly_evenly(coefficients_of(medium), lanes);
      if (!medium.emits()) return;
      const Color glow = broadcast(medium.emission) * glow_along(coefficients_of(medium), end - start);
      passage.emitted = select(lanes, state.throughput * glow, passage.emitted);
      return;
    }
    const Stretch ray{paths.origin.gather_from(index, lanes), paths.direction.gather_from(index, lanes), start, end};
    const UInt dimension = flight_dimension(state, stretch);
    const Passage own = track(job.scene.media, medium, ray, state.throughput, true, state.sampler.get1(dimension),
                              state.sampler.stream(dimension), lanes);
    passage = {select(lanes, own.throughput, passage.throughput), select(lanes, own.emitted, passage.emitted),
               select(lanes, own.distance, passage.distance), Mask(passage.scatters | own.scatters)};
  });
  if (const Mask walks = active & (volume == std::uint32_t{walking}); any(walks))
    fly_evenly(paths.walk.gather_from(index, walks).medium, walks);
  // As in pbrt, a path that has no bounce left finds lamps, but no glow.
  passage.emitted = select((state.depth() < job.max_depth) | (state.depth() == 0), passage.emitted, splat(0.f));
  return passage;
}

/// The medium that a ray is in once it has gone through a hit.
MOTU_FN UInt volume_beyond(const SceneView& scene, const HitLanes& hit, const Vec3& direction, UInt volume) {
  return Sides(hit.interior.media, volume).towards(dot(direction, normals_at(scene, hit, direction).geometric));
}

/// What is left of a shadow ray's contribution at `end`, if that is beyond the start of its `Immersion`.
MOTU_FN Color dim_shadow(const MediumTable& media, const ShadowQueue& shadows, Int index, Float end, Mask active) {
  const Immersion immersion = shadows.immersion.gather_from(index, active);
  Color light = shadows.contribution.gather_from(index, active).radiance;
  end = select(end < float{infinity}, end, max(immersion.start, media.scene_diameter));
  for_each_medium(
      media, immersion.volume, active & (end > immersion.start), [&](const MediumRecord& medium, Mask lanes) {
        if (medium.kind == MediumRecord::Kind::homogeneous) {
          light =
              select(lanes, light * transmittance(coefficients_of(medium).extinction, end - immersion.start), light);
          return;
        }
        const Stretch ray{shadows.origin.gather_from(index, lanes), shadows.direction.gather_from(index, lanes),
                          immersion.start, end};
        RandomStream random{hash_in(hash_in(hash_in(as_uint(end), ray.direction), ray.origin.coarse), ray.origin.fine)};
        const Float u = random.next();
        light = select(lanes, track(media, medium, ray, light, false, u, random, lanes).throughput, light);
      });
  return light;
}

/// Shades the points that `begin_scattering` makes.
MOTU_FN ShaderRecord phase_shader() { return {.type = MaterialType::phase}; }

/// Makes a hit and a vertex of the point `distance` along each ray of `vertex.index`.
MOTU_FN void begin_scattering(const SceneView& scene, const PathQueue& paths, Float distance, HitLanes& hit,
                              Vertex& vertex) {
  const Vec3 direction = paths.direction.gather_from(vertex.index, vertex.active);
  const Position point = paths.origin.gather_from(vertex.index, vertex.active).moved(direction * distance);
  hit.place = {};
  hit.place.coarse = point.coarse;
  hit.place.fine = point.fine;
  hit.place.normal = -direction;
  hit.place.distance = distance;
  hit.place.emitter = -1;
  hit.controls = {LightChannels{default_channels}, std::uint32_t{ray_kind::all}, 0};
  hit.interior.media = 0u;
  begin_vertex(scene, phase_shader(), paths, hit, vertex);
  vertex.material.slots[slot::phase_anisotropy] =
      gather(scene.media.records, &MediumRecord::anisotropy, as_int(vertex.extras.volume) - 1, vertex.active);
}

}  // namespace motu::inline MOTU_TARGET
