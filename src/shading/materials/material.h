// From material ids to a BSDF, for a batch of hits that share a shader. bsdf.h says what a BSDF offers.
#pragma once
#include "shading/materials/diffuse.h"

namespace motu::inline MOTU_TARGET {

/// Fetches the inputs that `shader` uses. `lookup` is `Color(Int texture, Mask active)`.
template <class Lookup>
MOTU_FN void read_material(const MaterialTable& table, const ShaderRecord& shader, Int material, Lookup&& lookup,
                           Mask active, MaterialValues& out) {
  const std::int32_t first = any(active) ? first_active(material, active) : 0;
  const bool shared = none(active & (material != first));
  const Int word = material * static_cast<std::int32_t>(sizeof(MaterialRecord) / 4);
  const MaterialRecord* records = table.materials;

  for (int i = 0; shader.constant_slots >> i != 0; ++i) {
    if ((shader.constant_slots >> i & 1u) == 0) continue;
    out.slots[i] = shared ? Float(records[first].constants[i]) : gather(records->constants + i, word, active);
  }
  for (int i = 0; shader.textured_slots >> i != 0; ++i) {
    if ((shader.textured_slots >> i & 1u) == 0) continue;
    const Int texture = shared ? Int(records[first].textures[i]) : gather(records->textures + i, word, active);
    const Color texel = lookup(texture, active);
    out.slots[i] = texel.x;
    if (i < slot::first_scalar) {
      out.slots[i + 1] = texel.y;
      out.slots[i + 2] = texel.z;
    }
  }
}

/// Calls `use(const auto& bsdf)` with the BSDF seen from `wo`.
template <class Use>
MOTU_FN void with_bsdf(const MaterialTable& /*table*/, const ShaderRecord& shader, const MaterialValues& values,
                       const Vec3& wo, Mask /*active*/, Use&& use) {
  const Inputs in{shader, values};
  if (shader.type == MaterialType::diffuse_transmission) return use(DiffuseTransmissionBsdf(in, wo));
  use(DiffuseBsdf(in, wo));
}

}  // namespace motu::inline MOTU_TARGET
