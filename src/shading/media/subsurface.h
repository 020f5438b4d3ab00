// From a material's inputs to the medium under its surface.
#pragma once
#include "shading/materials/bsdf.h"
#include "shading/media/homogeneous.h"

namespace motu::inline MOTU_TARGET {

/// A half-space of a medium behind a smooth interface, lit by a beam. Without the interface it reflects
/// (1 - s) / (1 + k s), where s^2 = (1 - albedo) / (1 - g albedo), and k grows with g and the beam's cosine (Hapke
/// 1981, van de Hulst 1980). The interface sends a share of that back in, again and again (Saunderson 1942).
class Slab {
 public:
  /// `cosine` is of the beam, once inside.
  MOTU_FN Slab(Float eta, Float anisotropy, Float cosine)
      : g_(anisotropy), beam_(0.1f + (2.f + 0.55f * anisotropy) * cosine) {
    // Egan and Hilgeman's fit (1979) to the diffuse reflectance from within.
    const Float fit = -1.4399f / sqr(eta) + 0.7099f / eta + 0.6681f + 0.0636f * eta;
    const Float returned = select(eta > 1.f, clamp(fit, 0.f, 0.95f), 0.f);
    trapped_ = (diffuse + returned) / (1.f - returned);
  }

  MOTU_FN Float reflectance(Float albedo) const {
    const Float s = safe_sqrt((1.f - albedo) / (1.f - g_ * albedo));
    return (1.f - s) * (1.f + diffuse * s) / ((1.f + beam_ * s) * (1.f + trapped_ * s));
  }

  /// The inverse, which is the root of a quadratic.
  MOTU_FN Float albedo(Float reflectance) const {
    const Float a = reflectance * beam_ * trapped_ + diffuse, b = reflectance * (beam_ + trapped_) + (1 - diffuse);
    const Float s = min((sqrt(sqr(b) + 4.f * a * (1.f - reflectance)) - b) / (2.f * a), 1.f);
    return (1.f - sqr(s)) / (1.f - g_ * sqr(s));
  }

 private:
  static constexpr float diffuse = 1.4f;  ///< k for light from all directions.

  Float g_, beam_, trapped_;
};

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
