#pragma once
#include <set>

#include "edit/scene_lookup.h"

namespace motu {

/// A version in the making: a copy of the last, in which edits change what was asked for, and note what that outdates.
struct NextVersion {
  SceneData data;
  Edits edits;
  std::optional<TextureStore> textures;  ///< Once one is added or changed.

  std::set<InstancePath> moved_instances;    ///< Changed in any way, added or removed.
  std::map<ShapeId, ObjectId> moved_shapes;  ///< Those whose overlay entries are out of date.
  std::vector<HiddenInstance> newly_hidden;
  struct {
    bool materials = false, lights = false, patches = false, sight = false;
  } outdated;

  explicit NextVersion(const Scene& last) : data(last.data()), edits(data.edits ? *data.edits : Edits{}) {}

  SceneLookup scene() const { return {data, edits}; }
  const TextureStore& texture_store() const { return textures ? *textures : *data.textures; }

  /// Builds what is outdated. If it throws `Error`, this stays as it was.
  Scene finish() const;
};

}  // namespace motu
