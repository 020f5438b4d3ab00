#pragma once
#include "math/sphere_maps.h"
#include "shading/lights/light_sample.h"

namespace motu::inline MOTU_TARGET {

/// A ball about `centre`, deformed in the lanes of `deformed` as `SphereLightRecord` says.
struct Ellipsoid {
  LightOffset centre;
  Float radius, condition = 1.f;
  Mask deformed;
  Matrix3<Float> world_from_ball, ball_from_world;
};

/// An emitting sphere as one receiver sees it: a cone from outside, and every direction from inside. An ellipsoid is
/// sampled in the space where it is a ball. A receiver within rounding error of the surface gets no samples and a
/// density of zero: BSDF rays find it instead.
class SeenSphere {
 public:
  /// `shape` must outlive this.
  MOTU_FN SeenSphere(const Ellipsoid& shape, Mask emits_outwards, Mask emits_inwards, Mask active)
      : shape_(shape), centre_(shape.centre.vector) {
    const Float radius = shape.radius;
    // How far a ray's end can stray, in roundoffs: 16 allowed to the caller, 3 in the centre, 13 in the radius and
    // the shape, 16 from a direction that is not quite of unit length, and 16 in finding the root.
    Float error = (64 * unit_roundoff) * (length(shape.centre.magnitude) + radius) + shape.centre.blur +
                  shape.centre.drift * radius;
    if (any(shape.deformed)) {
      centre_ = select(shape.deformed, shape.ball_from_world * centre_, centre_);
      error = select(shape.deformed, error * shape.condition, error);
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
    if (none(shape_.deformed)) return in_ball;

    const Vec3 in_world = shape_.world_from_ball * direction;
    const Float stretch = length(in_world);
    return select(shape_.deformed,
                  {in_world / stretch, in_ball.distance * stretch, in_ball.solid_angle / (sqr(stretch) * stretch)},
                  in_ball);
  }

  /// One over the density of a unit `direction` that meets the sphere at `distance`; 0 if it is not sampled.
  MOTU_FN Float solid_angle(const Vec3& direction, Float distance) const {
    const Vec3 in_ball = to_ball(direction);
    const Float stretch = select(shape_.deformed, length(in_ball), 1.f);
    // From outside only the near side is sampled, though a ray may pass through it.
    const Mask far_side =
        outside_ & (distance * sqr(stretch) > dot(centre_, in_ball) + (safe_radius_ - shape_.radius) * stretch);
    return select(far_side, 0.f, (2 * pi) * versine_ * sqr(stretch) * stretch);
  }

  /// Where a sampled direction meets it.
  MOTU_FN Vec2 uv(const Vec3& direction) const {
    const Vec2 angles = lat_long_from_direction(meet(direction));
    return {angles.x, 1.f - angles.y};
  }

  /// The unit normal there.
  MOTU_FN Vec3 normal_at(const Vec3& direction) const {
    const Vec3 point = meet(direction);
    return normalize(select(shape_.deformed, shape_.ball_from_world.transposed() * point, point));
  }

 private:
  /// From the ball's centre.
  MOTU_FN Vec3 meet(const Vec3& direction) const {
    const Vec3 in_ball = normalize(to_ball(direction)), across = in_ball * dot(centre_, in_ball) - centre_;
    const Float half_chord = safe_sqrt(sqr(shape_.radius) - dot(across, across));
    return across + in_ball * select(outside_, -half_chord, half_chord);
  }

  MOTU_FN Vec3 to_ball(const Vec3& v) const {
    return any(shape_.deformed) ? select(shape_.deformed, shape_.ball_from_world * v, v) : v;
  }

  const Ellipsoid& shape_;
  Mask outside_;
  Vec3 centre_;
  Float range_, versine_;
  Float safe_radius_;  ///< Of a ball that lies wholly on the receiver's side of the surface.
};

}  // namespace motu::inline MOTU_TARGET
