#pragma once
#include "shading/materials/dielectric.h"
#include "shading/materials/diffuse.h"

namespace motu::inline MOTU_TARGET {

/// pbrt-v3's `translucent`: the sum of a diffuse sheet and rough glass. Few scenes have it, so it is kept out of line.
class TranslucentBsdf {
 public:
  [[gnu::noinline]] MOTU_FN TranslucentBsdf(const Inputs& in, const Vec3& wo)
      : TranslucentBsdf(in, wo, in.color(slot::mirrored, unbounded), in.color(slot::refracted, unbounded)) {}

  [[gnu::noinline]] MOTU_FN BsdfValue evaluate(const Vec3& wi, Mask active) const {
    const BsdfValue sheet = sheet_.evaluate(wi, active), glass = glass_.evaluate(wi, active & (glass_chance_ > 0.f));
    return {sheet.value + glass.value, lerp(sheet.pdf, glass.pdf, glass_chance_)};
  }

  [[gnu::noinline]] MOTU_FN BsdfSample sample(Float u_lobe, const Vec2& u, Mask active) const {
    const Mask glossy = u_lobe < glass_chance_;
    const Float within = select(glossy, u_lobe / glass_chance_, (u_lobe - glass_chance_) / (1.f - glass_chance_));
    u_lobe = min(within, float{below_one});
    const BsdfSample sheet = sheet_.sample(u_lobe, u, active & !glossy);
    BsdfSample glass = sheet;
    if (any(active & glossy)) glass = glass_.sample(u_lobe, u, active & glossy);

    const Vec3 wi = select(glossy, glass.wi, sheet.wi);
    active = sheet.valid | glass.valid;
    const BsdfValue delta{glass.weight * glass.pdf, glass.pdf * glass_chance_};
    return make_sample(wi, select(glass.specular, delta, evaluate(wi, active & !glass.specular)), active,
                       glass.specular, glass.eta, select(glossy, glass.spread, sheet.spread), glass.refracted);
  }

  MOTU_FN Mask scatters() const { return sheet_.scatters() | glass_.scatters(); }
  MOTU_FN Mask transmits() const { return sheet_.transmits() | glass_.transmits(); }

 private:
  MOTU_FN TranslucentBsdf(const Inputs& in, const Vec3& wo, const Color& reflected, const Color& transmitted)
      : sheet_(wo, in.color(slot::color, unbounded) * reflected, in.color(slot::color, unbounded) * transmitted),
        glass_(in, wo, in.color(slot::second_color, unbounded) * reflected,
               in.color(slot::second_color, unbounded) * transmitted) {
    constexpr float typical_fresnel = 0.15f;
    glass_chance_ =
        share(average(in.color(slot::second_color, unbounded) * lerp(transmitted, reflected, typical_fresnel)),
              average(in.color(slot::color, unbounded) * (reflected + transmitted)));
  }

  DiffuseTransmissionBsdf sheet_;
  DielectricBsdf glass_;
  Float glass_chance_;
};

}  // namespace motu::inline MOTU_TARGET
