#pragma once
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <variant>

#include "motu/outline.h"

namespace motu {

/// As `SceneSink::add_sphere` and `add_disk` have them.
struct Sphere {
  double radius = 1;
};
struct Disk {
  double radius = 1;
};

/// Borrowed for the length of one call.
struct PlacedGeometry {
  std::variant<Mesh, Curves, Sphere, Disk, Revolution> geometry;
  Transform parent_from_shape;
};
struct NewShape : PlacedGeometry {
  Appearance appearance;
};

/// Whether an instance with these keys is kept. Otherwise a sink leaves it out or throws, and an edit throws.
bool can_place(TransformKeys keys);

/// Changes that reach the picture together. Use from one thread at a time.
///
/// A commit makes a new version of the scene, which shares with the old one all that has not changed; the packed block
/// is never written. Copies of the old `Scene` stay as they were, so renders of them go on undisturbed, and keeping one
/// is all that undoing takes. A call that is given a stale id or a bad value throws `Error` and changes nothing. Ids
/// that a call returns may be used in later calls at once.
class SceneEdit {
 public:
  explicit SceneEdit(Scene& scene);  ///< `scene` must outlive the edit, and change only through it meanwhile.
  ~SceneEdit();                      ///< Discards whatever was not committed.
  SceneEdit(const SceneEdit&) = delete;
  SceneEdit& operator=(const SceneEdit&) = delete;

  TextureId add_texture(const Texture& texture);
  /// It may refer only to textures with lower ids. What the old one displaced stays where it is.
  void set_texture(TextureId id, const Texture& texture);
  /// Several at once, for the cost of one. Only the result need be valid.
  void set_textures(const std::map<TextureId, Texture>& textures);
  MaterialId add_material(const Material& material, std::string_view name);
  void set_material(MaterialId id, const Material& material);
  void set_shape_colors(MaterialId id, const ShapeColors& colors);

  // A change to a light or a lamp builds the light trees again, in about a millisecond for a thousand emitting
  // triangles.
  LightId add_light(const Light& light);
  /// An environment keeps its sampling tables if only its brightness or its turn changes.
  void set_light(LightId id, const Light& light);
  void remove(LightId id);

  /// Replaces the camera of that name, or adds one.
  void set_camera(const Camera& camera);

  /// An object that `add_instance` can show. It is packed at once, and its shapes get consecutive ids.
  ObjectId add_object(std::string_view name, std::span<const NewShape> shapes);
  /// Packs all that `fill` gives the sink, as quickly and as tightly as an import, and returns the object that holds
  /// what it added to `ObjectId::world`. `add_instance` shows that, and then all within it can be edited.
  ///
  /// The sink takes and gives this scene's ids; its textures, materials and lights are added to the edit. Its instances
  /// may show any object that was imported or assembled, and was shown or kept there. `findings` hears of geometry that
  /// is left out. `fill` must not use the edit itself; if this throws, only textures may
  /// have been added.
  ObjectId add_assembly(std::string_view name, const std::function<void(SceneSink&)>& fill, Diagnostics& findings);
  /// Removes an object from `add_object`, or one from `add_assembly` with all the objects that came with it, and the
  /// world's instances of them. Their memory goes with the last version that has them. Throws `Error` if another
  /// assembly shows one of them.
  void remove(ObjectId object);
  /// To the world. The object must be a new one, or one that the imported scene shows or keeps.
  InstancePath add_instance(ObjectId object, TransformKeys world_from_object, const InstanceControls& controls = {});
  // These three act on one place in the expanded hierarchy, and on no other copy of its parent.
  void set_transform(const InstancePath& path, TransformKeys parent_from_object);
  void set_controls(const InstancePath& path, const InstanceControls& controls);
  void remove(const InstancePath& path);

  /// To the world.
  ShapeId add_shape(const NewShape& shape);
  /// Removes a shape, and adds one with its appearance to its object. It costs time for each place where that is shown.
  ShapeId replace(ShapeId id, const PlacedGeometry& geometry);
  void remove(ShapeId id);
  /// Of a shape of the world itself; see `ShapeFacts::transform`. No vertex is copied.
  void set_transform(ShapeId id, const Transform& transform);
  // These act wherever the shape's object is shown.
  /// `color` is as in `Appearance`.
  void set_material(ShapeId id, MaterialId material, TextureId color = TextureId::none);
  /// A shape that was imported with no ray to see it has no surface to show, and can only stay hidden.
  void set_visibility(ShapeId id, const Visibility& visibility);
  void set_lit_by(ShapeId id, LightChannels channels);
  /// Of a shape that emits already. Its texture must stay the same.
  void set_emission(ShapeId id, const Emission& emission);

  /// Makes the `Scene` the new version, and returns its `version()`. The edit is then empty, and may be used again.
  /// If it throws, the scene is as it was.
  std::uint64_t commit();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace motu
