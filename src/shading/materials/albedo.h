// Reading `AlbedoTables`. Each axis runs from 0 to 1, and crowds its knots where albedos change fast.
#pragma once
#include "shading/materials/microsurface.h"

namespace motu {

/// Written during the build by generator/main.cpp. Kernels reach it through `MaterialTable`.
extern const AlbedoTables albedo_tables;

}  // namespace motu

namespace motu::inline MOTU_TARGET {

/// Multilinear, and constant outside the unit cube. Zero in inactive lanes.
template <int... Knots>
MOTU_FN Float interpolate(const Grid<Knots...>& grid, const Float (&at)[sizeof...(Knots)], Mask active) {
  constexpr int axes = sizeof...(Knots), pairs = 1 << (axes - 1);
  const int knots[] = {Knots...};
  int strides[axes];
  Float fractions[axes];
  Int cell = 0;
  for (int axis = 0, stride = 1; axis < axes; stride *= knots[axis++]) {
    const Float position = at[axis] * static_cast<float>(knots[axis] - 1);
    const Int knot = clamp(to_int(position), 0, knots[axis] - 2);
    fractions[axis] = saturate(position - to_float(knot));
    strides[axis] = stride;
    cell += knot * stride;
  }

  Float corners[pairs];
  for (int i = 0; i < pairs; ++i) {
    int offset = 0;
    for (int axis = 1; axis < axes; ++axis) offset += (i >> (axis - 1) & 1) * strides[axis];
    const Int pair = gather(grid.pairs + offset, cell, active);
    corners[i] = lerp(to_float(pair << 16 >> 16), to_float(pair >> 16), fractions[0]);
  }
  for (int axis = 1; axis < axes; ++axis) {
    for (int i = 0; i < pairs >> axis; ++i) corners[i] = lerp(corners[i + i], corners[i + i + 1], fractions[axis]);
  }
  return corners[0] * (1 / Grid<Knots...>::unit);
}

/// Each axis, from a quantity to its coordinate and back. The roughness axis is the square root of alpha.
namespace axis {

MOTU_FN Float of_cosine(Float cosine) { return safe_sqrt(cosine); }
MOTU_FN Float cosine_at(Float x) { return sqr(x); }

/// The azimuth has the cosine's axis too.
MOTU_FN Float of_azimuth(const Vec3& w) { return of_cosine(sqrt(share(sqr(w.x), sqr(w.y)))); }

/// The fourth root of the head-on reflectance, for `lowest_eta` and `highest_eta`.
constexpr float first_eta = 0.022355f, last_eta = 0.904534f;
MOTU_FN Float of_eta(Float eta) {
  return (safe_sqrt((eta - 1.f) / (eta + 1.f)) - first_eta) * (1 / (last_eta - first_eta));
}
MOTU_FN Float eta_at(Float x) {
  const Float amplitude = sqr(lerp(first_eta, last_eta, x));
  return (1.f + amplitude) / (1.f - amplitude);
}

MOTU_FN Float of_thickness(Float thickness) { return sqrt(thickness / (thickness + 1.f)); }
MOTU_FN Float thickness_at(Float x) { return sqr(x) / max(1.f - sqr(x), 1e-4f); }

/// Burley's aspect when `anisotropic` is 1.
constexpr float last_aspect = 0.316228f;
MOTU_FN Float of_aspect(Float aspect) { return (1.f - aspect) * (1 / (1 - last_aspect)); }
MOTU_FN Float aspect_at(Float x) { return lerp(1.f, last_aspect, x); }

/// Two axes for the alphas of a coat and its base: the roughness axis of the rougher, and their balance, which is 0 for
/// a smooth coat and 1 for a smooth base.
MOTU_FN Vec2 of_layers(Float top, Float base) {
  const Float rougher = max(top, base), half = 0.5f * sqrt(min(top, base) / max(rougher, 1e-10f));
  return {sqrt(rougher), select(top < base, half, 1.f - half)};
}
MOTU_FN Vec2 layers_at(Float roughness, Float balance) {
  return {sqr(roughness * min(2.f * balance, 1.f)), sqr(roughness * min(2.f - 2.f * balance, 1.f))};
}

}  // namespace axis

/// Burley's alphas.
MOTU_FN Vec2 principled_alpha(Float roughness, Float aspect) {
  return {sqr(roughness) / aspect, sqr(roughness) * aspect};
}

/// The albedos of a GGX surface whose alphas are `principled_alpha`. It must not outlive its arguments.
class SpecularAlbedos {
 public:
  MOTU_FN SpecularAlbedos(const AlbedoTables& tables, const Microsurface& surface, Float roughness, Float aspect,
                          bool isotropic)
      : tables_(tables),
        surface_(surface),
        cosine_(axis::of_cosine(surface.wo().z)),
        roughness_(roughness),
        isotropic_(isotropic) {
    if (isotropic) return;
    aspect_ = axis::of_aspect(aspect);
    azimuth_ = axis::of_azimuth(surface.wo());
  }

  MOTU_FN Float mirror(Mask active) const {
    const Mask rough = active & !surface_.smooth();
    if (none(rough)) return 1.f;
    Float albedo = interpolate(tables_.isotropic.mirror, {cosine_, roughness_}, rough);
    if (!isotropic_) albedo += interpolate(tables_.anisotropic.mirror, {cosine_, roughness_, aspect_, azimuth_}, rough);
    return select(rough, min(albedo, 1.f), 1.f);
  }

  /// `eta` is above 1, and `side` is 1 for light that arrives from the higher index. The aspect must be 1 there.
  MOTU_FN Float reflected(int side, Float eta, Mask active) const {
    return dielectric(tables_.isotropic.reflected[side], tables_.anisotropic.reflected[0], side, eta, active,
                      fresnel_dielectric(surface_.wo().z, side == 0 ? eta : 1.f / eta));
  }
  MOTU_FN Float scattered(int side, Float eta, Mask active) const {
    return dielectric(tables_.isotropic.scattered[side], tables_.anisotropic.scattered[0], side, eta, active, 1.f);
  }

 private:
  template <class Base, class Difference>
  MOTU_FN Float dielectric(const Base& base, const Difference& difference, int side, Float eta, Mask active,
                           Float if_smooth) const {
    const Mask rough = active & !surface_.smooth();
    if (none(rough)) return if_smooth;
    const Float index = axis::of_eta(eta);
    Float albedo = interpolate(base, {cosine_, roughness_, index}, rough);
    if (!isotropic_ && side == 0)
      albedo += interpolate(difference, {cosine_, roughness_, aspect_, azimuth_, index}, rough);
    return select(rough, saturate(albedo), if_smooth);
  }

  const AlbedoTables& tables_;
  const Microsurface& surface_;
  Float cosine_, roughness_, aspect_ = 0.f, azimuth_ = 0.f;
  bool isotropic_;
};

}  // namespace motu::inline MOTU_TARGET
