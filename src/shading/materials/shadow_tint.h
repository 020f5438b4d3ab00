// Shadow rays that go straight through glass and water.
#pragma once
#include "shading/materials/dielectric.h"
#include "shading/materials/principled.h"

namespace motu::inline MOTU_TARGET {

/// What a shadow ray keeps, if `cosine` is between it and the normal. Zero unless the shader passes shadows.
///
/// The ray stands for light that came from the lower index, so it is never reflected totally, and both sides are alike.
/// It has no factor of eta^2: refraction narrows a beam by as much as it raises its radiance, so under a flat surface
/// this gives a parallel floor its exact irradiance. A rough surface counts as a smooth one.
MOTU_FN Color shadow_tint(const MaterialTable& table, const ShaderRecord& shader, const MaterialValues& values,
                          Float cosine, Mask active) {
  if (!shader.passes_shadows) return splat(0.f);
  const Inputs in{shader, values};
  cosine = confine(abs(cosine), 1e-6f, 1.f);
  if (shader.type == MaterialType::thin_dielectric)
    return in.color(slot::second_color, unbounded) * max(1.f - ThinDielectricBsdf::reflected(in, cosine), 0.f);
  const Float eta = in.scalar(slot::eta, 1 / highest_glass_eta, highest_glass_eta);
  const Color tint = shader.type == MaterialType::principled
                         ? PrincipledBsdf::transmission_tint(*table.albedos, in, cosine, active)
                         : in.color(slot::second_color, unbounded);
  return tint * (1.f - fresnel_dielectric(cosine, max(eta, 1.f / eta)));
}

}  // namespace motu::inline MOTU_TARGET
