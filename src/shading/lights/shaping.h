// How a lamp's light depends on the direction in which it leaves.
#pragma once
#include "math/sphere_maps.h"
#include "motu/lights.h"
#include "shading/lights/light_pose.h"
#include "texture/lookup.h"

namespace motu::inline MOTU_TARGET {

MOTU_FN Mask has_layout(const RecordReader<ShapingRecord>& shaping, Shaping::Layout layout) {
  return shaping(&ShapingRecord::layout) == static_cast<std::int32_t>(layout);
}

/// Whether `profile_factor` may be other than 1.
MOTU_FN Mask has_profile(const RecordReader<ShapingRecord>& shaping) {
  return (shaping(&ShapingRecord::profile) >= 0) | has_layout(shaping, Shaping::Layout::slide);
}

/// `leaving` is in the space of the emitter's object, and of any length.
[[gnu::noinline]] MOTU_FN Color profile_factor(const TextureTable& textures, const RecordReader<ShapingRecord>& shaping,
                                               const Vec3& leaving, Mask active) {
  const Vec3 beam = shaping(&ShapingRecord::beam_from_parent) * leaving;
  Vec2 uv{0.f, 0.f};
  if (const Mask own = active & has_layout(shaping, Shaping::Layout::lat_long); any(own))
    uv = lat_long_from_direction(beam);
  if (const Mask own = active & has_layout(shaping, Shaping::Layout::equal_area); any(own))
    uv = select(own, equal_area_from_direction(normalize(beam)), uv);
  if (const Mask own = active & has_layout(shaping, Shaping::Layout::slide); any(own)) {
    const Mask within = max(abs(beam.x), abs(beam.y)) < beam.z;
    uv = select(own & within, Vec2{0.5f + 0.5f * beam.x / beam.z, 0.5f + 0.5f * beam.y / beam.z}, uv);
    active = active & (within | !own);
  }
  const Int profile = shaping(&ShapingRecord::profile);
  const Mask textured = active & (profile >= 0);
  return select(textured, max(evaluate_texture(textures, profile, {.uv = uv}, textured, true), splat(0.f)),
                splat(select(active, Float(1.f), 0.f)));
}

/// What a `Shaping` leaves of the light that goes along the unit `leaving`, at `cosine` to the emitting surface's
/// normal. Some lane must be active.
MOTU_FN Color shaping_factor(const LightTable& lights, const TextureTable& textures, Int emitter, const LightPose& pose,
                             const Vec3& leaving, Float cosine, Mask active) {
  const RecordReader shaping(lights.shapings, emitter, active);
  const Vec3 axis = pose.vector(shaping(&ShapingRecord::axis));
  const Float degrees = min(atan2(length(cross(axis, leaving)), dot(axis, leaving)) * (180 * inv_pi), 180.f);
  const Float cone = shaping(&ShapingRecord::cone_degrees), fade = cone * shaping(&ShapingRecord::softness);
  const Float t = select(fade > 0.f, saturate((cone - degrees) / fade), select(degrees <= cone, Float(1.f), 0.f));
  Color factor = splat(sqr(t) * (3.f - 2.f * t));

  if (const Float focus = shaping(&ShapingRecord::focus); any(active & (focus > 0.f))) {
    const Float share = exp(max(focus * log(clamp(abs(cosine), 1e-30f, 1.f)), -80.f));
    factor *= select(focus > 0.f, lerp(shaping(&ShapingRecord::focus_tint), splat(1.f), share), splat(1.f));
  }
  if (const Mask profiled = active & (t > 0.f) & has_profile(shaping); any(profiled))
    factor *= select(profiled, profile_factor(textures, shaping, pose.inward(leaving), profiled), splat(1.f));
  return factor;
}

/// The active lanes whose emitter has `rule`.
MOTU_FN Mask emitter_has(const LightTable& lights, Int emitter, LightRule rule, Mask active) {
  return active & has_rule(gather(lights.emitters, &EmitterRecord::rules, emitter, active), rule);
}

}  // namespace motu::inline MOTU_TARGET
