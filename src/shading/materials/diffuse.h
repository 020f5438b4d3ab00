#pragma once
#include "math/warp.h"
#include "shading/materials/bsdf.h"

namespace motu::inline MOTU_TARGET {

/// Lambert's reflection, or Oren and Nayar's qualitative model (1994).
class DiffuseBsdf {
 public:
  MOTU_FN DiffuseBsdf(const Inputs& in, const Vec3& wo)
      : view_(wo),
        color_(in.color(slot::color, in.shader.may_gain ? unbounded : 1)),
        lambertian_(!in.shader.uses(slot::sigma)) {
    if (lambertian_) return;
    const Float variance = sqr(in.scalar(slot::sigma, 0, 90) * (pi / 180));
    a_ = 1.f - 0.5f * variance / (variance + 0.33f);
    b_ = 0.45f * variance / (variance + 0.09f);
  }

  MOTU_FN BsdfValue evaluate(const Vec3& wi, Mask active) const {
    const Vec3 w = view_.mirror(wi);
    const Float pdf = w.z * inv_pi;
    return only_where(active & (w.z > 0.f), {albedo_towards(w) * pdf, pdf});
  }

  MOTU_FN BsdfSample sample(Float /*u_lobe*/, const Vec2& u, Mask active) const {
    const Vec3 w = sample_cosine_hemisphere(u);
    const Mask valid = active & (w.z > 0.f) & scatters();
    const BsdfValue found = only_where(valid, {albedo_towards(w), w.z * inv_pi});
    return {view_.mirror(w), found.value, found.pdf, valid, false, 1.f, diffuse_spread, false};
  }

  MOTU_FN Mask scatters() const { return max_component(color_) > 0.f; }
  MOTU_FN Mask transmits() const { return false; }

 private:
  /// f * pi.
  MOTU_FN Color albedo_towards(const Vec3& wi) const {
    if (lambertian_) return color_;
    // The paper's cos(phi) sin(alpha) tan(beta), with no angles.
    const Vec3& wo = view_.wo;
    return color_ * (a_ + b_ * max(wo.x * wi.x + wo.y * wi.y, 0.f) / max(wo.z, wi.z));
  }

  View view_;
  Color color_;
  Float a_ = 1.f, b_ = 0.f;
  bool lambertian_;
};

/// Lambertian on both sides.
class DiffuseTransmissionBsdf {
 public:
  static MOTU_FN Color read_scale(const Inputs& in) {
    return in.color_or_white(slot::tint) * in.scalar(slot::scale, 0, unbounded);
  }

  MOTU_FN DiffuseTransmissionBsdf(const Inputs& in, const Vec3& wo)
      : DiffuseTransmissionBsdf(wo, saturate(in.color(slot::color, unbounded) * read_scale(in)),
                                saturate(in.color(slot::second_color, unbounded) * read_scale(in))) {}
  MOTU_FN DiffuseTransmissionBsdf(const Vec3& wo, const Color& reflectance, const Color& transmittance)
      : view_(wo),
        reflectance_(reflectance),
        transmittance_(transmittance),
        reflect_chance_(share(max_component(reflectance), max_component(transmittance))) {}

  MOTU_FN BsdfValue evaluate(const Vec3& wi, Mask active) const {
    const Mask reflected = view_.mirror(wi).z > 0.f;
    const Float density = abs(wi.z) * inv_pi;
    return only_where(active, {select(reflected, reflectance_, transmittance_) * density,
                               select(reflected, reflect_chance_, 1.f - reflect_chance_) * density});
  }

  MOTU_FN BsdfSample sample(Float u_lobe, const Vec2& u, Mask active) const {
    Vec3 wi = view_.mirror(sample_cosine_hemisphere(u));
    wi.z = select(u_lobe < reflect_chance_, wi.z, -wi.z);
    return make_sample(wi, evaluate(wi, active), active, false, 1.f, diffuse_spread);
  }

  MOTU_FN Mask scatters() const { return max_component(reflectance_ + transmittance_) > 0.f; }
  MOTU_FN Mask transmits() const { return max_component(transmittance_) > 0.f; }

 private:
  View view_;
  Color reflectance_, transmittance_;
  Float reflect_chance_;
};

}  // namespace motu::inline MOTU_TARGET
