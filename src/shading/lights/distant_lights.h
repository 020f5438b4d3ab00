// Suns: parallel light, or a disk in the sky.
#pragma once
#include "math/sphere_maps.h"
#include "shading/lights/light_sample.h"
#include "shading/lights/record_reader.h"

namespace motu::inline MOTU_TARGET {

/// The density that stands for a wide sun's samples in MIS. It leaves out the choice among suns, which a ray that
/// finds one does not know; the two weights still add up to one.
MOTU_FN Float sun_pdf(Float versine) { return (inv_pi / 2) / versine; }

/// Whether the unit `direction` is within a sun's disk.
MOTU_FN Mask points_at(const DistantLightRecord& sun, const Vec3& direction) {
  const Vec3 off_axis = direction - broadcast(sun.towards_light);
  return Mask(sun.versine > 0) & (0.5f * dot(off_axis, off_axis) <= sun.versine);
}

MOTU_FN Mask points_at_a_sun(const LightTable& lights, const Vec3& direction) {
  Mask found = false;
  for (int i = 0; i < lights.distant_count; ++i) found = found | points_at(lights.distant[i], direction);
  return found;
}

/// Chooses in proportion to the irradiance that each would give if nothing were in the way.
MOTU_FN LightSample sample_distant_light(const LightTable& lights, const Receiver& receiver, Float u_pick,
                                         const Vec2& u, Mask active) {
  using Record = DistantLightRecord;
  const Mask both_sides = dot(receiver.normal, receiver.normal) == 0.f;
  const LightChoice choice = choose_by_weight(lights.distant_count, u_pick, [&](int i) {
    const Record& light = lights.distant[i];
    Float height = dot(receiver.normal, broadcast(light.towards_light));
    if (light.versine > 0) height = (height + light.reach) / (1 + light.reach);
    const Float cosine = select(both_sides, 1.f, max(height, 0.f));
    return select(are_linked(receiver.channels, light.channels), cosine * average(broadcast(light.irradiance)), 0.f);
  });
  active = active & (choice.probability > 0.f);
  if (none(active)) return no_light_sample();
  const RecordReader light(lights.distant, choice.index, active);
  const Int rules = light(&Record::rules);
  LightSample sample{
      light(&Record::towards_light),  infinity,    light(&Record::irradiance) / choice.probability, infinity, active,
      has_rule(rules, casts_shadows), choice.index};
  if (!lights.has_wide_suns) return sample;

  const Float versine = light(&Record::versine), pdf = sun_pdf(versine);
  const Mask wide = versine > 0.f;
  sample.direction = select(wide, frame_about(sample.direction).to_world(sample_cone(versine, u)), sample.direction);
  sample.value = select(wide, light(&Record::radiance) / (pdf * choice.probability), sample.value);
  sample.pdf = select(wide & has_rule(rules, has_true_shadows), pdf, sample.pdf);
  return sample;
}

}  // namespace motu::inline MOTU_TARGET
