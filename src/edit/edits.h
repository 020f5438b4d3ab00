// All that one version of a scene has beside what was imported. A copy shares nearly all of it.
#pragma once
#include <optional>
#include <string>

#include "edit/overlay.h"

namespace motu {

struct InstanceChange {
  std::vector<Transform> keys;  ///< Parent from object. None if it is removed.
  InstanceControls controls;
  std::uint64_t added_id = 0;  ///< In the expanded hierarchy; 0 if it was imported.
};

struct ShapeChange {
  enum class Origin : std::uint8_t {
    imported,      ///< Or assembled.
    added,         ///< It has overlay entries of its own, wherever its object is shown.
    in_new_object  ///< It is shown with its object.
  };

  Origin origin;
  ObjectId object;
  Appearance appearance;  ///< With no texts, and its alpha resolved.
  Shape packed;
  Bounds bounds;  ///< Before `transform`. Empty for one that was imported in another object than the world.
  Transform transform;
  std::shared_ptr<const Content> content;  ///< An imported one has none until it is moved.
  std::string file;                        ///< Unless it was imported.
  bool is_removed = false;                 ///< An added one is forgotten instead.

  bool has_entries() const { return content && origin != Origin::in_new_object; }
};

struct MaterialChange {
  Material material;
  ShapeColors shape_colors;
  std::string name;  ///< Unless it was imported.
};

struct Lighting;
struct HiddenInstances;
struct ShapePatches;

struct Edits {
  // What was asked for.
  SharedMap<InstancePath, InstanceChange> instances;
  SharedMap<std::uint64_t, InstanceStep> added_by_last_id;
  SharedMap<ObjectId, std::uint32_t> added_copies;  ///< In the world, removed ones included.
  SharedMap<ShapeId, ShapeChange> shapes;
  SharedMap<ObjectId, std::shared_ptr<const Content>> objects;
  SharedMap<MaterialId, MaterialChange> materials;
  SharedMap<LightId, std::optional<PlainLight>> lights;  ///< Empty for an imported one that is removed.
  // How many of each were ever added.
  std::uint64_t added_instance_ids = 0;
  std::uint32_t added_objects = 0, added_shapes = 0, added_materials = 0, added_lights = 0;
  /// Some material has come to pass shadows since there were assemblies, whose leaves may not expect that.
  bool outdates_leaves = false;

  // What the version's view points to. Each is null while the imported scene's will do.
  Overlay overlay;
  std::shared_ptr<const HiddenInstances> hidden;
  std::shared_ptr<const ShapePatches> patches;
  std::shared_ptr<const Lighting> lighting;
  std::shared_ptr<const EnvironmentStore> sky;
};

}  // namespace motu
