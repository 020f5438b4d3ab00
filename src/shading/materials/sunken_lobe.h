// A metal's microfacet reflection, seen through a smooth coat (Weidlich and Wilkie 2007).
#pragma once
#include "shading/materials/coat.h"

namespace motu::inline MOTU_TARGET {

/// A direction outside a smooth coat, and those under the coat that a `SunkenLobe`'s sampler takes to it.
///
/// A sample beyond the critical angle would be lost, and at an alpha of 0.3 two in five are. So those are folded into
/// the cone that gets out: the azimuth stays, and cosines from 0 to the critical one go evenly to those from 1 to it.
struct SunkenDirection {
  Vec3 refracted, folded;
  Float density, folded_density;  ///< The solid angle about each, for a unit of that outside.

  MOTU_FN SunkenDirection(const Coat& coat, const Vec3& w) : refracted(refract(coat, w)) {
    const Float critical = coat.critical_cosine(), stretch = critical / (1.f - critical);
    const Float sine2 = sqr(refracted.x) + sqr(refracted.y);
    folded = with_cosine(refracted, stretch * sine2 / (1.f + refracted.z));
    density = w.z / (sqr(coat.eta()) * refracted.z);
    folded_density = density * stretch;
  }

  static MOTU_FN Vec3 refract(const Coat& coat, const Vec3& w) {
    return {w.x / coat.eta(), w.y / coat.eta(), max(coat.inside_cosine(w.z), 1e-6f)};
  }

  /// Where a rising sample ends up.
  static MOTU_FN Vec3 emerge(const Coat& coat, Vec3 w) {
    const Float critical = coat.critical_cosine();
    w = select(w.z < critical, with_cosine(w, 1.f - w.z * (1.f - critical) / max(critical, 1e-6f)), w);
    const Float x = w.x * coat.eta(), y = w.y * coat.eta();
    return {x, y, safe_sqrt(1.f - sqr(x) - sqr(y))};
  }

 private:
  static MOTU_FN Vec3 with_cosine(const Vec3& w, Float cosine) {
    const Float scale = safe_sqrt((1.f - sqr(cosine)) / max(sqr(w.x) + sqr(w.y), 1e-20f));
    return {w.x * scale, w.y * scale, cosine};
  }
};

class SunkenLobe {
 public:
  struct Value {
    Float cosine;  ///< At the metal's facet.
    Float value;   ///< f * cos wi, without the Fresnel terms of the coat and the metal.
    Float pdf;
  };

  SunkenLobe() = default;
  MOTU_FN SunkenLobe(const Coat& coat, const Vec2& alpha, const Vec3& wo)
      : surface_(FacetDistribution::ggx, alpha, SunkenDirection::refract(coat, wo)) {}

  MOTU_FN const Microsurface& surface() const { return surface_; }

  MOTU_FN Value evaluate(const SunkenDirection& wi) const {
    const FacetPath path = surface_.reflection(wi.refracted);
    return {path.cosine, path.pdf * path.weight * wi.density,
            path.pdf * wi.density + surface_.reflection(wi.folded).pdf * wi.folded_density};
  }

  /// Under the coat. It may point down.
  MOTU_FN Vec3 sample(const Vec2& u, Mask active) const { return surface_.reflect(surface_.sample_normal(u, active)); }

  /// Roughly the share of the lobe that gets out, for choosing between lobes.
  MOTU_FN Float escaping(const Coat& coat) const {
    const Float critical = coat.critical_cosine();
    return share((1.f - critical) / (1.f + critical), sqr(surface_.mean_alpha()));
  }

 private:
  Microsurface surface_;
};

/// The alphas of the two lobes that stand for the light under a coat. Neither is ever a delta. The constants are fitted
/// to the directions in which random walks leave a coat of index 1.5.
struct SunkenAlphas {
  Vec2 first;  ///< Of light that met the metal once. The two refractions at a rough coat widen it.
  Vec2 later;  ///< Of the rest.

  MOTU_FN SunkenAlphas(const Coat& coat, const Vec2& top, const Vec2& metal, Float cos_o) {
    // A rough coat shows its facets less obliquely than a smooth one.
    const Float facet_cosine = lerp(cos_o, 1.f, share(2.f * (top.x + top.y), 1.f));
    // A refracting facet turns light by this share of its own tilt.
    const Float bending = 1.f - facet_cosine / max(coat.eta() * coat.inside_cosine(facet_cosine), 1e-6f);
    first = {widen(metal.x, bending * share(top.x, 1.f)), widen(metal.y, bending * share(top.y, 1.f))};
    later = {again(first.x, metal.x), again(first.y, metal.y)};
  }

 private:
  /// The GGX lobe that is nearest to one blurred by another. Their long tails make it wider than variances would.
  static MOTU_FN Float widen(Float a, Float b) {
    return max(sqrt(sqr(a) + sqr(b) + 0.5f * a * b), float{smooth_alpha});
  }
  static MOTU_FN Float again(Float first, Float metal) {
    const Float alpha = widen(first, 1.6f * metal);
    return max(alpha / (1.f + 0.6f * alpha), float{smooth_alpha});
  }
};

}  // namespace motu::inline MOTU_TARGET
