// Where the instances of emitting objects stand.
#pragma once
#include "math/motion.h"
#include "packed/hit.h"
#include "shading/lights/flat_light.h"
#include "shading/lights/record_reader.h"
#include "shading/lights/sphere_light.h"

namespace motu::inline MOTU_TARGET {

/// Which placement of its object a hit on a sampled light is in: a light's index, or -1 in the world itself.
MOTU_FN std::int32_t light_placement(const LightTable& lights, const Hit& hit) {
  std::int32_t placement = -1;
  LightLinks links = lights.world_links;
  for (int level = 0; level < hit.depth && hit.path[level]->index != Instance::local_frame; ++level) {
    const Instance& instance = *hit.path[level];
    const std::uint32_t key = instance.placement.edited ? instance.edit().light_link : instance.index;
    const LightLinkRecord* link = lights.links + links.first;
    for (std::int32_t count = links.count; count > 1; count -= count / 2) {
      if (link[count / 2].instance <= key) link += count / 2;
    }
    placement = (level == 0 ? lights.first_placement : placement) + link->skipped;
    links = link->inner;
  }
  return placement;
}

/// A placement in each active lane, at its receiver's time. It takes what is in its object's space into the world, and
/// leaves the other lanes as they are.
class LightPose {
 public:
  MOTU_FN LightPose(const LightTable& lights, Int placement, const Receiver& receiver, Mask active) : active_(active) {
    if (none(active)) return;
    using Record = LocalLightRecord;
    const RecordReader record(lights.local, placement, active);
    object_ = record(&Record::emitter);
    hidden_ = active & ((record(&Record::flags) & std::int32_t{Record::found_by_rays}) == 0);
    origin_ = light_offset({record(&Record::coarse), record(&Record::fine)}, receiver.position);
    const RecordReader frame(lights.frames, record(&Record::shape), active);
    linear_ = frame(&LightFrameRecord::linear);
    origin_.blur = frame(&LightFrameRecord::blur);
    origin_.drift = frame(&LightFrameRecord::drift);
    if (lights.has_motion) move(lights, frame, receiver.time);
    const Float determinant = linear_.determinant();
    volume_ = abs(determinant);
    dual_ = linear_.cofactors() * (1.f / determinant);
  }

  MOTU_FN Mask active() const { return active_; }
  MOTU_FN Mask hidden() const { return hidden_; }  ///< From bounce rays, by one of the instances.
  MOTU_FN Int object() const { return object_; }

  /// This goes the other way. A plane through the receiver keeps its sides.
  MOTU_FN Receiver in_object(const Receiver& receiver) const {
    const Vec3 normal = linear_.transposed() * receiver.normal;
    const Float size = length(normal);
    return {{dual_.transposed() * -origin_.vector, splat(0.f)},
            select(size > 0.f, normal / size, splat(0.f)),
            receiver.channels,
            receiver.time};
  }

  /// From the receiver to `point`.
  MOTU_FN LightOffset offset(const Position& point, const Position& receiver) const {
    const LightOffset in_world = light_offset(point, receiver);
    if (none(active_)) return in_world;
    const Vec3 own = point.coarse + point.fine, vector = origin_.vector + linear_ * own;
    const Float blur = origin_.blur + origin_.drift * (reach(abs(own)) + length(vector));
    return select(active_, {vector, origin_.magnitude, blur, origin_.drift}, in_world);
  }

  MOTU_FN Vec3 vector(const Vec3& v) const { return any(active_) ? select(active_, linear_ * v, v) : v; }

  /// Undoes `vector`.
  MOTU_FN Vec3 inward(const Vec3& v) const { return any(active_) ? select(active_, dual_.transposed() * v, v) : v; }

  /// Bounds the length of what `vector` makes of anything within `extent` of zero.
  MOTU_FN Float reach(const Vec3& extent) const {
    const Vec3 placed = abs(linear_.x) * extent.x + abs(linear_.y) * extent.y + abs(linear_.z) * extent.z;
    return length(select(active_, placed, extent));
  }

  /// All but its origin.
  MOTU_FN void place(Flat& flat) const {
    if (none(active_)) return;
    const Vec3 normal = dual_ * flat.normal;
    const Float size = length(normal);
    flat.edge1 = vector(flat.edge1);
    flat.edge2 = vector(flat.edge2);
    flat.normal = select(active_, normal / size, flat.normal);
    flat.area = select(active_, flat.area * volume_ * size, flat.area);
  }

  /// All but its centre.
  MOTU_FN void place(Ellipsoid& shape) const {
    if (none(active_)) return;
    const Float scale = exp(log(max(volume_, 1e-37f)) * (1.f / 3));
    const Matrix3<Float> outward = linear_ * shape.world_from_ball * (1.f / scale);
    const Matrix3<Float> inward = shape.ball_from_world * dual_.transposed() * scale;
    const auto norm2 = [](const Matrix3<Float>& m) { return dot(m.x, m.x) + dot(m.y, m.y) + dot(m.z, m.z); };
    shape.radius = select(active_, shape.radius * scale, shape.radius);
    shape.condition = select(active_, sqrt(norm2(outward) * norm2(inward)), shape.condition);
    shape.deformed = shape.deformed | active_;
    shape.world_from_ball = select(active_, outward, shape.world_from_ball);
    shape.ball_from_world = select(active_, inward, shape.ball_from_world);
  }

 private:
  /// Goes out through the moving instances around the placement's own frame.
  MOTU_FN void move(const LightTable& lights, const RecordReader<LightFrameRecord>& own, Float time) {
    using Segment = LightSegmentRecord;
    Int outer = own(&LightFrameRecord::outer);
    const Mask moves = active_ & (outer >= 0);
    if (none(moves)) return;
    Vec3 shift = own(&LightFrameRecord::shift);
    for (Mask inside = moves; any(inside); inside = inside & (outer >= 0)) {
      const RecordReader frame(lights.frames, outer, inside);
      const KeyTime at(time, frame(&LightFrameRecord::segment_count));
      const RecordReader segment(lights.segments, frame(&LightFrameRecord::first_segment) + at.segment, inside);
      const SegmentMotion<Float> motion{segment(&Segment::velocity), segment(&Segment::spin),
                                        segment(&Segment::stretch)};
      const Float s = at.within - 0.5f;
      const Matrix3<Float> moved = linear_at(segment(&Segment::linear), motion, s),
                           fixed = frame(&LightFrameRecord::linear);
      const Vec3 position = moved * shift + segment(&Segment::position) + motion.velocity * s;
      shift = select(inside, fixed * position + frame(&LightFrameRecord::shift), shift);
      linear_ = select(inside, fixed * (moved * linear_), linear_);
      outer = frame(&LightFrameRecord::outer);
    }
    origin_.vector = select(moves, origin_.vector + shift, origin_.vector);
  }

  Mask active_, hidden_ = false;
  Int object_ = 0;
  LightOffset origin_{splat(0.f), splat(0.f)};
  Matrix3<Float> linear_, dual_;  ///< The second is the inverse transpose.
  Float volume_ = 1.f;
};

}  // namespace motu::inline MOTU_TARGET
