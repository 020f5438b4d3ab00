// One local light, of any kind, as a receiver sees it.
#pragma once
#include "shading/lights/disk_light.h"
#include "shading/lights/light_pose.h"
#include "shading/lights/triangle_light.h"
#include "texture/lookup.h"

namespace motu::inline MOTU_TARGET {

/// The share of its intensity that a spot sends along the unit `direction`.
MOTU_FN Float spot_falloff(const RecordReader<SpotLightRecord>& spot, const Vec3& direction) {
  const Vec3 off_axis = normalize(spot(&SpotLightRecord::light_from_world) * direction) - Vec3{0.f, 0.f, 1.f};
  const Float t =
      saturate((spot(&SpotLightRecord::outer) - 0.5f * dot(off_axis, off_axis)) * spot(&SpotLightRecord::per_fade));
  return sqr(t) * select(spot(&SpotLightRecord::fourth_power) != 0, sqr(t), 3.f - 2.f * t);
}

/// On a triangle, from the weights of its last two corners. It has no footprint and no random numbers.
MOTU_FN TexturePoint mapped_point(const RecordReader<LightMappingRecord>& mapping, const Vec2& weights) {
  using Mapping = LightMappingRecord;
  const auto blend = [&](Vec3f Mapping::* member) {
    const Vec3 corners = mapping(member);
    return corners.x + (corners.y - corners.x) * weights.x + (corners.z - corners.x) * weights.y;
  };
  return {.uv = {blend(&Mapping::u), blend(&Mapping::v)},
          .face = mapping(&Mapping::face),
          .face_uv = {blend(&Mapping::face_u), blend(&Mapping::face_v)}};
}

/// Some lane must be active. The arguments must outlive this.
class SeenLight {
 public:
  using Record = LocalLightRecord;

  MOTU_FN SeenLight(const LightTable& lights, Int light, const LightPose& pose, const Receiver& receiver, Mask active)
      : lights_(lights),
        pose_(pose),
        record_(lights.local, light, active),
        offset_(pose.offset({record_(&Record::coarse), record_(&Record::fine)}, receiver.position)),
        flags_(select(active, record_(&Record::flags), 0)),
        shape_(record_(&Record::shape)),
        time_(receiver.time) {}

  MOTU_FN Mask has(Record::Flag flag) const { return (flags_ & std::int32_t{flag}) != 0; }
  MOTU_FN Int emitter() const { return record_(&Record::emitter); }

  MOTU_FN ShapeSample sample(const Vec2& u) const {
    // For a point, one over the squared distance turns intensity into irradiance, as a solid angle does radiance.
    const Float range = length(offset_.vector), per_range = 1.f / range;
    ShapeSample result{offset_.vector * per_range, range, sqr(per_range)};
    if (const Mask spot = has(Record::spot); any(spot)) {
      const Float falloff = spot_falloff(RecordReader(lights_.spots, shape_, spot), -result.direction);
      result.solid_angle = select(spot, result.solid_angle * falloff, result.solid_angle);
    }
    for_each_shape([&](const auto& shape, Mask own) { result = select(own, shape.sample(u), result); });
    return result;
  }

  /// One over the density of the direction that meets the light at `distance`; 0 if it is not sampled.
  MOTU_FN Float solid_angle(const Vec3& direction, Float distance) const {
    Float result = 0.f;
    for_each_shape(
        [&](const auto& shape, Mask own) { result = select(own, shape.solid_angle(direction, distance), result); });
    return result;
  }

  /// Between a sampled direction and the normal where it meets the light; 1 for a point.
  MOTU_FN Float cosine(const Vec3& direction) const { return dot(normal_at(direction), direction); }
  MOTU_FN Vec3 normal_at(const Vec3& direction) const {
    Vec3 normal = direction;
    if (const Mask own = has(Record::triangle) | has(Record::disk); any(own))
      normal = select(own, flat(own).normal, normal);
    if (const Mask own = has(Record::sphere); any(own)) {
      const Ellipsoid shape = ellipsoid(own);
      normal = select(own, SeenSphere(shape, true, true, own).normal_at(direction), normal);
    }
    return normal;
  }

  /// Where a sampled direction meets a textured light. It has no footprint and no random numbers.
  MOTU_FN TexturePoint texture_point(const Vec3& direction) const {
    Vec2 uv{0.f, 0.f};
    for_each_shape([&](const auto& shape, Mask own) { uv = select(own, shape.uv(direction), uv); });
    const Mask mapped = has(Record::triangle) & has(Record::textured);
    if (none(mapped)) return {.uv = uv, .face_uv = uv};
    const TexturePoint point = mapped_point(RecordReader(lights_.mappings, record_(&Record::mapping), mapped), uv);
    return {.uv = select(mapped, point.uv, uv),
            .face = select(mapped, point.face, 0),
            .face_uv = select(mapped, point.face_uv, uv)};
  }

 private:
  /// Calls `visit(seen shape, its lanes)` for each kind of shape that some lane has.
  template <class Visit>
  MOTU_FN void for_each_shape(const Visit& visit) const {
    const Mask triangle = has(Record::triangle), disk = has(Record::disk), sphere = has(Record::sphere);
    if (any(triangle | disk)) {
      const SeenPlane plane(flat(triangle | disk), has(Record::emits_front), has(Record::emits_back));
      if (any(triangle)) visit(SeenTriangle(plane, triangle), triangle);
      if (any(disk)) visit(SeenDisk(plane), disk);
    }
    if (any(sphere)) {
      const Ellipsoid shape = ellipsoid(sphere);
      visit(SeenSphere(shape, has(Record::emits_front), has(Record::emits_back), sphere), sphere);
    }
  }

  MOTU_FN Flat flat(Mask active) const {
    const Mask deforms = has(Record::deforms), rigid = active & !deforms;
    Flat result{offset_, splat(0.f), splat(0.f), splat(0.f), 0.f};
    if (any(rigid)) {
      const RecordReader flat(lights_.flats, shape_, rigid);
      result = {offset_, flat(&FlatLightRecord::edge1), flat(&FlatLightRecord::edge2), flat(&FlatLightRecord::normal),
                flat(&FlatLightRecord::area)};
    }
    if (any(deforms)) result = select(deforms, deformed_triangle(deforms), result);
    pose_.place(result);
    return result;
  }

  /// Its origin is in the world already.
  MOTU_FN Flat deformed_triangle(Mask active) const {
    using Key = TriangleKeyRecord;
    const Int keys = flags_ >> int{Record::keys_shift};
    const KeyTime at(time_, keys - 1);
    const RecordReader from(lights_.triangle_keys, shape_ + at.segment, active);
    const RecordReader to(lights_.triangle_keys + 1, shape_ + at.segment, active);
    Vec3 extent = splat(0.f);  // Of the rounding in the corners, and in the time.
    const auto corner = [&](Vec3f Key::* member) {
      const Vec3 first = from(member), step = to(member) - first;
      extent = max(extent, abs(first) + abs(step) * to_float(keys));
      return first + step * at.within;
    };
    const Vec3 a = corner(&Key::a), edge1 = corner(&Key::b) - a, edge2 = corner(&Key::c) - a;
    const Vec3 normal = cross(edge1, edge2);
    const Float size = length(normal), tilt = (8 * unit_roundoff) * length(edge1) * length(edge2) / size;
    LightOffset origin = offset_;
    origin.vector += pose_.vector(a);
    origin.blur += (origin.drift + 8 * unit_roundoff) * pose_.reach(extent) + tilt * length(origin.vector);
    origin.drift += tilt;
    return {origin, edge1, edge2, normal / size, 0.5f * size};
  }

  MOTU_FN Ellipsoid ellipsoid(Mask active) const {
    const RecordReader sphere(lights_.spheres, shape_, active);
    Ellipsoid shape{
        .centre = offset_, .radius = sphere(&SphereLightRecord::radius), .deformed = has(Record::ellipsoid)};
    if (any(shape.deformed)) {
      shape.condition = sphere(&SphereLightRecord::condition);
      shape.world_from_ball = sphere(&SphereLightRecord::world_from_ball);
      shape.ball_from_world = sphere(&SphereLightRecord::ball_from_world);
    }
    pose_.place(shape);
    return shape;
  }

  const LightTable& lights_;
  const LightPose& pose_;
  RecordReader<Record> record_;
  LightOffset offset_;
  Int flags_, shape_;
  Float time_;
};

}  // namespace motu::inline MOTU_TARGET
