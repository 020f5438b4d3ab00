#pragma once
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "motu/materials.h"
#include "packed/material_records.h"

namespace motu {

/// Throws `Error` if `material` is a mix, and a part's id is not below its own.
void check_parts(const Material& material, MaterialId own);

/// Owns a scene's material records, and groups them into shaders.
class MaterialStore {
 public:
  /// The tint's texture, then its constant.
  using Medium = std::tuple<TextureId, float, float, float>;

  /// Throws `Error` if a value is out of range, or a texture id is not below `texture_count`.
  /// A mix must pass `check_parts` if the store is to be finished.
  MaterialId add(const Material& material, std::size_t texture_count, const ShapeColors& shape_colors = {});

  /// Numbers the shaders, with those of one type side by side. Call it once. Throws `Error` if there are more than
  /// 65,536, or a mix has too many parts.
  void finish();

  /// Valid from `finish` on.
  MaterialTable table() const;
  std::size_t size() const { return wanted_shaders_.size(); }
  bool passes_shadows(MaterialId id) const { return wanted_shaders_[static_cast<std::size_t>(id)].passes_shadows; }

  /// A finished store with the same ids, in which all is the default diffuse material, whatever colour a shape has.
  MaterialStore grey() const;

  /// What the scene cache keeps of a finished store, which may be const.
  static auto kept_members(auto& store) {
    return std::tie(store.records_, store.wanted_shaders_, store.shaders_, store.shader_of_material_);
  }

 private:
  static constexpr std::size_t max_materials = std::size_t{1} << 24;  ///< Gathers count a record's words in 32 bits.

  /// The kind and texture that a mix gives its parts, if it does.
  using SharedRelief = std::optional<std::pair<ReliefKind, std::int32_t>>;
  using AdaptedParts = std::map<std::pair<std::int32_t, SharedRelief>, std::int32_t>;
  /// Where a material must act otherwise in a mix than alone, gives the mix a copy of it that does.
  void adapt_parts();
  void adapt_parts_of(std::int32_t mix, const SharedRelief& relief, AdaptedParts& known);
  std::int32_t adapted(std::int32_t part, const SharedRelief& relief, AdaptedParts& known);

  std::vector<MaterialRecord> records_;       ///< One for each material, and then for each such copy.
  std::vector<ShaderRecord> part_shaders_;    ///< Of the copies. Only until `finish`.
  std::vector<ShaderRecord> wanted_shaders_;  ///< One for each material.
  std::vector<ShaderRecord> bound_shaders_;   ///< For each record, on shapes with a colour. Only until `finish`.
  std::vector<ShaderRecord> shaders_;         ///< Distinct and sorted.
  std::vector<std::uint16_t> shader_of_material_;
  std::map<Medium, int> media_;
};

}  // namespace motu
