// What the kinds of light share.
#pragma once
#include "math/math.h"
#include "packed/light_records.h"

namespace motu::inline MOTU_TARGET {

/// The point that is lit.
struct Receiver {
  Position position;
  Vec3 normal;  ///< Unit length, on the lit side; zero if light from both sides counts.
  UInt channels = LightChannels{default_channels};
  Float time = 0.f;  ///< From 0 to 1.
};

/// How a ray came to a light. The default is a ray from a rough lobe.
struct Arrival {
  Mask from_camera = false;
  Mask from_delta = false;  ///< It last left a mirror or clear glass.
  Mask scattered = true;    ///< Its path has left a rough lobe, where light sampling found the shadowless lights.
  UInt channels = LightChannels{default_channels};  ///< Of the last surface.
  Position origin{splat(0.f), splat(0.f)};          ///< Only a sky with a portal needs it.
};

MOTU_FN Mask has_rule(Int rules, LightRule rule) { return (rules & std::int32_t{rule}) != 0; }
MOTU_FN Mask are_linked(UInt a, UInt b) { return (a & b) != 0u; }

MOTU_FN Mask sees_light(const Arrival& ray, Int rules, UInt channels) {
  const Mask hidden =
      (ray.from_delta & !has_rule(rules, shows_in_mirrors)) | (ray.scattered & !has_rule(rules, has_true_shadows));
  return (ray.from_camera & has_rule(rules, shows_to_camera)) |
         ((!ray.from_camera) & are_linked(ray.channels, channels) & !hidden);
}

struct LightSample {
  Vec3 direction;  ///< Unit length.
  /// Infinite for distant and environment lights. It stops short of an area light's surface, even if each component
  /// of `direction * distance` is then changed by 8 ulps.
  Float distance;
  Color value;  ///< Radiance over the whole probability.
  Float pdf;    ///< In solid angle, selection included. `infinity` if no BSDF ray can find the light.
  Mask valid;   ///< Elsewhere, the other members mean nothing.
  Mask casts_shadows = true;
  Int source = 0;  ///< The distant light, the sky or the emitter.
};

MOTU_FN LightSample no_light_sample() { return {{0.f, 0.f, 1.f}, 0.f, splat(0.f), 0.f, false}; }

/// Finite densities are cut off here, so that the power heuristic can square them.
constexpr float max_light_pdf = 1e18f;

/// Bounds the relative error of one float operation.
constexpr float unit_roundoff = 0x1p-24f;

/// From a receiver to a light's reference point.
struct LightOffset {
  Vec3 vector;
  Vec3 magnitude;  ///< Each component of `vector` is right to within 3 roundoffs of this.
  // What transforms and motion add to that.
  Float blur = 0.f;   ///< How far the light may be from where rays meet it.
  Float drift = 0.f;  ///< How much that may grow for each unit of length along a ray or across the light.
};

MOTU_FN LightOffset select(Mask m, const LightOffset& yes, const LightOffset& no) {
  return {select(m, yes.vector, no.vector), select(m, yes.magnitude, no.magnitude), select(m, yes.blur, no.blur),
          select(m, yes.drift, no.drift)};
}

MOTU_FN Matrix3<Float> select(Mask m, const Matrix3<Float>& yes, const Matrix3<Float>& no) {
  return {select(m, yes.x, no.x), select(m, yes.y, no.y), select(m, yes.z, no.z)};
}

MOTU_FN LightOffset light_offset(const Position& light, const Position& receiver) {
  return {light - receiver, abs(light.coarse - receiver.coarse) + abs(light.fine) + abs(receiver.fine)};
}

/// A direction towards one shape.
struct ShapeSample {
  Vec3 direction;
  Float distance;
  Float solid_angle;  ///< One over the density; 0 if there is no sample.
};

MOTU_FN ShapeSample select(Mask m, const ShapeSample& yes, const ShapeSample& no) {
  return {select(m, yes.direction, no.direction), select(m, yes.distance, no.distance),
          select(m, yes.solid_angle, no.solid_angle)};
}

/// Zero for a zero or NaN `weight`.
MOTU_FN Float share_of(Float weight, Float total) { return select(weight > 0.f, weight / total, 0.f); }

struct LightChoice {
  Int index;
  Float probability;  ///< 0 if every weight is.
  Float u;            ///< What is left of the random number, uniform again.
};

/// Chooses among `count` items in proportion to `weight(i)`, which is called twice for each.
template <class Weight>
MOTU_FN LightChoice choose_by_weight(int count, Float u, const Weight& weight) {
  Float total = 0.f;
  for (int i = 0; i < count; ++i) total += weight(i);
  const Float target = u * total;
  Int index = 0;
  Float sum = 0.f, start = 0.f, chosen_weight = 0.f;
  for (int i = 0; i < count; ++i) {
    const Float w = weight(i);
    const Mask reached = (w > 0.f) & (sum <= target);
    index = select(reached, i, index);
    start = select(reached, sum, start);
    chosen_weight = select(reached, w, chosen_weight);
    sum += w;
  }
  return {index, share_of(chosen_weight, total), min((target - start) / chosen_weight, float{below_one})};
}

}  // namespace motu::inline MOTU_TARGET
