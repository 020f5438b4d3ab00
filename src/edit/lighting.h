// The lights of an edited scene.
#pragma once
#include "edit/scene_lookup.h"

namespace motu {

/// With a map that has the size of `sky`, if there is one, but no texels.
Light full_light(const PlainLight& light, const SkyRecord* sky = nullptr);

/// Gives `edits` a light, or with none removes it, and sets the sky's part of the scene's view to match. Throws
/// `Error`, and changes nothing, if it is unusable. Returns whether the other lights must be built again.
bool change_light(SceneData& scene, LightId id, const Light* light, Edits& edits);

/// All lights but the sky. Imported shapes keep their indices, which the block has.
struct Lighting {
  LightStore store;
  std::map<const Content*, LightStore::Offsets> offsets;  ///< Of those with `lamps` that are shown.
  /// Of the assemblies with lamps, by their last objects. Each `object` is its first parent in the hierarchy.
  std::map<std::uint32_t, LightStore::Offsets> assembled;

  /// The scene's view has the version's geometry and textures.
  Lighting(const SceneData& scene, const Edits& edits);

  /// What a shape's `emitter` and `first_light` are now.
  std::pair<std::int32_t, std::int32_t> indices_of(const ShapeChange& shape) const;
  /// Sets all of `table` but the sky.
  void describe(LightTable& table) const;

 private:
  std::size_t imported_objects_;
};

}  // namespace motu
