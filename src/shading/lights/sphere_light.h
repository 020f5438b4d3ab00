#pragma once
#include "math/sphere_maps.h"
#include "packed/light_records.h"
#include "shading/lights/light_sample.h"
#include "shading/lights/record_reader.h"

namespace motu::inline MOTU_TARGET {

/// An emitting sphere as one receiver sees it: a cone from outside, and every direction from inside. An ellipsoid is
/// sampled in the space where it is a ball. A receiver within rounding error of the surface gets no samples and a
/// density of zero: BSDF rays find it instead.
class SeenSphere {
 public:
  MOTU_FN SeenSphere(const RecordReader<SphereLightRecord>& sphere, const LightOffset& centre, Mask ellipsoid,
                     Mask emits_outwards, Mask emits_inwards, Mask active)
      : sphere_(sphere), ellipsoid_(active & ellipsoid), centre_(centre.vector) {
    const Float radius = sphere(&SphereLightRecord::radius);
    // How far a ray's end can stray, in roundoffs: 16 allowed to the caller, 3 in the centre, 13 in the radius and
    // the shape, 16 from a direction that is not quite of unit length, and 16 in finding the root.
    Float error = (64 * unit_roundoff) * (length(centre.magnitude) + radius);
    if (any(ellipsoid_)) {
      centre_ = select(ellipsoid_, sphere(&SphereLightRecord::ball_from_world) * centre_, centre_);
      error = select(ellipsoid_, error * sphere(&SphereLightRecord::condition), error);
    }
    range_ = length(centre_);
    outside_ = range_ > radius;
    safe_radius_ = select(outside_, radius + error, radius - error);
    const Mask lit = (emits_outwards & (range_ > radius + error)) | (emits_inwards & (range_ < radius - error));
    const Float sin2 = sqr(radius / range_);
    versine_ = select(active & lit, select(outside_, sin2 / (1.f + safe_sqrt(1.f - sin2)), 2.f), 0.f);
  }

  MOTU_FN ShapeSample sample(const Vec2& u) const {
    const Vec3 axis = select(outside_, centre_ / range_, Vec3{0.f, 0.f, 1.f});
    const Vec3 direction = normalize(frame_about(axis).to_world(sample_cone(versine_, u)));
    const Float along = dot(centre_, direction);
    const Vec3 across = centre_ - direction * along;
    const Float half_chord = safe_sqrt(sqr(safe_radius_) - dot(across, across));
    const ShapeSample in_ball{direction, select(outside_, along - half_chord, along + half_chord), (2 * pi) * versine_};
    if (none(ellipsoid_)) return in_ball;

    const Vec3 in_world = sphere_(&SphereLightRecord::world_from_ball) * direction;
    const Float stretch = length(in_world);
    return select(ellipsoid_,
                  {in_world / stretch, in_ball.distance * stretch, in_ball.solid_angle / (sqr(stretch) * stretch)},
                  in_ball);
  }

  /// One over the density of a unit `direction` that meets the sphere; 0 if it is not sampled.
  MOTU_FN Float solid_angle(const Vec3& direction) const {
    const Float in_ball = (2 * pi) * versine_;
    if (none(ellipsoid_)) return in_ball;
    const Float stretch = length(sphere_(&SphereLightRecord::ball_from_world) * direction);
    return select(ellipsoid_, in_ball * sqr(stretch) * stretch, in_ball);
  }

 private:
  RecordReader<SphereLightRecord> sphere_;
  Mask ellipsoid_, outside_;
  Vec3 centre_;
  Float range_, versine_;
  Float safe_radius_;  ///< Of a ball that lies wholly on the receiver's side of the surface.
};

}  // namespace motu::inline MOTU_TARGET
