// Points, triangles and spheres.
#pragma once
#include "shading/lights/light_tree.h"
#include "shading/lights/sphere_light.h"
#include "shading/lights/triangle_light.h"

namespace motu::inline MOTU_TARGET {

/// One local light in each lane, as its receiver sees it. Some lane must be active.
class SeenLight {
 public:
  using Record = LocalLightRecord;

  MOTU_FN SeenLight(const LightTable& lights, Int light, const Position& receiver, Mask active)
      : lights_(lights),
        record_(lights.local, light, active),
        offset_(light_offset({record_(&Record::coarse), record_(&Record::fine)}, receiver)),
        flags_(select(active, record_(&Record::flags), 0)),
        shape_(record_(&Record::shape)) {}

  MOTU_FN Mask has(Record::Flag flag) const { return (flags_ & std::int32_t{flag}) != 0; }
  MOTU_FN Int emitter() const { return record_(&Record::emitter); }
  MOTU_FN Int node() const { return record_(&Record::node); }

  MOTU_FN ShapeSample sample(const Vec2& u) const {
    // For a point, one over the squared distance turns intensity into irradiance, as a solid angle does radiance.
    const Float range = length(offset_.vector), per_range = 1.f / range;
    ShapeSample result{offset_.vector * per_range, range, sqr(per_range)};
    if (any(has(Record::triangle))) result = select(has(Record::triangle), triangle().sample(u), result);
    if (any(has(Record::sphere))) result = select(has(Record::sphere), sphere().sample(u), result);
    return result;
  }

  MOTU_FN Float solid_angle(const Vec3& direction, Float distance) const {
    Float result = 0.f;
    if (any(has(Record::triangle))) result = select(has(Record::triangle), triangle().solid_angle(distance), result);
    if (any(has(Record::sphere))) result = select(has(Record::sphere), sphere().solid_angle(direction), result);
    return result;
  }

 private:
  MOTU_FN SeenTriangle triangle() const {
    const Mask active = has(Record::triangle);
    return {RecordReader(lights_.triangles, shape_, active), offset_, has(Record::emits_front), has(Record::emits_back),
            active};
  }

  MOTU_FN SeenSphere sphere() const {
    const Mask active = has(Record::sphere);
    return {RecordReader(lights_.spheres, shape_, active),
            offset_,
            has(Record::ellipsoid),
            has(Record::emits_front),
            has(Record::emits_back),
            active};
  }

  const LightTable& lights_;
  RecordReader<Record> record_;
  LightOffset offset_;
  Int flags_, shape_;
};

MOTU_FN LightSample sample_local_light(const LightTable& lights, const Receiver& receiver, Float u_pick, const Vec2& u,
                                       Mask active) {
  const UInt spare_bits = mix_bits(as_uint(u_pick)) ^ as_uint(u.x) ^ (as_uint(u.y) << 9);
  const LightChoice choice = choose_local_light(lights.tree, receiver, u_pick, spare_bits, active);
  active = choice.probability > 0.f;
  if (none(active)) return no_light_sample();

  const SeenLight light(lights, choice.index, receiver.position, active);
  const ShapeSample shape = light.sample(u);
  const Float weight = shape.solid_angle / choice.probability;
  const Color value = RecordReader(lights.emitters, light.emitter(), active)(&EmitterRecord::radiance) * weight;
  const Float pdf =
      select(light.has(LocalLightRecord::hittable), min(1.f / weight, float{max_light_pdf}), float{infinity});
  const Mask finite = is_finite(average(value) + average(shape.direction) + shape.distance);
  const Mask valid = active & finite & (weight > 0.f) & (shape.distance > 0.f);
  return {shape.direction, shape.distance, value, pdf, valid};
}

/// The `pdf` that `sample_light` would give for a ray from `from` that met `light`; 0 if it would never choose it.
MOTU_FN Float local_light_pdf(const LightTable& lights, Int light, const Receiver& from, const Vec3& direction,
                              Float distance, Mask active) {
  if (none(active)) return 0.f;
  const SeenLight seen(lights, light, from.position, active);
  const Int node = seen.node();
  const Float solid_angle = seen.solid_angle(direction, distance);
  active = active & (node >= 0) & (solid_angle > 0.f);
  if (none(active)) return 0.f;
  const Float pdf = share_of(leaf_probability(lights.tree, node, from, active), solid_angle);
  return select(active, min(pdf, float{max_light_pdf}), 0.f);
}

}  // namespace motu::inline MOTU_TARGET
