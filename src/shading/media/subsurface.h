// From a material's inputs to the medium under its surface.
#pragma once
#include "shading/materials/bsdf.h"
#include "shading/media/homogeneous.h"
#include "shading/media/slab.h"

namespace motu::inline MOTU_TARGET {

struct Underside {
  Coefficients medium;
  Float anisotropy, eta;
  Color reflectance;  ///< Of a thick slab of it.
};

/// `cosine` is of the direction in which light enters. No mean free path is under `shortest`.
MOTU_FN Underside read_underside(const Inputs& in, Float cosine, Float shortest) {
  constexpr float vast = 1e18f;
  const SubsurfaceKind kind = in.shader.subsurface;
  const bool is_disney = kind == SubsurfaceKind::scatter_distance;
  Underside under;
  under.anisotropy = is_disney ? Float(0.f) : in.scalar(slot::phase_anisotropy, -0.99f, 0.99f);
  under.eta = is_disney ? Float(1.f) : in.scalar(slot::eta, 1, unbounded);
  const Slab slab(under.eta, under.anisotropy, cosine);
  const Color first = is_disney ? in.color(slot::color) : in.color(slot::absorption_or_reflectance, vast);
  const Color second = in.color(is_disney ? slot::scatter_distance : slot::scattering_or_distance, vast);
  const Float scale = is_disney ? Float(1.f) : in.scalar(slot::subsurface_scale, 0, vast);
  for (int channel = 0; channel < 3; ++channel) {
    Float albedo, extinction;
    if (kind == SubsurfaceKind::coefficients) {
      albedo = share(second[channel], first[channel]);
      extinction = (first[channel] + second[channel]) * scale;
      under.reflectance[channel] = slab.reflectance(albedo);
    } else {
      const Float color = under.reflectance[channel] = min(first[channel], 1.f);
      albedo = slab.albedo(color);
      // Burley's profile is a fifth of the distance wide, and Christensen and Burley (2015) tie it to the free path.
      const Float path = second[channel] * (is_disney ? 0.2f * (1.9f - color + 3.5f * sqr(color - 0.8f)) : scale);
      extinction = 1.f / max(path, 1e-30f);
    }
    under.medium.extinction[channel] = min(extinction, 1.f / max(shortest, 1 / vast));
    under.medium.scattering[channel] = under.medium.extinction[channel] * albedo;
  }
  return under;
}

}  // namespace motu::inline MOTU_TARGET
