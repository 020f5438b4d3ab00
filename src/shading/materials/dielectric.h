#pragma once
#include "shading/materials/microsurface.h"

namespace motu::inline MOTU_TARGET {

/// Smooth or rough glass. It picks a facet, then reflects or refracts by that facet's Fresnel.
class DielectricBsdf {
 public:
  MOTU_FN DielectricBsdf(const Inputs& in, const Vec3& wo)
      : DielectricBsdf(in, wo, in.color(slot::color, unbounded), in.color(slot::second_color, unbounded)) {}
  MOTU_FN DielectricBsdf(const Inputs& in, const Vec3& wo, const Color& reflectance, const Color& transmittance)
      : view_(wo), reflectance_(reflectance), transmittance_(transmittance) {
    const Float eta = in.scalar(slot::eta, 1 / highest_glass_eta, highest_glass_eta);
    eta_ = select(view_.from_behind(), 1.f / eta, eta);
    // Between equal indices, no facet bends light.
    const Mask matched = max(eta, 1.f / eta) < lowest_eta;
    surface_ = Microsurface(in.shader.distribution, select(matched, Vec2{0.f, 0.f}, read_alpha(in)), view_.wo,
                            Scattering::reflection_and_refraction);
  }

  MOTU_FN BsdfValue evaluate(const Vec3& wi, Mask active) const {
    const Vec3 w = view_.mirror(wi);
    const Mask rough = active & !surface_.smooth(), above = rough & (w.z > 0.f), below = rough & (w.z < 0.f);
    BsdfValue result{splat(0.f), 0.f};
    if (any(above)) result = only_where(above, along(surface_.reflection(w), true));
    if (any(below)) result = select(below, along(surface_.refraction(w, eta_), false), result);
    return result;
  }

  MOTU_FN BsdfSample sample(Float u_lobe, const Vec2& u, Mask active) const {
    const Vec3 normal = surface_.sample_normal(u, active);
    const Mask reflects = u_lobe < reflect_chance(fresnel_dielectric(surface_.cosine_to(normal), eta_));
    const Vec3 w = select(reflects, surface_.reflect(normal), surface_.refract(normal, eta_)), wi = view_.mirror(w);
    active = active & (reflects ^ (w.z < 0.f));

    BsdfValue found = evaluate(wi, active);
    if (any(surface_.smooth())) found = select(surface_.smooth(), along(surface_.mirror_path(), reflects), found);
    return make_sample(wi, found, active, surface_.smooth(), select(reflects, 1.f, eta_),
                       select(reflects, surface_.reflection_spread(), surface_.refraction_spread(eta_)), !reflects);
  }

  MOTU_FN Mask scatters() const { return (max_component(reflectance_ + transmittance_) > 0.f) & !surface_.smooth(); }
  MOTU_FN Mask transmits() const { return (max_component(transmittance_) > 0.f) & !surface_.smooth(); }

 private:
  MOTU_FN Float reflect_chance(Float fresnel) const {
    return share(fresnel * max_component(reflectance_), (1.f - fresnel) * max_component(transmittance_));
  }

  MOTU_FN BsdfValue along(const FacetPath& path, Mask reflects) const {
    const Float fresnel = fresnel_dielectric(path.cosine, eta_), chance = reflect_chance(fresnel);
    const Color color = select(reflects, reflectance_ * fresnel, transmittance_ * ((1.f - fresnel) / sqr(eta_)));
    return {color * (path.pdf * path.weight), path.pdf * select(reflects, chance, 1.f - chance)};
  }

  View view_;
  Microsurface surface_;
  Color reflectance_, transmittance_;
  Float eta_;  ///< The far side's index over the viewer's.
};

/// A smooth pane, which reflects or lets light straight through.
class ThinDielectricBsdf {
 public:
  /// With every reflection between its two faces.
  static MOTU_FN Float reflected(const Inputs& in, Float cosine) {
    const Float once = fresnel_dielectric(cosine, in.scalar(slot::eta, 1 / highest_glass_eta, highest_glass_eta));
    return 2.f * once / (1.f + once);
  }

  MOTU_FN ThinDielectricBsdf(const Inputs& in, const Vec3& wo) : view_(wo) {
    const Float fresnel = min(reflected(in, view_.wo.z), 1.f);
    reflected_ = in.color(slot::color, unbounded) * fresnel;
    transmitted_ = in.color(slot::second_color, unbounded) * (1.f - fresnel);
  }

  MOTU_FN BsdfValue evaluate(const Vec3& /*wi*/, Mask /*active*/) const { return {splat(0.f), 0.f}; }

  MOTU_FN BsdfSample sample(Float u_lobe, const Vec2& /*u*/, Mask active) const {
    const Float chance = share(max_component(reflected_), max_component(transmitted_));
    const Mask reflects = u_lobe < chance;
    const Vec3& wo = view_.wo;
    return make_sample(view_.mirror({-wo.x, -wo.y, select(reflects, wo.z, -wo.z)}),
                       select(reflects, BsdfValue{reflected_, chance}, BsdfValue{transmitted_, 1.f - chance}), active,
                       true, 1.f, 0.f, !reflects);
  }

  MOTU_FN Mask scatters() const { return false; }
  MOTU_FN Mask transmits() const { return false; }

 private:
  View view_;
  Color reflected_, transmitted_;
};

}  // namespace motu::inline MOTU_TARGET
