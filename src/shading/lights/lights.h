// What the integrator asks of lights. At each vertex it takes one sample from each group that `samples`, and combines
// it with the BSDF's sample by multiple importance sampling. That is not optional: light samples leave out what BSDF
// rays find well, and say so with a density of zero.
#pragma once
#include "shading/lights/distant_lights.h"
#include "shading/lights/environment.h"
#include "shading/lights/local_lights.h"

namespace motu::inline MOTU_TARGET {

/// `u_pick` chooses a light and `u` a direction; all are in [0, 1).
MOTU_FN LightSample sample_light(const LightTable& lights, const TextureTable& textures, LightGroup group,
                                 const Receiver& receiver, Float u_pick, const Vec2& u, Mask active) {
  if (!lights.samples[static_cast<int>(group)]) return no_light_sample();
  if (group == LightGroup::distant) return sample_distant_light(lights, receiver, u_pick, u, active);
  if (group == LightGroup::environment) return sample_environment(lights.sky, receiver, u_pick, u, active);
  return sample_local_light(lights, textures, receiver, u_pick, u, active);
}

/// A `Shadows` in each lane.
struct ShadowStyle {
  UInt not_cast_by;
  Color color;
  Float distance, falloff, gamma;

  /// How far one shadow ray looks, for a uniform `u`. It reaches a blocker as often as that one's shadow is strong.
  MOTU_FN Float reach(Float u) const {
    const Float faded = exp(max(log(max(u, 1e-30f)) / gamma, -80.f));
    return select(falloff > 0.f, distance - min(falloff, distance) * faded, distance);
  }
};

/// Of the lights that a group's samples came from. Local ones must have `has_styled_emitters`.
MOTU_FN ShadowStyle shadow_style(const LightTable& lights, LightGroup group, const LightSample& sample) {
  const auto read = [&](const Shadows& first, std::size_t record_bytes) -> ShadowStyle {
    const Int word = sample.source * static_cast<std::int32_t>(record_bytes / 4);
    const auto at = [&](const auto& member) { return gather(&member, word, sample.valid); };
    return {at(first.not_cast_by),
            {at(first.color.x), at(first.color.y), at(first.color.z)},
            at(first.distance),
            at(first.falloff),
            at(first.gamma)};
  };
  if (group == LightGroup::distant) return read(lights.distant->shadows, sizeof(DistantLightRecord));
  if (group == LightGroup::environment) return read(lights.sky.skies->shadows, sizeof(SkyRecord));
  return read(*lights.shadows, sizeof(Shadows));
}

/// The radiance that a ray gets from an emitting shape, once alpha has let it stop there, but for any shaping. Zero in
/// inactive lanes.
MOTU_FN Color emitted(const LightTable& lights, const TextureTable& textures, Int emitter, Mask seen_from_front,
                      const Arrival& arrival, TexturePoint point, Mask active) {
  if (none(active)) return splat(0.f);
  const RecordReader record(lights.emitters, emitter, active);
  active = active & (seen_from_front | (record(&EmitterRecord::two_sided) != 0)) &
           sees_light(arrival, record(&EmitterRecord::rules), record(&EmitterRecord::channels));
  Color radiance = record(&EmitterRecord::radiance);
  if (lights.has_textures) {
    // Light samples see the texture unblurred, and so must the rays that share their work.
    point.footprint = select(arrival.scattered, 0.f, point.footprint);
    point.face_footprint = select(arrival.scattered, 0.f, point.face_footprint);
    radiance *= emission_texture(textures, record(&EmitterRecord::texture), point, active);
  }
  return select(active, radiance, splat(0.f));
}

}  // namespace motu::inline MOTU_TARGET
