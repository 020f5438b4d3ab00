// The dielectric coat of pbrt-v4's layered materials, as the light that passes it finds it.
#pragma once
#include "shading/materials/albedo.h"

namespace motu::inline MOTU_TARGET {

/// Every `cosine` is outside the coat.
class Coat {
 public:
  static MOTU_FN Float read_eta(const Inputs& in) { return in.scalar(slot::eta, 1, highest_eta); }
  /// Between equal indices, no facet bends light.
  static MOTU_FN Vec2 alpha(const Inputs& in) {
    return select(read_eta(in) < lowest_eta, Vec2{0.f, 0.f}, read_alpha(in));
  }

  MOTU_FN Coat(const AlbedoTables::Coat& tables, const Microsurface& surface, Float eta, Float thickness)
      : tables_(&tables),
        eta_(eta),
        thickness_(thickness),
        roughness_axis_(select(surface.smooth(), 0.f, sqrt(surface.mean_alpha()))),
        eta_axis_(axis::of_eta(eta)),
        thickness_axis_(axis::of_thickness(thickness)),
        smooth_(surface.smooth()) {}
  MOTU_FN Coat(const AlbedoTables& tables, const Inputs& in, const Microsurface& surface)
      : Coat(tables.coats[static_cast<int>(in.shader.distribution)], surface, read_eta(in),
             in.scalar(slot::thickness, 0, unbounded)) {}

  MOTU_FN Float eta() const { return eta_; }
  MOTU_FN Float thickness() const { return thickness_; }
  MOTU_FN Mask smooth() const { return smooth_; }

  /// Of the refracted ray, were the coat smooth.
  MOTU_FN Float inside_cosine(Float cosine) const { return scaled_refracted_cosine(cosine, eta_) / eta_; }
  /// Light inside a smooth coat gets out only above this cosine.
  MOTU_FN Float critical_cosine() const { return inside_cosine(0.f); }

  /// The share of the light from outside that gets in.
  MOTU_FN Float entering(Float cosine, Mask active) const {
    Float share = 0.f;
    if (any(smooth_)) share = 1.f - fresnel_dielectric(max(cosine, 1e-6f), eta_);
    const Mask rough = active & !smooth_;
    if (none(rough)) return share;
    return select(rough, interpolate(tables_->entering, {axis::of_cosine(cosine), roughness_axis_, eta_axis_}, rough),
                  share);
  }

  /// The share of the light from outside that reaches the base unscattered.
  MOTU_FN Float crossing(Float cosine, Mask active) const {
    Float inside = any(smooth_) ? inside_cosine(cosine) : Float(1.f);
    if (const Mask rough = active & !smooth_; any(rough)) {
      const Float at[] = {axis::of_cosine(cosine), roughness_axis_, eta_axis_, thickness_axis_};
      inside = select(rough, interpolate(tables_->inside_cosine, at, rough), inside);
    }
    return entering(cosine, active) * exp(-min(thickness_ / max(inside, 1e-6f), 40.f));
  }

  /// The share of a Lambertian base's light that comes back to it unscattered.
  MOTU_FN Float returning(Mask active) const {
    return interpolate(tables_->returning, {thickness_axis_, roughness_axis_, eta_axis_}, active);
  }
  /// Likewise, were the coat clear.
  MOTU_FN Float inner_reflectance(Mask active) const {
    return interpolate(tables_->returning, {0.f, roughness_axis_, eta_axis_}, active);
  }

  /// For `CoatInterior::gains_direct_light`, over a Lambertian base.
  MOTU_FN Float direct_gain(Float cosine, Mask active) const {
    const Mask rough = active & !smooth_;
    if (none(rough)) return 1.f;
    return 1.f + interpolate(tables_->direct_gain, {axis::of_cosine(cosine), roughness_axis_, eta_axis_}, rough);
  }

 private:
  const AlbedoTables::Coat* tables_;
  Float eta_, thickness_, roughness_axis_, eta_axis_, thickness_axis_;
  Mask smooth_;
};

/// How often light that leaves the coat within `ShaderRecord::coat_depth` flights may have met the base.
MOTU_FN int base_bounces(const ShaderRecord& shader) { return shader.coat_depth / 2; }

}  // namespace motu::inline MOTU_TARGET
