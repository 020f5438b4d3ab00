// The facets that a viewer sees on a surface of alpha 1; stretching gives every other alpha (Heitz and d'Eon 2014).
// `view` is unit length with z > 0. Normals are not unit length.
#pragma once
#include "math/warp.h"

namespace motu::inline MOTU_TARGET {

constexpr float inv_sqrt_pi = 0.5641895835f;

/// The view plus a uniform point of a spherical cap (Dupuy and Benyoub 2023). The cap reaches down to
/// z = -depth * view.z, so a `depth` of 1 gives every visible normal.
MOTU_FN Vec3 sample_visible_ggx(const Vec3& view, Float depth, const Vec2& u) {
  const Vec2 disk = sample_disk(u);
  const Float height = 1.f + depth * view.z, drop = (sqr(disk.x) + sqr(disk.y)) * height;
  const Float scale = safe_sqrt(height * (2.f - drop));
  return {view.x + disk.x * scale, view.y + disk.y * scale, max(1.f + view.z - drop, 1e-7f)};
}

MOTU_FN Float gaussian(Float x) { return exp(-min(sqr(x), 80.f)); }

/// erfc(x) / gaussian(x) for x >= 0 (Abramowitz and Stegun, 7.1.26).
MOTU_FN Float scaled_erfc(Float x) {
  const Float t = 1.f / (1.f + 0.3275911f * x);
  return t * (0.254829592f + t * (-0.284496736f + t * (1.421413741f + t * (-1.453152027f + t * 1.061405429f))));
}

/// Giles 2010, "Approximating the erfinv function". It stays within 3.5 of 0.
MOTU_FN Float inverse_erf(Float y) {
  const Float w = -log(max((1.f - y) * (1.f + y), 2e-6f));
  const Float c = w - 2.5f, t = safe_sqrt(w) - 3.f;
  Float centre = 2.81022636e-08f * c + 3.43273939e-07f, tail = -0.000200214257f * t + 0.000100950558f;
  const float terms[7][2] = {{-3.5233877e-06f, 0.00134934322f}, {-4.39150654e-06f, -0.00367342844f},
                             {0.00021858087f, 0.00573950773f},  {-0.00125372503f, -0.0076224613f},
                             {-0.00417768164f, 0.00943887047f}, {0.246640727f, 1.00167406f},
                             {1.50140941f, 2.83297682f}};
  for (const auto& term : terms) {
    centre = centre * c + term[0];
    tail = tail * t + term[1];
  }
  return y * select(w < 5.f, centre, tail);
}

/// Inverts the distribution of slopes by Newton's method, in y = erf(slope), where it is nearly linear (Jakob 2014).
MOTU_FN Vec3 sample_visible_beckmann(const Vec3& view, const Vec2& u) {
  const Float sine = sqrt(sqr(view.x) + sqr(view.y));
  const auto cumulative = [&](Float y, Float slope) {
    return view.z * (1.f + y) + sine * inv_sqrt_pi * gaussian(slope);
  };
  const auto erf = [](Float x) { return 1.f - scaled_erfc(x) * gaussian(x); };

  const Float steepest = view.z / max(sine, 1e-6f), top = erf(steepest);
  const Float target = u.x * cumulative(top, steepest);
  // This guess is exact at grazing incidence, and one step is exact at normal incidence.
  Float y = top - (top + 1.f) * erf(safe_sqrt(-log(max(u.x, 1e-7f))));
  for (int step = 0; step < 3; ++step) {
    const Float slope = inverse_erf(y);
    y = clamp(y - (cumulative(y, slope) - target) / max(view.z - sine * slope, 1e-6f), -1.f, top);
  }

  const Float along = inverse_erf(y), across = inverse_erf(2.f * u.y - 1.f);
  const Mask oblique = sine > 1e-6f;
  const Float cos_phi = select(oblique, view.x / sine, 1.f), sin_phi = select(oblique, view.y / sine, 0.f);
  return {sin_phi * across - cos_phi * along, -cos_phi * across - sin_phi * along, 1.f};
}

}  // namespace motu::inline MOTU_TARGET
