// From a material's roughness to the distribution's alpha: on the host for constants, in the kernels for textures.
#pragma once
#include "shading/materials/bsdf.h"

namespace motu::inline MOTU_TARGET {

/// A surface whose alphas are both below this is a perfect mirror.
constexpr float smooth_alpha = 1e-3f;

/// The relative indices of refraction that the albedo tables cover, along with their reciprocals.
constexpr float lowest_eta = 1.001f, highest_eta = 10;
/// Glass needs no table. Past this, a refracted direction loses its precision.
constexpr float highest_glass_eta = 100;

MOTU_FN Float alpha_from_roughness(RoughnessMapping mapping, Float roughness) {
  if (mapping == RoughnessMapping::alpha) return roughness;
  if (mapping == RoughnessMapping::square_root) return sqrt(roughness);
  const Float x = log(max(roughness, 1e-3f));
  return 1.62142f + x * (0.819955f + x * (0.1734f + x * (0.0171201f + x * 0.000640711f)));
}

MOTU_FN Vec2 alpha_from_roughness(const ShaderRecord& shader, Float u, Float v) {
  const Float alpha_u = alpha_from_roughness(shader.mapping, u);
  const Vec2 alpha{alpha_u, shader.isotropic ? alpha_u : alpha_from_roughness(shader.mapping, v)};
  if (shader.type != MaterialType::dielectric) return alpha;
  // pbrt-v3's polynomial never reaches 0. Its glass, alone, tests for 0 first.
  return select(u + v == 0.f, Vec2{0.f, 0.f}, alpha);
}

MOTU_FN Vec2 read_alpha(const Inputs& in) {
  return alpha_from_roughness(in.shader, in.scalar(slot::roughness, 0, unbounded),
                              in.scalar(slot::roughness_v, 0, unbounded));
}

/// Of the metal under a coat.
MOTU_FN Vec2 read_base_alpha(const Inputs& in) {
  return {alpha_from_roughness(in.shader.base_mapping, in.scalar(slot::base_roughness, 0, unbounded)),
          alpha_from_roughness(in.shader.base_mapping, in.scalar(slot::base_roughness_v, 0, unbounded))};
}

}  // namespace motu::inline MOTU_TARGET
