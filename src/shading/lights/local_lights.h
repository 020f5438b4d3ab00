// Points, spots and emitting shapes. The world's tree leads to a light, or to a placement and then its object's tree.
#pragma once
#include "shading/lights/light_tree.h"
#include "shading/lights/seen_light.h"
#include "shading/lights/shaping.h"

namespace motu::inline MOTU_TARGET {

MOTU_FN Color emission_texture(const TextureTable& textures, Int texture, const TexturePoint& point, Mask active,
                               bool exact = false) {
  const Mask textured = active & (texture >= 0);
  return select(textured, max(evaluate_texture(textures, texture, point, textured, exact), splat(0.f)), splat(1.f));
}

/// The share of an emitter's radiance that its texture and its alpha leave.
MOTU_FN Color emitter_tint(const TextureTable& textures, const RecordReader<EmitterRecord>& emitter,
                           const TexturePoint& point, Mask active, bool exact = false) {
  const Float alpha = emission_texture(textures, emitter(&EmitterRecord::alpha_texture), point, active, true).x;
  return emission_texture(textures, emitter(&EmitterRecord::texture), point, active, exact) * min(alpha, 1.f);
}

MOTU_FN LightSample sample_local_light(const LightTable& lights, const TextureTable& textures, const Receiver& receiver,
                                       Float u_pick, const Vec2& u, Mask active) {
  if (!lights.has_linking) active = active & are_linked(receiver.channels, LightChannels{default_channels});
  LightPicker picker(lights, u_pick, mix_bits(as_uint(u_pick)) ^ as_uint(u.x) ^ (as_uint(u.y) << 9));
  picker.pick_in_world(receiver, active);
  const LightPose pose(lights, picker.light(), receiver, picker.found() & (picker.light() >= lights.first_placement));
  if (any(pose.active())) picker.pick_in_object(pose.object(), pose.in_object(receiver), pose.active());
  active = picker.found();
  if (none(active)) return no_light_sample();

  using Flag = LocalLightRecord::Flag;
  const SeenLight light(lights, picker.light(), pose, receiver, active);
  const ShapeSample shape = light.sample(u);
  const Float weight = shape.solid_angle / picker.probability();
  active = active & (weight > 0.f) & (shape.distance > 0.f);
  if (none(active)) return no_light_sample();

  const RecordReader emitter(lights.emitters, light.emitter(), active);
  if (lights.has_linking) active = active & are_linked(receiver.channels, emitter(&EmitterRecord::channels));
  Color value = emitter(&EmitterRecord::radiance) * weight;
  if (const Mask textured = active & light.has(Flag::textured); any(textured)) {
    TexturePoint point = light.texture_point(shape.direction);
    point.random = {unit_float(picker.spare_bits()), unit_float(mix_bits(picker.spare_bits()))};
    WorldPoint<Float> lit;
    if (textures.has_solids) {
      const Position at = receiver.position.nudged(shape.direction * shape.distance);
      lit = {at.coarse, at.fine, light.normal_at(shape.direction)};
      point.world = &lit;
    }
    value = select(textured, value * emitter_tint(textures, emitter, point, textured), value);
  }
  if (const Mask shaped = lights.has_shaping ? emitter_has(lights, light.emitter(), is_shaped, active) : Mask(false);
      any(shaped)) {
    const Color factor = shaping_factor(lights, textures, light.emitter(), pose, -shape.direction,
                                        light.cosine(shape.direction), shaped);
    value = select(shaped, value * factor, value);
  }
  const Mask found_by_rays = light.has(Flag::found_by_rays) & !pose.hidden();
  const Float pdf = select(found_by_rays, min(1.f / weight, float{max_light_pdf}), float{infinity});
  const Mask valid = active & is_finite(average(value) + average(shape.direction) + shape.distance);
  return {shape.direction,
          shape.distance,
          value,
          pdf,
          valid,
          !light.has(Flag::shadowless),
          lights.has_styled_emitters ? light.emitter() : Int(0)};
}

/// The `pdf` that `sample_light` would give for a ray from `from` that met `light` in `placement`, which comes from
/// `light_placement`; 0 if it would never choose it.
MOTU_FN Float local_light_pdf(const LightTable& lights, Int light, Int placement, const Receiver& from,
                              const Vec3& direction, Float distance, Mask active) {
  if (none(active) || lights.tree.root_count == 0) return 0.f;
  const LightPose pose(lights, placement, from, active & (placement >= 0));
  const Float solid_angle = SeenLight(lights, light, pose, from, active).solid_angle(direction, distance);
  active = active & (solid_angle > 0.f);
  if (none(active)) return 0.f;
  Float probability = probability_in_world(lights, select(pose.active(), placement, light), from, active);
  if (const Mask placed = active & pose.active(); any(placed)) {
    probability *= select(placed, probability_in_object(lights, light, pose.in_object(from), placed), 1.f);
  }
  return select(active, min(share_of(probability, solid_angle), float{max_light_pdf}), 0.f);
}

}  // namespace motu::inline MOTU_TARGET
