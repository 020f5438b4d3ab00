// Rough reflection and refraction without Fresnel (Walter et al. 2007), with height-correlated masking (Heitz 2014).
#pragma once
#include "shading/materials/fresnel.h"
#include "shading/materials/roughness.h"
#include "shading/materials/visible_normals.h"

namespace motu::inline MOTU_TARGET {

/// The way from wo to wi by one facet. The lobe's f * |cos wi| is Fresnel times `pdf * weight`.
struct FacetPath {
  Float cosine;  ///< Between wo and the facet's normal; always positive.
  Float pdf;     ///< Of wi, from sampling visible normals. 0 if no facet joins the two, or the surface is smooth.
  Float weight;  ///< What masking leaves of a sample.
};

/// A surface that only reflects need not sample the facets that would reflect into it.
enum class Scattering : bool { reflection, reflection_and_refraction };

/// A GGX or Beckmann surface seen from `wo`, which is above it.
class Microsurface {
 public:
  Microsurface() = default;
  MOTU_FN Microsurface(FacetDistribution distribution, const Vec2& alpha, const Vec3& wo,
                       Scattering scattering = Scattering::reflection)
      : wo_(wo),
        alpha_{max(alpha.x, 1e-4f), max(alpha.y, 1e-4f)},
        inverse_alpha_{1.f / alpha_.x, 1.f / alpha_.y},
        smooth_(max(alpha.x, alpha.y) < smooth_alpha),
        ggx_(distribution == FacetDistribution::ggx) {
    visible_area_ = wo.z + back_area(wo);
    depth_ = 1.f;
    if (ggx_ && scattering == Scattering::reflection) {
      // Eto and Tokuyoshi 2023, "Bounded VNDF sampling for Smith-GGX reflections".
      const Float a2 = sqr(min(min(alpha_.x, alpha_.y), 1.f)), s2 = sqr(1.f + sqrt(sqr(wo.x) + sqr(wo.y)));
      depth_ = (1.f - a2) * s2 / (s2 + a2 * sqr(wo.z));
    }
    sampled_area_ = visible_area_ - 0.5f * (1.f - depth_) * wo.z;
    normalizer_ = inv_pi * inverse_alpha_.x * inverse_alpha_.y / sampled_area_;
  }

  MOTU_FN const Vec3& wo() const { return wo_; }
  MOTU_FN Mask smooth() const { return smooth_; }
  /// The one alpha with the same mean squared slope.
  MOTU_FN Float mean_alpha() const { return sqrt(0.5f * (sqr(alpha_.x) + sqr(alpha_.y))); }
  /// The area of the facets that are sampled, projected towards wo, for a unit of surface.
  MOTU_FN Float sampled_area() const { return sampled_area_; }

  MOTU_FN Float reflection_spread() const { return min(alpha_.x + alpha_.y, diffuse_spread); }
  MOTU_FN Float refraction_spread(Float eta) const {
    return min(0.5f * (alpha_.x + alpha_.y) * abs(1.f - 1.f / eta), diffuse_spread);
  }

  /// In proportion to visible area; +z where the surface is smooth.
  MOTU_FN Vec3 sample_normal(const Vec2& u, Mask active) const {
    const Vec3 up{0.f, 0.f, 1.f};
    if (none(active & !smooth_)) return up;
    const Vec3 view = stretch(wo_);
    return select(smooth_, up, stretch(ggx_ ? sample_visible_ggx(view, depth_, u) : sample_visible_beckmann(view, u)));
  }

  MOTU_FN Float cosine_to(const Vec3& normal) const { return max(dot(wo_, normal), 1e-6f); }
  MOTU_FN Vec3 reflect(const Vec3& normal) const { return normal * (2.f * dot(wo_, normal)) - wo_; }
  MOTU_FN Vec3 refract(const Vec3& normal, Float eta) const {
    const Float cosine = dot(wo_, normal);
    return (normal * (cosine - scaled_refracted_cosine(cosine, eta)) - wo_) / eta;
  }

  /// Where a smooth surface sends light, `pdf` is 1.
  MOTU_FN FacetPath mirror_path() const { return {wo_.z, 1.f, 1.f}; }

  MOTU_FN FacetPath reflection(const Vec3& wi) const {
    const Vec3 sum = wo_ + wi;
    const Float size = max(length(sum), 1e-6f);
    const Float pdf = 0.25f * visible_density(sum / size);
    return {0.5f * size, select((wi.z > 0.f) & !smooth_, pdf, 0.f), weight(wi)};
  }

  /// `eta` is not 1. Radiance's factor of 1 / eta^2 is left out.
  MOTU_FN FacetPath refraction(const Vec3& wi, Float eta) const {
    const Vec3 sum = wo_ + wi * eta;
    const Float inverse_size = copysign(1.f / max(length(sum), 1e-6f), sum.z);
    const Vec3 normal = sum * inverse_size;
    const Float near = dot(wo_, normal), far = -dot(wi, normal);
    const Float pdf = visible_density(normal) * near * far * sqr(eta * inverse_size);
    const Mask joined = (wi.z < 0.f) & (near > 0.f) & (far > 0.f) & !smooth_;
    return {max(near, 1e-6f), select(joined, pdf, 0.f), weight(wi)};
  }

  /// G2(wo, wi) / G1(wo) times the share of the visible facets that are sampled. `wi` may be on either side.
  MOTU_FN Float weight(const Vec3& wi) const {
    return sampled_area_ * abs(wi.z) / max(visible_area_ * abs(wi.z) + back_area(wi) * wo_.z, 1e-30f);
  }

 private:
  MOTU_FN Vec3 stretch(const Vec3& w) const { return normalize(Vec3{w.x * alpha_.x, w.y * alpha_.y, w.z}); }

  /// D(normal) / sampled_area.
  MOTU_FN Float visible_density(const Vec3& normal) const {
    // x*x + y*y, not 1 - z*z: the subtraction cancels at the peak of a sharp lobe.
    const Float tilt = sqr(normal.x * inverse_alpha_.x) + sqr(normal.y * inverse_alpha_.y), z2 = sqr(normal.z);
    if (ggx_) return normalizer_ / sqr(tilt + z2);
    const Float exponent = tilt / z2;
    return select(exponent < 60.f, normalizer_ * exp(-min(exponent, 60.f)) / sqr(z2), 0.f);
  }

  /// The projected area of the facets that face away from `w`: Smith's lambda times |w.z|, finite at the horizon.
  MOTU_FN Float back_area(const Vec3& w) const {
    const Float z = abs(w.z), tilt = sqr(w.x * alpha_.x) + sqr(w.y * alpha_.y);
    if (ggx_) return 0.5f * max(sqrt(sqr(z) + tilt) - z, 0.f);
    const Float width = sqrt(tilt), ratio = z / max(width, 1e-10f);
    return 0.5f * gaussian(ratio) * max(width * inv_sqrt_pi - z * scaled_erfc(ratio), 0.f);
  }

  Vec3 wo_;
  Vec2 alpha_, inverse_alpha_;
  Float visible_area_, sampled_area_, depth_, normalizer_;
  Mask smooth_;
  bool ggx_;
};

}  // namespace motu::inline MOTU_TARGET
