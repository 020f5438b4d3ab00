#include "probe.h"

#include <algorithm>

#include "shading/materials/material.h"
#include "shading/materials/shadow_tint.h"

namespace motu::testing {

Probe::Probe(const Material& material, const std::vector<Rgb>& texels, TextureId bound) {
  store_.add(material, texels.size());
  store_.finish();
  shader_ = store_.table().shader_index(0, bound != TextureId::none);
  std::ranges::fill(values_.slots, 0.77f);  // Spoils the result of a BSDF that reads a slot which was not fetched.
  read_material(
      store_.table(), shader(), 0, static_cast<Int>(bound), [&](Int texture, bool, Mask) { return texels.at(texture); },
      true, values_);
}

BsdfValue Probe::evaluate(const Vec3& wo, const Vec3& wi, bool active) const {
  BsdfValue result{};
  with_bsdf(store_.table(), shader(), values_, wo, true, [&](const auto& bsdf) { result = bsdf.evaluate(wi, active); });
  return result;
}

BsdfSample Probe::sample(const Vec3& wo, float u_lobe, const Vec2& u, bool active) const {
  BsdfSample result{};
  with_bsdf(store_.table(), shader(), values_, wo, true,
            [&](const auto& bsdf) { result = bsdf.sample(u_lobe, u, active); });
  return result;
}

BsdfSample Probe::sample(const Vec3& wo, Rng& rng) const {
  const float u_lobe = rng.next();
  return sample(wo, u_lobe, {rng.next(), rng.next()});
}

std::vector<BsdfSample> Probe::samples(const Vec3& wo, Rng& rng, int count) const {
  std::vector<BsdfSample> result(count);
  with_bsdf(store_.table(), shader(), values_, wo, true, [&](const auto& bsdf) {
    for (BsdfSample& s : result) {
      const float u_lobe = rng.next();
      s = bsdf.sample(u_lobe, {rng.next(), rng.next()}, true);
    }
  });
  return result;
}

Color Probe::shadow_tint(float cosine) const {
  return motu::shadow_tint(store_.table(), shader(), values_, cosine, true);
}

bool Probe::scatters(const Vec3& wo) const {
  bool result = false;
  with_bsdf(store_.table(), shader(), values_, wo, true, [&](const auto& bsdf) { result = bsdf.scatters(); });
  return result;
}

bool Probe::transmits(const Vec3& wo) const {
  bool result = false;
  with_bsdf(store_.table(), shader(), values_, wo, true, [&](const auto& bsdf) { result = bsdf.transmits(); });
  return result;
}

Vec3 towards(float cosine, float azimuth) {
  const float sine = safe_sqrt(1 - sqr(cosine));
  return {sine * std::cos(azimuth), sine * std::sin(azimuth), cosine};
}

Vec3 random_direction(Rng& rng) {
  const float cosine = rng.in(-1, 1);
  return towards(cosine, rng.in(0, 2 * pi));
}

std::vector<Example> scattering_examples() {
  const ColorInput orange{{0.8f, 0.4f, 0.1f}};
  return {
      {"Lambert", DiffuseMaterial{orange}},
      {"OrenNayar", DiffuseMaterial{orange, {30}}},
      {"DiffuseTransmission", DiffuseTransmissionMaterial{orange, gray(0.2f)}},
      {"GgxConductor", ConductorMaterial{.roughness = ggx(0.3f, 0.3f)}},
      {"BrushedConductor", ConductorMaterial{.roughness = ggx(0.05f, 0.6f)}},
      {"BeckmannConductor", ConductorMaterial{.roughness = beckmann(0.9f, 0.9f)}},
      {"BrushedBeckmannConductor", ConductorMaterial{.roughness = beckmann(0.4f, 0.1f)}},
      {"GgxGlass", DielectricMaterial{.transmittance = orange, .roughness = ggx(0.2f, 0.5f)}},
      {"BeckmannGlass", DielectricMaterial{.eta = {1.33f}, .roughness = beckmann(0.4f, 0.4f)}},
      {"SmoothCoat", CoatedDiffuseMaterial{orange}},
      {"RoughCoat", CoatedDiffuseMaterial{orange, ggx(0.15f, 0.15f)}},
      {"SmoothCoatedMetal", CoatedConductorMaterial{.reflectance = orange, .roughness = ggx(0.2f, 0.5f)}},
      {"RoughCoatedMetal", CoatedConductorMaterial{.roughness = ggx(0.1f, 0.1f), .coat_roughness = ggx(0.3f, 0.3f)}},
      {"HazyCoatedMirror", CoatedConductorMaterial{.thickness = {2}, .interior = {gray(1), {-0.3f}, 2}}},
      {"Translucent", TranslucentMaterial{orange, gray(0.6f), gray(0.4f), gray(0.5f), ggx(0.3f, 0.3f)}},
      {"Plastic", PlasticMaterial{orange, gray(0.5f), ggx(0.2f, 0.2f)}},
      {"SmoothPlastic", PlasticMaterial{orange, gray(0.5f), ggx(0, 0)}},
      {"Uber", UberMaterial{orange, gray(0.5f), gray(0.7f), gray(0.1f), gray(0.8f), ggx(0.2f, 0.2f)}},
      {"Substrate", SubstrateMaterial{orange, gray(0.2f), ggx(0.1f, 0.3f)}},
      {"Principled", PrincipledMaterial{.color = orange, .specular_tint = {0.7f}, .sheen = {1}}},
      {"SmoothPrincipled", PrincipledMaterial{.color = orange, .roughness = {0}, .specular_transmission = {0.5f}}},
      {"PrincipledMetal", PrincipledMaterial{.color = orange, .metallic = {0.8f}, .anisotropic = {0.8f}}},
      {"PrincipledClearcoat",
       PrincipledMaterial{.color = gray(0), .eta = {1.05f}, .clearcoat = {1}, .clearcoat_gloss = {0.7f}}},
      {"PrincipledPlain", PrincipledMaterial{.color = orange,
                                             .clearcoat = {1},
                                             .clearcoat_gloss = {0.6f},
                                             .plain_lobes = true,
                                             .has_specular_color = true,
                                             .specular_color = {{0, 0.3f, 0.6f}}}},
      {"PrincipledGlass", PrincipledMaterial{.color = orange,
                                             .metallic = {0.2f},
                                             .roughness = {0.6f},
                                             .specular_tint = {1},
                                             .specular_transmission = {0.7f}}},
      {"PrincipledLeaf", PrincipledMaterial{.color = orange,
                                            .sheen = {0.5f},
                                            .clearcoat = {1},
                                            .clearcoat_gloss = {0},
                                            .specular_transmission = {0.4f},
                                            .thin = true,
                                            .flatness = {0.5f},
                                            .diffuse_transmission = {0.3f}}},
  };
}

}  // namespace motu::testing
