#pragma once
#include "shading/materials/glossy.h"
#include "shading/materials/haze.h"

namespace motu::inline MOTU_TARGET {

/// The mean of pbrt-v4's random walk between a coat and a Lambertian base. The base forgets where light came from,
/// so the mean is a product: what gets in along wi, a geometric series of bounces, and what gets out along wo.
class CoatedDiffuse {
 public:
  static constexpr bool has_base = true;
  static MOTU_FN Vec2 alpha(const Inputs& in) { return Coat::alpha(in); }
  Float specular_chance;

  MOTU_FN CoatedDiffuse(const AlbedoTables& tables, const Inputs& in, const View& view, const Microsurface& surface,
                        Mask active)
      : coat_(tables, in, surface), has_haze_(in.shader.uses(slot::haze)), has_gain_(in.shader.gains_direct_light) {
    const Color reflectance = in.color(slot::color);
    const Color bounces = sum_bounces(reflectance, coat_.returning(active), base_bounces(in.shader));
    base_ = bounces * (coat_.crossing(view.wo.z, active) / sqr(coat_.eta()));

    const Float typical_crossing = 0.9f * exp(-min(coat_.thickness(), 10.f));
    Float albedo = average(base_) * typical_crossing;
    if (has_haze_) {
      haze_ = Haze::lobe(in, coat_, view.wo.z, reflectance, 1.f, active);
      albedo += 0.9f * average(haze_);
    }
    specular_chance = share(estimate_reflected(tables, surface, 0, coat_.eta(), active), albedo);
    specular_chance = select(coat_.smooth(), specular_chance, max(specular_chance, 1e-3f));  // The table may give 0.
  }

  MOTU_FN Color specular(const Microsurface& /*surface*/, const FacetPath& path, Float /*cos_i*/) const {
    return splat(fresnel_dielectric(path.cosine, coat_.eta()) * path.weight);
  }
  MOTU_FN Color base(Float cos_i, Mask active) const {
    const Color unscattered = base_ * coat_.crossing(cos_i, active);
    return has_haze_ ? unscattered + haze_ * coat_.entering(cos_i, active) : unscattered;
  }
  MOTU_FN Float direct_gain(Float cos_i, Mask active) const {
    return has_gain_ ? coat_.direct_gain(cos_i, active) : Float(1.f);
  }

 private:
  /// pbrt-v4 raises a spectrum to the powers of this series, which for a saturated colour is far from raising each
  /// channel: an orange would be 17% too red. So this adds the next term of the series about the channels' values: its
  /// curvature times the spectrum's variance within the channel. That variance is a least-squares fit, over the RGB
  /// cube, to the smooth spectra of Jakob and Hanika 2019.
  static MOTU_FN Color sum_bounces(const Color& reflectance, Float returning, int count) {
    const Color again = reflectance * returning, x = (again + splat(average(again))) * 0.5f;
    Color series = splat(0.f), curvature = splat(0.f);
    for (int n = count; n > 0; --n) {
      series = splat(1.f) + again * series;
      if (n > 1) curvature = splat(0.5f * static_cast<float>(n * (n - 1))) + x * curvature;
    }
    const Float red = reflectance.x - reflectance.y, blue = reflectance.z - reflectance.y;
    const Color variance = Color{-0.208f, -0.013f, 0.017f} * sqr(red) + Color{0.149f, -0.064f, 0.096f} * (red * blue) +
                           Color{0.059f, -0.047f, -0.063f} * sqr(blue);
    return max(reflectance * series + curvature * returning * variance, splat(0.f));
  }

  Coat coat_;
  Color base_, haze_{};
  bool has_haze_, has_gain_;
};

}  // namespace motu::inline MOTU_TARGET
