// The opaque, two-sided materials that have one microfacet lobe.
#pragma once
#include "shading/materials/albedo.h"

namespace motu::inline MOTU_TARGET {

/// A microfacet reflection, over a base that is sampled by its cosine. A `Model` has:
///
///   Color specular(const Microsurface&, const FacetPath&, Float cos_i) const;  // f * cos over `path.pdf`.
///   static constexpr bool has_base;
///
/// and with a base:
///
///   Color base(Float cos_i, Mask active) const;  // f * pi.
///   Float specular_chance;                       // From the two albedos at wo.
///   Float direct_gain(Float cos_i, Mask active) const;  // Optional. `evaluate` scales the base by it.
template <class Model>
class GlossyBsdf {
 public:
  MOTU_FN GlossyBsdf(const AlbedoTables& tables, const Inputs& in, const Vec3& wo, Mask active)
      : view_(wo),
        surface_(in.shader.distribution, Model::alpha(in), view_.wo),
        model_(tables, in, view_, surface_, active) {}

  MOTU_FN BsdfValue evaluate(const Vec3& wi, Mask active) const { return found_at(wi, true, active); }

  MOTU_FN BsdfSample sample(Float u_lobe, const Vec2& u, Mask active) const {
    const Mask glossy = u_lobe < specular_chance(), delta = glossy & surface_.smooth();
    Vec3 w = surface_.reflect(surface_.sample_normal(u, active & glossy));
    if constexpr (Model::has_base) w = select(glossy, w, sample_cosine_hemisphere(u));

    const Vec3 wi = view_.mirror(w);
    BsdfValue found = found_at(wi, false, active & !delta);
    if (any(delta)) found = select(delta, along(surface_.mirror_path(), view_.wo.z), found);
    return make_sample(wi, found, active, delta, 1.f, select(glossy, surface_.reflection_spread(), diffuse_spread));
  }

  MOTU_FN Mask scatters() const { return (base_chance() > 0.f) | !surface_.smooth(); }
  MOTU_FN Mask transmits() const { return false; }

  MOTU_FN const View& view() const { return view_; }
  MOTU_FN const Model& model() const { return model_; }

 private:
  MOTU_FN BsdfValue found_at(const Vec3& wi, [[maybe_unused]] bool from_light, Mask active) const {
    const Vec3 w = view_.mirror(wi);
    active = active & (w.z > 0.f);
    const Mask rough = active & !surface_.smooth();
    BsdfValue result{splat(0.f), 0.f};
    if (any(rough)) result = only_where(rough, along(surface_.reflection(w), w.z));
    if constexpr (Model::has_base) {
      const Float density = w.z * inv_pi;
      Color color = model_.base(w.z, active);
      if constexpr (requires { &Model::direct_gain; }) {
        if (from_light) color = color * model_.direct_gain(w.z, active);
      }
      const BsdfValue base = only_where(active, {color * density, base_chance() * density});
      result = {result.value + base.value, result.pdf + base.pdf};
    }
    return result;
  }

  MOTU_FN Float specular_chance() const {
    if constexpr (Model::has_base) {
      return model_.specular_chance;
    } else {
      return 1.f;
    }
  }
  MOTU_FN Float base_chance() const { return 1.f - specular_chance(); }

  MOTU_FN BsdfValue along(const FacetPath& path, Float cos_i) const {
    return {model_.specular(surface_, path, cos_i) * path.pdf, specular_chance() * path.pdf};
  }

  View view_;
  Microsurface surface_;
  Model model_;
};

class Conductor {
 public:
  static constexpr bool has_base = false;
  static MOTU_FN Vec2 alpha(const Inputs& in) { return read_alpha(in); }

  MOTU_FN Conductor(const AlbedoTables& /*tables*/, const Inputs& in, const View& /*view*/,
                    const Microsurface& /*surface*/, Mask /*active*/)
      : k_(in.color(slot::color, unbounded)), constant_(in.shader.fresnel == ConductorFresnel::constant) {
    if (in.shader.fresnel == ConductorFresnel::complex_index) eta_ = in.color(slot::second_color, unbounded);
    if (in.shader.fresnel == ConductorFresnel::reflectance) {
      const auto absorption = [](Float reflectance) { return 2.f * sqrt(reflectance / (1.f - reflectance)); };
      const Color reflectance = in.color(slot::color, 0.9999f);
      k_ = {absorption(reflectance.x), absorption(reflectance.y), absorption(reflectance.z)};
    }
  }

  MOTU_FN Color specular(const Microsurface& /*surface*/, const FacetPath& path, Float /*cos_i*/) const {
    return fresnel(path.cosine) * path.weight;
  }
  MOTU_FN Color fresnel(Float cosine) const { return constant_ ? k_ : fresnel_conductor(cosine, eta_, k_); }

  /// Puts a medium of this index in front.
  MOTU_FN void immerse(Float eta) {
    if (constant_) return;
    eta_ = eta_ / eta;
    k_ = k_ / eta;
  }

 private:
  Color eta_ = splat(1.f);
  Color k_;  ///< The reflectance itself, if `constant_`.
  bool constant_;
};

/// For choosing between lobes only: it takes any surface to be isotropic GGX.
MOTU_FN Float estimate_reflected(const AlbedoTables& tables, const Microsurface& surface, int side, Float eta,
                                 Mask active) {
  return SpecularAlbedos(tables, surface, sqrt(surface.mean_alpha()), 1.f, true).reflected(side, eta, active);
}

/// The sum of a diffuse and a glossy lobe, as in pbrt-v3's `plastic` and `uber`.
class Plastic {
 public:
  static constexpr bool has_base = true;
  static MOTU_FN Vec2 alpha(const Inputs& in) { return read_alpha(in); }
  Float specular_chance;

  MOTU_FN Plastic(const AlbedoTables& tables, const Inputs& in, const View& view, const Microsurface& surface,
                  Mask active)
      : diffuse_(in.color(slot::color, unbounded) * in.color_or_white(slot::opacity)),
        specular_(in.color(slot::second_color, unbounded) * in.color_or_white(slot::opacity)) {
    const Float eta = in.scalar(slot::eta, 1 / highest_glass_eta, highest_glass_eta);
    eta_ = select(view.from_behind(), 1.f / eta, eta);
    const Mask entering = eta_ > 1.f;
    const Float ratio = clamp(max(eta, 1.f / eta), float{lowest_eta}, float{highest_eta});
    const Float reflected = select(entering, estimate_reflected(tables, surface, 0, ratio, active & entering),
                                   estimate_reflected(tables, surface, 1, ratio, active & !entering));
    const Float glossy = average(specular_) * max(reflected, 1e-4f);  // The table may round to 0.
    albedo_ = glossy + average(diffuse_);
    specular_chance = share(glossy, average(diffuse_));
  }

  MOTU_FN Color specular(const Microsurface& /*surface*/, const FacetPath& path, Float /*cos_i*/) const {
    return specular_ * (fresnel_dielectric(path.cosine, eta_) * path.weight);
  }
  MOTU_FN Color base(Float /*cos_i*/, Mask /*active*/) const { return diffuse_; }

  /// The far side's index over the viewer's.
  MOTU_FN Float eta() const { return eta_; }
  /// An estimate, for choosing between lobes.
  MOTU_FN Float albedo() const { return albedo_; }

 private:
  Color diffuse_, specular_;
  Float eta_, albedo_;
};

/// pbrt-v3's `substrate` (Ashikhmin and Shirley 2000).
class Substrate {
 public:
  static constexpr bool has_base = true;
  static MOTU_FN Vec2 alpha(const Inputs& in) { return read_alpha(in); }
  Float specular_chance;

  MOTU_FN Substrate(const AlbedoTables& /*tables*/, const Inputs& in, const View& view, const Microsurface& surface,
                    Mask /*active*/)
      : specular_(in.color(slot::second_color, unbounded)) {
    const Color diffuse = in.color(slot::color, unbounded);
    // The constant of 28 / 23 in `base` makes this the base's albedo.
    base_albedo_ = diffuse * saturate(splat(1.f) - specular_) * passing(view.wo.z);
    // pbrt leaves out even the grazing reflection when both colours are black.
    present_ = max_component(diffuse + specular_) > 0.f;
    // A rough surface shows its facets less obliquely than a smooth one.
    const Float facet_cosine = min(max(view.wo.z, 2.f * surface.mean_alpha()), 0.9f);
    specular_chance = share(average(fresnel_schlick(facet_cosine, specular_)), average(base_albedo_));
  }

  MOTU_FN Color specular(const Microsurface& surface, const FacetPath& path, Float cos_i) const {
    const Float rough = surface.sampled_area() * cos_i / (path.cosine * max(cos_i, surface.wo().z));
    return fresnel_schlick(path.cosine, specular_) * select(present_, select(surface.smooth(), 1.f, rough), 0.f);
  }
  MOTU_FN Color base(Float cos_i, Mask /*active*/) const { return base_albedo_ * (28.f / 23 * passing(cos_i)); }

 private:
  static MOTU_FN Float passing(Float cosine) { return 1.f - schlick_weight(0.5f * cosine); }

  Color specular_, base_albedo_;
  Mask present_;
};

}  // namespace motu::inline MOTU_TARGET
