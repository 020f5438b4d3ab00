#pragma once
#include "math/sphere_maps.h"
#include "packed/light_records.h"
#include "shading/lights/light_sample.h"
#include "shading/lights/record_reader.h"

namespace motu::inline MOTU_TARGET {

/// An emitting triangle as one receiver sees it. It is sampled by solid angle if it looks large, and else by area.
/// A receiver within rounding error of its plane gets no samples and a density of zero: BSDF rays find it instead.
class SeenTriangle {
 public:
  MOTU_FN SeenTriangle(const RecordReader<TriangleLightRecord>& triangle, const LightOffset& corner, Mask emits_front,
                       Mask emits_back, Mask active)
      : corner_(corner.vector),
        edge1_(triangle(&TriangleLightRecord::edge1)),
        edge2_(triangle(&TriangleLightRecord::edge2)),
        normal_(triangle(&TriangleLightRecord::normal)),
        area_(triangle(&TriangleLightRecord::area)) {
    const Float signed_height = -dot(normal_, corner_);
    height_ = abs(signed_height);
    // 3 roundoffs in the corner, 1 in the normal, 3 in the dot product and 1 in this subtraction.
    least_height_ = height_ - (8 * unit_roundoff) * dot(abs(normal_), corner.magnitude);
    const Mask front = signed_height > 0.f;
    lit_ = active & (least_height_ > 0.f) & ((front & emits_front) | ((!front) & emits_back));

    // Over a triangle whose edges are under an eighth of its distance, sampling by area is nearly as even.
    const Float corner2 = dot(corner_, corner_);
    by_solid_angle_ = lit_ & (64.f * max(dot(edge1_, edge1_), dot(edge2_, edge2_)) > corner2);
    if (none(by_solid_angle_)) return;

    const Float per_a = 1.f / sqrt(corner2);
    const Float per_b = 1.f / length(corner_ + edge1_), per_c = 1.f / length(corner_ + edge2_);
    a_ = corner_ * per_a;
    b_ = (corner_ + edge1_) * per_b;
    c_ = (corner_ + edge2_) * per_c;
    // Van Oosterom and Strackee 1983, in forms that do not cancel when corners are close together or opposite.
    volume_ = (2.f * area_ * per_b * per_c) * (height_ * per_a);
    half_angle_ = atan2(volume_, dot(a_ + b_, a_ + c_));
    // Floats cannot resolve a spherical triangle that is very thin, or whose corners are nearly on a great circle.
    by_solid_angle_ = by_solid_angle_ & (half_angle_ > 1e-4f) & (height_ * min(per_a, min(per_b, per_c)) > 0x1p-15f);
  }

  MOTU_FN ShapeSample sample(const Vec2& u) const {
    // Heitz's low-distortion map (2019).
    const Float shift = 0.5f * min(u.x, u.y);
    const Vec3 to_point = corner_ + edge1_ * (u.x - shift) + edge2_ * (u.y - shift);
    const Float range = length(to_point);
    Vec3 direction = to_point / range;
    if (any(by_solid_angle_)) direction = select(by_solid_angle_, sample_solid_angle(u), direction);
    // 16 roundoffs allowed to the caller, 1 in the normal, 3 in the dot product and 4 from here to the ray's end.
    const Float greatest_cos = abs(dot(normal_, direction)) + (24 * unit_roundoff) * dot(abs(normal_), abs(direction));
    return {direction, least_height_ / greatest_cos, solid_angle(range)};
  }

  /// One over the density of the direction that meets the triangle at `distance`; 0 if it is not sampled.
  MOTU_FN Float solid_angle(Float distance) const {
    const Float per_distance = 1.f / distance;
    const Float by_area = (area_ * sqr(per_distance)) * (height_ * per_distance);
    return select(lit_, select(by_solid_angle_, 2.f * half_angle_, by_area), 0.f);
  }

 private:
  /// Arvo's method (1995) as Peters (2021) arranged it: cut off a triangle with a share u.x of the solid angle, then
  /// move along the cut from b.
  MOTU_FN Vec3 sample_solid_angle(const Vec2& u) const {
    const Float angle = u.x * half_angle_, sine = sin(angle);
    const Vec3 ab = a_ + b_;
    const Vec3 halfway = a_ * (volume_ * cos(angle) - dot(ab, c_) * sine) + c_ * (0.5f * dot(ab, ab) * sine);
    const Vec3 cut = halfway * (2.f * dot(a_, halfway) / dot(halfway, halfway)) - a_;
    const Float versine = u.y * 0.5f * dot(cut - b_, cut - b_);
    return normalize(b_ * (1.f - versine) + normalize(cross(cross(b_, cut), b_)) * sine_from_versine(versine));
  }

  Vec3 corner_, edge1_, edge2_, normal_;
  Float area_, height_, least_height_;
  Mask lit_, by_solid_angle_;
  Vec3 a_ = splat(0.f), b_ = splat(0.f), c_ = splat(0.f);  ///< Unit directions to the corners.
  Float volume_ = 0.f, half_angle_ = 0.f;                  ///< Their triple product, and half their solid angle.
};

}  // namespace motu::inline MOTU_TARGET
