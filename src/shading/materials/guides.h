// What a denoiser is told about a hit.
#pragma once
#include "shading/materials/diffuse.h"
#include "shading/materials/fresnel.h"
#include "shading/materials/hair.h"
#include "shading/materials/roughness.h"

namespace motu::inline MOTU_TARGET {

/// The colour of a base, as a coat's medium veils it.
MOTU_FN Color under_haze(const Inputs& in, const Color& base) {
  if (!in.shader.uses(slot::haze)) return base;
  const Float thickness = in.scalar(slot::thickness, 0, unbounded);
  return saturate(lerp(base, in.color(slot::haze), thickness / (thickness + 1.f)));
}

/// Roughly the share of light that is scattered head-on, from 0 to 1. It does not depend on the view.
MOTU_FN Color guide_albedo(const ShaderRecord& shader, const MaterialValues& values) {
  const Inputs in{shader, values};
  const Color first = in.color(slot::color, unbounded), second = in.color(slot::second_color, unbounded);
  const auto head_on = [&] { return fresnel_dielectric(1.f, in.scalar(slot::eta, 1 / highest_eta, highest_eta)); };
  switch (shader.type) {
    case MaterialType::diffuse_transmission:
      return saturate((first + second) * DiffuseTransmissionBsdf::read_scale(in));
    case MaterialType::conductor:
    case MaterialType::coated_conductor:
      return under_haze(in, saturate(shader.has_complex_index() ? fresnel_conductor(1.f, second, first) : first));
    case MaterialType::coated_diffuse:
      return under_haze(in, saturate(first));
    case MaterialType::translucent:
      return saturate(first * (in.color(slot::mirrored) + in.color(slot::refracted)) +
                      second * lerp(in.color(slot::refracted), in.color(slot::mirrored), head_on()));
    case MaterialType::dielectric:
    case MaterialType::thin_dielectric:
      return saturate(lerp(second, first, head_on()));
    case MaterialType::substrate:
      return saturate(first * saturate(splat(1.f) - second) + second);
    case MaterialType::uber: {
      const Color specular = lerp(in.color(slot::refracted), second + in.color(slot::mirrored), head_on());
      const Color opacity = in.color_or_white(slot::opacity);
      return saturate((first + specular) * opacity + saturate(splat(1.f) - opacity));
    }
    case MaterialType::hair:
      return HairPigment::reflectance(in);
    case MaterialType::mix:
    case MaterialType::phase:
      return splat(1.f);
    case MaterialType::diffuse:
    case MaterialType::principled:
      break;
  }
  return saturate(first);
}

/// Where `sample` is of a mirror or clear glass, or nearly, so that the next hit is what the picture shows. The gloss
/// on a mostly diffuse surface does not count: guides that followed it now and then would be noisy.
MOTU_FN Mask shows_next_hit(const ShaderRecord& shader, const MaterialValues& values, const BsdfSample& sample) {
  const Inputs in{shader, values};
  const Mask sharp = sample.valid & (sample.spread < 0.03f);
  if (shader.type == MaterialType::conductor || shader.is_glass()) return sharp;
  if (shader.type == MaterialType::coated_conductor) {
    const Vec2 metal = read_base_alpha(in);
    return sharp & (metal.x + metal.y < 0.03f) & Mask(!shader.uses(slot::haze));
  }
  if (shader.type == MaterialType::principled)
    return sharp & ((1.f - in.scalar(slot::metallic)) * (1.f - in.scalar(slot::specular_transmission)) < 0.5f);
  if (shader.type != MaterialType::uber) return false;
  const Color opacity = in.color_or_white(slot::opacity);
  const Color clear = splat(1.f) - opacity + opacity * in.color(slot::refracted);
  return sharp & (average(opacity * in.color(slot::color)) < max(average(clear), 0.02f));
}

}  // namespace motu::inline MOTU_TARGET
