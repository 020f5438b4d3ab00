// A rough dielectric fibre with pigment inside (Chiang, Bitterli, Tappan and Burley 2016, "A practical and controllable
// hair and fur model for production path tracing"), whose lobes along the fibre are those of d'Eon et al. 2011.
//
// The fibre lies along x. A direction's elevation is its angle to the plane across the fibre, and its azimuth is about
// x. Only differences of azimuth count, so the shading normal has no effect.
#pragma once
#include "packed/hair_pigments.h"
#include "shading/materials/bsdf.h"
#include "shading/materials/fresnel.h"

namespace motu::inline MOTU_TARGET {

/// What a fibre absorbs along one radius, from whichever of its three descriptions the shader has.
class HairPigment {
 public:
  /// Chiang's fit: a mass of hair reflects exp(-sqrt(absorption) * this).
  static MOTU_FN Float depth_of_mass(Float azimuthal_roughness) {
    const Float b = azimuthal_roughness;
    return 5.969f + b * (-0.215f + b * (2.532f + b * (-10.73f + b * (5.574f + b * 0.245f))));
  }

  static MOTU_FN Color absorption(const Inputs& in) {
    if (in.shader.uses(slot::color)) {
      const Color color = in.color(slot::color);
      const Float depth = depth_of_mass(in.scalar(slot::azimuthal_roughness));
      const auto invert = [&](Float reflected) { return sqr(log(max(reflected, 1e-30f)) / depth); };
      return {invert(color.x), invert(color.y), invert(color.z)};
    }
    return in.color(slot::absorption, unbounded) +
           melanin_absorption(in.scalar(slot::eumelanin, 0, unbounded), in.scalar(slot::pheomelanin, 0, unbounded));
  }

  /// Of a mass of such hair.
  static MOTU_FN Color reflectance(const Inputs& in) {
    const Color absorbed = absorption(in);
    const Float depth = -depth_of_mass(in.scalar(slot::azimuthal_roughness));
    return {exp(sqrt(absorbed.x) * depth), exp(sqrt(absorbed.y) * depth), exp(sqrt(absorbed.z) * depth)};
  }
};

class HairBsdf {
 public:
  MOTU_FN HairBsdf(const Inputs& in, const Vec3& wo) : azimuth_(atan2(wo.z, wo.y)) {
    const Float sine = clamp(wo.x, -1.f, 1.f), cosine = max(sqrt(sqr(wo.y) + sqr(wo.z)), 1e-6f);
    shape_lobes(in, {sine, cosine});

    // Seen along the fibre, the ray meets a circle at `across`, and is bent as if by Bravais's index.
    const Float eta = in.scalar(slot::eta, 1 / highest_hair_eta, highest_hair_eta);
    const Float across = in.scalar(slot::across, -1, 1), inner = max(scaled_refracted_cosine(cosine, eta), 1e-6f);
    const Float inner_across = clamp(across * cosine / inner, -1.f, 1.f);
    const Float entry = -2.f * arcsine(across), per_chord = 2.f * arcsine(inner_across) + float{pi};
    for (int i = 0; i < turned_lobes; ++i) lobes_[i].turn = entry + per_chord * static_cast<float>(i);

    const Color depth = HairPigment::absorption(in) * (-2.f * safe_sqrt(1.f - sqr(inner_across)) * eta / inner);
    weigh_lobes(fresnel_dielectric(max(cosine * safe_sqrt(1.f - sqr(across)), 1e-6f), eta),
                {exp(depth.x), exp(depth.y), exp(depth.z)});
  }

  MOTU_FN BsdfValue evaluate(const Vec3& wi, Mask active) const {
    const Elevation elevation{wi.x, sqrt(sqr(wi.y) + sqr(wi.z))};
    const Float turn = atan2(wi.z, wi.y) - azimuth_;
    BsdfValue sum{splat(0.f), 0.f};
    for (int i = 0; i < lobe_count; ++i) {
      const Lobe& lobe = lobes_[i];
      const Float density = lobe.along(elevation) * (i < turned_lobes ? around(turn - lobe.turn) : Float(inv_pi / 2));
      sum.value += lobe.weight * density;
      sum.pdf += lobe.chance * density;
    }
    return only_where(active, sum);
  }

  MOTU_FN BsdfSample sample(Float u_lobe, const Vec2& u, Mask active) const {
    Elevation peak = lobes_[0].peak;
    Float variance = lobes_[0].variance, range = lobes_[0].range, turn = lobes_[0].turn, chance = lobes_[0].chance;
    Float before = 0.f, sum = 0.f;
    Mask later = false;
    for (int i = 1; i < lobe_count; ++i) {
      const Lobe& lobe = lobes_[i];
      sum += lobes_[i - 1].chance;
      later = (u_lobe >= sum) & (lobe.chance > 0.f);
      peak = {select(later, lobe.peak.sine, peak.sine), select(later, lobe.peak.cosine, peak.cosine)};
      variance = select(later, lobe.variance, variance);
      range = select(later, lobe.range, range);
      turn = select(later, lobe.turn, turn);
      chance = select(later, lobe.chance, chance);
      before = select(later, sum, before);
    }
    const Float u_spin = saturate((u_lobe - before) / max(chance, 1e-30f));

    // A von Mises-Fisher direction about the peak, of which only the elevation is kept (d'Eon et al. 2013).
    const Float versine = -variance * log(max(1.f - u.x * range, 1e-30f));
    const Float aside = safe_sqrt(versine * (2.f - versine)) * cos(u_spin * float{pi});
    const Float sine = clamp((1.f - versine) * peak.sine + aside * peak.cosine, -1.f, 1.f);
    const Float cosine = safe_sqrt((1.f - sine) * (1.f + sine));

    const Float height = (2.f * u.y - 1.f) * kept_;
    const Float logistic = width_ * log(max(1.f + height, 1e-7f) / max(1.f - height, 1e-7f));
    const Float azimuth = azimuth_ + select(later, u.y * (2 * pi), turn + logistic);
    const Vec3 wi{sine, cosine * cos(azimuth), cosine * sin(azimuth)};
    return make_sample(wi, evaluate(wi, active), active, false, 1.f, diffuse_spread);
  }

  MOTU_FN Mask scatters() const { return true; }
  MOTU_FN Mask transmits() const { return true; }

 private:
  /// A lobe's number is that of the chords that its light takes through the fibre. The last stands for three or more,
  /// and is the same at every azimuth.
  static constexpr int lobe_count = 4, turned_lobes = 3;
  static constexpr float least_roughness = 0.01f;

  struct Elevation {
    Float sine, cosine;

    MOTU_FN Elevation plus(const Elevation& other) const {
      return {sine * other.cosine + cosine * other.sine, cosine * other.cosine - sine * other.sine};
    }
  };

  struct Lobe {
    Elevation peak;
    Float variance, concentration;  ///< In elevation; one is the other's reciprocal.
    Float range;                    ///< 1 - exp(-2 / variance).
    Float scale;                    ///< Makes `along` a density.
    Float turn;                     ///< From the viewer's azimuth to the peak's.
    Color weight;
    Float chance;

    /// The density for a unit of the elevation's sine.
    MOTU_FN Float along(const Elevation& at) const {
      // The paper's exp() I0() / sinh(), each of which overflows, with their exponents gathered into one that is a
      // distance from the peak. I0 is from Abramowitz and Stegun 9.8.1 and 9.8.2.
      const Float x = at.cosine * peak.cosine * concentration, s = sqr(x * (1 / 3.75f)), r = 3.75f / max(x, 3.75f);
      const Float near =
          1.f +
          s * (3.5156229f + s * (3.0899424f + s * (1.2067492f + s * (0.2659732f + s * (0.0360768f + s * 0.0045813f)))));
      const Float tail = 0.00916281f + r * (-0.02057706f + r * (0.02635537f + r * (-0.01647633f + r * 0.00392377f)));
      const Float far =
          sqrt(r * (1 / 3.75f)) * (0.39894228f + r * (0.01328592f + r * (0.00225319f + r * (-0.00157565f + r * tail))));
      const Float exponent = -0.5f * concentration * (sqr(at.sine - peak.sine) + sqr(at.cosine - peak.cosine));
      const Mask is_near = x < 3.75f;
      return scale * select(is_near, near, far) * exp(select(is_near, exponent - x, exponent));
    }
  };

  static MOTU_FN Float arcsine(Float sine) { return pi / 2 - acos(sine); }

  /// The widths are Chiang's fits, which make each roughness act evenly to the eye.
  MOTU_FN void shape_lobes(const Inputs& in, const Elevation& viewer) {
    const auto power_20 = [](Float b) { return sqr(sqr(sqr(sqr(b)) * b)); };
    const Float m = in.scalar(slot::roughness, least_roughness);
    const Float n = in.scalar(slot::azimuthal_roughness, least_roughness);
    const Float variance = sqr(m * (0.726f + 0.812f * m) + 3.7f * power_20(m));
    width_ = 0.626657069f * n * (0.265f + n * (1.194f + 5.372f * power_20(n)));
    const Float cut = exp(-pi / width_);
    kept_ = (1.f - cut) / (1.f + cut);
    sharpness_ = 1.f / width_;
    height_ = sharpness_ / kept_;

    // The scales lean towards the tip, which tilts the three lobes by -2, 1 and 4 times their angle.
    const Float angle = in.scalar(slot::scale_tilt, -90, 90) * (pi / 180);
    const Elevation once{sin(angle), cos(angle)}, twice = once.plus(once);
    const Elevation seen[lobe_count] = {viewer.plus({-twice.sine, twice.cosine}), viewer.plus(once),
                                        viewer.plus(twice.plus(twice)), viewer};
    for (int i = 0; i < lobe_count; ++i) {
      Lobe& lobe = lobes_[i];
      lobe.peak = {-seen[i].sine, abs(seen[i].cosine)};
      lobe.variance = variance * (i == 0 ? 1.f : i == 1 ? 0.25f : 4.f);
      lobe.concentration = 1.f / lobe.variance;
      lobe.range = 1.f - exp(-2.f * lobe.concentration);
      lobe.scale = lobe.concentration / lobe.range;
      lobe.turn = 0.f;
    }
  }

  /// `reflected` is the share at each meeting with the surface, and `passed` that along each chord.
  MOTU_FN void weigh_lobes(Float reflected, const Color& passed) {
    const Color again = passed * reflected;
    lobes_[0].weight = splat(reflected);
    lobes_[1].weight = passed * sqr(1.f - reflected);
    lobes_[2].weight = lobes_[1].weight * again;
    lobes_[3].weight = lobes_[2].weight * again / max(splat(1.f) - again, splat(1e-20f));
    Float total = 1e-30f;
    for (const Lobe& lobe : lobes_) total += average(lobe.weight);
    for (Lobe& lobe : lobes_) lobe.chance = average(lobe.weight) / total;
  }

  /// A logistic density in azimuth, cut off half a turn from its peak.
  MOTU_FN Float around(Float from_peak) const {
    const Float nearest = from_peak - floor(from_peak * (inv_pi / 2) + 0.5f) * (2 * pi);
    const Float e = exp(-abs(nearest) * sharpness_);
    return height_ * e / sqr(1.f + e);
  }

  Float azimuth_;  ///< The viewer's.
  Lobe lobes_[lobe_count];
  // Of the logistic: its scale and the reciprocal, the share that the cut leaves, and four times its peak.
  Float width_, sharpness_, kept_, height_;
};

}  // namespace motu::inline MOTU_TARGET
