#pragma once
#include "math/math.h"

namespace motu::inline MOTU_TARGET {

/// A half-space of a medium behind a smooth interface. Of a beam that has entered, it gives back
///
///   (1 - s) (1 + a s) / ((1 + b s) (1 + c s)),  where s^2 = (1 - albedo) / (1 - g albedo).
///
/// That is van de Hulst's form (1980), with a factor for what the interface sends back in (Saunderson 1942). a, b and c
/// are fitted to random walks, within 0.011 for g from 0 to 0.7, and 0.035 from -0.4 to 0.9.
class Slab {
 public:
  /// `cosine` is of the beam, once inside.
  MOTU_FN Slab(Float eta, Float g, Float cosine)
      : g_(g), a_(-0.1f - 0.49f * g), b_((1.3f + 0.29f * g) * cosine - 0.56f) {
    // Egan and Hilgeman's fit (1979) to the diffuse reflectance from within.
    const Float fit = -1.4399f / sqr(eta) + 0.7099f / eta + 0.6681f + 0.0636f * eta;
    const Float returned = select(eta > 1.f, clamp(fit, 0.f, 0.95f), 0.f);
    c_ = (0.85f - 0.48f * g + 1.41f * returned) / (1.f - returned);
  }

  MOTU_FN Float reflectance(Float albedo) const {
    const Float s = safe_sqrt((1.f - albedo) / (1.f - g_ * albedo));
    return (1.f - s) * (1.f + a_ * s) / ((1.f + b_ * s) * (1.f + c_ * s));
  }

  /// The inverse, which is the root of a quadratic.
  MOTU_FN Float albedo(Float reflectance) const {
    const Float square = reflectance * b_ * c_ + a_, linear = reflectance * (b_ + c_) + 1.f - a_,
                lost = 1.f - reflectance;
    const Float s = min(2.f * lost / (linear + safe_sqrt(sqr(linear) + 4.f * square * lost)), 1.f);
    return (1.f - sqr(s)) / (1.f - g_ * sqr(s));
  }

 private:
  Float g_, a_, b_, c_;
};

}  // namespace motu::inline MOTU_TARGET
