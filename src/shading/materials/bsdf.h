// What every BSDF takes and gives.
//
// Directions are unit length and point away from the surface, in the shading frame: +z is the front normal and
// +x is dp/du. A BSDF is made for one `wo`, towards the camera, and has these members:
//
//   BsdfValue evaluate(const Vec3& wi, Mask active) const;
//   BsdfSample sample(Float u_lobe, const Vec2& u, Mask active) const;
//   Mask scatters() const;   // It has a lobe that is not a delta, so sampling lights is worthwhile.
//   Mask transmits() const;  // Such a lobe reaches the other side.
//
// The two masks mean nothing in inactive lanes. `evaluate` is for light that a shadow ray finds, and agrees with
// `sample`'s weight unless the shader `gains_direct_light`.
#pragma once
#include "math/math.h"
#include "packed/material_records.h"

namespace motu::inline MOTU_TARGET {

/// Leaves out delta lobes. Zero in inactive lanes.
struct BsdfValue {
  Color value;  ///< f * |cos wi|.
  Float pdf;    ///< Of `sample` giving wi, per steradian.
};

struct BsdfSample {
  Vec3 wi;
  Color weight;    ///< f * |cos wi| / pdf. Zero where not valid.
  Float pdf;       ///< What `evaluate` gives for wi; for a delta lobe, the probability of choosing it.
  Mask valid;      ///< Never set in an inactive lane.
  Mask specular;   ///< From a delta lobe.
  Float eta;       ///< The index on wi's side over that on wo's. `weight` includes 1 / eta^2.
  Float spread;    ///< Roughly the lobe's angular width in radians, for ray cones; 0 for a delta.
  Mask refracted;  ///< By specular transmission, smooth or rough: into or out of a solid, or through a thin sheet.
};

constexpr float diffuse_spread = 1;

/// The inputs of a batch of materials, textures applied. Only the slots that the shader uses are set.
struct MaterialValues {
  Float slots[slot::count];
};

/// Like `clamp`, but NaN gives `low` on every target.
MOTU_FN Float confine(Float a, Float low, Float high) { return select(a > low, min(a, high), low); }

/// Stands for "no upper limit", and keeps products of inputs finite.
constexpr float unbounded = 1e4f;

/// Gives a BSDF its inputs, each within its range: a texture may hold anything.
struct Inputs {
  const ShaderRecord& shader;
  const MaterialValues& values;

  MOTU_FN Float scalar(int input, float low = 0, float high = 1) const {
    return shader.uses(input) ? confine(values.slots[input], low, high) : Float(low);
  }
  MOTU_FN Color color(int input, float high = 1) const {
    if (!shader.uses(input)) return splat(0.f);
    const Float* rgb = values.slots + input;
    return {confine(rgb[0], 0.f, high), confine(rgb[1], 0.f, high), confine(rgb[2], 0.f, high)};
  }
  MOTU_FN Color color_or_white(int input) const { return shader.uses(input) ? color(input, unbounded) : splat(1.f); }
};

/// The shading frame, mirrored where needed so that the viewer is above the surface.
struct View {
  Float side;  ///< 1 from the front, -1 from behind.
  Vec3 wo;     ///< Mirrored, and lifted off the horizon so that z can be divided by.

  MOTU_FN explicit View(const Vec3& w) : side(select(w.z < 0.f, -1.f, 1.f)), wo{w.x, w.y, max(abs(w.z), 1e-6f)} {}
  /// From the shading frame to the mirrored one, or back.
  MOTU_FN Vec3 mirror(const Vec3& w) const { return {w.x, w.y, w.z * side}; }
  MOTU_FN Mask from_behind() const { return side < 0.f; }
};

MOTU_FN BsdfValue only_where(Mask m, const BsdfValue& v) {
  return {select(m, v.value, splat(0.f)), select(m, v.pdf, 0.f)};
}

MOTU_FN BsdfValue select(Mask m, const BsdfValue& yes, const BsdfValue& no) {
  return {select(m, yes.value, no.value), select(m, yes.pdf, no.pdf)};
}

/// The sample for a direction at which the BSDF is `found`.
MOTU_FN BsdfSample make_sample(const Vec3& wi, const BsdfValue& found, Mask active, Mask specular, Float eta,
                               Float spread, Mask refracted = false) {
  const Mask valid = active & (found.pdf > 1e-20f) & (max_component(found.value) > 0.f);
  return {wi,
          select(valid, found.value / found.pdf, splat(0.f)),
          select(valid, found.pdf, 0.f),
          valid,
          Mask(valid & specular),
          select(valid, eta, 1.f),
          select(specular, 0.f, spread),
          Mask(valid & refracted)};
}

/// a / (a + b) for weights that are not negative: exactly 1 where b is 0, unless both are.
MOTU_FN Float share(Float a, Float b) { return a / max(a + b, 1e-30f); }

}  // namespace motu::inline MOTU_TARGET
