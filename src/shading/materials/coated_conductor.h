// The mean of pbrt-v4's random walk between a coat and a metal, as four lobes: the coat's own reflection, the light
// that met the metal once, that which met it more often, and that which the coat's medium scattered. Tables give the
// middle two the energy that the walk has.
#pragma once
#include "shading/materials/glossy.h"
#include "shading/materials/haze.h"
#include "shading/materials/sunken_lobe.h"

namespace motu::inline MOTU_TARGET {

/// Few scenes have it, so it is kept out of line.
class CoatedConductorBsdf {
 public:
  [[gnu::noinline]] MOTU_FN CoatedConductorBsdf(const AlbedoTables& tables, const Inputs& in, const Vec3& wo,
                                                Mask active)
      : CoatedConductorBsdf(tables, in, wo, Coat::alpha(in), read_base_alpha(in), active) {}

  MOTU_FN BsdfValue evaluate(const Vec3& wi, Mask active) const { return found_at(view_.mirror(wi), gain_, active); }

  [[gnu::noinline]] MOTU_FN BsdfSample sample(Float u_lobe, const Vec2& u, Mask active) const {
    const Mask on_top = u_lobe < top_end_, once = u_lobe < first_end_, sunken = (u_lobe < later_end_) & !on_top;
    const Mask delta = on_top & top_.smooth();
    Vec3 w = select(on_top, top_.reflect(top_.sample_normal(u, active & on_top)), sample_cosine_hemisphere(u));
    Float spread = select(on_top, top_.reflection_spread(), diffuse_spread);
    if (const Mask chosen = active & sunken; any(chosen)) {
      const Vec3 inside = select(once, first_.sample(u, chosen & once), later_.sample(u, chosen & !once));
      active = active & ((inside.z > 0.f) | !sunken);
      w = select(sunken, SunkenDirection::emerge(coat_, inside), w);
      const Float width = select(once, first_.surface().reflection_spread(), later_.surface().reflection_spread());
      spread = select(sunken, min(width * coat_.eta(), diffuse_spread), spread);
    }
    const BsdfValue found = select(delta, BsdfValue{mirrored_, top_end_}, found_at(w, 1.f, active & !delta));
    return make_sample(view_.mirror(w), found, active, delta, 1.f, spread);
  }

  MOTU_FN Mask scatters() const { return (top_end_ < 1.f) | !top_.smooth(); }
  MOTU_FN Mask transmits() const { return false; }

 private:
  MOTU_FN CoatedConductorBsdf(const AlbedoTables& tables, const Inputs& in, const Vec3& wo, const Vec2& top_alpha,
                              const Vec2& metal_alpha, Mask active)
      : view_(wo),
        top_(FacetDistribution::ggx, top_alpha, view_.wo),
        coat_(tables, in, top_),
        metal_(tables, in, view_, top_, active),
        has_haze_(in.shader.uses(slot::haze)) {
    metal_.immerse(coat_.eta());
    const Microsurface metal(FacetDistribution::ggx, metal_alpha, SunkenDirection::refract(coat_, view_.wo));
    const SunkenAlphas alphas(coat_, top_alpha, metal_alpha, view_.wo.z);
    first_ = SunkenLobe(coat_, alphas.first, view_.wo);
    later_ = SunkenLobe(coat_, alphas.later, view_.wo);
    const Mask polished = top_.smooth() & metal.smooth();
    const Color reflectance = metal_.fresnel(metal.wo().z);
    const Float fresnel = fresnel_dielectric(view_.wo.z, coat_.eta()), crossing = coat_.crossing(view_.wo.z, active);

    // Between two smooth layers, light meets the coat at one angle every time.
    const AlbedoTables::CoatedMetal& table = tables.coated_metal;
    const Mask rough = active & !polished;
    const Vec2 layers = axis::of_layers(select(top_.smooth(), 0.f, 0.5f * (top_alpha.x + top_alpha.y)),
                                        select(metal.smooth(), 0.f, 0.5f * (metal_alpha.x + metal_alpha.y)));
    const Float at[] = {view_.wo.z, layers.x, layers.y, axis::of_eta(coat_.eta())};
    const Float first = select(rough, interpolate(table.first, at, rough) * AlbedoTables::CoatedMetal::scale, 1.f);
    const Float second =
        select(rough, interpolate(table.second, at, rough) * AlbedoTables::CoatedMetal::scale, fresnel);
    const Float ratio = select(rough, interpolate(table.ratio, at, rough), fresnel);
    if (in.shader.gains_direct_light) gain_ += interpolate(table.direct_gain, at, rough & !top_.smooth());

    // Light that the coat reflects beyond Fresnel's share has turned aside, and has further to go.
    const Float straight = exp(-min(2.f * coat_.thickness() / metal.wo().z, 40.f));
    const Float diffuse = coat_.returning(active) / max(coat_.inner_reflectance(active), 1e-4f);
    const Color again = reflectance * lerp(diffuse, straight, min(fresnel / max(second, 1e-6f), 1.f));
    Color series = splat(0.f);
    for (int n = base_bounces(in.shader); n > 1; --n) series = splat(1.f) + again * series * ratio;
    first_scale_ = base_bounces(in.shader) > 0 ? crossing * first : Float(0.f);
    later_scale_ = reflectance * again * series * (crossing * second);

    mirrored_ = splat(fresnel) + select(polished, (reflectance * first_scale_ + later_scale_) * crossing, splat(0.f));
    first_scale_ = select(polished, 0.f, first_scale_);
    later_scale_ = select(polished, splat(0.f), later_scale_);
    if (has_haze_) {
      const Float kept = SpecularAlbedos(tables, metal, sqrt(metal.mean_alpha()), 1.f, true).mirror(active);
      haze_ = Haze::lobe(in, coat_, view_.wo.z, reflectance * kept, min(1.5f * metal.mean_alpha(), 1.f), active);
    }
    set_chances(select(top_.smooth(), average(mirrored_), estimate_reflected(tables, top_, 0, coat_.eta(), active)),
                reflectance);
  }

  /// The floors keep a lobe in reach where its estimate rounds to 0.
  MOTU_FN void set_chances(Float reflected, const Color& reflectance) {
    const Float leaving = 0.9f * exp(-min(coat_.thickness(), 10.f));
    const Float top = max(reflected, 1e-4f);
    const Float first = top + leaving * first_scale_ * max(average(reflectance), 1e-3f) * first_.escaping(coat_);
    const Float later = first + leaving * average(later_scale_) * later_.escaping(coat_);
    const Float total = later + 0.9f * average(haze_);
    top_end_ = top / total;
    first_end_ = first / total;
    later_end_ = later / total;
  }

  /// `w` is in the view's frame. `gain` scales the light from under the coat.
  [[gnu::noinline]] MOTU_FN BsdfValue found_at(const Vec3& w, Float gain, Mask active) const {
    active = active & (w.z > 0.f);
    if (none(active)) return {splat(0.f), 0.f};
    const FacetPath path = top_.reflection(w);
    const SunkenDirection inside(coat_, w);
    const SunkenLobe::Value first = first_.evaluate(inside), later = later_.evaluate(inside);
    Color under = (metal_.fresnel(first.cosine) * (first_scale_ * first.value) + later_scale_ * later.value) *
                  coat_.crossing(w.z, active);
    Float pdf = top_end_ * path.pdf + (first_end_ - top_end_) * first.pdf + (later_end_ - first_end_) * later.pdf;
    if (has_haze_) {
      under += haze_ * (coat_.entering(w.z, active) * w.z * inv_pi);
      pdf += (1.f - later_end_) * w.z * inv_pi;
    }
    const Float reflected = fresnel_dielectric(path.cosine, coat_.eta()) * path.pdf * path.weight;
    return only_where(active, {splat(reflected) + under * gain, pdf});
  }

  View view_;
  Microsurface top_;
  Coat coat_;
  Conductor metal_;
  SunkenLobe first_, later_;
  bool has_haze_;
  Color mirrored_;  ///< By the delta lobe of a smooth coat, which a smooth metal's light joins.
  Float first_scale_, gain_ = 1.f;
  Color later_scale_, haze_{};
  Float top_end_, first_end_, later_end_;  ///< Along `u_lobe`.
};

}  // namespace motu::inline MOTU_TARGET
