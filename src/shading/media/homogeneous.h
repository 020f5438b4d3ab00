// Flights through a medium that is the same everywhere.
#pragma once
#include "math/math.h"

namespace motu::inline MOTU_TARGET {

/// For each unit of length.
struct Coefficients {
  Color scattering, extinction;
};

/// `distance` may be infinite.
MOTU_FN Color transmittance(const Color& extinction, Float distance) {
  const auto through = [&](Float rate) {
    const Float depth = rate * min(distance, 1e30f);
    return select(depth < 80.f, exp(-min(depth, 80.f)), 0.f);
  };
  return {through(extinction.x), through(extinction.y), through(extinction.z)};
}

/// An optical depth with the density exp(-depth).
MOTU_FN Float sample_depth(Float u) { return -log(1.f - u); }

/// One channel chooses how far a path flies, and all three are weighed against the three's mixed density. Choosing it
/// by the throughput means that the throughput's sum never grows (Chiang et al. 2016).
class Flight {
 public:
  MOTU_FN Flight(const Coefficients& medium, const Color& throughput)
      : medium_(medium),
        // What mostly absorbs dims a path rather than stopping it, so that a clear liquid adds no noise.
        rate_(min(medium.extinction, medium.scattering * 4.f)),
        chance_(throughput / max(dot(throughput, splat(1.f)), 1e-30f)) {}

  /// Infinite if it never scatters.
  MOTU_FN Float sample(const Vec2& u) const {
    const Float rate = select(u.y < chance_.x, rate_.x, select(u.y < 1.f - chance_.z, rate_.y, rate_.z));
    return select(rate > 0.f, sample_depth(u.x) / rate, float{infinity});
  }

  /// Scales the throughput of a path that has flown `distance`, and there `scatters` or has reached the medium's end.
  MOTU_FN Color weight(Float distance, Mask scatters) const {
    const Float density = dot(chance_, transmittance(rate_, distance) * select(scatters, rate_, splat(1.f)));
    const Color value = transmittance(medium_.extinction, distance) * select(scatters, medium_.scattering, splat(1.f));
    return select(density > 0.f, value / density, splat(0.f));
  }

 private:
  Coefficients medium_;
  Color rate_, chance_;
};

/// The light that reaches the start of a stretch from all along it, for an emission of 1.
MOTU_FN Color glow_along(const Coefficients& medium, Float distance) {
  const Color kept = transmittance(medium.extinction, distance);
  const auto channel = [&](int c) {
    const Float depth = medium.extinction[c] * min(distance, 1e30f);
    const Float opacity = select(depth < 0.01f, depth * (1.f - 0.5f * depth), 1.f - kept[c]);
    return select(depth > 0.f, opacity * (1.f - medium.scattering[c] / medium.extinction[c]), 0.f);
  };
  return {channel(0), channel(1), channel(2)};
}

}  // namespace motu::inline MOTU_TARGET
