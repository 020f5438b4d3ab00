#pragma once
#include <gtest/gtest.h>

#include <ostream>
#include <string>
#include <vector>

#include "shading/materials/bsdf.h"
#include "shading/materials/material_store.h"
#include "support/statistics.h"

namespace motu::testing {

/// One material, taken through the same calls as in the integrator. Texture i is `texels[i]` everywhere.
/// `bound` is the shape's own colour.
class Probe {
 public:
  explicit Probe(const Material& material, const std::vector<Rgb>& texels = {}, TextureId bound = TextureId::none);

  BsdfValue evaluate(const Vec3& wo, const Vec3& wi, bool active = true) const;
  BsdfSample sample(const Vec3& wo, float u_lobe, const Vec2& u, bool active = true) const;
  BsdfSample sample(const Vec3& wo, Rng& rng) const;
  /// Makes the BSDF only once.
  std::vector<BsdfSample> samples(const Vec3& wo, Rng& rng, int count) const;
  Color shadow_tint(float cosine) const;
  bool scatters(const Vec3& wo) const;
  bool transmits(const Vec3& wo) const;
  const ShaderRecord& shader() const { return store_.table().shaders[shader_]; }
  const MaterialValues& values() const { return values_; }

 private:
  MaterialStore store_;
  int shader_;
  MaterialValues values_;
};

/// The unit vector with this z.
Vec3 towards(float cosine, float azimuth = 0.6f);
Vec3 random_direction(Rng& rng);

inline ColorInput gray(float value) { return {{value, value, value}}; }
inline Roughness ggx(float u, float v) { return {{u}, {v}}; }
inline Roughness beckmann(float u, float v) {
  return {.u = {u}, .v = {v}, .distribution = Roughness::Distribution::beckmann};
}

struct Example {
  std::string name;
  Material material;

  friend std::ostream& operator<<(std::ostream& out, const Example& example) { return out << example.name; }
};

/// Every type and variant that has a lobe other than a delta.
std::vector<Example> scattering_examples();

/// Standard errors: a false alarm once in 2 million, as the tests make a few thousand comparisons.
constexpr double significant = 5;

/// The accuracy of the albedo tables, as docs/materials.md states it.
constexpr double table_error = 0.005, anisotropic_table_error = 0.02;

}  // namespace motu::testing
