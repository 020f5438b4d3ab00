#pragma once
#include <functional>

#include "edit/edits.h"

namespace motu {

/// Where an instance is. The world itself is one too.
struct InstancePlace {
  ObjectId object = ObjectId::world;
  InstanceChange own{{Transform{}}};
  std::uint64_t id = 0;     ///< In the expanded hierarchy.
  std::uint32_t index = 0;  ///< Of one that was imported.
  std::vector<Transform> world_from_parent{Transform{}}, world_from_object{Transform{}};
  InstanceControls controls;  ///< With those of the instances around it.
};

/// Reads what was imported, assembled and edited as one scene. Its arguments must outlive it.
class SceneLookup {
 public:
  SceneLookup(const SceneData& scene, const Edits& edits)
      : scene_(scene), directory_(scene.packed->directory), edits_(edits) {}
  explicit SceneLookup(const SceneData& scene);

  std::size_t object_count() const { return directory_.objects.count + edits_.added_objects; }
  std::size_t shape_count() const { return directory_.shapes.count + edits_.added_shapes; }
  std::size_t material_count() const { return directory_.materials.count + edits_.added_materials; }

  // These throw `Error` if there is no such thing.
  const ObjectEntry& object(ObjectId id) const;
  InstancePlace place(const InstancePath& path) const;
  InstancePath path_of(std::uint64_t instance_id) const;
  ShapeChange shape(ShapeId id) const;
  const Material& material(MaterialId id) const;
  std::string_view name_of(MaterialId id) const;
  PlainLight light(LightId id) const;

  std::optional<InstancePlace> find_place(const InstancePath& path) const;
  std::optional<ShapeChange> find_shape(ShapeId id) const;
  const PlainLight* find_light(LightId id) const;

  std::vector<InstanceGroup> contents(ObjectId within) const;
  /// The next copy of `object` in the world.
  std::uint32_t copies_in_world(ObjectId object) const;
  /// Visits the places at or within `start` that show `object`, those of removed instances included.
  void for_each_place(ObjectId object, const InstancePath& start,
                      const std::function<void(const InstancePath&)>& visit) const;
  /// How many it would visit from the world.
  double count_places(ObjectId object) const;

  void for_each_light(const std::function<void(LightId, const PlainLight&)>& visit) const;
  /// The number of the light's sky in an `EnvironmentTable` of this scene; -1 unless it has a map.
  int sky_of(LightId id, const EnvironmentTable& table) const;

 private:
  struct Parent;

  Parent parent(ObjectId id) const;
  InstanceChange read_instance(const Parent& parent, const GroupEntry& group, std::uint32_t copy) const;
  double count_places(ObjectId object, ObjectId within, std::map<ObjectId, double>& known) const;

  const SceneData& scene_;
  const Directory& directory_;  ///< Of what was imported.
  const Edits& edits_;
};

}  // namespace motu
