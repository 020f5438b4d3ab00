// The part of `MaterialStore` that concerns mixes.
#include "motu/error.h"
#include "shading/materials/material_store.h"

namespace motu {

void check_parts(const Material& material, MaterialId own) {
  const auto* mix = std::get_if<MixMaterial>(&material);
  if (!mix) return;
  for (const MaterialId part : {mix->first, mix->second}) {
    if (part < MaterialId{0} || part >= own)
      throw Error("a part of the mix is material {}; expected one of the {} added before it", static_cast<int>(part),
                  static_cast<int>(own));
  }
}

void MaterialStore::adapt_parts() {
  std::vector<int> leaves(size(), 1);
  AdaptedParts known;
  for (std::size_t id = 0; id < size(); ++id) {
    if (wanted_shaders_[id].type != MaterialType::mix) continue;
    const std::int32_t* parts = records_[id].textures + slot::parts;
    leaves[id] = leaves.at(parts[0]) + leaves.at(parts[1]);
    if (leaves[id] > max_mix_parts)
      throw Error("a mix has {} parts, with those of the mixes in it; expected at most {}", leaves[id], max_mix_parts);
  }
  // Last to first, so that a mix is copied while it still has the parts that it was given.
  for (std::size_t id = size(); id-- > 0;) {
    if (wanted_shaders_[id].type != MaterialType::mix) continue;
    const ShaderRecord& shader = wanted_shaders_[id];
    adapt_parts_of(static_cast<std::int32_t>(id),
                   shader.shares_relief ? SharedRelief({shader.relief, records_[id].relief}) : std::nullopt, known);
  }
}

void MaterialStore::adapt_parts_of(std::int32_t mix, const SharedRelief& relief, AdaptedParts& known) {
  for (const int input : {int{slot::parts}, slot::parts + 1}) {
    const std::int32_t part = adapted(records_[mix].textures[input], relief, known);
    records_[mix].textures[input] = part;
  }
}

std::int32_t MaterialStore::adapted(std::int32_t part, const SharedRelief& relief, AdaptedParts& known) {
  const auto [entry, is_new] = known.try_emplace({part, relief}, part);
  if (!is_new) return entry->second;
  MaterialRecord record = records_[part];
  const auto adapt = [&](ShaderRecord shader) {
    // Which part a shadow ray or the way out of water would meet is not known.
    shader.passes_shadows = shader.is_water = false;
    if (relief) shader.relief = relief->first;
    shader.textured |= shader.relief != ReliefKind::none;
    return shader;
  };
  const ShaderRecord shader = adapt(wanted_shaders_[part]), bound = adapt(bound_shaders_[part]);
  const bool passes_on = relief && shader.type == MaterialType::mix;
  if (!passes_on && shader == wanted_shaders_[part] && (!relief || relief->second == record.relief)) return part;

  if (records_.size() == max_materials)
    throw Error("with the parts of its mixes the scene has more than {} materials, which is the limit", max_materials);
  if (relief) record.relief = relief->second;
  record.medium = 0;
  const auto copy = entry->second = static_cast<std::int32_t>(records_.size());
  records_.push_back(record);
  part_shaders_.push_back(shader);
  bound_shaders_.push_back(bound);
  if (passes_on) adapt_parts_of(copy, relief, known);
  return copy;
}

}  // namespace motu
