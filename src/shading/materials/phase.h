#pragma once
#include "shading/materials/bsdf.h"

namespace motu::inline MOTU_TARGET {

/// Henyey and Greenstein's phase function (1941).
class Phase {
 public:
  MOTU_FN explicit Phase(Float anisotropy) : g_(clamp(anisotropy, -0.99f, 0.99f)) {}

  /// For each steradian. `cosine` is of the angle by which light turns.
  MOTU_FN Float density(Float cosine) const {
    const Float squared = sqr(1.f - abs(g_)) + 2.f * max(abs(g_) - g_ * cosine, 0.f);
    return (0.25f * inv_pi) * (1.f - sqr(g_)) / (squared * sqrt(squared));
  }

  /// Where light goes on that came along the unit vector `ahead`.
  MOTU_FN Vec3 turn(const Vec3& ahead, const Vec2& u) const {
    // The usual inverse, arranged so that nothing is divided by g.
    const Float t = 2.f * u.x - 1.f, k = 1.f + g_ * t;
    const Float cosine = (t + g_) / k + 0.5f * g_ * (1.f - sqr(g_)) * (1.f - sqr(t)) / sqr(k);
    const Float sine = safe_sqrt(1.f - sqr(cosine)), angle = (2 * pi) * u.y;
    return frame_about(ahead).to_world({sine * cos(angle), sine * sin(angle), cosine});
  }

  MOTU_FN Float spread() const { return 1.f - abs(g_); }

 private:
  Float g_;
};

/// Lets a point in a medium be shaded like one on a surface. Its values have no cosine in them.
class PhaseBsdf {
 public:
  MOTU_FN PhaseBsdf(const Inputs& in, const Vec3& wo) : phase_(in.values.slots[slot::phase_anisotropy]), ahead_(-wo) {}

  MOTU_FN BsdfValue evaluate(const Vec3& wi, Mask active) const {
    const Float density = phase_.density(dot(wi, ahead_));
    return only_where(active, {splat(density), density});
  }

  MOTU_FN BsdfSample sample(Float /*u_lobe*/, const Vec2& u, Mask active) const {
    const Vec3 wi = phase_.turn(ahead_, u);
    return make_sample(wi, evaluate(wi, active), active, false, 1.f, phase_.spread());
  }

  MOTU_FN Mask scatters() const { return true; }
  MOTU_FN Mask transmits() const { return true; }

 private:
  Phase phase_;
  Vec3 ahead_;
};

}  // namespace motu::inline MOTU_TARGET
