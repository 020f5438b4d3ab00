// From material ids to a BSDF, for a batch of hits that share a shader. bsdf.h says what a BSDF offers.
#pragma once
#include "shading/materials/coated_conductor.h"
#include "shading/materials/coated_diffuse.h"
#include "shading/materials/dielectric.h"
#include "shading/materials/diffuse.h"
#include "shading/materials/hair.h"
#include "shading/materials/phase.h"
#include "shading/materials/principled.h"
#include "shading/materials/translucent.h"
#include "shading/materials/uber.h"

namespace motu::inline MOTU_TARGET {

/// Fetches the inputs that `shader` uses. `lookup` is `Color(Int texture, bool exact, Mask active)`; it may be noisy
/// unless `exact`, which is asked for where shading is far from linear in the input. `bound_color` is the shapes' own
/// texture, read if `shader.bound`.
template <class Lookup>
MOTU_FN void read_material(const MaterialTable& table, const ShaderRecord& shader, Int material, Int bound_color,
                           Lookup&& lookup, Mask active, MaterialValues& out) {
  const std::int32_t first = any(active) ? first_active(material, active) : 0;
  const std::uint32_t varying = any(active & (material != first)) ? shader.varying_slots : 0;
  const auto shared = [&](int input) { return (varying >> input & 1u) == 0; };
  const Int word = material * static_cast<std::int32_t>(sizeof(MaterialRecord) / 4);
  const MaterialRecord* records = table.materials;

  for (int i = 0; shader.constant_slots >> i != 0; ++i) {
    if ((shader.constant_slots >> i & 1u) == 0) continue;
    out.slots[i] = shared(i) ? Float(records[first].constants[i]) : gather(records->constants + i, word, active);
  }
  for (int i = 0; shader.textured_slots >> i != 0; ++i) {
    if ((shader.textured_slots >> i & 1u) == 0) continue;
    const bool is_bound = shader.bound && i == shader.main_color();
    const Int texture = is_bound    ? bound_color
                        : shared(i) ? Int(records[first].textures[i])
                                    : gather(records->textures + i, word, active);
    Color texel = lookup(texture, i >= slot::first_scalar || shader.has_complex_index(), active);
    if (is_bound && shader.has_bound_tint) texel *= gather(records, &MaterialRecord::bound_tint, material, active);
    out.slots[i] = texel.x;
    if (shader.is_color(i)) {
      out.slots[i + 1] = texel.y;
      out.slots[i + 2] = texel.z;
    }
  }
}

/// Calls `use(const auto& bsdf)` with the BSDF seen from `wo`.
template <class Use>
MOTU_FN void with_bsdf(const MaterialTable& table, const ShaderRecord& shader, const MaterialValues& values,
                       const Vec3& wo, Mask active, Use&& use) {
  const Inputs in{shader, values};
  const AlbedoTables& albedos = *table.albedos;
  switch (shader.type) {
    case MaterialType::diffuse:
      return use(DiffuseBsdf(in, wo));
    case MaterialType::diffuse_transmission:
      return use(DiffuseTransmissionBsdf(in, wo));
    case MaterialType::conductor:
      return use(GlossyBsdf<Conductor>(albedos, in, wo, active));
    case MaterialType::dielectric:
      return use(DielectricBsdf(in, wo));
    case MaterialType::coated_diffuse:
      return use(GlossyBsdf<CoatedDiffuse>(albedos, in, wo, active));
    case MaterialType::uber:
      return use(UberBsdf(albedos, in, wo, active));
    case MaterialType::substrate:
      return use(GlossyBsdf<Substrate>(albedos, in, wo, active));
    case MaterialType::hair:
      return use(HairBsdf(in, wo));
    case MaterialType::mix:
      return;
    case MaterialType::phase:
      return use(PhaseBsdf(in, wo));
    case MaterialType::principled:
      return use(PrincipledBsdf(albedos, in, wo, active));
    case MaterialType::coated_conductor:
      return use(CoatedConductorBsdf(albedos, in, wo, active));
    case MaterialType::thin_dielectric:
      return use(ThinDielectricBsdf(in, wo));
    case MaterialType::translucent:
      return use(TranslucentBsdf(in, wo));
  }
}

}  // namespace motu::inline MOTU_TARGET
