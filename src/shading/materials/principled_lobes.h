// The shapes of the lobes that only Burley's model has (2012 and 2015). Both directions are above the surface.
#pragma once
#include "math/warp.h"
#include "shading/materials/fresnel.h"

namespace motu::inline MOTU_TARGET {

/// The squared cosine between either direction and the half vector.
MOTU_FN Float half_cosine_squared(const Vec3& wo, const Vec3& wi) { return max(0.5f + 0.5f * dot(wo, wi), 0.f); }

/// f * pi of the diffuse lobe with its retro-reflection.
MOTU_FN Float burley_diffuse(const Vec3& wo, const Vec3& wi, Float roughness) {
  const Float at_grazing = 0.5f + 2.f * roughness * half_cosine_squared(wo, wi);
  return lerp(1.f, at_grazing, schlick_weight(wo.z)) * lerp(1.f, at_grazing, schlick_weight(wi.z));
}

/// The exact albedo of `burley_diffuse`, which is a polynomial in the directions.
MOTU_FN Float burley_diffuse_albedo(Float cos_o, Float roughness) {
  const Float grazing = schlick_weight(cos_o);
  const Float linear = lerp(1.f / 21 + cos_o * (1.f / 84), 1.f + cos_o * (2.f / 3), grazing);
  const Float quadratic = grazing * (5.f / 72 + cos_o * (1.f / 42 - cos_o * (1.f / 56)));
  return (1.f - 0.5f * grazing) * (41.f / 42) + roughness * (linear + roughness * quadratic);
}

/// f * pi of the flat look of shallow subsurface scattering (after Hanrahan and Krueger 1993).
MOTU_FN Float burley_flat(const Vec3& wo, const Vec3& wi, Float roughness) {
  const Float at_grazing = roughness * half_cosine_squared(wo, wi);
  const Float fresnel = lerp(1.f, at_grazing, schlick_weight(wo.z)) * lerp(1.f, at_grazing, schlick_weight(wi.z));
  return 1.25f * (fresnel * (1.f / (wo.z + wi.z) - 0.5f) + 0.5f);
}

/// f * pi.
MOTU_FN Float burley_sheen(const Vec3& wo, const Vec3& wi) {
  return pi * schlick_weight(sqrt(half_cosine_squared(wo, wi)));
}

/// The long-tailed GTR1 distribution at an index of 1.5, and at Burley's strength of a quarter.
class Clearcoat {
 public:
  struct Value {
    Float value, pdf;  ///< f * cos wi; per steradian.
  };

  Clearcoat() = default;
  MOTU_FN explicit Clearcoat(Float gloss) : alpha_(lerp(0.1f, 0.001f, gloss)), log_range_(-2.f * log(alpha_)) {}

  MOTU_FN Value evaluate(const Vec3& wo, const Vec3& wi) const {
    const Vec3 sum = wo + wi;
    const Float size = max(length(sum), 1e-6f), cosine = 0.5f * size;
    const Vec3 h = sum / size;
    const Float density = (1.f - sqr(alpha_)) / (pi * log_range_ * (sqr(h.x) + sqr(h.y) + sqr(alpha_ * h.z)));
    // GGX's masking at an alpha of 1/4, over 2 cos.
    const auto masking = [](Float z) { return z + sqrt(1.f / 16 + 15.f / 16 * sqr(z)); };
    const Float fresnel = lerp(0.04f, 1.f, schlick_weight(cosine));
    return {0.25f * density * fresnel * wi.z / (masking(wo.z) * masking(wi.z)), density * h.z / (4.f * cosine)};
  }

  /// The result may be below the surface. GTR1's visible normals have no closed form, so this samples all of them.
  MOTU_FN Vec3 sample(const Vec3& wo, const Vec2& u) const {
    const Vec2 disk = sample_disk(u);
    const Float radius2 = max(sqr(disk.x) + sqr(disk.y), 1e-20f);
    const Float sin2 = saturate(sqr(alpha_) * (exp(radius2 * log_range_) - 1.f) / (1.f - sqr(alpha_)));
    const Float scale = sqrt(sin2 / radius2);
    const Vec3 h{disk.x * scale, disk.y * scale, sqrt(1.f - sin2)};
    return h * (2.f * dot(wo, h)) - wo;
  }

  MOTU_FN Float spread() const { return 2.f * alpha_; }

 private:
  Float alpha_, log_range_;  ///< The second is -log(alpha^2).
};

}  // namespace motu::inline MOTU_TARGET
